"""Keeps the bytecode of the methods that attrs writes for each class. Compiling them is a tenth of a daemon's start."""

import marshal
import re
from types import CodeType

import attr._make

from storyd.workspace import cache

_KIND, _NAME = "code", "attrs"
# A class's `__hash__` mixes in a number that differs in each process. Any one of them will do.
_HASH_SALT = re.compile(r"\n +-?\d+,")


class GeneratedCode:
    def __init__(self) -> None:
        body = cache.load_bytes(_KIND, _NAME)
        # Each entry stays marshalled, since a daemon needs few of them.
        self._compiled: dict[tuple[str, str, str], bytes] = {} if body is None else marshal.loads(body)
        self._saved_count = len(self._compiled)

    def stand_in_for_compile(self) -> None:
        """attrs has no hook for this. A name in its module comes before the built-in one."""
        vars(attr._make)["compile"] = self._compile

    def save(self) -> None:
        if len(self._compiled) > self._saved_count:
            cache.save_bytes(_KIND, _NAME, marshal.dumps(self._compiled.copy()))

    def _compile(self, source: str, filename: str, mode: str) -> CodeType:
        key = (_HASH_SALT.sub("", source), filename, mode)
        if key not in self._compiled:
            self._compiled[key] = marshal.dumps(compile(source, filename, mode))
        code: CodeType = marshal.loads(self._compiled[key])
        return code
