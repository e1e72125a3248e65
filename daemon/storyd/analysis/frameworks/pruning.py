"""A script cut down to what some of its types rest on, so that the compiler loads nothing else."""

import re

from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module

_WORD = re.compile(r"[\w$]+")
_DECLARING_COMMENT = re.compile(r"@(?:typedef|import|callback)\b")


def pruned(module: Module, wanted: str, *, with_exports: bool = False) -> str:
    """The statements that declare a name in `wanted`, those that they mention in turn, and JSDoc's own types."""
    statements = module.root.named_children
    declaring: dict[str, list[Node]] = {}
    for statement in statements:
        for name in _declared_by(statement):
            declaring.setdefault(name, []).append(statement)
    kept = {item for item in statements if _is_always_kept(item) or (with_exports and _is_named_export(item))}
    pending = [wanted, *map(_with_comment, kept)]
    while pending:
        for word in set(_WORD.findall(_without_prose(pending.pop()))):
            for statement in declaring.pop(word, ()):
                if statement not in kept:
                    kept.add(statement)
                    if statement.type != "import_statement":
                        pending.append(_with_comment(statement))
    return "\n".join(_with_comment(statement) for statement in statements if statement in kept)


def _without_prose(code: str) -> str:
    """A word in a description is no use of a name, but one in a JSDoc type is."""
    return re.sub(r"/\*\*[^*]*\*+(?:[^/*][^*]*\*+)*/", lambda match: match[0] if "{" in match[0] else "", code)


def _with_comment(statement: Node) -> str:
    comment = nodes.doc_comment(statement) if statement.type != "comment" else None
    is_own = comment and not _DECLARING_COMMENT.search(comment)
    return f"{comment}\n{nodes.text(statement)};" if is_own else f"{nodes.text(statement)};"


def _is_always_kept(statement: Node) -> bool:
    if statement.type == "comment":
        return nodes.text(statement).startswith("/**") and _DECLARING_COMMENT.search(nodes.text(statement)) is not None
    return statement.type == "ambient_declaration" and not nodes.has_keyword(statement, "global")


def _is_named_export(statement: Node) -> bool:
    return statement.type == "export_statement" and not nodes.has_keyword(statement, "default")


def _declared_by(statement: Node) -> list[str]:
    if statement.type == "import_statement":
        clause = nodes.first_part(statement)
        names = nodes.descendants(clause) if clause and clause.type == "import_clause" else ()
        return [nodes.text(name) for name in names if name.type == "identifier"]
    declaration = nodes.field(statement, "declaration") or statement
    declaration = (
        nodes.first_part(declaration) or declaration if declaration.type == "expression_statement" else declaration
    )
    if declaration.type in ("lexical_declaration", "variable_declaration"):
        patterns = (nodes.field(item, "name") for item in nodes.parts(declaration))
        return [nodes.text(name) for pattern in patterns for name in nodes.pattern_names(pattern)]
    return [nodes.text(name)] if (name := nodes.field(declaration, "name")) else []
