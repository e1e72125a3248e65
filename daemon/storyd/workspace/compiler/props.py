"""A component's props, as the compiler knows them."""

from collections import Counter
from collections.abc import Set
from fnmatch import fnmatchcase
from functools import cached_property

from attrs import Factory, evolve, frozen

from storyd.analysis.components.model import (
    Component,
    FoldedProps,
    MissingImport,
    NamedType,
    Prop,
    PropGroup,
    PropSource,
    PropType,
    Section,
)
from storyd.analysis.components.sharing import TypeSharing
from storyd.analysis.components.type_markdown import spelt_out
from storyd.analysis.diagnostics import Position
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.specifiers import package_of
from storyd.workspace.compiler.abbreviations import Abbreviations
from storyd.workspace.compiler.combinations import combinations
from storyd.workspace.compiler.groups import type_sharing
from storyd.workspace.compiler.missing_imports import lost_imports
from storyd.workspace.compiler.named_types import named_types
from storyd.workspace.compiler.paths import package_path
from storyd.workspace.compiler.probe import Probe, Target, examine
from storyd.workspace.compiler.program import (
    DeclaredInFile,
    Program,
    Symbol,
    Type,
    TypeFlag,
    declaration_files,
    has,
    is_optional,
    symbol_id,
)
from storyd.workspace.compiler.type_text import describe_type, type_parameters, written
from storyd.workspace.compiler.variants import (
    MOST_INHERITED_SHOWN,
    Inheritance,
    TypeProblem,
    Variant,
    accepted_props,
    is_react_typing,
)
from storyd.workspace.resolve import is_installed
from storyd.workspace.snapshot import Snapshot, query

_NOT_PROPS = ("key", "ref")
_BRIEF_TO_PRINT = TypeFlag.BOOLEAN_LITERAL | TypeFlag.NULL | TypeFlag.STRING | TypeFlag.NUMBER
_MOST_PARTS = 100
_MOST_READS = 200
_DEEPEST_PART = 8


@frozen
class Compiled:
    """What a component's type says of it. `is_cut` if it has more sets of props than are read."""

    component: Component
    problem: TypeProblem | None = None
    is_cut: bool = False
    missing_imports: tuple[MissingImport, ...] = ()
    parts: dict[str, "Compiled"] = Factory(dict)


@query
def compiled_props(snapshot: Snapshot, target: Target) -> Compiled:
    """Compiles a component and its parts. Raises a StorydError if the compiler is not to be had."""
    return examine(snapshot, target, "props", _read_component)


@query
def named_props(snapshot: Snapshot, target: Target, names: tuple[str, ...]) -> Component:
    """Compiles the props that some names, patterns or declaring types mean, React's own included.

    Its named types are those of the props that were named exactly, and here they may be a library's.
    """
    return examine(snapshot, target, f"props {names}", lambda probe: PropsReader(probe).read_named(probe.type, names))


def _read_component(probe: Probe) -> Compiled:
    reader, program = PropsReader(probe), probe.program
    imported = program.name_in(probe.path, "imported") if len(probe.target.names) == 1 else None
    own_doc = program.docs([program.alias_target(imported)])[0] if imported else Doc()
    parts = _read_parts(probe, reader, [probe.type])
    return evolve(reader.read(probe.type, own_doc), missing_imports=lost_imports(probe), parts=parts)


def _read_parts(probe: Probe, reader: "PropsReader", owners: list[Type]) -> dict[str, Compiled]:
    """Reads the parts of the last of `owners`, and theirs in turn. One that is its own owner ends the descent."""
    program, parts = probe.program, {}
    named = [symbol for symbol in program.properties(owners[-1]) if _may_be_part(program, symbol)][:_MOST_PARTS]
    for symbol, type_, doc in zip(named, program.types_of(named), program.docs(named), strict=True):
        if not has(type_, TypeFlag.OBJECT | TypeFlag.INTERSECTION | TypeFlag.UNION) or reader.reads >= _MOST_READS:
            continue
        part = reader.read(type_, doc)
        if len(owners) < _DEEPEST_PART and all(type_["id"] != owner["id"] for owner in owners):
            part = evolve(part, parts=_read_parts(probe, reader, [*owners, type_]))
        if part.problem is not TypeProblem.NOT_CALLABLE or part.parts:
            parts[symbol["name"]] = part
    return parts


def _may_be_part(program: Program, symbol: Symbol) -> bool:
    """`WrappedComponent` is the inside of a higher-order component, and React's own members are a context's."""
    name = symbol["name"].removeprefix("unstable_")
    if not name[:1].isupper() or name == "WrappedComponent":
        return False
    return not any(is_react_typing(program, file) for file in declaration_files(symbol))


@frozen
class _Declared:
    """One prop's symbol in each set of props that has it."""

    symbols: list[Symbol]
    is_required: bool


def _declared_props(variants: list[Variant]) -> dict[str, _Declared]:
    by_name: dict[str, list[Symbol]] = {}
    for variant in variants:
        for name, symbol in variant.props.items():
            by_name.setdefault(name, []).append(symbol)
    return {
        name: _Declared(symbols, is_required=len(symbols) == len(variants) and not any(map(is_optional, symbols)))
        for name, symbols in by_name.items()
    }


class PropsReader:
    def __init__(self, probe: Probe, named: Set[str] = frozenset()) -> None:
        """The props in `named` are shown even where they are inherited."""
        self._named = named
        self._probe = probe
        self._program = probe.program
        self._inheritance = Inheritance(probe.program)
        # The parts of a compound often have hundreds of props in common.
        self._described: dict[tuple[tuple[int, ...], bool], PropType | None] = {}
        self._places: dict[tuple[str, bool, tuple[str, ...]], Prop] = {}
        self.reads = 0

    @cached_property
    def _sharing(self) -> TypeSharing:
        return type_sharing(self._program)

    def read(self, component: Type, doc: Doc) -> Compiled:
        self.reads += 1
        accepted = accepted_props(self._probe, component)
        declared = _declared_props(accepted.variants)
        hidden = self._hidden(declared)
        shown = {name: prop for name, prop in declared.items() if name not in hidden}
        props, types = self._props(shown)
        props, aliases = self._abbreviated(props, shown, types)
        particular = [prop for prop in props.values() if not _is_same_everywhere(prop)]
        mentioning = " ".join(prop.type.abbreviation or spelt_out(prop.type) for prop in particular)
        roots = [types[symbol_id(symbol)] for prop in particular for symbol in shown[prop.name].symbols]
        others = named_types(self._program, self._inheritance, roots, mentioning, aliases)
        found = Component(
            doc=doc,
            sections={Section.PROPS: props},
            type_parameters=type_parameters(self._program, accepted.generic) if accepted.generic else "",
            folded_props=self._folded(list(hidden.values()), declared.keys()),
            # A generic's unfixed `Omit` has index signatures that its users never see.
            index_signatures={} if accepted.generic else self._index_signatures(accepted.variants),
            combinations=combinations(self._program, self._authored(accepted.variants), list(props), types),
            named_types=others,
        )
        return Compiled(found, accepted.problem, accepted.is_cut)

    def read_named(self, component: Type, names: tuple[str, ...]) -> Component:
        declared = _declared_props(accepted_props(self._probe, component).variants)
        parents = self._inheritance.parents([prop.symbols[0] for prop in declared.values()])
        wanted = {
            name: prop
            for (name, prop), parent in zip(declared.items(), parents, strict=True)
            if _interface_name(parent) in names or any(fnmatchcase(name, pattern) for pattern in names)
        }
        props, types = self._props(wanted)
        exact = [name for name in props if name in names]
        roots = [types[symbol_id(symbol)] for name in exact for symbol in wanted[name].symbols]
        mentioning = " ".join(props[name].type.text for name in exact)
        found = named_types(self._program, self._inheritance, roots, mentioning, {}, with_installed=True)
        return Component(sections={Section.PROPS: props}, named_types=found)

    def _props(self, declared: dict[str, _Declared]) -> tuple[dict[str, Prop], dict[int, Type]]:
        """Describes some props, and gives the type of each of their symbols."""
        symbols = {symbol_id(symbol): symbol for prop in declared.values() for symbol in prop.symbols}
        types = dict(zip(symbols, self._program.types_of(list(symbols.values())), strict=True))
        docs = dict(zip(symbols, self._program.docs(list(symbols.values())), strict=True))
        # Each of these takes one round trip for what the props would otherwise ask one by one.
        self._inheritance.parents([prop.symbols[0] for prop in declared.values()])
        self._program.expect_members(types.values())
        members = (member for type_ in types.values() for member in self._program.members(type_))
        self._program.printed([*types.values(), *(member for member in members if has(member, _BRIEF_TO_PRINT))])
        return {name: prop for name in declared if (prop := self._prop(name, declared[name], types, docs))}, types

    def _abbreviated(
        self, props: dict[str, Prop], declared: dict[str, _Declared], types: dict[int, Type]
    ) -> tuple[dict[str, Prop], dict[str, NamedType]]:
        """Gives long types the short form that their authors wrote, and the aliases that those forms use."""
        abbreviations, found = Abbreviations(self._probe), {}
        for name, prop in props.items():
            symbols = declared[name].symbols
            own_types = [types[symbol_id(symbol)] for symbol in symbols]
            short = None if _is_same_everywhere(prop) else abbreviations.of(prop.type, symbols, own_types)
            found[name] = evolve(prop, type=evolve(prop.type, abbreviation=short)) if short else prop
        return found, abbreviations.aliases

    def _authored(self, variants: list[Variant]) -> list[Variant]:
        """Keeps the variants that a component's author chose, and not those of the overloads that a library adds."""
        target = self._probe.target
        is_projects = not is_installed(target.file) and (target.specifier is None or target.is_own_file)
        if not is_projects or not all(is_installed(variant.signature_file) for variant in variants):
            return variants
        by_signature: dict[int, list[Variant]] = {}
        for variant in variants:
            by_signature.setdefault(variant.signature_id, []).append(variant)
        return max(reversed(by_signature.values()), key=len, default=[])

    def _hidden(self, declared: dict[str, _Declared]) -> dict[str, Symbol]:
        """Picks the inherited props that are folded away."""
        self._inheritance.expect(prop.symbols[0] for prop in declared.values())
        inherited = {
            name: prop for name, prop in declared.items() if all(map(self._inheritance.is_inherited, prop.symbols))
        }
        are_few = len(inherited.keys() - _NOT_PROPS) <= MOST_INHERITED_SHOWN
        return {
            name: prop.symbols[0]
            for name, prop in inherited.items()
            if name not in self._named and (name in _NOT_PROPS or not (are_few or prop.is_required))
        }

    def _prop(self, name: str, declared: _Declared, types: dict[int, Type], docs: dict[int, Doc]) -> Prop | None:
        """Describes one prop. None if it can have no value, as with `x?: never`."""
        ids = [symbol_id(symbol) for symbol in declared.symbols]
        handles = tuple(handle for symbol in declared.symbols for handle in symbol.get("declarations", ()))
        place = (name, declared.is_required, handles)
        if place not in self._places:
            self._places[place] = self._placed(Prop(name, required=declared.is_required), declared)
        placed = self._places[place]
        is_common = _is_same_everywhere(placed)
        key = (tuple(types[id]["id"] for id in ids), is_common)
        if key not in self._described:
            self._described[key] = describe_type(self._program, [types[id] for id in ids], cuts_forms=is_common)
        type_ = self._described[key]
        if type_ is None:
            return None
        description = next((docs[id].description for id in ids if docs[id].description), "")
        tags = _merged_tags([docs[id] for id in ids if len(ids) == 1 or self._program.alternatives(types[id])])
        return evolve(placed, type=type_, doc=Doc(description, tags))

    def _placed(self, prop: Prop, declared: _Declared) -> Prop:
        """Says where a prop is declared, preferring the project's own declaration to a dependency's."""
        places = [
            (symbol, index, file) for symbol in declared.symbols for index, file in enumerate(declaration_files(symbol))
        ]
        if not places:
            return prop
        symbol, index, file = min(
            places, key=lambda place: (is_react_typing(self._program, place[2]), is_installed(place[2]))
        )
        shown = package_path(self._probe.snapshot, self._probe.target.file if file == self._probe.path else file)
        type_name = _interface_name(self._inheritance.parent(symbol))
        if package := "typescript" if file.startswith(self._program.library) else package_of(file):
            group = self._group(file, type_name, prop.name)
            return evolve(prop, source=PropSource(shown, type_name, package), group=group)
        line, column = self._program.position(symbol, index, self._probe.text_of(file))
        return evolve(prop, source=PropSource(shown, type_name, position=Position(line, column)))

    def _group(self, file: str, type_name: str | None, prop: str) -> PropGroup | None:
        """React's own props are listed only where they were picked or are required, so they are in no group."""
        if is_react_typing(self._program, file):
            return None
        return self._sharing.group_of(file, type_name, prop) or PropGroup(package_of(file) or file)

    def _index_signatures(self, variants: list[Variant]) -> dict[str, str]:
        found = self._program.ask_each("getIndexInfosOfType", ({"type": variant.type["id"]} for variant in variants))
        infos = [info for listed in found for info in listed or () if not has(info["valueType"], TypeFlag.ANY)]
        return {
            written(self._program, [info["keyType"]]): written(self._program, [info["valueType"]]) for info in infos
        }

    def _folded(self, hidden: list[Symbol], accepted: Set[str]) -> tuple[FoldedProps, ...]:
        if all(symbol["name"] in _NOT_PROPS for symbol in hidden):
            return ()
        places = tuple(symbol["declarations"][0] for symbol in hidden)
        if places not in self._program.typings:
            self._program.typings[places] = self._declared_by_file(hidden)
        folded = []
        for file, (counts, names) in self._program.typings[places].items():
            omitted = sorted(names - set(accepted) - set(_NOT_PROPS))
            types = tuple(name for name, _ in counts.most_common())
            folded.append(FoldedProps(package_path(self._probe.snapshot, file), types, counts.total(), tuple(omitted)))
        return tuple(folded)

    def _declared_by_file(self, symbols: list[Symbol]) -> dict[str, DeclaredInFile]:
        counts: dict[str, Counter[str]] = {}
        interfaces: dict[str, dict[str, Symbol]] = {}
        for symbol, parent in zip(symbols, self._inheritance.parents(symbols), strict=True):
            file, name = declaration_files(symbol)[0], _interface_name(parent)
            if parent is not None and name is not None:
                interfaces.setdefault(file, {})[name] = parent
            counts.setdefault(file, Counter())[name or "HTMLAttributes"] += 1
        return {
            file: DeclaredInFile(counts[file], self._program.member_names(interfaces.get(file, {}).values()))
            for file in counts
        }


def _is_same_everywhere(prop: Prop) -> bool:
    """Whether a library hands a prop to many components alike, so that its type can mention none of the project's."""
    return prop.group is not None and prop.group.is_shared and not prop.group.is_generic


def _interface_name(parent: Symbol | None) -> str | None:
    """Gives the name of the type that declares a prop. The compiler's name for a type literal is no identifier."""
    return parent["name"] if parent is not None and parent["name"][0].isalpha() else None


def _merged_tags(per_variant: list[Doc]) -> dict[str, list[str]]:
    merged = {name: values for doc in reversed(per_variant) for name, values in doc.tags.items()}
    if "deprecated" in merged and not all("deprecated" in doc.tags for doc in per_variant):
        merged["partlyDeprecated"] = merged.pop("deprecated")
    return merged
