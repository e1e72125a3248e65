"""Lists the values that a generated module exports.

An icon package's entry is megabytes of one kind of line, so it is scanned and not parsed.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_DEPRECATED = "\0"
_COMMENT = re.compile(r"/\*[^*]*+\*++(?:[^/*][^*]*+\*++)*+/")
_LINE_COMMENT = re.compile(r"\n[ \t]*//.*")
_NAMESPACE = re.compile(r"namespace [\w$]+ \{(?:[^{}]++|\{[^{}]*+\})*+\}")
_FROM = r"""from\s*["']([^"'\n]+)["']"""
_DECLARATION = re.compile(
    r"(\0\s*)?\b(export\s+(?:declare\s+)?|declare\s+)(?:const|var|let|function|class)\s+([\w$]+)([^;\n]{0,160})"
)
_LIST = re.compile(rf"(\0\s*)?export\s*\{{([^{{}}]*+)\}}\s*(?:{_FROM})?")
_LIST_ITEM = re.compile(r"(\0)?\s*([\w$]+)(?:\s+as\s+([\w$]+))?\s*")
_STAR = re.compile(rf"export\s*\*\s*{_FROM}")
_DEFAULT_IMPORT = re.compile(rf"import\s+([\w$]+)\s+{_FROM}")
_TYPE_ALIAS = re.compile(r"type\s+([\w$]+)\s*=([^;\n]{0,160})")


class BarrelExport(NamedTuple):
    """`local` is its name in this module, or in the one that `specifier` names.

    `declared` is the start of its type or value, where this module declares it.
    """

    name: str
    local: str
    specifier: str | None = None
    declared: str = ""
    is_deprecated: bool = False


class Barrel(NamedTuple):
    exports: tuple[BarrelExport, ...] = ()
    stars: tuple[str, ...] = ()


def without_comments(source: str) -> str:
    """Drops the comments. One that deprecates what follows it leaves a mark."""
    code = _COMMENT.sub(lambda comment: _DEPRECATED if "@deprecated" in comment[0] else " ", source)
    return _LINE_COMMENT.sub("\n", f"\n{code}")


def read_barrel(source: str) -> Barrel:
    code = _NAMESPACE.sub("", without_comments(source))
    aliased_types = dict(_TYPE_ALIAS.findall(code))
    known = {name: BarrelExport(name, "default", specifier) for name, specifier in _DEFAULT_IMPORT.findall(code)}
    exports = []
    for mark, keywords, name, rest in _DECLARATION.findall(code):
        declared = rest + aliased_types.get(rest.strip(": "), "")
        known[name] = BarrelExport(name, name, None, declared, bool(mark))
        if keywords.startswith("export"):
            exports.append(known[name])
    exports += _listed(code, known)
    return Barrel(tuple(item for item in exports if item.name != "default"), tuple(_STAR.findall(code)))


def _listed(code: str, known: dict[str, BarrelExport]) -> Iterator[BarrelExport]:
    for list_mark, items, specifier in _LIST.findall(code):
        for item in filter(None, map(_LIST_ITEM.fullmatch, map(str.strip, items.split(",")))):
            mark, local, renamed = item.groups()
            origin = (None if specifier else known.get(local)) or BarrelExport(local, local, specifier or None)
            is_deprecated = bool(mark or list_mark) or origin.is_deprecated
            yield BarrelExport(renamed or local, origin.local, origin.specifier, origin.declared, is_deprecated)
