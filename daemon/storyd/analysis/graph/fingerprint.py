"""Code reduced to what runs: no comments, formatting or types."""

import hashlib
import re
from collections.abc import Iterator

from tree_sitter import Node

from storyd.analysis.graph.loading import DEFERRED, TYPE_SYNTAX
from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, is_a, parts, text

_PUNCTUATION = frozenset({",", ";", "(", ")", "?", "comment", "empty_statement", "override_modifier"})
_TRANSPARENT = frozenset({"formal_parameters", "required_parameter", "optional_parameter", "class_heritage"})
_FIELD_MODIFIERS = frozenset({"accessibility_modifier", "readonly", "!"})
_LITERALS = frozenset({"string", "number", "template_string"})
_LINE_BREAK = re.compile(r"[ \t]*\n[ \t\n]*")
_DIRECTIVE = re.compile(r"@jsx\w*\s+\S+|@vite-ignore|webpack[A-Z]\w+:[^*\n]*")
_ARRAY_HOLE = re.compile(r"\[,|,,")


def digest(*pieces: str) -> str:
    return hashlib.blake2b("\0".join(pieces).encode(errors="surrogatepass"), digest_size=12).hexdigest()


def directives(source: str) -> list[str]:
    """Lists the comments that instruct the compiler."""
    return _DIRECTIVE.findall(source)


def code_digest(node: Node, *, keep_types: bool = False) -> str:
    return digest(*_tokens(node, keep_types=keep_types, shape_only=False))


def shape_digest(node: Node) -> str:
    return digest(*_tokens(node, keep_types=False, shape_only=True))


def _tokens(root: Node, *, keep_types: bool, shape_only: bool) -> Iterator[str]:
    pending: list[Node | str] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
            continue
        if not keep_types or node.type == "parenthesized_expression":
            node = nodes.unwrap(node) or node
        kind = node.type if node.is_named else text(node)
        if kind in _PUNCTUATION or (kind in TYPE_SYNTAX and not keep_types):
            continue
        if shape_only and _is_outside_shape(node):
            yield kind
        elif (token := _single_token(node)) is not None:
            yield token
        elif kind in _TRANSPARENT:
            pending += reversed(node.children)
        else:
            yield kind
            pending.append(")")
            pending += reversed(_content(node))


def _is_outside_shape(node: Node) -> bool:
    if not node.is_named:
        return False
    return node.type in DEFERRED or (node.type in _LITERALS and not is_a(node.parent, "subscript_expression"))


def _single_token(node: Node) -> str | None:
    """Gives the text of a node that has no parts worth telling apart. A string loses its choice of quotes."""
    if node.is_named and node.type == "string":
        return '"' + (text(node)[1:-1] if is_a(node.parent, "jsx_attribute") else nodes.string_value(node) or "")
    return text(node) if node.child_count == 0 or node.type == "regex" else None


def _content(node: Node) -> list[Node | str]:
    kind = node.type
    if kind == "jsx_element":
        return _jsx_content(node)
    if kind == "template_string":
        return _with_text_between(node, [part for part in parts(node) if part.type == "template_substitution"])
    if kind == "pair" and not is_a(key := field(node, "key"), "computed_property_name"):
        return [f":{nodes.key_name(key)}", *node.children[1:]]
    if kind in ("array", "array_pattern", "for_statement"):
        return [_gaps(node), *node.children]
    if kind in ("public_field_definition", "method_definition"):
        return [child for child in node.children if child.type not in _FIELD_MODIFIERS]
    return list(node.children)


def _gaps(node: Node) -> str:
    """Spells the punctuation of a `for` loop, or of a list with holes, where a missing part has a meaning."""
    layout = "".join(child.type if child.type in "[,;" else "x" for child in node.children if not child.is_extra)
    return layout if node.type == "for_statement" or _ARRAY_HOLE.search(layout) else ""


def _with_text_between(node: Node, children: list[Node]) -> list[Node | str]:
    source, offset = node.text or b"", 0
    content: list[Node | str] = []
    for child in children:
        content += [source[offset : child.start_byte - node.start_byte].decode(errors="replace"), child]
        offset = child.end_byte - node.start_byte
    return [*content, source[offset:].decode(errors="replace")]


def _jsx_content(element: Node) -> list[Node | str]:
    """Gives text as JSX reads it, so that wrapping a line, or writing a space as {' '}, changes nothing."""
    tags = [part for part in parts(element) if part.type not in ("jsx_text", "html_character_reference")]
    content: list[Node | str] = []
    words = ""
    for item in _with_text_between(element, tags):
        if isinstance(item, str):
            words += " ".join(filter(None, _LINE_BREAK.split(item)))
        elif item.type == "jsx_expression" and not parts(item):
            continue
        elif item.type == "jsx_expression" and nodes.string_value(nodes.first_part(item)) == " ":
            words += " "
        else:
            content += [f">{words}", item]
            words = ""
    return content


def has_early_error(root: Node) -> bool:
    """Finds mistakes that a compiler rejects, but that tree-sitter's grammar lets through."""
    return any(map(_is_rejected, nodes.descendants(root)))


def _is_rejected(node: Node) -> bool:
    kind = node.type
    if kind == "jsx_element":
        return text(field(field(node, "open_tag"), "name")) != text(field(field(node, "close_tag"), "name"))
    if kind == "await_expression":
        owner = node.parent
        while owner is not None and owner.type not in DEFERRED:
            owner = owner.parent
        return owner is not None and not nodes.has_keyword(owner, "async")
    if kind == "lexical_declaration" and nodes.has_keyword(node, "const"):
        is_declared = is_a(node.parent, "ambient_declaration") or is_a(field(node.parent, "body"), "statement_block")
        return not is_declared and any(field(item, "value") is None for item in parts(node))
    return kind in ("program", "statement_block") and _declares_a_name_twice(node)


def _declares_a_name_twice(block: Node) -> bool:
    statements = (field(statement, "declaration") or statement for statement in parts(block))
    declarators = [item for found in statements if found.type == "lexical_declaration" for item in parts(found)]
    patterns = [field(item, "name") for item in declarators]
    if is_a(block.parent, *DEFERRED):
        patterns += nodes.parameters(block.parent)
    names = [text(name) for pattern in patterns for name in nodes.pattern_names(pattern)]
    return len(names) != len(set(names))
