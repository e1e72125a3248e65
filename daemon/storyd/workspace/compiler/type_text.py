"""Types as text."""

import json
import re
from typing import Any

from storyd.workspace.compiler.program import Program, Signature, Type, TypeFlag, has, is_unresolved

_IMPORT_PREFIX = re.compile(r'import\("[^"]*"(?:, \{[^)]*\})?\)\.')
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|`[^`]*`|=>|[()<>\[\]{}|]""")


def split_union(text: str) -> list[str]:
    members, depth, start = [], 0, 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "(<[{") - (token[0] in ")>]}")
        if token[0] == "=>" and depth == 0:
            return [f"({text})"]
        if token[0] == "|" and depth == 0:
            members.append(text[start : token.start()].strip())
            start = token.end()
    return [*members, text[start:].strip()]


def join_union(members: list[str]) -> str:
    distinct = list(dict.fromkeys(members))
    if "boolean" in distinct or {"true", "false"} <= set(distinct):
        distinct = list(dict.fromkeys("boolean" if member in ("true", "false") else member for member in distinct))
    if len(distinct) == 1 and distinct[0].startswith("(") and split_union(distinct[0][1:-1]) == distinct:
        return distinct[0][1:-1]
    return " | ".join(distinct) or "undefined"


def written(program: Program, types: list[Type], *, expand: bool = False) -> str:
    """The union of some types as their authors name them, without the `undefined` of an optional prop."""
    texts = [_IMPORT_PREFIX.sub("", text) for text in program.printed(types, expand=expand)]
    return join_union(
        [member for text in texts for member in split_union(text) if member not in ("undefined", "never")]
    )


def describe_type(program: Program, types: list[Type]) -> dict[str, Any] | None:
    """A prop's type as Storybook's manifests have it. None if the prop can have no value, as with `x?: never`."""
    options = list({option["id"]: option for type_ in types for option in program.alternatives(type_)}.values())
    if not options:
        return None
    raw = written(program, types)
    described: dict[str, Any] = {"name": raw}
    if any(has(option, TypeFlag.LITERAL) for option in options):
        options.sort(key=lambda option: has(option, TypeFlag.NULL))
        values: dict[str, dict[str, str]] = {}
        for option in options:
            if has(option, TypeFlag.LITERAL):
                value = json.dumps(option["value"], ensure_ascii=False)
                if not has(option, TypeFlag.ENUM_LITERAL):
                    values[value] = {"value": value}
                elif value not in values:
                    values[value] = {"value": value, "member": written(program, [option])}
            else:
                value = split_union(written(program, [option]))[0]
                values[value] = {"value": value}
        described = {"name": "enum", "raw": raw, "value": list(values.values())}
    if any(map(is_unresolved, options)):
        described["unresolved"] = True
    return described


def type_parameters(program: Program, signature: Signature) -> str:
    declared = []
    for parameter in program.ask("getTypeParametersOfSignature", objectId=signature["id"]) or ():
        text = written(program, [parameter])
        for keyword, method in (("extends", "getConstraintOfTypeParameter"), ("=", "getDefaultFromTypeParameter")):
            if found := program.ask(method, objectId=parameter["id"]):
                text += f" {keyword} {written(program, [found])}"
        declared.append(text)
    return ", ".join(declared)
