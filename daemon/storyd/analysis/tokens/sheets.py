"""Reads a CSS, Sass or Less file as a tree of the statements that can bear on tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from attrs import Factory, define, evolve, frozen

from storyd.analysis.diagnostics import Diagnostic, Lines, Span
from storyd.analysis.single_file import EXTENSIONS as SINGLE_FILES
from storyd.analysis.single_file import single_file

SHEET_EXTENSIONS = (".css", ".scss", ".sass", ".less", ".pcss", ".postcss")
VARIABLE = re.compile(r"(\$[\w-]+|@[\w-]+(?=\s*:(?![\w-]+\s*$)|:)|--(?:[^\s:#@]|[#@]\{[^}]*\})+)\s*:\s*(.*)", re.S)
IMPORT = re.compile(r"@(import|use|forward|reference|config)\b\s*(?:\([\w\s,]*\))?\s*(.*)", re.S)

_VERBATIM = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|url\([^'"()]*+\)|\\."""
_COMMENT = r"/\*[\s\S]*?(?:\*/|\Z)"
_VERBATIM_OR_COMMENT = re.compile(rf"{_VERBATIM}|{_COMMENT}")
_LINE_COMMENT = re.compile(rf"({_VERBATIM}|{_COMMENT})|//([^\n]*)")
_LAYOUT = re.compile(rf"({_VERBATIM})|(?:\s|{_COMMENT})+")
# What comes before a statement, the statement, and what ends it.
_PIECE = re.compile(
    rf"((?:\s++|{_COMMENT})*+)"
    rf"""((?:[^{{}};"'/#@u\\]++|{_VERBATIM}|{_COMMENT}|[#@]\{{[^{{}}]*+\}}|[^{{}};])*+)([{{}};]|\Z)"""
)
_COMMENT_AND_SPACE = re.compile(rf"({_COMMENT})(\s*)")
_COMMENT_BESIDE = re.compile(r"[ \t]*(/\*(?:(?!\*/)[^\n])*\*/)[ \t]*(?:\n|\Z)")
_FOR_TOOLS = re.compile(r"(?:stylelint|prettier|biome|scss-docs|fusv)-|rtl:")
_DEFINITIONS = ("@mixin", "@function", "@font-face", "@property", "%")
_MAY_MATTER = re.compile(
    r"--[^\s:;()]{1,200}+\s*:|[$@][\w-]++\s*:|@(?:import|use|forward|config|include|property|reference)\b"
)
_MENTION = re.compile(r"var\(\s*(--[\w-]+)")
_GENERATED = re.compile(r"do not edit|auto-?generated|generated (?:by|on|from|file)", re.I)
_TEMPLATE = re.compile(r"(?:css|createGlobalStyle|injectGlobal)`([^`]*)`")
_SUBSTITUTION = re.compile(r"\$\{[^}\n]*\}")
# Stands for what a script puts into a template, which is thereby not known.
_NEVER_DECLARED = "#{$script}"
_HEADER_LENGTH = 300
_MOST_NESTING = 24


@frozen
class Statement:
    """A declaration, or the prelude of a rule with its `body`. `comment` is the one just above it, or beside it."""

    text: str
    span: Span
    body: "tuple[Statement, ...] | None" = None
    comment: str = ""


@frozen
class Sheet:
    """`has_styles` if it styles elements itself. `mentions` are the custom properties that it reads."""

    path: str
    statements: tuple[Statement, ...] = ()
    has_styles: bool = False
    is_generated: bool = False
    mentions: frozenset[str] = frozenset()
    problem: Diagnostic | None = None


def parse_sheet(path: str, text: str) -> Sheet:
    mentions = frozenset(_MENTION.findall(text))
    if not _MAY_MATTER.search(text):
        return Sheet(path, mentions=mentions)
    code = text if path.endswith(".css") else _LINE_COMMENT.sub(_as_block_comment, text)
    if path.endswith(".sass"):
        code = _with_braces(code)
    reader = _SheetReader(path, code)
    statements = reader.read()
    is_generated = bool(_GENERATED.search(text, 0, _HEADER_LENGTH))
    return Sheet(path, statements, reader.has_styles, is_generated, mentions, reader.problem)


def embedded_styles(path: str, text: str) -> str:
    """The styles in a single-file component, or the global ones in a script's templates, with all else blanked."""
    if path.endswith(SINGLE_FILES):
        extents = [(block.tag.end, block.end) for block in single_file(path, text).styles]
    else:
        extents = [found.span(1) for found in _TEMPLATE.finditer(text) if ":root" in found[1]]
    pieces, offset = [], 0
    for start, end in extents:
        pieces += [re.sub(r"[^\n]", " ", text[offset:start]), _SUBSTITUTION.sub(_NEVER_DECLARED, text[start:end])]
        offset = end
    return "".join(pieces)


def _as_block_comment(match: re.Match[str]) -> str:
    return match[1] or f"/* {match[2].replace('*/', '')} */"


def _with_braces(indented: str) -> str:
    """Turns Sass's indented syntax into SCSS, with each statement on the line where it was."""
    lines = indented.split("\n")
    code = [(number, line) for number, line in enumerate(lines) if line.strip() and line.lstrip()[:2] != "/*"]
    indents = [len(line) - len(line.lstrip()) for _, line in code]
    open_indents: list[int] = []
    for (number, line), indent, following in zip(code, indents, [*indents[1:], 0], strict=False):
        if line.rstrip().endswith(","):
            continue
        if following > indent:
            open_indents.append(indent)
        lines[number] += " {" if following > indent else ";"
        while open_indents and open_indents[-1] >= following:
            open_indents.pop()
            lines[number] += "}"
    return "\n".join(lines)


@define
class _OpenRule:
    """A rule whose end has not been reached. What a mixin or a font face declares styles nothing by itself."""

    prelude: str = ""
    offset: int = 0
    lead: str = ""
    is_emitted: bool = True
    body: list[Statement] = Factory(list)


class _SheetReader:
    """Splits a sheet at braces and semicolons. No parser knows every dialect, and most statements need no parsing."""

    def __init__(self, path: str, code: str) -> None:
        self.has_styles = False
        self.problem: Diagnostic | None = None
        self._path = path
        self._code = code
        self._lines = Lines(code)
        self._open = [_OpenRule()]

    def read(self) -> tuple[Statement, ...]:
        for piece in _PIECE.finditer(self._code):
            lead, text, end = piece.groups()
            if end == "{":
                is_emitted = self._open[-1].is_emitted and not text.startswith(_DEFINITIONS)
                self._open.append(_OpenRule(text, piece.start(2), lead, is_emitted))
            elif text:
                self._declaration(text, piece)
            if end == "}":
                self._close(piece.start(3))
            if len(self._open) > _MOST_NESTING:
                self._complain(piece.start(2), "Its rules are nested too deeply.")
                break
        while len(self._open) > 1:
            self._complain(self._open[-1].offset, "This rule is never closed.")
            self._close(len(self._code))
        return tuple(self._open[0].body)

    def _complain(self, offset: int, reason: str) -> None:
        if self.problem is None:
            message = f"Tokens in this style sheet may be missing. {reason}"
            span = self._lines.span(offset, offset)
            self.problem = Diagnostic(self._path, span, "tokens-unreadable", message, "warning")

    def _declaration(self, text: str, piece: re.Match[str]) -> None:
        rule = self._open[-1]
        if not text.startswith(("--", "$", "@", "initial-value")):
            self.has_styles |= rule.is_emitted and len(self._open) > 1
            return
        bare = _VERBATIM_OR_COMMENT.sub("", text)
        if VARIABLE.match(text) and (bare.count("(") != bare.count(")") or '"' in bare or "'" in bare):
            self._complain(piece.start(2), "A bracket or a quote in this value is never closed.")
            return
        beside = _COMMENT_BESIDE.match(self._code, piece.end())
        comment = f"{_comment_above(piece[1], piece.start(2))} {_comment_text(beside[1]) if beside else ''}".strip()
        rule.body.append(self._statement(text, piece.start(2), comment))

    def _close(self, offset: int) -> None:
        if len(self._open) == 1:
            self._complain(offset, "This brace closes nothing.")
            return
        rule = self._open.pop()
        if rule.body:
            statement = self._statement(rule.prelude, rule.offset, _comment_above(rule.lead, rule.offset))
            self._open[-1].body.append(evolve(statement, body=tuple(rule.body)))

    def _statement(self, text: str, offset: int, comment: str) -> Statement:
        tidy = _LAYOUT.sub(lambda match: match[1] or " ", text).strip()
        start = self._lines.position(offset)
        return Statement(tidy, Span(start, start), comment=comment)


def _comment_above(lead: str, offset: int) -> str:
    """A comment that stands apart is a heading, and one on the line of the statement before is about that one."""
    kept: list[str] = []
    first_break = lead.find("\n") if offset > len(lead) else 0
    for match in _COMMENT_AND_SPACE.finditer(lead):
        is_beside_earlier = match.start() < first_break and "\n" in match[2] and not match[1].startswith("/**")
        kept.append(_comment_text(match[1]))
        if is_beside_earlier or match[2].count("\n") > 1:
            kept.clear()
    return " ".join(filter(None, kept))


def _comment_text(comment: str) -> str:
    text = " ".join(line.strip(" \t*/!") for line in comment.split("\n")).strip()
    return "" if _FOR_TOOLS.match(text) else text


class Piece(NamedTuple):
    """A statement as it is written, at the offset `start`. `end` is the brace or semicolon after it, if any."""

    text: str
    start: int
    end: str


def pieces_of(code: str, *, has_line_comments: bool) -> Iterator[Piece]:
    """Gives every statement and prelude of a sheet in order, with comments blanked so that offsets hold."""

    def blanked(match: re.Match[str]) -> str:
        return " " * len(match[0]) if match[0].startswith(("/*", "//")) else match[0]

    bare = (_LINE_COMMENT if has_line_comments else _VERBATIM_OR_COMMENT).sub(blanked, code)
    return (Piece(found[2].rstrip(), found.start(2), found[3]) for found in _PIECE.finditer(bare))
