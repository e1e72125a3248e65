"""Finds the unresolved names that a component's type rests on. The compiler itself just drops what they declare."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.components.model import MissingImport
from storyd.analysis.graph.styles import STYLE_EXTENSIONS
from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Import, Module, parse_module
from storyd.analysis.js.nodes import field, text
from storyd.workspace.compiler.probe import Probe
from storyd.workspace.compiler.program import Symbol, declaration_files, is_ambient_module
from storyd.workspace.compiler.variants import is_react_typing
from storyd.workspace.resolve import is_installed, resolve_import

_MOST_DECLARATIONS = 300
_MOST_ASKED_TOGETHER = 40
# The grammar takes these for names.
_KEYWORDS = ("bigint", "undefined", "intrinsic", "const", "this")
_MEMBERS = ("property_signature", "method_signature", "object")


@frozen
class _Reference:
    """`is_structural` if the name shapes the whole set of props, and not just one prop's type."""

    root: Node
    whole: Node
    is_structural: bool


class _Name(NamedTuple):
    """A top-level name of a file, whose declaration is still to be read."""

    file: str
    name: str
    is_structural: bool


def lost_imports(probe: Probe) -> tuple[MissingImport, ...]:
    found: dict[tuple[str, str], MissingImport] = {}
    pending = deque([_Name(probe.path, probe.symbol["name"], is_structural=True)])
    seen: set[tuple[str, str]] = set()
    leads = _Leads(probe)
    while pending and len(seen) < _MOST_DECLARATIONS:
        current = pending.popleft()
        if (current.file, current.name) in seen:
            continue
        seen.add((current.file, current.name))
        for item in leads.of(current):
            if isinstance(item, MissingImport):
                if item.loses_props or (current.file, item.name) not in found:
                    found[current.file, item.name] = item
            elif item.is_structural:
                # Structural names go first, so that the limit never cuts them for the sake of the others.
                pending.appendleft(item)
            else:
                pending.append(item)
    return tuple(found.values())


class _Leads:
    """Where the names in each declaration lead. All that are in sight are asked for together."""

    def __init__(self, probe: Probe) -> None:
        self._probe = probe
        self._known: dict[_Name, list[_Name | MissingImport]] = {}
        self._in_sight: dict[_Name, None] = {}

    def of(self, declared: _Name) -> list[_Name | MissingImport]:
        if declared not in self._known:
            others = (name for name in self._in_sight if name not in self._known and name != declared)
            self._ask([declared, *islice(others, _MOST_ASKED_TOGETHER)])
        return self._known[declared]

    def _ask(self, names: list[_Name]) -> None:
        modules = {name: parse_module(name.file, self._probe.text_of(name.file)) for name in names}
        references = {name: _bearing_references(modules[name], name) for name in names}
        ends = {
            (name.file, node.end_byte): (name.file, _last_character(modules[name], node))
            for name in names
            for reference in references[name]
            for node in (reference.root, reference.whole)
        }
        symbols = dict(zip(ends, self._probe.program.symbols_at(list(ends.values())), strict=True))
        for name in names:
            leads = self._known[name] = list(_follow(self._probe, name.file, modules[name], references[name], symbols))
            self._in_sight |= dict.fromkeys(lead for lead in leads if isinstance(lead, _Name))


def _follow(
    probe: Probe, file: str, module: Module, references: list[_Reference], symbols: dict[tuple[str, int], Symbol | None]
) -> Iterator[_Name | MissingImport]:
    """For each name in a declaration, where it leads, or else that it is missing. `symbols` go by where names end."""
    for reference in references:
        root, whole = symbols[file, reference.root.end_byte], symbols[file, reference.whole.end_byte]
        origin = module.import_of(text(reference.root))
        lost = _lost_part(reference, root, whole, origin)
        if lost is None:
            for symbol in filter(None, (root, whole)):
                home = declaration_files(symbol)[0]
                if not is_react_typing(probe.program, home):
                    yield _Name(home, symbol["name"], reference.is_structural)
        elif origin is None or not _is_style_sheet(probe, file, origin.specifier):
            yield _missing(probe, file, text(lost), origin, loses_props=reference.is_structural)


def _missing(probe: Probe, file: str, name: str, origin: Import | None, *, loses_props: bool) -> MissingImport:
    if file == probe.path:
        file = probe.target.file
        if origin is not None and probe.target.specifier is not None:
            # The probe imports the component under a name of its own.
            name = origin.name
    return MissingImport(name, origin.specifier if origin else None, file, loses_props)


def _bearing_references(module: Module, declared: _Name) -> list[_Reference]:
    declarations = _declarations(module, declared.name)
    found = [item for declaration in declarations for item in _references(declaration, declared.is_structural)]
    if is_installed(declared.file):
        return [item for item in found if item.is_structural and not _is_conditional(item.whole)]
    return found


def _is_style_sheet(probe: Probe, importer: str, specifier: str) -> bool:
    """A sheet that exists gives class names, which are strings whether or not anything declares them."""
    is_sheet = specifier.partition("?")[0].endswith(STYLE_EXTENSIONS)
    return is_sheet and resolve_import(probe.snapshot, importer, specifier) is not None


def _is_conditional(node: Node) -> bool:
    """A library that supports several versions of React names, in one branch, types that only some of them have."""
    return node.parent is not None and (node.parent.type == "conditional_type" or _is_conditional(node.parent))


def _lost_part(reference: _Reference, root: Symbol | None, whole: Symbol | None, origin: Import | None) -> Node | None:
    is_type = reference.whole.type.endswith("type_identifier")
    if origin is not None and (root is None or (is_ambient_module(root) and origin.name not in (NAMESPACE, "default"))):
        # Every name from a bare `declare module "x";` is `any`, and resolves to the module itself.
        return reference.root
    # A value that is not found may be a global of the runtime, or a computed member.
    return reference.whole if whole is None and is_type else None


def _last_character(module: Module, node: Node) -> int:
    if module.source.isascii():
        return node.end_byte - 1
    return len(module.source[: node.end_byte].decode().encode("utf-16-le")) // 2 - 1


def _declarations(module: Module, name: str) -> Iterator[Node]:
    export = module.exports.get(name)
    if export is not None and export.value is not None:
        yield export.value
    for table in (module.bindings, module.types):
        if binding := table.get(name) or table.get(export.local or "" if export else ""):
            # With a type annotation, the initialiser has no say.
            yield field(binding.declaration, "type") or binding.declaration


def _references(declaration: Node, is_structural: bool) -> Iterator[_Reference]:
    """The names that bear on a declaration's props."""
    pending = [(declaration, is_structural)]
    while pending:
        node, is_structural = pending.pop()
        kind = node.type
        following: list[Node | None] = []
        if kind in ("identifier", "type_identifier", "nested_type_identifier") or (
            kind == "member_expression" and nodes.dotted_name(node)
        ):
            root = node
            while (first := nodes.first_part(root)) is not None:
                root = first
            if text(node) not in _KEYWORDS:
                yield _Reference(root, node, is_structural)
        elif kind in (*nodes.FUNCTIONS, "function_signature", "function_type", "call_signature"):
            returned = field(node, "return_type")
            following = [field(nodes.first_part(field(node, "parameters")), "type"), field(node, "type_parameters")]
            # A higher-order component's return type is the component.
            following += [returned] if "Component" in text(returned) else []
        elif kind == "call_expression":
            following = [field(node, "function"), field(node, "type_arguments"), nodes.first_argument(node)]
            pending += [(argument, False) for argument in nodes.arguments(node)[1:]]
        elif kind not in ("class_body", "template_string", *nodes.JSX_ELEMENTS):
            following = list(node.named_children)
        pending += [(child, is_structural and kind not in _MEMBERS) for child in following if child is not None]
