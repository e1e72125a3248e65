"""A story as code that can be pasted: its args written into JSX, with every name that it needs."""

import re
from collections.abc import Callable

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.index.csf import Meta
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Import, Module
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.js.scopes import declared_names, free_references
from storyd.analysis.js.writes import written_keys
from storyd.analysis.react.code import Copier, finish, indent
from storyd.analysis.react.story_values import Fields, StoryValues

_WIDTH = 80
_ATTRIBUTE_NAME = re.compile(r"[A-Za-z_$][\w$-]*")
_PLAIN_ATTRIBUTE = re.compile(r'[^"&\n\\\0]*')
_PLAIN_TEXT = re.compile(r"[^\s<>{}&\0]+( [^\s<>{}&\0]+)*")
_LITERALS = ("string", "number", "true", "false", "null")

# The name of an import that is there only for what the module does on load.
SIDE_EFFECT = ""

Args = dict[str, Node]


@frozen
class Snippet:
    """`note` says how the code differs from the story, or why it is the story's own source.

    `opening` comes before the imports, in a format that has them inside a block.
    """

    code: str
    imports: dict[str, Import]
    note: str | None = None
    is_source: bool = False
    opening: str = ""


class Irreducible(Exception):
    """A story cannot be written as plain code. The message completes "since ..."."""


def story_snippet(
    module: Module, meta: Meta | None, export_name: str, reduce: Callable[[Meta, str], Snippet] | None
) -> Snippet | None:
    """None if the module does not declare the story. `meta` is None for a story that another file re-exports.

    `reduce` writes the story of a local name as its framework's plain code.
    """
    export = module.exports.get(export_name)
    if export is None or export.local not in module.bindings or export.local is None:
        return None
    note = None
    if reduce and meta is None:
        note = "This is the story's source, since it is re-exported from another file."
    elif reduce and meta:
        try:
            return reduce(meta, export.local)
        except Irreducible as reason:
            note = f"This is the story's source, since {reason}."
    return _Writer(module, meta).source(export.local, note)


def jsx_snippet(module: Module, meta: Meta, local: str, export_name: str) -> Snippet:
    return _Writer(module, meta).reduced(local, export_name)


class _Writer:
    def __init__(self, module: Module, meta: Meta | None) -> None:
        self._module = module
        self._values = StoryValues(module)
        self._meta = self._values.fields(meta.literal if meta else None) or Fields()
        self._copier = Copier(module, self._values)

    def source(self, local: str, note: str | None) -> Snippet:
        value = nodes.unwrap(self._module.bindings[local].value)
        if value is None or local in self._module.modifications or value.type.endswith("_declaration"):
            self._copier.need(local)
            return Snippet(finish(self._copier.declarations()), self._copier.imports(), note, is_source=True)
        # Without its type annotation the story does not drag in the whole meta.
        story = f"const {local} = {self._copier.copy(value)};"
        return Snippet(
            finish([*self._copier.declarations(excluding=local), story]), self._copier.imports(), note, is_source=True
        )

    def reduced(self, local: str, name: str) -> Snippet:
        story = self._values.named(local)
        if story is None or not story.is_complete:
            raise Irreducible("it is put together by code that is not run here")
        args = self._args(story)
        render = story.members.get("render") or self._meta.members.get("render")
        if isinstance(render, Node):
            helpers, function = self._rendered(render, args)
        else:
            component = self._meta.members.get("component")
            if not isinstance(component, Node) or not nodes.dotted_name(component):
                raise Irreducible("neither it nor its meta names a component or a render function")
            helpers, function = (
                [],
                _arrow(self._element(self._copier.copy(nodes.unwrap(component) or component), args), name),
            )
        declarations = self._copier.declarations()
        while self._copier.needs(name):
            name += "Example"
        code = finish([*declarations, *helpers, f"const {name} = {function};"])
        is_decorated = "decorators" in story.members or "decorators" in self._meta.members
        return Snippet(code, self._copier.imports(), "The story's decorators are left out." if is_decorated else None)

    def _args(self, story: Fields) -> Args:
        merged = self._values.args(self._meta).merged(self._values.args(story))
        given = ((key, value) for key, value in merged.members.items() if isinstance(value, Node))
        return {key: self._simplified(self._mapped(story, key, value)) for key, value in given}

    def _mapped(self, story: Fields, key: str, value: Node) -> Node:
        """`argTypes.x.mapping` turns the option that a control shows into the real value."""
        for annotations in (story, self._meta):
            found: Node | Fields | None = annotations
            for step in ("argTypes", key, "mapping", nodes.string_value(value) or text(value)):
                found = (self._values.fields(found) or Fields()).members.get(step)
            if isinstance(found, Node):
                return found
        return value

    def _simplified(self, value: Node) -> Node:
        if nodes.identifier(nodes.unwrap(value)) in self._module.modifications:
            return value
        behind = self._module.value_of(value)
        if is_a(behind, "member_expression") and isinstance(member := self._values.member(behind), Node):
            behind = self._module.value_of(member)
        return behind if behind is not None and behind.type in _LITERALS else value

    def _expression(self, value: Node) -> str:
        if value.type != "method_definition":
            return self._copier.copy(value)
        return self._arrow_from(value, self._copier.copy(field(value, "body") or value, own=declared_names(value)))

    def _arrow_from(self, function: Node, body: str) -> str:
        listed = field(function, "parameters")
        signature = self._copier.copy(listed, own=declared_names(function)) if listed else "()"
        return f"{'async ' * nodes.has_keyword(function, 'async')}{signature} => {body}"

    def _attribute(self, key: str, value: Node) -> str:
        if key.startswith("..."):
            return f"{{...{self._expression(value)}}}"
        if not _ATTRIBUTE_NAME.fullmatch(key):
            return f"{{...{{ {key!r}: {self._expression(value)} }}}}"
        string = nodes.string_value(value)
        if string is not None and _PLAIN_ATTRIBUTE.fullmatch(string):
            return f'{key}="{string}"'
        return key if value.type == "true" else f"{key}={{{self._expression(value)}}}"

    def _child(self, value: Node) -> str:
        string, inner = nodes.string_value(value), nodes.unwrap(value)
        if string is not None and _PLAIN_TEXT.fullmatch(string):
            return string
        if inner is not None and inner.type in nodes.JSX_ELEMENTS:
            return self._copier.copy(inner)
        return f"{{{self._expression(value)}}}"

    def _element(self, tag: str, args: Args) -> str:
        args = _defined(args)
        attributes = [self._attribute(key, value) for key, value in args.items() if key != "children"]
        return _layout(tag, attributes, self._child(args["children"]) if "children" in args else None)

    def _rendered(self, render: Node, args: Args) -> tuple[list[str], str]:
        """The declarations that must come first, and the function."""
        function = self._module.value_of(render)
        if is_a(function, "member_expression") and isinstance(member := self._values.member(function), Node):
            function = self._module.value_of(member)
        if nodes.called_name(function) == "bind":
            function = self._module.value_of(nodes.receiver(function))
        body = field(function, "body")
        if function is None or body is None or function.type not in nodes.FUNCTIONS:
            name = nodes.dotted_name(render)
            if not name or not name[-1][0].isupper():
                raise Irreducible("its render function is made by code that is not run here")
            return [], _arrow(self._element(self._copier.copy(render), args), "")

        used = {text(reference) for reference in free_references(body)}
        patterns = nodes.parameters(function)
        needed = [any(text(name) in used for name in nodes.pattern_names(pattern)) for pattern in patterns]
        if any(needed[1:]):
            raise Irreducible("its render function reads Storybook's context")
        edits = self._inlined(body, patterns[0], args) if any(needed) else {}
        if edits is not None:
            code = self._copier.copy(body, edits)
            return [], f"() => {code}" if body.type not in nodes.JSX_ELEMENTS else _arrow(code, "")
        # A render function takes args as a component takes props.
        code = self._arrow_from(function, self._copier.copy(body, own=declared_names(function)))
        if field(function, "parameter") is not None:
            code = code.replace("()", f"({text(patterns[0])})", 1)
        helper = next(name for name in ("Render", "RenderStory", "Render_") if name not in self._module.bindings)
        return [f"const {helper} = {code};"], _arrow(self._element(helper, args), "")

    def _inlined(self, body: Node, parameter: Node, args: Args) -> dict[Node, str] | None:
        """Edits that write the args into the body. None if a use of them is more than a spread or a plain read."""
        if parameter.type != "identifier":
            return None
        uses = [reference for reference in free_references(body) if text(reference) == text(parameter)]
        local = {name for node in nodes.descendants(body) for name in declared_names(node)} | {text(parameter)}
        if any(text(reference) in local for value in args.values() for reference in free_references(value)):
            return None
        spreads = [
            use.parent.parent for use in uses if is_a(use.parent, "spread_element") and use.parent and use.parent.parent
        ]
        spreads = [
            spread
            for spread in spreads
            if spread.type == "jsx_expression"
            and is_a(spread.parent, "jsx_opening_element", "jsx_self_closing_element")
        ]
        reads = [use.parent for use in uses if use.parent is not None and is_a(use.parent, "member_expression")]
        values = [args.get(text(field(read, "property"))) for read in reads]
        is_repetitive = (
            len(spreads) > 1 and len(spreads) * sum(len(text(value)) for value in args.values()) > 4 * _WIDTH
        )
        if len(spreads) + len(reads) < len(uses) or is_repetitive or any(written_keys(use) for use in uses):
            return None
        if reads and (
            any(key.startswith("...") for key in args) or not all(is_a(value, *_LITERALS) for value in values)
        ):
            return None
        if any(
            is_a(read.parent, "member_expression", "jsx_opening_element", "jsx_self_closing_element") for read in reads
        ):
            return None
        edits = {read: text(value) for read, value in zip(reads, values, strict=True)}
        for spread in spreads:
            edits |= self._spread_edits(spread, args)
        return edits

    def _spread_edits(self, spread: Node, args: Args) -> dict[Node, str]:
        tag = spread.parent
        assert tag is not None
        written = {text(nodes.first_part(item)): item for item in parts(tag) if item.type == "jsx_attribute"}
        later = {key for key, item in written.items() if item.start_byte > spread.start_byte}
        has_children = tag.type == "jsx_opening_element" and any(
            text(child).strip() for child in parts(tag.parent)[1:-1]
        )
        kept = {
            key: value for key, value in args.items() if key not in later and not (key == "children" and has_children)
        }
        edits = {item: "" for key, item in written.items() if key in kept}
        kept = _defined(kept)
        if "children" in kept and tag.type == "jsx_self_closing_element":
            edits[tag.children[-1]] = f">{self._child(kept.pop('children'))}</{text(field(tag, 'name'))}>"
        elif "children" in kept and (closing := field(tag.parent, "close_tag")) is not None:
            edits[closing] = self._child(kept.pop("children")) + text(closing)
        attributes = [self._attribute(key, value) for key, value in kept.items()]
        starts_line = spread.start_point[0] > tag.start_point[0]
        is_long = spread.start_point[1] + len(" ".join(attributes)) > _WIDTH + _WIDTH // 2
        edits[spread] = ("\n" if starts_line else "\n  " if is_long else " ").join(attributes)
        return edits


def _defined(args: Args) -> Args:
    return {key: value for key, value in args.items() if value.type != "undefined"}


def _layout(tag: str, attributes: list[str], children: str | None) -> str:
    opening = " ".join([f"<{tag}", *attributes])
    one_line = f"{opening} />" if children is None else f"{opening}>{children}</{tag}>"
    if len(one_line) <= _WIDTH - 4 and "\n" not in one_line:
        return one_line
    if attributes and (len(opening) > _WIDTH - 4 or "\n" in opening or children is None):
        opening = indent("\n".join([f"<{tag}", *attributes])) + "\n"
    return f"{opening}/>" if children is None else f"{opening}>\n  {indent(children)}\n</{tag}>"


def _arrow(element: str, name: str) -> str:
    if "\n" in element or len(element) + len(name) > _WIDTH - 16:
        return f"() => (\n  {indent(element)}\n)"
    return f"() => {element}"
