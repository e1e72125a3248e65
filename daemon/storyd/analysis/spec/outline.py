"""What can be read from a spec without knowing the project. Anything malformed is passed over."""

import re
from collections.abc import Iterator
from typing import Any, TypeGuard

import orjson

from storyd.analysis.json_text import JsonPath

# A node's or an expression's path, itself, and the page, part or entry of `data` that holds it. None is checked.
PlacedNode = tuple[JsonPath, dict[str, object], dict[str, object]]
Roots = list[tuple[JsonPath, dict[str, object]]]

_SPEC_KEYS_OF_VERSION_2 = ("data", "parts", "types", "imports")
_WORDS_OF_VERSION_2 = re.compile(rb'["/](?:\$|data|parts|types|imports|locals|key|spread|fragment)"')


def is_expression(value: object) -> TypeGuard[dict[str, Any]]:
    return isinstance(value, dict) and "$" in value


def is_version_2(spec: object) -> bool:
    return isinstance(spec, dict) and spec.get("version") == 2


def _objects(spec: object, key: str, kind: type) -> Roots:
    holder: Any = spec.get(key) if isinstance(spec, dict) else None
    if not isinstance(holder, kind):
        return []
    entries = holder.items() if isinstance(holder, dict) else enumerate(holder)  # type: ignore[arg-type]
    return [((key, step), item) for step, item in entries if isinstance(item, dict)]


def pages_of(spec: object) -> Roots:
    """Gives each page that is an object, with its path."""
    return _objects(spec, "pages", list)


def roots_of(spec: object) -> Roots:
    """Gives all that can hold nodes: the entries of `data`, the parts and the pages. Each path has two steps."""
    if not is_version_2(spec):
        return pages_of(spec)
    return [*_objects(spec, "data", list), *_objects(spec, "parts", dict), *pages_of(spec)]


def nodes_of(spec: object) -> Iterator[PlacedNode]:
    """Gives each node that is an object, parents first. That includes those in parts and within expressions."""
    return (placed for placed, is_node in contents_of(spec, is_version_2(spec)) if is_node)


def expressions_of(spec: object) -> Iterator[PlacedNode]:
    return (placed for placed, is_node in contents_of(spec, True) if not is_node) if is_version_2(spec) else iter(())


def is_computed(spec: dict[str, object]) -> bool:
    """Tells whether a spec may hold JavaScript, types or parts."""
    return is_version_2(spec) and (_declares(spec) or b'"$":' in orjson.dumps(spec))


def _declares(spec: dict[str, object]) -> bool:
    return any(key in spec for key in _SPEC_KEYS_OF_VERSION_2) or any("locals" in page for _, page in pages_of(spec))


def may_need_version_2(edit: object) -> bool:
    """A quick test of a patch or a piece of a spec. It is false only if that has nothing of version 2."""
    return _WORDS_OF_VERSION_2.search(orjson.dumps(edit)) is not None


def needed_version(spec: object) -> int:
    """Gives the lowest version that has all of a spec's keys, whatever version it names."""
    if not isinstance(spec, dict):
        return 1
    if _declares(spec):
        return 2
    for (_, item, _), is_node in contents_of(spec, True):
        if not is_node or "key" in item or "spread" in item or item.get("type") == "fragment":
            return 2
    return 1


def with_needed_version(needed_before: int, after: Any) -> Any:
    """Gives an edited spec, as version 2 if the edit needs that. `needed_before` is its earlier `needed_version`.

    In version 1 a key `$` in an option is plain data. A spec that had one stays as it is, to keep that meaning.
    """
    if isinstance(after, dict) and after.get("version") == 1 and needed_version(after) > needed_before:
        return after | {"version": 2}
    return after


def contents_of(spec: object, has_expressions: bool) -> Iterator[tuple[PlacedNode, bool]]:
    """Gives each node and expression, and whether it is a node."""
    for path, root in roots_of(spec):
        # Each is a path, a value, and whether that stands among children.
        pending: list[tuple[JsonPath, object, bool]] = [((*path, "tree"), root.get("tree"), True)]
        if has_expressions:
            pending += [((*path, key), root[key], False) for key in ("locals", "value") if key in root]
        while pending:
            place, value, is_child = pending.pop()
            if isinstance(value, list):
                inner = [((*place, n), item, is_child) for n, item in enumerate(value) if isinstance(item, dict | list)]
            elif not isinstance(value, dict):
                continue
            elif has_expressions and "$" in value:
                yield (place, value, root), False
                inner = [((*place, key), item, True) for key, item in value.items() if isinstance(item, list)]
            elif is_child:
                yield (place, value, root), True
                keys = ("key", "spread", "options", "children") if has_expressions else ("children",)
                inner = [((*place, key), value[key], key == "children") for key in keys if key in value]
            else:
                inner = [((*place, key), item, False) for key, item in value.items() if isinstance(item, dict | list)]
            pending += reversed(inner)
