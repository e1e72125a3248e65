"""Files that the project's own indexers read."""

from itertools import groupby
from typing import Any

from storyd.analysis.diagnostics import Diagnostic, Span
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
    asked = [
        {"file": path, "autoTitle": spec.title(path, None), "titlePrefix": spec.title_prefix} for path, spec in files
    ]
    reply = ask_config(snapshot, {"files": asked})
    if isinstance(reply, StorydError):
        return {match: [failed(match[0], reply.message)] for match in files}
    return {
        match: _story_files(snapshot, match[0], result) for match, result in zip(files, reply["indexed"], strict=True)
    }


def failed(path: str, reason: str) -> StoryFile:
    message = f"This file needs one of the project's indexers. {reason}"
    return StoryFile(diagnostics=(Diagnostic(path, Span(), "indexer-failed", message),))


def _story_files(snapshot: Snapshot, path: str, result: dict[str, Any]) -> list[StoryFile]:
    inputs = result.get("inputs")
    if not isinstance(inputs, list) or not all(isinstance(row, dict) and row.get("exportName") for row in inputs):
        return [failed(path, result.get("error") or "The indexer returned no list of stories with an `exportName`.")]

    def shared(row: dict[str, Any]) -> list[Any]:
        return [row.get(key) for key in ("title", "metaId", "metaTags", "rawComponentPath", "importPath")]

    files = []
    for (title, meta_id, meta_tags, component, source), rows in groupby(inputs, shared):
        if source and not source.startswith("virtual:"):
            source = import_path(disk.resolved(snapshot.root, source), snapshot.root)
        stories = tuple(
            Story(row["exportName"], Span(), row.get("name"), tuple(row.get("tags") or ()), row.get("__id"))
            for row in rows
        )
        files.append(
            StoryFile(stories, title, meta_id, None if meta_tags is None else tuple(meta_tags), component, source)
        )
    return files
