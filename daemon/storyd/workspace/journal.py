"""A bounded file of JSON Lines in the project's state, which any number of processes may add to."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from storyd.workspace.state import state_folder
from storyd.workspace.system import try_to_lock_folder
from storyd_shared import system

# When the file passes this size it replaces the older half, so the two hold about twice as much.
HALF_BYTES = 2_000_000

_APPEND_FLAGS = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NONBLOCK", 0)


class Journal:
    """Its methods raise an OSError."""

    def __init__(self, root: str, name: str) -> None:
        self._root = root
        self._name = name

    @property
    def path(self) -> Path:
        return state_folder(self._root) / f"{self._name}.jsonl"

    @property
    def _older_half(self) -> Path:
        return self.path.with_suffix(".older.jsonl")

    def append(self, record: dict[str, Any]) -> None:
        descriptor = os.open(self.path, _APPEND_FLAGS, 0o600)
        try:
            # One write to a file in append mode does not mix with another's. The line break comes first,
            # so that a record which a full disk cut short costs only itself.
            os.write(descriptor, b"\n" + json.dumps(record, separators=(",", ":")).encode())
            is_full = os.fstat(descriptor).st_size > HALF_BYTES
        finally:
            os.close(descriptor)
        if is_full:
            self._retire()

    def records(self) -> list[dict[str, Any]]:
        """Oldest first."""
        found: list[object] = []
        for path in filter(Path.is_file, (self._older_half, self.path)):
            with suppress(FileNotFoundError):
                found += map(_parse, path.read_bytes().split(b"\n"))
        return [record for record in found if isinstance(record, dict)]

    def _retire(self) -> None:
        # Another writer may be doing the same, or may have done it.
        with suppress(FileNotFoundError), try_to_lock_folder(str(self.path.parent)) as is_ours:
            if is_ours and self.path.stat().st_size > HALF_BYTES:
                system.replace(self.path, self._older_half)


def _parse(line: bytes) -> object:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        return None
