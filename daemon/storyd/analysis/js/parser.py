"""tree-sitter parsing, with the damage of an error kept to the statement that holds it."""

import re
from collections.abc import Iterator
from itertools import pairwise

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

_TSX = Language(tree_sitter_typescript.language_tsx())
_TYPESCRIPT = Language(tree_sitter_typescript.language_typescript())

# Valid syntax that the grammar lacks. Group 1 is overwritten, for the parser only, with the given byte.
_GRAMMAR_GAPS = [
    (re.compile(pattern), filler)
    for pattern, filler in (
        (rb"""\b(import\(\s*(?:"[^"\n]*"|'[^'\n]*')\s*\))""", b"_"),
        (rb"\bexport\s+(type)\s+\*", b" "),
        (rb"\bimport\s+(defer)\s+\*", b" "),
        (rb"""\bfrom\s*(?:"[^"\n]*"|'[^'\n]*')[ \t]*((?:with|assert)\s*\{[^{}]*\})""", b" "),
        (rb"[<,]\s*((?:in\s+out|in|out)\s+)[A-Z]\w*\s*(?:[,>=]|extends)", b" "),
        (rb"[\w)](<(?:[^<>`]|=>|<(?:[^<>`]|=>|<[^<>`]{0,400}>){0,400}>){1,1000}>)`", b" "),
        (rb"\b(abstract)\s*\??:", b"_"),
        # A bare `&` in JSX text. Wherever else one stands, `|` parses as well.
        (rb"(?<!&)(&)(?!&|#?\w+;)", b"|"),
    )
]
_STATEMENT_START = re.compile(rb"^(?:export|import|const|let|var|function|async|class|type|interface)\b", re.M)
_NAMED_VALUE = re.compile(rb"(?:export\s+)?(?:const|let|var)\s+[\w$\x80-\xff]+")
_SENTINEL = b"\nexport const _=0;"


def parse(source: bytes, *, jsx: bool) -> tuple[Node, Node | None]:
    """The root node, and the first error that is no known gap in the grammar."""
    parser = Parser(_TSX if jsx else _TYPESCRIPT)
    root = parser.parse(source).root_node
    if not root.has_error:
        return root, None

    patched = bytearray(source)
    for pattern, filler in _GRAMMAR_GAPS:
        for match in pattern.finditer(source):
            _overwrite(patched, *match.span(1), filler)
    root = parser.parse(patched).root_node
    error = _first_error(root)
    if error is not None:
        for start, end in list(_runaway_statements(parser, root, bytes(patched))):
            _neutralise(patched, start, end)
        root = parser.parse(patched).root_node
    # Nodes read their text from this buffer, and every patch kept the offsets.
    patched[:] = source
    return root, error


def _overwrite(buffer: bytearray, start: int, end: int, filler: bytes) -> None:
    buffer[start:end] = re.sub(rb"[^\n]", filler, buffer[start:end])


def _first_error(root: Node) -> Node | None:
    if not root.has_error:
        return None
    node = root
    while child := next((child for child in node.children if child.has_error), None):
        node = child
    return node


def _runaway_statements(parser: Parser, root: Node, source: bytes) -> Iterator[tuple[int, int]]:
    """Top-level statements whose error would swallow the statements after them."""

    def is_code(offset: int) -> bool:
        token = root.descendant_for_byte_range(offset, offset + 1)
        return token is None or token.type not in ("string_fragment", "comment")

    damaged = [
        (node.start_byte, node.end_byte) for node in ([root] if root.is_error else root.children) if node.has_error
    ]
    starts = [match.start() for match in _STATEMENT_START.finditer(source) if is_code(match.start())]
    for start, end in pairwise([*starts, len(source)]):
        if any(start < last and first < end for first, last in damaged):
            alone = parser.parse(source[start:end] + _SENTINEL).root_node
            statements = alone.named_children
            if alone.is_error or statements[0].is_error or statements[-1].text != _SENTINEL.strip():
                yield start, end


def _neutralise(buffer: bytearray, start: int, end: int) -> None:
    """Blanks a statement, but keeps the name that it declares."""
    header = _NAMED_VALUE.match(bytes(buffer[start:end]))
    _overwrite(buffer, start + (header.end() if header else 0), end, b" ")
