"""The elements of a template in Vue, Svelte, Angular or Lit."""

import html
import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from attrs import Factory, evolve, frozen
from tree_sitter import Node

from storyd.analysis import markup
from storyd.analysis.evaluation.values import Expr
from storyd.analysis.js import nodes
from storyd.analysis.markup import VOID_ELEMENTS, Tag, expression_end
from storyd.analysis.usage.attributes import Given, short_code
from storyd.analysis.usage.model import Attribute, AttributeRole, Constant, Element, Extent, Form, Reference
from storyd.analysis.usage.names import Names
from storyd.analysis.usage.native_tags import NATIVE_TAGS
from storyd.analysis.usage.source import Source
from storyd.analysis.usage.styling import HOLE, Styling, masked


class Dialect(Enum):
    VUE = auto()
    SVELTE = auto()
    # Plain HTML is read as Angular's, whose syntax only adds to it.
    ANGULAR = auto()
    LIT = auto()


# For each dialect: the name of an event, the name of a prop whose value is code, and what the framework keeps.
_EVENT = {
    Dialect.VUE: re.compile(r"(?:@|v-on:)([\w:-]+).*"),
    Dialect.SVELTE: re.compile(r"on:([\w:-]+).*"),
    Dialect.ANGULAR: re.compile(r"\(([\w:-]+)[\w.]*\)"),
    Dialect.LIT: re.compile(r"@(.+)"),
}
_BOUND = {
    Dialect.VUE: re.compile(r"(?:[:.]|v-bind:|v-model:)([\w:-]+)(?:\.\w+)*"),
    Dialect.SVELTE: re.compile(r"bind:(?!this$)([\w-]+)"),
    Dialect.ANGULAR: re.compile(r"\[\(?(?:attr\.)?([\w-]+)\)?\]"),
    Dialect.LIT: re.compile(r"[.?](.+)"),
}
_DIRECTIVE = {
    Dialect.VUE: re.compile(r"v-|[#:@]"),
    Dialect.SVELTE: re.compile(r"\w+:|--|@"),
    Dialect.ANGULAR: re.compile(r"[*#\[(]|i18n\b"),
    Dialect.LIT: re.compile(HOLE),
}
_MODEL = re.compile(r"v-model(?:\.\w+)*")
_NO_ELEMENTS = re.compile(r"template|slot|script|style|svelte:.*|ng-(?:container|template|content)")
_DYNAMIC_TAGS = {"component": "is", "Component": "is", "svelte:component": "this", "svelte:element": "this"}
_LITERAL = re.compile(r"""["'`\[{]|^\s*(?:true|false|null|-?[\d.]+)\s*$""")
_NAME = re.compile(r"[\w$.]+")
_COMMENT = re.compile(r"<!--[\s\S]*?-->")


def _camel_case(name: str) -> str:
    return re.sub(r"-(\w)", lambda match: match[1].upper(), name)


@frozen
class Template:
    """Markup that begins at the offset `start` of its file. In a script, `holes` has each `${}` by offset."""

    dialect: Dialect
    text: str
    start: int = 0
    holes: dict[int, Node] = Factory(dict)
    owner: str = ""


class TemplateReader:
    """`registered` has the components that Vue's `components` option names."""

    def __init__(self, source: Source, names: Names, styling: Styling, registered: dict[str, Node]) -> None:
        self._source = source
        self._names = names
        self._styling = styling
        self._registered = {_camel_case(name).casefold(): node for name, node in registered.items()}

    def elements(self, template: Template, tags: Iterable[tuple[Tag, Tag | None]]) -> Iterator[Element]:
        """`tags` has each opening tag with its closing one."""
        for tag, closing in tags:
            if tag.name in _DYNAMIC_TAGS or (tag.name and not _NO_ELEMENTS.fullmatch(tag.name)):
                yield self._element(template, tag, closing)

    def _element(self, template: Template, tag: Tag, closing: Tag | None) -> Element:
        given = Given(self._source)
        for written, attribute in tag.attributes.items():
            self._add(given, template, written, attribute)
        self._styling.add_values(given.values)
        start = template.start + tag.start
        inside = template.text[tag.end : closing.start] if closing else ""
        closing_start = template.start + closing.start + len("</") if closing else 0
        form, reference = self._meaning(template.dialect, tag.name)
        element = Element(
            tag.name,
            form,
            Extent(start + len("<"), start + len("<") + len(tag.name)),
            Extent(start, template.start + (closing or tag).end),
            reference,
            *given.finished(),
            closing=Extent(closing_start, closing_start + len(tag.name)) if closing else None,
            has_children=_has_content(inside),
            owner=template.owner,
        )
        return self._chosen(element) if tag.name in _DYNAMIC_TAGS else element

    def _chosen(self, element: Element) -> Element:
        """Reads `<component :is="Button">`, which is a tag like any other if it names one component."""
        chooser = element.attribute(_DYNAMIC_TAGS[element.name])
        is_name = chooser is not None and _NAME.fullmatch(chooser.code)
        reference = self._names.reference(tuple(chooser.code.split("."))) if chooser and is_name else None
        if reference is None or reference.specifier is None:
            return evolve(element, form=Form.DYNAMIC, reference=None)
        marked = (
            evolve(item, role=AttributeRole.DIRECTIVE) if item is chooser else item for item in element.attributes
        )
        return evolve(element, form=Form.TAG, reference=reference, attributes=tuple(marked))

    def _meaning(self, dialect: Dialect, name: str) -> tuple[Form, Reference | None]:
        """A component that its file does not import has no reference, and is known by its tag alone."""
        is_custom = "-" in name
        is_word = name[0].islower() and "." not in name and not is_custom
        # Vue takes any tag that is not native, such as `<modal>`, for a component.
        is_native = name in NATIVE_TAGS if dialect is Dialect.VUE else is_word
        if dialect in (Dialect.ANGULAR, Dialect.LIT) or is_native:
            return Form.TAG if is_custom else Form.HTML, None
        if dialect is Dialect.SVELTE:
            reference = None if is_custom else self._names.reference(tuple(name.split(".")))
            return Form.TAG if reference or is_custom else Form.DYNAMIC, reference
        first, *members = _camel_case(name).split(".")
        registered = nodes.dotted_name(self._registered.get(first.casefold()))
        spellings = [registered] if registered else [(first,), (first[0].upper() + first[1:],)]
        declared = next((names for names in spellings if self._names.is_declared(names[0])), None)
        return Form.TAG, self._names.reference((*declared, *members)) if declared else None

    def _add(self, given: Given, template: Template, written: str, attribute: markup.Attribute) -> None:
        dialect = template.dialect
        extent = Extent(template.start + attribute.start, template.start + attribute.end)
        value = _value_extent(template, attribute)
        if written.startswith("...") or written == "v-bind":
            self._add_spread(given, extent, value)
            return
        name, role, is_bound = _read_name(dialect, written)
        plain = self._computed(dialect, name, extent, value)
        if role is not AttributeRole.PROP:
            given.add(evolve(plain, role=role))
        elif value is None:
            given.add(plain if is_bound else evolve(plain, constants=(Constant(True),), is_computed=False, code="true"))
        elif attribute.is_expression or (is_bound and dialect is not Dialect.LIT):
            self._add_code(given, plain, self._expression(dialect, value))
        else:
            self._add_text(given, template, plain, value)

    def _computed(self, dialect: Dialect, name: str, extent: Extent, value: Extent | None) -> Attribute:
        """Gives an attribute of which only the name is known so far."""
        text = self._source.text
        offset = text.find(name, extent.start, extent.end)
        name_extent = Extent(offset, offset + len(name)) if offset >= 0 else None
        if dialect is Dialect.VUE and not name.startswith(("data-", "aria-", "v-")):
            name = _camel_case(name)
        code = short_code(text[value.start : value.end]) if value else name
        return Attribute(name, extent, name_extent, is_computed=True, code=code)

    def _expression(self, dialect: Dialect, value: Extent) -> Node | None:
        """Parses only code that may have a constant in it."""
        code = self._source.text[value.start : value.end]
        first = _NAME.match(code.lstrip("! "))
        # The names in Angular's template are those of its class, and not of the file.
        is_named = dialect is not Dialect.ANGULAR and first and self._names.is_declared(first[0].partition(".")[0])
        return self._source.expression(value) if is_named or _LITERAL.search(code) else None

    def _add_code(self, given: Given, plain: Attribute, node: Node | None) -> None:
        if node is None:
            given.add(plain)
        else:
            given.add_value(plain.name, Expr(self._source.file, node), plain.extent, plain.name_extent)

    def _add_spread(self, given: Given, extent: Extent, value: Extent | None) -> None:
        code = self._source.text[value.start : value.end].lstrip().removeprefix("...") if value else "$attrs"
        node = self._source.expression(Extent(value.end - len(code), value.end)) if value else None
        if node is None:
            given.add_unread(extent, code)
        else:
            given.add_spread(node, extent)

    def _add_text(self, given: Given, template: Template, plain: Attribute, value: Extent) -> None:
        text = template.text[value.start - template.start : value.end - template.start]
        hole = template.holes.get(value.start)
        if hole is not None and self._source.extent(hole) == value:
            self._add_code(given, plain, nodes.first_part(hole))
            return
        text = masked(text, 0, list(_interpolations(template.dialect, text)))
        self._styling.add_text(plain.name, text, value.start)
        if HOLE in text:
            given.add(plain)
            return
        quotes = plain.extent.end - value.end
        constant = Constant(html.unescape(text), Extent(value.start - quotes, value.end + quotes))
        given.add(evolve(plain, constants=(constant,), is_computed=False))


def _read_name(dialect: Dialect, written: str) -> tuple[str, AttributeRole, bool]:
    """Gives an attribute's name without its prefix, its role, and whether the prefix binds it to code."""
    if event := _EVENT[dialect].fullmatch(written):
        return event[1], AttributeRole.EVENT, True
    if bound := _BOUND[dialect].fullmatch(written):
        return bound[1], AttributeRole.PROP, True
    if dialect is Dialect.VUE and _MODEL.fullmatch(written):
        return "modelValue", AttributeRole.PROP, True
    return written, AttributeRole.DIRECTIVE if _DIRECTIVE[dialect].match(written) else AttributeRole.PROP, False


def _has_content(inside: str) -> bool:
    start = inside.lstrip()
    return bool(_COMMENT.sub("", start).strip() if start.startswith("<!--") else start)


def _value_extent(template: Template, attribute: markup.Attribute) -> Extent | None:
    if attribute.value is None:
        return None
    is_enclosed = attribute.is_expression or template.text[attribute.end - 1] in "\"'"
    end = template.start + attribute.end - (1 if is_enclosed else 0)
    return Extent(end - len(attribute.value), end)


def _interpolations(dialect: Dialect, text: str) -> Iterator[Extent]:
    opener = {Dialect.SVELTE: "{", Dialect.ANGULAR: "{{"}.get(dialect)
    offset = 0
    while opener and (start := text.find(opener, offset)) >= 0:
        offset = expression_end(text, start) or len(text)
        yield Extent(start, offset)


def paired(tags: Iterable[Tag]) -> list[tuple[Tag, Tag | None]]:
    """Gives each opening tag with the tag that closes it, and leaves out what is inside a script or a style."""
    pairs: list[tuple[Tag, Tag | None]] = []
    unclosed: dict[str, list[int]] = {}
    for tag in tags:
        if tag.name not in ("script", "style") and (unclosed.get("script") or unclosed.get("style")):
            continue
        if not tag.is_closing:
            if not tag.is_self_closing and tag.name not in VOID_ELEMENTS:
                unclosed.setdefault(tag.name, []).append(len(pairs))
            pairs.append((tag, None))
        elif unclosed.get(tag.name):
            index = unclosed[tag.name].pop()
            pairs[index] = pairs[index][0], tag
    return pairs
