"""Types as text."""

import json
import re

from storyd.analysis.components.model import Choice, PropType
from storyd.workspace.compiler.program import Program, Signature, Type, TypeFlag, has, is_unresolved

_IMPORT_PREFIX = re.compile(r'import\("[^"]*"(?:, \{[^)]*\})?\)\.')
_SINGLE_VALUE = TypeFlag.LITERAL | TypeFlag.BOOLEAN_LITERAL | TypeFlag.UNDEFINED
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|`[^`]*`|=>|[()<>\[\]{}|]""")


def split_union(text: str) -> list[str]:
    members, depth, start = [], 0, 0
    for token in _TOKEN.finditer(text):
        if token[0] in "(<[{":
            depth += 1
        elif token[0] in ")>]}":
            depth -= 1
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


def describe_type(program: Program, types: list[Type], *, cuts_forms: bool = False) -> PropType | None:
    """Describes the union of some types. None if it has no value, as with `x?: never`.

    With `cuts_forms`, the compiler may cut a choice that is an object type. One can run to a megabyte.
    """
    alternatives = [option for type_ in types for option in program.alternatives(type_)]
    program.expect_members(alternatives)
    unbranded = (_unbranded(program, option) for option in alternatives)
    options = list({option["id"]: option for option in unbranded if not has(option, TypeFlag.ABSENT)}.values())
    if not options:
        return None
    has_literals = any(has(option, TypeFlag.LITERAL) for option in options)
    choices = _choices(program, options, cuts_forms=cuts_forms) if has_literals else ()
    return PropType(written(program, types), choices, is_unresolved=any(map(is_unresolved, options)))


def _unbranded(program: Program, option: Type) -> Type:
    """Gives the literal of a type such as `"a" & { __brand?: never }`, which is what a user writes."""
    parts = program.parts(option) if has(option, TypeFlag.INTERSECTION) else []
    return next((part for part in parts if has(part, _SINGLE_VALUE)), option)


def _choices(program: Program, options: list[Type], *, cuts_forms: bool) -> tuple[Choice, ...]:
    """Lists each value once, with `null` last. A plain literal wins over an enum's member of the same value."""
    forms = [option for option in options if has(option, TypeFlag.OBJECT)] if cuts_forms else []
    cut = dict(zip((form["id"] for form in forms), program.printed(forms, may_cut=True), strict=True))
    # Printing the others together takes one round trip.
    program.printed([option for option in options if option["id"] not in cut and not has(option, TypeFlag.LITERAL)])
    found: dict[str, Choice] = {}
    for option in sorted(options, key=lambda option: has(option, TypeFlag.NULL)):
        if has(option, TypeFlag.LITERAL):
            value = json.dumps(option["value"], ensure_ascii=False)
        elif option["id"] in cut:
            value = _IMPORT_PREFIX.sub("", cut[option["id"]])
        else:
            value = split_union(written(program, [option]))[0]
        if has(option, TypeFlag.LITERAL) and has(option, TypeFlag.ENUM_LITERAL):
            found.setdefault(value, Choice(value, written(program, [option])))
        else:
            found[value] = Choice(value)
    return tuple(found.values())


def type_parameters(program: Program, signature: Signature) -> str:
    declared = []
    for parameter in program.ask("getTypeParametersOfSignature", objectId=signature["id"]) or ():
        text = written(program, [parameter])
        for keyword, method in (("extends", "getConstraintOfTypeParameter"), ("=", "getDefaultFromTypeParameter")):
            if found := program.ask(method, objectId=parameter["id"]):
                text += f" {keyword} {written(program, [found])}"
        declared.append(text)
    return ", ".join(declared)
