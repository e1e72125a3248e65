"""Svelte CSF: `defineMeta` in the module script, and `<Story>` tags at the top of the markup."""

import re
from collections.abc import Set
from functools import cached_property

from tree_sitter import Node

from storyd.analysis.diagnostics import SourceError, Span
from storyd.analysis.index.attributes import Attributes
from storyd.analysis.index.ids import slug
from storyd.analysis.index.model import Story, StoryFile
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Import, Module
from storyd.analysis.js.nodes import field
from storyd.analysis.markup import Tag
from storyd.analysis.single_file import single_file

_ADDON = "@storybook/addon-svelte-csf"
_BUILT_IN = tuple(Import(f"@storybook/{name}", "defineMeta") for name in ("svelte-vite", "sveltekit", "svelte"))
_LONGEST_CHAIN = 100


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
        imports = self.script.imports.items()
        self._names = {origin.name: local for local, origin in imports if origin.specifier == _ADDON}
        # Since version 11, Storybook itself reads this format, and differs from the addon in a few ways.
        self._is_built_in = not self._names
        self._names |= {origin.name: local for local, origin in imports if origin in _BUILT_IN}
        self.is_legacy = not self._names.keys().isdisjoint(("Story", "Meta"))
        self.templates = self._tags({self._names.get("Template")})
        self.meta: Node | None = None
        self.meta_tag: Tag | None = None
        self._stories = self._tags(self._find_meta())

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
        for tag in self._stories:
            attributes = self._attributes(tag)
            own = [item for link in reversed(self.chain(tag)) for item in _tags(self._attributes(link))]
            # The format's tag comes last, even where the meta has handed it down.
            name, tags = attributes.string("name"), (*meta_tags, *own, f"!{version}", version)
            stories.append(Story(_export_name(attributes), attributes.span, name, tags))
        if not self._is_built_in:
            return StoryFile(tuple(stories), title)
        id = nodes.string_value(nodes.properties(self.meta).get("id"))
        return StoryFile(tuple(stories), title, id, (*meta_tags, version))

    def story_tags(self) -> dict[str, Tag]:
        """By export name."""
        return {_export_name(self._attributes(tag)): tag for tag in self._stories}

    def chain(self, story: Tag) -> list[Tag]:
        """A story, and then each one that it extends."""
        found = [story]
        while (wanted := (attributes := self._attributes(found[-1])).string("extend")) is not None:
            parent = self._by_name.get(wanted)
            if parent is None or parent in found or len(found) > _LONGEST_CHAIN:
                raise attributes.error("extend", "the `name` of another story, which does not extend this one")
            found.append(parent)
        return found

    @cached_property
    def _by_name(self) -> dict[str | None, Tag]:
        return {self._attributes(tag).string("name"): tag for tag in self._stories}

    def _tags(self, names: Set[str | None]) -> list[Tag]:
        reached: set[int | None] = {None}
        found = []
        for tag in self.markup.tags:
            if self.markup.parents[tag.start] in reached:
                found += [tag] * (tag.name in names)
                is_plain = self._is_built_in and tag.name.islower() and ":" not in tag.name and "." not in tag.name
                reached.update([tag.start] * is_plain)
        return found

    def _attributes(self, tag: Tag) -> Attributes:
        return Attributes(tag, self.markup.lines, "story-invalid")

    def _is_meta_call(self, call: Node | None) -> bool:
        if nodes.called_name(call) == "meta" and nodes.receiver(call):
            origin = self.script.imports.get(nodes.text(_without_types(nodes.receiver(call))))
            return origin is not None and origin.specifier.rpartition("/")[2].partition(".")[0] == "preview"
        return "defineMeta" in self._names and nodes.called_name(call) == self._names["defineMeta"]

    def _find_meta(self) -> set[str | None]:
        """Returns what the file calls its Story component."""
        holders, names = set(), set[str | None]()
        for name, binding in self.script.bindings.items():
            value, pattern = _without_types(field(binding.declaration, "value")), field(binding.declaration, "name")
            if self._is_meta_call(value):
                self.meta = nodes.unwrap(nodes.first_argument(value))
                holders.add(name)
            if self._is_meta_call(value) or nodes.identifier(value) in holders:
                names.add(nodes.properties_of_pattern(pattern).get("Story"))
        if holders:
            return names
        if "Story" in self._names and "meta" in self.script.bindings:
            self.meta = nodes.unwrap(self.script.bindings["meta"].value)
            return {self._names["Story"]}
        self.meta_tag = next(iter(self._tags({self._names.get("Meta")})), None)
        if self.meta_tag is None:
            raise SourceError("meta-missing", "A Svelte story file needs `const { Story } = defineMeta({ ... })`.")
        return {self._names.get("Story")}


def _without_types(node: Node | None) -> Node | None:
    """`x` in `x.type<T>()`."""
    node = nodes.unwrap(node)
    while nodes.called_name(node) == "type" and not nodes.arguments(node):
        node = nodes.unwrap(nodes.receiver(node))
    return node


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
