"""Which stories use a file, a folder or a component."""

import os

from attrs import frozen

from storyd.analysis.index.model import Entry
from storyd.analysis.js.module import Import
from storyd.analysis.suggest import closest, letters_and_digits
from storyd.services.stories.graph import entries_by_file, module_graph
from storyd.services.stories.imports import outline_at
from storyd.services.stories.inputs import READ_WHOLE, BuildInputs, InputKind
from storyd.services.stories.spread import Mark, Spread, Trail
from storyd.workspace import disk
from storyd.workspace.file_lookup import resolve_file
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared import filepath


@frozen
class StoryMatch:
    entry: Entry
    distance: int
    chain: tuple[str, ...]


@frozen
class StoriesUsing:
    """The stories that use something. `files` is what the words were taken to mean.

    `config_chain` is set if the config uses it.
    """

    files: tuple[str, ...] = ()
    matches: tuple[StoryMatch, ...] = ()
    config_chain: tuple[str, ...] = ()
    exists: bool = True
    suggestion: str | None = None


@query
def stories_using(snapshot: Snapshot, wanted: str, cwd: str) -> StoriesUsing:
    """Finds the stories that use a path from the project root or `cwd`, or else a component's name, title or id."""
    marks = _marks_at_path(snapshot, wanted, cwd)
    if marks is None and not (marks := _marks_by_name(snapshot, wanted)):
        names = (filepath.relpath(path, snapshot.root) for path in module_graph(snapshot).targets)
        known = names if "/" in wanted else (_component_name(path) for path in names)
        return StoriesUsing(exists=False, suggestion=closest(wanted, sorted(known)))
    return stories_reached(snapshot, marks)


def stories_reached(snapshot: Snapshot, marks: list[Mark]) -> StoriesUsing:
    """Finds the stories that use any of some names and files."""
    spread = Spread(snapshot, module_graph(snapshot), by_use=True)
    matches: dict[str, StoryMatch] = {}
    seeds = [(mark, Trail(mark.path)) for mark in marks]
    for mark, trail in spread.marks(seeds):
        for entry in spread.entries(mark):
            if entry.type == "story" and entry.id not in matches:
                matches[entry.id] = StoryMatch(entry, trail.distance, trail.chain)
    ordered = sorted(matches.values(), key=lambda match: (match.distance, match.entry.id))
    files = tuple(sorted({mark.path for mark in marks}))
    return StoriesUsing(files, tuple(ordered), spread.config_chain(seeds) or _read_by_the_build(snapshot, files))


def _read_by_the_build(snapshot: Snapshot, files: tuple[str, ...]) -> tuple[str, ...]:
    """Gives the first file that every story depends on although no import leads to it, or none."""
    inputs = BuildInputs(snapshot)
    found = ((path,) for path in files if inputs.kind_of(path) in (*READ_WHOLE, InputKind.TSCONFIG))
    return next(found, ())


def _marks_at_path(snapshot: Snapshot, wanted: str, cwd: str) -> list[Mark] | None:
    if "\0" in wanted:
        return None
    for folder in (snapshot.root, cwd):
        path = disk.resolved(folder, wanted.replace("\\", "/"))
        if disk.kind(snapshot, path) == "folder":
            prefix = disk.real_path(snapshot, path).rstrip("/") + "/"
            return [Mark(file, "whole") for file in module_graph(snapshot).targets if file.startswith(prefix)]
        if file := resolve_file(snapshot, path):
            return [Mark(disk.real_path(snapshot, file), "whole")]
    return None


def _component_name(path: str) -> str:
    folder, name = os.path.split(path)
    stem = os.path.splitext(name)[0]
    return os.path.basename(folder) if stem == "index" else stem


def _marks_by_name(snapshot: Snapshot, wanted: str) -> list[Mark]:
    """Marks the exports of that name, else the files of that name, else the component of stories with that title."""
    stories = entries_by_file(snapshot)
    sources = [path for path in module_graph(snapshot).origins if path not in stories]
    exports = [mark for path in sources for mark in _exports_named(snapshot, path, wanted)]
    # A barrel only passes a name on, so it counts where nothing declares the name itself.
    declared = [mark for mark in exports if not isinstance(outline_at(snapshot, mark.path).exports[mark.name], Import)]
    plain = letters_and_digits(wanted)
    files = [Mark(path, "whole") for path in sources if letters_and_digits(_component_name(path)) == plain]
    return declared or files or exports or _components_titled(snapshot, plain)


def _exports_named(snapshot: Snapshot, path: str, wanted: str) -> list[Mark]:
    if wanted.encode(errors="replace") not in disk.bytes_or_empty(snapshot, path):
        return []
    exports = outline_at(snapshot, path).exports
    return [Mark(path, "export", name) for name, local in exports.items() if wanted in (name, local)]


def _components_titled(snapshot: Snapshot, plain_title: str) -> list[Mark]:
    marks = []
    for path, (entry, *_) in entries_by_file(snapshot).items():
        titles = (letters_and_digits(entry.title), letters_and_digits(entry.id.partition("--")[0]))
        if entry.type == "story" and plain_title in titles:
            component = disk.resolved(snapshot.root, entry.component_path or path)
            is_own = component in module_graph(snapshot).targets and outline_at(snapshot, component).units
            marks.append(Mark(component if is_own else path, "whole"))
    return marks
