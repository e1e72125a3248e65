"""The user's cache folder. Anything in it may vanish or be corrupt, and is then made again."""

import contextlib
import hashlib
import os
import tempfile
from pathlib import Path
from typing import Any

import orjson
import platformdirs

from storyd_client import __version__


def cache_folder() -> Path:
    return Path(os.environ.get("STORYD_CACHE_DIR") or platformdirs.user_cache_dir("storyd"))


def _entry(kind: str, key: str) -> Path:
    return cache_folder() / f"{kind}-{__version__}" / hashlib.sha256(os.fsencode(key)).hexdigest()[:32]


def load(kind: str, key: str) -> Any:
    try:
        checksum, _, body = _entry(kind, key).read_bytes().partition(b"\n")
    except OSError:
        return None
    return orjson.loads(body) if hashlib.sha256(body).hexdigest().encode() == checksum else None


def save(kind: str, key: str, value: Any) -> None:
    path, body = _entry(kind, key), orjson.dumps(value)
    # A full or read-only cache only makes the next start slower.
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent) as file:
            file.write(hashlib.sha256(body).hexdigest().encode() + b"\n" + body)
            file.flush()
            path.unlink(missing_ok=True)
            os.link(file.name, path)
