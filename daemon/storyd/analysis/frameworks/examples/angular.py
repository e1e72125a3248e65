"""A story as a standalone Angular component."""

import re
from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.components.model import Section
from storyd.analysis.evaluation.evaluate import elements, evaluate, record, string, template_pieces
from storyd.analysis.evaluation.stories import template_text
from storyd.analysis.evaluation.values import (
    UNDEFINED,
    UNKNOWN,
    Expr,
    Record,
    Value,
    as_string,
    is_function,
    is_primitive,
    literal_code,
    source_of,
)
from storyd.analysis.examples.snippet import Irreducible, Snippet, finish, indent
from storyd.analysis.examples.writer import IDENTIFIER, Writer, plain_value
from storyd.analysis.frameworks.api import Api, Member
from storyd.analysis.frameworks.examples.angular_imports import component_settings
from storyd.analysis.frameworks.examples.story import ComponentStory
from storyd.analysis.frameworks.examples.templates import (
    Dialect,
    TemplateExpression,
    attribute_span,
    element,
    escaped_template,
    filled_in,
    interpolations,
    quoted,
    tidied,
)
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Import
from storyd.analysis.markup import VOID_ELEMENTS, tags_of
from storyd.analysis.wording import pascal_case

_BINDING = re.compile(r"\[([\w.%-]+)\]")
_BLOCK = re.compile(r"@(?:(?:else )?if|for|switch|case|defer)\s*\(([^{]*)\)\s*\{|@let\s([^;]*);")
_SELECTOR_PART = re.compile(r"""\[([^\]=]+)(?:=["']?([^\]"']*)["']?)?\]|\.([\w-]+)""")


def _binding_of(api: Api, section: Section, key: str) -> Member | None:
    """An arg goes by the name of the class's property, and a template by its alias."""
    members = api.members(section)
    return next((member for member in members.values() if member.property == key), members.get(key))


class _Angular(Dialect):
    def __init__(self, api: Api) -> None:
        self._api = api
        self.fields: dict[str, Value] = {}

    def uses(self, template: str) -> Iterator[TemplateExpression]:
        tags = list(tags_of(template))
        for use in interpolations(template):
            yield evolve(use, kind="other") if any(tag.start < use.start < tag.end for tag in tags) else use
        yield from (
            TemplateExpression(*match.span(), match[1] or match[2] or "") for match in _BLOCK.finditer(template)
        )
        for tag in tags:
            for name in tag.attributes:
                start, end, code = attribute_span(tag, name)
                if binding := _BINDING.fullmatch(name):
                    yield TemplateExpression(start, end, code, "binding", binding[1])
                elif name.startswith(("[", "(", "*")):
                    yield TemplateExpression(start, end, code)
                elif name.startswith(("#", "let-")):
                    yield TemplateExpression(start, end, name.removeprefix("#").removeprefix("let-"))

    def literal(self, prop: str, value: Value) -> str:
        # For anything but an input, a plain attribute is not the same as a binding.
        if isinstance(value, str) and prop in self._api.members(Section.PROPS) and "{{" not in value:
            return f"{prop}={quoted(value)}"
        return f"[{prop}]={quoted(literal_code(value))}"

    def bound(self, prop: str, code: str) -> str:
        return f'[{prop}]="{code}"'

    def reference(self, key: str, value: Value) -> str:
        name = key if IDENTIFIER.fullmatch(key) else f"the{pascal_case(key)}"
        self.fields[name] = value
        return name

    def text(self, value: Value) -> str | None:
        written = super().text(value)
        return written and written.replace("@", "&#64;")


def angular_example(story: ComponentStory) -> Snippet:
    writer, dialect = Writer(story.file), _Angular(story.api)
    options = Record({"props": story.args})
    if story.render is not UNDEFINED:
        options = record(writer.enter(story.render, story.render_arguments))
    props = record(options.get("props"))
    if options.unread or props.unread:
        raise Irreducible("its props are made by code that is not run here")
    if options.get("template") is UNDEFINED:
        template = _default_template(story, props, dialect)
    else:
        written = tidied(_template(options.get("template")))
        unset: dict[str, Value] = {
            name: UNDEFINED for name in _only_shown(written, dialect) if name not in props.members
        }
        template, read = filled_in(written, props.members | unset, dialect, story.file)
        dialect.fields |= read
    settings, notes = component_settings(story, options, template, writer)
    literal = f"`\n  {indent(escaped_template(template))}\n`" if "\n" in template else f"`{escaped_template(template)}`"
    entries = ["selector: 'app-example'", "standalone: true", *settings, f"template: {literal}"]
    fields = "".join(f"\n{line}" for line in _fields(dialect.fields, props, writer))
    writer.imports["Component"] = Import("@angular/core", "Component")
    decorator = "@Component({" + indent("".join(f"\n{entry}," for entry in entries)) + "\n})"
    body = f"{{{indent(fields)}\n}}" if fields else "{}"
    code = finish([part for part in (writer.script(), f"{decorator}\nexport class {story.name}Example {body}") if part])
    return Snippet(code, writer.needed_imports(), " ".join(notes) or None)


def _only_shown(template: str, dialect: _Angular) -> set[str]:
    """The names that the template only binds or prints. One that the story gives no value would not compile."""
    uses = list(dialect.uses(template))
    plain = [use for use in uses if use.kind != "other" and IDENTIFIER.fullmatch(use.code.strip())]
    elsewhere = {name for use in uses if use not in plain for name, _ in use.mentions}
    return {use.code.strip() for use in plain} - elsewhere


def _fields(read: dict[str, Value], props: Record, writer: Writer) -> Iterator[str]:
    """What the template reads, and what that reads in turn through `this`."""
    pending, done = list(read.items()), set(read)
    while pending:
        name, value = pending.pop(0)
        code = writer.code(value)
        is_method = isinstance(value, Expr) and value.node.type == "method_definition"
        # A template calls a handler with the event, which a spy would have taken.
        code = "(event?: unknown) => {}" if code == "() => {}" else code
        yield writer.member_code(name, value) if is_method else f"{name} = {code};"
        others = [key for key in re.findall(r"\bthis\.([\w$]+)", code) if key in props.members and key not in done]
        done.update(others)
        pending += [(key, props.members[key]) for key in dict.fromkeys(others)]


def _template(given: Value) -> str:
    if (written := template_text(given)) is not None:
        return written
    found = evaluate(given)
    if isinstance(found, Expr) and nodes.is_a(nodes.field(found.node, "arguments"), "template_string"):
        found = found.field("arguments")
    if not isinstance(found, Expr) or found.node.type != "template_string":
        raise Irreducible("its template is made by code that is not run here")
    pieces = []
    for piece in map(evaluate, template_pieces(found)):
        if is_primitive(piece):
            pieces.append(as_string(piece))
        elif isinstance(piece, Expr) and nodes.called_name(piece.node) == "argsToTemplate":
            pieces.append(_args_to_template(*[*piece.arguments, UNDEFINED, UNDEFINED][:2]))
        else:
            pieces.append(_template(piece))
    return "".join(pieces)


def _args_to_template(given: Value, options: Value) -> str:
    """As Storybook's helper of that name: a function listens to an output, and anything else binds an input."""
    args, lists = record(given), record(options)
    include, exclude = ([string(item) for item in elements(lists.get(key)) or ()] for key in ("include", "exclude"))
    if args.unread:
        raise Irreducible("its args are made by code that is not run here")
    bindings = []
    for key, value in args.members.items():
        found = evaluate(value)
        if found is not UNDEFINED and (key in include if include else key not in exclude) and IDENTIFIER.fullmatch(key):
            is_spy = isinstance(found, Expr) and re.match(r"(?:fn|action)\(", source_of(found))
            bindings.append(f'({key})="{key}($event)"' if is_spy or is_function(found) else f'[{key}]="{key}"')
    return " ".join(bindings)


def _default_template(story: ComponentStory, props: Record, dialect: _Angular) -> str:
    api = story.api
    if api.selector is None:
        if story.component is UNDEFINED:
            raise Irreducible("neither it nor its meta names a component or a template")
        raise Irreducible("the component's selector is not known")
    tag, attributes = _selected_element(api.selector)
    for key, value in props.members.items():
        if (event := _binding_of(api, Section.EVENTS, key)) and plain_value(value) is UNKNOWN:
            attributes[f"({event.name})"] = f'({event.name})="{dialect.reference(key, value)}($event)"'
        elif (prop := _binding_of(api, Section.PROPS, key)) and (written := dialect.arg(prop.name, value)):
            attributes[prop.name] = written
    return element(tag, list(attributes.values()), None if tag in VOID_ELEMENTS else "")


def _selected_element(selectors: str) -> tuple[str, dict[str, str]]:
    """The tag and the attributes, by name, of an element that the first selector matches."""
    selector = re.sub(r":not\([^)]*\)", "", selectors).partition(",")[0].strip()
    attributes = {}
    for name, value, style in _SELECTOR_PART.findall(selector):
        if style:
            attributes["class"] = f"class={quoted(style)}"
        else:
            attributes[name] = f"{name}={quoted(value)}" if value else name
    return re.split(r"[\[.]", selector)[0] or "div", attributes
