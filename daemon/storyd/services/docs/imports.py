"""Import lines that work from a user's code, in place of those that work only beside a story."""

import os
import re

from storyd.analysis.examples.snippet import SIDE_EFFECT
from storyd.analysis.index.specifiers import import_path
from storyd.analysis.js.module import NAMESPACE, Import, Module
from storyd.services.docs.declaration import declaration
from storyd.services.docs.exports import exported_names, find_export, find_import, resolve_source, source_of_import
from storyd.services.docs.packages import linked_package, public_entries
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.packages import package_scopes
from storyd.workspace.resolve import alias_paths, is_installed, is_relative, resolve_import
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.tsconfig import tsconfig_for


@query
def portable_import(snapshot: Snapshot, importer: str, local: str, origin: Import) -> Import:
    """In order of preference: the `@import` tag, the package's public entry, an alias, a path from the root."""
    path = resolve_source(snapshot, importer, origin.specifier)
    if path is None or is_installed(path):
        if path is None and is_relative(origin.specifier):
            return Import(
                import_path(disk.resolved(os.path.dirname(importer), origin.specifier), snapshot.root),
                origin.name,
                origin.type_only,
            )
        return origin
    target = find_import(snapshot, importer, origin)
    found = tagged_import(declaration(snapshot, target).doc.first("import"), local)
    if found is None and linked_package(snapshot, importer, origin.specifier):
        return origin
    if found is None and source_of_import(snapshot, importer, origin.specifier):
        found = _public_import(snapshot, path, target, (origin.name, local, *target.names[:1]))
    user = _users_file(snapshot, path)
    if found is None and not is_relative(origin.specifier) and resolve_import(snapshot, user, origin.specifier) == path:
        return origin
    found = found or Import(
        _path_specifier(snapshot, user, path) + "".join(origin.specifier.partition("?")[1:]), origin.name
    )
    return Import(found.specifier, found.name, origin.type_only)


def tagged_import(tag: str | None, local: str) -> Import | None:
    """What an `@import` tag says of one name. TypeScript's own use of the tag, with no `import`, does not count."""
    imports = Module(tag, jsx=False).imports if tag and tag.startswith("import") else {}
    return imports.get(local) or (next(iter(imports.values())) if len(imports) == 1 else None)


def import_of_export(snapshot: Snapshot, target: Target, local: str) -> Import:
    return portable_import(snapshot, target.file, local, Import(target.specifier or "", target.names[0]))


def _offers(snapshot: Snapshot, entry: str, name: str, target: Target) -> bool:
    """An entry that exports only the type of that name does not offer the value."""
    if find_export(snapshot, entry, (name,)) != target:
        return False
    export = disk.module_at(snapshot, entry).exports.get(name)
    return not (export and export.type_only and declaration(snapshot, target).path)


def _public_import(snapshot: Snapshot, path: str, target: Target, names: tuple[str, ...]) -> Import | None:
    scopes = package_scopes(snapshot, os.path.dirname(path))
    entries = list(public_entries(snapshot, scopes[0], path)) if scopes else []
    likely = [name for name in dict.fromkeys(names) if name not in (NAMESPACE, "default")]
    for specifier, entry in entries:
        if target == Target.exported(entry):
            return Import(specifier, NAMESPACE)
        for name in (*likely, "default"):
            if _offers(snapshot, entry, name, target):
                return Import(specifier, name)
    # The entry may export it under yet another name; only names that end as its own does are worth following.
    for specifier, entry in entries:
        for name in exported_names(snapshot, entry):
            if name.endswith(tuple(likely)) and _offers(snapshot, entry, name, target):
                return Import(specifier, name)
    return None


def _users_file(snapshot: Snapshot, path: str) -> str:
    """A place to stand in for the user's code. Another package's own aliases mean nothing there."""
    is_in_package = package_scopes(snapshot, os.path.dirname(path)) == package_scopes(snapshot, snapshot.root)
    return path if is_in_package and path.startswith(f"{snapshot.root}/") else f"{snapshot.root}/src/index.ts"


def _path_specifier(snapshot: Snapshot, user: str, path: str) -> str:
    stem = re.sub(r"(?:/index)?\.[jt]sx?$", "", path)
    aliases = alias_paths(snapshot, tsconfig_for(snapshot, user).path)
    candidates = []
    for alias, targets in aliases.items():
        for prefix, star, _ in (target.partition("*") for target in targets):
            if not star and re.sub(r"(?:/index)?\.[jt]sx?$", "", prefix) == stem:
                candidates.append(alias)
            elif star and stem.startswith(prefix) and alias != "*":
                candidates.append(alias.replace("*", stem[len(prefix) :]))
    working = (item for item in sorted(candidates, key=len) if resolve_import(snapshot, user, item) == path)
    return next(working, None) or import_path(stem, snapshot.root)


def import_lines(imports: dict[str, Import]) -> str:
    named: dict[str, list[str]] = {}
    lines: dict[object, str] = {}
    for local, origin in imports.items():
        source = "'" + origin.specifier.replace("\\", "\\\\").replace("'", "\\'") + "'"
        kind = "type " if origin.type_only else ""
        if origin.name == SIDE_EFFECT:
            lines[local, source] = f"import {source};"
        elif origin.name in (NAMESPACE, "default"):
            lines[local, source] = f"import {kind}{'* as ' * (origin.name == NAMESPACE)}{local} from {source};"
        else:
            named.setdefault(source, []).append(kind + (local if origin.name == local else f"{origin.name} as {local}"))
            lines[source] = f"import {{ {', '.join(named[source])} }} from {source};"
    return "\n".join(lines.values())
