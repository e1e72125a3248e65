"""All the code that a React component's type is made from. While that stays the same, so do its props."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from attrs import frozen

from storyd.analysis.js.module import NAMESPACE, SCRIPT_EXTENSIONS, Import
from storyd.analysis.react.outside import declaring_code, words_in
from storyd.analysis.specifiers import quoted_specifiers
from storyd.services.docs.exports import declared_target, find_import, resolve_source, source_of_import
from storyd.workspace import disk
from storyd.workspace.compiler.paths import package_path
from storyd.workspace.compiler.probe import Target
from storyd.workspace.compiler.setup import setup_for
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query, saved_query

# These say where imports lead, which each piece records for itself.
_PLACES = ("paths", "pathsBasePath", "configFilePath", "typeRoots", "rootDirs")


@frozen
class Signature:
    """`digest` is the same in another copy of the project. `files` are the project's files that hold the code.

    It `is_whole` unless the compiler may follow an import in that code to some other file of the project.
    """

    digest: str
    files: frozenset[str]
    is_whole: bool


class _Name(NamedTuple):
    """A top-level name of a script, or with NAMESPACE all that the script declares and passes on."""

    path: str
    name: str


class _Leaf(NamedTuple):
    """An import of something that is no script of the project."""

    description: str
    is_found: bool


@frozen
class _Piece:
    code: str
    names: tuple[_Name, ...]
    leaves: tuple[_Leaf, ...]


@query
def signature(snapshot: Snapshot, *targets: Target) -> Signature:
    """The targets have one compiler setup."""
    setup, declared = setup_for(snapshot, targets[0].file), [declared_target(snapshot, target) for target in targets]
    roots = [item for target in (*targets, *declared) for item in _named(snapshot, target)]
    pending = [item for item in roots if isinstance(item, _Name)]
    pending += [_Name(path, NAMESPACE) for path in setup.global_files]
    pieces: dict[_Name, _Piece] = {}
    while pending:
        if (name := pending.pop()) not in pieces:
            pieces[name] = _piece(snapshot, name)
            pending += pieces[name].names
    options = {key: value for key, value in setup.options.items() if key not in _PLACES}
    digests = sorted(_digest(snapshot, name) for name in pieces)
    leaves = [item for item in roots if isinstance(item, _Leaf)]
    whole = repr((options, digests, [target.names for target in declared], leaves))
    leaves += [leaf for piece in pieces.values() for leaf in piece.leaves]
    is_whole = all(leaf.is_found for leaf in leaves) and "moduleSuffixes" not in options
    return Signature(hashlib.sha256(whole.encode()).hexdigest(), frozenset(name.path for name in pieces), is_whole)


@query
def _digest(snapshot: Snapshot, name: _Name) -> bytes:
    piece = _piece(snapshot, name)
    names = [(shown_path(snapshot, item.path), item.name) for item in (name, *piece.names)]
    return hashlib.sha256(repr((piece.code, names, piece.leaves)).encode()).digest()


@query
def _declaring_code(snapshot: Snapshot, path: str) -> dict[str, str]:
    return declaring_code(disk.module_at(snapshot, path))


@saved_query
def _piece(snapshot: Snapshot, name: _Name) -> _Piece:
    path = name.path
    if not path.endswith(SCRIPT_EXTENSIONS):
        return _Piece(disk.text_or_empty(snapshot, path), (), ())
    module, declared = disk.module_at(snapshot, path), _declaring_code(snapshot, path)
    is_whole = name.name == NAMESPACE or module.syntax_error(path) is not None
    code = disk.text_or_empty(snapshot, path) if is_whole else declared.get(name.name, "")
    words = sorted(words_in(code) - {"default"} | {name.name})
    imports = [module.imports[word] for word in words if word in module.imports]
    if is_whole:
        imports += [export.origin for export in module.exports.values() if export.origin]
        imports += [Import(specifier, NAMESPACE) for specifier in module.star_exports]
    inline = quoted_specifiers("".join(f"import({rest}" for rest in code.split("import(")[1:]))
    imports += [Import(specifier, NAMESPACE) for specifier in inline]
    found = [item for origin in imports for item in _named(snapshot, find_import(snapshot, path, origin))]
    found += [_Name(path, word) for word in words if word in declared]
    names = tuple(item for item in found if isinstance(item, _Name))
    return _Piece(code, names, tuple(item for item in found if isinstance(item, _Leaf)))


def _named(snapshot: Snapshot, target: Target) -> Iterator[_Name | _Leaf]:
    """Gives the names that a target stands for, or else a description of what it imports."""
    if target.specifier is None or target.is_own_file:
        name = target.names[0] if target.names else NAMESPACE
        yield _Name(target.file, name)
        is_exported = target.specifier is not None and target.file.endswith(SCRIPT_EXTENSIONS)
        export = disk.module_at(snapshot, target.file).exports.get(name) if is_exported else None
        if export is not None and export.local:
            yield _Name(target.file, export.local)
    elif source := source_of_import(snapshot, target.file, target.specifier):
        # It lacks the name, or has it from a package by `export *`.
        yield _Name(source, NAMESPACE)
    else:
        path = resolve_source(snapshot, target.file, target.specifier)
        data = disk.digest(snapshot, path) if path and path.endswith(".json") else None
        place = path and package_path(snapshot, path)
        is_found = path is not None or not target.specifier.startswith((".", "#"))
        yield _Leaf(repr((target.specifier, target.names, place, data)), is_found)
