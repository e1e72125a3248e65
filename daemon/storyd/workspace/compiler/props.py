"""A component's props, from the compiler, as plain JSON."""

from collections import Counter
from collections.abc import Set
from typing import Any

from storyd.workspace.compiler.missing_imports import missing_imports
from storyd.workspace.compiler.named_types import named_types
from storyd.workspace.compiler.probe import Probe, Target, examine
from storyd.workspace.compiler.program import Symbol, Type, TypeFlag, declaration_files, has, is_optional
from storyd.workspace.compiler.type_text import describe_type, join_union, type_parameters, written
from storyd.workspace.compiler.variants import (
    MOST_INHERITED_SHOWN,
    Inheritance,
    Variant,
    accepted_props,
    is_react_typing,
)
from storyd.workspace.resolve import is_installed
from storyd.workspace.snapshot import Snapshot, query

_NOT_PROPS = ("key", "ref")
_MOST_MEMBERS = 60


@query
def compiled_props(snapshot: Snapshot, target: Target) -> dict[str, Any]:
    """Raises a StorydError if the compiler is not to be had. Paths in the result are absolute."""
    return examine(snapshot, target, "props", _read_component)


def _read_component(probe: Probe) -> dict[str, Any]:
    reader, program = PropsReader(probe), probe.program
    result = reader.read(probe.type) | {"missingImports": missing_imports(probe)}
    imported = program.name_in(probe.path, "imported") if len(probe.target.names) == 1 else None
    if imported is not None:
        result["description"], result["tags"] = program.docs([program.alias_target(imported)])[0]
    named = [symbol for symbol in program.properties(probe.type) if symbol["name"][0].isupper()][:_MOST_MEMBERS]
    result["members"] = {}
    for symbol, type_, doc in zip(named, program.types_of(named), program.docs(named), strict=True):
        member = reader.read(type_) if has(type_, TypeFlag.OBJECT | TypeFlag.INTERSECTION | TypeFlag.UNION) else None
        if member is not None and member["problem"] != "not-callable":
            result["members"][symbol["name"]] = member | {"description": doc[0], "tags": doc[1]}
    return result


class PropsReader:
    def __init__(self, probe: Probe, named: Set[str] = frozenset()) -> None:
        """The props in `named` are shown even where they are inherited."""
        self._named = named
        self._probe = probe
        self._program = probe.program
        self._inheritance = Inheritance(probe.program)

    def read(self, component: Type) -> dict[str, Any]:
        accepted = accepted_props(self._probe, component)
        variants = accepted.variants
        by_name: dict[str, list[Symbol]] = {}
        for variant in variants:
            for name, symbol in variant.props.items():
                by_name.setdefault(name, []).append(symbol)

        def is_required(name: str) -> bool:
            return len(by_name[name]) == len(variants) and not any(map(is_optional, by_name[name]))

        inherited = {
            name: symbols[0] for name, symbols in by_name.items() if all(map(self._inheritance.is_inherited, symbols))
        }
        are_few = len(inherited.keys() - _NOT_PROPS) <= MOST_INHERITED_SHOWN
        hidden = {
            name: symbol
            for name, symbol in inherited.items()
            if name not in self._named and (name in _NOT_PROPS or not (are_few or is_required(name)))
        }
        shown = {name: symbols for name, symbols in by_name.items() if name not in hidden}

        every = list({symbol["reference"]["id"]: symbol for symbols in shown.values() for symbol in symbols}.values())
        ids = [symbol["reference"]["id"] for symbol in every]
        types = dict(zip(ids, self._program.types_of(every), strict=True))
        docs = dict(zip(ids, self._program.docs(every), strict=True))
        self._program.printed(list(types.values()))
        props = {}
        for name, symbols in shown.items():
            own_ids = [symbol["reference"]["id"] for symbol in symbols]
            described = describe_type(self._program, [types[number] for number in own_ids])
            if described is not None:
                props[name] = {
                    "name": name,
                    "required": is_required(name),
                    "type": described,
                    "description": next((docs[number][0] for number in own_ids if docs[number][0]), ""),
                    "tags": self._tags(
                        [docs[number][1] for number in own_ids if self._program.alternatives(types[number])]
                    ),
                    **self._origin(symbols),
                }
        text = " ".join(str(prop["type"].get("value") or prop["type"]["name"]) for prop in props.values())
        return {
            "problem": accepted.problem,
            "isCut": accepted.is_cut,
            "props": props,
            "hiddenProps": self._folded(list(hidden.values()), by_name.keys()),
            # A generic's unfixed `Omit` has index signatures that its users never see.
            "indexSignatures": {} if accepted.generic else self._index_signatures(variants),
            "typeParams": type_parameters(self._program, accepted.generic) if accepted.generic else "",
            "combinations": self._combinations(variants, props, types),
            "types": named_types(self._program, self._inheritance, list(types.values()), text),
        }

    @staticmethod
    def _tags(per_variant: list[dict[str, list[str]]]) -> dict[str, list[str]]:
        merged = {name: values for tags in reversed(per_variant) for name, values in tags.items()}
        if "deprecated" in merged and not all("deprecated" in tags for tags in per_variant):
            merged["partlyDeprecated"] = merged.pop("deprecated")
        return merged

    def _origin(self, symbols: list[Symbol]) -> dict[str, Any]:
        """Where a prop is declared, preferring the project's own declaration to a dependency's."""
        places = [(symbol, index, file) for symbol in symbols for index, file in enumerate(declaration_files(symbol))]
        places.sort(key=lambda place: (is_react_typing(self._program, place[2]), is_installed(place[2])))
        if not places:
            return {}
        symbol, index, file = places[0]
        parent = self._inheritance.parent(symbol)
        is_named = parent is not None and parent["name"][0].isalpha()
        origin = {
            "file": self._probe.target.file if file == self._probe.path else file,
            "parent": parent["name"] if parent and is_named else None,
        }
        if is_installed(file) or file.startswith(self._program.library):
            return origin
        return origin | {"position": list(self._program.position(symbol, index, self._probe.text_of(file)))}

    def _index_signatures(self, variants: list[Variant]) -> dict[str, str]:
        found = self._program.ask_each("getIndexInfosOfType", ({"type": variant.type["id"]} for variant in variants))
        infos = [info for listed in found for info in listed or () if not has(info["valueType"], TypeFlag.ANY)]
        return {
            written(self._program, [info["keyType"]]): written(self._program, [info["valueType"]]) for info in infos
        }

    def _folded(self, hidden: list[Symbol], accepted: Set[str]) -> list[dict[str, Any]]:
        if all(symbol["name"] in _NOT_PROPS for symbol in hidden):
            return []
        counts: dict[str, Counter[str]] = {}
        interfaces: dict[str, dict[str, Symbol]] = {}
        for symbol, parent in zip(hidden, self._inheritance.parents(hidden), strict=True):
            file, name = declaration_files(symbol)[0], "HTMLAttributes"
            if parent is not None and parent["name"][0].isalpha():
                name = parent["name"]
                interfaces.setdefault(file, {})[name] = parent
            counts.setdefault(file, Counter())[name] += 1
        folded = []
        for file, names in counts.items():
            declared = (
                name for parent in interfaces.get(file, {}).values() for name in self._program.member_names(parent)
            )
            omitted = sorted(set(declared) - set(accepted) - set(_NOT_PROPS))
            group = {"fileName": file, "types": [name for name, _ in names.most_common()], "count": names.total()}
            folded.append(group | ({"omitted": omitted} if omitted else {}))
        return folded

    def _combinations(
        self, variants: list[Variant], props: dict[str, Any], types: dict[int, Type]
    ) -> list[dict[str, Any]]:
        """For each variant, the props in which variants differ: {name: {type, required}}, or None where it has none."""

        def form(variant: Variant, name: str) -> tuple[str, bool] | None:
            symbol = variant.props.get(name)
            type_ = types[symbol["reference"]["id"]] if symbol else None
            options = self._program.alternatives(type_) if type_ else []
            if symbol is None or type_ is None or not options:
                return None
            are_literal = len(options) <= 8 and all(
                has(item, TypeFlag.LITERAL | TypeFlag.BOOLEAN_LITERAL | TypeFlag.NULL) for item in options
            )
            options.sort(key=lambda option: has(option, TypeFlag.NULL))
            text = join_union(self._program.printed(options)) if are_literal else written(self._program, [type_])
            return text, not is_optional(symbol)

        if len(variants) < 2:
            return []
        forms = {name: [form(variant, name) for variant in variants] for name in props}
        differing = {name: column for name, column in forms.items() if len(set(column)) > 1}
        # One optional prop that some variants lack rules nothing out.
        if len(differing) == 1 and not any(cell and cell[1] for column in differing.values() for cell in column):
            return []
        rows = list(dict.fromkeys(zip(*differing.values(), strict=True)))
        return [
            {name: cell and {"type": cell[0], "required": cell[1]} for name, cell in zip(differing, row, strict=True)}
            for row in rows
        ]
