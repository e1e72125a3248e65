"""The user's cache folder. Anything in it may vanish or be corrupt, and is then made again."""

import contextlib
import hashlib
import os
import re
import sys
from pathlib import Path
from typing import Any

import orjson
import platformdirs

MAX_CACHE_BYTES = 512 * 1024 * 1024

_ENTRY_NAME = re.compile(r"[0-9a-f]{32}(\.png)?")


def cache_folder() -> Path:
    return Path(os.environ.get("STORYD_CACHE_DIR") or platformdirs.user_cache_dir("storyd"))


def _code_identity() -> bytes:
    """Two builds with one version number, as from a git URL, must not read each other's results."""
    package = os.path.dirname(os.path.dirname(__file__))
    sources = []
    for folder, below, names in os.walk(package):
        below[:] = sorted(set(below) - {"__pycache__"})
        sources += [f"{folder}/{name}" for name in sorted(names) if name.endswith(".py")]
    stamps = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, sources)]
    return hashlib.sha256(repr((sys.version, sources, stamps)).encode()).digest()


# Taken at once, since an upgrade may replace the files under a running daemon.
_CODE_IDENTITY = _code_identity()


def _entry(kind: str, key: str) -> Path:
    return cache_folder() / kind / hashlib.sha256(os.fsencode(key)).hexdigest()[:32]


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(_CODE_IDENTITY + body).hexdigest().encode()


def load_bytes(kind: str, key: str) -> bytes | None:
    try:
        checksum, _, body = _entry(kind, key).read_bytes().partition(b"\n")
    except OSError:
        return None
    return body if _checksum(body) == checksum else None


def save_bytes(kind: str, key: str, body: bytes) -> None:
    path = _entry(kind, key)
    # A full or read-only cache only makes the next start slower.
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A reader that meets half an entry takes it for a damaged one.
        path.unlink(missing_ok=True)
        with path.open("xb") as file:
            file.write(_checksum(body) + b"\n" + body)


def load(kind: str, key: str) -> Any:
    body = load_bytes(kind, key)
    return None if body is None else orjson.loads(body)


def save(kind: str, key: str, value: Any) -> None:
    save_bytes(kind, key, orjson.dumps(value))


def prune(most_bytes: int = MAX_CACHE_BYTES) -> None:
    """Removes the entries that were written longest ago, until the rest fit. The compiler is no entry."""
    with contextlib.suppress(OSError):
        entries = [(path.stat(), path) for path in cache_folder().glob("*/*") if _ENTRY_NAME.fullmatch(path.name)]
        size = 0
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
            size += status.st_size
            if size > most_bytes:
                path.unlink(missing_ok=True)
