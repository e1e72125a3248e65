"""Makes a draft the next version of a spec: what is still there keeps its id, and what is unchanged its form."""

import copy
from collections import Counter
from collections.abc import Iterable
from typing import Any

import orjson

from storyd.analysis.spec.matching import carry_ids, put_id
from storyd.analysis.spec.outline import is_expression, needed_version, nodes_of, pages_of, with_needed_version
from storyd.analysis.spec.patch import node_path
from storyd.analysis.tsx import names
from storyd.analysis.tsx.drafts import print_draft
from storyd.analysis.tsx.elements import Resolve
from storyd.analysis.tsx.printing import FRAGMENT, Raw, as_object
from storyd.analysis.tsx.reading import DraftReader
from storyd.analysis.tsx.source import Source


def _same(one: object, other: object) -> bool:
    # To Python, 1 equals true.
    return one == other and orjson.dumps(one) == orjson.dumps(other)


def read_again(spec: Raw, resolve: Resolve) -> Raw | None:
    """Gives what a spec's own draft compiles to. JSON has several ways to say what TSX says in one."""
    source = Source(print_draft(spec))
    return None if source.module.root.has_error else DraftReader(source, resolve).spec()


def with_old_forms(new: Raw, old: Raw, old_read_again: Raw) -> Raw:
    """Gives `new`, with each page and part that the draft left unchanged as it was in `old`."""
    if _same(new, old_read_again):
        return old
    if needed_version(old) > old.get("version", 1):
        # It has a key `$` that is plain data only in version 1.
        return new
    pairs = [(again, page) for (_, again), (_, page) in zip(pages_of(old_read_again), pages_of(old), strict=False)]
    parts = as_object(old_read_again.get("parts"))
    pairs += [(parts[name], part) for name, part in as_object(old.get("parts")).items() if name in parts]

    def kept(root: Raw) -> Raw:
        return next((copy.deepcopy(was) for again, was in pairs if _same(again, root)), root)

    merged = new | {"pages": list(map(kept, new["pages"]))}
    if "parts" in new:
        merged["parts"] = {name: kept(part) for name, part in new["parts"].items()}
    # A page that is kept may know a component by a name of the old spec's.
    if imports := as_object(old.get("imports")) | as_object(new.get("imports")):
        merged["imports"] = imports
    return merged | {"version": needed_version(merged)}


def give_ids(spec: Raw, old: object, noted: Iterable[str], only: Iterable[Raw]) -> None:
    """Gives those nodes the ids that they had in `old`, or else new ones, which no note or earlier node has."""
    if old is not None:
        carry_ids(old, spec)
    taken = {*noted, *(str(node["id"]) for one in (spec, old) for _, node, _ in nodes_of(one) if "id" in node)}
    counts: Counter[str] = Counter()
    for node in only:
        if "id" not in node and node.get("type") != FRAGMENT:
            name = str(node.get("type", "story")).rpartition("#")[2].rpartition(".")[2]
            stem = id = names.hyphenated(name).replace("-", "") or "node"
            while id == stem or id in taken:
                counts[stem] += 1
                id = f"{stem}-{counts[stem]}"
            put_id(node, id)


def with_node(old: Raw, id: str, source: Source, resolve: Resolve) -> Raw:
    """Gives a copy of a spec with a draft's JSX in place of one node. Raises Unresolvable.

    The draft's declarations are added, or replace those of the same names.
    """
    spec = copy.deepcopy(old)
    path = node_path(spec, id)
    reader = DraftReader(source, resolve, frozenset(names.declared_anywhere(spec)))
    reader.elements.page_ids = [str(page.get("id")) for _, page in pages_of(spec)]
    declared = reader.declarations(set())
    reader.elements.fixtures = as_object(dict(pages_of(spec)).get(path[:2], {}).get("fixtures"))
    if len(reader.loose) != 1:
        place = reader.loose[1] if reader.loose else source.module.root
        source.refuse(place, "With `node`, the draft ends in one piece of JSX. Put several in <>...</>.")
        return spec
    holder: Any = spec
    for step in path[:-1]:
        holder = holder[step]
    index = int(path[-1])
    was, children = holder[index], reader.elements.tree(reader.loose[0])
    if "slot" in was and not all(isinstance(child, dict) and not is_expression(child) for child in children):
        children = [{"type": FRAGMENT, "children": children}]
    _inherit(was, children)
    holder[index : index + 1] = children
    _merge(spec, reader.finished(declared))
    raised: Raw = with_needed_version(needed_version(old), spec)
    return raised


def _inherit(was: Raw, children: list[Any]) -> None:
    """Gives the new nodes the old one's slot, and the one that stands for it its id and key."""
    nodes = [child for child in children if isinstance(child, dict) and not is_expression(child)]
    for node in nodes if "slot" in was else ():
        node["slot"] = was["slot"]
    if len(children) == 1 and nodes:
        if "key" in was:
            nodes[0].setdefault("key", was["key"])
        inner = {"version": 2, "pages": [{"tree": children}]}
        if "id" not in nodes[0] and all(node.get("id") != was["id"] for _, node, _ in nodes_of(inner)):
            put_id(nodes[0], was["id"])


def _merge(spec: Raw, declared: Raw) -> None:
    for key, names_of in (("types", names.type_names), ("data", names.declared_by)):
        for item in declared.get(key, ()):
            listed = spec.setdefault(key, [])
            index = next((n for n, other in enumerate(listed) if names_of(other) & names_of(item)), len(listed))
            listed[index : index + 1] = [item]
    for key in ("imports", "parts"):
        if key in declared:
            spec[key] = as_object(spec.get(key)) | declared[key]
    # The pages come last, as in any spec that storyd writes.
    spec["pages"] = spec.pop("pages", [])
