"""Whether a prop's type still admits all that it did."""

import re
from collections.abc import Iterator, Sequence

from storyd.analysis.components.model import AliasType, Component, InterfaceType, NamedType
from storyd.analysis.spec.fit import Fitter
from storyd.analysis.spec.shapes import Array, Record, Shape

_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_TYPE_TOKEN = re.compile(r"""=>|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\s\S]""")
_OBJECT_KINDS = frozenset({"element", "function", "style", "object"})


class Containment:
    """Compares shapes, for one prop. A pair that is met again within itself is taken to hold, which ends cycles."""

    def __init__(self) -> None:
        self._fitter = Fitter(Record)
        self._known: dict[tuple[Shape, tuple[Shape, ...]], bool] = {}

    def holds(self, wider: Sequence[Shape], narrower: Sequence[Shape]) -> bool:
        """Tells whether each value of the narrower shapes fits one of the wider ones."""
        return all(self._covers(tuple(wider), shape) for shape in narrower)

    def _covers(self, wider: tuple[Shape, ...], shape: Shape) -> bool:
        if (shape, wider) not in self._known:
            self._known[shape, wider] = True
            self._known[shape, wider] = self._compare(wider, shape)
        return self._known[shape, wider]

    def _compare(self, wider: tuple[Shape, ...], shape: Shape) -> bool:
        kinds = {kind for item in wider for kind in item.kinds}
        if "any" in kinds or any(item.unresolved for item in wider):
            return True
        if "value" in kinds:
            return "any" not in shape.kinds and ("null" in kinds or "null" not in shape.kinds)
        lost_kinds = shape.kinds - kinds - {"callback"} - (_OBJECT_KINDS if "object" in kinds else frozenset())
        if lost_kinds or not self._covers_scalars(wider, shape):
            return False
        return "object" in kinds or self._covers_containers(wider, shape)

    def _covers_scalars(self, wider: tuple[Shape, ...], shape: Shape) -> bool:
        patterns = {pattern for item in wider for pattern in item.patterns}
        if not patterns.issuperset(shape.patterns) and not any("string" in item.kinds for item in wider):
            return False
        return all(any(self._fitter.fits(value, item) for item in wider) for value in shape.literals)

    def _covers_containers(self, wider: tuple[Shape, ...], shape: Shape) -> bool:
        arrays = [array for item in wider for array in item.arrays]
        records = [record for item in wider for record in item.records]
        if not all(any(self._array_holds(other, array) for other in arrays) for array in shape.arrays):
            return False
        return all(any(self._record_holds(other, record) for other in records) for record in shape.records)

    def _array_holds(self, wider: Array, array: Array) -> bool:
        places = range(max(len(wider.elements), len(array.elements)) + 1)
        pairs = ((wider.item(place), array.item(place)) for place in places)
        return wider.least <= array.least and all(self._field_holds(*pair) for pair in pairs)

    def _record_holds(self, wider: Record, record: Record) -> bool:
        if not set(wider.required) <= set(record.required):
            return False
        keys = [key for key in record.fields if wider.shape_of(key) or not wider.is_open]
        signatures = dict(wider.signatures)
        pairs = [(wider.shape_of(key), record.fields[key]) for key in keys]
        pairs += [(signatures.get(pattern), shape) for pattern, shape in record.signatures]
        return all(self._field_holds(*pair) for pair in pairs)

    def _field_holds(self, wider: Shape | None, shape: Shape | None) -> bool:
        return shape is None or (wider is not None and self._covers((wider,), shape))


def opaque_parts(shapes: Sequence[Shape], component: Component) -> frozenset[str]:
    """Spells out the parts of a type that shapes do not describe, such as callbacks and classes."""
    texts = (shape.text for shape in _within(shapes) if _is_opaque(shape))
    return frozenset(part for text in texts for part in spelt_members(text, component))


def _is_opaque(shape: Shape) -> bool:
    return not shape.takes_json or bool(shape.unresolved) or not shape.kinds.isdisjoint({"function", "any"})


def _within(shapes: Sequence[Shape]) -> set[Shape]:
    found, pending = set(shapes), list(shapes)
    while pending:
        shape = pending.pop()
        inner = {field for record in shape.records for field in record.fields.values()}
        inner |= {item for array in shape.arrays for item in (*array.elements, array.rest) if item}
        pending += inner - found
        found |= inner
    return found


def spelt_members(text: str, component: Component) -> frozenset[str]:
    """Gives the members of a union, each with the definitions of the project's types that it mentions."""
    members = (member for member in _union_members(text) if member != "undefined")
    return frozenset(" ".join([member, *_definitions(member, component)]) for member in members)


def _union_members(text: str) -> Iterator[str]:
    depth, start = 0, 0
    for token in _TYPE_TOKEN.finditer(text):
        if token[0] in ("(", "[", "{", "<"):
            depth += 1
        elif token[0] in (")", "]", "}", ">"):
            depth -= 1
        elif token[0] == "=>" and not depth:
            break
        elif token[0] == "|" and not depth:
            yield _without_brackets(text[start : token.start()])
            start = token.end()
    yield _without_brackets(text[start:])


def _without_brackets(member: str) -> str:
    """A function is in brackets only while it is one of several members, as when its prop is optional."""
    member = member.strip()
    return member[1:-1] if member.startswith("((") and member.endswith(")") else member


def _definitions(text: str, component: Component) -> list[str]:
    found: dict[str, str] = {}
    pending = [text]
    while pending:
        for name in _NAME.findall(pending.pop()):
            if name in component.named_types and name not in found:
                found[name] = _definition(component.named_types[name])
                pending.append(found[name])
    return sorted(found.values())


def _definition(named: NamedType) -> str:
    if isinstance(named, InterfaceType):
        return "; ".join(sorted(f"{item.name}{'' if item.required else '?'}: {item.type}" for item in named.members))
    return named.type if isinstance(named, AliasType) else str(sorted(map(str, named.enum.values())))
