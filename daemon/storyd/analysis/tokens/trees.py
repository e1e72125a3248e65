"""A theme object or a token file as one kind of tree, in which each value knows its place."""

import json
import re
from collections.abc import Iterator
from functools import reduce

from attrs import Factory, evolve, frozen

from storyd.analysis.diagnostics import Diagnostic, Span
from storyd.analysis.evaluation.evaluate import evaluate, origin_of, record
from storyd.analysis.evaluation.values import (
    SPREAD,
    UNDEFINED,
    UNKNOWN,
    Expr,
    File,
    Record,
    Value,
    as_string,
    is_number,
    member_doc,
    source_of,
)
from storyd.analysis.js import nodes
from storyd.analysis.json_text import JsonPath, Locator, parse_json, without_comments, without_trailing_commas
from storyd.analysis.tokens.css_text import number_text
from storyd.analysis.tokens.model import Definition
from storyd.analysis.tokens.quantities import PIXELS_PER_REM
from storyd.analysis.wording import shortened

Keys = tuple[str, ...]

# Library functions whose result holds what their arguments do.
_MERGING_CALL = re.compile(
    r"(?:define(?:Semantic)?Tokens(?:\.\w+)?|defineConfig|defineVars|(?:create|createGlobal|extend)Theme|responsiveFontSizes"
    r"|mergeConfigs|mergeThemeOverrides|virtualColor|deepmerge|merge)"
)
# These hold the styles of components, and not tokens.
_NOT_TOKENS = frozenset({"components", "overrides", "recipes", "slotRecipes", "variants", "styles", "keyframes"})
_STEPS_PER_VALUE = 10
_MOST_NESTING = 16
_LONGEST_CODE = 120
_MANTINE_SHADES = 10


@frozen
class ThemeTree:
    """A scalar has `text`, an object or a list has `members`, and what cannot be known has `code`."""

    path: str = ""
    span: Span = Factory(Span)
    text: str | None = None
    members: "dict[str, ThemeTree]" = Factory(dict)
    code: str | None = None
    is_list: bool = False
    is_number: bool = False
    description: str = ""
    deprecated: str | None = None
    # The spreads that could not be followed, and so may hold more members.
    unread: "tuple[ThemeTree, ...]" = ()

    @property
    def is_given(self) -> bool:
        return self.text is not None or self.code is not None or bool(self.members)

    def at(self, *keys: str) -> "ThemeTree":
        """A nested member. It is empty if there is none, and not known if what holds it is not."""
        found = self
        for key in keys:
            found = found if found.code is not None else found.members.get(key, ThemeTree())
        return found

    def over(self, base: "ThemeTree") -> "ThemeTree":
        """Merges objects deeply. Any other value replaces what `base` has."""
        if not self.is_given and not self.unread:
            return base
        if self.is_list or self.text is not None or self.code is not None:
            return evolve(self, description=self.description or base.description)
        merged = {key: member.over(base.members.get(key, ThemeTree())) for key, member in self.members.items()}
        return evolve(self, members=base.members | merged, unread=base.unread + self.unread)

    def leaves(self, keys: Keys = ()) -> "Iterator[tuple[Keys, ThemeTree]]":
        if self.text is not None or self.code is not None:
            yield keys, self
        for key, member in self.members.items():
            yield from member.leaves((*keys, key))

    def joined(self) -> "ThemeTree":
        """A list, such as one of fonts, as one value with commas."""
        if not self.is_list:
            return self
        texts = [member.text for member in self.members.values() if member.text is not None]
        if len(texts) < len(self.members):
            return evolve(self, members={}, code=next((leaf.code for _, leaf in self.leaves() if leaf.code), "[...]"))
        return evolve(self, members={}, text=", ".join(texts))

    def with_unit(self, unit: str) -> "ThemeTree":
        """For a bare number that a library reads as a length or a time."""
        return evolve(self, text=f"{self.text}{unit}", is_number=False) if self.is_number else self

    def definition(self, name: str, *uses: str) -> Definition:
        return Definition(
            name,
            (self.code or "") if self.text is None else self.text,
            self.path,
            self.span,
            uses=uses,
            is_known=self.text is not None,
            description=self.description,
            deprecated=self.deprecated,
        )

    def gaps(self) -> Iterator[Diagnostic]:
        for spread in self.unread:
            yield spread.gap()
        for member in self.members.values():
            yield from member.gaps()

    def gap(self) -> Diagnostic:
        message = f"Tokens may be missing, since only running the code would tell what `{self.code}` holds."
        return Diagnostic(self.path, self.span, "tokens-computed", message, "warning")


def merged_trees(trees: list[ThemeTree]) -> ThemeTree:
    """Merges trees so that the later wins. One that cannot be known is kept as a spread."""
    known = [evolve(tree, code=None, unread=(tree,)) if tree.code is not None else tree for tree in trees]
    return reduce(lambda base, later: later.over(base), known, ThemeTree())


def member_access(owner: str, keys: Keys) -> str:
    """The JavaScript that reads a nested member."""

    def step(key: str) -> str:
        if re.fullmatch(r"[A-Za-z_$][\w$]*", key):
            return f".{key}"
        return f"[{key}]" if re.fullmatch(r"0|[1-9]\d*", key) else f"[{json.dumps(key, ensure_ascii=False)}]"

    return owner + "".join(map(step, keys))


def json_tree(path: str, text: str) -> ThemeTree:
    """Raises a SourceError if the text is not JSON. Comments and trailing commas are allowed."""
    plain = without_trailing_commas(without_comments(text))
    data, locator = parse_json(plain), Locator(plain)

    def tree(value: object, keys: JsonPath) -> ThemeTree:
        place = ThemeTree(path, locator.span(keys, key=True))
        if isinstance(value, dict):
            return evolve(place, members={key: tree(item, (*keys, key)) for key, item in value.items()})
        if isinstance(value, list):
            items = {str(index): tree(item, (*keys, index)) for index, item in enumerate(value)}
            return evolve(place, members=items, is_list=True)
        if isinstance(value, str | int | float):
            return evolve(place, text=as_string(value), is_number=is_number(value))
        return place

    return tree(data, ())


def script_tree(value: Value, around: ThemeTree | None = None, depth: int = 0) -> ThemeTree:
    """Evaluates a value all the way down. `around` gives the place of a value that has none of its own."""
    place = _place_of(value, around or ThemeTree())
    found = evaluate(value)
    if found is None or found is UNDEFINED:
        return place
    if isinstance(found, str | int | float):
        return evolve(place, text=as_string(found), is_number=is_number(found))
    if depth < _MOST_NESTING and (compound := _compound(found, place, depth + 1)) is not None:
        return compound
    return _unknown(value, place)


def _unknown(value: Value, place: ThemeTree) -> ThemeTree:
    return evolve(place, code=shortened(source_of(value), _LONGEST_CODE) if isinstance(value, Expr) else "...")


def _place_of(value: Value, around: ThemeTree) -> ThemeTree:
    if not isinstance(value, Expr):
        return ThemeTree(around.path, around.span, deprecated=around.deprecated)
    # A few lines can describe a tree of any size, so each value uses up steps.
    value.file.files.steps -= _STEPS_PER_VALUE
    doc, parent = member_doc(value), value.node.parent
    span = value.file.module.span(parent if nodes.is_a(parent, "pair") else value.node)
    deprecated = doc.first("deprecated") if "deprecated" in doc.tags else around.deprecated
    return ThemeTree(value.file.path, span, description=doc.description, deprecated=deprecated)


def _compound(found: Value, place: ThemeTree, depth: int) -> ThemeTree | None:
    if isinstance(found, list):
        items = {str(index): script_tree(item, place, depth) for index, item in enumerate(found)}
        return evolve(place, members=items, is_list=True)
    if isinstance(found, Record | File):
        return _object(record(found), place, depth)
    if isinstance(found, Expr) and found.node.type == "call_expression":
        return _library_call(found, place, depth)
    return None


def _object(found: Record, place: ThemeTree, depth: int) -> ThemeTree:
    tree = place
    members: dict[str, ThemeTree] = {}
    for key, value in found.members.items():
        if key in _NOT_TOKENS and not isinstance(evaluate(value), list):
            continue
        member = script_tree(value, place, depth)
        if not key.startswith(SPREAD):
            members[key] = member
        elif member.code is None:
            members |= member.members
        else:
            # It may replace any member before it.
            members = {name: _unknown(UNKNOWN, ThemeTree(item.path, item.span)) for name, item in members.items()}
            tree = evolve(tree, unread=(*tree.unread, member))
    return evolve(tree, members=members)


def _library_call(call: Expr, place: ThemeTree, depth: int) -> ThemeTree | None:
    origin = origin_of(call.field("function"))
    written = source_of(call.field("function"))
    # Inside Chakra UI these are its own functions, which have no origin.
    if call.file.files.steps < 0 or (origin is None and not written.startswith(("defineTokens", "defineSemantic"))):
        return None
    name = written if origin is None else origin.name or origin.package.rpartition("/")[2]
    is_mantine = origin is not None and origin.package == "@mantine/core"
    if _MERGING_CALL.fullmatch(name):
        return merged_trees([script_tree(argument, place, depth) for argument in call.arguments])
    if not is_mantine or len(call.arguments) != 1:
        return None
    argument = script_tree(call.arguments[0], place, depth)
    if name == "colorsTuple":
        shades = dict.fromkeys(map(str, range(_MANTINE_SHADES)), argument)
        return argument if argument.is_list else evolve(place, members=shades, is_list=True)
    return mantine_rem(argument) if name == "rem" else None


def mantine_rem(length: ThemeTree) -> ThemeTree:
    """What Mantine's `rem` makes of a number of pixels."""
    pixels = re.fullmatch(r"(-?\d*\.?\d+)(?:px)?", length.text or "")
    if pixels is None:
        return length
    rems = number_text(float(pixels[1]) / PIXELS_PER_REM)
    return evolve(length, text=f"calc({rems}rem * var(--mantine-scale))", is_number=False)
