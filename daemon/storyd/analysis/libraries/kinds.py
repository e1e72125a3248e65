"""Tells from the syntax of a declared value's type whether it is a component, and which members it has."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum, auto

from attrs import Factory, evolve, frozen
from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.module import NAMESPACE
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.libraries.declarations import DeclarationFile, Declarations, LibraryName
from storyd.analysis.react.exported import exported_components
from storyd.analysis.specifiers import is_relative

_DEEPEST = 40
# One value's type may branch at every level.
_MOST_STEPS = 2000
_INLINE_IMPORT = re.compile(r"""import\(\s*["']([^"']+)["']\s*\)\.?""")
_FRAMEWORK = re.compile(r"(?:react|preact|vue|@vue/[\w-]+|svelte|@angular/core)(?:/|$)")
_COMPONENT_TYPE = re.compile(
    r"Component(?!s\b|Props|Ref\b|Context|Instance|Options)|\bV?FC\b|SFC|^(?:Provider|Consumer)$"
)
_DRAWN = re.compile(
    r"(?<!HTML)(?<!SVG)\bElement\b|React(?:Element|Node|Portal)|JSX|VNode|Component|\$props|^:?\s*(?:any|null)$"
)
_DRAWN_START = 300
_KEEPS_ARGUMENT = frozenset({"Omit", "Pick", "Partial", "Readonly", "Required", "NonNullable", "Exclude"})
_UNTOLD = frozenset({"ReturnType", "InstanceType", "Parameters", "Awaited", "Extract"})
_JOINED_TYPES = ("intersection_type", "union_type", "parenthesized_type", "type_annotation", "readonly_type")
_NAMED_TYPES = ("type_identifier", "nested_type_identifier", "generic_type", "member_expression", "identifier")
_SIGNATURES = ("function_type", "constructor_type", "call_signature", "construct_signature")
_FUNCTIONS = ("function_signature", "function_declaration")
_ANGULAR_DEFINITIONS = ("ɵcmp", "ɵdir")


class Verdict(IntEnum):
    """Of two types that are joined, the higher holds."""

    NO_COMPONENT = auto()
    UNKNOWN = auto()
    COMPONENT = auto()


@frozen
class Member:
    """A member of a value. Its type is read only if `kind` is called."""

    kind: Callable[[], "ValueKind"]
    doc: Doc = Factory(Doc)


@frozen
class ValueKind:
    """`declared` is the top-level name that the value is, or is of the same type as."""

    verdict: Verdict = Verdict.NO_COMPONENT
    members: dict[str, Member] = Factory(dict)
    declared: LibraryName | None = None


_OTHER, _UNKNOWN, _COMPONENT = map(ValueKind, Verdict)


@frozen
class _Scope:
    """Where a type is written, and what its type parameters stand for."""

    file: DeclarationFile
    arguments: dict[str, Callable[[], ValueKind]] = Factory(dict)


@frozen
class _TypeReference:
    """A dotted name, and the module that it is imported from. One that `is_inline` starts with `import(...)`."""

    names: tuple[str, ...]
    exported_name: str
    specifier: str | None = None
    is_inline: bool = False


def _read_reference(written: str, file: DeclarationFile) -> _TypeReference:
    if inline := _INLINE_IMPORT.match(written):
        names = tuple(filter(None, written[inline.end() :].split(".")))
        return _TypeReference(names, "".join(names[-1:]), inline[1], is_inline=True)
    names = tuple(written.split("."))
    origin = file.module.imports.get(names[0]) if file.module else None
    if origin is None:
        return _TypeReference(names, names[-1])
    is_renamed = len(names) == 1 and origin.name != "default"
    return _TypeReference(names, origin.name if is_renamed else names[-1], origin.specifier)


def _joined(kinds: Iterable[ValueKind]) -> ValueKind:
    verdict = Verdict.NO_COMPONENT
    members: dict[str, Member] = {}
    for kind in kinds:
        verdict = max(verdict, kind.verdict)
        members |= kind.members
    return ValueKind(verdict, members)


def _of_signature(signature: Node) -> ValueKind:
    result = field(signature, "return_type") or field(signature, "type")
    return _COMPONENT if result is None or _DRAWN.search(text(result)[:_DRAWN_START]) else _OTHER


def _by_name(name: str) -> ValueKind:
    return _COMPONENT if _COMPONENT_TYPE.search(name) else _OTHER


class ValueKinds:
    """Reads kinds. It follows only as much of a type as tells what the value is, and never the type of its props."""

    def __init__(self, declarations: Declarations) -> None:
        self._declarations = declarations
        self._known: dict[LibraryName, ValueKind] = {}
        self._depth = 0
        self._steps = 0

    def of(self, declared: LibraryName | None) -> ValueKind:
        if declared is None:
            return _UNKNOWN
        if declared not in self._known:
            # What a value that refers to itself is taken for meanwhile.
            self._known[declared] = _UNKNOWN
            self._known[declared] = evolve(self._value(declared), declared=declared)
        return self._known[declared]

    def _value(self, declared: LibraryName) -> ValueKind:
        file, name = declared.file, declared.name
        if name == NAMESPACE:
            return ValueKind(members=dict(self._exports_as_members(file)))
        if file.module is None:
            return _COMPONENT
        scope, binding = _Scope(file), file.module.bindings.get(name)
        extra = ValueKind(members=dict(self._namespace_members(file.namespaces.get(name, ()), scope)))
        if binding is None and name != "default":
            return extra
        node = binding.declaration if binding else file.exports["default"].node
        return _joined([self._declaration(node, declared), extra])

    def _declaration(self, node: Node, declared: LibraryName) -> ValueKind:
        scope = _Scope(declared.file)
        if node.type in nodes.CLASSES:
            return self._class(node, scope)
        if node.type == "function_signature":
            return _of_signature(node)
        written = self._type(field(node, "type"), scope)
        is_source = field(node, "value") is not None or node.type not in ("variable_declarator", "enum_declaration")
        return _joined([written, self._source(declared)]) if is_source else written

    def _source(self, declared: LibraryName) -> ValueKind:
        """Reads a value of a package that publishes its source in place of declarations."""
        module = declared.file.module
        assert module is not None
        names = (
            module.exports[name].local or name for name in exported_components(module, declared.file.path).values()
        )
        binding = module.bindings.get(declared.name)
        value = nodes.unwrap(binding.value) if binding else None
        literals = nodes.arguments(value) if nodes.called_name(value) == "assign" else [value]
        given = {key: item for literal in literals for key, item in nodes.properties(literal).items()}
        given |= {item.key: item.value for item in module.assignments.get(declared.name, ())}
        is_function = {key for key, item in given.items() if is_a(module.value_of(item), *nodes.FUNCTIONS)}
        members = {
            key: Member(lambda: _COMPONENT)
            for key, item in given.items()
            if key in is_function or nodes.identifier(item)
        }
        return ValueKind(Verdict.COMPONENT if declared.name in names else Verdict.NO_COMPONENT, members)

    def _exports_as_members(self, file: DeclarationFile) -> Iterator[tuple[str, Member]]:
        def member(lister: DeclarationFile, name: str) -> Member:
            def kind() -> ValueKind:
                declared = self._declarations.find_export(lister, name, is_value=True)
                return self.of(declared) if declared else _OTHER

            return Member(kind)

        return ((name, member(lister, name)) for name, lister in self._declarations.exported(file))

    def _namespace_members(self, statements: Iterable[Node], scope: _Scope) -> Iterator[tuple[str, Member]]:
        for statement in statements:
            inner = field(statement, "declaration") or statement
            if inner.type in ("lexical_declaration", "variable_declaration"):
                for declarator in parts(inner):
                    yield text(field(declarator, "name")), self._member(field(declarator, "type"), statement, scope)
            elif inner.type in (*_FUNCTIONS, *nodes.CLASSES):
                yield text(field(inner, "name")), self._member(inner, statement, scope)
            elif is_a(clause := nodes.first_part(inner), "export_clause"):
                # A bundler writes `export * as Name` like this.
                for item in parts(clause):
                    name = field(item, "name")
                    yield text(field(item, "alias") or name), self._named_member(text(name), scope)

    def _named_member(self, name: str, scope: _Scope) -> Member:
        return Member(lambda: self.of(self._declarations.find_name(scope.file, name)))

    def _member(self, type_: Node | None, commented: Node, scope: _Scope) -> Member:
        return Member(lambda: self._type(type_, scope), parse_doc(nodes.doc_comment(commented)))

    def _class(self, node: Node, scope: _Scope) -> ValueKind:
        fields = (item for item in parts(field(node, "body")) if nodes.has_keyword(item, "static"))
        members = {text(field(item, "name")): self._member(field(item, "type"), item, scope) for item in fields}
        if any(name in members for name in _ANGULAR_DEFINITIONS):
            return _COMPONENT
        heritage = next((part for part in parts(node) if part.type == "class_heritage"), None)
        base = text(field(nodes.first_part(heritage), "value"))
        inherited = self._reference(base, scope, self.of) if base else _OTHER
        return ValueKind(Verdict.COMPONENT if inherited.verdict is Verdict.COMPONENT else Verdict.NO_COMPONENT, members)

    def _type(self, node: Node | None, scope: _Scope) -> ValueKind:
        if node is None:
            return _OTHER
        self._steps = self._steps + 1 if self._depth else 0
        if self._depth >= _DEEPEST or self._steps >= _MOST_STEPS:
            return _UNKNOWN
        self._depth += 1
        try:
            return self._read_type(node, scope)
        finally:
            self._depth -= 1

    def _read_type(self, node: Node, scope: _Scope) -> ValueKind:
        kind = node.type
        if kind in _JOINED_TYPES:
            inner = [self._type(part, scope) for part in parts(node)]
            return inner[0] if len(inner) == 1 else _joined(inner)
        if kind in _NAMED_TYPES:
            return self._named_type(node, scope)
        if kind in (*_SIGNATURES, *_FUNCTIONS):
            return _of_signature(node)
        if kind in nodes.CLASSES:
            return self._class(node, scope)
        if kind in ("object_type", "interface_body"):
            return self._object(node, scope)
        if kind == "type_query":
            return self._reference(text(node).removeprefix("typeof").partition("<")[0].strip(), scope, self.of)
        if kind == "conditional_type":
            return _joined(self._type(field(node, branch), scope) for branch in ("consequence", "alternative"))
        if kind == "lookup_type":
            owner, key = parts(node)[0], parts(node)[-1]
            member = self._type(owner, scope).members.get(nodes.string_value(nodes.first_part(key)) or "")
            return member.kind() if member else _UNKNOWN
        return _UNKNOWN if text(node) == "any" else _OTHER

    def _object(self, node: Node, scope: _Scope) -> ValueKind:
        members = {
            nodes.key_name(field(item, "name")) or "": self._member(field(item, "type"), item, scope)
            for item in parts(node)
            if item.type == "property_signature"
        }
        signatures = (_of_signature(item) for item in parts(node) if item.type in _SIGNATURES)
        return _joined([ValueKind(members=members), *signatures])

    def _named_type(self, node: Node, scope: _Scope) -> ValueKind:
        name = text(field(node, "name") if node.type == "generic_type" else node)
        if name in scope.arguments:
            return scope.arguments[name]()
        given = [self._member(argument, argument, scope).kind for argument in parts(field(node, "type_arguments"))]
        if name in _KEEPS_ARGUMENT and given:
            return given[0]()
        if name in _UNTOLD:
            return _UNKNOWN
        return self._reference(name, scope, lambda declared: self._declared_type(declared, given))

    def _reference(self, written: str, scope: _Scope, read: Callable[[LibraryName], ValueKind]) -> ValueKind:
        """Reads a name such as `Box`, `React.FC` or `import("./box").Box`. Another package's may speak for itself."""
        reference = _read_reference(written, scope.file)
        specifier, names, by_name = reference.specifier, list(reference.names), _by_name(reference.exported_name)
        if specifier and not is_relative(specifier) and (by_name is _COMPONENT or _FRAMEWORK.match(specifier)):
            return by_name
        if reference.is_inline:
            file = self._declarations.imported(scope.file, specifier or "")
            declared = LibraryName(file, NAMESPACE) if file else None
        else:
            declared = self._declarations.find_name(scope.file, names.pop(0))
        if declared is None and specifier is None:
            return by_name
        found = self._within(declared, names, read)
        return _joined([found, by_name]) if found.verdict is Verdict.UNKNOWN else found

    def _within(
        self, declared: LibraryName | None, names: list[str], read: Callable[[LibraryName], ValueKind]
    ) -> ValueKind:
        while declared is not None and declared.name == NAMESPACE and names:
            declared = self._declarations.find_export(declared.file, names.pop(0))
        if declared is None:
            return _UNKNOWN
        found = self.of(declared) if names else read(declared)
        for name in names:
            found = found.members[name].kind() if name in found.members else _UNKNOWN
        return found

    def _declared_type(self, declared: LibraryName, given: list[Callable[[], ValueKind]]) -> ValueKind:
        binding = declared.file.module.types.get(declared.name) if declared.file.module else None
        if binding is None:
            # An instance of a class, or a member of an enum.
            return _OTHER
        node = binding.declaration
        parameters = [text(field(item, "name")) for item in parts(field(node, "type_parameters"))]
        arguments = dict.fromkeys(parameters, lambda: _OTHER) | dict(zip(parameters, given, strict=False))
        scope = _Scope(declared.file, arguments)
        bases = (base for part in parts(node) if part.type == "extends_type_clause" for base in parts(part))
        return _joined(self._type(item, scope) for item in (*bases, field(node, "value") or field(node, "body")))
