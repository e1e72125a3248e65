"""A rough count of each component's tags in the app, for ranking. It parses nothing, so that a search stays quick."""

import re
from collections import Counter

from storyd.analysis.components.model import Framework
from storyd.analysis.suggest import letters_and_digits
from storyd.services.code.files import READ_EXTENSIONS, app_files
from storyd.services.docs.catalog import storied_component
from storyd.services.docs.declaration import search_terms
from storyd.services.docs.framework import project_framework
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query

# After a name, `<` opens type arguments.
_COMPONENT_TAG = re.compile(rb"<(?<![\w$]<)([A-Z][\w.]*|[a-z]\w*-[\w-]+)")


@query
def _tags(snapshot: Snapshot) -> dict[str, Counter[str]]:
    """Counts each tag by file, under its letters and digits, so that `save-button` is `SaveButton`."""
    spelt: dict[bytes, Counter[str]] = {}
    for path in app_files(snapshot):
        for tag, count in Counter(_COMPONENT_TAG.findall(disk.bytes_or_empty(snapshot, path))).items():
            spelt.setdefault(tag, Counter())[path] = count
    found: dict[str, Counter[str]] = {}
    for tag, files in spelt.items():
        found.setdefault(letters_and_digits(tag.decode()), Counter()).update(files)
    return found


@query
def rough_count(snapshot: Snapshot, id: str) -> int:
    """Goes by name, so it misses an alias. Where tags are imported, a package's count only in files that name it."""
    home, _, name = id.rpartition("#")
    framework = project_framework(snapshot).known
    if not home:
        entry = storied_component(snapshot, id)
        name = entry.name if entry else ""
        if entry and entry.target and framework is Framework.ANGULAR:
            # The first of its search terms is its selector.
            name = "".join(search_terms(snapshot, entry.target)[:1]).partition(",")[0]
    files = _tags(snapshot).get(letters_and_digits(name), Counter())
    if home and not home.endswith(READ_EXTENSIONS) and framework in (Framework.REACT, Framework.SVELTE):
        return sum(count for path, count in files.items() if home.encode() in disk.bytes_or_empty(snapshot, path))
    return files.total()
