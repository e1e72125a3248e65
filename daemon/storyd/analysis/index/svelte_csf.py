"""Svelte CSF: `defineMeta` in the module script, and `<Story>` tags at the top of the markup."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from storyd.analysis.diagnostics import Lines, SourceError, Span
from storyd.analysis.index.attributes import Attributes
from storyd.analysis.index.ids import slug
from storyd.analysis.index.model import Story, StoryFile
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.js.nodes import field
from storyd.analysis.markup import Tag, expression_end, read_tag

ADDON = "@storybook/addon-svelte-csf"

_MARKUP_START = re.compile(r"<!--|[<{]")
_VOID_ELEMENTS = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
)


def read_svelte_csf(path: str, text: str) -> StoryFile:
    try:
        return _SvelteReader(text).read()
    except SourceError as error:
        return StoryFile(diagnostics=(error.diagnostic(path),))


class _SvelteReader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._lines = Lines(text)
        self._scripts: list[Module] = []
        self._tags = list(self._top_level_tags())
        self._local_names = {
            origin.name: local
            for script in self._scripts
            for local, origin in script.imports.items()
            if origin.specifier == ADDON
        }

    def read(self) -> StoryFile:
        title, meta_tags, story_tag = self._meta()
        version = "svelte-csf-v4" if {"Story", "Meta"} & self._local_names.keys() else "svelte-csf-v5"
        stories = []
        for tag in self._tags:
            if tag.name == story_tag:
                attributes = Attributes(tag, self._lines, "story-invalid")
                name = attributes.string("name")
                export_name = attributes.string("exportName") or _export_name(name or "")
                if not export_name.replace("$", "_").isidentifier():
                    message = "This <Story> needs an `exportName`, or a `name` that makes a valid variable name."
                    raise SourceError("story-invalid", message, attributes.span)
                stories.append(Story(export_name, attributes.span, name, (*meta_tags, *_tags(attributes), version)))
        return StoryFile(tuple(stories), title)

    def _meta(self) -> tuple[str | None, tuple[str, ...], str | None]:
        """The title, the tags, and what the file calls its Story component."""
        legacy_story = self._local_names.get("Story")
        for script in self._scripts:
            for name, binding in script.bindings.items():
                call = field(binding.declaration, "value")
                if "defineMeta" in self._local_names and nodes.called_name(call) == self._local_names["defineMeta"]:
                    renamed = nodes.properties_of_pattern(field(binding.declaration, "name"))
                    return *_meta_fields(script, nodes.first_argument(call)), renamed.get("Story", name)
                if name == "meta" and legacy_story:
                    return *_meta_fields(script, binding.value), legacy_story
        for tag in self._tags:
            if tag.name == self._local_names.get("Meta"):
                attributes = Attributes(tag, self._lines, "story-invalid")
                return attributes.string("title"), _tags(attributes), legacy_story
        raise SourceError("meta-missing", "A Svelte story file needs `const { Story } = defineMeta({ ... })`.")

    def _unclosed(self, what: str, offset: int) -> SourceError:
        return SourceError("syntax-error", f"This {what} is never closed.", self._lines.span(offset, offset + 1))

    def _end_of(self, closer: str, what: str, offset: int) -> int:
        end = self._text.find(closer, offset)
        if end < 0:
            raise self._unclosed(what, offset)
        return end

    def _top_level_tags(self) -> Iterator[Tag]:
        text, offset = self._text, 0
        open_blocks: list[tuple[str, int]] = []
        while match := _MARKUP_START.search(text, offset):
            start, offset = match.span()
            closes = None
            if match[0] == "<!--":
                offset = self._end_of("-->", "comment", start)
            elif match[0] == "{":
                offset = expression_end(text, start) or 0
                if not offset:
                    raise self._unclosed("`{`", start)
                if text[start + 1] == "#":
                    open_blocks.append(("{", start))
                elif re.match(r"/\w", text[start + 1 : start + 3]):
                    closes = "{"
            elif tag := read_tag(text, start):
                offset = tag.end
                if tag.is_closing:
                    closes = tag.name
                elif tag.name in ("script", "style") and not tag.is_self_closing:
                    offset = self._end_of(f"</{tag.name}", f"<{tag.name}>", start)
                    if tag.name == "script" and not open_blocks:
                        # Blanking what precedes the script keeps its positions those of the file.
                        lead = re.sub(r"[^\n]", " ", text[: tag.end])
                        self._scripts.append(Module(lead + text[tag.end : offset], jsx=False))
                    offset += 1
                else:
                    if not open_blocks:
                        yield tag
                    if not tag.is_self_closing and tag.name not in _VOID_ELEMENTS:
                        open_blocks.append((tag.name, start))
            elif text[offset : offset + 1].isupper():
                raise self._unclosed("tag", start)
            # HTML lets a closing tag end the elements left open inside it.
            for index in reversed(range(len(open_blocks)) if closes else ()):
                if open_blocks[index][0] == closes:
                    del open_blocks[index:]
                    break
        if open_blocks:
            raise self._unclosed("block" if open_blocks[0][0] == "{" else f"<{open_blocks[0][0]}>", open_blocks[0][1])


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


def _export_name(name: str) -> str:
    words = slug(re.sub(r"(?=[A-Z])", " ", name)).split("-")
    return "".join(word[:1].upper() + word[1:] for word in words)
