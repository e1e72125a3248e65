"""Which of a library's types are handed to many of its components, read from its declaration files."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from attrs import frozen

from storyd.analysis.components.model import PropGroup

# A type is shared once this many, and this part, of the types named `...Props` around it are built on it.
_LEAST_HEIRS = 5
_LEAST_SHARE = 0.15
_COMMENT = re.compile(r"/\*.*?\*/", re.S)
_STATEMENT = re.compile(r"^(?=[A-Za-z])", re.M)
_DECLARATION = re.compile(r"(?:export\s+)?(?:declare\s+)?(?:default\s+)?(interface|type)\s+([\w$]+)(<?)")
_BRACE = re.compile(r"([{}])")
_MAPPED_KEYS = re.compile(r"\[\w+ in ([^\]]+)\]")
_TYPE_NAME = re.compile(r"(?<![\w$'\"])_*[A-Z][\w$]+")
_MEMBER = re.compile(r"""(?:^|[{;,])\s*(?:readonly\s+)?["']?([\w$-]+)["']?\??[:(]""", re.M)


@frozen
class TypeOutline:
    """A top-level type. `bases` are the names that it mentions outside of its members."""

    name: str
    is_generic: bool
    bases: frozenset[str]
    members: frozenset[str]


def outline_types(text: str) -> tuple[TypeOutline, ...]:
    """Skims a generated declaration file, whose statements start in the first column. Parsing them all is too slow."""
    found = []
    for statement in _STATEMENT.split(_COMMENT.sub("", text)):
        if head := _DECLARATION.match(statement):
            heritage = " ".join([_outside_braces(statement[head.end() :]), *_MAPPED_KEYS.findall(statement)])
            bases = frozenset(_TYPE_NAME.findall(heritage))
            found.append(TypeOutline(head[2], bool(head[3]), bases, frozenset(_MEMBER.findall(statement))))
    return tuple(found)


def _outside_braces(code: str) -> str:
    kept, depth = [], 0
    for piece in _BRACE.split(code):
        if piece == "{":
            depth += 1
        elif piece == "}":
            depth -= 1
        elif depth == 0:
            kept.append(piece)
    return " ".join(kept)


class TypeSharing:
    """Knows which types are built on which. Both mappings are keyed by file."""

    def __init__(self, outlines: Mapping[str, tuple[TypeOutline, ...]], packages: Mapping[str, str]) -> None:
        self._outlines = outlines
        self._heirs: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._is_shared: dict[str, bool] = {}
        props_types = set()
        for file, declared in outlines.items():
            for outline in declared:
                for base in outline.bases:
                    self._heirs[base].add((packages[file], outline.name))
                if outline.name.endswith("Props"):
                    props_types.add((packages[file], outline.name))
        self._props_types_by_package = Counter(package for package, _ in props_types)

    def group_of(self, file: str, type_name: str | None, prop: str) -> PropGroup | None:
        """Finds the type in `file` that declares a prop. The compiler has no `type_name` for a type literal."""
        declaring = [outline for outline in self._outlines.get(file, ()) if prop in outline.members]
        outline = next((item for item in declaring if item.name == type_name), next(iter(declaring), None))
        if outline is None:
            return PropGroup(type_name) if type_name else None
        if outline.name not in self._is_shared:
            self._is_shared[outline.name] = self._has_many_heirs(outline.name)
        return PropGroup(outline.name.lstrip("_"), self._is_shared[outline.name], outline.is_generic)

    def _has_many_heirs(self, name: str) -> bool:
        reached: set[tuple[str, str]] = set()
        pending = [name]
        while pending:
            new = self._heirs.get(pending.pop(), set()) - reached
            reached |= new
            pending += [heir for _, heir in new]
        counts = Counter(package for package, heir in reached if heir.endswith("Props"))
        return any(
            count >= max(_LEAST_HEIRS, _LEAST_SHARE * self._props_types_by_package[package])
            for package, count in counts.items()
        )
