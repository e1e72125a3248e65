"""Globs as Storybook's matcher (picomatch) reads them, on top of wcmatch."""

import re

from wcmatch import glob

_FLAGS = glob.GLOBSTAR | glob.EXTGLOB | glob.BRACE | glob.FORCEUNIX | glob.CASE
_MAGIC = re.compile(r"(?<!\\)(?:[*?]|\[.*\]|\{.*(?:,|\.\.).*\}|\(.*\))")
_BARE_GROUP = re.compile(r"(?<![@!+*?\\])\(")


def split_glob(pattern: str) -> tuple[str, str]:
    """The leading folders that hold no glob syntax, and the rest, which is empty for a plain path."""
    magic = _MAGIC.search(pattern)
    if magic is None:
        return pattern, ""
    cut = pattern.rfind("/", 0, magic.start())
    return re.sub(r"\\(.)", r"\1", pattern[: max(cut, 0)]), pattern[cut + 1 :]


class Glob:
    """Matches paths relative to the folder that the pattern starts in."""

    def __init__(self, pattern: str) -> None:
        pattern = _BARE_GROUP.sub("@(", pattern)
        self._files = glob.compile(pattern, flags=_FLAGS)
        self._enters_packages = "node_modules" in pattern
        self._enters_hidden = re.search(r"(?:^|[/({,|])\.[^/]*/", pattern) is not None
        self._depth = None if "**" in pattern else pattern.count("/")

    def matches(self, path: str) -> bool:
        return bool(self._files.match(path))

    def may_enter(self, folder: str) -> bool:
        """False only where nothing below `folder` can match."""
        name = folder.rpartition("/")[2]
        if (name == "node_modules" and not self._enters_packages) or (name[0] == "." and not self._enters_hidden):
            return False
        return self._depth is None or folder.count("/") < self._depth
