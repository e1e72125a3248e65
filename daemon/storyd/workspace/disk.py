"""Tracked reads. Queries touch the disk through these alone, which is what keeps them fresh."""

import errno
import hashlib
import os
import stat
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.js.module import Module, parse_module
from storyd.analysis.json_text import parse_jsonc
from storyd.workspace.facts import PathReader
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared import filepath, real_paths

MAX_FILE_BYTES = 8 * 1024 * 1024

_LEADING_BYTES_CHECKED = 64
_NO_SUCH_FILE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG, errno.EINVAL)

Kind = Literal["file", "folder"]


@frozen
class Unreadable:
    code: str
    message: str


class Listing(NamedTuple):
    """Sorted names. Links count as files, since what they point to can change unseen; `links` names them again."""

    files: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    problem: str | None = None


def _read_kind(path: str) -> Kind | None:
    try:
        mode = os.stat(path).st_mode
    except (OSError, ValueError):
        return None
    return "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else None


def _read_bytes(path: str) -> bytes | Unreadable | None:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size > MAX_FILE_BYTES:
            return Unreadable("limit-exceeded", "The file is larger than the limit of 8 MiB, and was skipped.")
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except ValueError:
        return None
    except OSError as error:
        if error.errno in _NO_SUCH_FILE:
            return None
        return Unreadable("file-unreadable", f"The file cannot be read: {error.strerror}.")


def _read_digest(path: str) -> str | None:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return "folder" if stat.S_ISDIR(status.st_mode) else None
        if status.st_size > MAX_FILE_BYTES:
            return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
        with open(path, "rb", buffering=0) as file:
            return hashlib.sha256(file.read()).hexdigest()[:24]
    except (OSError, ValueError):
        return None


def _read_listing(path: str) -> Listing:
    try:
        with os.scandir(path) as scan:
            entries = list(scan)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return Listing()
    except OSError as error:
        return Listing(problem=f"The folder cannot be read: {error.strerror}.")
    files, folders, links = [], [], []
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            folders.append(entry.name)
        else:
            files.append(entry.name)
            if entry.is_symlink():
                links.append(entry.name)
    return Listing(tuple(sorted(files)), tuple(sorted(folders)), tuple(sorted(links)))


_KIND = PathReader(_read_kind, is_watched_in_packages=True)
_BYTES = PathReader(_read_bytes, of_content=True, is_watched_in_packages=True)
_DIGEST = PathReader(_read_digest, of_content=True, is_watched_in_packages=True)
_LISTING = PathReader(_read_listing, of_entries=True)
_REAL_PATH = PathReader(real_paths.real_path, is_watched_in_packages=True)


def kind(snapshot: Snapshot, path: str) -> Kind | None:
    found: Kind | None = snapshot.read(_KIND, path)
    return found


def is_file(snapshot: Snapshot, path: str) -> bool:
    return kind(snapshot, path) == "file"


def real_path(snapshot: Snapshot, path: str) -> str:
    return str(snapshot.read(_REAL_PATH, path))


def listing(snapshot: Snapshot, folder: str) -> Listing:
    found: Listing = snapshot.read(_LISTING, folder)
    return found


def listed_kind(snapshot: Snapshot, folder: str, name: str) -> Kind | None:
    """As `kind`, for a caller that has the folder's listing anyway, which then mostly answers."""
    found = listing(snapshot, folder)
    if name in found.files and name not in found.links:
        return "file"
    # A name that is not listed may still be found, where the file system ignores case.
    return "folder" if name in found.folders else kind(snapshot, filepath.join(folder, name))


def listed_real_path(snapshot: Snapshot, path: str) -> str:
    """As `real_path`, for one of many files that were found by listing their folders."""
    folder, name = os.path.split(path)
    if name in listing(snapshot, folder).links:
        return real_path(snapshot, path)
    real_folder = real_path(snapshot, folder)
    return path if real_folder == folder else filepath.join(real_folder, name)


def digest(snapshot: Snapshot, path: str) -> str | None:
    """A hash of a file's content, "folder" or None. For what another process reads on our behalf.

    A file past the size limit is known by its stamp.
    """
    found: str | None = snapshot.read(_DIGEST, path)
    return found


def read_bytes(snapshot: Snapshot, path: str) -> bytes | None:
    """None if there is no such file. Raises a SourceError if there is one that cannot be read."""
    content: bytes | Unreadable | None = snapshot.read(_BYTES, path)
    if isinstance(content, Unreadable):
        raise SourceError(content.code, content.message)
    return content


def has_content(snapshot: Snapshot, path: str) -> bool:
    """As `is_file`, for a caller that goes on to read the file."""
    return snapshot.read(_BYTES, path) is not None


def decode(content: bytes, *, strict: bool = False) -> str:
    """Text without a BOM and with plain newlines. Source code is decoded as leniently as Node does it."""
    try:
        text = content.decode(errors="strict" if strict else "replace").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        message = f"The file is not UTF-8 (see byte {error.start}). Save it as UTF-8."
        raise SourceError("file-unreadable", message) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(snapshot: Snapshot, path: str, *, strict: bool = False) -> str | None:
    """Gives None if there is no such file. Raises a SourceError if it cannot be read, or is no text at all."""
    content = read_bytes(snapshot, path)
    if content is None:
        return None
    # UTF-16 has a zero byte in each ASCII character, and may pass for UTF-8 all the same.
    if b"\0" in content[:_LEADING_BYTES_CHECKED]:
        raise SourceError("file-unreadable", "The file is not UTF-8, and may be UTF-16. Save it as UTF-8.")
    return decode(content, strict=strict)


def bytes_or_empty(snapshot: Snapshot, path: str) -> bytes:
    """For callers to whom a missing or unreadable file simply declares nothing."""
    content = snapshot.read(_BYTES, path)
    return content if isinstance(content, bytes) else b""


def text_or_empty(snapshot: Snapshot, path: str) -> str:
    return decode(bytes_or_empty(snapshot, path))


def module_at(snapshot: Snapshot, path: str) -> Module:
    return parse_module(path, text_or_empty(snapshot, path))


@query
def json_object(snapshot: Snapshot, path: str) -> dict[str, Any]:
    """A package.json or tsconfig.json; empty if it is missing or broken."""
    try:
        data = parse_jsonc(text_or_empty(snapshot, path) or "{}")
    except SourceError:
        return {}
    return data if isinstance(data, dict) else {}


def ancestors(folder: str) -> Iterator[str]:
    """The folder, and then each one above it."""
    while True:
        yield folder
        folder, below = os.path.split(folder)
        if not below:
            return


def nearest(snapshot: Snapshot, folder: str, name: str) -> str | None:
    candidates = (filepath.join(parent, name) for parent in ancestors(folder))
    return next((path for path in candidates if is_file(snapshot, path)), None)


def resolved(folder: str, relative: str) -> str:
    return filepath.normpath(filepath.join(folder, relative))
