"""Measures a spec against its limits, before anything is compiled."""

from itertools import islice

from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.envelope import MAX_DECLARATIONS, MAX_NODES, MAX_PAGES, MAX_PARTS
from storyd.analysis.spec.issues import Issue
from storyd.analysis.spec.outline import contents_of, pages_of, roots_of


def children_of(spec: dict[str, object], *, computes: bool) -> list[object]:
    """Lists a spec's nodes, texts and expressions. It stops once they are past the limit."""
    if computes:
        contents = list(islice(contents_of(spec, True), MAX_NODES + 1))
        lists = [root.get("tree") for _, root in roots_of(spec)]
        for (_, item, _), is_node in contents:
            lists += [item.get("children")] if is_node else item.values()
        texts = [child for listed in lists if isinstance(listed, list) for child in listed if isinstance(child, str)]
        return [*(item for (_, item, _), _ in contents), *texts]
    nodes: list[object] = []
    pending = [page.get("tree") for _, page in pages_of(spec)]
    while pending and len(nodes) <= MAX_NODES:
        children = pending.pop()
        if isinstance(children, list):
            nodes += children
            pending += [node["children"] for node in children if isinstance(node, dict) and "children" in node]
    return nodes


def limit_issue(spec: dict[str, object], children: list[object]) -> Issue | None:
    counted: list[tuple[JsonPath, object, int, str]] = [
        (("pages",), spec.get("pages"), MAX_PAGES, "pages"),
        (("parts",), spec.get("parts"), MAX_PARTS, "parts"),
        *(((key,), spec.get(key), MAX_DECLARATIONS, f"entries of {key}") for key in ("data", "types", "imports")),
        *(((*path, "locals"), root.get("locals"), MAX_DECLARATIONS, "locals") for path, root in roots_of(spec)),
    ]
    for path, holder, most, what in counted:
        if isinstance(holder, list | dict) and len(holder) > most:
            return Issue(path, "limit-exceeded", f"There are more than the limit of {most} {what}.", on_key=True)
    if len(children) > MAX_NODES:
        message = f"There are more than the limit of {MAX_NODES:,} nodes, texts included. Split the mockup."
        return Issue(("pages",) if "pages" in spec else (), "limit-exceeded", message, on_key="pages" in spec)
    return None
