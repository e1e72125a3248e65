"""What the viewer draws of a mockup, and where a browser finds each component."""

from typing import TypedDict

from attrs import Factory, frozen

from storyd.analysis.diagnostics import Severity, SourceError
from storyd.analysis.schema import param
from storyd.analysis.spec.check import check_spec
from storyd.analysis.spec.document import digest_of
from storyd.analysis.spec.drawing import DrawnPage, PageCompiler, can_be_drawn
from storyd.analysis.spec.fit import Fitter
from storyd.analysis.spec.issues import Issue
from storyd.analysis.wording import shortened
from storyd.services.docs.catalog import file_meta, group
from storyd.services.index.config import storybook_config
from storyd.services.mockup import files
from storyd.services.mockup.blocks import catalog, compiled_meanings, style_record
from storyd.services.mockup.checking import unreadable_issue
from storyd.services.mockup.names import Meaning
from storyd.services.mockup.vite_imports import vite_url
from storyd.services.mockup.webpack_files import ModuleExport, files_passing_on, webpack_id
from storyd.workspace.compiler.probe import Target
from storyd.workspace.resolve import is_installed
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot, query

# The story that the frame's script adds to Storybook, to draw a page in.
STORY_ID = "storyd-mockup--page"

_MOST_FAILURES = 100
_LONGEST_FAILURE = 500


@frozen
class Failure:
    path: str = param("The JSON pointer of the node, or of the page.")
    message: str = param("What the browser said.")


def failure_issues(failures: list[Failure], severity: Severity = "warning") -> list[Issue]:
    """As a rule they are warnings, since a browser may fail for reasons that lie outside the spec."""
    return [
        Issue(
            tuple(int(step) if step.isdecimal() else step for step in failure.path[:2000].split("/")[1:]),
            "draw-failed",
            shortened(" ".join(failure.message.split()), _LONGEST_FAILURE),
            severity,
        )
        for failure in failures[:_MOST_FAILURES]
    ]


class Way(TypedDict, total=False):
    """Where a browser finds a component: among the `members` of a `story`'s meta, or as `exported` by its module.

    A package's component is `installed`, and webpack may have `bundled` one of the files that pass it on.
    """

    story: str
    members: list[str]
    url: str
    module: str
    exported: list[str]
    installed: ModuleExport
    bundled: list[ModuleExport]


@frozen
class Drawing:
    """`pages` is None for a spec that cannot be drawn. `components` has the way to each one that they use."""

    content: bytes
    issues: tuple[Issue, ...]
    title: str | None = None
    pages: list[DrawnPage] | None = None
    components: dict[str, Way] = Factory(dict)

    @property
    def digest(self) -> str:
        return digest_of(self.content)


def drawing_of(snapshot: Snapshot, content: bytes) -> Drawing:
    try:
        document = files.parse_bytes(content)
        checked = check_spec(document.value, catalog(snapshot))
        issues = (*document.duplicates, *checked.issues)
        if not can_be_drawn(issues):
            return Drawing(content, issues)
        page_compiler = PageCompiler(checked, Fitter(lambda: style_record(snapshot)), catalog(snapshot).remote_origins)
        pages = list(map(page_compiler.compile, checked.pages))
    except SourceError as error:
        return Drawing(content, (unreadable_issue(error),))
    names = {load["name"] for page in pages for load in page["loads"] if load["kind"] == "component"}
    components = {name: _way_to(snapshot, name) for name in sorted(names)}
    return Drawing(content, issues, document.value.get("title"), pages, components)


@query
def saved_drawing(snapshot: Snapshot, name: str) -> Drawing:
    """Compiles the spec on disk. Raises a StorydError if there is no such mockup."""
    try:
        content = files.read_file(snapshot, name)
    except SourceError as error:
        return Drawing(b"", (unreadable_issue(error),))
    if content is None:
        raise files.no_such_mockup(snapshot, name)
    return drawing_of(snapshot, content)


@query
def _way_to(snapshot: Snapshot, name: str) -> Way:
    """Finds the ways through a story file's meta, which every builder can load, and straight to the module."""
    meaning = compiled_meanings(snapshot, name)[0]
    if meaning.installed is not None:
        return _to_package(snapshot, meaning.installed.entry)
    return _through_meta(snapshot, meaning) | _to_module(snapshot, meaning.target)


def _to_package(snapshot: Snapshot, entry: Target) -> Way:
    way = Way(installed=ModuleExport(module=entry.specifier or "", exported=list(entry.names)))
    if "vite" not in (storybook_config(snapshot).framework or "").rpartition("node_modules/")[2]:
        way["bundled"] = files_passing_on(snapshot, entry)
    return way


def _to_module(snapshot: Snapshot, target: Target) -> Way:
    if not target.is_own_file or is_installed(target.file):
        return {}
    url = vite_url(config_dir(snapshot), target.file)
    return {"url": url, "module": webpack_id(snapshot, target.file), "exported": list(target.names)}


def _through_meta(snapshot: Snapshot, meaning: Meaning) -> Way:
    found = group(snapshot, meaning.component_id)
    first_stories = {entry.path: entry for entry in reversed(found.stories if found else ())}
    for path, entry in first_stories.items():
        meta = file_meta(snapshot, path)
        named = [(["subcomponents", part.name], part) for part in meta.subcomponents]
        for steps, part in [(["component"], meta.component), *named]:
            if part is not None and _leads_to(part.target, meaning.target):
                return {"story": entry.id, "members": [*steps, *meaning.target.names[len(part.target.names) :]]}
    return {}


def _leads_to(owner: Target, target: Target) -> bool:
    return owner == Target(target.file, target.specifier, target.names[: len(owner.names)])
