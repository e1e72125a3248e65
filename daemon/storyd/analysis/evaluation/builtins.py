"""The functions of JavaScript and of packages whose results are known, by where they come from."""

from collections.abc import Callable
from functools import reduce

from storyd.analysis.evaluation.exports import commonjs_exports
from storyd.analysis.evaluation.factories import is_factory_call, is_factory_made, is_meta_call
from storyd.analysis.evaluation.functions import call
from storyd.analysis.evaluation.invocation import Invocation
from storyd.analysis.evaluation.node_builtins import node_call
from storyd.analysis.evaluation.objects import record
from storyd.analysis.evaluation.operators import joined
from storyd.analysis.evaluation.origins import GLOBAL, REQUIRE, Origin
from storyd.analysis.evaluation.steps import evaluate
from storyd.analysis.evaluation.values import (
    LONGEST_VALUE,
    UNDEFINED,
    UNKNOWN,
    Expr,
    Record,
    Value,
    as_string,
    is_function,
    is_primitive,
    truth_of,
)
from storyd.analysis.js import nodes

# Helpers that return their one argument. Many packages offer each, and Nuxt makes some of them global.
_TYPING_HELPERS = frozenset(
    {
        *("defineConfig", "defineProject", "defineMain", "definePreview", "__definePreview"),
        *("defineComponent", "defineNuxtComponent", "markRaw", "dedupeMixin", "dedupingMixin"),
    }
)


def builtin_call(origin: Origin, invocation: Invocation) -> Value:
    if origin.name in _TYPING_HELPERS and not origin.package.startswith((".", "/")):
        return _same(invocation)
    function = _FUNCTIONS.get(origin)
    return function(invocation) if function else node_call(origin, invocation)


def _same(invocation: Invocation) -> Value:
    return invocation.first if len(invocation.arguments) == 1 else UNKNOWN


def _required(invocation: Invocation) -> Value:
    specifier = evaluate(invocation.first)
    file = invocation.expr.file.imported(specifier) if isinstance(specifier, str) else None
    return UNKNOWN if file is None else commonjs_exports(file) or file


def _merged_configs(invocation: Invocation) -> Value:
    merged: Value = Record()
    for argument in invocation.arguments:
        merged = _deeply_merged(merged, record(argument), joins_lists=True)
    return merged


def _deeply_merged(earlier: Value, later: Value, *, joins_lists: bool, levels: int = 8) -> Value:
    """Merges objects member by member. Any other later value replaces the earlier one."""
    old, new = evaluate(earlier), evaluate(later)
    if new is UNDEFINED:
        return earlier
    if joins_lists and isinstance(old, list) and isinstance(new, list):
        return old + new
    if not (levels and isinstance(old, Record) and isinstance(new, Record)):
        return later
    members = old.merged(new).members
    for key in old.named.keys() & new.named.keys():
        members[key] = _deeply_merged(old.get(key), new.get(key), joins_lists=joins_lists, levels=levels - 1)
    return Record(members)


def _assigned(invocation: Invocation) -> Value:
    target = evaluate(invocation.first)
    start = Record({}, target) if isinstance(target, Expr) and is_function(target) else record(target)
    return reduce(Record.merged, map(record, invocation.arguments[1:]), start)


def _listed(pick: Callable[[str, Value], Value]) -> Callable[[Invocation], Value]:
    def listed(invocation: Invocation) -> Value:
        found = record(invocation.first)
        return UNKNOWN if found.unread else [pick(key, value) for key, value in found.members.items()]

    return listed


def _from_entries(invocation: Invocation) -> Value:
    entries = evaluate(invocation.first)
    if not isinstance(entries, list):
        return UNKNOWN
    members: dict[str, Value] = {}
    for entry in map(evaluate, entries):
        match entry:
            case [key, value] if is_primitive(name := evaluate(key)):
                members[as_string(name)] = value
            case _:
                return UNKNOWN
    return Record(members)


_FUNCTIONS: dict[Origin, Callable[[Invocation], Value]] = {
    REQUIRE: _required,
    Origin(GLOBAL, "Object.freeze"): _same,
    Origin(GLOBAL, "Object.seal"): _same,
    Origin(GLOBAL, "Object.assign"): _assigned,
    Origin(GLOBAL, "Object.keys"): _listed(lambda key, value: key),
    Origin(GLOBAL, "Object.values"): _listed(lambda key, value: value),
    Origin(GLOBAL, "Object.entries"): _listed(lambda key, value: [key, value]),
    Origin(GLOBAL, "Object.fromEntries"): _from_entries,
    Origin(GLOBAL, "Vue.extend"): _same,
    Origin("vue", "extend"): _same,
    Origin("vite", "mergeConfig"): _merged_configs,
    Origin("vitest/config", "mergeConfig"): _merged_configs,
    Origin("@rsbuild/core", "mergeRsbuildConfig"): _merged_configs,
    Origin("webpack-merge", "merge"): _merged_configs,
}


def string_method(owner: str, name: str, invocation: Invocation) -> Value:
    match name, invocation.strings():
        case "trim", []:
            return owner.strip()
        case "toLowerCase", []:
            return owner.lower()
        case "toUpperCase", []:
            return owner.upper()
        case "includes", [part]:
            return part in owner
        case "startsWith", [part]:
            return owner.startswith(part)
        case "split", [separator] if separator:
            return [*owner.split(separator)]
        case "replace", [old, new] if "$" not in new and len(owner + new) < LONGEST_VALUE:
            return owner.replace(old, new, 1)
    return UNKNOWN


def list_method(owner: list[Value], name: str, invocation: Invocation) -> Value:
    match name:
        case "map":
            return _mapped(owner, invocation)
        case "flatMap":
            mapped = _mapped(owner, invocation)
            return _flattened(mapped, invocation) if isinstance(mapped, list) else UNKNOWN
        case "concat":
            return _flattened([owner, *invocation.arguments], invocation)
        case "filter":
            return _filtered(owner, invocation)
        case "join":
            separator = evaluate(invocation.first) if invocation.arguments else ","
            return joined(map(evaluate, owner), separator) if isinstance(separator, str) else UNKNOWN
    return UNKNOWN


def _mapped(items: list[Value], invocation: Invocation) -> Value:
    mapped = [call(invocation.first, [item, index]) for index, item in enumerate(items)]
    return UNKNOWN if any(item is UNKNOWN for item in mapped) else mapped


def _filtered(items: list[Value], invocation: Invocation) -> Value:
    is_boolean = isinstance(invocation.first, Expr) and invocation.first.node.text == b"Boolean"
    tests = items if is_boolean else _mapped(items, invocation)
    if not isinstance(tests, list):
        return UNKNOWN
    kept = [truth_of(evaluate(test)) for test in tests]
    return UNKNOWN if None in kept else [item for item, is_kept in zip(items, kept, strict=True) if is_kept]


def _flattened(items: list[Value], invocation: Invocation) -> Value:
    flat: list[Value] = []
    for item in items:
        found = evaluate(item)
        # What cannot be evaluated may be a list of any length.
        if truth_of(found) is None or len(flat) > LONGEST_VALUE:
            return UNKNOWN
        flat += found if isinstance(found, list) else [item]
    return flat


def factory_call(owner: Value, invocation: Invocation) -> Value:
    """The annotations that a factory is given, or UNKNOWN for any other call."""
    node = invocation.expr.node
    if not (is_factory_call(node) or is_meta_call(node)):
        return UNKNOWN
    if is_function(evaluate(invocation.first)):
        return Record({"render": invocation.first}, invocation.expr)
    own = record(invocation.first)
    if nodes.called_name(node) != "extend":
        return Record(own.members, invocation.expr)
    if not isinstance(owner, Record) or not is_factory_made(owner):
        return UNKNOWN
    members = owner.merged(own).members
    members["args"] = record(owner.get("args")).merged(record(own.get("args")))
    for key in members.keys() & {"argTypes", "parameters", "decorators"}:
        members[key] = _deeply_merged(owner.get(key), own.get(key), joins_lists=key == "decorators")
    return Record(members, invocation.expr)
