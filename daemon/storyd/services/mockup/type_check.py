"""Has the compiler judge what a spec's expressions give."""

import os

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.spec.check import Checked
from storyd.analysis.spec.issues import Issue
from storyd.analysis.spec.verdicts import PlacedComplaint, type_issues
from storyd.analysis.tsx.printing import Raw
from storyd.services.docs.libraries.catalog import importer_file
from storyd.services.mockup.checkable import checkable
from storyd.workspace.compiler.diagnostics import complaints_about
from storyd.workspace.compiler.setup import Setup, setup_for
from storyd.workspace.packages import is_installed
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.tsconfig import tsconfig_for
from storyd_shared.errors import StorydError

# With these, what is printed is not the spec, or the compiler is known to be missing.
_OBSTACLES = frozenset({"spec-invalid", "limit-exceeded", "compiler-unavailable"})


def expression_issues(snapshot: Snapshot, spec: Raw, checked: Checked) -> list[Issue]:
    if any(issue.code in _OBSTACLES for issue in checked.issues):
        return []
    path = f"{os.path.dirname(importer_file(snapshot))}/__storyd_mockup.tsx"
    try:
        printed = checkable(snapshot, spec, checked, path)
    except SourceError as error:
        return [Issue((), error.code, error.message)]
    try:
        complaints = complaints_about(snapshot, path, printed.text, _setup(snapshot, path, checked))
    except StorydError as error:
        snapshot.caller.check()
        snapshot.do_not_keep()
        return [Issue((), "compiler-unavailable", f"The expressions are not checked. {error.message}", "warning")]
    return type_issues(spec, checked, [PlacedComplaint(item, *printed.place(item.start)) for item in complaints])


def _setup(snapshot: Snapshot, path: str, checked: Checked) -> Setup:
    """A program has one set of aliases. Where the components are all in other packages, it takes the first one's."""
    locations = (node.block.location for node in checked.nodes if node.block and node.block.kind == "component")
    files = list(dict.fromkeys(item.path for item in locations if item and not is_installed(item.path)))
    own_config = tsconfig_for(snapshot, path).path
    is_at_home = not files or any(tsconfig_for(snapshot, file).path == own_config for file in files)
    return setup_for(snapshot, path if is_at_home else files[0])
