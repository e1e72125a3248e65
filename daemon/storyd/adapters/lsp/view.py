"""The project as one editor sees it, with places in that editor's conventions."""

from functools import cached_property
from typing import Any, NamedTuple

from attrs import Factory, frozen
from lsprotocol import types
from pygls import uris

from storyd.analysis.diagnostics import Position, Span
from storyd.analysis.editing.draft import Draft
from storyd.analysis.editing.moves import follow_line
from storyd.analysis.editing.scanner import Extent, ScanCache
from storyd.services.editing.files import EditorFiles, Spot, is_spec
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.buffers import Buffer, Point
from storyd_shared.real_paths import real_path


@frozen(eq=False)
class OpenDocument:
    """One version of an open file. `path` is real, as the daemon names files."""

    uri: str
    path: str
    version: int
    buffer: Buffer
    scan_cache: ScanCache = Factory(ScanCache)

    @cached_property
    def draft(self) -> Draft:
        return Draft(self.buffer.text, self.scan_cache)


def to_point(position: types.Position) -> Point:
    return position.line, position.character


@query
def _saved_buffer(snapshot: Snapshot, path: str, encoding: str) -> Buffer:
    return Buffer(disk.text_or_empty(snapshot, path), encoding)


class EditorConventions(NamedTuple):
    """How an editor counts characters, and its name for each of its folders, after the real path."""

    encoding: str
    folders: tuple[tuple[str, str], ...]


class View:
    def __init__(self, snapshot: Snapshot, documents: dict[str, OpenDocument], conventions: EditorConventions) -> None:
        self.conventions = conventions
        self._folders = dict(conventions.folders)
        self.snapshot = snapshot
        self.documents = documents
        self._by_path = {document.path: document for document in documents.values()}
        self._encoding = conventions.encoding
        self._moved_lines: dict[tuple[str, int], int] = {}
        # An answer may name thousands of places in a few files.
        self._uris: dict[str, str] = {}
        self._buffers: dict[str, tuple[Buffer, Buffer]] = {}

    @property
    def files(self) -> EditorFiles:
        # Not kept, since that would be a cycle, and hold the snapshot until a full collection.
        return EditorFiles(self.snapshot, self._unsaved)

    def path(self, uri: str) -> str | None:
        if uri in self.documents:
            return self.documents[uri].path
        location = uris.to_fs_path(uri)
        return None if location is None else real_path(location)

    def spec_path(self, uri: str) -> str | None:
        path = self.path(uri)
        return path if path is not None and is_spec(self.snapshot, path) else None

    def document(self, path: str) -> OpenDocument | None:
        return self._by_path.get(disk.real_path(self.snapshot, path))

    def uri(self, path: str) -> str:
        if path not in self._uris:
            self._uris[path] = self._find_uri(path)
        return self._uris[path]

    def _find_uri(self, path: str) -> str:
        if document := self.document(path):
            return document.uri
        real = next((real for real in self._folders if path.startswith(f"{real}/")), None)
        named = path if real is None else self._folders[real] + path.removeprefix(real)
        return uris.from_fs_path(named) or named

    def buffer(self, path: str) -> Buffer:
        document = self.document(path)
        return document.buffer if document else _saved_buffer(self.snapshot, path, self._encoding)

    def offset(self, path: str, position: types.Position) -> int:
        return self.buffer(path).offset(to_point(position))

    def range(self, path: str, place: Extent | Span) -> types.Range:
        start, end = self._points(path, place)
        return types.Range(types.Position(*start), types.Position(*end))

    def location(self, spot: Spot) -> types.Location:
        return types.Location(self.uri(spot.path), self.range(spot.path, spot.place))

    def json_range(self, path: str, place: Extent | Span) -> dict[str, Any]:
        start, end = ({"line": line, "character": character} for line, character in self._points(path, place))
        return {"start": start, "end": end}

    def json_location(self, spot: Spot) -> dict[str, Any]:
        return {"uri": self.uri(spot.path), "range": self.json_range(spot.path, spot.place)}

    def _unsaved(self, path: str) -> Draft | None:
        document = self.document(path)
        return document.draft if document else None

    def _points(self, path: str, place: Extent | Span) -> tuple[Point, Point]:
        if isinstance(place, Span):
            return self._saved_point(path, place.start), self._saved_point(path, place.end)
        buffer = self.buffer(path)
        return buffer.point(place[0]), buffer.point(place[1])

    def _saved_point(self, path: str, position: Position) -> Point:
        if path not in self._buffers:
            self._buffers[path] = _saved_buffer(self.snapshot, path, self._encoding), self.buffer(path)
        saved, shown = self._buffers[path]
        line = position.line
        if shown is not saved:
            if (path, line) not in self._moved_lines:
                self._moved_lines[path, line] = follow_line(saved.lines, shown.lines, line)
            line = self._moved_lines[path, line]
        follows_bom = line == 0 and shown.lines[0].startswith("\ufeff")
        return shown.encode(line, position.column + 1 if follows_bom else position.column)
