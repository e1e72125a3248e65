"""The shapes of the project's own named types that a component's props mention."""

import re
from collections import deque

from storyd.analysis.components.model import AliasType, EnumType, InterfaceType, NamedType, TypeField
from storyd.workspace.compiler.program import Program, Symbol, Type, TypeFlag, declaration_files, has, is_optional
from storyd.workspace.compiler.type_text import written
from storyd.workspace.compiler.variants import MOST_INHERITED_SHOWN, Inheritance, is_react_typing
from storyd.workspace.resolve import is_installed

_MOST_TYPES = 24
_MOST_VISITS = 400
_MAX_DEPTH = 3
_COMPOSITE = TypeFlag.OBJECT | TypeFlag.UNION | TypeFlag.INTERSECTION


def named_types(
    program: Program,
    inheritance: Inheritance,
    roots: list[Type],
    shown: str,
    known: dict[str, NamedType],
    *,
    with_installed: bool = False,
) -> dict[str, NamedType]:
    """Finds the project's types that `roots` lead to and that the text `shown` mentions, nearest first.

    They are added to `known`, whose names are not spelt out again. `with_installed` adds libraries' types.
    """
    found = dict(known)
    known_names = {name.partition("<")[0] for name in known}
    shown = " ".join([shown, *map(_mentions, known.values())])
    pending = deque((root, 0) for root in roots)
    seen: set[int] = set()
    while pending and len(found) < _MOST_TYPES and len(seen) < _MOST_VISITS:
        type_, depth = pending.popleft()
        if type_["id"] in seen or not _is_composite(type_):
            continue
        seen.add(type_["id"])
        symbol, inner = program.name_symbol(type_), _arguments(program, type_)
        if symbol is None:
            inner += _components(program, inheritance, type_)
        elif (
            depth < _MAX_DEPTH
            and symbol["name"] not in known_names
            and _is_wanted(program, symbol, shown, with_installed=with_installed)
        ):
            name = written(program, [type_])
            if name not in found:
                found[name] = _shape(program, inheritance, type_)
                shown += f" {_mentions(found[name])}"
                pending.extend((part, depth + 1) for part in _components(program, inheritance, type_))
        pending.extend((part, depth) for part in inner)
    return found


def _is_composite(type_: Type) -> bool:
    return has(type_, _COMPOSITE) and not has(type_, TypeFlag.BOOLEAN)


def _arguments(program: Program, type_: Type) -> list[Type]:
    is_generic_alias = "aliasTypeArguments" in type_
    of_alias = program.ask("getAliasTypeArgumentsOfType", objectId=type_["id"]) if is_generic_alias else []
    return [*of_alias, *program.type_arguments(type_)]


def _is_wanted(program: Program, symbol: Symbol, shown: str, *, with_installed: bool) -> bool:
    if not re.search(rf"(?<![\w$]){re.escape(symbol['name'])}(?![\w$])", shown):
        return False
    files = declaration_files(symbol)
    if with_installed:
        return not any(is_react_typing(program, file) for file in files)
    return all(_is_project_file(program, file) for file in files)


def _mentions(shape: NamedType) -> str:
    """Gives the text in which a named type may mention others."""
    if isinstance(shape, InterfaceType):
        return " ".join(member.type for member in shape.members)
    return shape.type if isinstance(shape, AliasType) else ""


def _is_project_file(program: Program, file: str) -> bool:
    return not is_installed(file) and not file.startswith(program.library)


def _components(program: Program, inheritance: Inheritance, type_: Type) -> list[Type]:
    if has(type_, TypeFlag.UNION):
        # The union as it was written still has the names that flattening it loses.
        origin = program.ask("getOriginOfType", objectId=type_["id"]) if "origin" in type_ else type_
        return program.parts(origin) if has(origin, TypeFlag.UNION | TypeFlag.INTERSECTION) else []
    parameters = [item for signature in program.signatures(type_)[:1] for item in program.parameter_types(signature, 4)]
    own = [symbol for symbol in program.properties(type_) if not inheritance.is_inherited(symbol)]
    return [*(program.parts(type_) if has(type_, TypeFlag.INTERSECTION) else ()), *parameters, *program.types_of(own)]


def _shape(program: Program, inheritance: Inheritance, type_: Type) -> NamedType:
    is_record = (
        not has(type_, TypeFlag.UNION)
        and not program.signatures(type_)
        and not program.ask("isArrayLikeType", type=type_["id"])
    )
    every = program.properties(type_) if is_record else []
    own = [symbol for symbol in every if not inheritance.is_inherited(symbol)]
    if len(every) - len(own) <= MOST_INHERITED_SHOWN:
        own = every
    if not own:
        if has(type_, TypeFlag.ENUM_LITERAL):
            values = {
                written(program, [member]).rpartition(".")[2]: member.get("value") for member in program.members(type_)
            }
            return EnumType(values)
        return AliasType(written(program, [type_], expand=True))
    types = program.types_of(own)
    # Printing them together takes one round trip.
    program.printed(types)
    members = tuple(
        TypeField(symbol["name"], not is_optional(symbol), written(program, [member]), doc.description)
        for symbol, member, doc in zip(own, types, program.docs(own), strict=True)
    )
    return InterfaceType(members, inherited_count=len(every) - len(own))
