"""What the meta of a story file says of its component."""

import re

from tree_sitter import Node

from storyd.analysis.evaluation.evaluate import record, trail
from storyd.analysis.evaluation.stories import description
from storyd.analysis.evaluation.values import Expr, File, Value
from storyd.analysis.index.csf import Meta
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.module import Module
from storyd.analysis.react.component import wrapped
from storyd.services.docs.exports import find_name
from storyd.services.docs.framework import project_reader
from storyd.services.docs.reader import FileMeta, Named
from storyd.services.docs.scripts import project_files
from storyd.workspace.snapshot import Snapshot

_LONGEST_EXPRESSION = 80
_TYPE_SYSTEM_TAG = re.compile(r"type|satisfies|typedef|template|ts-.*|jsx\w*")


def without_type_tags(doc: Doc) -> Doc:
    """Drops the tags that speak to the compiler, and not to a component's users."""
    return Doc(doc.description, {name: text for name, text in doc.tags.items() if not _TYPE_SYSTEM_TAG.fullmatch(name)})


def read_meta(snapshot: Snapshot, path: str, module: Module, meta: Meta) -> FileMeta:
    annotations = record(File(path, module, project_files(snapshot)).at(meta.literal))
    given = annotations.get("component")
    declared = record(annotations.get("subcomponents")).named
    comment = parse_doc(nodes.doc_comment(meta.statement))
    return FileMeta(
        comment.over(Doc(description(annotations.get("parameters"), "component"))),
        _named(snapshot, given),
        nodes.text(given.node)[:_LONGEST_EXPRESSION] if isinstance(given, Expr) else None,
        tuple(filter(None, (_named(snapshot, value, label) for label, value in declared.items()))),
    )


def _named(snapshot: Snapshot, value: Value, label: str | None = None) -> Named | None:
    """Finds the component that a value names, through wrappers and the parameters of a helper that builds the meta."""
    for step in trail(value):
        if not isinstance(step, Expr):
            continue
        if found := project_reader(snapshot).named_by(snapshot, step.file.path, step.node):
            return found
        node: Node | None = step.node
        while node is not None and not nodes.dotted_name(node):
            node = wrapped(node)
        names = nodes.dotted_name(node)
        if not names:
            return None
        if names[0] not in step.scope:
            return Named(label or ".".join(names), find_name(snapshot, step.file.path, names, step.file.module))
    return None
