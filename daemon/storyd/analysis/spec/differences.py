"""What changed between two versions of a spec, node by node and in a few words."""

import json
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal

from attrs import frozen

from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.matching import Item, all_paired, own_part
from storyd.analysis.spec.outline import is_expression, nodes_of
from storyd.analysis.wording import shortened

_LONGEST_GIST = 40
_LONGEST_VALUE = 80
_TELLING_OPTIONS = ("title", "label", "caption", "name")
_OF_ROOTS = ("version", "pages", "parts", "data")


@frozen
class Change:
    """`before` and `after` are the node's paths, or None where it was not. `old` and `new` are JSON, or empty if unset.

    `place` names the node's holder, and for a removed node `holder` is where that is now.
    """

    kind: Literal["added", "removed", "moved", "changed"]
    subject: str
    before: JsonPath | None
    after: JsonPath | None
    place: str = ""
    holder: JsonPath | None = None
    key: str = ""
    old: str = ""
    new: str = ""


@frozen
class Sentence:
    """All that happened to one node. `path` is where it is afterwards, or where its holder is."""

    text: str
    path: JsonPath


def _label(item: Item) -> str:
    if item.parent is None:
        return f"the {item.name}"
    children, options = item.node.get("children"), item.node.get("options")
    texts = [*(children if isinstance(children, list) else ())]
    texts += [options.get(key) for key in _TELLING_OPTIONS] if isinstance(options, dict) else []
    gist = next((text.strip() for text in texts if isinstance(text, str) and text.strip()), "")
    return f"{item.name} {_json(shortened(gist, _LONGEST_GIST))}" if gist else item.name


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _flattened(key: str, value: object) -> Iterator[tuple[str, str]]:
    if is_expression(value):
        yield key, f"{{{value['$']}}}"
    elif isinstance(value, dict) and value:
        for inner, item in value.items():
            yield from _flattened(f"{key}.{inner}".removeprefix("options."), item)
    elif key == "children" and isinstance(value, list):
        yield "text", " ".join(text for item in value for _, text in _flattened("", item))
    elif isinstance(value, list) and len(_json(value)) > _LONGEST_VALUE:
        for index, item in enumerate(value):
            yield from _flattened(f"{key}.{index}", item)
    elif key != "options":
        yield key, _json(value)


def _values(holder: object, nodes: set[int], skipped: tuple[str, ...]) -> dict[str, str]:
    own = own_part(holder, nodes)
    members = own.items() if isinstance(own, dict) else ()
    return dict(pair for key, value in members if key not in skipped for pair in _flattened(key, value))


def _changed(subject: str, paths: tuple[JsonPath, JsonPath], old: dict[str, str], new: dict[str, str]) -> list[Change]:
    keys = [key for key in new | old if old.get(key) != new.get(key)]
    return [Change("changed", subject, *paths, key=key, old=old.get(key, ""), new=new.get(key, "")) for key in keys]


def _out_of_order(holder: Item) -> set[Item]:
    """Gives the fewest children whose moves explain the new order."""
    before = holder.partner.children if holder.partner else []
    then = [child.partner for child in before if child.partner and child.partner.parent is holder]
    now = [child for child in holder.children if child.partner and child.partner.parent is holder.partner]
    if then == now:
        return set()
    blocks = SequenceMatcher(None, then, now, autojunk=False).get_matching_blocks()
    return set(now).difference(*(now[block.b : block.b + block.size] for block in blocks))


def changes_between(before: object, after: object) -> list[Change]:
    """Lists the changes in the order of the new text, and then the removals. An id's coming or going is none."""
    old, new = all_paired(before, after)
    nodes = {id(node) for spec in (before, after) for _, node, _ in nodes_of(spec)}
    found = _changed("the mockup", ((), ()), _values(before, nodes, _OF_ROOTS), _values(after, nodes, _OF_ROOTS))
    reordered = set().union(*map(_out_of_order, new))
    for item in new:
        was, parent = item.partner, item.parent
        if was is None:
            if parent is None or parent.partner:
                found.append(Change("added", _label(item), None, item.path, _label(parent) if parent else ""))
            continue
        if parent and (item in reordered or was.parent is not parent.partner):
            found.append(Change("moved", _label(item), was.path, item.path, _label(parent)))
        if parent is None or was.own != item.own:
            values = (_values(each.node, nodes, ("id",) if parent else ("tree",)) for each in (was, item))
            found += _changed(_label(was), (was.path, item.path), *values)
    return [*found, *_removals(old)]


def _removals(old: Iterable[Item]) -> Iterator[Change]:
    """Names only the outermost of the nodes that went together."""
    for item in old:
        holder = item.parent and item.parent.partner
        if item.partner is None and (holder or item.parent is None):
            place = _label(holder) if holder else ""
            yield Change("removed", _label(item), item.path, None, place, holder.path if holder else None)


def _detail(change: Change) -> str:
    old, new = (shortened(text, _LONGEST_VALUE) or "unset" for text in (change.old, change.new))
    return f"{change.key} {old} → {new}" if change.old else f"{change.key} set to {new}"


def sentences(changes: list[Change]) -> list[Sentence]:
    found = []
    for _, group in groupby(changes, key=lambda change: (change.kind, change.before, change.after)):
        first, *rest = group
        text = f"{first.kind.capitalize()} {first.subject}"
        if first.kind == "changed":
            text += ": " + ", ".join(map(_detail, [first, *rest]))
        elif first.place:
            word = {"added": "to", "removed": "from", "moved": "in"}[first.kind]
            text += f" {word} {first.place}"
        found.append(Sentence(text, first.after or first.holder or ()))
    return found
