"""The ways in which a script names other files."""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from storyd.analysis.graph.model import Request
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.specifiers import GAP, quoted_specifiers

# Patterns that each start with a plain word are searched many times as fast as one that joins them.
_DYNAMIC = [
    re.compile(pattern.encode())
    for pattern in (f"import{GAP}[(.]", rf"require(?:{GAP}[(.)!]|\s+as\b)", "templateUrl", "styleUrls?")
]
_VERBATIM = re.compile(r"[?&](?:raw|url|source)\b|raw-loader")
_GLOB_SYNTAX = re.compile(r"[\\*?\[\]{}()!|]")
_MOST_SHOWN = 80
_LONGEST_SPECIFIER = 1024


def module_request(specifier: str) -> Request:
    return Request(specifier, "module", _VERBATIM.search(specifier) is not None)


def computed_request(code: str) -> Request:
    return Request(" ".join(code.split())[:_MOST_SHOWN], "computed")


def escaped_glob(path: str) -> str:
    """A pattern that matches just this path."""
    return _GLOB_SYNTAX.sub(r"\\\g<0>", path)


def scan_requests(source: str) -> tuple[Request, ...] | None:
    """Every static import, found without parsing, and so perhaps some in comments. None if the file has other kinds."""
    encoded = source.encode()
    if any(pattern.search(encoded) for pattern in _DYNAMIC):
        return None
    requests = quoted_requests(source)
    return None if any("\\" in request.specifier for request in requests) else requests


def quoted_requests(source: str) -> tuple[Request, ...]:
    return tuple(map(module_request, quoted_specifiers(source)))


def dynamic_requests(module: Module) -> Iterator[tuple[int, Request, bool]]:
    """Each request outside an import statement: its offset, and whether the bundler hoists it to the top."""
    for offset in sorted(match.start() for pattern in _DYNAMIC for match in pattern.finditer(module.source)):
        word = module.root.descendant_for_byte_range(offset, offset + 1)
        if word is not None and word.type in ("import", "identifier", "property_identifier"):
            name, callee = _dotted_from(word)
            is_hoisted = name.endswith("globEager") or _is_eager(name, callee.parent)
            yield from ((word.start_byte, request, is_hoisted) for request in _requests_at(module, name, callee))


def _is_eager(name: str, call: Node | None) -> bool:
    return name.startswith(("import", "require")) and re.search(r"\beager\b", text(call)) is not None


def _dotted_from(word: Node) -> tuple[str, Node]:
    """The dotted name that starts at a word, without its casts, and the whole expression that it is."""
    node = word.parent if word.parent is not None and is_a(word.parent, "import", "meta_property") else word
    name = "".join(text(node).split()) if node.type == "meta_property" else text(node)
    while (parent := node.parent) is not None:
        if parent.type == "member_expression" and field(parent, "object") == node:
            name += "." + text(field(parent, "property"))
        elif nodes.unwrap(parent) != nodes.unwrap(node):
            break
        node = parent
    return name, node


def _requests_at(module: Module, name: str, callee: Node) -> list[Request]:
    around = callee.parent
    if name.startswith("import("):
        # To get past a type that it cannot read, the parser takes each `import("x")` of the file for a name.
        return list(quoted_requests(name))
    if is_a(around, "pair") and name in ("templateUrl", "styleUrl", "styleUrls"):
        paths = map(nodes.string_value, _items(module, field(around, "value")))
        return [Request(path, "style") for path in paths if path]
    if is_a(around, "import_require_clause"):
        return [module_request(nodes.string_value(field(around, "source")) or "")]
    if name == "import.meta.url" and around is not None and is_a(around.parent, "new_expression"):
        return _url_requests(_pieces(module, nodes.first_argument(around.parent)))
    if around is not None and around.type == "call_expression" and field(around, "function") == callee:
        return _call_requests(module, name, around)
    return []


def _url_requests(pieces: list[str | None]) -> list[Request]:
    written = "".join(filter(None, pieces))
    if not written or (pieces[-1] or "").endswith("/"):
        return []
    if None not in pieces:
        return [Request(written, "asset", is_verbatim=True)]
    pattern = "".join("*" if piece is None else escaped_glob(piece) for piece in pieces)
    return [Request(f"./{pattern}" if pieces[0] is None else pattern, "glob", is_verbatim=True)]


def _call_requests(module: Module, name: str, call: Node) -> list[Request]:
    if name in ("import.meta.glob", "import.meta.globEager"):
        return list(_glob_requests(module, call))
    pieces = _pieces(module, nodes.first_argument(call))
    if name in ("import", "require", "require.resolve"):
        return [_import_request(pieces) or computed_request(text(call))]
    if name not in ("require.context", "import.meta.webpackContext"):
        return []
    if None in pieces:
        return [computed_request(text(call))]
    return [Request(escaped_glob("".join(filter(None, pieces)).rstrip("/")) + "/**/*", "glob")]


def _import_request(pieces: list[str | None]) -> Request | None:
    if None not in pieces:
        specifier = "".join(filter(None, pieces))
        return module_request(specifier) if len(specifier) <= _LONGEST_SPECIFIER else None
    folder, slash, _ = "".join(filter(None, pieces[: pieces.index(None)])).rpartition("/")
    if not slash:
        return None
    after_last_gap = pieces[len(pieces) - pieces[::-1].index(None) :]
    ending, query, _ = "".join(filter(None, after_last_gap)).partition("?")
    # webpack lets the computed part span folders.
    pattern = f"{escaped_glob(folder)}/**/*{escaped_glob(ending.rpartition('/')[2])}{{,.*}}"
    return Request(pattern, "glob", is_verbatim=bool(query))


def _glob_requests(module: Module, call: Node) -> Iterator[Request]:
    arguments = nodes.arguments(call)
    options = nodes.properties(module.value_of(arguments[1])) if len(arguments) > 1 else {}
    base = _pieces(module, options["base"]) if "base" in options else []
    for item in _items(module, nodes.first_argument(call)):
        pieces = _pieces(module, item)
        pattern = "".join(filter(None, pieces))
        if None in (*pieces, *base):
            yield computed_request(text(call))
        elif not pattern.startswith("!"):
            if base and pattern.startswith("."):
                pattern = posixpath.join(escaped_glob("".join(filter(None, base))), pattern)
            yield Request(pattern, "glob", is_verbatim="query" in options or "as" in options)


def _items(module: Module, node: Node | None) -> list[Node | None]:
    """The items of a list, or else the one value."""
    value = module.value_of(node)
    return [module.value_of(item) for item in parts(value)] if is_a(value, "array") else [value]


def _pieces(module: Module, expression: Node | None) -> list[str | None]:
    """The parts of a string expression in order, with None for each that is computed."""
    pieces: list[str | None] = []
    pending = [module.value_of(expression)]
    while pending:
        node = nodes.unwrap(pending.pop())
        if is_a(node, "binary_expression") and text(field(node, "operator")) == "+":
            pending += [field(node, "right"), field(node, "left")]
        elif is_a(node, "template_string"):
            pieces += [
                None if is_a(part, "template_substitution") else nodes.unescape(text(part)) for part in parts(node)
            ]
        else:
            pieces.append(nodes.string_value(node))
    return pieces
