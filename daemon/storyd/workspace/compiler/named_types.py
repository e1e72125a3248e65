"""The shapes of the project's own named types that a component's props mention."""

import re
from collections import deque
from typing import Any

from storyd.workspace.compiler.program import Program, Type, TypeFlag, declaration_files, has, is_optional
from storyd.workspace.compiler.type_text import written
from storyd.workspace.compiler.variants import MOST_INHERITED_SHOWN, Inheritance
from storyd.workspace.resolve import is_installed

_MOST_TYPES = 24
_MOST_VISITS = 400
_MAX_DEPTH = 3
_COMPOSITE = TypeFlag.OBJECT | TypeFlag.UNION | TypeFlag.INTERSECTION


def named_types(program: Program, inheritance: Inheritance, roots: list[Type], shown: str) -> dict[str, dict[str, Any]]:
    """Each type by name, nearest first, as `members` or as a `type`. `shown` is the text that mentions them."""
    found: dict[str, dict[str, Any]] = {}
    pending = deque((root, 0) for root in roots)
    seen: set[int] = set()
    while pending and len(found) < _MOST_TYPES and len(seen) < _MOST_VISITS:
        type_, depth = pending.popleft()
        if type_["id"] in seen or not has(type_, _COMPOSITE) or has(type_, TypeFlag.BOOLEAN):
            continue
        seen.add(type_["id"])
        symbol = program.name_symbol(type_)
        is_own = symbol is not None and all(_is_project_file(program, file) for file in declaration_files(symbol))
        inner = (
            program.ask("getAliasTypeArgumentsOfType", objectId=type_["id"]) if "aliasTypeArguments" in type_ else []
        )
        inner += program.type_arguments(type_)
        if symbol is None:
            inner += _components(program, inheritance, type_)
        elif is_own and depth < _MAX_DEPTH and re.search(rf"(?<![\w$]){re.escape(symbol['name'])}(?![\w$])", shown):
            name = written(program, [type_])
            if name not in found:
                found[name] = _shape(program, inheritance, type_)
                shown += f" {found[name]}"
                pending.extend((part, depth + 1) for part in _components(program, inheritance, type_))
        pending.extend((part, depth) for part in inner)
    return found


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


def _shape(program: Program, inheritance: Inheritance, type_: Type) -> dict[str, Any]:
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
            return {"enum": values}
        return {"type": written(program, [type_], expand=True)}
    members = [
        {
            "name": symbol["name"],
            "required": not is_optional(symbol),
            "type": written(program, [member]),
            "description": doc[0],
        }
        for symbol, member, doc in zip(own, program.types_of(own), program.docs(own), strict=True)
    ]
    return {"members": members, "inheritedCount": len(every) - len(own)}
