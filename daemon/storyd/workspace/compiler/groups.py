"""The types that the installed packages of one program declare, and which of them are shared."""

import os
from functools import lru_cache
from pathlib import Path

from storyd.analysis.components.sharing import TypeOutline, TypeSharing, outline_types
from storyd.analysis.specifiers import package_of
from storyd.workspace.compiler.program import Program
from storyd.workspace.compiler.variants import is_react_typing
from storyd.workspace.system import changed_at_ns

_MOST_FILES_REMEMBERED = 8192


def type_sharing(program: Program) -> TypeSharing:
    """Reads the program's own files, which its result already rests on, so it does not depend on other questions."""
    files = (file for file in program.files if not is_react_typing(program, file))
    packages = {file: package for file in files if (package := package_of(file))}
    return TypeSharing({file: _outlines(file) for file in packages}, packages)


def _outlines(file: str) -> tuple[TypeOutline, ...]:
    try:
        status = os.stat(file)
        return _outlines_of_version(file, (status.st_ino, changed_at_ns(status), status.st_size))
    except OSError:
        # It went away after the compiler read it, which also retires the result.
        return ()


@lru_cache(_MOST_FILES_REMEMBERED)
def _outlines_of_version(file: str, _stamp: tuple[int, int, int]) -> tuple[TypeOutline, ...]:
    return outline_types(Path(file).read_text(encoding="utf-8-sig", errors="replace"))
