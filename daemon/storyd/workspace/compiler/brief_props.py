"""A first look at the props of many components in one program, which settles most of what a linter asks.

It tells which props there are, which strings, numbers and booleans each takes, and which are deprecated.
"""

from typing import Any

from attrs import Factory, frozen

from storyd.workspace.compiler.probe import Probe, Target, examine_together
from storyd.workspace.compiler.program import Program, Symbol, Type, TypeFlag, declaration_files, has
from storyd.workspace.compiler.shapes import Row, ShapeReader
from storyd.workspace.compiler.variants import Accepted, accepted_props, is_react_typing
from storyd.workspace.packages import is_installed
from storyd.workspace.snapshot import Snapshot


@frozen
class BriefProps:
    """`variants` are indexes into the tables. `declared` are the props that no package declares."""

    variants: tuple[int, ...] = ()
    declared: tuple[str, ...] = ()
    deprecated: dict[str, str] = Factory(dict)
    has_defaults: bool = True
    is_typed: bool = True


@frozen
class Briefs:
    """The components share `tables`, which have the form that `compiled_shapes` gives."""

    components: dict[Target, BriefProps]
    tables: Row


def brief_props(snapshot: Snapshot, targets: tuple[Target, ...], signature: str | None) -> Briefs:
    """See `examine_together`. Raises a StorydError if the compiler is not to be had."""
    return examine_together(snapshot, targets, signature, "brief", _read)


def _read(probes: list[Probe]) -> Briefs:
    reader = _BriefReader(probes[0].program)
    components = {probe.target: reader.component(probe) for probe in probes}
    return Briefs(components, reader.tables())


class _BriefReader(ShapeReader):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        # The icons of a set all have one type, and most components have hundreds of React's props in common.
        self._by_type: dict[int, BriefProps] = {}
        self._reasons: dict[str, str | None] = {}
        self._is_react_file: dict[str, bool] = {}

    def component(self, probe: Probe) -> BriefProps:
        if probe.type["id"] not in self._by_type:
            self._by_type[probe.type["id"]] = self._component(probe, accepted_props(probe, probe.type))
        return self._by_type[probe.type["id"]]

    def _component(self, probe: Probe, accepted: Accepted) -> BriefProps:
        symbols: dict[str, list[Symbol]] = {}
        for variant in accepted.variants:
            for name, symbol in variant.props.items():
                symbols.setdefault(name, []).append(symbol)
        shown = {name: found for name, found in symbols.items() if not all(map(self._is_from_react, found))}
        declared = tuple(name for name, found in shown.items() if any(map(self._is_declared_here, found)))
        variants = tuple(self.variants(probe, accepted))
        return BriefProps(
            variants, declared, self._deprecated(shown), self.has_defaults(accepted), accepted.problem is None
        )

    def _is_from_react(self, symbol: Symbol) -> bool:
        files = declaration_files(symbol)
        for file in files:
            if file not in self._is_react_file:
                self._is_react_file[file] = is_react_typing(self._program, file)
        return bool(files) and all(map(self._is_react_file.get, files))

    def _is_declared_here(self, symbol: Symbol) -> bool:
        files = declaration_files(symbol)
        return not files or any(not is_installed(file) and not self._is_react_file[file] for file in files)

    def _deprecated(self, props: dict[str, list[Symbol]]) -> dict[str, str]:
        """A prop is deprecated if it is so in each set of props that declares it."""
        every = (symbol for found in props.values() for symbol in found)
        unknown = {_place(symbol): symbol for symbol in every if _place(symbol) not in self._reasons}
        for place, doc in zip(unknown, self._program.docs(list(unknown.values())), strict=True):
            self._reasons[place] = doc.first("deprecated")
        deprecated = {}
        for name, found in props.items():
            if any(self._reasons[_place(symbol)] is not None for symbol in found):
                reasons = [self._reasons[_place(symbol)] for symbol in self._settable(found)]
                if reasons and reasons[0] is not None and None not in reasons:
                    deprecated[name] = reasons[0]
        return deprecated

    def _settable(self, symbols: list[Symbol]) -> list[Symbol]:
        """Leaves out such as `size?: never`, by which one set of props only refuses a prop of another."""
        types = self._program.types_of(symbols)
        return [symbol for symbol, type_ in zip(symbols, types, strict=True) if self._program.alternatives(type_)]

    def _texts(self) -> list[str]:
        return [f"type {type_['id']}" for type_ in self._types]

    def _describe(self, type_: Type, is_open: bool) -> list[tuple[str, Any]]:
        return [] if has(type_, TypeFlag.OBJECT) else super()._describe(type_, is_open)

    def _intersection(self, type_: Type, is_open: bool) -> list[tuple[str, Any]]:
        parts = [part for part in self._program.parts(type_) if not has(part, TypeFlag.OBJECT)]
        return self._alternative(parts[0], is_open) if len(parts) == 1 else []


def _place(symbol: Symbol) -> str:
    return " ".join(symbol.get("declarations", ()))
