"""Names for a folder: by where it is, and by what stays the same when it is moved."""

import hashlib
import os
import struct
import sys
from collections.abc import Callable
from functools import cache

from storyd_shared.real_paths import real_path

_KEY_LENGTH = 24

# From linux/stat.h and linux/fcntl.h.
_AT_FDCWD = -100
_STATX_BTIME = 0x800
_STATX_SIZE = 256
_STATX_MASK_AND_BIRTH = struct.Struct("=I76xqI")


def text_key(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:_KEY_LENGTH]


def path_key(path: str) -> str:
    return text_key(real_path(path))


def folder_identity(path: str) -> str | None:
    """Gives a value that a rename keeps and a copy does not, or None if the file system has none. Raises an OSError.

    An inode number alone would not do, since a new folder often gets that of one which was just deleted.
    """
    status = os.stat(path)
    birth = _linux_birth_time(path) if sys.platform == "linux" else getattr(status, "st_birthtime", None)
    return f"{status.st_ino}-{birth}" if birth else None


def _linux_birth_time(path: str) -> str | None:
    import ctypes

    statx, answer = _statx(), ctypes.create_string_buffer(_STATX_SIZE)
    if statx is None or statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, answer) != 0:
        return None
    mask, seconds, nanoseconds = _STATX_MASK_AND_BIRTH.unpack_from(answer)
    return f"{seconds}.{nanoseconds:09}" if mask & _STATX_BTIME and seconds else None


@cache
def _statx() -> Callable[..., int] | None:
    """Finds the C library's statx, which alone gives a birth time on Linux and which Python does not wrap."""
    import ctypes

    return getattr(ctypes.CDLL(None), "statx", None)
