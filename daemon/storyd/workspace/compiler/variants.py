"""The sets of props that a component accepts: one for each overload, and each member of a union."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from attrs import Factory, evolve, frozen

from storyd.workspace.compiler.probe import Probe
from storyd.workspace.compiler.program import Program, Signature, Symbol, Type, TypeFlag, declaration_files, has

# Enough for one variant per HTML and SVG element, and an overload or two.
MAX_VARIANTS = 400
# With no more inherited props than this, as after `Pick`, folding them would hide which ones they are.
MOST_INHERITED_SHOWN = 12

_REACT_TYPINGS = re.compile(r"/node_modules/(@types/react(-dom)?/|csstype/|@vue/runtime-dom/|svelte/elements\.d\.ts)")


@frozen
class Variant:
    """One set of props, and the overload that takes it."""

    type: Type
    props: dict[str, Symbol]
    signature: Signature

    @property
    def signature_id(self) -> int:
        return int(self.signature["id"])

    @property
    def signature_file(self) -> str:
        return str(self.signature.get("declaration", "...").split(".", 3)[3])


class TypeProblem(Enum):
    # The props are `any`.
    UNTYPED = auto()
    # It is no component.
    NOT_CALLABLE = auto()


@frozen
class Accepted:
    """The sets of props that a component takes. `generic` is its first signature with type parameters."""

    variants: list[Variant] = Factory(list)
    generic: Signature | None = None
    problem: TypeProblem | None = None
    is_cut: bool = False


def accepted_props(probe: Probe, component: Type) -> Accepted:
    program = probe.program
    if has(component, TypeFlag.ANY):
        return Accepted(problem=TypeProblem.UNTYPED)
    signatures, shapes = _props_types(program, component)
    if not signatures:
        return Accepted(problem=TypeProblem.NOT_CALLABLE)
    if shapes and all(has(shape, TypeFlag.ANY) for _, shape in shapes):
        return Accepted(problem=TypeProblem.UNTYPED)
    generic = next((signature for signature in signatures if signature.get("typeParameters")), None)
    variants = _variants(program, shapes)
    if generic is not None and component is probe.type and program.signatures(component):
        variants = _with_defaults(probe, variants)
    return Accepted(variants[:MAX_VARIANTS], generic, is_cut=len(variants) > MAX_VARIANTS)


def _props_types(program: Program, component: Type) -> tuple[list[Signature], list[tuple[Signature, Type]]]:
    """Gives the ways to call or construct a component, and the types of the props that they take."""
    signatures: list[Signature] = []
    shapes: list[tuple[Signature, Type]] = []
    for member in program.members(component):
        for signature in program.signatures(member):
            signatures.append(signature)
            shapes += [(signature, shape) for shape in program.parameter_types(signature, 1)]
        for signature in program.signatures(member, construct=True)[:1]:
            signatures.append(signature)
            instance = program.return_type(signature)
            props = program.ask("getTypeOfPropertyOfType", type=instance["id"], name="props")
            shapes += [(signature, shape) for shape in ([props] if props else program.parameter_types(signature, 1))]
    return signatures, shapes


def _variants(program: Program, shapes: list[tuple[Signature, Type]]) -> list[Variant]:
    found: dict[int, Variant] = {}
    for signature, member in ((signature, member) for signature, shape in shapes for member in program.members(shape)):
        if len(found) > MAX_VARIANTS:
            break
        properties = program.properties(member)
        for option in [member] if properties else program.members(program.bound(member)):
            if not has(option, TypeFlag.ABSENT | TypeFlag.NULL | TypeFlag.ANY):
                symbols = properties or program.properties(option)
                found[option["id"]] = Variant(option, {symbol["name"]: symbol for symbol in symbols}, signature)
    return list(found.values())


def _with_defaults(probe: Probe, variants: list[Variant]) -> list[Variant]:
    """A polymorphic component shows the props of its default element only once its type parameter is fixed."""
    signature = probe.default_signature()
    fixed = _variants(probe.program, [(signature, shape) for shape in probe.program.parameter_types(signature, 1)])
    known = {name for variant in variants for name in variant.props}
    if not known:
        return fixed or variants
    added = {name: symbol for variant in fixed for name, symbol in variant.props.items() if name not in known}
    return [evolve(variant, props=variant.props | added) for variant in variants]


def is_react_typing(program: Program, file: str) -> bool:
    return file.startswith(program.library) or _REACT_TYPINGS.search(file) is not None


class Inheritance:
    """Tells a component's own props from those that React declares for every element."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._by_declaration: dict[str, Symbol | None] = {}
        self._verdicts: dict[tuple[str, ...], bool] = {}
        self._by_id: dict[int, Symbol | None] = {}

    def parent(self, symbol: Symbol) -> Symbol | None:
        """The interface or type literal that declares a prop."""
        place = symbol.get("declarations", [""])[0]
        return self._by_declaration[place] if place in self._by_declaration else self.parents([symbol])[0]

    def parents(self, symbols: list[Symbol]) -> list[Symbol | None]:
        places = [symbol.get("declarations", [""])[0] for symbol in symbols]
        unknown = {
            place: symbol for place, symbol in zip(places, symbols, strict=True) if place not in self._by_declaration
        }
        # A prop that came through `Omit` or an intersection is a copy, and only its original has a parent.
        copies = {place: symbol for place, symbol in unknown.items() if "parent" not in symbol}
        roots = self._program.ask_each(
            "getRootSymbols", ({"symbol": symbol["reference"]} for symbol in copies.values())
        )
        originals = unknown | {place: found[0] for place, found in zip(copies, roots, strict=True) if found}
        children = {symbol["parent"]["id"]: symbol for symbol in originals.values() if "parent" in symbol}
        unasked = [number for number in children if number not in self._by_id]
        requests = ({"symbol": children[number]["reference"]} for number in unasked)
        self._by_id |= zip(unasked, self._program.ask_each("getParentOfSymbolForChecker", requests), strict=True)
        for place, symbol in originals.items():
            self._by_declaration[place] = self._by_id.get(symbol.get("parent", {}).get("id"))
        return [self._by_declaration[place] for place in places]

    def expect(self, symbols: Iterable[Symbol]) -> None:
        """Asks in one go what `is_inherited` would ask for each."""
        self.parents([symbol for symbol in symbols if not self._is_of_react(symbol)])

    def _is_of_react(self, symbol: Symbol) -> bool:
        files = declaration_files(symbol)
        return bool(files) and all(is_react_typing(self._program, file) for file in files)

    def is_inherited(self, symbol: Symbol) -> bool:
        declarations = tuple(symbol.get("declarations", ()))
        if declarations not in self._verdicts:
            self._verdicts[declarations] = self._is_inherited(symbol)
        return self._verdicts[declarations]

    def _is_inherited(self, symbol: Symbol) -> bool:
        if self._is_of_react(symbol):
            return True
        # A library may add to React's own interfaces, as Emotion does with `css`.
        parent = self.parent(symbol) if len(declaration_files(symbol)) == 1 else None
        return parent is not None and any(is_react_typing(self._program, file) for file in declaration_files(parent))
