"""A story as a Svelte component, from Svelte CSF or from plain CSF."""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen
from tree_sitter import Node

from storyd.analysis.evaluation.evaluate import record, with_parameters
from storyd.analysis.evaluation.stories import EvaluatedStory, description, evaluated_story
from storyd.analysis.evaluation.values import UNDEFINED, Expr, File, Record, Value, literal_code
from storyd.analysis.examples.example import decorators_note
from storyd.analysis.examples.snippet import Irreducible, Snippet
from storyd.analysis.examples.writer import Writer, component_name, plain_value
from storyd.analysis.frameworks.api import camel_case
from storyd.analysis.frameworks.examples.templates import (
    Dialect,
    TemplateExpression,
    attribute_span,
    element,
    filled_in,
    quoted,
    tidied,
)
from storyd.analysis.index.svelte_csf import SvelteStories
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.module import Module
from storyd.analysis.markup import Tag, comments_before
from storyd.analysis.svelte_markup import SvelteMarkup

_META, _STORY, _PARAMETERS = "storyd$meta", "storyd$story", "storyd$parameters"
_PROP = re.compile(r"[\w$-]+")
_ANNOTATIONS = ("args", "argTypes", "component", "decorators", "parameters")
_CHANGES = r"bind:[\w]+=\{{\s*{0}\b|bind:{0}\b(?!=)|\b{0}[\w.]*\s*(?:[-+]=|=(?![=>{{\"'])|\+\+|--)"


@frozen
class _Body:
    """The markup that draws a story, and the parameters through which it gets the args."""

    markup: str
    parameters: str = ""


class _Svelte(Dialect):
    def __init__(self, writer: Writer) -> None:
        self._writer = writer

    def uses(self, template: str) -> Iterator[TemplateExpression]:
        markup = SvelteMarkup(template)
        for start, end in markup.expressions.items():
            code = template[start + 1 : end - 1]
            yield TemplateExpression(start, end, code, "other" if code.startswith(("#", ":", "/", "@")) else "text")
        for tag in markup.tags:
            yield TemplateExpression(tag.start, tag.start, tag.name.partition(".")[0] if not tag.name.islower() else "")
            yield from (self._attribute_use(tag, name) for name in tag.attributes)

    @staticmethod
    def _attribute_use(tag: Tag, name: str) -> TemplateExpression:
        start, end, code = attribute_span(tag, name)
        if not tag.attributes[name].is_expression:
            code = " ".join(re.findall(r"\{[\s\S]*\}", code))
        elif name.startswith("..."):
            props = {camel_case(key.removeprefix("bind:")): item.start for key, item in tag.attributes.items()}
            earlier = frozenset(key for key, offset in props.items() if offset < start)
            return TemplateExpression(
                start,
                end,
                code.strip().removeprefix("..."),
                "spread",
                earlier=earlier,
                later=frozenset(props) - earlier,
            )
        elif _PROP.fullmatch(name) or name.startswith("style:"):
            return TemplateExpression(start, end, code, "binding", name)
        # A directive such as `use:action` or `bind:value` names a variable too.
        is_named = name.startswith(("use:", "transition:", "in:", "out:", "animate:")) or (":" in name and not code)
        return TemplateExpression(start, end, f"{name.partition(':')[2]} {code}" if is_named else code)

    def literal(self, prop: str, value: Value) -> str:
        if value is None and prop.startswith("style:"):
            return ""
        if isinstance(value, str) and not re.search(r"[{}\n]", value):
            return f"{prop}={quoted(value)}"
        return prop if value is True else self.bound(prop, literal_code(value))

    def bound(self, prop: str, code: str) -> str:
        return f"{{{prop}}}" if code == prop else f"{prop}={{{code}}}"

    def reference(self, key: str, value: Value) -> str:
        return self._writer.code(value)


def csf_example(story: EvaluatedStory) -> Snippet:
    writer = Writer(story.file)
    if story.render is not UNDEFINED:
        drawn = record(writer.enter(story.render, story.render_arguments))
        if drawn.unread:
            raise Irreducible("its render function does not return `{ Component, props }`")
        component = drawn.members.get("Component", story.component)
        story = evolve(story, component=component, args=record(drawn.get("props")))
    return _framed(story, writer, _element(story, writer, None), story.file.path.endswith("ts"))


def _element(story: EvaluatedStory, writer: Writer, children: str | None) -> str:
    dialect, attributes = _Svelte(writer), []
    for key, value in story.args.members.items():
        literal = plain_value(value)
        if key == "children" and (children is not None or isinstance(literal, str)):
            children = children if children is not None else dialect.text(literal) or f"{{{literal_code(literal)}}}"
        elif key.startswith("..."):
            attributes.append(f"{{...{writer.code(value)}}}")
        else:
            attributes.append(dialect.arg(key, value))
    return element(component_name(story, writer), attributes, children)


def _framed(story: EvaluatedStory, writer: Writer, markup: str, is_typescript: bool) -> Snippet:
    return writer.single_file(
        '<script lang="ts">' if is_typescript else "<script>", [], markup, decorators_note(story), "  "
    )


def with_annotations(stories: SvelteStories, chain: Sequence[Tag] = (), parameters: str = "") -> Module:
    """The file's script, followed by the attributes of its `<Meta>` and of some `<Story>` tags as objects."""

    def annotations(owner: Tag | None) -> str:
        given = ((key, item) for key, item in (owner.attributes.items() if owner else ()) if key in _ANNOTATIONS)
        return "".join(
            f"\n{_margin(stories, item.start)}{key}: {item.value}," for key, item in given if item.is_expression
        )

    lines = [
        f"const {_META} = {{{annotations(stories.meta_tag)}\n}};",
        f"const {_STORY} = [" + "".join(f"{{{annotations(tag)}\n}}," for tag in chain) + "];",
        f"function {_PARAMETERS}({parameters}) {{}}",
    ]
    return Module("\n".join([stories.script.source.decode(), ";", *lines]), jsx=False)


def _margin(stories: SvelteStories, offset: int) -> str:
    line = stories.markup.text[stories.markup.text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip())]


def meta_literal(stories: SvelteStories, module: Module) -> Node | None:
    """The meta's object, in a module from `with_annotations`."""
    if stories.meta is None:
        return module.bindings[_META].value if _META in module.bindings else None
    return module.root.descendant_for_byte_range(stories.meta.start_byte, stories.meta.end_byte)


def markup_example(stories: SvelteStories, tag: Tag, place: File) -> tuple[Snippet, Doc]:
    chain = stories.chain(tag)
    drawn = next((link for link in chain if _has_content(stories.markup, link)), tag)
    as_child = next(
        (link.attributes["asChild"].value != "false" for link in chain if "asChild" in link.attributes), False
    )
    body = _body(stories, drawn, as_child)
    module = with_annotations(stories, chain, body.parameters if body else "")
    links = nodes.parts(module.bindings[_STORY].value) if _STORY in module.bindings else []
    comments = [item for item in comments_before(stories.markup.text, tag.start) if "-ignore" not in item]
    file = File(place.path, module, place.files)
    parameters = record(file.at(next(iter(links), None))).get("parameters")
    doc = Doc(description(parameters, "story") or tidied("".join(comments[-1:])))
    try:
        if not links or _PARAMETERS not in module.bindings:
            raise Irreducible("its attributes cannot be read")
        own = Record()
        for link in map(record, map(file.at, reversed(links))):
            own = own.merged(link).merged(Record({"args": record(own.get("args")).merged(record(link.get("args")))}))
        story = evaluated_story("", file, record(file.at(meta_literal(stories, module))), own)
        return _reduced(stories, drawn, story, body), doc
    except Irreducible as reason:
        end = (stories.markup.closer(tag.start) or (0, tag.end))[1]
        note = f"This is the story's source, since {reason}."
        return Snippet(tidied(stories.markup.text[tag.start : end]), {}, note, is_source=True), doc


def _snippet_body(markup: SvelteMarkup, start: int) -> _Body:
    end = markup.expressions[start]
    parameters = markup.text[start:end].partition("(")[2].rpartition(")")[0]
    return _Body(markup.text[end : (markup.closer(start) or (end, end))[0]], parameters)


def _legacy_body(markup: SvelteMarkup, tag: Tag) -> _Body:
    given = tag.attributes.get("let:args")
    context = ", context" if "let:context" in tag.attributes else ""
    return _Body(markup.text[tag.end : markup.inner_end(tag)], ((given and given.value) or "args") + context)


def _has_children(markup: SvelteMarkup, tag: Tag) -> bool:
    return re.sub(r"<!--[\s\S]*?(?:-->|\Z)", "", markup.text[tag.end : markup.inner_end(tag)]).strip() != ""


def _has_content(markup: SvelteMarkup, tag: Tag) -> bool:
    return _has_children(markup, tag) or "template" in tag.attributes or "children" in tag.attributes


def _body(stories: SvelteStories, tag: Tag, as_child: bool) -> _Body | None:
    """None for a story that draws the meta's component with its args, and with any children of the tag."""
    markup = stories.markup
    inner = markup.snippets(tag.start)
    if "template" in inner:
        return _snippet_body(markup, inner["template"])
    # Before it was called `template`, this snippet took the args.
    if "children" in inner and (body := _snippet_body(markup, inner["children"])).parameters:
        return body
    if _has_children(markup, tag):
        is_whole = as_child or stories.is_legacy or not stories.names_component
        return _legacy_body(markup, tag) if is_whole else None
    return _shared_body(stories, tag)


def _shared_body(stories: SvelteStories, tag: Tag) -> _Body | None:
    """The template that a story with no content names, or else the file's default one."""
    markup = stories.markup
    shared = markup.snippets(None)
    given = tag.attributes.get("template") or tag.attributes.get("children")
    name = (given.value or "").strip() if given else stories.default_template
    if name in shared:
        return _snippet_body(markup, shared[name])
    for template in stories.templates:
        label = template.attributes.get("id")
        if (label.value if label else "default") == (name or "default"):
            return _legacy_body(markup, template)
    return _Body("") if name else None


def _reduced(stories: SvelteStories, tag: Tag, story: EvaluatedStory, body: _Body | None) -> Snippet:
    writer, markup = Writer(story.file), stories.markup
    names: dict[str, Value] = {}
    if body is None:
        children = tidied(markup.text[tag.end : markup.inner_end(tag)])
        code = _element(story, writer, children if _has_children(markup, tag) else None)
    elif not body.markup:
        raise Irreducible("its template is not in this file")
    else:
        function = Expr(story.file, story.file.module.bindings[_PARAMETERS].declaration)
        given = with_parameters(function, story.render_arguments)
        code, names = filled_in(tidied(body.markup), given, _Svelte(writer), story.file)
    for name, value in names.items():
        is_changed = re.search(_CHANGES.format(re.escape(name)), code)
        form = "let {name} = $state({code});" if is_changed and not stories.is_legacy else "let {name} = {code};"
        if writer.declare(name, value, form if is_changed else "const {name} = {code};") != name:
            raise Irreducible(f"`{name}` means two things in it")
    code = _with_shared_parts(stories, writer, story.file, code, set(names))
    return _framed(story, writer, code, stories.is_typescript)


def _with_shared_parts(stories: SvelteStories, writer: Writer, file: File, code: str, own: set[str]) -> str:
    """Adds the snippets and the style that the markup uses, and asks for what it needs of the script."""
    markup, copier = stories.markup, writer.copier(file)
    shared = markup.snippets(None)
    pending, parts = [code], [code]
    while pending:
        mentions = {name for use in _Svelte(writer).uses(pending.pop()) for name, _ in use.mentions} - own
        for name in sorted(mentions):
            copier.need(name)
            copier.need(name.removeprefix("$"))
        for name in [name for name in shared if name in mentions or copier.needs(name)]:
            start = shared.pop(name)
            pending.append(markup.text[start : (markup.closer(start) or (0, start))[1]])
            parts.insert(-1, pending[-1].expandtabs(2))
    writer.statements += _effects(writer, file)
    return "\n\n".join(filter(None, [*parts, _style_for(markup, code)]))


def _style_for(markup: SvelteMarkup, code: str) -> str | None:
    """The file's `<style>`, if one of its selectors may match the code."""
    style = next((tag for tag in markup.top_level if tag.name == "style"), None)
    sheet = markup.text[style.start : (markup.closer(style.start) or (0, 0))[1]] if style else ""
    selected = re.findall(r"(?<![\w-])[.#]?([A-Za-z][\w-]*)(?=[^{};]*\{)", sheet.partition(">")[2])
    is_styled = any(re.search(rf"[<\s\"':]{re.escape(word)}(?![\w-])", code) for word in selected)
    return sheet.expandtabs(2) if is_styled else None


def _effects(writer: Writer, file: File) -> list[str]:
    """The `$:` lines, and calls such as `onMount`, that give a needed variable its value."""
    copier, module = writer.copier(file), file.module
    copied = {statement for statements in module.modifications.values() for statement in statements}
    candidates = [
        item for item in nodes.parts(module.root) if item.type in ("labeled_statement", "expression_statement")
    ]
    found = {}
    for statement in reversed(candidates):
        copier.declarations()
        assigned = re.findall(r"(?<![\w$.])([\w$]+)[\w$.]*\s*=(?![=>])", nodes.text(statement))
        is_declared = statement in copied and any(name in module.bindings and copier.needs(name) for name in assigned)
        if not is_declared and any(map(copier.needs, assigned)):
            found[statement.start_byte] = copier.copy(statement)
    return [found[offset] for offset in sorted(found)]
