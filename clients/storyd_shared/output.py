"""Writes the file that `-o` names."""

import contextlib
import errno
import os
import stat

from storyd_shared import filepath, system
from storyd_shared.errors import StorydError
from storyd_shared.real_paths import real_path

# These name an open descriptor, also when that leads to an ordinary file.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


def write_output(path: str, content: bytes) -> None:
    """Replaces the file whole or not at all, keeping its mode and any link to it. A device or a pipe is written to."""
    try:
        if path.startswith(_DESCRIPTORS) or (os.path.exists(path) and not os.path.isfile(path)):
            with open(path, "ab") as stream:
                stream.write(content)
        else:
            _replace(real_path(path), content)
    except OSError as error:
        raise StorydError("write-failed", f"{path} cannot be written: {error.strerror}.") from None


def _replace(path: str, content: bytes) -> None:
    exists = os.path.exists(path)
    # A rename would succeed on a file that its owner has made read-only.
    if exists and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    staged = filepath.join(folder, f".storyd-{os.urandom(8).hex()}.tmp")
    try:
        with open(staged, "xb") as file:
            if exists:
                os.chmod(staged, stat.S_IMODE(os.stat(path).st_mode))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        system.replace(staged, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(staged)
