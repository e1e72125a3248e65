"""Tells which node of one version of a spec is which node of another. Where that is in doubt, it names none."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable

import orjson
from attrs import Factory, define

from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.outline import nodes_of, roots_of

# The id that storyd gives a node for its first note.
GIVEN_ID = re.compile(r"b-[0-9a-f]{8}")

# A page or a part is named by a list's key and one more step.
_ROOT_STEPS = 2
_WORD = re.compile(r"\w+")
_LEAST_LIKENESS = 0.5
# Likeness compares each with each, so longer runs of changed siblings go by their order alone.
_MOST_COMPARED = 50


@define(eq=False)
class Item:
    """A node, page or part. `own` is its JSON less its id and inner nodes, and `whole` a hash that has those nodes."""

    path: JsonPath
    node: dict[str, object]
    name: str
    parent: "Item | None" = None
    children: list["Item"] = Factory(list)
    own: str = ""
    whole: int = 0
    partner: "Item | None" = None

    @property
    def id(self) -> str | None:
        return given if isinstance(given := self.node.get("id"), str) else None

    @property
    def root(self) -> "Item":
        return self.parent.root if self.parent else self


_Key = Callable[[Item], Hashable]


def name_of(node: dict[str, object]) -> str:
    """Gives a node's `type` or `story`, or else the keys that say what it does."""
    named = node.get("type") or node.get("story")
    return str(named) if named else " ".join(sorted(node.keys() - {"id", "slot", "options", "children"}))


def own_part(value: object, nodes: Container[int]) -> object:
    """Gives a copy of a value without the nodes inside it, which `nodes` holds by their `id()`."""
    if isinstance(value, dict):
        parts = {key: own_part(item, nodes) for key, item in value.items() if id(item) not in nodes}
        return {key: item for key, item in parts.items() if (key, item) != ("children", [])}
    if isinstance(value, list):
        return [own_part(item, nodes) for item in value if id(item) not in nodes]
    return value


def _root_name(path: JsonPath, root: dict[str, object]) -> str:
    names = {"pages": f"page {root.get('id')}", "parts": f"part {path[1]}", "data": f"constant {root.get('const')}"}
    return names[str(path[0])]


def _read(spec: object) -> tuple[list[Item], list[Item]]:
    """Gives the pages and parts, and the nodes in the order of the text."""
    roots = {path: Item(path, root, _root_name(path, root)) for path, root in roots_of(spec)}
    items: dict[JsonPath, Item] = {}
    for path, node, _ in nodes_of(spec):
        outer = (items.get(path[:length]) for length in range(len(path) - 1, _ROOT_STEPS, -1))
        parent = next(filter(None, outer), None) or roots[path[:_ROOT_STEPS]]
        items[path] = Item(path, node, name_of(node), parent)
        parent.children.append(items[path])
    nodes = {id(item.node) for item in items.values()}
    for item in reversed(items.values()):
        item.own = orjson.dumps(own_part(item.node | {"id": None}, nodes), option=orjson.OPT_SORT_KEYS).decode()
        item.whole = hash((item.own, *(child.whole for child in item.children)))
    return list(roots.values()), list(items.values())


def _grouped(items: Iterable[Item], key: _Key) -> dict[Hashable, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _unique_pairs(old: Iterable[Item], new: Iterable[Item], key: _Key) -> list[tuple[Item, Item]]:
    then, now = _grouped(old, key), _grouped(new, key)
    return [(one[0], now[found][0]) for found, one in then.items() if len(one) == 1 and len(now.get(found, ())) == 1]


def _join(old: Item, new: Item) -> None:
    if old.partner is None and new.partner is None:
        old.partner, new.partner = new, old


def _free(items: Iterable[Item]) -> list[Item]:
    return [item for item in items if item.partner is None]


def _join_moved(old: list[Item], new: list[Item]) -> None:
    """Joins the nodes that are unchanged and have no twin, wherever they are now."""
    for one, other in _unique_pairs(old, new, lambda item: item.whole):
        # Two pages may well have a button each that says "Save".
        has_changed_page = one.root.partner not in (None, other.root) and other.root.partner is not None
        if one.children or not has_changed_page:
            _join(one, other)


def _join_holders(old: list[Item]) -> None:
    """Joins the nodes that hold mostly the same children."""
    for item in _free(reversed(old)):
        votes = Counter(child.partner.parent for child in item.children if child.partner)
        for holder, count in votes.most_common(1):
            if holder is not None and holder.name == item.name and 2 * count > votes.total():
                _join(item, holder)


def _join_in_order(old: list[Item], new: list[Item], key: _Key, may_join: Callable[[Item, Item], bool]) -> None:
    """Joins twins one by one, if there are as many as there were."""
    now = _grouped(_free(new), key)
    for found, twins in _grouped(_free(old), key).items():
        if len(twins) == len(now.get(found, ())):
            for one, other in zip(twins, now[found], strict=True):
                if may_join(one, other):
                    _join(one, other)


def _words(item: Item) -> set[str]:
    return set(_WORD.findall(item.own)).union(*map(_words, item.children))


def _join_likest(old: list[Item], new: list[Item]) -> None:
    """Joins the nodes of one name that are each more like the other than like any third."""
    if not old or not new or len(old) + len(new) > 2 * _MOST_COMPARED:
        return
    words = {item: _words(item) for item in (*old, *new)}
    # What all of them say tells nothing.
    common = set.intersection(*words.values())

    def likest(item: Item, others: list[Item]) -> Item | None:
        mine = words[item] - common
        scores = [len(mine & words[other]) / max(min(len(mine), len(words[other] - common)), 1) for other in others]
        best = max(scores)
        return others[scores.index(best)] if best >= _LEAST_LIKENESS and scores.count(best) == 1 else None

    for one in old:
        other = likest(one, new)
        if other is not None and likest(other, old) is one and _may_be_renamed(one, other):
            _join(one, other)


def _may_be_renamed(old: Item, new: Item) -> bool:
    """Tells whether the ids allow two nodes that differ to be one. An author who chose two ids meant two nodes."""
    return old.id is None or new.id is None or any(GIVEN_ID.fullmatch(id) for id in (old.id, new.id))


def _runs(holder: Item, *, is_old: bool) -> dict[Item | None, list[Item]]:
    """Gives a holder's free children, by the old form of the last joined sibling before them."""
    runs: dict[Item | None, list[Item]] = defaultdict(list)
    last = None
    for child in holder.children:
        if child.partner is None:
            runs[last].append(child)
        elif child.partner.parent is holder.partner:
            last = child if is_old else child.partner
    return runs


def _join_children(old: Item, new: Item) -> None:
    _join_in_order(old.children, new.children, lambda item: item.whole, lambda one, other: True)
    if not _free(old.children):
        return
    now = _grouped(_free(new.children), lambda item: item.name)
    for name, named in _grouped(_free(old.children), lambda item: item.name).items():
        _join_likest(named, now.get(name, []))
    runs = _runs(new, is_old=False)
    for last, run in _runs(old, is_old=True).items():
        _join_in_order(run, runs.get(last, []), lambda item: item.whole, lambda one, other: True)
        _join_in_order(run, runs.get(last, []), lambda item: item.name, _may_be_renamed)


def _join_below(items: list[Item]) -> None:
    for item in items:
        if item.partner is not None and _free(item.children):
            _join_children(item, item.partner)


def _label(item: Item) -> Hashable:
    children = item.node.get("children")
    texts = [child for child in children if isinstance(child, str)] if isinstance(children, list) else []
    return (item.name, *texts) if "".join(texts).strip() else None


def _join_by_text(old: list[Item], new: list[Item]) -> None:
    """Joins the nodes that were both moved and changed, if no other node of their name has their text."""
    for one, other in _unique_pairs(filter(_label, old), new, _label) if _free(old) else ():
        if one.root.partner is other.root and _may_be_renamed(one, other):
            _join(one, other)


def _paired(before: object, after: object) -> tuple[list[Item], list[Item]]:
    (old_roots, old), (new_roots, new) = _read(before), _read(after)
    for one, other in _unique_pairs(old_roots, new_roots, lambda item: item.name):
        _join(one, other)
    for one, other in _unique_pairs(filter(lambda item: item.id, old), new, lambda item: item.id):
        _join(one, other)
    _join_moved(old, new)
    _join_holders(old)
    # A page whose id has changed is known by what it holds.
    for one, other in _unique_pairs(_free(old_roots), _free(new_roots), _holding):
        _join(one, other)
    _join_below([*old_roots, *old])
    _join_by_text(old, new)
    return [*old_roots, *old], [*new_roots, *new]


def _matched(before: object, after: object) -> list[tuple[Item, Item]]:
    return [(item, item.partner) for item in _paired(before, after)[0] if item.parent and item.partner]


def all_paired(before: object, after: object) -> tuple[list[Item], list[Item]]:
    """Gives the roots and nodes of each version. For a summary of changes, one twin will do as well as another."""
    old, new = _paired(before, after)
    for item in old:
        if item.partner is not None and _free(item.children):
            now = _grouped(_free(item.partner.children), lambda child: child.whole)
            for whole, twins in _grouped(_free(item.children), lambda child: child.whole).items():
                for one, other in zip(twins, now.get(whole, ()), strict=False):
                    _join(one, other)
            _join_children(item, item.partner)
    return old, new


def _holding(root: Item) -> Hashable:
    return tuple(child.whole for child in root.children)


def match_nodes(before: object, after: object) -> dict[JsonPath, JsonPath]:
    """Gives the path in `after` of each node of `before` that is still there, though it may be moved or changed."""
    return {old.path: new.path for old, new in _matched(before, after)}


def carry_ids(before: object, after: object) -> None:
    """Gives each node of `after` that has no id the one that it had in `before`."""
    taken = {str(node["id"]) for _, node, _ in nodes_of(after) if "id" in node}
    if all(str(node["id"]) in taken for _, node, _ in nodes_of(before) if "id" in node):
        return
    for old, new in _matched(before, after):
        if old.id is not None and old.id not in taken and "id" not in new.node:
            taken.add(old.id)
            put_id(new.node, old.id)


def put_id(node: dict[str, object], id: str) -> None:
    """Makes an id the node's first key."""
    rest = dict(node)
    node.clear()
    node.update({"id": id} | rest)
