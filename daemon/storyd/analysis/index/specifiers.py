"""The entries of `stories` in Storybook's config: which files they match, and the titles that follow."""

import posixpath
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from attrs import frozen

from storyd.analysis.globs import Glob, split_glob
from storyd_shared import filepath

DEFAULT_FILES = "**/*.@(mdx|stories.@(js|jsx|mjs|ts|tsx))"

_EXTENSION = re.compile(r"(?:\.(?:story|stories))?\.[^.]+$", re.IGNORECASE)
_ONLY_SUFFIX = re.compile(r"(story|stories)\.[^.]+", re.IGNORECASE)


@frozen(cache_hash=True)
class Specifier:
    directory: str
    files: str
    title_prefix: str = ""

    @property
    def glob(self) -> Glob:
        return _compile(self.files)

    def title(self, path: str, written: str | None) -> str:
        prefix = _segments(self.title_prefix)
        if written:
            return "/".join(prefix + _segments(written)) if self.title_prefix else written
        *folders, file = prefix + _segments(path.removeprefix(self.directory))
        stem = _EXTENSION.sub("", file)
        if folders and stem.lower() == folders[-1].lower():
            folders.pop()
        elif folders and (_ONLY_SUFFIX.fullmatch(file) or stem.lower() == "index"):
            return "/".join(folders)
        return "/".join([*folders, stem])


def read_specifier(entry: Any, config_dir: str, is_directory: Callable[[str], bool]) -> Specifier | None:
    """None if the entry is neither a string nor an object of strings with a `directory`."""

    def absolute(directory: str) -> str:
        return filepath.normpath(filepath.join(config_dir, directory))

    if isinstance(entry, str):
        base, pattern = split_glob(entry)
        if pattern:
            return Specifier(absolute(base), pattern)
        if is_directory(absolute(entry)):
            return Specifier(absolute(entry), DEFAULT_FILES)
        return Specifier(*posixpath.split(absolute(entry)))
    if isinstance(entry, dict):
        values: list[Any] = [entry.get("directory"), entry.get("files", DEFAULT_FILES), entry.get("titlePrefix") or ""]
        if all(isinstance(value, str) for value in values):
            return Specifier(absolute(values[0]), values[1].removeprefix("./"), values[2])
    return None


def import_path(path: str, root: str) -> str:
    """A path as index.json writes it."""
    if path.startswith(root + "/"):
        return "." + path[len(root) :]
    relative = filepath.relpath(path, root)
    return relative if relative.startswith("../") else f"./{relative}"


def _segments(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment]


_compile = lru_cache(maxsize=256)(Glob)
