"""Finds the unresolved imports that a component's type rests on. The compiler itself just drops what they declare."""

from collections.abc import Iterator

from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module, parse_module
from storyd.analysis.js.nodes import field, text
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Probe
from storyd.workspace.compiler.program import declaration_files
from storyd.workspace.resolve import is_installed

_MOST_NAMES = 400
_MEMBERS = ("property_signature", "method_signature")


def missing_imports(probe: Probe) -> list[dict[str, object]]:
    """Each has the `name`, `specifier` and importing `file`, and `losesProps` if more than one prop's type is lost."""
    found: dict[tuple[str, str], dict[str, object]] = {}
    pending = [(probe.path, probe.symbol["name"], True)]
    later: list[tuple[str, str, bool]] = []
    seen: set[tuple[str, str]] = set()
    # Names that shape the whole props type go first, so that one also used in a single prop counts as the worse.
    while (pending or later) and len(seen) < _MOST_NAMES:
        file, name, is_structural = (pending or later).pop()
        if (file, name) in seen:
            continue
        seen.add((file, name))
        module = parse_module(file, probe.text_of(file)) if file == probe.path else disk.module_at(probe.snapshot, file)
        if name in module.imports:
            symbol = probe.program.name_in(file, name)
            target = probe.program.alias_target(symbol) if symbol else None
            homes = declaration_files(target) if target else []
            if not homes:
                origin = module.imports[name]
                shown = origin.name if file == probe.path and probe.target.specifier else name
                importer = probe.target.file if file == probe.path else file
                found[file, name] = {
                    "name": shown,
                    "specifier": origin.specifier,
                    "file": importer,
                    "losesProps": is_structural,
                }
            elif target is not None and not is_installed(homes[0]):
                (pending if is_structural else later).append((homes[0], target["name"], is_structural))
            continue
        for declaration in _declarations(module, name):
            for reference, in_member in _references(declaration):
                (later if in_member or not is_structural else pending).append(
                    (file, reference, is_structural and not in_member)
                )
    return list(found.values())


def _declarations(module: Module, name: str) -> Iterator[Node]:
    export = module.exports.get(name)
    if export is not None and export.value is not None:
        yield export.value
    for table in (module.bindings, module.types):
        if binding := table.get(name) or table.get(export.local or "" if export else ""):
            # With a type annotation, the initialiser has no say.
            yield field(binding.declaration, "type") or binding.declaration


def _references(declaration: Node) -> Iterator[tuple[str, bool]]:
    """The names that bear on a declaration's props, and whether each sits inside one member."""
    pending = [(declaration, False)]
    while pending:
        node, in_member = pending.pop()
        kind = node.type
        if kind in ("identifier", "type_identifier"):
            yield text(node), in_member
        elif kind in nodes.FUNCTIONS:
            first = nodes.first_part(field(node, "parameters"))
            # A higher-order component's return type is the component.
            returned = field(node, "return_type") if "Component" in text(field(node, "return_type")) else None
            pending += [
                (part, in_member) for part in (field(first, "type"), field(node, "type_parameters"), returned) if part
            ]
        elif kind == "call_expression":
            others = nodes.arguments(node)[1:]
            parts = [field(node, "function"), field(node, "type_arguments"), nodes.first_argument(node)]
            pending += [(part, in_member) for part in parts if part] + [(part, True) for part in others]
        elif kind not in ("class_body", "template_string", *nodes.JSX_ELEMENTS):
            children = node.named_children[:1] if kind == "nested_type_identifier" else node.named_children
            pending += [(child, in_member or kind in _MEMBERS or kind == "object") for child in children]
