"""Reads a CSS, Sass or Less file as a tree of the statements that can bear on tokens."""

import re
from collections.abc import Iterator
from typing import Any

import tinycss2
from attrs import Factory, define, evolve, frozen

from storyd.analysis.diagnostics import Diagnostic, Position, Span
from storyd.analysis.single_file import EXTENSIONS as SINGLE_FILES
from storyd.analysis.single_file import single_file

SHEET_EXTENSIONS = (".css", ".scss", ".sass", ".less", ".pcss", ".postcss")
VARIABLE = re.compile(r"(\$[\w-]+|@[\w-]+(?=\s*:(?![\w-]+\s*$)|:)|--(?:[^\s:#@]|[#@]\{[^}]*\})+)\s*:\s*(.*)", re.S)
IMPORT = re.compile(r"@(import|use|forward|reference|config)\b\s*(?:\([\w\s,]*\))?\s*(.*)", re.S)

_VERBATIM = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|url\([^'"()]*\)"""
_LINE_COMMENT = re.compile(rf"({_VERBATIM}|/\*[\s\S]*?(?:\*/|\Z))|//([^\n]*)")
_LAYOUT = re.compile(rf"({_VERBATIM})|/\*\*/|(?:\s|/\*[\s\S]*?\*/)+")
_MAY_MATTER = re.compile(r"--[^\s:;()]+\s*:|[$@][\w-]+\s*:|@(?:import|use|forward|config|include|property|reference)\b")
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
    reader = _SheetReader(path)
    try:
        statements = reader.block(tinycss2.parse_component_value_list(code), depth=0)
    except RecursionError:
        statements = ()
        reader.complain(Span(), "Its brackets are nested too deeply.")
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
class _Piece:
    """The nodes of one statement."""

    nodes: list[Any] = Factory(list)
    block: Any = None
    comment: str = ""


@define
class _SheetReader:
    path: str
    has_styles: bool = False
    problem: Diagnostic | None = None

    def complain(self, span: Span, reason: str) -> None:
        message = f"Tokens in this style sheet may be missing. {reason}"
        self.problem = self.problem or Diagnostic(self.path, span, "tokens-unreadable", message, "warning")

    def block(self, nodes: list[Any], depth: int, *, is_emitted: bool = True) -> tuple[Statement, ...]:
        found = (self._statement(piece, depth, is_emitted=is_emitted) for piece in _pieces(nodes) if piece.nodes)
        return tuple(filter(None, found))

    def _statement(self, piece: _Piece, depth: int, *, is_emitted: bool) -> Statement | None:
        first = piece.nodes[0]
        start = Position(first.source_line - 1, first.source_column - 1)
        if error := next((node for node in piece.nodes if node.type == "error"), None):
            self.complain(Span(start, start), f"{error.message}.")
            return None
        if piece.block is None and first.type == "ident" and not first.value.startswith(("--", "initial-value")):
            self.has_styles |= is_emitted and depth > 0
            return None
        statement = Statement(_written(piece.nodes), Span(start, start), comment=piece.comment)
        if piece.block is None:
            return statement
        if depth >= _MOST_NESTING:
            self.complain(statement.span, "Its rules are nested too deeply.")
            return None
        is_definition = statement.text.startswith(("@mixin", "@function", "@font-face", "@property", "%"))
        body = self.block(piece.block.content, depth + 1, is_emitted=is_emitted and not is_definition)
        return evolve(statement, body=body) if body else None


def _written(nodes: list[Any]) -> str:
    def tidy(match: re.Match[str]) -> str:
        return match[1] or ("" if match[0] == "/**/" else " ")

    return _LAYOUT.sub(tidy, tinycss2.serialize(nodes)).strip()


def _pieces(nodes: list[Any]) -> Iterator[_Piece]:
    pieces = [_Piece()]
    for node in nodes:
        piece = pieces[-1]
        if node.type == "comment" and not piece.nodes:
            _attach_comment(node, pieces)
        elif node.type == "whitespace" and not piece.nodes:
            # A comment that stands apart is a heading, and says nothing of the next statement.
            piece.comment = "" if node.value.count("\n") > 1 else piece.comment
        elif node == ";":
            pieces.append(_Piece())
        elif node.type == "{} block" and not (piece.nodes and piece.nodes[-1] in ("#", "@")):
            piece.block = node
            pieces.append(_Piece())
        else:
            piece.nodes.append(node)
    return iter(pieces)


def _attach_comment(comment: Any, pieces: list[_Piece]) -> None:
    text = " ".join(line.strip(" \t*/!") for line in comment.value.split("\n")).strip()
    earlier = pieces[-2].nodes if len(pieces) > 1 else []
    owner = pieces[-2] if earlier and earlier[-1].source_line == comment.source_line else pieces[-1]
    owner.comment = f"{owner.comment} {text}".strip()
