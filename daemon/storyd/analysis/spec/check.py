"""Checks a spec's nodes against the components that they name."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from attrs import Factory, frozen

from storyd.analysis.diagnostics import Severity
from storyd.analysis.json_text import JsonPath
from storyd.analysis.suggest import closest, did_you_mean

_JSON_TYPES: dict[type, str] = {str: "string", int: "number", float: "number", bool: "boolean", type(None): "null"}
_REFERENCE_PREFIXES = ("fixture:", "page:")


@frozen
class Issue:
    path: JsonPath
    code: str
    message: str
    severity: Severity = "error"
    on_key: bool = False


@frozen
class Prop:
    """`accepts` holds JSON literals and the names of primitive types. None means that anything may do."""

    required: bool = False
    accepts: frozenset[str] | None = None


@frozen
class Block:
    """`gap` says why props may be missing from `props`."""

    props: dict[str, Prop] = Factory(dict)
    gap: str | None = None


@frozen
class Blocks:
    """`find` gives the components that a type may mean, by id."""

    find: Callable[[str], dict[str, Block]]
    names: Callable[[], list[str]]


def check_spec(spec: Any, blocks: Blocks) -> Iterator[Issue]:
    pages = spec.get("pages") if isinstance(spec, dict) else None
    if not isinstance(pages, list):
        yield Issue(("pages",), "spec-invalid", 'A spec is an object with "version": 1 and a list of "pages".')
        return
    for index, page in enumerate(pages):
        tree = page.get("tree") if isinstance(page, dict) else None
        yield from _check_nodes(tree, ("pages", index, "tree"), blocks)


def _check_nodes(children: Any, path: JsonPath, blocks: Blocks) -> Iterator[Issue]:
    if not isinstance(children, list):
        yield Issue(path, "spec-invalid", f'"{path[-1]}" must be a list of nodes.')
        return
    for index, node in enumerate(children):
        if isinstance(node, dict) and isinstance(node.get("type", node.get("story")), str):
            yield from _check_node(node, (*path, index), blocks)
            yield from _check_nodes(node.get("children", []), (*path, index, "children"), blocks)
        elif not isinstance(node, str):
            yield Issue((*path, index), "spec-invalid", 'A node is text, or an object with a "type" or a "story".')


def _check_node(node: dict[str, Any], path: JsonPath, blocks: Blocks) -> Iterator[Issue]:
    name, options = node.get("type"), node.get("options", {})
    if not isinstance(options, dict):
        yield Issue((*path, "options"), "spec-invalid", '"options" must be an object.')
        return
    if name is None or (name.isalnum() and name.islower() and not blocks.find(name)):
        return
    found = blocks.find(name)
    if len(found) != 1:
        if found:
            yield Issue(
                (*path, "type"),
                "type-ambiguous",
                f'"{name}" may mean several components. Use an id: {", ".join(found)}.',
            )
        else:
            yield Issue(
                (*path, "type"),
                "type-unknown",
                f'There is no component "{name}".{did_you_mean(closest(name, blocks.names()))}',
            )
        return
    (block,) = found.values()
    if block.gap:
        yield Issue((*path, "type"), "props-unresolved", f"{name} is not fully checked. {block.gap}", "warning")
    for key, value in options.items():
        where, prop = (*path, "options", key), block.props.get(key)
        if prop is None and not block.gap and not key.startswith(("aria-", "data-")):
            yield Issue(
                where,
                "option-unknown",
                f'{name} has no prop "{key}".{did_you_mean(closest(key, block.props))}',
                on_key=True,
            )
        elif prop is not None and prop.accepts is not None and not _fits(value, prop.accepts):
            near = closest(json.dumps(value), prop.accepts) if isinstance(value, str) else None
            hint = did_you_mean(near and near.strip('"'))
            message = f'"{key}" of {name} must be {" | ".join(sorted(prop.accepts))}.{hint}'
            yield Issue(where, "option-invalid", message)
    children = node.get("children") if isinstance(node.get("children"), list) else []
    slots = {
        child.get("slot", "children") if isinstance(child, dict) else "children"
        for child in children or ()
        if not isinstance(child, dict) or isinstance(child.get("slot", ""), str)
    }
    for key, prop in block.props.items():
        if prop.required and key not in options and key not in slots:
            yield Issue((*path, "type"), "option-missing", f'{name} needs the prop "{key}".')


def _fits(value: Any, accepts: frozenset[str]) -> bool:
    if isinstance(value, str) and value.startswith(_REFERENCE_PREFIXES):
        return True
    return _JSON_TYPES.get(type(value)) in accepts or json.dumps(value, ensure_ascii=False) in accepts
