"""JSON Patch (RFC 6902) and JSON Pointer (RFC 6901), with errors that say where. A path may also start at a node."""

from typing import Any

import jsonpatch
import orjson
from jsonpointer import JsonPointer, JsonPointerException

from storyd.analysis.json_text import JsonPath, pointer, too_deep
from storyd.analysis.spec.document import MAX_BYTES, too_large
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.nodes import is_index_of
from storyd.analysis.spec.outline import is_version_2, may_need_version_2, needed_version, nodes_of, with_needed_version
from storyd.analysis.suggest import closest, did_you_mean

_MEMBERS = {"add": "value", "replace": "value", "test": "value", "move": "from", "copy": "from", "remove": "path"}
_MOST_KEYS_LISTED = 30
_LONGEST_REASON = 500
_LONGEST_PATH = 200


class Unresolvable(Exception):
    """A pointer leads nowhere, or an operation cannot be applied."""


def pointer_steps(path: object) -> list[str]:
    if isinstance(path, str):
        try:
            return list(JsonPointer(path).parts)
        except JsonPointerException:
            pass
    raise Unresolvable(f'{quote(path)} is not a JSON pointer. One looks like "/pages/0/tree" or "#id/options".')


def node_path(spec: object, id: str) -> JsonPath:
    """Gives the path of the node with that id. Raises Unresolvable."""
    ids = []
    for path, node, _ in nodes_of(spec):
        if node.get("id") == id:
            return path
        if isinstance(other := node.get("id"), str):
            ids.append(other)
    hint = did_you_mean(closest(id, ids)) or f" There are: {', '.join(ids[:_MOST_KEYS_LISTED]) or 'none'}."
    raise Unresolvable(f"No node has the id {quote(id)}.{hint}")


def absolute(spec: object, path: str) -> str:
    """Gives the JSON pointer for a path that may start at a node, as `#row/options` does. Raises Unresolvable."""
    if not path.startswith("#"):
        return path
    id, slash, rest = path[1:].partition("/")
    return pointer(node_path(spec, id)) + slash + rest


def _with_pointers(spec: object, operation: Any) -> Any:
    """Resolves the paths that start at a node. To add to its options or children, it need not have any yet."""
    if not isinstance(operation, dict) or not isinstance(path := operation.get("path"), str):
        return operation
    if isinstance(operation.get("from"), str):
        operation = operation | {"from": absolute(spec, operation["from"])}
    if not path.startswith("#"):
        return operation
    if operation.get("op") == "move" and "from" in operation:
        # The target is looked for afterwards, since the removal may shift it.
        moved = _source(spec, operation | {"op": "remove", "path": operation["from"]})
        jsonpatch.apply_patch(spec, [{"op": "remove", "path": operation["from"]}], in_place=True)
        operation = {"op": "add", "value": moved}
    match path.split("/"):
        case [start, "options" | "children" as key, _] if operation.get("op") in ("add", "copy"):
            resolve(spec, absolute(spec, start)).setdefault(key, {} if key == "options" else [])
    return operation | {"path": absolute(spec, path)}


def _follow(value: Any, steps: list[str]) -> Any:
    for depth, step in enumerate(steps):
        if isinstance(value, dict) and step in value:
            value = value[step]
        elif is_index_of(value, step):
            value = value[int(step)]
        else:
            holder = pointer(tuple(steps[:depth])) or "The spec"
            raise Unresolvable(f"There is nothing at {pointer(tuple(steps[: depth + 1]))}. {holder} {_holds(value)}.")
    return value


def _holds(value: Any) -> str:
    if isinstance(value, dict):
        return f"has the keys: {', '.join(list(value)[:_MOST_KEYS_LISTED]) or 'none'}"
    return f"is a list of {len(value)}" if isinstance(value, list) else f"is {quote(value)}"


def resolve(value: Any, path: str) -> Any:
    """Gives the value at a pointer. Raises Unresolvable, which lists what there is instead."""
    return _follow(value, pointer_steps(path))


def _source(spec: Any, operation: Any) -> Any:
    """Checks what an operation needs, more strictly than the library, which would index into a string."""
    if not isinstance(operation, dict) or not isinstance(operation.get("op"), str) or operation["op"] not in _MEMBERS:
        raise Unresolvable(f'It must be an object whose "op" is one of: {", ".join(_MEMBERS)}.')
    kind = operation["op"]
    for member in ("path", _MEMBERS[kind]):
        if member not in operation:
            raise Unresolvable(f'It needs "{member}".')
    steps = pointer_steps(operation["path"])
    if kind in ("add", "copy"):
        holder = _follow(spec, steps[:-1])
        is_end = isinstance(holder, list) and steps[-1:] in (["-"], [str(len(holder))])
        if not (isinstance(holder, dict) or is_end):
            _follow(spec, steps)
    if kind == "add":
        return None
    return _follow(spec, pointer_steps(operation["from"]) if kind in ("move", "copy") else steps)


def apply_patch(spec: Any, operations: list[Any]) -> Any:
    """Applies the operations to `spec` itself, so give it a copy. Raises Unresolvable, or a SourceError for a limit.

    A spec of version 1 becomes version 2 if the result needs that.
    """
    if is_version_2(spec) or not may_need_version_2(operations):
        return _applied(spec, operations)
    needed_before = needed_version(spec)
    return with_needed_version(needed_before, _applied(spec, operations))


def _applied(spec: Any, operations: list[Any]) -> Any:
    copied = 0
    for index, given in enumerate(operations):
        source = None
        try:
            operation = _with_pointers(spec, given)
            source = _source(spec, operation)
            # A few dozen copies, each of the last, would fill the memory.
            copied += len(orjson.dumps(source)) if operation["op"] == "copy" else 0
            if copied > MAX_BYTES:
                raise too_large()
            spec = jsonpatch.apply_patch(spec, [operation], in_place=True)
        except (orjson.JSONEncodeError, RecursionError):
            raise too_deep() from None
        except jsonpatch.JsonPatchTestFailed:
            raise _failure(index, given, f"The value there differs: it is {quote(source)}.") from None
        except (Unresolvable, jsonpatch.JsonPatchException, JsonPointerException) as error:
            raise _failure(index, given, str(error)[:_LONGEST_REASON].rstrip(".") + ".") from None
    return spec


def _failure(index: int, operation: Any, reason: str) -> Unresolvable:
    words = [operation.get(key) for key in ("op", "path")] if isinstance(operation, dict) else []
    named = " ".join(word[:_LONGEST_PATH] for word in words if isinstance(word, str))
    return Unresolvable(f"Operation {index} ({named or 'malformed'}) cannot be applied, so none was. {reason}")
