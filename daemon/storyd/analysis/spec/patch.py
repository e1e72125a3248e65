"""JSON Patch (RFC 6902) and JSON Pointer (RFC 6901), with errors that say where."""

from typing import Any

import jsonpatch
import orjson
from jsonpointer import JsonPointer, JsonPointerException

from storyd.analysis.json_text import pointer, too_deep
from storyd.analysis.spec.document import MAX_BYTES, too_large
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.nodes import is_index_of

_MEMBERS = {"add": "value", "replace": "value", "test": "value", "move": "from", "copy": "from", "remove": "path"}
_MOST_KEYS_LISTED = 30
_LONGEST_REASON = 500
_LONGEST_PATH = 200


class Unresolvable(Exception):
    """A pointer leads nowhere, or an operation cannot be applied."""


def _steps(path: object) -> list[str]:
    if isinstance(path, str):
        try:
            return list(JsonPointer(path).parts)
        except JsonPointerException:
            pass
    raise Unresolvable(f'{quote(path)} is not a JSON pointer. One looks like "/pages/0/tree".')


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
    return _follow(value, _steps(path))


def _source(spec: Any, operation: Any) -> Any:
    """Checks what an operation needs, more strictly than the library, which would index into a string."""
    if not isinstance(operation, dict) or not isinstance(operation.get("op"), str) or operation["op"] not in _MEMBERS:
        raise Unresolvable(f'It must be an object whose "op" is one of: {", ".join(_MEMBERS)}.')
    kind = operation["op"]
    for member in ("path", _MEMBERS[kind]):
        if member not in operation:
            raise Unresolvable(f'It needs "{member}".')
    steps = _steps(operation["path"])
    if kind in ("add", "copy"):
        holder = _follow(spec, steps[:-1])
        is_end = isinstance(holder, list) and steps[-1:] in (["-"], [str(len(holder))])
        if not (isinstance(holder, dict) or is_end):
            _follow(spec, steps)
    if kind == "add":
        return None
    return _follow(spec, _steps(operation["from"]) if kind in ("move", "copy") else steps)


def apply_patch(spec: Any, operations: list[Any]) -> Any:
    """Applies the operations to `spec` itself, so give it a copy. Raises Unresolvable, or a SourceError for a limit."""
    copied = 0
    for index, operation in enumerate(operations):
        source = None
        try:
            source = _source(spec, operation)
            # A few dozen copies, each of the last, would fill the memory.
            copied += len(orjson.dumps(source)) if operation["op"] == "copy" else 0
            if copied > MAX_BYTES:
                raise too_large()
            spec = jsonpatch.apply_patch(spec, [operation], in_place=True)
        except (orjson.JSONEncodeError, RecursionError):
            raise too_deep() from None
        except jsonpatch.JsonPatchTestFailed:
            raise _failure(index, operation, f"The value there differs: it is {quote(source)}.") from None
        except (Unresolvable, jsonpatch.JsonPatchException, JsonPointerException) as error:
            raise _failure(index, operation, str(error)[:_LONGEST_REASON].rstrip(".") + ".") from None
    return spec


def _failure(index: int, operation: Any, reason: str) -> Unresolvable:
    words = [operation.get(key) for key in ("op", "path")] if isinstance(operation, dict) else []
    named = " ".join(word[:_LONGEST_PATH] for word in words if isinstance(word, str))
    return Unresolvable(f"Operation {index} ({named or 'malformed'}) cannot be applied, so none was. {reason}")
