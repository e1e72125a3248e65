"""The names that a spec declares: node ids, page ids and fixture keys."""

import re
from collections.abc import Iterator
from typing import Literal

from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.editing.draft import Cursor, Draft, Edit, enclosing, role_of
from storyd.analysis.editing.layout import quoted
from storyd.analysis.editing.scanner import Extent, Value
from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec import envelope
from storyd.analysis.spec.options import FIXTURE, PAGE
from storyd.analysis.spec.outline import is_version_2, nodes_of, pages_of

Kind = Literal["node", "page", "fixture"]

_QUOTE = r"""\\?["'`]"""
_PREFIXES: dict[Kind, str] = {"node": "", "page": PAGE, "fixture": FIXTURE}


@frozen
class Name:
    """One mention of a name. `extent` is the string that spells it, and `page` the scope of a fixture."""

    kind: Kind
    text: str
    page: Value
    extent: Extent
    is_declaration: bool


def _root_of(value: Value) -> Value | None:
    """Gives the page, the part or the entry of `data` that holds a value."""
    roles = ("page", "part", "declaration")
    return next((item for item in value.ancestors() if item.depth == 2 and role_of(item) in roles), None)


def name_at(cursor: Cursor) -> Name | None:
    member, role, page = cursor.member, role_of(cursor.container), _root_of(cursor.container)
    if member is None or page is None:
        return None
    if cursor.on_key:
        if role != "fixtures":
            return None
        return Name("fixture", str(member.step), page, cursor.extent, is_declaration=True)
    if not isinstance(member.data, str):
        return None
    if member.step == "id" and (role == "node" or role == "page"):
        return Name(role, member.data, page, cursor.extent, is_declaration=True)
    for kind in referable_kinds(cursor.container):
        if member.data.startswith(_PREFIXES[kind]):
            return Name(kind, member.data.removeprefix(_PREFIXES[kind]), page, cursor.extent, is_declaration=False)
    return None


def referable_kinds(container: Value) -> tuple[Kind, ...]:
    """Tells what a string there may refer to. A fixture may link to a page, but not name another fixture."""
    if role_of(container) == "options":
        return "fixture", "page"
    return ("page",) if enclosing(container, "fixtures") else ()


def declarations(draft: Draft, kind: Kind, text: str, page: Value) -> list[Value]:
    """Each page, node or fixture of that name."""
    if kind == "fixture":
        fixtures = page.get("fixtures")
        return [member for member in (fixtures.members if fixtures else ()) if member.key and member.step == text]
    found = pages_of(draft.root.data) if kind == "page" else nodes_of(draft.root.data)
    return [draft.root.nearest(path) for path, owner, *_ in found if owner.get("id") == text]


def declaration_extents(draft: Draft, name: Name) -> list[Extent]:
    found = declarations(draft, name.kind, name.text, name.page)
    return [value.key or value.nearest(("id",)).extent for value in found]


def reference_extents(draft: Draft, name: Name) -> list[Extent]:
    if name.kind == "node":
        return []
    holders = [
        ((*path, "options"), node.get("options"))
        for path, node, page in nodes_of(draft.root.data)
        if name.kind == "page" or page is name.page.data
    ]
    if name.kind == "page":
        holders += [((*path, "fixtures"), page.get("fixtures")) for path, page in pages_of(draft.root.data)]
    wanted = _PREFIXES[name.kind] + name.text
    # The options of a node may hold other nodes, whose own are listed too.
    paths = {path for start, data in holders for path in _find(wanted, data, start)}
    return sorted(draft.root.nearest(path).extent for path in paths)


def link_extents(draft: Draft, name: Name) -> list[Extent]:
    """Finds a page's id in `navigate("id")` and in a link to "#id", as version 2 has them."""
    if name.kind != "page" or not is_version_2(draft.root.data):
        return []
    link = re.compile(rf"(?:\bnavigate\(\s*{_QUOTE}|\b(?:href|to)\"?\s*:\s*{_QUOTE}#)({re.escape(name.text)}){_QUOTE}")
    return [found.span(1) for found in link.finditer(draft.text)]


def _find(wanted: str, data: object, path: JsonPath) -> Iterator[JsonPath]:
    if data == wanted:
        yield path
    elif isinstance(data, dict | list):
        for step, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _find(wanted, item, (*path, step))


def bare_extent(draft: Draft, name: Name) -> Extent:
    """The name without its quotes and prefix."""
    start, end = name.extent
    found = draft.text.rfind(name.text, start, end)
    return (found, found + len(name.text)) if found >= 0 and name.text else name.extent


def has_namesake(draft: Draft, name: Name) -> bool:
    """True if the name is declared twice. Renaming one mends the clash, so references stay with the other."""
    return name.is_declaration and len(declaration_extents(draft, name)) > 1


def rename_edits(draft: Draft, name: Name, new: str) -> list[Edit]:
    """Gives the edits that rename it within the spec. Raises a SourceError for a name that cannot be used."""
    pattern, rule = (envelope.NAME, envelope.NAME_RULE) if name.kind == "page" else (envelope.KEY, envelope.KEY_RULE)
    if not pattern.fullmatch(new):
        raise SourceError("rename-refused", f"A {name.kind}'s name is made of {rule}.")
    if new != name.text and declarations(draft, name.kind, new, name.page):
        raise SourceError("rename-refused", f"There is already a {name.kind} {quoted(new)}.")
    if has_namesake(draft, name):
        return [Edit(*name.extent, quoted(new))]
    edits = [Edit(*extent, quoted(new)) for extent in declaration_extents(draft, name)]
    edits += [Edit(*extent, new) for extent in link_extents(draft, name)]
    return edits + [Edit(*extent, quoted(_PREFIXES[name.kind] + new)) for extent in reference_extents(draft, name)]
