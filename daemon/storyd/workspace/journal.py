"""A bounded file of JSON Lines in the project's state, which any number of processes may add to."""

import fcntl
import json
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from storyd.workspace.state import state_folder

# When the file passes this size it replaces the older half, so the two hold about twice as much.
HALF_BYTES = 2_000_000


class Journal:
    """Its methods raise an OSError."""

    def __init__(self, root: str, name: str) -> None:
        self._root = root
        self._name = name

    @cached_property
    def path(self) -> Path:
        return state_folder(self._root) / f"{self._name}.jsonl"

    @property
    def _older_half(self) -> Path:
        return self.path.with_suffix(".older.jsonl")

    def append(self, record: dict[str, Any]) -> None:
        try:
            descriptor = self._open()
        except FileNotFoundError:
            state_folder(self._root)
            descriptor = self._open()
        try:
            # One write to a file in append mode does not mix with another's. The line break comes first,
            # so that a record which a full disk cut short costs only itself.
            os.write(descriptor, b"\n" + json.dumps(record, separators=(",", ":")).encode())
            if os.fstat(descriptor).st_size > HALF_BYTES:
                self._retire(descriptor)
        finally:
            os.close(descriptor)

    def records(self) -> list[dict[str, Any]]:
        """Oldest first."""
        found: list[object] = []
        for path in filter(Path.is_file, (self._older_half, self.path)):
            with suppress(FileNotFoundError):
                found += map(_parse, path.read_bytes().split(b"\n"))
        return [record for record in found if isinstance(record, dict)]

    def _open(self) -> int:
        return os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o600)

    def _retire(self, descriptor: int) -> None:
        # Another writer may be doing the same, or may have done it.
        with suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.path.samestat(os.fstat(descriptor), os.stat(self.path)):
                os.replace(self.path, self._older_half)


def _parse(line: bytes) -> object:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        return None
