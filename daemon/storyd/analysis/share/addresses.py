"""Finds the static files that a text names, and makes their addresses hold under any path of a host."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable
from urllib.parse import unquote

# What stands between quotes or brackets, up to a query. The group tells whether the code goes on to add to it.
_PIECE = re.compile(r"""(?<=["'`(])([^"'`()?#$\\\n]{2,300})(?=(\$\{|["'`]\s*(?:\+|\.concat\())?)""")
_IN_SOURCE_SET = re.compile(r"[^\s,]+(?=\s+[\d.]+[wx]\b)")


class StaticFiles:
    """Its `names` are paths from the page. Those that a text has named so far are `needed`."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = sorted(names)
        self.needed: set[str] = set()

    def relocated(self, text: str, folder: str = "", *, is_data: bool = False) -> str:
        """Gives a text whose addresses start from `folder`. In data, any string may be the start of an address."""

        def piece(found: re.Match[str]) -> str:
            if _IN_SOURCE_SET.search(found[0]):
                return _IN_SOURCE_SET.sub(lambda url: self._address(url[0], folder, is_start=False), found[0])
            return self._address(found[0], folder, is_start=is_data or found[2] is not None)

        return _PIECE.sub(piece, text) if self._names else text

    def _address(self, address: str, folder: str, *, is_start: bool) -> str:
        is_from_root = address.startswith("/")
        if address.startswith("//") or not ("." in address or "/" in address):
            return address
        path = unquote(address[1:] if is_from_root else posixpath.normpath(posixpath.join(folder, address)))
        if address.endswith("/") and not is_from_root:
            path += "/"
        named = self._starting_with(path) if is_start and "/" in path else self._equal_to(path)
        self.needed.update(named)
        return posixpath.relpath(".", folder or ".") + address if named and is_from_root else address

    def _equal_to(self, path: str) -> list[str]:
        index = bisect_left(self._names, path)
        return [path] if self._names[index : index + 1] == [path] else []

    def _starting_with(self, path: str) -> list[str]:
        between = self._names[bisect_left(self._names, path) : bisect_left(self._names, path + "\U0010ffff")]
        return self._equal_to(path) or between
