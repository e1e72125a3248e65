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
from storyd.workspace.snapshot import Snapshot, query

# These say where imports lead, which each piece records for itself.
_PLACES = ("paths", "pathsBasePath", "configFilePath", "typeRoots", "rootDirs")


@frozen
class Signature:
    """`digest` is the same in another copy of the project. `files` are the project's files that hold the code."""

    digest: str
    files: frozenset[str]


class _Name(NamedTuple):
    """A top-level name of a script, or with NAMESPACE all that the script declares and passes on."""

    path: str
    name: str


@frozen
class _Piece:
    """`leaves` describe what it imports that is no script of the project."""

    code: str
    names: tuple[_Name, ...]
    leaves: tuple[str, ...]


@query
def signature(snapshot: Snapshot, target: Target) -> Signature:
    setup, declared = setup_for(snapshot, target.file), declared_target(snapshot, target)
    roots = [*_named(snapshot, target), *_named(snapshot, declared)]
    pending = [item for item in roots if isinstance(item, _Name)]
    pending += [_Name(path, NAMESPACE) for path in setup.global_files]
    pieces: dict[_Name, _Piece] = {}
    while pending:
        if (name := pending.pop()) not in pieces:
            pieces[name] = _piece(snapshot, name)
            pending += pieces[name].names
    options = {key: value for key, value in setup.options.items() if key not in _PLACES}
    digests = sorted(_digest(snapshot, name) for name in pieces)
    whole = repr((options, digests, declared.names, [item for item in roots if isinstance(item, str)]))
    return Signature(hashlib.sha256(whole.encode()).hexdigest(), frozenset(name.path for name in pieces))


@query
def _digest(snapshot: Snapshot, name: _Name) -> bytes:
    piece = _piece(snapshot, name)
    names = [(shown_path(snapshot, item.path), item.name) for item in (name, *piece.names)]
    return hashlib.sha256(repr((piece.code, names, piece.leaves)).encode()).digest()


@query
def _declaring_code(snapshot: Snapshot, path: str) -> dict[str, str]:
    return declaring_code(disk.module_at(snapshot, path))


@query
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
    return _Piece(code, names, tuple(item for item in found if isinstance(item, str)))


def _named(snapshot: Snapshot, target: Target) -> Iterator[_Name | str]:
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
        yield repr((target.specifier, target.names, place, data))
