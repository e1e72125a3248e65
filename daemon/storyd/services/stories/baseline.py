"""Saves the state of all that some stories depend on, and later says what `stories changed` would list against it."""

import contextlib
import hashlib
import os
import zlib
from collections.abc import Collection, Iterable
from pathlib import Path

import orjson
from attrs import frozen

from storyd.analysis.graph.files import READABLE_EXTENSIONS
from storyd.services.stories.build import read_build
from storyd.services.stories.edits import Edit, edit_of
from storyd.services.stories.graph import config_closure, entries_by_file, module_graph
from storyd.services.stories.inputs import BuildInputs, InputKind
from storyd.services.stories.seeds import Effect, Seeds
from storyd.services.stories.spread import Seed
from storyd.workspace import disk, git
from storyd.workspace.atomic import replace_file
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared import filepath

_VERSION = 1
_ENDING = ".baseline"
_ID_LENGTH = 32
_FASTEST_COMPRESSION = 1
_AUTO_IMPORTED_EXTENSIONS = (".vue", ".svelte", ".ts", ".tsx", ".js", ".jsx")


@frozen
class BaselineChanges:
    """The saved stories that changed or are gone, and the changed files that reach them, from the project root."""

    stories: frozenset[str] = frozenset()
    files: tuple[str, ...] = ()


@frozen
class _Baseline:
    """Only source files keep their text, so the values in an env file are never copied."""

    story_ids: frozenset[str]
    digests: dict[str, str | None]
    texts: dict[str, str]


def save_baseline(snapshot: Snapshot, folder: str, story_ids: Iterable[str]) -> str:
    """Writes a baseline into `folder`, unless an equal one is there, and gives its id. Raises an OSError."""
    content = _serialised(snapshot, frozenset(story_ids))
    id = hashlib.sha256(content).hexdigest()[:_ID_LENGTH]
    path = Path(folder, id + _ENDING)
    if _load(str(path)) is None:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        staged = path.with_suffix(f".{os.urandom(4).hex()}")
        replace_file(str(path), zlib.compress(content, _FASTEST_COMPRESSION), staged)
    return id


def forget_baselines(folder: str, keep: Collection[str]) -> None:
    for path in Path(folder).glob(f"*{_ENDING}"):
        if path.stem not in keep:
            with contextlib.suppress(OSError):
                path.unlink()


@query
def changes_since(snapshot: Snapshot, folder: str, id: str) -> BaselineChanges | None:
    """Traces what differs from a baseline to its stories. Gives None if the baseline is missing or damaged."""
    baseline = _saved(snapshot, filepath.join(folder, id + _ENDING))
    if baseline is None:
        return None
    reach = _reach(snapshot, baseline.story_ids)
    edits = _edits(snapshot, baseline, reach)
    current = {entry.id for entries in entries_by_file(snapshot).values() for entry in entries}
    gone = baseline.story_ids - current
    seeds = Seeds(snapshot, module_graph(snapshot), edits)

    def reached(start: list[Seed]) -> Iterable[str]:
        entries = (entry for mark, _ in seeds.spread.marks(start, reach) for entry in seeds.spread.entries(mark))
        return (entry.id for entry in entries if entry.id in baseline.story_ids)

    files, every_seed, affects_every_story = [], [], False
    for path, edit in edits.items():
        effect = seeds.effect_of(edit)
        every_seed += effect.seeds
        reaches_all = _reaches_every_story(snapshot, path, edit, effect)
        affects_every_story |= reaches_all
        may_have_held_a_story = bool(gone) and not effect.is_cosmetic and path not in reach
        if reaches_all or may_have_held_a_story or any(reached(effect.seeds)):
            files.append(shown_path(snapshot, path))
    stories = baseline.story_ids if affects_every_story else gone.union(reached(every_seed))
    return BaselineChanges(stories, tuple(sorted(files)))


def _reaches_every_story(snapshot: Snapshot, path: str, edit: Edit, effect: Effect) -> bool:
    if effect.config_chain:
        return True
    may_be_used = path in _used_unseen(snapshot) or (effect.input_kind is InputKind.POSSIBLE and edit.after is None)
    return may_be_used and not effect.is_cosmetic


@query
def _reach(snapshot: Snapshot, story_ids: frozenset[str]) -> frozenset[str]:
    by_file = entries_by_file(snapshot).items()
    story_files = [path for path, entries in by_file if any(entry.id in story_ids for entry in entries)]
    imported = module_graph(snapshot).closure(story_files) | config_closure(snapshot)
    return imported.union(BuildInputs(snapshot).known_files(), _used_unseen(snapshot))


@query
def _used_unseen(snapshot: Snapshot) -> frozenset[str]:
    """Lists the files that a plug-in may bring into any story with no import."""
    inputs, stories = BuildInputs(snapshot), entries_by_file(snapshot)
    paths = set(inputs.files_in_named_folders())
    if read_build(snapshot).auto_importer is not None:
        sources = (path for path in inputs.files_in_packages() if path.endswith(_AUTO_IMPORTED_EXTENSIONS))
        paths.update(path for path in sources if path not in stories and not inputs.is_unrelated(path))
    return frozenset(paths)


def _serialised(snapshot: Snapshot, story_ids: frozenset[str]) -> bytes:
    paths = {shown_path(snapshot, path): path for path in _reach(snapshot, story_ids)}
    readable = (name for name in paths if name.endswith(READABLE_EXTENSIONS))
    saved = {
        "version": _VERSION,
        "storyIds": sorted(story_ids),
        "digests": {name: disk.digest(snapshot, path) for name, path in paths.items()},
        "texts": {name: disk.text_or_empty(snapshot, paths[name]) for name in readable},
    }
    return orjson.dumps(saved, option=orjson.OPT_SORT_KEYS)


def _load(path: str) -> _Baseline | None:
    try:
        saved = orjson.loads(zlib.decompress(Path(path).read_bytes()))
    except (OSError, ValueError, zlib.error):
        return None
    if saved["version"] != _VERSION:
        return None
    return _Baseline(frozenset(saved["storyIds"]), saved["digests"], saved["texts"])


@query
def _saved(snapshot: Snapshot, path: str) -> _Baseline | None:
    # A baseline may be larger than a tracked read allows, so only its digest is tracked.
    return _load(path) if disk.digest(snapshot, path) else None


def _edits(snapshot: Snapshot, baseline: _Baseline, reach: frozenset[str]) -> dict[str, Edit]:
    """Compares each saved file with the disk. A file that has come into reach since counts as new."""
    old_files: dict[str, git.OldFile | None] = dict.fromkeys(sorted(reach))
    for name, digest in baseline.digests.items():
        path = disk.resolved(snapshot.root, name)
        if disk.digest(snapshot, path) == digest:
            old_files.pop(path, None)
        else:
            text = baseline.texts.get(name)
            # A file that was too large to read has an empty text, which must not pass for its content.
            old_files[path] = git.OldFile(text.encode() if text else None, is_link=False)
    edits = (edit_of(snapshot, path, old) for path, old in old_files.items())
    return {edit.path: edit for edit in edits if edit is not None}
