"""The one form of a path: `/` between its parts on every system, and on Windows a capital drive letter, as in `C:/app`.

The compiler, git and Vite write paths this way too. These functions stand in for those of `os.path` that would bring
backslashes back. They read no disk; `real_paths.py` does that.
"""

import posixpath
import sys

if sys.platform == "win32":
    import ntpath

    def from_outside(path: str) -> str:
        """Puts a path from the system, a user or another program into the one form."""
        path = path.replace("\\", "/").removeprefix("//?/")
        return path[0].upper() + path[1:] if path[1:2] == ":" else path

    def join(path: str, *parts: str) -> str:
        return from_outside(ntpath.join(path, *parts))

    def normpath(path: str) -> str:
        return from_outside(ntpath.normpath(path))

    def abspath(path: str) -> str:
        return from_outside(ntpath.abspath(path))

    def isabs(path: str) -> bool:
        return path.startswith("/") or path[1:3] == ":/"

    def relpath(path: str, start: str) -> str:
        """No relative path leads to another drive, so one that is there stays whole."""
        try:
            return from_outside(ntpath.relpath(path, start))
        except ValueError:
            return path

else:
    join = posixpath.join
    normpath = posixpath.normpath
    abspath = posixpath.abspath
    isabs = posixpath.isabs
    relpath = posixpath.relpath

    def from_outside(path: str) -> str:
        return path


def shared_folder(one: str, other: str) -> str:
    """The deepest folder that holds both absolute paths. It is empty if they share no more than a disk's root."""
    shared = []
    for part, other_part in zip(one.split("/"), other.split("/"), strict=False):
        if part != other_part:
            break
        shared.append(part)
    return "/".join(shared) if len(shared) > 1 else ""


def to_url(path: str) -> str:
    from urllib.parse import quote

    return f"file:///{quote(path.removeprefix('/'), safe='/:', errors='surrogateescape')}"


def from_url(url: str) -> str:
    from urllib.parse import unquote, urlsplit

    path = unquote(urlsplit(url).path, errors="surrogateescape")
    has_drive = sys.platform == "win32" and path[2:3] == ":"
    return from_outside(path[1:]) if has_drive else path
