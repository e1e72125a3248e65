"""A compiled page as TSX. A spec's text only ever appears in it as a string or as JSX text."""

import json
import re
from collections.abc import Callable
from typing import Any

from storyd.analysis.examples.snippet import indent
from storyd.analysis.spec.envelope import SKETCH_HEIGHT
from storyd.analysis.spec.fit import Fitter
from storyd.analysis.spec.nodes import Budget, Child, Node, Page, PageLink, Slot
from storyd.analysis.spec.shapes import ANYTHING, EnumMember, Record, Shape

NAVIGATE = "onNavigate"

_WIDTH = 80
_WIDTH_OF_VALUE = 60
_IDENTIFIER = re.compile(r"[A-Za-z_$][A-Za-z0-9_$]*")
_ATTRIBUTE_NAME = re.compile(r"[A-Za-z_$][A-Za-z0-9_$-]*")


def string(text: str) -> str:
    return "'" + json.dumps(text, ensure_ascii=False)[1:-1].replace('\\"', '"').replace("'", "\\'") + "'"


def is_identifier(name: str) -> bool:
    return _IDENTIFIER.fullmatch(name) is not None


def pascal_case(name: str, fallback: str) -> str:
    joined = "".join(word[:1].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", name))
    return joined if joined[:1].isalpha() else fallback + joined


def _is_plain(text: str, special: str) -> bool:
    return text.isprintable() and not any(character in text for character in special)


def _group(opening: str, items: list[str], closing: str) -> str:
    margin = " " if opening == "{" and items else ""
    one_line = f"{opening}{margin}{', '.join(items)}{margin}{closing}"
    if len(one_line) <= _WIDTH_OF_VALUE and "\n" not in one_line:
        return one_line
    return indent("\n".join([opening, *(f"{item}," for item in items)])) + f"\n{closing}"


def _tag(name: str, attributes: list[str], children: list[str]) -> str:
    opening = " ".join([f"<{name}", *attributes])
    if attributes and (len(opening) > _WIDTH or "\n" in opening):
        opening = indent("\n".join([f"<{name}", *attributes])) + "\n"
    elif not children:
        opening += " "
    if not children:
        return f"{opening}/>"
    one_line = f"{opening}>{children[0]}</{name}>"
    if len(children) == 1 and children[0][0] != "<" and len(one_line) <= _WIDTH and "\n" not in one_line:
        return one_line
    return indent("\n".join(["", *children])).join([f"{opening}>", f"\n</{name}>"])


class TsxWriter:
    """Writes one file. `tag_of` names a node's component and `enum_code` a member; each sees to its own import."""

    def __init__(
        self, fitter: Fitter, tag_of: Callable[[Node], str], enum_code: Callable[[EnumMember], str | None]
    ) -> None:
        self._fitter = fitter
        self._tag_of = tag_of
        self._enum_code = enum_code
        self._navigates = False
        self._budget = Budget()

    def component(self, page: Page, name: str) -> str:
        is_single = len(page.tree) == 1 and isinstance(page.tree[0], Node)
        children = [self._child(child) for child in page.tree]
        body = children[0] if is_single else _tag("", [], children) if children else "null"
        body = f"(\n  {indent(body)}\n)" if "\n" in body else body
        props = f"{{ {NAVIGATE} = () => {{}} }}: {{ {NAVIGATE}?: (page: string) => void }}" if self._navigates else ""
        return f"function {name}({props}) {{\n  return {indent(body)};\n}}"

    def value(self, value: Any, shape: Shape = ANYTHING, key: str = "") -> str:
        self._budget.spend(key, value)
        if isinstance(value, Node):
            return self._element(value)
        if isinstance(value, Slot):
            return self._slot(value, shape)
        if isinstance(value, PageLink):
            return self._link(value, shape, key)
        if isinstance(value, list):
            array = self._fitter.best_array(value, shape)[0]
            items = [self.value(item, (array and array.item(n)) or ANYTHING) for n, item in enumerate(value)]
            return _group("[", items, "]")
        if isinstance(value, dict):
            return self._object(value, shape)
        code = string(value) if isinstance(value, str) else json.dumps(value)
        member = None if isinstance(value, bool) else shape.literals.get(value)
        return code if member is None else self._enum_code(member) or f"{code} as never"

    def _object(self, value: dict[str, object], shape: Shape) -> str:
        records = self._fitter.records(shape)
        members = self._members(value, self._fitter.best_record(value, records)[0] if records else None)
        pairs = [f"{name if is_identifier(name) else string(name)}: {code}" for name, code in members.items()]
        return _group("{", pairs, "}")

    def _members(self, given: dict[str, object], record: Record | None) -> dict[str, str]:
        """Each value's code, and a no-op for each required callback."""
        record = record or Record()
        members = {key: self.value(item, record.shape_of(key) or ANYTHING, key) for key, item in given.items()}
        for key in record.no_ops(given):
            members[key] = "() => {}" if "callback" in record.fields[key].kinds else "() => null as never"
        return members

    def _link(self, link: PageLink, shape: Shape, key: str) -> str:
        if not shape.calls_link(key):
            return string(f"#{link.page}") + (" as never" if shape.patterns and "string" not in shape.kinds else "")
        self._navigates = True
        needs_result = "function" in shape.kinds and "callback" not in shape.kinds
        return f"() => {NAVIGATE}({string(link.page)}){' as never' if needs_result else ''}"

    def _slot(self, slot: Slot, shape: Shape) -> str:
        arranged = self._fitter.arranged(slot, shape)
        if arranged is None and len(slot.children) == 1:
            arranged = slot.children[0]
        if isinstance(arranged, Node | str):
            return self.value(arranged, shape)
        if arranged is not None and not shape.kinds.isdisjoint({"element", "any"}):
            return _tag("", [], [self._child(child) for child in slot.children])
        return _group("[", [self.value(child) for child in slot.children], "]")

    def _child(self, child: Child) -> str:
        if not isinstance(child, str):
            return self.value(child)
        is_plain = child and _is_plain(child, "<>{}&") and child == child.strip()
        return child if is_plain else f"{{{string(child)}}}"

    def _element(self, node: Node) -> str:
        if node.block is not None and node.block.kind == "sketch":
            return self._sketch(node.props)
        props, children = dict(node.props), []
        slot = props.get("children")
        if isinstance(slot, Slot):
            del props["children"]
        members = self._members(props, node.variant)
        if isinstance(slot, Slot):
            members.pop("children", None)
            shape = (node.variant and node.variant.shape_of("children")) or ANYTHING
            # JSX would pass a single child bare.
            is_list_of_one = len(slot.children) == 1 and isinstance(self._fitter.arranged(slot, shape), list)
            children = [f"{{{self._slot(slot, shape)}}}"] if is_list_of_one else list(map(self._child, slot.children))
        attributes = [self._attribute(key, props.get(key), code) for key, code in members.items()]
        return _tag(self._tag_of(node), attributes, children)

    @staticmethod
    def _attribute(key: str, value: Any, code: str) -> str:
        if not _ATTRIBUTE_NAME.fullmatch(key):
            return f"{{...{{ {string(key)}: {code} }}}}"
        if value is True:
            return key
        text = f"#{value.page}" if isinstance(value, PageLink) else value
        if isinstance(text, str) and code == string(text) and _is_plain(text, '"&\\'):
            return f'{key}="{text}"'
        return f"{key}={{\n  {indent(code)}\n}}" if code[0] == "<" and "\n" in code else f"{key}={{{code}}}"

    def _sketch(self, options: dict[str, object]) -> str:
        document = (f"<style>{options['css']}</style>" if options.get("css") else "") + str(options.get("html", ""))
        props = {
            "title": options.get("caption") or "Sketch",
            "sandbox": "",
            "srcDoc": document,
            "style": {"width": "100%", "height": options.get("height", SKETCH_HEIGHT), "border": "1px dashed"},
        }
        return _tag("iframe", [self._attribute(key, item, self.value(item)) for key, item in props.items()], [])
