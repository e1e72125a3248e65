"""A story as a Vue single-file component."""

import re
from collections.abc import Iterator

from storyd.analysis.components.model import Section
from storyd.analysis.evaluation.evaluate import evaluate, record
from storyd.analysis.evaluation.stories import template_text
from storyd.analysis.evaluation.values import UNDEFINED, UNKNOWN, Expr, Record, Value, is_function, literal_code
from storyd.analysis.examples.example import decorators_note
from storyd.analysis.examples.snippet import Irreducible, Snippet, indent
from storyd.analysis.examples.writer import Writer, component_name, keyed, listed, plain_value
from storyd.analysis.frameworks.api import Api, camel_case
from storyd.analysis.frameworks.examples.story import ComponentStory
from storyd.analysis.frameworks.examples.templates import (
    Dialect,
    TemplateExpression,
    attribute_span,
    element,
    filled_in,
    interpolations,
    quoted,
    tidied,
)
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Import
from storyd.analysis.markup import Tag, tags_of
from storyd.analysis.wording import pascal_case

_BINDING = re.compile(r"(?:v-bind)?:([\w-]+)")
_LISTENER = re.compile(r"on([A-Z].*)")
_SETUP_OPTIONS = frozenset({"components", "props", "setup", "template", "name"})
_CHANGES = r"""(?:v-model[\w:.-]*|\.sync)=["']\s*{0}\b|\b{0}[\w.]*\s*(?:[-+]?=(?![=>"'])|\+\+|--)"""


class _Vue(Dialect):
    def __init__(self, writer: Writer, api: Api) -> None:
        self._writer = writer
        self._api = api

    def uses(self, template: str) -> Iterator[TemplateExpression]:
        yield from interpolations(template)
        for tag in tags_of(template):
            for name in tag.attributes:
                start, end, code = attribute_span(tag, name)
                if binding := _BINDING.fullmatch(name):
                    yield TemplateExpression(start, end, code or camel_case(binding[1]), "binding", binding[1])
                elif name == "v-bind":
                    yield self._spread(tag)
                elif name.startswith(("v-", "@", "#", ":", "slot-scope")):
                    yield TemplateExpression(start, end, f"{name.partition('[')[2]} {code}")

    def _spread(self, tag: Tag) -> TemplateExpression:
        start, end, code = attribute_span(tag, "v-bind")
        earlier: set[str] = set()
        later = self._api.members(Section.SLOTS).keys() - self._api.members(Section.PROPS).keys()
        for name, attribute in tag.attributes.items():
            if event := re.match(r"(?:@|v-on:)([\w:-]+)", name):
                later.add(camel_case(f"on-{event[1]}"))
            elif model := re.match(r"v-model(?::([\w-]+))?", name):
                later.add(camel_case(model[1] or "modelValue"))
            else:
                prop = camel_case(name.removeprefix("v-bind").removeprefix(":"))
                (earlier if attribute.start < start or prop in ("class", "style") else later).add(prop)
        return TemplateExpression(start, end, code, "spread", earlier=frozenset(earlier), later=frozenset(later))

    def literal(self, prop: str, value: Value) -> str:
        return f"{prop}={quoted(value)}" if isinstance(value, str) else f':{prop}="{literal_code(value)}"'

    def bound(self, prop: str, code: str) -> str:
        listener = _LISTENER.fullmatch(prop) if prop not in self._api.members(Section.PROPS) else None
        return f'@{listener[1][0].lower()}{listener[1][1:]}="{code}"' if listener else f':{prop}="{code}"'

    def reference(self, key: str, value: Value) -> str:
        return self._writer.name_for(key, value)


def vue_example(story: ComponentStory) -> Snippet:
    writer = Writer(story.file)
    if story.render is UNDEFINED:
        return _framed(story, writer, "setup", [], _default_markup(story, writer))
    returned = writer.enter(story.render, story.render_arguments)
    options = evaluate(returned)
    if isinstance(options, str):
        options = Record({"template": options})
    if not isinstance(options, Record):
        is_drawn = isinstance(options, Expr) and (nodes.called_name(options.node) == "h" or "jsx" in options.node.type)
        code = f"() => {writer.code(returned)}" if is_drawn else writer.code(returned)
        return _framed(story, writer, "", [f"export default {code};"], None)
    template = template_text(options.get("template"))
    if template is not None and options.members.keys() <= _SETUP_OPTIONS:
        attempt = Writer(story.file)
        again = evaluate(attempt.enter(story.render, story.render_arguments))
        if markup := _setup_markup(story, attempt, again if isinstance(again, Record) else options, tidied(template)):
            return _framed(story, attempt, "setup", [], markup)
    return _with_options(story, writer, options, template and tidied(template))


def _framed(story: ComponentStory, writer: Writer, setup: str, ending: list[str], markup: str | None) -> Snippet:
    extension = story.file.path.rpartition(".")[2]
    language = f'lang="{extension}"' if extension in ("ts", "tsx", "jsx") else ""
    opening = f"<{' '.join(filter(None, ('script', setup, language)))}>"
    template = "" if markup is None else f"<template>\n  {indent(markup)}\n</template>"
    return writer.single_file(opening, ending, template, decorators_note(story))


def _default_markup(story: ComponentStory, writer: Writer) -> str:
    tag = component_name(story, writer)
    dialect, props, slots = _Vue(writer, story.api), story.api.members(Section.PROPS), story.api.members(Section.SLOTS)
    if story.args.unread:
        return element(tag, [f'v-bind="{writer.declare("args", story.args)}"'])
    attributes, children = [], {}
    for key, value in story.args.members.items():
        if evaluate(value) is UNDEFINED:
            continue
        if key not in props and (key in slots or key == "default"):
            children[key] = _slot_content(dialect, key, value)
        elif key in props and props[key].usage:
            writer.imports["ref"] = Import("vue", "ref")
            name = writer.declare(key, value, "const {name} = ref({code});")
            attributes.append(props[key].usage.replace("...", name))
        elif plain_value(value) is True and key in props and props[key].type == "boolean":
            attributes.append(key)
        else:
            attributes.append(dialect.arg(key, value))
    content = [text if key == "default" else f"<template #{key}>{text}</template>" for key, text in children.items()]
    return element(tag, attributes, "\n".join(content) if content else None)


def _slot_content(dialect: _Vue, key: str, value: Value) -> str:
    literal = plain_value(value)
    if literal is UNKNOWN:
        return f'<component :is="{dialect.reference(f"{key}Slot", value)}" />'
    text = dialect.text(literal)
    return f"{{{{ {dialect.reference(f'{key}Slot', value)} }}}}" if text is None else text


def _props_given(story: ComponentStory, options: Record, template: str) -> dict[str, Value]:
    """Storybook hands the args to a story that declares props. One that it declares but has no arg for is undefined."""
    if "props" not in options.members:
        return {}
    bound = (use.code.strip() for use in _Vue(Writer(story.file), story.api).uses(template) if use.kind == "binding")
    unset = {name: UNDEFINED for name in bound if name in story.api.members(Section.PROPS) and not story.args.unread}
    if story.args.unread:
        raise Irreducible("its args are made by code that is not run here")
    return {**unset, **story.args.members, "$props": story.args}


def _components(story: ComponentStory, options: Record, template: str | None) -> dict[str, Value]:
    """Those that the template uses. The story file may import one that the preview registers for all."""
    registered = record(options.get("components"))
    if template is None or registered.unread or re.search(r"\bis=", template):
        return dict(registered.members)
    tags = {tag.name for tag in tags_of(template)}
    used, custom = set(map(pascal_case, tags)), {pascal_case(tag) for tag in tags if not tag.islower() or "-" in tag}
    module = story.file.module
    imported = {name: story.file.at(next(module.mentions(name))) for name in module.imports if name in custom}
    found = {name: value for name, value in registered.members.items() if pascal_case(name) in used}
    return {name: value for name, value in imported.items() if name not in map(pascal_case, found)} | found


def _setup_markup(story: ComponentStory, writer: Writer, options: Record, template: str) -> str | None:
    """The template, with what it reads declared for `<script setup>`. None if the story needs the options API."""
    names = _props_given(story, options, template)
    if "setup" in options.members:
        try:
            given = evaluate(writer.enter(options.get("setup"), [story.args, UNKNOWN]))
        except Irreducible:
            return None
        if not isinstance(given, Record) or given.unread:
            return None
        names |= given.members
    components = _components(story, options, template)
    markup, read = filled_in(template, names, _Vue(writer, story.api), story.file)
    if "$props" in read or Record(components).unread:
        return None
    for name, value in (*((pascal_case(key), item) for key, item in components.items()), *read.items()):
        if writer.declare(name, value, _declaration_form(writer, name, value, markup)) != name:
            return None
    return markup


def _declaration_form(writer: Writer, name: str, value: Value, markup: str) -> str:
    found = evaluate(value)
    if isinstance(found, Expr) or not re.search(_CHANGES.format(re.escape(name)), markup):
        return "const {name} = {code};"
    wrapper = "reactive" if isinstance(found, Record) else "ref"
    writer.imports[wrapper] = Import("vue", wrapper)
    return f"const {{name}} = {wrapper}({{code}});"


def _with_options(story: ComponentStory, writer: Writer, options: Record, template: str | None) -> Snippet:
    members = dict(options.members)
    if components := _components(story, options, template):
        members["components"] = Record(components)
    else:
        members.pop("components", None)
    if template is not None:
        del members["template"]
    has_props = members.pop("props", None) is not None
    entries = [writer.member_code(key, value) for key, value in members.items()]
    if has_props:
        template, names = _props_left(story, writer, options, template, "\n".join(entries))
        if props := [_prop(writer, name, value) for name, value in names.items() if name in story.args.members]:
            entries.insert(1 if components else 0, keyed("props", listed("{", props, "}")))
    return _framed(story, writer, "", [f"export default {listed('{', entries, '}')};"], template)


def _props_left(
    story: ComponentStory, writer: Writer, options: Record, template: str | None, script: str
) -> tuple[str | None, dict[str, Value]]:
    """The template with the props that only it reads written in, and the props that are still needed."""
    names = _props_given(story, options, template or "")
    if template is None or "$props" in script + template:
        return template, names
    own = {name: value for name, value in names.items() if not re.search(rf"\b{re.escape(name)}\b", script)}
    template, read = filled_in(template, own, _Vue(writer, story.api), story.file)
    return template, {name: value for name, value in names.items() if name in read or name not in own}


def _prop(writer: Writer, name: str, value: Value) -> str:
    code = writer.code(value)
    if is_function(evaluate(value)):
        return keyed(name, listed("{", ["type: Function", f"default: {code}"], "}"))
    default = code if plain_value(value) is not UNKNOWN else f"() => ({code})" if code[0] == "{" else f"() => {code}"
    return keyed(name, listed("{", [f"default: {default}"], "}"))
