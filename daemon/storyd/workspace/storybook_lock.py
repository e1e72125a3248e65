"""Storybook 11 writes `storybook.lock` when it starts without one. A start of ours must not add to `git status`."""

import contextlib
import re
from datetime import UTC, datetime
from pathlib import Path

_FIRST_SEEN = re.compile(rb'"at": "([^"]+)"')


class NewLock:
    """Make one just before Storybook starts, and call `remove` once it has started or failed."""

    def __init__(self, config_dir: str) -> None:
        self._path: Path | None = Path(config_dir, "storybook.lock")
        self._started = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ").encode()

    def remove(self) -> None:
        """A file that records an earlier start is the user's, and so is any that comes after the first call."""
        path, self._path = self._path, None
        with contextlib.suppress(OSError):
            if path and (first_seen := _FIRST_SEEN.search(path.read_bytes())) and first_seen[1] >= self._started:
                path.unlink()
