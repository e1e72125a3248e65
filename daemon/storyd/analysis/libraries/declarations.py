"""Follows a package's exports through its declaration files, to the place where each name is declared."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.module import NAMESPACE, Export, Import, Module
from storyd.analysis.js.nodes import field, is_a, parts, text

_MOST_STEPS = 24
_STAR_OF_TYPES = re.compile(rb"export\s+type\s+\*")


class DeclarationFile:
    """A parsed file. `module` is None for a single-file component, which is not parsed."""

    def __init__(self, path: str, module: Module | None) -> None:
        self.path = path
        self.module = module

    @property
    def is_damaged(self) -> bool:
        """Whether a syntax error hides whole statements. One within a type is mostly the parser's false alarm."""
        if self.module is None or self.module.syntax_error(self.path) is None:
            return False
        return not self.exports and not self.stars

    @cached_property
    def namespaces(self) -> dict[str, list[Node]]:
        """The statements in each `declare namespace`."""
        found: dict[str, list[Node]] = {}
        for statement in self.module.root.named_children if self.module else ():
            inner = field(statement, "declaration") or statement
            if inner.type in ("ambient_declaration", "expression_statement"):
                inner = nodes.first_part(inner) or inner
            if inner.type == "internal_module":
                found.setdefault(text(field(inner, "name")), []).extend(parts(field(inner, "body")))
        return found

    @cached_property
    def exports(self) -> dict[str, Export]:
        """Also has `export = name`, as the default, and exported namespaces."""
        if self.module is None:
            return {}
        found = dict(self.module.exports)
        for statement in self.module.root.named_children:
            if statement.type != "export_statement":
                continue
            inner = field(statement, "declaration")
            inner = nodes.first_part(inner) if is_a(inner, "ambient_declaration") else inner
            if inner is not None and inner.type == "internal_module":
                name = text(field(inner, "name"))
                found.setdefault(name, Export(inner, statement, local=name))
            elif inner is None and nodes.has_keyword(statement, "="):
                found["default"] = Export(statement, statement, local=text(nodes.first_part(statement)))
        return found

    @cached_property
    def stars(self) -> list[str]:
        """The modules whose values it passes on with `export *`."""
        if self.module is None:
            return []
        of_types = (item for item in self.module.root.named_children if _STAR_OF_TYPES.match(item.text or b""))
        left_out = {nodes.string_value(field(statement, "source")) for statement in of_types}
        return [specifier for specifier in self.module.star_exports if specifier not in left_out]


@frozen
class LibraryName:
    """A top-level name of a file. NAMESPACE stands for the whole file, and `default` for a value with no name."""

    file: DeclarationFile
    name: str

    @property
    def doc(self) -> Doc:
        module = self.file.module
        binding = module.bindings.get(self.name) if module else None
        statement = binding.statement if binding else None
        if self.name == "default" and "default" in self.file.exports:
            statement = self.file.exports["default"].statement
        return parse_doc(nodes.doc_comment(statement))


class Declarations:
    """The files of one reading. `read` parses a file, and `resolve` finds the one that a file's import names."""

    def __init__(self, read: Callable[[str], Module | None], resolve: Callable[[str, str], str | None]) -> None:
        self._read = read
        self._resolve = resolve
        self._files: dict[str, DeclarationFile] = {}
        self._tables: dict[DeclarationFile, dict[str, DeclarationFile]] = {}
        # The file and the specifier of each re-export that led nowhere.
        self.lost: dict[tuple[str, str], None] = {}

    @property
    def opened(self) -> list[DeclarationFile]:
        return list(self._files.values())

    def open(self, path: str) -> DeclarationFile:
        if path not in self._files:
            self._files[path] = DeclarationFile(path, self._read(path))
        return self._files[path]

    def imported(self, importer: DeclarationFile, specifier: str) -> DeclarationFile | None:
        path = self._resolve(importer.path, specifier)
        return self.open(path) if path else None

    def _passed_on(self, importer: DeclarationFile, specifier: str) -> DeclarationFile | None:
        found = self.imported(importer, specifier)
        if found is None:
            self.lost[importer.path, specifier] = None
        return found

    def exported(self, entry: DeclarationFile) -> Iterator[tuple[str, DeclarationFile]]:
        """Gives each exported name with the file that lists it. Files are read only as far as the caller goes."""
        pending, seen_files, seen_names = [entry], {entry}, set()
        while pending:
            file = pending.pop()
            for name in file.exports:
                if name not in seen_names and (name != "default" or file is entry):
                    seen_names.add(name)
                    yield name, file
            passed_on = [self._passed_on(file, specifier) for specifier in file.stars]
            unseen = [other for other in dict.fromkeys(passed_on) if other is not None and other not in seen_files]
            seen_files.update(unseen)
            pending += reversed(unseen)

    def find_export(self, file: DeclarationFile, name: str, *, is_value: bool = False) -> LibraryName | None:
        """Finds where an export is declared. With `is_value`, one that is exported as a type does not count."""
        for _ in range(_MOST_STEPS):
            if name == NAMESPACE or (file.module is None and name == "default"):
                return LibraryName(file, name)
            lister = file if name in file.exports else self._table(file).get(name)
            if lister is None or (is_value and _is_only_a_type(lister, name)):
                return None
            export = lister.exports[name]
            local = export.local or nodes.identifier(export.value) or "default"
            origin = export.origin or self._import_in(lister, local)
            if origin is None:
                return LibraryName(lister, local)
            source = self._passed_on(lister, origin.specifier) if is_value else self.imported(lister, origin.specifier)
            if source is None:
                return None
            file, name = source, origin.name
        return None

    def find_name(self, file: DeclarationFile, name: str) -> LibraryName | None:
        """Finds what a name means in a file. None for a global one, or an import that leads nowhere."""
        origin = self._import_in(file, name)
        if origin is not None:
            source = self.imported(file, origin.specifier)
            return self.find_export(source, origin.name) if source else None
        module = file.module
        is_declared = module is not None and (name in module.bindings or name in module.types)
        return LibraryName(file, name) if is_declared or name in file.namespaces else None

    def _import_in(self, file: DeclarationFile, name: str) -> Import | None:
        return file.module.imports.get(name) if file.module and name not in file.module.bindings else None

    def _table(self, file: DeclarationFile) -> dict[str, DeclarationFile]:
        if file not in self._tables:
            self._tables[file] = dict(self.exported(file))
        return self._tables[file]


def _is_only_a_type(file: DeclarationFile, name: str) -> bool:
    export = file.exports[name]
    if export.is_declaration and file.module is not None:
        # An interface or a namespace may share its name with a value.
        return export.local not in file.module.bindings and export.local not in file.namespaces
    return export.type_only
