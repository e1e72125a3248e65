"""An MDX file's imports and its `<Meta>`."""

import re

from storyd.analysis.diagnostics import Lines, SourceError
from storyd.analysis.index.attributes import Attributes
from storyd.analysis.index.model import MdxFile
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Import, Module
from storyd.analysis.markup import Tag, expression_end, read_tag

MDX_FILE = re.compile(r"(?<!\.stories)\.mdx$", re.IGNORECASE)

_FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}(?=[^`\n]*$)|~{3,})", re.M)
_ESM = re.compile(r"(?:import|export) ")
_BLANK_LINE = re.compile(r"\n[ \t]*(?:\n|\Z)|\Z")
_ENDS_ITS_BLOCK = re.compile(r"[ \t]*(?:#{1,6}(?:\s|$)|(?:[-*_=][ \t]*){3,}$|$)")
_MOST_BLANK_LINES_IN_ESM = 40
_SPACE_IN_LINE = re.compile(r"[^\S\n]*")
_TAG_START = re.compile(r"</?[A-Za-z_$]")
# Finding out that a tag is malformed can take a search to the end of the file.
_MOST_MALFORMED_TAGS = 50


def read_mdx(path: str, text: str) -> MdxFile:
    try:
        return MdxScan(text).describe()
    except SourceError as error:
        return MdxFile(diagnostics=(error.diagnostic(path),))


class MdxScan:
    """Walks the file's blocks. Prose and code fences are skipped whole, so nothing in them counts."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._lines = Lines(text)
        self._depth = 0
        self._malformed_tags = 0
        self._meta: Tag | None = None
        self.imports: dict[str, Import] = {}
        # The start and the end of each block of these kinds.
        self.fences: list[tuple[int, int]] = []
        self.scripts: list[tuple[int, int]] = []
        offset, in_paragraph = 0, False
        while offset < len(text):
            end = self._fence(offset) or (None if in_paragraph else self._esm(offset)) or self._flow(offset)
            line_end = self._line_end(offset)
            in_paragraph = end is None and not _ENDS_ITS_BLOCK.match(text, offset, line_end)
            offset = (end or line_end) + 1

    def describe(self) -> MdxFile:
        imports = tuple(dict.fromkeys(origin.specifier for origin in self.imports.values()))
        if self._meta is None:
            return MdxFile(imports=imports)
        meta = Attributes(self._meta, self._lines, "mdx-invalid")
        origin = self.imports.get(nodes.identifier(meta.expression("of")) or "")
        if "of" in meta and origin is None:
            raise meta.error("of", "a name that this file imports")
        return MdxFile(
            span=meta.span,
            title=meta.string("title"),
            name=meta.string("name"),
            id=meta.string("id"),
            summary=meta.string("summary"),
            of=origin.specifier if origin else None,
            tags=meta.strings("tags"),
            is_template=meta.flag("isTemplate"),
            imports=imports,
        )

    def _error(self, message: str, offset: int) -> SourceError:
        return SourceError("mdx-invalid", message, self._lines.span(offset, self._line_end(offset)))

    def _line_end(self, offset: int) -> int:
        end = self._text.find("\n", offset)
        return len(self._text) if end < 0 else end

    def _skip_space(self, offset: int) -> int:
        space = _SPACE_IN_LINE.match(self._text, offset)
        return space.end() if space else offset

    def _fence(self, offset: int) -> int | None:
        opening = _FENCE.match(self._text, offset)
        if opening is None:
            return None
        closer = re.compile(rf"^[ \t>]*{opening[1]}{opening[1][0]}*[ \t]*$", re.M)
        closing = closer.search(self._text, self._line_end(offset))
        self.fences.append((offset, closing.end() if closing else len(self._text)))
        return self.fences[-1][1]

    def _esm(self, offset: int) -> int | None:
        """A block of imports and exports runs to the first blank line at which it is complete."""
        if self._depth or not _ESM.match(self._text, offset):
            return None
        for _, blank in zip(range(_MOST_BLANK_LINES_IN_ESM), _BLANK_LINE.finditer(self._text, offset), strict=False):
            module = Module(self._text[offset : blank.start()], jsx=True)
            if module.syntax_error("") is None:
                if any(node.type == "expression_statement" for node in module.root.named_children):
                    break
                self.imports |= module.imports
                self.scripts.append((offset, blank.start()))
                return blank.start()
        raise self._error("This import or export cannot be read. It must be valid, and end with a blank line.", offset)

    def _flow(self, offset: int) -> int | None:
        """A run of tags and expressions that fills its lines. With prose beside it, it is part of a paragraph."""
        tags: list[Tag] = []
        line_end = self._line_end(offset)
        start = offset
        while (position := self._skip_space(offset)) < line_end:
            if self._text[position] == "{":
                end = expression_end(self._text, position)
                if end is None:
                    raise self._error("This `{` is never closed.", position)
            elif tag := read_tag(self._text, position):
                tags.append(tag)
                end = tag.end
            elif re.match(r"<Meta\b", self._text[position : position + 6]):
                raise self._error("This <Meta> tag is malformed or never closed.", position)
            else:
                self._malformed_tags += bool(_TAG_START.match(self._text, position))
                if self._malformed_tags > _MOST_MALFORMED_TAGS:
                    raise self._error("This tag is malformed or never closed, and so are many before it.", position)
                return None
            offset = end
            if end > line_end:
                line_end = self._line_end(end)
        for tag in tags:
            self._visit(tag)
        return line_end if offset > start else None

    def _visit(self, tag: Tag) -> None:
        if tag.name == "Meta" and not tag.is_closing and self._depth == 0:
            if self._meta is not None:
                raise self._error("An MDX file can have only one <Meta>.", tag.start)
            self._meta = tag
        if not tag.is_self_closing:
            self._depth = max(0, self._depth + (-1 if tag.is_closing else 1))
