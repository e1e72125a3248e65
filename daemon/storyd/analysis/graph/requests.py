"""The ways in which a script names other files."""

import re
from collections.abc import Iterator
from typing import AnyStr

from tree_sitter import Node

from storyd.analysis.graph.model import Request
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.js.nodes import field, is_a, parts, text

_GAP = r"\s*+(?:(?:/\*[\s\S]{0,2000}?\*/|//[^\n]{0,2000}\n)\s*+){0,20}+"
_STRING = rf"""{_GAP}(?:"([^"\n]+)"|'([^'\n]+)')"""
# Patterns that each start with a plain word are searched many times as fast as one that joins them.
_QUOTED = [re.compile(word + _STRING) for word in ("from", r"import\(?", r"require\(")]
_DYNAMIC = [
    re.compile(pattern.encode()) for pattern in (f"import{_GAP}[(.]", f"require{_GAP}[(.]", "templateUrl", "styleUrls?")
]
_VERBATIM = re.compile(r"[?&](?:raw|url|source)\b|raw-loader")
_MOST_SHOWN = 80


def _matches(patterns: list[re.Pattern[AnyStr]], source: AnyStr) -> list[re.Match[AnyStr]]:
    return sorted((match for pattern in patterns for match in pattern.finditer(source)), key=re.Match.start)


def module_request(specifier: str) -> Request:
    return Request(specifier, "module", _VERBATIM.search(specifier) is not None)


def scan_requests(source: str) -> tuple[Request, ...] | None:
    """Every static import, found without parsing, and so perhaps some in comments. None if the file has other kinds."""
    if _matches(_DYNAMIC, source.encode()):
        return None
    requests = quoted_requests(source)
    return None if any("\\" in request.specifier for request in requests) else requests


def quoted_requests(source: str) -> tuple[Request, ...]:
    """Whatever looks like the import of a plain string. It needs no tree, so a syntax error hides nothing from it."""
    specifiers = dict.fromkeys(match[1] or match[2] for match in _matches(_QUOTED, source))
    return tuple(map(module_request, specifiers))


def dynamic_requests(module: Module) -> Iterator[tuple[int, Request, bool]]:
    """Each request outside an import statement: its offset, and whether the bundler hoists it to the top."""
    for match in _matches(_DYNAMIC, module.source):
        word = module.root.descendant_for_byte_range(match.start(), match.start() + 1)
        if word is None or word.type not in ("import", "identifier", "property_identifier"):
            continue
        if text(word).startswith("import("):
            # To get past a type that it cannot read, the parser takes each `import("x")` of the file for a name.
            yield from ((word.start_byte, request, False) for request in quoted_requests(text(word)))
            continue
        if is_a(word.parent, "pair"):
            value = field(word.parent, "value")
            paths = map(nodes.string_value, parts(value) if is_a(value, "array") else [value])
            yield from ((word.start_byte, Request(path, "style"), False) for path in paths if path)
            continue
        callee = word
        while callee.parent is not None and is_a(callee.parent, "import", "meta_property", "member_expression"):
            callee = callee.parent
        is_hoisted = text(callee).endswith("globEager") or re.search(r"\beager\b", text(callee.parent)) is not None
        yield from ((word.start_byte, request, is_hoisted) for request in _called(module, callee))


def _called(module: Module, callee: Node) -> Iterator[Request]:
    name, call = "".join(text(callee).split()), callee.parent
    if name == "import.meta.url" and call is not None and is_a(call.parent, "new_expression"):
        pattern = _pattern(nodes.first_argument(call.parent))
        if pattern.strip("*") and not pattern.endswith("/"):
            yield Request(pattern, "glob" if "*" in pattern else "asset", is_verbatim=True)
    if is_a(call, "import_require_clause"):
        yield module_request(nodes.string_value(field(call, "source")) or "")
    if not is_a(call, "call_expression") or field(call, "function") != callee:
        return
    first = module.value_of(nodes.first_argument(call))
    computed = Request(" ".join(text(call).split())[:_MOST_SHOWN], "computed")
    if name in ("import", "require", "require.resolve"):
        pattern = _pattern(first)
        if "*" not in pattern:
            yield module_request(pattern)
        elif "/" in pattern.partition("*")[0]:
            # webpack lets the computed part span folders.
            folder, _, rest = pattern.partition("*")
            ending = rest.rpartition("*")[2].rpartition("/")[2].partition("?")[0]
            yield Request(f"{folder.rpartition('/')[0]}/**/*{ending}{{,.*}}", "glob", "?" in rest)
        else:
            yield computed
    elif name in ("import.meta.glob", "import.meta.globEager"):
        is_verbatim = re.search(r"\b(?:query|as)\s*:", text(call)) is not None
        for item in parts(first) if is_a(first, "array") else [first]:
            pattern = _pattern(item)
            if not is_a(item, "string", "template_string") or re.search(r"\bbase\s*:", text(call)):
                yield computed
            elif not pattern.startswith("!"):
                yield Request(pattern, "glob", is_verbatim)
    elif name in ("require.context", "import.meta.webpackContext"):
        folder = _pattern(first)
        yield computed if "*" in folder else Request(f"{folder.rstrip('/')}/**/*", "glob")


def _pattern(node: Node | None) -> str:
    """A string expression, with a star for each part that is computed."""
    node = nodes.unwrap(node)
    if is_a(node, "template_string"):
        return "".join(
            "*" if is_a(part, "template_substitution") else nodes.unescape(text(part)) for part in parts(node)
        )
    if is_a(node, "binary_expression") and text(field(node, "operator")) == "+":
        return _pattern(field(node, "left")) + _pattern(field(node, "right"))
    value = nodes.string_value(node)
    return "*" if value is None else value
