"""tree-sitter parsing, with the damage of an error kept to the statement that holds it."""

import re
import time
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
        (rb"\b(abstract)\s*\??:", b"_"),
        # A bare `&` in JSX text. Wherever else one stands, `|` parses as well.
        (rb"(?<!&)(&)(?!&|#?\w+;)", b"|"),
        (rb">[^<>{}()=;&\n]{0,200}(&&)[^<>{}()\n]{0,200}</", b"|"),
    )
]
# The type arguments of a tagged template, as in styled.div<Props>`...`. A JSX tag before a backtick looks the same.
_TEMPLATE_TYPES = re.compile(rb"[\w)](<(?!/)(?:[^<>`]|=>|<(?:[^<>`]|=>|<[^<>`]{0,400}>){0,400}>){1,1000}(?<!/)>)`")
_STATEMENT_START = re.compile(rb"^(?:export|import|const|let|var|function|async|class|type|interface)\b", re.M)
_NAMED_VALUE = re.compile(rb"(?:export\s+)?(?:const|let|var)\s+[\w$\x80-\xff]+")
_SENTINEL = b"\nexport const _=0;"
# Of CPU time, for a file and again for each megabyte of it. A sound one takes a thirtieth of that.
_SECONDS_ALLOWED = 2
_CHUNK_BYTES = 65536


class _OutOfTime(Exception):
    pass


class _TimedParser:
    """Recovering from some errors, such as a long row of JSX elements with no parent, takes tree-sitter minutes."""

    def __init__(self, jsx: bool, size: int) -> None:
        self._parser = Parser(_TSX if jsx else _TYPESCRIPT)
        seconds = _SECONDS_ALLOWED * (1 + size / 1e6)
        self._earliest_end, self._last_cpu_time = time.monotonic() + seconds, time.thread_time() + seconds

    def _is_out_of_time(self, offset: int, has_error: bool) -> bool:
        # The plain clock is far cheaper to read, but on a busy machine it proves nothing.
        return time.monotonic() > self._earliest_end and time.thread_time() > self._last_cpu_time

    def root_of(self, source: bytes | bytearray) -> Node:
        try:
            # Only a parse that reads through a function can be stopped.
            trial = self._parser.parse(
                lambda offset, _: source[offset : offset + _CHUNK_BYTES],
                progress_callback=self._is_out_of_time,
            )
        except ValueError:
            raise _OutOfTime from None
        # Nodes give their text quickly only from a buffer. With the trial's tree to reuse, this costs next to nothing.
        tree = self._parser.parse(source) if trial.root_node.has_error else self._parser.parse(source, trial)
        return tree.root_node


def parse(source: bytes, *, jsx: bool) -> tuple[Node, Node | None]:
    """The root node, and the first error that is no known gap in the grammar."""
    try:
        return _parse(_TimedParser(jsx, len(source)), source)
    except _OutOfTime:
        nothing = Parser(_TYPESCRIPT).parse(b"").root_node
        return nothing, nothing


def _parse(parser: _TimedParser, source: bytes) -> tuple[Node, Node | None]:
    root = parser.root_of(source)
    if not root.has_error:
        return root, None

    patched = bytearray(source)
    for pattern, filler in _GRAMMAR_GAPS:
        for match in pattern.finditer(source):
            _overwrite(patched, *match.span(1), filler)
    if patched != source:
        root = parser.root_of(patched)
    if root.has_error and _blank_template_types(patched, root):
        root = parser.root_of(patched)
    error = _first_error(root)
    if error is not None:
        for start, end in list(_runaway_statements(parser, root, bytes(patched))):
            _neutralise(patched, start, end)
        root = parser.root_of(patched)
    # Nodes read their text from this buffer, and every patch kept the offsets.
    patched[:] = source
    return root, error


def _blank_template_types(buffer: bytearray, root: Node) -> bool:
    """Returns whether there were any."""
    spans = [match.span(1) for match in _TEMPLATE_TYPES.finditer(bytes(buffer))]
    spans = [span for span in spans if not _opens_element(root.descendant_for_byte_range(*span))]
    for span in spans:
        _overwrite(buffer, *span, b" ")
    return bool(spans)


def _opens_element(node: Node | None) -> bool:
    element = node.parent if node is not None and node.type == "jsx_opening_element" else None
    return element is not None and element.type == "jsx_element" and not element.has_error


def _overwrite(buffer: bytearray, start: int, end: int, filler: bytes) -> None:
    buffer[start:end] = re.sub(rb"[^\n]", filler, buffer[start:end])


def _first_error(root: Node) -> Node | None:
    if not root.has_error:
        return None
    node = root
    while child := next((child for child in node.children if child.has_error), None):
        node = child
    return node


def _runaway_statements(parser: _TimedParser, root: Node, source: bytes) -> Iterator[tuple[int, int]]:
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
            alone = parser.root_of(source[start:end] + _SENTINEL)
            statements = alone.named_children
            if alone.is_error or statements[0].is_error or statements[-1].text != _SENTINEL.strip():
                yield start, end


def _neutralise(buffer: bytearray, start: int, end: int) -> None:
    """Blanks a statement, but keeps the name that it declares."""
    header = _NAMED_VALUE.match(bytes(buffer[start:end]))
    _overwrite(buffer, start + (header.end() if header else 0), end, b" ")
