"""Values as plain data, which holds no syntax tree and so may be kept and compared."""

from typing import TypeAlias

from attrs import Factory, frozen

from storyd.analysis.diagnostics import Span
from storyd.analysis.evaluation.evaluate import call, evaluate, exported, record
from storyd.analysis.evaluation.exports import commonjs_exports
from storyd.analysis.evaluation.values import SPREAD, UNDEFINED, UNKNOWN, Expr, File, Record, Value, is_function
from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, text

# The key under which an object records a spread that could not be read.
UNKNOWN_KEYS = "\0"

_MOST_NESTING = 32
_LONGEST_CODE = 200


@frozen
class Computed:
    """A value that only running the code would tell. `code` is the start of what is written there."""

    path: str = ""
    span: Span = Factory(Span)
    code: str = ""


@frozen
class Regex:
    source: str
    flags: str = ""


Data: TypeAlias = "str | int | float | bool | Computed | Regex | list[Data] | dict[str, Data] | None"


def config_value(file: File) -> Value:
    """What a file configures: its default export, `module.exports`, or else its named exports.

    A config that is a function, as Vite allows, is called with arguments that are not known.
    """
    has_default = "default" in file.module.exports or commonjs_exports(file) is not None
    value = exported(file, "default") if has_default else record(file)
    if is_function(evaluate(value)):
        value = call(value, [UNKNOWN, UNKNOWN], is_awaited=True)
    return Expr(file, file.module.root) if value is UNKNOWN else value


def config_data(file: File) -> Data:
    value = config_value(file)
    return _data(value, value if isinstance(value, Expr) else Expr(file, file.module.root), ())


def plain_data(value: Value) -> Data:
    """Evaluates a value all the way down. `undefined` becomes None, and each part that stays unknown is Computed."""
    return _data(value, None, ())


def _data(value: Value, place: Expr | None, ancestors: tuple[Value, ...]) -> Data:
    """`place` is the nearest code, which a Computed points to."""
    found = evaluate(value)
    place = next((item for item in (found, value) if isinstance(item, Expr)), place)
    if found is None or found is UNDEFINED:
        return None
    if isinstance(found, str | int | float):
        return found
    is_circular = any(found is ancestor for ancestor in ancestors)
    if is_circular or len(ancestors) > _MOST_NESTING or not _may_go_on(place):
        return _computed(place)
    return _compound(found, place, (*ancestors, found))


def _may_go_on(place: Expr | None) -> bool:
    """Counts a step, since a few lines can describe a tree of any size."""
    if place is None:
        return True
    place.file.files.steps -= 1
    return place.file.files.steps >= 0


def _compound(found: Value, place: Expr | None, ancestors: tuple[Value, ...]) -> Data:
    if isinstance(found, list):
        return [_data(item, place, ancestors) for item in found]
    if isinstance(found, Record | File):
        return _object(record(found), place, ancestors)
    if isinstance(found, Expr) and found.node.type == "array":
        return _partial_list(found, ancestors)
    if isinstance(found, Expr) and found.node.type == "regex":
        return Regex(text(field(found.node, "pattern")), text(field(found.node, "flags")))
    return _computed(place)


def _object(found: Record, place: Expr | None, ancestors: tuple[Value, ...]) -> Data:
    members: dict[str, Data] = {}
    for key, value in found.members.items():
        if key.startswith(SPREAD):
            # It may replace any member before it.
            members = dict.fromkeys([*members, UNKNOWN_KEYS], _computed(value if isinstance(value, Expr) else place))
        else:
            members[key] = _data(value, found.origin or place, ancestors)
    return members


def _partial_list(array: Expr, ancestors: tuple[Value, ...]) -> Data:
    """An array with a spread that cannot be followed, which becomes one Computed item."""
    items: list[Data] = []
    for part in nodes.parts(array.node):
        is_spread = part.type == "spread_element"
        item = _data(array.at(nodes.first_part(part) if is_spread else part), array, ancestors)
        if not is_spread:
            items.append(item)
        else:
            items += item if isinstance(item, list) else [_computed(Expr(array.file, part))]
    return items


def _computed(place: Expr | None) -> Computed:
    if place is None:
        return Computed()
    return Computed(place.file.path, place.file.module.span(place.node), text(place.node)[:_LONGEST_CODE])


def lookup(data: Data, *keys: str) -> Data:
    """A nested member: None if it is surely absent, and Computed if it cannot be known."""
    for key in keys:
        if isinstance(data, Computed):
            return data
        if not isinstance(data, dict):
            return None
        data = data.get(key, data.get(UNKNOWN_KEYS))
    return data


def find_computed(data: Data) -> Computed | None:
    """The first part of some data that is not known."""
    if isinstance(data, Computed):
        return data
    children = list(data.values()) if isinstance(data, dict) else data
    return next(filter(None, map(find_computed, children)), None) if isinstance(children, list) else None
