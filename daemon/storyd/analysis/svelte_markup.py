"""The tags and blocks of a Svelte file, and where each ends."""

import re

from storyd.analysis.diagnostics import Lines, SourceError
from storyd.analysis.markup import VOID_ELEMENTS, Tag, expression_end, read_tag

_MARKUP_START = re.compile(r"<!--|[<{]")
_SNIPPET = re.compile(r"\{#snippet\s+([\w$]+)")


class SvelteMarkup:
    """Reading stops at the first thing that is never closed, which is then `error`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = Lines(text)
        self.tags: list[Tag] = []
        self.top_level: list[Tag] = []
        # The start and the end of each `{...}` between tags.
        self.expressions: dict[int, int] = {}
        self.comments: dict[int, int] = {}
        # For the start of each element or block, the start of the one around it.
        self.parents: dict[int, int | None] = {}
        self._closers: dict[int, tuple[int, int]] = {}
        self._open: list[tuple[str, int]] = []
        self.error: SourceError | None = None
        try:
            self._scan()
        except SourceError as error:
            self.error = error

    def closer(self, start: int) -> tuple[int, int] | None:
        """Where the closing tag or `{/block}` of what opens at `start` begins and ends."""
        return self._closers.get(start)

    def inner_end(self, tag: Tag) -> int:
        return self._closers.get(tag.start, (tag.end, tag.end))[0]

    def snippets(self, parent: int | None) -> dict[str, int]:
        """The start of each snippet that is declared directly inside an element, or at the top."""
        matches = (_SNIPPET.match(self.text, start) for start in self.expressions)
        return {match[1]: match.start() for match in matches if match and self.parents[match.start()] == parent}

    def _unclosed(self, what: str, offset: int) -> SourceError:
        return SourceError("syntax-error", f"This {what} is never closed.", self.lines.span(offset, offset + 1))

    def _find(self, closer: str, what: str, offset: int) -> int:
        end = self.text.find(closer, offset)
        if end < 0:
            raise self._unclosed(what, offset)
        return end

    def _scan(self) -> None:
        text, offset = self.text, 0
        while match := _MARKUP_START.search(text, offset):
            start, offset = match.span()
            self.parents[start] = self._open[-1][1] if self._open else None
            if match[0] == "<!--":
                offset = self.comments[start] = self._find("-->", "comment", start) + len("-->")
            elif match[0] == "{":
                offset = self._expression(start)
            elif tag := read_tag(text, start, is_svelte=True):
                offset = self._tag(tag)
            elif text[offset : offset + 1].isupper():
                raise self._unclosed("tag", start)
        if self._open:
            name, start = self._open[0]
            raise self._unclosed("block" if name == "{" else f"<{name}>", start)

    def _expression(self, start: int) -> int:
        end = expression_end(self.text, start)
        if end is None:
            raise self._unclosed("`{`", start)
        self.expressions[start] = end
        if self.text[start + 1] == "#":
            self._open.append(("{", start))
        elif re.match(r"/\w", self.text[start + 1 : start + 3]):
            self._close("{", start, end)
        return end

    def _tag(self, tag: Tag) -> int:
        if tag.is_closing:
            self._close(tag.name, tag.start, tag.end)
            return tag.end
        is_raw = tag.name in ("script", "style") and not tag.is_self_closing
        end = self._find(f"</{tag.name}", f"<{tag.name}>", tag.start) if is_raw else tag.end
        self.tags.append(tag)
        self.top_level += [] if self._open else [tag]
        if not tag.is_self_closing and tag.name not in VOID_ELEMENTS:
            self._open.append((tag.name, tag.start))
        return end

    def _close(self, name: str, start: int, end: int) -> None:
        # HTML lets a closing tag end the elements left open inside it.
        for index in reversed(range(len(self._open))):
            if self._open[index][0] == name:
                self._closers[self._open[index][1]] = (start, end)
                del self._open[index:]
                break
