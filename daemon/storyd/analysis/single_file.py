"""The script and the markup of a .vue or .svelte file."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from storyd.analysis.js.module import Module, parse_module
from storyd.analysis.markup import Tag, read_tag, tags_of
from storyd.analysis.svelte_markup import SvelteMarkup

EXTENSIONS = (".vue", ".svelte")

_BLOCK_START = re.compile(r"<!--[\s\S]*?(?:-->|\Z)|<(?=[A-Za-z])")


class Block(NamedTuple):
    tag: Tag
    end: int

    def attribute(self, name: str) -> str | None:
        found = self.tag.attributes.get(name)
        return None if found is None else found.value or ""


class SingleFile(NamedTuple):
    """`module` holds every script, each where it is in the file. `problem` says why reading stopped early."""

    text: str
    module: Module
    scripts: tuple[Block, ...]
    template: Block | None = None
    problem: str | None = None
    markup: SvelteMarkup | None = None
    styles: tuple[Block, ...] = ()

    def body(self, block: Block) -> str:
        return self.text[block.tag.end : block.end]

    @property
    def rest(self) -> str:
        """All that is not inside a script or a style: the markup, other blocks, and the tags of all."""
        pieces, offset = [], 0
        for block in sorted((*self.scripts, *self.styles), key=lambda block: block.end):
            pieces.append(self.text[offset : block.tag.end])
            offset = block.end
        return "".join([*pieces, self.text[offset:]])

    def script_attribute(self, *names: str) -> str:
        values = (block.attribute(name) for block in self.scripts for name in names)
        return " ".join(next(filter(None, values), "").split())

    @property
    def is_typescript(self) -> bool:
        return self.script_attribute("lang").startswith(("ts", "typescript"))


def script_module(path: str, text: str) -> Module:
    return single_file(path, text).module if path.endswith(EXTENSIONS) else parse_module(path, text)


def single_file(path: str, text: str) -> SingleFile:
    return _read(text, path.endswith(".svelte"))


@lru_cache(maxsize=128)
def _read(text: str, is_svelte: bool) -> SingleFile:
    markup = SvelteMarkup(text) if is_svelte else None
    if markup is not None:
        blocks = [Block(tag, markup.inner_end(tag)) for tag in markup.top_level if tag.name in ("script", "style")]
        problem = markup.error.message if markup.error else None
    else:
        blocks = list(_vue_blocks(text))
        unclosed = next((block for block in blocks if block.end == len(text) != block.tag.end), None)
        problem = f"This <{unclosed.tag.name}> is never closed." if unclosed else None
    scripts, styles = _named(blocks, "script"), _named(blocks, "style")
    has_jsx = markup is None and any(block.attribute("lang") not in ("ts", "typescript") for block in scripts)
    template = next(iter(_named(blocks, "template")), None)
    return SingleFile(text, Module(_in_place(text, scripts), jsx=has_jsx), scripts, template, problem, markup, styles)


def _named(blocks: list[Block], name: str) -> tuple[Block, ...]:
    return tuple(block for block in blocks if block.tag.name == name)


def _in_place(text: str, scripts: tuple[Block, ...]) -> str:
    pieces, offset = [], 0
    for block in scripts:
        skipped = text[offset : block.tag.end]
        pieces += ["\n" * skipped.count("\n"), (";" if offset else "").ljust(len(skipped.rpartition("\n")[2]))]
        pieces.append(text[block.tag.end : block.end])
        offset = block.end
    return "".join(pieces)


def _vue_blocks(text: str) -> Iterator[Block]:
    offset = 0
    while match := _BLOCK_START.search(text, offset):
        tag = read_tag(text, match.start()) if match[0] == "<" else None
        offset = match.end() if tag is None else _block_end(text, tag)
        if tag is not None:
            yield Block(tag, offset)


def _block_end(text: str, block: Tag) -> int:
    if block.is_self_closing:
        return block.end
    if block.name != "template":
        end = text.find(f"</{block.name}", block.end)
        return end if end >= 0 else len(text)
    depth = 1
    for tag in tags_of(text, block.end):
        if tag.name == "template" and not tag.is_self_closing:
            depth += -1 if tag.is_closing else 1
            if depth == 0:
                return tag.start
    return len(text)
