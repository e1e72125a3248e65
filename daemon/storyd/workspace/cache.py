"""The user's cache folder. Anything in it may vanish or be corrupt, and is then made again."""

import contextlib
import hashlib
import os
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import orjson
import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("STORYD_CACHE_DIR") or platformdirs.user_cache_dir("storyd"))


@cache
def _code_identity() -> str:
    """Two builds with one version number, as from a git URL, must not read each other's results."""
    package = Path(__file__).parents[1]
    sources = sorted(path for layer in ("analysis", "workspace") for path in (package / layer).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _entry(kind: str, key: str) -> Path:
    return cache_folder() / kind / hashlib.sha256(os.fsencode(key)).hexdigest()[:32]


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(_code_identity().encode() + body).hexdigest().encode()


def load(kind: str, key: str) -> Any:
    try:
        checksum, _, body = _entry(kind, key).read_bytes().partition(b"\n")
    except OSError:
        return None
    return orjson.loads(body) if _checksum(body) == checksum else None


def save(kind: str, key: str, value: Any) -> None:
    path, body = _entry(kind, key), orjson.dumps(value)
    # A full or read-only cache only makes the next start slower.
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent) as file:
            file.write(_checksum(body) + b"\n" + body)
            file.flush()
            path.unlink(missing_ok=True)
            os.link(file.name, path)
