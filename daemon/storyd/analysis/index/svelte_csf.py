"""Svelte CSF: `defineMeta` in the module script, and `<Story>` tags at the top of the markup."""

import re

from tree_sitter import Node

from storyd.analysis.diagnostics import SourceError, Span
from storyd.analysis.frameworks.single_file import single_file
from storyd.analysis.index.attributes import Attributes
from storyd.analysis.index.ids import slug
from storyd.analysis.index.model import Story, StoryFile
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.js.nodes import field
from storyd.analysis.markup import Tag

ADDON = "@storybook/addon-svelte-csf"


def read_svelte_csf(path: str, text: str) -> StoryFile:
    try:
        return SvelteStories(text).read()
    except SourceError as error:
        return StoryFile(diagnostics=(error.diagnostic(path),))


class SvelteStories:
    """The meta is either `meta`, an object in the script, or the older `meta_tag`. Raises a SourceError without one."""

    def __init__(self, text: str) -> None:
        source = single_file(".svelte", text)
        assert source.markup is not None, "a Svelte file has markup"
        self.markup, self.script, self.is_typescript = source.markup, source.module, source.is_typescript
        if self.markup.error is not None:
            raise self.markup.error
        self._names = {origin.name: local for local, origin in self.script.imports.items() if origin.specifier == ADDON}
        self.is_legacy = not self._names.keys().isdisjoint(("Story", "Meta"))
        self.templates = self._tags(self._names.get("Template"))
        self.meta: Node | None = None
        self.meta_tag: Tag | None = None
        self._story_tag = self._names.get("Story")
        self._find_meta()

    @property
    def names_component(self) -> bool:
        return "component" in (self.meta_tag.attributes if self.meta_tag else nodes.properties(self.meta))

    @property
    def default_template(self) -> str | None:
        """The snippet that the meta's `render`, or else `setTemplate`, gives to every story."""
        calls = self.script.mentions(self._names.get("setTemplate", "setTemplate"))
        given = next(filter(None, (nodes.first_argument(mention.parent) for mention in calls)), None)
        return nodes.text(nodes.unwrap(nodes.properties(self.meta).get("render") or given)) or None

    def read(self) -> StoryFile:
        if self.meta_tag is None:
            title, meta_tags = _meta_fields(self.script, self.meta)
        else:
            attributes = self._attributes(self.meta_tag)
            title, meta_tags = attributes.string("title"), _tags(attributes)
        version = "svelte-csf-v4" if self.is_legacy else "svelte-csf-v5"
        stories = []
        for attributes in map(self._attributes, self._tags(self._story_tag)):
            name, tags = attributes.string("name"), (*meta_tags, *_tags(attributes), version)
            stories.append(Story(_export_name(attributes), attributes.span, name, tags))
        return StoryFile(tuple(stories), title)

    def story_tags(self) -> dict[str, Tag]:
        """By export name."""
        return {_export_name(self._attributes(tag)): tag for tag in self._tags(self._story_tag)}

    def _tags(self, name: str | None) -> list[Tag]:
        return [tag for tag in self.markup.top_level if tag.name == name]

    def _attributes(self, tag: Tag) -> Attributes:
        return Attributes(tag, self.markup.lines, "story-invalid")

    def _find_meta(self) -> None:
        for name, binding in self.script.bindings.items():
            call = field(binding.declaration, "value")
            if "defineMeta" in self._names and nodes.called_name(call) == self._names["defineMeta"]:
                self._story_tag = nodes.properties_of_pattern(field(binding.declaration, "name")).get("Story", name)
                self.meta = nodes.unwrap(nodes.first_argument(call))
                return
            if name == "meta" and self._story_tag:
                self.meta = nodes.unwrap(binding.value)
                return
        self.meta_tag = next(iter(self._tags(self._names.get("Meta"))), None)
        if self.meta_tag is None:
            raise SourceError("meta-missing", "A Svelte story file needs `const { Story } = defineMeta({ ... })`.")


def _meta_fields(script: Module, literal: Node | None) -> tuple[str | None, tuple[str, ...]]:
    fields = nodes.properties(nodes.unwrap(literal))
    title = nodes.string_value(fields.get("title"))
    if "title" in fields and title is None:
        raise _not_literal("title", script.span(fields["title"]))
    tags = [nodes.string_value(element) for element in nodes.parts(fields.get("tags"))]
    if "tags" in fields and (fields["tags"].type != "array" or None in tags):
        raise _not_literal("tags", script.span(fields["tags"]))
    return title, (*filter(None, tags), *(("play-fn",) if "play" in fields else ()))


def _not_literal(key: str, span: Span) -> SourceError:
    return SourceError("story-invalid", f"Storybook needs the meta's `{key}` to be written out in quotes.", span)


def _tags(attributes: Attributes) -> tuple[str, ...]:
    return attributes.strings("tags") + (("play-fn",) if "play" in attributes else ())


def _export_name(attributes: Attributes) -> str:
    words = slug(re.sub(r"(?=[A-Z])", " ", attributes.string("name") or "")).split("-")
    name = attributes.string("exportName") or "".join(word[:1].upper() + word[1:] for word in words)
    if not name.replace("$", "_").isidentifier():
        message = "This <Story> needs an `exportName`, or a `name` that makes a valid variable name."
        raise SourceError("story-invalid", message, attributes.span)
    return name
