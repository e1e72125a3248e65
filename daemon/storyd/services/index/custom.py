"""Files that the project's own indexers read."""

from itertools import groupby

from attrs import evolve

from storyd.analysis.diagnostics import Diagnostic, Span
from storyd.analysis.evaluation.data import Data, lookup
from storyd.analysis.index.model import Story, StoryFile
from storyd.analysis.index.specifiers import Specifier, import_path
from storyd.services.index.config import ask_config
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

Match = tuple[str, Specifier]


def run_indexers(snapshot: Snapshot, files: list[Match]) -> dict[Match, list[StoryFile]]:
    """One child process serves all the files. A file yields one StoryFile for each title in it."""
    for path, _ in files:
        disk.digest(snapshot, path)
    asked: list[Data] = [
        {"file": path, "autoTitle": spec.title(path, None), "titlePrefix": spec.title_prefix} for path, spec in files
    ]
    try:
        results = _list(lookup(ask_config(snapshot, files=asked), "indexed"))
    except StorydError as error:
        return {match: [failed(match[0], error.message)] for match in files}
    return {match: _story_files(snapshot, match[0], result) for match, result in zip(files, results, strict=True)}


def failed(path: str, reason: str) -> StoryFile:
    message = f"This file needs one of the project's indexers. {reason}"
    return StoryFile(diagnostics=(Diagnostic(path, Span(), "indexer-failed", message),))


def _story_files(snapshot: Snapshot, path: str, result: Data) -> list[StoryFile]:
    rows = lookup(result, "inputs")
    if not isinstance(rows, list) or not all(_text(row, "exportName") for row in rows):
        return [failed(path, _text(result, "error") or "The indexer returned no list of stories with an `exportName`.")]
    groups = groupby(rows, lambda row: _file_of(snapshot, row))
    return [evolve(file, stories=tuple(map(_story, members))) for file, members in groups]


def _file_of(snapshot: Snapshot, row: Data) -> StoryFile:
    """What an indexer's row says of the whole file."""
    source = _text(row, "importPath")
    if source and not source.startswith("virtual:"):
        source = import_path(disk.resolved(snapshot.root, source), snapshot.root)
    return StoryFile(
        title=_text(row, "title"),
        meta_id=_text(row, "metaId"),
        meta_tags=None if lookup(row, "metaTags") is None else _tags(row, "metaTags"),
        component_specifier=_text(row, "rawComponentPath"),
        import_path=source,
    )


def _story(row: Data) -> Story:
    return Story(_text(row, "exportName") or "", Span(), _text(row, "name"), _tags(row, "tags"), _text(row, "__id"))


def _text(row: Data, key: str) -> str | None:
    found = lookup(row, key)
    return found if isinstance(found, str) else None


def _tags(row: Data, key: str) -> tuple[str, ...]:
    return tuple(map(str, _list(lookup(row, key))))


def _list(data: Data) -> list[Data]:
    return data if isinstance(data, list) else []
