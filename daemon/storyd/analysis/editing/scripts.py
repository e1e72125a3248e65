"""The names that a place in a spec's JavaScript can use, and where each is declared."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from storyd.analysis.editing.draft import Cursor, Draft, role_of
from storyd.analysis.editing.offers import INHERITED, OWN, Offer
from storyd.analysis.editing.scanner import Extent, Value
from storyd.analysis.json_text import offset_in_string
from storyd.analysis.spec import syntax
from storyd.analysis.spec.declarations import declared_names, names_in
from storyd.analysis.spec.outline import is_version_2
from storyd.analysis.spec.parsing import parse_expression

_NAME_BEFORE = re.compile(r"(?:(?P<holder>[\w$]*)(?P<dot>\.))?(?P<start>[\w$]*)$")
_NAME_AFTER = re.compile(r"[\w$]*")
# More than any name and its holder are long.
_LOOK_BACK = 200
_DETAILS = {"local": "a local name", "setter": "sets state", "data": "data", "part": "a part", "import": "a component"}


class Visible(NamedTuple):
    """A name in scope. `extent` is its declaration, or the text that holds that."""

    name: str
    kind: Literal["local", "setter", "data", "part", "import"]
    extent: Extent

    @property
    def detail(self) -> str:
        return _DETAILS[self.kind]


class Word(NamedTuple):
    """A name in an expression. `holder` is the name before its dot, which is empty if that is no name."""

    text: str
    extent: Extent
    holder: str | None


def visible_names(draft: Draft, container: Value) -> dict[str, Visible]:
    """Gives the names that the members of an object or a list can use, the innermost first."""
    found: dict[str, Visible] = {}
    for value in container.ancestors() if is_version_2(draft.root.data) else ():
        for visible in _declared_by(draft, value):
            found.setdefault(visible.name, visible)
    return found


def _declared_by(draft: Draft, value: Value) -> Iterator[Visible]:
    role = role_of(value)
    if role == "nodes" and value.parent and role_of(value.parent) == "expression":
        text = value.parent.nearest(("$",))
        mentions = parse_expression(text.data).mentions if isinstance(text.data, str) else ()
        names = (name for mention in mentions if mention.name == value.step for name in sorted(mention.scope))
        yield from (Visible(name, "local", text.extent) for name in names)
    if role not in ("spec", "page", "part") or not isinstance(value.data, dict):
        return
    key = "data" if role == "spec" else "locals"
    for name, path, kind in declared_names(value.data.get(key), (key,), "data" if role == "spec" else "local"):
        yield Visible(name.name, kind, _extent(draft, value.nearest(path), name))
    for name in names_in(value.data.get("params")):
        yield Visible(name.name, "local", _extent(draft, value.nearest(("params",)), name))
    for holder in filter(None, (value.get("parts"), value.get("imports"))):
        for member in holder.members:
            if member.key:
                yield Visible(str(member.step), "part" if holder.step == "parts" else "import", member.key)


def _extent(draft: Draft, text: Value, name: syntax.Name) -> Extent:
    start = offset_in_string(draft.text, text.start, name.start)
    return (start, start + len(name.name)) if draft.text.startswith(name.name, start) else text.extent


def word_in_script(draft: Draft, cursor: Cursor, offset: int) -> Word | None:
    """Gives the name at an offset, which may be empty, if that lies within the text of an expression."""
    member, (start, end) = cursor.member, cursor.extent
    if cursor.on_key or member is None or member.step != "$" or role_of(cursor.container) != "expression":
        return None
    before = _NAME_BEFORE.search(draft.text, max(start + 1, offset - _LOOK_BACK), offset)
    after = _NAME_AFTER.match(draft.text, offset, end)
    if not (before and after and draft.text.startswith('"', start) and offset > start):
        return None
    is_member = before["dot"] and not draft.text.endswith("...", start, before.end("dot"))
    extent = before.start("start"), after.end()
    return Word(draft.text[slice(*extent)], extent, before["holder"] if is_member else None)


def script_offers(draft: Draft, cursor: Cursor, word: Word) -> list[Offer]:
    """Offers the names in scope, or after a dot the functions of the subset."""
    visible = visible_names(draft, cursor.container)
    if word.holder is not None:
        is_namespace = word.holder in syntax.NAMESPACES and word.holder not in visible
        members = syntax.NAMESPACES[word.holder] if is_namespace else frozenset().union(*syntax.METHODS.values())
        return [Offer(name, "value", name, INHERITED) for name in sorted(members)]
    holes = [str(key) for key in cursor.container.data if key != "$"]
    return [
        *(Offer(item.name, "reference", item.name, OWN, item.detail) for item in visible.values()),
        *(Offer(name, "reference", name, OWN, "children") for name in holes),
        *(Offer(name, "value", name, INHERITED) for name in sorted(syntax.BUILT_INS - visible.keys())),
    ]
