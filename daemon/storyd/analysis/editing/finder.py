"""What may be written at each place of a spec. It only reads shapes; the checker alone judges what was written."""

from collections.abc import Sequence

from attrs import evolve

from storyd.analysis.editing.draft import Role, has_expressions, role_of
from storyd.analysis.editing.scanner import Value
from storyd.analysis.schema import json_schema
from storyd.analysis.spec import envelope, syntax
from storyd.analysis.spec.check import FRAGMENT, SKETCH
from storyd.analysis.spec.fit import Fitter
from storyd.analysis.spec.options import FIXTURE, PAGE
from storyd.analysis.spec.parsing import parse_expression, parse_parameter
from storyd.analysis.spec.shapes import ANYTHING, Array, Block, Catalog, PropDoc, Record, Shape
from storyd.analysis.spec.tags import ALLOWED_TAGS

_STRING = Shape("string", frozenset({"string"}))
_SHAPES = {
    "string": _STRING,
    "integer": Shape("number", frozenset({"number"})),
    "boolean": Shape("boolean", frozenset({"true", "false"})),
    "array": Shape("list", arrays=(Array(elements=(), least=0, rest=ANYTHING),)),
    "object": Shape("object", records=(Record(is_open=True),)),
}


def _declared(name: str, declaration: type) -> Block:
    """Describes a part of the format as a block, so that its keys are completed as props are."""
    schema = json_schema(declaration)
    properties = schema["properties"] | (_SCHEMA_KEY if issubclass(declaration, envelope.Envelope) else {})
    fields = {
        key: Shape(item["type"], literals=dict.fromkeys(item["enum"]))
        if "enum" in item
        else _SHAPES.get(item.get("type"), ANYTHING)
        for key, item in properties.items()
    }
    docs = {key: PropDoc(item["description"]) for key, item in properties.items()}
    return Block(name, "sketch", (Record(fields, tuple(schema.get("required", ()))),), docs)


_SCHEMA_KEY = {"$schema": {"type": "string", "description": "Where other tools find the output of `storyd schema`."}}
_NODE_FIELDS = dict.fromkeys(envelope.NODE_KEYS, _STRING) | {"options": _SHAPES["object"], "children": _SHAPES["array"]}
_NODE_DOCS = {key: PropDoc(text) for key, text in envelope.NODE_KEYS_2.items()}
_SKETCH = evolve(_declared(SKETCH.name, envelope.Sketch), description=SKETCH.description)
_ENVELOPE: dict[Role, Block] = {
    "spec": _declared("spec", envelope.Envelope),
    "page": _declared("page", envelope.PageEnvelope),
    "page-options": _declared("page options", envelope.PageOptions),
    "node": Block("node", "sketch", (Record(_NODE_FIELDS),), _NODE_DOCS),
}
_EXPRESSION = Shape("expression", records=(Record({"$": _STRING}, ("$",)),))
_EXPRESSION_DOCS = {"$": PropDoc(envelope.EXPRESSION)}
_NODE_FIELDS_2 = _NODE_FIELDS | {"key": _EXPRESSION, "spread": _EXPRESSION, "$": _STRING}
_CONSTANT, _STATE = _declared("constant", envelope.Constant), _declared("state", envelope.State)
_ENVELOPE_2: dict[Role, Block] = _ENVELOPE | {
    "spec": _declared("spec", envelope.Envelope2),
    "page": _declared("page", envelope.PageEnvelope2),
    "part": _declared("part", envelope.PartEnvelope),
    "node": Block("node", "sketch", (Record(_NODE_FIELDS_2),), _NODE_DOCS | _EXPRESSION_DOCS),
    "declaration": Block("declaration", "sketch", _CONSTANT.variants + _STATE.variants, _STATE.docs | _CONSTANT.docs),
}


def _expression_block(expression: Value) -> Block:
    """An expression's keys are `$`, and one for each list of children that its text names."""
    mentions = parse_expression(expression.string("$") or "").mentions
    holes = {mention.name: _SHAPES["array"] for mention in mentions if mention.name.startswith("$")}
    docs = dict.fromkeys(holes, PropDoc("The children that this name stands for.")) | _EXPRESSION_DOCS
    return Block("expression", "sketch", (Record(holes | {"$": _STRING}, ("$", *holes)),), docs)


def _own_block(node: Value, name: str) -> Block | None:
    """Finds what a `type` means within a spec of version 2. A part's props are the keys that its `params` name."""
    *_, root = node.ancestors()
    parts = root.get("parts")
    part = parts and parts.get(name)
    if part is None:
        return FRAGMENT if name == FRAGMENT.name else None
    pattern = parse_parameter(part.string("params") or "").tree
    fields = pattern.fields if isinstance(pattern, syntax.ObjectPattern) else ()
    props = [str(field.key.value) for field in fields if isinstance(field.key, syntax.Constant)]
    record = Record(dict.fromkeys(props, ANYTHING), is_open=True)
    return Block(name, "part", (record,), dict.fromkeys(props, PropDoc()))


class ShapeFinder:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._fitter = Fitter(catalog.style)

    def block(self, key: str, name: str) -> Block | None:
        """Finds the block that a node's "type" or "story" names."""
        if key == "type" and name == _SKETCH.name:
            return _SKETCH
        if key == "type" and name in ALLOWED_TAGS:
            return self._catalog.tag(name)
        found = self._catalog.component(name) if key == "type" else self._catalog.story(name)
        return found if isinstance(found, Block) else None

    def block_of(self, node: Value | None) -> Block | None:
        for key in ("type", "story"):
            if node is not None and (name := node.string(key)):
                own = _own_block(node, name) if key == "type" and has_expressions(node) else None
                return own or self.block(key, name)
        return None

    def owner(self, container: Value) -> Block | None:
        """What declares an object's keys: a node's block for its options, and the format for the envelope."""
        if container.parent and container.step == "options" and role_of(container.parent) == "node":
            return self.block_of(container.parent)
        role = role_of(container)
        if role == "expression":
            return _expression_block(container)
        return (_ENVELOPE_2 if has_expressions(container) else _ENVELOPE).get(role)

    def records(self, container: Value, ignoring: Value | None = None) -> Sequence[Record]:
        """The forms that an object can still take, given its members other than `ignoring`."""
        if not isinstance(container.data, dict):
            return ()
        if owner := self.owner(container):
            records: Sequence[Record] = owner.variants
        else:
            records = [record for shape in self._own_shapes(container) for record in self._fitter.records(shape)]
        given = {key: value for key, value in container.data.items() if ignoring is None or key != ignoring.step}
        return self.narrowed(records, given)

    def narrowed(self, records: Sequence[Record], given: dict[str, object]) -> Sequence[Record]:
        for key, value in given.items() if len(records) > 1 else ():
            records = [record for record in records if self._admits(record.shape_of(key), value)] or records
        return records

    def shapes(self, container: Value, member: Value | None) -> list[Shape]:
        """What a member may be. With no `member`, what a new item of a list may be."""
        if isinstance(container.data, list):
            index = int(member.step) if member else len(container.data)
            found = [array.item(index) for shape in self._own_shapes(container) for array in shape.arrays]
        else:
            found = [record.shape_of(str(member.step)) for record in self.records(container, member) if member]
        return list(dict.fromkeys(filter(None, found)))

    def _own_shapes(self, value: Value) -> list[Shape]:
        is_typed = value.parent and (role_of(value.parent) == "options" or value.step in ("key", "spread"))
        return self.shapes(value.parent, value) if value.parent and is_typed else []

    def _admits(self, shape: Shape | None, value: object) -> bool:
        is_reference = isinstance(value, str) and value.startswith((FIXTURE, PAGE))
        return shape is not None and (is_reference or isinstance(value, dict | list) or self._fitter.fits(value, shape))


def parent_node(node: Value) -> Value | None:
    outer = node.parent and node.parent.parent
    return outer if outer and role_of(outer) == "node" else None
