"""The usage index: every use of every component in the repository, by the component's id."""

from collections import Counter
from collections.abc import Iterator

from attrs import frozen

from storyd.analysis.diagnostics import Position
from storyd.analysis.usage.model import Element, FileKind, FileUses, Form
from storyd.services.code.files import UNREAD_EXTENSIONS, file_kind, indexed_files, repository_files
from storyd.services.code.mockups import spec_uses
from storyd.services.code.uses import file_uses
from storyd.services.mockup.files import file_path, mockup_names
from storyd.workspace.snapshot import Snapshot, query


@frozen
class Usage:
    """`position` is that of the element's name."""

    path: str
    kind: FileKind
    position: Position
    element: Element


@frozen
class UnreadFile:
    path: str
    reason: str


@frozen(eq=False)
class UsageIndex:
    """A use counts for its `component` and for its `base`. `unknown` has the tags whose component cannot be told."""

    by_component: dict[str, list[Usage]]
    unknown: list[Usage]
    unread: list[UnreadFile]
    file_count: int

    def counts(self, id: str) -> Counter[FileKind]:
        return Counter(usage.kind for usage in self.by_component.get(id, ()))


def _usages(path: str, kind: FileKind, uses: FileUses) -> tuple[Usage, ...]:
    wanted = (item for item in uses.elements if item.component or item.base or _is_unknown(item))
    return tuple(Usage(path, kind, uses.position(item.extent.start), item) for item in wanted)


def _is_unknown(element: Element) -> bool:
    return element.form is Form.DYNAMIC or (element.form is Form.TAG and element.reference is None)


@query
def _in_file(snapshot: Snapshot, path: str) -> tuple[tuple[Usage, ...], str | None]:
    uses = file_uses(snapshot, path)
    return _usages(path, file_kind(snapshot, path), uses), uses.problem


def _in_mockups(snapshot: Snapshot) -> Iterator[Usage]:
    for name in mockup_names(snapshot):
        yield from _usages(file_path(snapshot, name), FileKind.MOCKUP, spec_uses(snapshot, name))


@query
def usage_index(snapshot: Snapshot) -> UsageIndex:
    """Each file is a query of its own, so an edit reads one file again."""
    files = indexed_files(snapshot)
    others = (path for path in repository_files(snapshot) if path.endswith(UNREAD_EXTENSIONS))
    index = UsageIndex({}, [], [UnreadFile(path, "Its format is not read.") for path in others], len(files))
    usages: list[Usage] = []
    for path in files:
        found, problem = _in_file(snapshot, path)
        usages += found
        if problem is not None:
            index.unread.append(UnreadFile(path, problem))
    for usage in (*usages, *_in_mockups(snapshot)):
        ids = {id for id in (usage.element.component, usage.element.base) if id}
        for id in ids:
            index.by_component.setdefault(id, []).append(usage)
        if not ids:
            index.unknown.append(usage)
    return index
