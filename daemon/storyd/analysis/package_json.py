"""What a package.json says."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from attrs import Factory, frozen

from storyd.analysis.diagnostics import Diagnostic, SourceError, Span
from storyd.analysis.json_text import parse_json, parse_jsonc
from storyd.analysis.specifiers import match_pattern

DEPENDENCY_FIELDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")

_ENTRY_FIELDS = ("source", "types", "typings", "svelte", "module", "main", "browser", "sass", "style", "tsconfig")
_BUNDLER_CONDITIONS = frozenset({"source", "storybook", "browser", "import", "module", "default"})


class MappedPath(NamedTuple):
    """One value in `exports` or `imports`. `is_for_bundlers` if a bundler meets each condition that leads to it."""

    path: str
    is_for_bundlers: bool


PathMap = dict[str, tuple[MappedPath, ...]]


@frozen
class PackageJson:
    """Paths are as the file writes them. A field that is missing, or of the wrong type, is empty.

    `entry_fields` has `main` and its like, `browser` the object form of that field, and `dependencies` every kind.
    """

    folder: str
    name: str | None = None
    version: str | None = None
    exports: PathMap = Factory(dict)
    imports: PathMap = Factory(dict)
    entry_fields: dict[str, str] = Factory(dict)
    browser: dict[str, str] = Factory(dict)
    dependencies: dict[str, str] = Factory(dict)
    workspaces: tuple[str, ...] = ()
    has_side_effects: bool = True
    custom_elements: str | None = None
    problem: Diagnostic | None = None
    # Those of `dependencies` that only its own developers install.
    dev_only: frozenset[str] = frozenset()

    def entries(self, *fields: str) -> list[str]:
        """The values of those of the named entry fields that are set."""
        return [self.entry_fields[name] for name in fields if name in self.entry_fields]

    def published(self, subpath: str, fields: tuple[str, ...]) -> list[str]:
        """The files named for a subpath under any condition. `fields` name the main entry if there is no `exports`."""
        if self.exports:
            return [mapped.path for mapped in mapped_paths(self.exports, subpath)]
        return self.entries(*fields) if subpath == "." else [subpath]


def mapped_paths(patterns: PathMap, key: str) -> list[MappedPath]:
    """What `exports` or `imports` maps a key to, in the order written."""
    found, star = match_pattern(patterns, key, star_may_be_empty=False)
    return [MappedPath(mapped.path.replace("*", star), mapped.is_for_bundlers) for mapped in found or ()]


def read_package_json(path: str, text: str) -> PackageJson:
    data, problem = _parsed(path, text)
    exports, workspaces = data.get("exports"), data.get("workspaces")
    if exports is not None and not any(key.startswith(".") for key in json_members(exports)):
        exports = {".": exports}
    if isinstance(workspaces, dict):
        workspaces = workspaces.get("packages")
    dependencies: dict[str, str] = {}
    for name in reversed(DEPENDENCY_FIELDS):
        dependencies |= _string_members(data.get(name))
    needed = {name for kind in DEPENDENCY_FIELDS if kind != "devDependencies" for name in json_members(data.get(kind))}
    strings = _string_members(data)
    return PackageJson(
        folder=posixpath.dirname(path),
        name=strings.get("name"),
        version=strings.get("version"),
        exports=_path_map(exports),
        imports=_path_map(data.get("imports")),
        entry_fields={name: strings[name] for name in _ENTRY_FIELDS if name in strings},
        browser=_string_members(data.get("browser")),
        dependencies=dependencies,
        workspaces=json_strings(workspaces),
        has_side_effects=data.get("sideEffects") is not False,
        custom_elements=strings.get("customElements"),
        problem=problem,
        dev_only=frozenset(dependencies.keys() - needed),
    )


def json_members(value: object) -> dict[str, object]:
    """An object's members; none for any other value."""
    return value if isinstance(value, dict) else {}


def json_strings(value: object) -> tuple[str, ...]:
    """The strings of a setting that takes one or a list."""
    items = value if isinstance(value, list) else [value]
    return tuple(item for item in items if isinstance(item, str))


def _parsed(path: str, text: str) -> tuple[dict[str, object], Diagnostic | None]:
    try:
        data = parse_json(text)
    except SourceError as error:
        problem = error.diagnostic(path)
    else:
        if isinstance(data, dict):
            return data, None
        return {}, Diagnostic(path, Span(), "json-syntax", "The file must hold a JSON object.")
    try:
        # Node refuses a comment or a trailing comma, but what such a file means is plain.
        return json_members(parse_jsonc(text)), problem
    except SourceError:
        return {}, problem


def _string_members(value: object) -> dict[str, str]:
    return {key: item for key, item in json_members(value).items() if isinstance(item, str)}


def _path_map(value: object) -> PathMap:
    return {key: tuple(_flattened(item, is_for_bundlers=True)) for key, item in json_members(value).items()}


def _flattened(value: object, *, is_for_bundlers: bool) -> Iterator[MappedPath]:
    if isinstance(value, str):
        yield MappedPath(value, is_for_bundlers)
    elif isinstance(value, list):
        for fallback in value:
            yield from _flattened(fallback, is_for_bundlers=is_for_bundlers)
    for condition, inner in json_members(value).items():
        yield from _flattened(inner, is_for_bundlers=is_for_bundlers and condition in _BUNDLER_CONDITIONS)
