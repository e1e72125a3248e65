"""Compiles a draft in TSX to a spec, without running any of it."""

from bisect import bisect_right
from typing import Any

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.spec.envelope import MAX_PAGES, MAX_PARTS
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.outline import needed_version
from storyd.analysis.tsx import names
from storyd.analysis.tsx.components import TYPES, VARIABLES, ComponentReader, function_behind
from storyd.analysis.tsx.elements import ElementReader, Resolve
from storyd.analysis.tsx.javascript import bare
from storyd.analysis.tsx.layout import string
from storyd.analysis.tsx.printing import Raw, as_object
from storyd.analysis.tsx.source import Source

# `export const mockup = { title }` and `Settings.page = { id, title, width }` say what no component does.
MOCKUP, PAGE = "mockup", "page"
PAGE_KEYS = ("id", "title", "fixtures")

_ADVICE = {
    "enum_declaration": "An enum cannot be declared. Use a union of strings, or an object with as const.",
    "class_declaration": "A class cannot be declared. Write a function component.",
    "jsx": "Put the JSX in a page: export function Home() { return <div />; }",
}
_TOP_LEVEL = "The top of a draft holds only imports, types, constants and functions."
_SKIPPED = ("import_statement", "empty_statement", "comment", "hash_bang_line", "function_signature")


@frozen
class _Component:
    name: str
    function: Node
    # The type that `const Row: FC<Props>` gives its props.
    props_type: Node | None
    is_exported: bool


class DraftReader:
    """Reads one draft, whose syntax must be sound. Its problems gather in the source, but a limit raises."""

    def __init__(self, source: Source, resolve: Resolve, declared: frozenset[str] = frozenset()) -> None:
        self.elements = ElementReader(source, resolve, declared | source.module.bindings.keys())
        # JSX that stands on its own, outside any function.
        self.loose: list[Node] = []
        self._source = source
        self._put = source.put
        self._types: list[Any] = []
        self._reader = ComponentReader(source, self.elements, self._types)
        self._components: dict[str, _Component] = {}
        self._constants: list[Node] = []
        self._title: Node | None = None
        exports = source.module.exports.values()
        self._exported = {item.local or nodes.identifier(_inside_wrappers(item.value)) for item in exports}
        for statement in source.module.root.named_children:
            self._sort(statement)
        if len(self._components) > MAX_PAGES + MAX_PARTS:
            message = f"There are more components than the limits of {MAX_PAGES} pages and {MAX_PARTS} parts allow."
            raise SourceError("limit-exceeded", message)

    def _sort(self, statement: Node) -> None:
        kind = statement.type
        if kind == "export_statement":
            self._sort_export(statement)
        elif kind in TYPES:
            self._reader.add_type(statement)
        elif kind == "function_declaration":
            self._declare(statement, statement)
        elif kind in VARIABLES:
            for declarator in parts(statement):
                self._declare(declarator, field(declarator, "value"))
        elif kind == "expression_statement":
            self._sort_expression(statement)
        elif kind == "statement_block" and [item.type for item in parts(statement)] == ["expression_statement"]:
            self.loose += parts(parts(statement)[0])
        elif kind not in _SKIPPED:
            self._source.refuse(statement, _ADVICE.get(kind, _TOP_LEVEL))

    def _sort_export(self, statement: Node) -> None:
        declaration, value = field(statement, "declaration"), field(statement, "value")
        if declaration is not None:
            self._sort(declaration)
        elif (function := function_behind(value)) is not None:
            name = text(field(function, "name")) or names.unused("Main", self._source.module.bindings)
            self._components[name] = _Component(name, function, None, is_exported=True)
        elif field(statement, "source") is not None or not is_a(
            _inside_wrappers(value) or statement, "identifier", "export_statement"
        ):
            self._source.refuse(statement, "Only the draft's own functions, constants and types can be exported.")

    def _sort_expression(self, statement: Node) -> None:
        expression = bare(parts(statement)[0])
        target = nodes.dotted_name(field(expression, "left")) if expression.type == "assignment_expression" else ()
        if any(item.type in nodes.JSX_ELEMENTS for item in nodes.descendants(expression)) and not target:
            self.loose.append(expression)
        elif expression.type != "string" and target[1:] not in ((PAGE,), ("displayName",)):
            self._source.refuse(statement, _TOP_LEVEL)

    def _declare(self, declaration: Node, value: Node | None) -> None:
        name, function = text(field(declaration, "name")), function_behind(value)
        if name == MOCKUP and name in self._exported:
            self._title = value
        elif function is None or not name[:1].isupper():
            self._constants.append(declaration)
        elif name in self._components:
            self._source.refuse(declaration, f"{name} is declared twice. Choose another name.", "name-duplicate")
        else:
            generic = nodes.first_part(field(declaration, "type"))
            is_typed = text(field(generic, "name")).rpartition(".")[2] in ("FC", "FunctionComponent")
            props = nodes.first_part(field(generic, "type_arguments")) if is_typed else None
            self._components[name] = _Component(name, function, props, name in self._exported)

    def spec(self) -> Raw:
        """Reads a whole mockup."""
        for element in self.loose:
            self._source.refuse(element, _ADVICE["jsx"])
        used = self._used_names()
        shown = self._shown(used)
        heads = self._page_heads(shown)
        self.elements.page_ids = [head["id"] for head in heads.values() if isinstance(head["id"], str)]
        # A page has no props, and no other page can hold it.
        own = {item.name for item in shown if item.name not in used and not nodes.parameters(item.function)}
        spec: Raw = {"version": 1, **self._mockup_keys(), **self.declarations(own), "pages": []}
        for component in shown:
            page, at = heads[component.name], field(component.function, "name") or component.function
            if component.name in own:
                self.elements.fixtures = as_object(page.get("fixtures"))
                self._reader.read(component.function, page)
            else:
                page["tree"] = self._put([], None, self._put({}, "type", component.name, at), at)
            self._put(spec["pages"], None, page, at)
        if not shown and not self._source.problems:
            self._source.refuse(self._source.module.root, f"The draft has no page. {_ADVICE['jsx']}")
        spec = self.finished(spec)
        spec["version"] = needed_version(spec)
        return spec

    def declarations(self, pages: set[str]) -> Raw:
        """Reads the data, and each component that is not among `pages` as a part."""
        parts_: Raw = {}
        for component in (item for item in self._components.values() if item.name not in pages):
            part = self._reader.read(component.function, {}, component.props_type)
            self._put(parts_, component.name, part, field(component.function, "name") or component.function)
        data = self._reader.declarations(self._constants, has_state=False)
        return {"types": self._types, "imports": self.elements.imports, "data": data, "parts": parts_}

    def finished(self, spec: Raw) -> Raw:
        """Adds the types that are imported, and leaves out what stayed empty."""
        module = self._source.module
        imported = (name for name in self._source.outer_names.values() if text(name) in module.imports)
        used = {text(name): name for name in imported if _is_type(name)}
        for local, origin in sorted(module.imports.items()):
            if (
                local in used
                and local not in module.types
                and (origin.specifier != "react" or not names.react_types([f"{local}.x"]))
            ):
                self._put(self._types, None, _type_import(local, origin), used[local])
        return {key: value for key, value in spec.items() if value or key == "pages" or key == "title"}

    def _used_names(self) -> set[str]:
        """Gives the components that a constant or a component uses."""
        holders = [*self._constants, *(item.function for item in self._components.values())]
        own_names = {field(holder, "name") for holder in holders}
        mentions = (name for name in self._source.outer_names.values() if text(name) in self._components)
        spans = sorted((holder.start_byte, holder.end_byte) for holder in holders)
        used = set()
        for name in (name for name in mentions if name not in own_names):
            index = bisect_right(spans, name.start_byte, key=lambda span: span[0])
            if index and name.start_byte < spans[index - 1][1]:
                used.add(text(name))
        return used

    def _shown(self, used: set[str]) -> list[_Component]:
        """Gives the components that get a page: those exported, less any that only other components can give props."""
        every = list(self._components.values())
        exported = [item for item in every if item.is_exported]
        chosen = [item for item in exported if not nodes.parameters(item.function) or not _needs_props(item, used)]
        unused = [item for item in every if item.name not in used]
        return chosen or [item for item in unused if not nodes.parameters(item.function)] or unused[-1:]

    def _page_heads(self, shown: list[_Component]) -> dict[str, Raw]:
        """Gives each page's keys but for its locals and its tree."""
        given = {
            name: assignment.value
            for name, assignments in self._source.module.assignments.items()
            for assignment in assignments
            if assignment.key == PAGE
        }
        for name in given.keys() - {item.name for item in shown}:
            self._source.refuse(given[name], f"{name} is no page. Export it, and give it no props.")
        heads: dict[str, Raw] = {}
        for component in shown:
            id = names.unused(names.page_id(component.name), [head["id"] for head in heads.values()], "-")
            written = self._literal(given[component.name]) if component.name in given else {}
            head = {"id": written.get("id", id), "title": names.page_title(str(written.get("id", id)))}
            options = {key: value for key, value in written.items() if key not in PAGE_KEYS}
            if options:
                self._put(head, "options", options, given[component.name])
            for key in written.keys() & set(PAGE_KEYS):
                self._put(head, key, written[key], given[component.name])
            heads[component.name] = head
        return heads

    def _mockup_keys(self) -> Raw:
        written = {} if self._title is None else self._literal(self._title)
        if self._title is not None and (unknown := written.keys() - {"title"}):
            self._source.refuse(self._title, f"{MOCKUP} has no key {quote(min(unknown))}. It takes a title.")
        return {key: value for key, value in written.items() if key == "title"}

    def _literal(self, node: Node) -> Raw:
        value = self.elements.value(nodes.unwrap(node) or node)
        if not isinstance(value, dict) or _has_expression(value):
            self._source.refuse(node, "This must be an object of plain values, such as { title: 'Settings' }.")
            return {}
        return value


def _has_expression(value: object) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return (isinstance(value, dict) and "$" in value) or any(map(_has_expression, items))


def _inside_wrappers(value: Node | None) -> Node | None:
    value = nodes.unwrap(value)
    return _inside_wrappers(nodes.first_argument(value)) if nodes.called_name(value) == "memo" else value


def _needs_props(component: _Component, used: set[str]) -> bool:
    """Tells whether a component is a part, although it is exported: it is used, or has a prop with no default."""
    pattern = nodes.parameters(component.function)[0]
    has_defaults = pattern.type == "object_pattern" and all(field(item, "right") for item in parts(pattern))
    return component.name in used or not has_defaults


def _is_type(name: Node) -> bool:
    return name.type == "type_identifier" or is_a(name.parent, "nested_type_identifier")


def _type_import(local: str, origin: Import) -> str:
    named = local if origin.name == local else f"{origin.name} as {local}"
    clause = {"default": local, NAMESPACE: f"* as {local}"}.get(origin.name, f"{{ {named} }}")
    return f"import type {clause} from {string(origin.specifier)}"
