"""Stand-ins for the props that a node must have."""

from collections.abc import Collection, Sequence
from typing import Any

from storyd.analysis.editing.draft import Draft, Edit, name_of
from storyd.analysis.editing.finder import ShapeFinder
from storyd.analysis.editing.layout import add_entries, entry, one_line
from storyd.analysis.editing.scanner import MISSING, Value
from storyd.analysis.spec.shapes import Array, Block, Record, Shape

# A type may require itself.
_DEEPEST_STAND_IN = 4
_TAKE_TEXT = frozenset({"string", "any", "value"})


def stand_in(shape: Shape, depth: int = 0) -> object:
    """The plainest value of a shape, or MISSING if JSON has none."""
    if shape.literals:
        return next(iter(shape.literals))
    if shape.kinds & _TAKE_TEXT or shape.patterns:
        return ""
    for kind, value in (("number", 0), ("true", True), ("false", False)):
        if kind in shape.kinds:
            return value
    if shape.arrays and depth < _DEEPEST_STAND_IN:
        return _required_items(shape.arrays[0], depth + 1)
    if shape.records and depth < _DEEPEST_STAND_IN:
        return _stand_ins(_lacking(shape.records, ()), depth + 1)
    if shape.kinds & {"style", "open-style", "object"}:
        return {}
    return None if "null" in shape.kinds or shape.unresolved else MISSING


def _required_items(array: Array, depth: int) -> list[object]:
    return [value for item in array.elements[: array.least] if (value := stand_in(item, depth)) is not MISSING]


def _lacking(records: Sequence[Record], given: Collection[str]) -> dict[str, Shape]:
    """What is still required by the form that needs the least."""
    each = (
        {key: record.fields[key] for key in record.required if key not in given and record.needs(key)}
        for record in records
    )
    return min(each, key=len, default={})


def _stand_ins(shapes: dict[str, Shape], depth: int = 0) -> dict[str, object]:
    return {key: value for key, shape in shapes.items() if (value := stand_in(shape, depth)) is not MISSING}


def _entries(data: dict[str, object]) -> list[str]:
    return [entry(key, one_line(value)) for key, value in data.items()]


class MissingProps:
    """What a node lacks to be a `block`: options, and children for the props that take only nodes."""

    def __init__(self, finder: ShapeFinder, block: Block, node: Any) -> None:
        options, children = node.get("options"), node.get("children")
        options = options if isinstance(options, dict) else {}
        slots = {
            str(child.get("slot", "children")) if isinstance(child, dict) else "children"
            for child in (children if isinstance(children, list) else ())
        }
        lacking = _lacking(finder.narrowed(block.variants, options), {*options, *slots})
        self.options: dict[str, object] = {}
        self.children: list[object] = []
        self.names: list[str] = []
        for key, shape in lacking.items():
            value = stand_in(shape)
            if key == "children" and shape.kinds & _TAKE_TEXT:
                self.children.append("")
            elif shape.takes_nodes and value != "":
                self.children.append({"type": "span"} | ({} if key == "children" else {"slot": key}))
            elif value is not MISSING:
                self.options[key] = value
            else:
                continue
            self.names.append(key)

    def new_entries(self, node: Any) -> list[str]:
        """The node's `options` and `children`, where it needs them and has none."""
        parts = {"options": self.options, "children": self.children}
        return _entries({key: part for key, part in parts.items() if part and key not in node})

    def additions(self, draft: Draft, node: Value) -> list[Edit]:
        """The edits to the `options` and `children` that the node already has."""
        edits = []
        options, children = node.get("options"), node.get("children")
        if self.options and options and isinstance(options.data, dict):
            edits.append(add_entries(draft, options, _entries(self.options)))
        if self.children and children and isinstance(children.data, list):
            edits.append(add_entries(draft, children, [one_line(child) for child in self.children]))
        return edits


def complete(draft: Draft, finder: ShapeFinder, value: Value) -> tuple[list[str], list[Edit]]:
    """The names that an object lacks, and the edits that add them."""
    lacking = _stand_ins(_lacking(finder.records(value), value.data)) if isinstance(value.data, dict) else {}
    return list(lacking), [add_entries(draft, value, _entries(lacking))] if lacking else []


def complete_node(draft: Draft, finder: ShapeFinder, node: Value) -> tuple[list[str], list[Edit]]:
    block = finder.block_of(node)
    if block is None:
        return [], []
    required = MissingProps(finder, block, node.data)
    entries = required.new_entries(node.data)
    new = [add_entries(draft, node, entries, after=name_of(node))] if entries else []
    return required.names, [*new, *required.additions(draft, node)]
