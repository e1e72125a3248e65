"""Prints a spec as a draft: TSX with the ids of its nodes, which the reader takes back."""

from typing import Any

from attrs import Factory, define

from storyd.analysis.examples.snippet import finish
from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.outline import pages_of
from storyd.analysis.spec.parsing import Mention
from storyd.analysis.spec.tags import ALLOWED_TAGS
from storyd.analysis.tsx import layout, names
from storyd.analysis.tsx.elements import NODE_ID, REFERENCE, STORY_ID, STORY_TAG, is_reference
from storyd.analysis.tsx.printing import Code, Dialect, Element, Printer, Raw, as_object, listed
from storyd.analysis.tsx.reading import MOCKUP, PAGE


@define
class _Imports:
    """The local name of each `type` that a tag cannot spell."""

    taken: set[str]
    by_type: dict[str, str] = Factory(dict)
    lines: list[str] = Factory(list)

    def tag(self, type_: str) -> str:
        source, _, name = type_.rpartition("#")
        head, dot, members = name.partition(".")
        if not all(map(layout.is_identifier, members.split("."))):
            head, dot, members = name, "", ""
        whole = type_.removesuffix(dot + members)
        if whole not in self.by_type:
            wanted = layout.pascal_case(head, "Component")
            if wanted in self.taken:
                wanted = layout.pascal_case(source.replace("-", "/").lstrip("@").partition("/")[0], "") + wanted
            self.add(names.unused(wanted, self.taken), whole)
        return self.by_type[whole] + dot + members

    def add(self, local: str, type_: str) -> None:
        source, _, name = type_.rpartition("#")
        self.taken.add(local)
        self.by_type.setdefault(type_, local)
        if source and layout.is_identifier(name):
            self.lines.append(
                f"import {{ {name if name == local else f'{name} as {local}'} }} from {layout.string(source)};"
            )
        else:
            self.lines.append(f"import {local} from {layout.string(type_)};")


class _DraftDialect(Dialect):
    def __init__(self, spec: Raw) -> None:
        self.imports = _Imports(names.declared_anywhere(spec) | names.bare_components(spec))
        self._pages = dict(pages_of(spec))
        self._page_ids = [str(page.get("id")) for page in self._pages.values()]
        self._aliases = as_object(spec.get("imports"))
        for local, type_ in self._aliases.items():
            self.imports.add(local, str(type_))

    def free_name(self, mention: Mention, path: JsonPath) -> None:
        return None

    def element(self, node: Raw, path: JsonPath, props: dict[str, object], own_tag: str | None) -> Element:
        fixtures = as_object(self._pages.get(path[:2], {}).get("fixtures"))
        named = {STORY_ID: node.get("story"), NODE_ID: node.get("id")}
        leading = [layout.attribute(key, id, layout.string(id)) for key, id in named.items() if isinstance(id, str)]
        props = {key: self._as_written(value, fixtures) for key, value in props.items()}
        if "story" in node:
            return Element(STORY_TAG, props, leading, (NODE_ID, STORY_ID))
        return Element(self._tag(str(node.get("type"))) if own_tag is None else own_tag, props, leading, (NODE_ID,))

    def _tag(self, type_: str) -> str:
        steps = type_.split(".")
        is_component = type_[:1].isupper() and all(map(layout.is_identifier, steps)) and steps[0] not in self._aliases
        is_tag = type_ in ALLOWED_TAGS or type_ == "sketch"
        return type_ if is_component or is_tag else self.imports.tag(type_)

    def _as_written(self, value: Any, fixtures: Raw) -> object:
        """Takes the backslash off a text that only looks like a reference."""
        if isinstance(value, list):
            return [self._as_written(item, fixtures) for item in value]
        if isinstance(value, dict) and "$" not in value:
            return {key: self._as_written(item, fixtures) for key, item in value.items()}
        if not (isinstance(value, str) and value.startswith("\\") and REFERENCE.match(value)):
            return value
        return Code(f"`{value[1:]}`") if is_reference(value[1:], self._page_ids, fixtures) else value[1:]


def print_draft(spec: Raw) -> str:
    """Raises a SourceError if the spec is too large."""
    dialect = _DraftDialect(spec)
    printer = Printer(spec, dialect)
    blocks = [f"export const {MOCKUP} = {printer.value({'title': spec['title']}, ())};"] if "title" in spec else []
    blocks.append(
        "\n".join(
            f"{text}{'' if text.startswith('interface') else ';'}"
            for _, text in listed(spec, "types", ())
            if isinstance(text, str)
        )
    )
    blocks.append("\n".join(printer.declaration(item, path) for path, item in printer.data))
    blocks += map(printer.part, printer.parts)
    for path, page in pages_of(spec):
        name = names.function_name(str(page.get("id")), dialect.imports.taken)
        dialect.imports.taken.add(name)
        head = _page_head(name, page)
        setting = f"\n{name}.{PAGE} = {printer.value(head, ())};" if head else ""
        blocks.append(f"export function {name}() {printer.body(page, path)}{setting}")
    return finish(list(filter(None, ["\n".join(dialect.imports.lines), *blocks]))) + "\n"


def print_node(spec: Raw, path: JsonPath, node: Raw) -> str:
    """Prints one node, with the imports that it needs."""
    dialect = _DraftDialect(spec)
    code = Printer(spec, dialect).node(node, path, frozenset(names.declared_anywhere(spec)))
    return finish(list(filter(None, ["\n".join(dialect.imports.lines), code]))) + "\n"


def _page_head(name: str, page: Raw) -> Raw:
    """Gives what the reader could not tell from the function's name."""
    id = str(page.get("id"))
    implied = {"id": names.page_id(name), "title": names.page_title(id)}
    head = {key: page[key] for key in implied if key in page and page[key] != implied[key]}
    return head | as_object(page.get("options")) | ({"fixtures": page["fixtures"]} if "fixtures" in page else {})
