"""The outline of a JavaScript or TypeScript file."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from tree_sitter import Node

from storyd.analysis.graph.fingerprint import code_digest, digest, directives, has_early_error, shape_digest
from storyd.analysis.graph.loading import TYPE_SYNTAX, Loading, is_solid, read_loading
from storyd.analysis.graph.model import DEFAULT_VALUE, LAZY, Fingerprint, Load, NameUse, Outline, Request, Unit
from storyd.analysis.graph.requests import dynamic_requests, module_request, quoted_requests
from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Import, Module
from storyd.analysis.js.nodes import field, is_a, parts, text

_WORD = re.compile(rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")
_JSX = re.compile(rb"</[\w>]|/>")
_DECORATOR = re.compile(r"^\s*@\w+\(", re.M)
_NOT_CODE = TYPE_SYNTAX | {"comment", "empty_statement", "hash_bang_line"}


def outline_script(module: Module, *, drops_imports: bool, fingerprints: bool) -> Outline:
    """Outlines a script. With `drops_imports`, an import whose names are never used as values is left out."""
    return _ScriptReader(module, drops_imports=drops_imports, fingerprints=fingerprints).outline()


def script_requests(module: Module) -> tuple[Request, ...]:
    """Lists at least the requests of the outline, with no look at what the code does."""
    return _ScriptReader(module, drops_imports=False, fingerprints=False).requests()


def surely_loaded(module: Module, requests: tuple[Request, ...], drops_imports: bool) -> bool:
    """Tells whether the outline is sure to have all of `requests`. It reads just as far as their first uses."""
    return _ScriptReader(module, drops_imports=drops_imports, fingerprints=False).loads_all(requests)


class _ScriptReader:
    def __init__(self, module: Module, *, drops_imports: bool, fingerprints: bool) -> None:
        self._module = module
        self._drops_imports = drops_imports
        self._fingerprints = fingerprints
        self._imports = {name: origin for name, origin in module.imports.items() if not origin.type_only}
        self._names = {name.encode() for name in (*self._imports, *module.bindings)}
        self._requests = list(dynamic_requests(module))
        self._request_offsets = [offset for offset, _, _ in self._requests]

    def outline(self) -> Outline:
        module = self._module
        units = [unit for statement in module.root.named_children for unit in self._units(statement)]
        if self._fingerprints and (found := directives(module.source.decode())):
            units.append(Unit(is_effect=True, fingerprint=Fingerprint(digest(*found))))
        loads = [Load(request) for _, request, is_hoisted in self._requests if is_hoisted]
        is_damaged = module.syntax_error("") is not None
        if is_damaged:
            # The tree may lack any part of the text, so all of it is one effect that uses every import.
            source = module.source.decode()
            requests = quoted_requests(source)
            units.append(Unit(requests=requests, is_effect=True, fingerprint=Fingerprint(digest(source))))
            loads += map(Load, requests)
        exports = self._exports()
        imports = self._kept_imports(units, exports)
        return Outline(
            tuple(units),
            (*self._loads({origin.specifier for origin in imports.values()}), *loads),
            imports,
            exports,
            tuple(module.star_exports),
            is_opaque=b"exports" in module.source and not module.exports and not module.star_exports,
            is_suspect=is_damaged or (self._fingerprints and self._is_rejected(exports)),
            needs_renderer=_JSX.search(module.source) is not None,
        )

    def _kept_imports(self, units: list[Unit], exports: dict[str, str | Import]) -> dict[str, Import]:
        if not self._drops_imports:
            return self._imports
        used = {use.name for unit in units for use in unit.uses} | set(exports.values())
        return {name: origin for name, origin in self._imports.items() if name in used}

    def requests(self) -> tuple[Request, ...]:
        found = [*(load.request for load in self._loads(set())), *(request for _, request, _ in self._requests)]
        if self._module.syntax_error(""):
            found += quoted_requests(self._module.source.decode())
        return tuple(dict.fromkeys(found))

    def loads_all(self, requests: tuple[Request, ...]) -> bool:
        specifiers = {request.specifier for request in requests}
        needed = {specifier for specifier in specifiers if self._is_used(specifier)}
        return {load.request for load in self._loads(needed)}.issuperset(requests)

    def _is_used(self, specifier: str) -> bool:
        names = {name for name, origin in self._imports.items() if origin.specifier == specifier}
        spellings = [name.encode() for name in names]
        statements = (
            item for item in self._module.root.named_children if any(map((item.text or b"").count, spellings))
        )
        # The shortest statements are the quickest to read.
        units = (unit for statement in sorted(statements, key=_length) for unit in self._units(statement))
        return any(use.name in names for unit in units for use in unit.uses)

    def _is_rejected(self, exports: dict[str, str | Import]) -> bool:
        declared = {*self._imports, *self._module.bindings, DEFAULT_VALUE}
        is_undeclared = any(isinstance(local, str) and local not in declared for local in exports.values())
        is_shadowed = not self._imports.keys().isdisjoint(self._module.bindings)
        return is_undeclared or is_shadowed or has_early_error(self._module.root)

    def _exports(self) -> dict[str, str | Import]:
        module = self._module
        only_types = (module.types.keys() | module.imports.keys()) - self._imports.keys() - module.bindings.keys()
        return {
            name: export.origin or export.local or DEFAULT_VALUE
            for name, export in module.exports.items()
            if not export.type_only and export.local not in only_types
        }

    def _loads(self, needed: set[str]) -> Iterator[Load]:
        for statement in self._module.root.named_children:
            specifier = nodes.string_value(field(statement, "source"))
            if specifier is None or nodes.has_keyword(statement, "type"):
                continue
            clause = nodes.first_part(statement)
            if is_a(clause, "export_clause"):
                is_dropped = all(nodes.has_keyword(item, "type") for item in parts(clause))
            else:
                is_dropped = is_a(clause, "import_clause") and specifier not in needed
            is_bare = statement.type == "import_statement" and not is_a(clause, "import_clause")
            if not (is_dropped and self._drops_imports):
                yield Load(module_request(specifier), is_bare)

    def _units(self, statement: Node) -> Iterator[Unit]:
        code: Node | None = statement
        if statement.type == "export_statement":
            code = field(statement, "declaration")
            if (value := field(statement, "value")) is not None:
                yield self._value((DEFAULT_VALUE,), value)
            elif field(statement, "decorator") is not None or nodes.has_keyword(statement, "="):
                names = (text(field(code, "name")),) if code else ()
                yield self._unit(names, statement, None, Loading(is_effect=True))
                return
        elif statement.type == "import_statement" and not is_a(nodes.first_part(statement), "import_require_clause"):
            return
        if code is None or code.type in _NOT_CODE:
            return
        if code.type in ("lexical_declaration", "variable_declaration"):
            yield from map(self._variable, parts(code))
        elif code.type.endswith("_declaration"):
            yield self._unit((text(field(code, "name")),), code, code, read_loading(self._module, code))
        else:
            yield self._addition(code) or self._unit((), code, None, Loading(is_effect=True))

    def _value(self, names: tuple[str, ...], value: Node) -> Unit:
        """Makes the unit of a value. That of `Object.assign(Menu, { Item })` also changes `Menu`."""
        call = nodes.unwrap(value)
        target = nodes.identifier(nodes.first_argument(call))
        is_assign = text(field(call, "function")) == "Object.assign"
        if is_assign and target and self._is_own_object(target, value) and (given := field(call, "arguments")):
            return self._unit((*names, target), value, None, read_loading(self._module, given), is_addition=True)
        return self._unit(names, value, value, read_loading(self._module, value))

    def _is_own_object(self, name: str, at: Node) -> bool:
        binding = self._module.bindings.get(name)
        is_made = binding is not None and binding.declaration.start_byte < at.start_byte
        return is_made and binding is not None and is_solid(self._module, binding.value)

    def _variable(self, declarator: Node) -> Unit:
        pattern, value = field(declarator, "name"), field(declarator, "value")
        names = tuple(map(text, nodes.pattern_names(pattern)))
        if value is None:
            return self._unit(names, declarator, None, Loading())
        if is_a(pattern, "identifier"):
            return self._value(names, value)
        loading = read_loading(self._module, value, depth=len(re.findall(r"[{\[]", text(pattern))))
        loading.is_effect |= "=" in text(pattern)
        return self._unit(names, declarator, None, loading)

    def _addition(self, statement: Node) -> Unit | None:
        """Makes a unit of `Story.args = ...` or `Story.test(...)`, which change only an object of this file."""
        expression = nodes.first_part(statement) if statement.type == "expression_statement" else None
        if is_a(expression, "assignment_expression"):
            target, code = nodes.dotted_name(field(expression, "left")), field(expression, "right")
        elif nodes.called_name(expression) == "test":
            target, code = nodes.dotted_name(field(expression, "function")), expression
        else:
            return None
        if len(target) != 2 or code is None or not self._is_own_object(target[0], statement):
            return None
        return self._unit(target[:1], statement, None, read_loading(self._module, code), is_addition=True)

    def _unit(
        self, names: tuple[str, ...], code: Node, value: Node | None, loading: Loading, *, is_addition: bool = False
    ) -> Unit:
        members = _plain_members(value)
        first, last = (bisect_left(self._request_offsets, offset) for offset in (code.start_byte, code.end_byte))
        return Unit(
            names,
            frozenset(self._uses(code, loading, members)),
            tuple(request for _, request, _ in self._requests[first:last]),
            is_effect=loading.is_effect,
            is_solid=is_addition or is_solid(self._module, value),
            chooses=loading.chooses,
            fingerprint=self._fingerprint(code, members) if self._fingerprints else None,
        )

    def _fingerprint(self, code: Node, members: dict[str, Node] | None) -> Fingerprint:
        # Decorators can turn types into values, as in Angular's injection.
        keep_types = _DECORATOR.search(text(code)) is not None
        return Fingerprint(
            code_digest(code, keep_types=keep_types),
            shape_digest(code),
            None if members is None else {key: code_digest(value) for key, value in members.items()},
        )

    def _uses(self, code: Node, loading: Loading, members: dict[str, Node] | None) -> Iterator[NameUse]:
        """Lists the top-level names in `code`. One that is shadowed counts too, which can only add stories."""
        keys, ends = list(members or ()), [value.end_byte for value in (members or {}).values()]
        for match in _WORD.finditer(self._module.source, code.start_byte, code.end_byte):
            if match[0] not in self._names:
                continue
            node = code.descendant_for_byte_range(*match.span())
            if node is None or not is_a(node, "identifier", "shorthand_property_identifier") or _is_in_type(node):
                continue
            name, position = match[0].decode(), bisect_left(ends, match.end())
            key = keys[position] if position < len(keys) else None
            yield NameUse(name, self._member(node, name), key, loading.depths.get(match.start(), LAZY))

    def _member(self, node: Node, name: str) -> str | None:
        access = node.parent
        if access is None or field(access, "object") != node:
            return None
        is_namespace = name in self._imports and self._imports[name].name == NAMESPACE
        # A method is given the whole object.
        if field(access.parent, "function") == access and not is_namespace:
            return None
        return text(field(access, "property")) or nodes.string_value(field(access, "index"))


def _length(node: Node) -> int:
    return node.end_byte - node.start_byte


def _is_in_type(node: Node) -> bool:
    parent = node.parent
    while parent is not None and parent.type in ("member_expression", "nested_identifier"):
        parent = parent.parent
    return is_a(parent, "type_query", "nested_type_identifier")


def _plain_members(value: Node | None) -> dict[str, Node] | None:
    """Gives an object literal's members, if each stands on its own."""
    literal = nodes.unwrap(value)
    if literal is None or literal.type != "object":
        return None
    members = nodes.properties(literal)
    is_plain = len(members) == len(parts(literal)) and not re.search(rb"\bthis\b|__proto__", literal.text or b"")
    return members if is_plain else None
