"""Reads all that one file uses, from its text alone."""

import re
from collections.abc import Iterable, Iterator, Set

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.index.csf import CSF_FILE
from storyd.analysis.index.mdx import MdxScan
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module, parse_module
from storyd.analysis.js.nodes import field
from storyd.analysis.markup import Tag, read_tag, tags_of
from storyd.analysis.single_file import EXTENSIONS as SINGLE_FILES
from storyd.analysis.single_file import SingleFile, single_file
from storyd.analysis.usage.model import Element, Extent, FileUses, Form
from storyd.analysis.usage.names import Names
from storyd.analysis.usage.scripts import ScriptReader
from storyd.analysis.usage.source import Source
from storyd.analysis.usage.stories import csf_stories, meta_extent, svelte_stories
from storyd.analysis.usage.styling import Styling, literal_text
from storyd.analysis.usage.templates import Dialect, Template, TemplateReader, paired

_LIT_TEMPLATE = re.compile(rb"\b(?:html|svg)\s*(`)")
_TEMPLATE_OPTION = re.compile(rb"""\btemplate\s*:\s*(?:/\*[^*]*\*/\s*)?([`"'])""")
_COMPONENTS_OPTION = re.compile(rb"\bcomponents\s*:\s*(\{)")
_TAGGED_TEMPLATE = re.compile(rb"[\w)>](`)")
_SHEET_TAG = re.compile(r"(?:css|styled|createGlobalStyle|keyframes)\b")
# Code in a paragraph, a template such as `<Source>` is given, and a comment.
_NO_MARKUP_IN_MDX = re.compile(r"(?<=\{)`[^`]*`|(`+)[^\n]*?\1|\{/\*[\s\S]*?\*/\}")
_SYNTAX_ERROR = "It seems to have a syntax error at line {}, so some of its uses may be missing."


def read_uses(path: str, text: str, words: Set[str] | None = None) -> FileUses:
    """Reads a script, a single-file component or an HTML template. `text` has no BOM, and only plain newlines.

    With `words`, all that is sure to be there are the elements that go by one of them, and those inside these.
    """
    if path.endswith(".mdx"):
        return _read_mdx(path, text)
    single = single_file(path, text) if path.endswith(SINGLE_FILES) else None
    module = single.module if single else parse_module(path, "" if path.endswith(".html") else text)
    return _FileReader(Source(path, text, module), single).read(words)


def _read_mdx(path: str, text: str) -> FileUses:
    """Its tags are written as Svelte's are. One that is not imported is given by the site, and is left out."""
    try:
        scan = MdxScan(text)
    except SourceError as error:
        return FileUses(problem=error.message)
    edges = [0, *(edge for script in scan.scripts for edge in script), len(text)]
    script = _blanked(text, zip(edges[::2], edges[1::2], strict=True))
    markup = _NO_MARKUP_IN_MDX.sub(
        lambda match: " " * len(match[0]), _blanked(text, sorted(scan.fences + scan.scripts))
    )
    uses = _FileReader(Source(path, text, parse_module(path, script)), None, markup).read()
    return evolve(uses, elements=tuple(item for item in uses.elements if item.reference or item.form is Form.HTML))


def _blanked(text: str, stretches: Iterable[tuple[int, int]]) -> str:
    pieces, offset = [], 0
    for start, end in stretches:
        pieces += [text[offset:start], "\n".join(" " * len(line) for line in text[start:end].split("\n"))]
        offset = end
    return "".join([*pieces, text[offset:]])


class _FileReader:
    def __init__(self, source: Source, single: SingleFile | None, mdx_markup: str = "") -> None:
        self._mdx_markup = mdx_markup
        self._source = source
        self._single = single
        self._names = Names(source.module)
        self._styling = Styling(source)
        registered = _literals(source.module, _COMPONENTS_OPTION)
        components = {name: node for literal in registered for name, node in nodes.properties(literal).items()}
        self._templates = TemplateReader(source, self._names, self._styling, components)

    def read(self, words: Set[str] | None = None) -> FileUses:
        source = self._source
        script = ScriptReader(source, self._names, self._styling)
        mentions = list(script.mentions())
        elements = [*script.tags(words), *self._in_markup(), *self._in_strings()]
        if CSF_FILE.search(source.path):
            elements += csf_stories(source, self._names)
            meta = meta_extent(source)
            mentions = [item for item in mentions if meta is None or not meta.holds(item.extent.start)]
        elif source.path.endswith(".stories.svelte"):
            elements += svelte_stories(source, self._names)
            mentions = []
        if words is None:
            self._styling.add_helper_calls()
        ordered = tuple(sorted([*elements, *mentions], key=lambda element: element.extent))
        return FileUses(ordered, *self._styling.finished(), tuple(self._sheets()), source.line_starts, self._problem())

    def _problem(self) -> str | None:
        single = self._single
        if single and single.problem:
            return single.problem
        if single and single.template and (language := single.template.attribute("lang")) not in (None, "html"):
            return f"Its template is written in {language}, which is not read."
        error = self._source.module.syntax_error(self._source.path)
        return _SYNTAX_ERROR.format(error.span.start.line + 1) if error else None

    def _in_markup(self) -> Iterator[Element]:
        single, text = self._single, self._source.text
        if self._mdx_markup:
            return self._read(Template(Dialect.SVELTE, self._mdx_markup))
        if single and single.markup:
            closers = ((tag, single.markup.closer(tag.start)) for tag in single.markup.tags)
            pairs: list[tuple[Tag, Tag | None]] = [
                (tag, read_tag(text, end[0]) if end else None) for tag, end in closers
            ]
            return self._templates.elements(Template(Dialect.SVELTE, text), pairs)
        if single and single.template:
            return self._read(Template(Dialect.VUE, single.body(single.template), single.template.tag.end))
        return self._read(Template(Dialect.ANGULAR, text if self._source.path.endswith(".html") else ""))

    def _in_strings(self) -> Iterator[Element]:
        """Reads Lit's `html` templates, and the `template` option of Angular and Vue."""
        source = self._source
        is_angular = any("angular" in origin.specifier for origin in source.module.imports.values())
        options = Dialect.ANGULAR if is_angular else Dialect.VUE
        for pattern, dialect in ((_LIT_TEMPLATE, Dialect.LIT), (_TEMPLATE_OPTION, options)):
            for literal in _literals(source.module, pattern):
                yield from self._read(Template(dialect, *literal_text(source, literal), source.owner(literal)))

    def _read(self, template: Template) -> Iterator[Element]:
        return self._templates.elements(template, paired(tags_of(template.text)))

    def _sheets(self) -> Iterator[Extent]:
        for block in self._single.styles if self._single else ():
            yield Extent(block.tag.end, block.end)
        for literal in _literals(self._source.module, _TAGGED_TEMPLATE):
            if _SHEET_TAG.match(nodes.text(field(literal.parent, "function"))):
                start, end = self._source.extent(literal)
                yield Extent(start + len("`"), end - len("`"))


def _literals(module: Module, pattern: re.Pattern[bytes]) -> Iterator[Node]:
    """Finds the strings, templates and objects that begin where a pattern's first group matches."""
    for match in pattern.finditer(module.source):
        opener = module.root.descendant_for_byte_range(*match.span(1))
        literal = opener.parent if opener is not None else None
        is_opened = literal is not None and literal.start_byte == match.start(1)
        if literal is not None and is_opened and literal.type in ("string", "template_string", "object"):
            yield literal
