"""What a name stands for, as far as its own file tells: through aliases, destructuring and lazy imports."""

import re
from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Module
from storyd.analysis.js.nodes import field, is_a, parts
from storyd.analysis.js.scopes import declaring_scope
from storyd.analysis.usage.model import Reference

_MOST_ALIASES = 12
_BEFORE_OTHER_NAME = re.compile(rb"(?<=[<\w$./])")
_IN_NAME = re.compile(rb"[\w$]")
_LAZY_LOADERS = ("lazy", "dynamic", "loadable", "defineAsyncComponent")
_IMPORT_CALL = re.compile(r"""\bimport\(\s*(?:/\*.*?\*/\s*)*["']([^"'\n]+)["']""", re.S)
# The `X` of `.then((m) => m.X)`, `.then((m) => ({ default: m.X }))` and `.then(({ X }) => ...)`.
_PICKED_EXPORT = re.compile(r"\.then\(\s*\(?\s*(?:\{\s*([\w$]+)|([\w$]+)\s*\)?\s*=>.*?\b\2\.([\w$]+))", re.S)


def imported_reference(module: Module, names: tuple[str, ...]) -> Reference | None:
    origin = module.imports.get(names[0]) if names else None
    if origin is None or origin.type_only:
        return None
    return Reference(origin.specifier, names[1:] if origin.name == NAMESPACE else (origin.name, *names[1:]))


class Names:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._is_spelt_once: dict[str, bool] = {}

    def is_declared(self, name: str) -> bool:
        return name in self._module.imports or name in self._module.bindings

    def reference(self, names: tuple[str, ...], mention: Node | None = None) -> Reference | None:
        """Follows a dotted name as it is meant at `mention`, or else at the top level. None if it cannot be told."""
        for _ in range(_MOST_ALIASES):
            scope = self._scope_of(names[0], mention)
            if scope is None and names[0] not in self._module.bindings:
                return imported_reference(self._module, names)
            declarator = self._declarator(names[0], scope)
            value, keys = nodes.unwrap(field(declarator, "value")), _keys_to(declarator, names[0])
            if keys is not None and (loaded := _loaded_by(value)):
                return Reference(loaded.specifier, (*loaded.names, *keys, *names[1:]))
            if keys is None or not (aliased := nodes.dotted_name(value)):
                return Reference(None, names) if scope is None else None
            names, mention = (*aliased, *keys, *names[1:]), value
        return None

    def _scope_of(self, name: str, mention: Node | None) -> Node | None:
        if name not in self._is_spelt_once:
            # A name that is written once outside tags cannot be declared again, which spares most walks up the tree.
            spellings = islice(_outside_tags(self._module.source, name.encode()), 2)
            self._is_spelt_once[name] = self.is_declared(name) and len(list(spellings)) <= 1
        if mention is None or self._is_spelt_once[name]:
            return None
        first = mention.descendant_for_byte_range(mention.start_byte, mention.start_byte + 1)
        return declaring_scope(first) if first is not None else None

    def _declarator(self, name: str, scope: Node | None) -> Node | None:
        """Finds the `const` that declares a name. One that is given members later is a thing in its own right."""
        if scope is None:
            declarators = [] if name in self._module.assignments else [self._module.bindings[name].declaration]
        else:
            declarators = [item for statement in parts(scope) for item in parts(statement)]
        for item in declarators:
            is_constant = item.type == "variable_declarator" and nodes.text(field(item.parent, "kind")) == "const"
            if is_constant and name in map(nodes.text, nodes.pattern_names(field(item, "name"))):
                return item
        return None


def _outside_tags(source: bytes, name: bytes) -> Iterator[int]:
    """Finds a whole name that is neither a tag nor a member. A pattern for each name would take longer to compile."""
    start = source.find(name)
    while start >= 0:
        if not _BEFORE_OTHER_NAME.match(source, start) and not _IN_NAME.match(source, start + len(name)):
            yield start
        start = source.find(name, start + len(name))


def _keys_to(declarator: Node | None, name: str) -> tuple[str, ...] | None:
    """Gives the keys by which a declarator takes a name from its value: none, or the one of `{ Item } = Menu`."""
    pattern = field(declarator, "name")
    if is_a(pattern, "identifier"):
        return ()
    return next(((key,) for key, local in nodes.properties_of_pattern(pattern).items() if local == name), None)


def _loaded_by(call: Node | None) -> Reference | None:
    """Reads `require('./ui')`, `await import('./ui')` and `lazy(() => import('./Page'))`."""
    if is_a(call, "await_expression"):
        call = nodes.first_part(call)
    if not is_a(call, "call_expression"):
        return None
    argument = nodes.first_argument(call)
    if nodes.text(field(call, "function")) in ("require", "import"):
        specifier = nodes.string_value(argument)
        return Reference(specifier, ()) if specifier else None
    loader = nodes.text(argument) if nodes.called_name(call) in _LAZY_LOADERS else ""
    imported = _IMPORT_CALL.search(loader)
    if imported is None:
        return None
    picked = _PICKED_EXPORT.search(loader, imported.end())
    return Reference(imported[1], (picked[1] or picked[3] if picked else "default",))
