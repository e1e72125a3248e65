"""The values that a prop admits, and the blocks that a spec is built from."""

import re
from collections.abc import Callable, Container
from functools import cached_property
from typing import Any, Literal

from attrs import Factory, define, frozen

from storyd.analysis.components.model import Component
from storyd.analysis.diagnostics import Span

Scalar = str | int | float

# What they name is an element whatever their type says. Other keys, such as `tag`, may just as well hold a word.
ELEMENT_KEYS = ("as", "forwardedAs", "tagName", "elementType")

_HANDLER_NAME = re.compile(r"on[A-Z]")
_COMPONENT_KEY = re.compile(r"[A-Z]\w*|icon|component|(?!(?:render|get)[A-Z])\w+(?:Icon|Component)")
_COMPONENT_TYPE = re.compile(r"\w*(?:Icon|IconType|Component|ComponentType|JSXElementConstructor)(?:<.*>)?")


@frozen
class EnumMember:
    """A member of a TypeScript enum. `code` is such as `Size.Small`, and `file` declares the enum."""

    file: str
    code: str


@define(eq=False, repr=False)
class Shape:
    """A union of everything listed here. Shapes may form cycles.

    `kinds` holds any of: string, number, true, false, null, element, function, callback (a function whose result is
    ignored), style (CSSProperties), open-style (the same, with any further keys), object (no primitive), value
    (anything but null) and any.
    `unresolved` says why values that fit nothing else cannot be judged.
    """

    text: str = "unknown"
    kinds: frozenset[str] = frozenset()
    literals: dict[Scalar, EnumMember | None] = Factory(dict)
    patterns: tuple[re.Pattern[str], ...] = ()
    arrays: tuple["Array", ...] = ()
    records: tuple["Record", ...] = ()
    unresolved: str | None = None
    has_component_type: bool = False

    @property
    def takes_json(self) -> bool:
        """False if a spec can give it nothing but null or a link, as with a callback or a Date."""
        kinds = self.kinds - {"function", "callback", "null"}
        return bool(kinds or self.literals or self.patterns or self.arrays or self.records or self.unresolved)

    @cached_property
    def is_react_node(self) -> bool:
        """True if it takes any children at all."""
        lists = [array.rest for array in self.arrays if array.rest and not array.elements]
        return {"string", "element"} <= self.kinds and any({"string", "element"} <= item.kinds for item in lists)

    @property
    def takes_tags(self) -> bool:
        """True for React's ElementType and its like."""
        return "div" in self.literals and "script" in self.literals

    @property
    def gets_no_op(self) -> bool:
        """True for a function, in whose place one that does nothing is drawn."""
        return "function" in self.kinds and not self.takes_json

    def takes_component(self, key: str) -> bool:
        """A plain function that gives something is known to be a component by the name of its type, or by `key`."""
        if self.has_component_type or "function" not in self.kinds or "callback" in self.kinds:
            return self.has_component_type
        return bool(_COMPONENT_KEY.fullmatch(key) or _COMPONENT_TYPE.fullmatch(self.text))

    def is_callback(self, key: str) -> bool:
        """True if a spec may leave it out even where it is required."""
        return self.gets_no_op and not self.takes_component(key)

    def calls_link(self, key: str) -> bool:
        """True if `page:<id>` under this key is a handler, and false if it is a URL."""
        takes_text = not self.kinds.isdisjoint({"string", "any"}) or self.patterns
        return not self.kinds.isdisjoint({"function", "any"}) and (not takes_text or bool(_HANDLER_NAME.match(key)))

    @property
    def takes_nodes(self) -> bool:
        """True for a slot."""
        return "element" in self.kinds or any(array.rest and "element" in array.rest.kinds for array in self.arrays)


ANYTHING = Shape("any", frozenset({"any"}))


@frozen(eq=False)
class Array:
    """A list type. A tuple has `elements`, of which it needs `least`. `rest` is None if nothing may follow them."""

    elements: tuple[Shape, ...]
    least: int
    rest: Shape | None

    def item(self, index: int) -> Shape | None:
        return self.elements[index] if index < len(self.elements) else self.rest


@frozen(eq=False)
class Record:
    """An object type. `signatures` are its index signatures; an open one may have keys that cannot be known.

    In the props of a component that `is_generic`, one value may narrow what another can be.
    """

    fields: dict[str, Shape] = Factory(dict)
    required: tuple[str, ...] = ()
    signatures: tuple[tuple[re.Pattern[str], Shape], ...] = ()
    is_open: bool = False
    is_generic: bool = False

    def shape_of(self, key: str) -> Shape | None:
        if key in self.fields:
            return self.fields[key]
        return next((shape for pattern, shape in self.signatures if pattern.fullmatch(key)), None)

    def needs(self, key: str) -> bool:
        """True if a spec must give that key."""
        return key in self.required and not self.fields[key].is_callback(key)

    def no_ops(self, given: Container[str]) -> list[str]:
        """The required callbacks that `given` lacks."""
        return [key for key in self.required if key not in given and self.fields[key].gets_no_op]


def load_variants(tables: dict[str, Any]) -> tuple[Record, ...]:
    """Builds a block's variants from the tables that workspace/compiler/shapes.py makes."""
    records = load_records(tables)
    return tuple(records[number] for number in tables["variants"])


def load_records(tables: dict[str, Any]) -> list[Record]:
    shapes = [Shape(row["text"], frozenset(row.get("kinds", ()))) for row in tables["shapes"]]
    records = [
        Record(
            {name: shapes[number] for name, (number, _) in row["fields"].items()},
            tuple(name for name, (_, is_required) in row["fields"].items() if is_required),
            tuple((re.compile(pattern), shapes[number]) for pattern, number in row["signatures"]),
            row["isOpen"],
            tables.get("isGeneric", False),
        )
        for row in tables["records"]
    ]
    for shape, row in zip(shapes, tables["shapes"], strict=True):
        shape.literals = {value: EnumMember(file, code) for value, file, code in row.get("enums", ())}
        shape.literals |= dict.fromkeys(row.get("literals", ()))
        shape.patterns = tuple(map(re.compile, row.get("patterns", ())))
        shape.records = tuple(records[number] for number in row.get("records", ()))
        shape.has_component_type = "components" in row
        shape.unresolved = next(iter(row.get("unresolved", ())), None)
        shape.arrays = tuple(
            Array(
                tuple(shapes[number] for number in array["elements"]),
                array["least"],
                None if array["rest"] is None else shapes[array["rest"]],
            )
            for array in row.get("arrays", ())
        )
    return records


@frozen
class Location:
    """Where something is declared. `path` is absolute."""

    path: str
    span: Span


@frozen
class PropDoc:
    """What the source says of a prop. `default` is code. `deprecated` is the tag's text, which may be empty."""

    description: str = ""
    default: str | None = None
    deprecated: str | None = None
    location: Location | None = None


@frozen(eq=False)
class Block:
    """What a node can be. It takes the props of any one of its `variants`.

    `docs` has the props that are its own; the rest are inherited from the DOM. `gap` says why props may be missing,
    and `lacks_compiler` that this is because the compiler was not to be had.
    `has_defaults` is false for a generic component whose type parameters have none.
    `api` is the component as the docs tools know it. A `local` is a name in scope, such as `item.icon`.
    """

    name: str
    kind: Literal["component", "story", "tag", "sketch", "part", "local", "fragment"]
    variants: tuple[Record, ...] = (Record(),)
    docs: dict[str, PropDoc] = Factory(dict)
    description: str = ""
    deprecated: str | None = None
    location: Location | None = None
    gap: str | None = None
    lacks_compiler: bool = False
    has_defaults: bool = True
    api: Component | None = None

    @cached_property
    def prop_names(self) -> tuple[str, ...]:
        """The props of all its variants, its own first."""
        every = dict.fromkeys(name for variant in self.variants for name in variant.fields)
        return tuple(sorted((name for name in every if name not in ("key", "ref")), key=lambda n: n not in self.docs))

    @cached_property
    def slot_names(self) -> tuple[str, ...]:
        """The props that take nodes."""
        return tuple(name for name in self.prop_names if any(shape.takes_nodes for shape in self.shapes(name)))

    @cached_property
    def tag_props(self) -> frozenset[str]:
        """The props whose type says that they name an element."""
        return frozenset(
            name for variant in self.variants for name, shape in variant.fields.items() if shape.takes_tags
        )

    @cached_property
    def element_props(self) -> tuple[str, ...]:
        """For a polymorphic component, the props that decide which other props it takes."""
        is_generic = not self.gap and any(variant.is_open for variant in self.variants)
        return tuple(key for key in (*ELEMENT_KEYS, "component") if is_generic and self.shapes(key))

    def shapes(self, prop: str) -> list[Shape]:
        """A prop's shape in each variant that has it, without repeats."""
        return list(dict.fromkeys(filter(None, (variant.shape_of(prop) for variant in self.variants))))

    def requires(self, prop: str) -> bool:
        """True if a spec must give the prop whatever else it gives."""
        return all(variant.needs(prop) for variant in self.variants)


@frozen
class Miss:
    """Why a name gives no block."""

    code: str
    message: str
    suggestion: str | None = None


@frozen
class Catalog:
    """The project, as the checker sees it. Nothing is compiled until one of these is called.

    `expect` is told of every `type` first, so that they can be compiled together.
    """

    component: Callable[[str], Block | Miss]
    story: Callable[[str], Block | Miss]
    tag: Callable[[str], Block]
    style: Callable[[], Record]
    remote_origins: tuple[str, ...] = ()
    expect: Callable[[set[str]], None] = lambda names: None
