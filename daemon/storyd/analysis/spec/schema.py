"""The JSON Schema of spec.json for a set of blocks. It accepts all that the checker does, and a little more."""

import json
import math

import attrs

from storyd.analysis.schema import json_schema
from storyd.analysis.spec import envelope
from storyd.analysis.spec.shapes import Array, Block, Record, Shape
from storyd.analysis.spec.tags import ALLOWED_TAGS

Schema = dict[str, object]

_NOT_OPTIONS = ("key", "ref", "dangerouslySetInnerHTML", "srcDoc")
_KINDS: dict[str, Schema] = {
    "string": {"type": "string"},
    "number": {"type": "number"},
    "open-style": {"type": "object"},
    "object": {"type": ["object", "array"]},
    "value": {"not": {"type": "null"}},
}
_INSTALLED_TYPE: Schema = {"type": "string", "pattern": "[A-Z#]", "description": "An installed component or an icon."}
_OWN_TYPE: Schema = {"type": "string", "pattern": r"^[A-Z]|\.|^fragment$", "description": "A part, or a name in scope."}
_KEY: Schema = {"type": "string", "pattern": f"^{envelope.KEY.pattern}$"}
_COMPONENT_NAME: Schema = {"pattern": f"^{envelope.COMPONENT_NAME.pattern}$"}
_MOST_SLOT_DEPTH = 3
_UNITS = {"true": True, "false": False, "null": None}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _when(condition: Schema, key: str, then: Schema) -> Schema:
    return {"if": {"properties": {key: condition}, "required": [key]}, "then": then}


def _in_groups(components: list[tuple[list[str], Schema]]) -> list[Schema]:
    """A validator tries each branch on each node. With hundreds in one list, VS Code's overflows its stack."""
    size = max(math.isqrt(len(components)), 1)
    branches = []
    for start in range(0, len(components), size):
        group = components[start : start + size]
        inner = [_when({"enum": names}, "type", schema) for names, schema in group]
        every_name = [name for names, _ in group for name in names]
        branches.append(_when({"enum": every_name}, "type", {"allOf": inner}))
    return branches


def _may_be_left_out(shape: Shape, depth: int = 0) -> bool:
    """True if a required prop gets a no-op, or children can fill it: all of it, or each part that it requires."""
    if shape.gets_no_op or shape.takes_nodes or shape.unresolved or shape.kinds & {"any", "value", "object"}:
        return True
    return depth < _MOST_SLOT_DEPTH and any(
        any(field.takes_nodes for field in record.fields.values())
        and all(_may_be_left_out(record.fields[name], depth + 1) for name in record.required)
        for record in shape.records
    )


def build_schema(
    components: list[tuple[list[str], Block]], story_ids: list[str], style: Record, *, has_libraries: bool
) -> Schema:
    """Gives the schema of a project's specs. Each component comes with every `type` that names it.

    Installed components and icons are too many to list, so a project that has any may use every name of their form.
    """
    builder = _Builder(style)
    branches = _in_groups([(names, builder.component(block)) for names, block in components])
    sketch = json_schema(envelope.Sketch)
    sketch["properties"] = {key: {"anyOf": [item, _ref("reference")]} for key, item in sketch["properties"].items()}
    branches.append(_when({"const": "sketch"}, "type", {"properties": {"options": sketch}, "required": ["options"]}))
    styled = {"options": {"properties": {"style": builder.shape(Shape(kinds=frozenset({"style"})))}}}
    branches.append(_when({"enum": sorted(ALLOWED_TAGS)}, "type", {"properties": styled}))

    types = [*(name for names, _ in components for name in names), *sorted(ALLOWED_TAGS), "sketch"]
    link = {"type": "string", "pattern": r"^\\*(fixture|page):", "description": "A fixture or a page link."}
    definitions: dict[str, object] = {
        "type": {"anyOf": [{"enum": types}, _INSTALLED_TYPE]} if has_libraries else {"enum": types},
        "story": {"enum": story_ids} if story_ids else {"not": {}},
        "block": {"allOf": branches},
        "reference": {"anyOf": [link, _ref("expression")]},
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "spec.json",
        **_spec(),
        "definitions": {"node": _node(1), **_version_2(), **definitions, **builder.definitions},
    }


def _list_of(name: str) -> Schema:
    return {"type": "array", "items": _ref(name)}


def _spec() -> Schema:
    page = json_schema(envelope.PageEnvelope2)
    page["properties"]["options"] |= json_schema(envelope.PageOptions)
    page["properties"]["fixtures"] |= {"propertyNames": _KEY}
    page["properties"]["locals"] |= _list_of("local")
    spec = json_schema(envelope.Envelope2)
    members = spec["properties"]
    members["$schema"] = {"type": "string"}
    members["pages"]["items"] = page
    members["data"] |= _list_of("constant")
    members["types"]["items"] = {"type": "string"}
    members["parts"] |= {"propertyNames": _COMPONENT_NAME, "additionalProperties": _ref("part")}
    members["imports"] |= {"propertyNames": _COMPONENT_NAME, "additionalProperties": {"type": "string"}}

    def with_pages(**members: object) -> Schema:
        return {"pages": {"items": {"properties": members}}}

    newer = dict.fromkeys(sorted(members.keys() - {"$schema", *attrs.fields_dict(envelope.Envelope)}), False)
    version_1 = {"properties": newer | with_pages(tree=_list_of("node"), locals=False)}
    return (
        spec | _when({"const": 2}, "version", {"properties": with_pages(tree=_list_of("child"))}) | {"else": version_1}
    )


def _node(version: int) -> Schema:
    members: dict[str, Schema] = {
        "type": {"allOf": [_ref("type")]} if version == 1 else {"anyOf": [_ref("type"), _OWN_TYPE]},
        "story": {"allOf": [_ref("story")]},
        "options": {"type": "object", "propertyNames": {"not": {"enum": list(_NOT_OPTIONS)}}},
        "children": _list_of("node" if version == 1 else "child"),
        "id": _KEY,
        "slot": {"type": "string"},
        "key": {"anyOf": [{"type": ["string", "number"]}, _ref("expression")]},
        "spread": {"allOf": [_ref("expression")]},
    }
    keys = envelope.NODE_KEYS if version == 1 else envelope.NODE_KEYS_2
    return {
        "type": ["object", "string"],
        "properties": {name: members[name] | {"description": text} for name, text in keys.items()},
        "additionalProperties": False,
        "if": {"type": "object"},
        "then": {
            "oneOf": [{"required": ["type"]}, {"required": ["story"]}],
            # A spread may give what is required.
            "if": {"not": {"required": ["spread"]}},
            "then": _ref("block"),
        },
    }


def _version_2() -> dict[str, Schema]:
    part = json_schema(envelope.PartEnvelope)
    part["properties"]["tree"] |= _list_of("child")
    part["properties"]["locals"] |= _list_of("local")
    expression: Schema = {
        "type": "object",
        "properties": {"$": {"type": "string", "description": envelope.EXPRESSION}},
        "patternProperties": {r"^\$.": _list_of("child")},
        "required": ["$"],
        "additionalProperties": False,
    }
    return {
        "expression": expression,
        "child": {"if": {"type": "object", "required": ["$"]}, "then": _ref("expression"), "else": _node(2)},
        "part": part,
        "constant": json_schema(envelope.Constant),
        "local": {"anyOf": [_ref("constant"), json_schema(envelope.State)]},
    }


class _Builder:
    """Turns shapes into schemas. Equal definitions are shared, so the DOM's props are not repeated."""

    def __init__(self, style: Record) -> None:
        self.definitions: dict[str, Schema] = {}
        self._style = style
        self._names: dict[object, str] = {}

    def component(self, block: Block) -> Schema:
        variants = [self._variant(variant, block) for variant in block.variants]
        options: Schema = variants[0] if len(variants) == 1 else {"anyOf": variants}
        if not any(variant.is_open or variant.signatures for variant in block.variants):
            options["propertyNames"] = self._prop_names(block)
        schema: Schema = {"properties": {"options": options}}
        if all(map(self._required_options, block.variants)):
            schema["required"] = ["options"]
        return schema

    def _prop_names(self, block: Block) -> Schema:
        names = set(block.prop_names).difference(_NOT_OPTIONS)
        own, inherited = names.intersection(block.docs), names.difference(block.docs)
        allowed = [self._shared({"enum": sorted(listed)}) for listed in (own, inherited) if listed]
        return {"anyOf": [*allowed, {"pattern": "-"}]}

    def shape(self, shape: Shape) -> Schema:
        if shape not in self._names:
            if not (shape.records or (shape.arrays and not shape.takes_nodes)):
                return self._shared(self._union(shape))
            # Named before it is built, since it may lead back to itself.
            name = self._reserve(shape)
            self.definitions[name] = self._union(shape)
        return _ref(self._names[shape])

    def _variant(self, variant: Record, block: Block) -> Schema:
        own: Schema = {}
        inherited: Schema = {}
        for name, shape in variant.fields.items():
            if name in block.docs:
                own[name] = {"allOf": [self.shape(shape)], "description": block.docs[name].description or shape.text}
            elif name not in _NOT_OPTIONS and not variant.is_open:
                inherited[name] = self.shape(shape)
        shared = {"allOf": [self._shared({"properties": inherited})]} if inherited else {}
        return {"properties": own, "required": self._required_options(variant), **shared}

    @staticmethod
    def _required_options(variant: Record) -> list[str]:
        return [name for name in variant.required if name != "children" and not _may_be_left_out(variant.fields[name])]

    def _reserve(self, key: object) -> str:
        name = self._names[key] = f"t{len(self._names)}"
        return name

    def _shared(self, schema: Schema) -> Schema:
        key = json.dumps(schema, sort_keys=True)
        if key not in self._names:
            self.definitions[self._reserve(key)] = schema
        return _ref(self._names[key])

    def _union(self, shape: Shape) -> Schema:
        if "any" in shape.kinds or shape.unresolved:
            return {}
        values = [*shape.literals, *(value for kind, value in _UNITS.items() if kind in shape.kinds)]
        options: list[Schema] = [{"enum": values}] if values else []
        options += [schema for kind, schema in _KINDS.items() if kind in shape.kinds]
        options += [{"type": "string"}] if shape.patterns else []
        options += [{"type": "array"} if shape.takes_nodes else self._array(array) for array in shape.arrays]
        options += [self._record(record, shape.records) for record in shape.records]
        if "style" in shape.kinds:
            if self._style not in self._names:
                name = self._reserve(self._style)
                self.definitions[name] = self._record(self._style, (self._style,))
            options.append(_ref(self._names[self._style]))
        return {"anyOf": [*options, _ref("reference")]}

    def _array(self, array: Array) -> Schema:
        rest = False if array.rest is None else self.shape(array.rest)
        if not array.elements:
            return {"type": "array", "items": rest}
        elements = [self.shape(item) for item in array.elements]
        return {"type": "array", "items": elements, "additionalItems": rest, "minItems": array.least}

    def _record(self, record: Record, union: tuple[Record, ...]) -> Schema:
        is_closed = len(union) == 1 and not record.is_open and not record.signatures
        return {
            "type": "object",
            "properties": {name: self.shape(shape) for name, shape in record.fields.items()},
            "required": [name for name in record.required if not _may_be_left_out(record.fields[name])],
            **({"additionalProperties": False} if is_closed else {}),
        }
