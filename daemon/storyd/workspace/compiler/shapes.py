"""Which JSON values a component's props admit, as tables of plain JSON. analysis/spec/shapes.py loads them."""

import re
from collections import deque
from functools import cached_property
from typing import Any

from storyd.analysis.wording import shortened
from storyd.workspace.compiler.probe import Probe, Target, examine
from storyd.workspace.compiler.program import (
    Program,
    Signature,
    Symbol,
    Type,
    TypeFlag,
    declaration_files,
    has,
    is_optional,
    is_unresolved,
)
from storyd.workspace.compiler.type_text import written
from storyd.workspace.compiler.variants import Accepted, Variant, accepted_props, is_react_typing
from storyd.workspace.snapshot import Snapshot, query

# Types can unfold without end. What lies past these limits is labelled as unresolved.
_MOST_RECORDS = 300
_MOST_SHAPES = 3000
_MOST_NESTED_FIELDS = 450
_MOST_NESTED_CONDITIONALS = 6
_LONGEST_TEXT = 300
_MOST_PRINTED_IN_FULL = 500
# The compiler's UseAliasDefinedOutsideCurrentScope, without its NoTruncation.
_CUT_TEXT = 1 << 14

# Only a type that has every CSS property has this one.
_RARE_CSS_PROPERTY = "scrollPaddingInlineEnd"
# Chakra and Panda let each style prop be an object with a value for each of some hundred conditions.
_CONDITION = "_hover"

_CLASS, _METHOD = 32, 1 << 13
_ANONYMOUS, _MAPPED = 16, 32
_SYMBOL = 512
_REQUIRED_ELEMENT, _VARIABLE_ELEMENT = 1, 4 | 8
_PRIMITIVES = {TypeFlag.STRING: "string", TypeFlag.NUMBER: "number", TypeFlag.NULL: "null"}
_SCALAR = TypeFlag.STRING | TypeFlag.NUMBER | TypeFlag.LITERAL | TypeFlag.BOOLEAN_LITERAL | TypeFlag.TEMPLATE_LITERAL
_REACT_KINDS = {"ReactElement": "element", "Element": "element", "ReactPortal": "element", "CSSProperties": "style"}
_LIBRARY_KINDS = {"Function": "function", "CallableFunction": "function", "Object": "value"}
_COMPONENT_MARKS = ("displayName", "$$typeof")
_NUMBER = r"\s*[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?\s*"

Row = dict[str, Any]


@query
def compiled_shapes(snapshot: Snapshot, target: Target) -> Row:
    """`variants` and the shapes' `records` are indexes into `records`, whose fields are indexes into `shapes`."""
    return examine(snapshot, target, "shapes", _read)


def _read(probe: Probe) -> Row:
    reader, accepted = ShapeReader(probe.program), accepted_props(probe, probe.type)
    variants = reader.variants(probe, accepted)
    own = {"variants": variants, "problem": accepted.problem, "hasDefaults": reader.has_defaults(accepted)}
    return reader.tables() | own | {"isGeneric": accepted.generic is not None}


def tag_target(snapshot: Snapshot, tag: str) -> Target:
    return _component_taking(snapshot, f'import("react").ComponentProps<"{tag}">')


def style_target(snapshot: Snapshot) -> Target:
    """CSSProperties is large and the same for every component, so their tables only point to it."""
    return _component_taking(snapshot, 'import("react").CSSProperties')


def _component_taking(snapshot: Snapshot, props: str) -> Target:
    return Target(f"{snapshot.root}/__storyd_element.tsx", None, (f"null! as (props: {props}) => null",))


class ShapeReader:
    """A type that stands for a type parameter is read as open: what is inferred for it may have further keys."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._is_generic = False
        self._conditionals_open = 0
        self._types: list[Type] = []
        self._shapes: list[Row] = []
        self._records: list[Row] = []
        self._shape_numbers: dict[tuple[int, bool], int] = {}
        self._alternatives: dict[tuple[int, bool], list[tuple[str, Any]]] = {}
        self._pending: deque[tuple[Row, Type, bool]] = deque()

    def variants(self, probe: Probe, accepted: Accepted) -> list[int]:
        """Adds a component's sets of props to the tables."""
        self._is_generic = accepted.generic is not None
        defaulted = self._default_props(probe.type)
        variants = [self._variant(variant, defaulted) for variant in accepted.variants]
        while self._pending:
            shape, type_, is_open = self._pending.popleft()
            for member in self._program.members(type_):
                for key, value in self._alternative(member, is_open):
                    shape.setdefault(key, []).append(value)
        return variants

    def tables(self) -> Row:
        for shape, text in zip(self._shapes, self._texts(), strict=True):
            shape["text"] = shortened(text, _LONGEST_TEXT)
        return {"records": self._records, "shapes": self._shapes}

    def _texts(self) -> list[str]:
        """Names each shape's type. Where they are many, the compiler may cut them: one can run to a megabyte."""
        program = self._program
        if len(self._types) <= _MOST_PRINTED_IN_FULL:
            program.printed(self._types)
            return [written(program, [type_]) for type_ in self._types]
        texts = program.ask_each("typeToString", ({"type": type_["id"], "flags": _CUT_TEXT} for type_ in self._types))
        return [text.removesuffix(" | undefined") for text in texts]

    def has_defaults(self, accepted: Accepted) -> bool:
        """Without them, a type parameter that nothing is inferred for stands for all that its constraint allows."""
        generic = accepted.generic
        declared = self._program.ask("getTypeParametersOfSignature", objectId=generic["id"]) if generic else None
        return all(self._program.ask("getDefaultFromTypeParameter", objectId=item["id"]) for item in declared or ())

    def _default_props(self, component: Type) -> set[str]:
        """JSX makes these optional, whatever the props' type says."""
        members = self._program.properties(component)
        given = [symbol for symbol in members if symbol["name"] == "defaultProps" and not is_optional(symbol)]
        return {symbol["name"] for type_ in self._program.types_of(given) for symbol in self._program.properties(type_)}

    def _variant(self, variant: Variant, defaulted: set[str]) -> int:
        parts = self._program.parts(variant.type) if has(variant.type, TypeFlag.INTERSECTION) else [variant.type]
        number = self._record(variant.type, list(variant.props.values()), is_open=False)
        record = self._records[number]
        if self._is_generic and any(map(self._may_gain_keys, parts)):
            # Its index signatures are only how the compiler says that the keys are not known yet.
            record |= {"isOpen": True, "signatures": []}
        for name in defaulted & record["fields"].keys():
            record["fields"][name][1] = False
        return number

    def _may_gain_keys(self, type_: Type) -> bool:
        if has(type_, TypeFlag.INSTANTIABLE):
            return True
        if not type_.get("objectFlags", 0) & _MAPPED:
            return False
        keys = self._program.ask("getConstraintTypeOfMappedType", objectId=type_["id"])
        return any(has(key, TypeFlag.INSTANTIABLE | TypeFlag.INTERSECTION) for key in self._program.members(keys))

    def _shape(self, type_: Type, is_open: bool) -> int:
        if (type_["id"], is_open) not in self._shape_numbers:
            self._shape_numbers[type_["id"], is_open] = len(self._shapes)
            self._types.append(type_)
            self._shapes.append({})
            self._pending.append((self._shapes[-1], type_, is_open))
        return self._shape_numbers[type_["id"], is_open]

    def _record(self, type_: Type, symbols: list[Symbol], *, is_open: bool) -> int:
        types = self._program.types_of(symbols)
        self._program.expect_members(types)
        fields = {
            symbol["name"]: [self._shape(field, is_open), not is_optional(symbol)]
            for symbol, field in zip(symbols, types, strict=True)
        }
        signatures = [
            [self._pattern(info["keyType"]), self._shape(info["valueType"], is_open)] for info in self._indexes(type_)
        ]
        self._records.append({"fields": fields, "signatures": signatures, "isOpen": is_open})
        return len(self._records) - 1

    def _indexes(self, type_: Type) -> list[Row]:
        infos = self._program.ask("getIndexInfosOfType", type=type_["id"]) or []
        return [info for info in infos if not has(info["keyType"], _SYMBOL)]

    def _pattern(self, type_: Type) -> str:
        if not has(type_, TypeFlag.TEMPLATE_LITERAL):
            return _NUMBER if has(type_, TypeFlag.NUMBER | TypeFlag.BIG_INT) else r"[\s\S]*"
        holes = [*map(self._pattern, self._program.parts(type_)), ""]
        return "".join(re.escape(text) + hole for text, hole in zip(type_["texts"], holes, strict=True))

    def _alternative(self, type_: Type, is_open: bool) -> list[tuple[str, Any]]:
        """What one member of a union adds to its shape, as (column, value) pairs."""
        if (type_["id"], is_open) not in self._alternatives:
            self._alternatives[type_["id"], is_open] = self._describe(type_, is_open)
        return self._alternatives[type_["id"], is_open]

    def _describe(self, type_: Type, is_open: bool) -> list[tuple[str, Any]]:
        if is_unresolved(type_):
            return [("unresolved", "its type cannot be resolved")]
        if has(type_, TypeFlag.ANY | TypeFlag.UNKNOWN):
            return [("kinds", "any")]
        if has(type_, TypeFlag.BOOLEAN_LITERAL):
            return [("kinds", self._program.printed([type_])[0])]
        if has(type_, TypeFlag.LITERAL):
            return [self._literal(type_)]
        if has(type_, TypeFlag.TEMPLATE_LITERAL):
            return [("patterns", self._pattern(type_))]
        if has(type_, TypeFlag.INSTANTIABLE):
            return self._generic(type_)
        if has(type_, TypeFlag.NON_PRIMITIVE):
            return [("kinds", "object")]
        if has(type_, TypeFlag.INTERSECTION):
            return self._intersection(type_, is_open)
        if has(type_, TypeFlag.OBJECT):
            return self._object(type_, is_open or (self._is_generic and self._may_gain_keys(type_)))
        return [("kinds", kind) for flag, kind in _PRIMITIVES.items() if has(type_, flag)]

    def _intersection(self, type_: Type, is_open: bool) -> list[tuple[str, Any]]:
        parts = self._program.parts(type_)
        scalar = next((part for part in parts if has(part, _SCALAR)), None)
        if any(self._known_kind(self._symbol(part)) == "element" for part in parts):
            return [] if scalar else [("kinds", "element")]
        # As in `string & {}`, which keeps an editor's completions for the literals beside it.
        if scalar:
            return self._alternative(scalar, is_open)
        if any(has(part, TypeFlag.INSTANTIABLE) for part in parts):
            return self._generic(type_)
        return self._object(type_, is_open or (self._is_generic and any(map(self._may_gain_keys, parts))))

    def _symbol(self, type_: Type) -> Symbol | None:
        symbol: Symbol | None = (
            self._program.ask("getSymbolOfType", objectId=type_["id"]) if "symbol" in type_ else None
        )
        return symbol

    def _is_built_in(self, symbol: Symbol) -> bool:
        return any(file.startswith(self._program.library) for file in declaration_files(symbol))

    def _known_kind(self, symbol: Symbol | None) -> str | None:
        if symbol is None or not any(is_react_typing(self._program, file) for file in declaration_files(symbol)):
            return None
        return (_LIBRARY_KINDS if self._is_built_in(symbol) else _REACT_KINDS).get(symbol["name"])

    def _literal(self, type_: Type) -> tuple[str, Any]:
        symbol = self._program.name_symbol(type_) if has(type_, TypeFlag.ENUM_LITERAL) else None
        if symbol is None:
            return "literals", type_["value"]
        return "enums", [type_["value"], declaration_files(symbol)[0], written(self._program, [type_])]

    def _generic(self, type_: Type) -> list[tuple[str, Any]]:
        bound = self._program.ask("getBaseConstraintOfType", type=type_["id"])
        if bound is None or bound["id"] == type_["id"]:
            if "checkType" in type_ and self._conditionals_open < _MOST_NESTED_CONDITIONALS:
                return self._either_branch(type_)
            is_free = has(type_, TypeFlag.TYPE_PARAMETER)
            return [("kinds", "any") if is_free else ("unresolved", "its type depends on a type parameter")]
        return [pair for member in self._program.members(bound) for pair in self._alternative(member, True)]

    def _either_branch(self, conditional: Type) -> list[tuple[str, Any]]:
        self._conditionals_open += 1
        methods = ("getTrueTypeOfConditionalType", "getFalseTypeOfConditionalType")
        branches = [self._program.ask(method, objectId=conditional["id"]) for method in methods]
        members = [member for branch in branches for member in self._program.members(branch)]
        found = [pair for member in members for pair in self._alternative(member, True)]
        self._conditionals_open -= 1
        return found

    def _is_component(self, function: Type) -> bool:
        """Tells React's types of components from a render function, which may have the same signature."""
        if function.get("objectFlags", 0) & _ANONYMOUS:
            return False
        return any(member["name"] in _COMPONENT_MARKS for member in self._program.properties(function))

    def _function(self, signature: Signature) -> list[tuple[str, Any]]:
        """A function whose result is ignored can be stood in for by one that does nothing."""
        results = self._program.members(self._program.return_type(signature))
        is_ignored = any(has(result, TypeFlag.VOID | TypeFlag.ANY | TypeFlag.UNKNOWN) for result in results)
        return [("kinds", "function"), ("kinds", "callback")] if is_ignored else [("kinds", "function")]

    def _object(self, type_: Type, is_open: bool) -> list[tuple[str, Any]]:
        program = self._program
        if calls := program.signatures(type_):
            return self._function(calls[0]) + ([("components", True)] if self._is_component(type_) else [])
        symbol = self._symbol(type_)
        if kind := self._known_kind(symbol):
            return [("kinds", kind)]
        if symbol and self._is_built_in(symbol) and symbol["name"] in ("Iterable", "ArrayLike"):
            items = self._shape(program.type_arguments(type_)[0], is_open)
            return [("arrays", {"elements": [], "least": 0, "rest": items})]
        if style := self._library_style(type_):
            return [style]
        if len(self._shapes) > _MOST_SHAPES or len(self._records) > _MOST_RECORDS:
            return [("unresolved", "its type is too large to check")]
        if program.ask("isArrayLikeType", type=type_["id"]):
            return [("arrays", self._array(type_, is_open))]
        return self._plain_object(type_, symbol, is_open)

    @cached_property
    def _any_record(self) -> int:
        self._records.append({"fields": {}, "signatures": [], "isOpen": True})
        return len(self._records) - 1

    def _library_style(self, type_: Type) -> tuple[str, Any] | None:
        """Describes a library's own kind of style, such as `sx`. Its values would unfold into thousands of shapes."""
        program = self._program
        names = (_RARE_CSS_PROPERTY, _CONDITION, "children")
        sample, condition, children = program.ask_each(
            "getPropertyOfType", ({"type": type_["id"], "name": name} for name in names)
        )
        if children or not (sample or condition):
            return None
        if sample is None:
            return "records", self._any_record
        patterns = [self._pattern(info["keyType"]) for info in self._indexes(type_)]
        is_reacts = "parent" in sample and all(is_react_typing(program, file) for file in declaration_files(sample))
        if is_reacts and patterns:
            return "kinds", "open-style"
        anything = self._shape(program.ask("getAnyType"), False)
        fields = {symbol["name"]: [anything, False] for symbol in program.properties(type_)}
        signatures = [[pattern, anything] for pattern in patterns]
        self._records.append({"fields": fields, "signatures": signatures, "isOpen": False})
        return "records", len(self._records) - 1

    def _plain_object(self, type_: Type, symbol: Symbol | None, is_open: bool) -> list[tuple[str, Any]]:
        """Describes an object that is no function or list. JSON cannot stand for a class or an instance of one."""
        program = self._program
        symbols = program.properties(type_)
        is_instance = symbol is not None and (self._is_built_in(symbol) or symbol["flags"] & _CLASS)
        if is_instance and any(member["flags"] & _METHOD and not is_optional(member) for member in symbols):
            return []
        if program.signatures(type_, construct=True):
            return []
        if len(symbols) > _MOST_NESTED_FIELDS:
            return [("unresolved", "its type is too large to check")]
        if not symbols and not self._indexes(type_):
            return [("kinds", "value")]
        return [("records", self._record(type_, symbols, is_open=is_open))]

    def _array(self, type_: Type, is_open: bool) -> Row:
        flags: list[int] = []
        if type_.get("isTupleType"):
            flags = self._program.ask("getTargetOfType", objectId=type_["id"]).get("elementFlags") or []
        fixed = next((index for index, flag in enumerate(flags) if flag & _VARIABLE_ELEMENT), len(flags))
        is_fixed = type_.get("isTupleType") and fixed == len(flags)
        rest = None if is_fixed else next((info["valueType"] for info in self._indexes(type_)), None)
        return {
            "elements": [self._shape(item, is_open) for item in self._program.type_arguments(type_)[:fixed]],
            "least": sum(bool(flag & _REQUIRED_ELEMENT) for flag in flags),
            "rest": None if rest is None else self._shape(rest, is_open),
        }
