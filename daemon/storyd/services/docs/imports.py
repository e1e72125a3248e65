"""Import lines that work from a user's code, in place of those that work only beside a story."""

import os
import re
from collections.abc import Iterator

from storyd.analysis.index.specifiers import import_path
from storyd.analysis.js.module import NAMESPACE, SCRIPT_EXTENSIONS, Import, Module
from storyd.services.docs.declaration import declaration
from storyd.services.docs.exports import exported_names, find_export, find_import, source_of_import
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.resolve import (
    bundler_aliases,
    export_targets,
    is_installed,
    is_relative,
    resolve_file,
    resolve_import,
    subpath_exports,
)
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.tsconfig import tsconfig_for

_BUILT_FOLDERS = re.compile(r"(?:(?:dist|build|lib|out|es|esm|cjs|umd|types|module)(?:-\w+)?/)+")
_EXTENSIONS = re.compile(r"(?:\.(?:d|esm?|cjs|umd|module|modern|min))*\.[cm]?[jt]sx?$")


@query
def portable_import(snapshot: Snapshot, importer: str, local: str, origin: Import) -> Import:
    """In order of preference: the `@import` tag, the package's public entry, an alias, a path from the root."""
    path = resolve_import(snapshot, importer, origin.specifier)
    if path is None or is_installed(path):
        if path is None and is_relative(origin.specifier):
            return Import(
                import_path(disk.resolved(os.path.dirname(importer), origin.specifier), snapshot.root),
                origin.name,
                origin.type_only,
            )
        return origin
    found = None
    if source_of_import(snapshot, importer, origin.specifier):
        target = find_import(snapshot, importer, origin)
        tag = declaration(snapshot, target).doc.first("import")
        found = tagged_import(tag, local) or _public_import(
            snapshot, path, target, (origin.name, local, *target.names[:1])
        )
    if found is None and not is_relative(origin.specifier):
        return origin
    found = found or Import(_path_specifier(snapshot, path) + "".join(origin.specifier.partition("?")[1:]), origin.name)
    return Import(found.specifier, found.name, origin.type_only)


def tagged_import(tag: str | None, local: str) -> Import | None:
    """What an `@import` tag says of one name. TypeScript's own use of the tag, with no `import`, does not count."""
    imports = Module(tag, jsx=False).imports if tag and tag.startswith("import") else {}
    return imports.get(local) or (next(iter(imports.values())) if len(imports) == 1 else None)


def import_of_export(snapshot: Snapshot, target: Target, local: str) -> Import:
    return portable_import(snapshot, target.file, local, Import(target.specifier or "", target.names[0]))


def _public_import(snapshot: Snapshot, path: str, target: Target, names: tuple[str, ...]) -> Import | None:
    manifest = disk.nearest(snapshot, os.path.dirname(path), "package.json")
    if manifest is None:
        return None
    entries = [*_public_entries(snapshot, manifest), *_wildcard_entries(snapshot, manifest, path)]
    likely = [name for name in dict.fromkeys(names) if name not in (NAMESPACE, "default")]
    for specifier, entry in entries:
        if target == Target.exported(entry):
            return Import(specifier, NAMESPACE)
        for name in (*likely, "default"):
            if find_export(snapshot, entry, (name,)) == target:
                return Import(specifier, name)
    # The entry may export it under yet another name; only names that end as its own does are worth following.
    for specifier, entry in entries:
        for name in exported_names(snapshot, entry):
            if name.endswith(tuple(likely)) and find_export(snapshot, entry, (name,)) == target:
                return Import(specifier, name)
    return None


def _source_patterns(built: str) -> Iterator[str]:
    """Where the source of a published file may be, with no extension."""
    stem = _EXTENSIONS.sub("", os.path.normpath(built))
    folders = _BUILT_FOLDERS.match(stem)
    if folders:
        yield from (f"{source}{stem[folders.end() :]}" for source in ("src/", "source/", ""))
    if not folders or stem.startswith("lib/"):
        yield stem


@query
def _public_entries(snapshot: Snapshot, manifest_path: str) -> tuple[tuple[str, str], ...]:
    """Each specifier by which the package can be imported, with the source file behind it."""
    manifest, home = disk.json_object(snapshot, manifest_path), os.path.dirname(manifest_path)
    name = manifest.get("name")
    if not isinstance(name, str):
        return ()
    exports = subpath_exports(manifest) or {".": [manifest.get(key) for key in ("source", "module", "main", "types")]}
    entries = []
    for subpath, value in sorted(exports.items(), key=lambda item: item[0] != "."):
        stems = [stem for built in export_targets(value, None) for stem in _source_patterns(built)]
        # A bundle is often named after the package, and built from the index.
        stems += ["src/index"] if stems and subpath == "." else []
        sources = (resolve_file(snapshot, disk.resolved(home, stem)) for stem in stems if "*" not in subpath)
        if source := next((path for path in sources if path and path.endswith(SCRIPT_EXTENSIONS)), None):
            entries.append((name + subpath[1:], source))
    return tuple(entries)


def _wildcard_entries(snapshot: Snapshot, manifest_path: str, path: str) -> Iterator[tuple[str, str]]:
    manifest, home = disk.json_object(snapshot, manifest_path), os.path.dirname(manifest_path)
    files = filter(None, (resolve_file(snapshot, os.path.join(os.path.dirname(path), "index")), path))
    for file in files if isinstance(manifest.get("name"), str) else ():
        own = _EXTENSIONS.sub("", os.path.relpath(file, home))
        for subpath, value in subpath_exports(manifest).items():
            for built in export_targets(value, None) if "*" in subpath else ():
                for prefix, _, suffix in (pattern.partition("*") for pattern in _source_patterns(built)):
                    if own.startswith(prefix) and own.endswith(suffix) and not built.endswith("*"):
                        star = own[len(prefix) : len(own) - len(suffix)]
                        yield manifest["name"] + subpath[1:].replace("*", star), file


def _path_specifier(snapshot: Snapshot, path: str) -> str:
    stem = re.sub(r"(?:/index)?\.[jt]sx?$", "", path)
    aliases = bundler_aliases(snapshot) | tsconfig_for(snapshot, path).options.get("paths", {})
    candidates = []
    for alias, targets in aliases.items():
        for prefix, star, _ in (target.partition("*") for target in targets):
            if not star and re.sub(r"(?:/index)?\.[jt]sx?$", "", prefix) == stem:
                candidates.append(alias)
            elif star and stem.startswith(prefix) and alias != "*":
                candidates.append(alias.replace("*", stem[len(prefix) :]))
    working = (item for item in sorted(candidates, key=len) if resolve_import(snapshot, path, item) == path)
    return next(working, None) or import_path(stem, snapshot.root)


def import_lines(imports: dict[str, Import]) -> str:
    named: dict[str, list[str]] = {}
    lines: dict[object, str] = {}
    for local, origin in imports.items():
        source = "'" + origin.specifier.replace("\\", "\\\\").replace("'", "\\'") + "'"
        kind = "type " if origin.type_only else ""
        if origin.name in (NAMESPACE, "default"):
            lines[local, source] = f"import {kind}{'* as ' * (origin.name == NAMESPACE)}{local} from {source};"
        else:
            named.setdefault(source, []).append(kind + (local if origin.name == local else f"{origin.name} as {local}"))
            lines[source] = f"import {{ {', '.join(named[source])} }} from {source};"
    return "\n".join(lines.values())
