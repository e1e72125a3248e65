"""The one name of a file, among the many that links, case and Unicode's normal forms give it."""

import os
import sys
from functools import lru_cache

from storyd_shared import filepath

_MOST_LISTINGS_KEPT = 1024


def real_path(path: str | os.PathLike[str]) -> str:
    """Follows links, and spells each part as its folder lists it."""
    return as_listed(filepath.from_outside(os.path.realpath(path)))  # noqa: TID251


def as_listed(path: str) -> str:
    """Spells an absolute path as the disk does. A Mac opens `button` for `Button`, and `é` in either normal form."""
    folder, names = path, []
    while True:
        above, name = os.path.split(folder)
        if not name or (folder.isascii() and _is_case_heeded(folder, above, name)):
            break
        names.append(_listed_name(above, name) if os.path.lexists(folder) else name)
        folder = above
    return filepath.join(folder, *reversed(names))


def folded(name: str) -> str:
    """Equal for two names that a disk may take for the same."""
    if name.isascii():
        return name.lower()
    import unicodedata

    return unicodedata.normalize("NFC", name).casefold()


def takes_other_spellings(folder: str) -> bool:
    """Whether the disk that holds a folder opens a file by a name in another case or normal form."""
    # A Mac's disk ignores normal forms even where it heeds case.
    if sys.platform in ("darwin", "win32"):
        return True
    try:
        names = set(os.listdir(folder))
    except OSError:
        return False
    unlisted = next((name.swapcase() for name in names if name.swapcase() not in names), None)
    return unlisted is not None and os.path.lexists(f"{folder}/{unlisted}")


def _is_case_heeded(path: str, folder: str, name: str) -> bool:
    other_case = name.swapcase()
    return other_case != name and not os.path.lexists(f"{folder}/{other_case}") and os.path.lexists(path)


def _listed_name(folder: str, name: str) -> str:
    try:
        names = _names_in(folder, os.stat(folder).st_mtime_ns)
        if name not in names:
            # File times are coarse, so the listing that was kept may be out of date.
            names = frozenset(os.listdir(folder))
    except OSError:
        return name
    if name in names:
        return name
    wanted = folded(name)
    return next((listed for listed in names if folded(listed) == wanted), name)


@lru_cache(maxsize=_MOST_LISTINGS_KEPT)
def _names_in(folder: str, modified_at: int) -> frozenset[str]:
    return frozenset(os.listdir(folder))
