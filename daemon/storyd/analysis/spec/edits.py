"""A person's edits to a spec. Each can be undone, and carried over to a version that someone else has changed."""

from copy import deepcopy
from typing import Any, Literal

from attrs import evolve, frozen

from storyd.analysis.json_text import JsonPath, pointer
from storyd.analysis.schema import param
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.matching import GIVEN_ID, match_nodes
from storyd.analysis.spec.nodes import is_index_of
from storyd.analysis.spec.outline import is_expression, nodes_of, roots_of
from storyd.analysis.spec.patch import Unresolvable, apply_patch, pointer_steps

# An edit makes these when it needs them, and drops them when it leaves them empty.
_HOLDERS = {"options": dict, "style": dict, "imports": dict, "children": list}
_UNSET = object()


@frozen
class Edit:
    action: Literal["set", "insert", "remove", "move"] = param("What to do. `insert` adds to a list.")
    path: str = param("A JSON pointer.")
    value: Any = param("What `set` and `insert` put there.", default=None)
    to: str = param("For `move`: a place in a list, as that is before the move.", default="")


@frozen
class Applied:
    """`path` is where the last edit's value is now. `undo` holds the edits that bring back what there was."""

    spec: Any
    path: str
    undo: list[Edit]


class Crossed(Exception):
    """Someone else has changed or removed what an edit is about. If it `can_be_forced`, that is still there."""

    def __init__(self, message: str, *, can_be_forced: bool = False) -> None:
        super().__init__(message)
        self.can_be_forced = can_be_forced


def _parsed(spec: object, text: str) -> JsonPath:
    """Gives a pointer's steps, with those into lists as numbers. Only the holders above may be missing on the way."""
    path: JsonPath = ()
    for step in pointer_steps(text):
        holder = _at(spec, path)
        if holder is _UNSET and path[-1] in _HOLDERS:
            holder = _HOLDERS[str(path[-1])]()
        if isinstance(holder, list) and (step == str(len(holder)) or is_index_of(holder, step)):
            path += (int(step),)
        elif isinstance(holder, dict):
            path += (step,)
        else:
            raise Unresolvable(f"There is nothing at {quote(text)}.")
    if not path:
        raise Unresolvable("An edit is about a part of the spec, and not all of it.")
    return path


def _at(value: Any, path: JsonPath) -> Any:
    for step in path:
        is_there = step in value if isinstance(value, dict) else is_index_of(value, str(step))
        if not is_there:
            return _UNSET
        value = value[step]
    return value


def _shifted(path: JsonPath, place: JsonPath, by: int) -> JsonPath:
    """Gives a path as it is once an item has come into a list at `place` (by 1), or has left it (by -1)."""
    depth = len(place) - 1
    if len(path) <= depth or path[:depth] != place[:depth] or int(path[depth]) < int(place[depth]) + (by < 0):
        return path
    return (*path[:depth], int(path[depth]) + by, *path[depth + 1 :])


def _put(spec: Any, path: JsonPath, value: object) -> Any:
    missing = [path[:end] for end in range(1, len(path)) if _at(spec, path[:end]) is _UNSET]
    holders = [{"op": "add", "path": pointer(place), "value": _HOLDERS[str(place[-1])]()} for place in missing]
    return apply_patch(spec, [*holders, {"op": "add", "path": pointer(path), "value": deepcopy(value)}])


def _drop(spec: Any, path: JsonPath) -> Any:
    spec = apply_patch(spec, [{"op": "remove", "path": pointer(path)}])
    is_left_empty = len(path) > 1 and path[-2] in _HOLDERS and not _at(spec, path[:-1])
    return _drop(spec, path[:-1]) if is_left_empty else spec


def _in_list(path: JsonPath) -> JsonPath:
    if not isinstance(path[-1], int):
        raise Unresolvable(f"{quote(pointer(path))} is no place in a list.")
    return path


def _apply(spec: Any, edit: Edit) -> Applied:
    path = _parsed(spec, edit.path)
    old = _at(spec, path)
    if edit.action == "insert":
        return Applied(_put(spec, _in_list(path), edit.value), edit.path, [Edit("remove", edit.path)])
    if edit.action == "set" and old is _UNSET:
        return Applied(_put(spec, path, edit.value), edit.path, [Edit("remove", edit.path)])
    if edit.action == "set":
        spec = apply_patch(spec, [{"op": "replace", "path": edit.path, "value": deepcopy(edit.value)}])
        return Applied(spec, edit.path, [Edit("set", edit.path, old)])
    if edit.action == "remove":
        undo = Edit("insert" if isinstance(path[-1], int) else "set", edit.path, old)
        return Applied(spec, edit.path, []) if old is _UNSET else Applied(_drop(spec, path), edit.path, [undo])
    to = _in_list(_parsed(spec, edit.to))
    if old is _UNSET or to[:-1][: len(path)] == _in_list(path):
        raise Unresolvable("A node cannot be moved into itself.")
    to = _shifted(to, path, -1)
    back = Edit("move", pointer(to), to=pointer(_shifted(path, to, 1)))
    return Applied(_put(_drop(spec, path), to, old), pointer(to), [back])


def _comparable(value: object) -> object:
    """Leaves out the ids that notes have brought."""
    if isinstance(value, dict):
        given = isinstance(id := value.get("id"), str) and GIVEN_ID.fullmatch(id)
        return {key: _comparable(item) for key, item in value.items() if not (given and key == "id")}
    return list(map(_comparable, value)) if isinstance(value, list) else value


class _Carrier:
    """Leads from the places of the version that a person saw to those of the present one."""

    def __init__(self, seen: object, present: object) -> None:
        self._seen, self._present = seen, present
        roots = {(path[0], root.get("id", path[1])): path for path, root in roots_of(present)}
        self._now: dict[JsonPath, JsonPath | None] = {path: None for path, _, _ in nodes_of(seen)}
        self._now |= {path: roots.get((path[0], root.get("id", path[1]))) for path, root in roots_of(seen)}
        self._now |= match_nodes(seen, present)

    def path(self, path: JsonPath) -> JsonPath | None:
        if not path or path in self._now:
            return self._now.get(path, ())
        holder, step = self.path(path[:-1]), path[-1]
        if holder is None or isinstance(step, str):
            return None if holder is None else (*holder, step)
        # A text or an expression is known by what it says, or else by its place.
        then, now = ([_gist(item) for item in _items(*at)] for at in ((self._seen, path[:-1]), (self._present, holder)))
        if step >= len(then):
            return None
        twins = [index for index, item in enumerate(now) if item == then[step]]
        if twins and len(twins) == then.count(then[step]):
            return (*holder, twins[then[:step].count(then[step])])
        return (*holder, step) if len(then) == len(now) else None

    def gap(self, path: JsonPath) -> JsonPath | None:
        """Gives the place after the nearest earlier sibling that is still in that list."""
        holder = self.path(path[:-1])
        if holder is None:
            return None
        for index in reversed(range(int(path[-1]))):
            sibling = self.path((*path[:-1], index))
            if sibling is not None and sibling[:-1] == holder:
                return (*holder, int(sibling[-1]) + 1)
        return (*holder, 0)


def _items(spec: object, path: JsonPath) -> list[object]:
    return found if isinstance(found := _at(spec, path), list) else []


def _gist(item: object) -> object:
    return {"$": item["$"]} if is_expression(item) else item


def _carried(edit: Edit, seen: object, present: object, *, is_forced: bool) -> Edit:
    carrier, path = _Carrier(seen, present), _parsed(seen, edit.path)
    now = carrier.gap(_in_list(path)) if edit.action == "insert" else carrier.path(path)
    to = carrier.gap(_in_list(_parsed(seen, edit.to))) if edit.action == "move" else ()
    if now is None or to is None:
        raise Crossed("Someone else has removed or replaced that layer meanwhile.")
    theirs = _at(present, now)
    wanted = edit.value if edit.action == "set" else _UNSET
    is_untouched = _comparable(theirs) in (_comparable(_at(seen, path)), wanted)
    if edit.action in ("set", "remove") and not (is_untouched or is_forced):
        outcome = "" if theirs is _UNSET or isinstance(theirs, dict | list) else f" to {quote(theirs)}"
        raise Crossed(f"Someone else has changed this{outcome} meanwhile.", can_be_forced=True)
    return evolve(edit, path=pointer(now), to=pointer(to))


def apply_edits(edits: list[Edit], present: Any, seen: Any = None, *, is_forced: bool = False) -> Applied:
    """Edits `present` itself, and `seen` too if the edits were made to that. Raises Unresolvable or Crossed."""
    applied = Applied(present, "", [])
    for edit in edits:
        carried = edit if seen is None else _carried(edit, seen, applied.spec, is_forced=is_forced)
        seen = seen and _apply(seen, edit).spec
        step = _apply(applied.spec, carried)
        applied = evolve(step, undo=[*step.undo, *applied.undo])
    return applied


def carried_path(seen: object, path: str, present: object) -> str | None:
    """Gives the place in `present` of what was at a pointer in `seen`. None if that is gone or in doubt."""
    try:
        found = _Carrier(seen, present).path(_parsed(seen, path))
    except Unresolvable:
        return None
    return None if found is None else pointer(found)
