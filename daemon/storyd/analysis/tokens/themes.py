"""Finds the theme objects in a script: those given to a library, and plain ones that it exports."""

import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import islice

from attrs import evolve, frozen
from tree_sitter import Node

from storyd.analysis.diagnostics import Diagnostic, Span
from storyd.analysis.evaluation.evaluate import exported, expression_at, origin_of
from storyd.analysis.evaluation.values import Expr, File, Value
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.nodes import field, text
from storyd.analysis.search.words import words
from storyd.analysis.tokens.model import BASE, DARK, DEFAULT_MODES, LIGHT, Definition, TokenReading, TokenType
from storyd.analysis.tokens.naming import mode_of_file, token_type, type_by_name, without_mode
from storyd.analysis.tokens.token_files import is_from_token_file, read_token_tree
from storyd.analysis.tokens.trees import Keys, ThemeTree, member_access, merged_trees, script_tree


class ThemeLibrary(StrEnum):
    MANTINE = "@mantine/core"
    MUI = "@mui/material"
    CHAKRA = "@chakra-ui/react"
    ANT_DESIGN = "antd"


THEME_MENTION = re.compile(rb"createTheme|extendTheme|createSystem|(?:Mantine|Config)Provider|Theme(?:Config|Override)")

_FACTORIES = ("createTheme", "extendTheme", "createSystem")
_PROVIDERS = ("MantineProvider", "ConfigProvider")
_THEME_TYPES = re.compile(r"\b(?:ThemeConfig|MantineThemeOverride)\b")
_PLAIN_THEME_WORDS = frozenset({"theme", "default", "base", "app", "my", "main"})
_MOST_USES = 3
_SCALE_NAME = re.compile(r"\b(?:fonts?|sizes?|typography)\b")


@frozen
class Theme:
    """What a project gives to a library. `name` is that of the variable that holds it, if there is one."""

    library: ThemeLibrary
    name: str
    tree: ThemeTree


def library_themes(file: File) -> list[Theme]:
    found: list[Theme] = []
    for node in nodes.descendants(file.module.root):
        reader = _READERS.get(node.type)
        library, arguments = reader(file, node) if reader else (None, [])
        if library is not None:
            found += _themes(library, _variable_name(node), arguments)
    return found


def _themes(library: ThemeLibrary, name: str, arguments: list[Value]) -> Iterator[Theme]:
    # A theme that is made from a variable named `mode` is read once for each of its two values.
    is_switched = any(
        isinstance(item, Expr) and "mode" in item.scope and "mode" in text(item.node) for item in arguments
    )
    for mode in (LIGHT, DARK) if is_switched else (BASE,):
        given = [
            evolve(item, scope={**item.scope, "mode": mode}) if mode and isinstance(item, Expr) else item
            for item in arguments
        ]
        trees = [script_tree(item) for item in given if not _is_library_default(item)]
        yield Theme(library, f"{name} {mode}".strip(), merged_trees(trees))


def _is_library_default(value: Value) -> bool:
    origin = origin_of(value)
    return origin is not None and _library_of(origin.package) is not None


def _library_of(specifier: str) -> ThemeLibrary | None:
    return next((item for item in ThemeLibrary if specifier == item or specifier.startswith(f"{item}/")), None)


def _imported_library(file: File, name: Node | None, names: tuple[str, ...]) -> ThemeLibrary | None:
    dotted = nodes.dotted_name(name)
    imported = file.module.imports.get(dotted[0]) if dotted else None
    if imported is None or {imported.name, dotted[-1]}.isdisjoint(names):
        return None
    return _library_of(imported.specifier)


def _factory_call(file: File, node: Node) -> tuple[ThemeLibrary | None, list[Value]]:
    library = _imported_library(file, field(node, "function"), _FACTORIES)
    return library, expression_at(file, node).arguments if library else []


def _provider_prop(file: File, node: Node) -> tuple[ThemeLibrary | None, list[Value]]:
    if text(nodes.first_part(node)) != "theme":
        return None, []
    library = _imported_library(file, field(node.parent, "name"), _PROVIDERS)
    value = nodes.first_part(nodes.parts(node)[-1])
    return (library, [expression_at(file, value)]) if library and value else (None, [])


def _typed_variable(file: File, node: Node) -> tuple[ThemeLibrary | None, list[Value]]:
    named, value = _THEME_TYPES.search(text(field(node, "type"))), field(node, "value")
    imported = file.module.imports.get(named[0]) if named else None
    return (_library_of(imported.specifier), [expression_at(file, value)]) if imported and value else (None, [])


_READERS = {"call_expression": _factory_call, "jsx_attribute": _provider_prop, "variable_declarator": _typed_variable}


def _variable_name(node: Node) -> str:
    if node.type == "jsx_attribute":
        return nodes.identifier(nodes.first_part(nodes.parts(node)[-1])) or ""
    holder: Node | None = node
    while holder is not None and holder.type not in ("variable_declarator", "assignment_expression"):
        holder = holder.parent
    return text(field(holder, "name") or field(holder, "left"))


def trees_by_mode(themes: list[Theme]) -> dict[str, ThemeTree]:
    """The main theme is the base. A dark one is the mode "dark", and any other is a mode under its own name."""
    grouped: dict[str, list[ThemeTree]] = {}
    for theme in sorted(themes, key=lambda theme: (theme.name != "theme", not theme.name)):
        is_dark = DARK in words(theme.name) or theme.tree.at("palette", "mode").text == DARK
        trees = grouped.setdefault(DARK if is_dark else theme.name or f"theme {len(grouped) + 1}", [])
        trees.append(theme.tree)
    merged: dict[str, ThemeTree] = {}
    for name in sorted(grouped, key=lambda name: name == DARK):
        tree = merged_trees(grouped[name])
        # A theme is met both where it is made and where a provider gets it.
        if all(tree.members != other.members for other in merged.values()):
            merged[name if merged else BASE] = tree
    return merged or {BASE: ThemeTree()}


def as_modes(by_mode: dict[str, list[Definition]]) -> Iterator[Definition]:
    """Gives the base theme's tokens, and those in which each other theme differs from it."""
    yield from by_mode[BASE]
    usual = {item.name: item.text for item in by_mode[BASE] if item.mode == BASE}
    for mode, found in by_mode.items():
        differing = (item for item in found if item.mode == BASE and usual.get(item.name) != item.text)
        yield from (evolve(item, mode=mode) for item in differing if mode != BASE)


def plain_theme(file: File) -> TokenReading:
    """The tokens in what a file such as `theme.ts` or `colors.ts` exports."""
    definitions: list[Definition] = []
    problems = []
    for name, variable, doc in _own_exports(file):
        tree = script_tree(exported(file, name), ThemeTree(deprecated=doc.first("deprecated")))
        found = _exported_tokens(
            variable, tree if tree.members else evolve(tree, description=doc.description), file.path
        )
        definitions += found
        problems += list(tree.gaps()) if found else []
    if file.files.steps < 0:
        message = "Tokens in this file may be missing. It takes too many steps to evaluate."
        problems.append(Diagnostic(file.path, Span(), "tokens-unreadable", message, "warning"))
    return TokenReading(tuple(definitions), tuple(problems))


def _own_exports(file: File) -> Iterator[tuple[str, str, Doc]]:
    """Each export that the file declares itself, with the name that an importer would give it, and its comment."""
    stem = file.path.rpartition("/")[2].partition(".")[0]
    unnamed = stem if stem.isidentifier() and stem != "index" else "theme"
    for name, export in file.module.exports.items():
        local = export.local or nodes.identifier(export.value)
        binding = file.module.bindings.get(local or "")
        is_repeat = name == "default" and local in file.module.exports
        if not (export.origin or export.type_only or is_repeat or (local and binding is None)):
            doc = parse_doc(nodes.doc_comment(binding.statement if binding else export.statement))
            yield name, (local or unnamed) if name == "default" else name, doc


def joined_plain_themes(readings: list[TokenReading]) -> TokenReading:
    """A value that several exports hold is one token. It has the name that a theme gives it, or else the shortest."""
    by_place: dict[tuple[str, Span, str], list[Definition]] = {}
    for item in (item for reading in readings for item in reading.definitions):
        by_place.setdefault((item.path, item.span, item.mode), []).append(item)
    definitions = [item for found in by_place.values() for item in _one_token(found)]
    if not any(item.name.startswith("theme.") and item.mode in DEFAULT_MODES for item in definitions):
        # A theme such as `acmeTheme` is the default one when there is no other.
        first = next((item.mode for item in definitions if item.name.startswith("theme.")), None)
        definitions = [_in_base(item, first) for item in definitions]
    return TokenReading(tuple(definitions), tuple(problem for reading in readings for problem in reading.problems))


def _one_token(found: list[Definition]) -> list[Definition]:
    in_theme = [item for item in found if item.name.startswith("theme.")]
    first, *rest = in_theme or [min(found, key=lambda item: len(item.name))]
    outside = (item for item in found if not item.name.startswith("theme.") and not is_from_token_file(item))
    others = islice((use for item in outside for use in item.uses), _MOST_USES)
    return [evolve(first, uses=tuple(dict.fromkeys((*first.uses, *others)))), *rest]


def _in_base(item: Definition, mode: str | None) -> Definition:
    return evolve(item, mode=BASE) if item.mode == mode and item.name.startswith("theme.") else item


def _owner_and_mode(variable: str, path: str) -> tuple[str, str]:
    """Components get a theme from its provider, so `darkTheme` is `theme` in the mode "dark"."""
    named = words(variable)
    mode = next((word for word in (DARK, LIGHT) if word in named), mode_of_file(path))
    if named[-1:] != ["theme"] and named not in ([DARK], [LIGHT]):
        return variable, mode_of_file(path)
    return "theme", mode or "-".join(word for word in named if word not in _PLAIN_THEME_WORDS)


def _exported_tokens(variable: str, tree: ThemeTree, path: str) -> list[Definition]:
    """There are none, unless most of what the export holds are design values."""
    owner, mode = _owner_and_mode(variable, path) if tree.members else (variable, mode_of_file(path))
    found = read_token_tree(tree, mode) or [
        evolve(leaf.definition(".".join((owner, *keys)), member_access(owner, keys)), mode=mode)
        for keys, leaf in _values(tree, ())
    ]
    kept = [evolve(item, namespace="" if tree.members else without_mode(path)) for item in found if _is_design(item)]
    has_values = any(item.is_known for item in kept)
    return kept if has_values and 2 * len(kept) >= len(found) else []


def _values(tree: ThemeTree, keys: Keys) -> Iterator[tuple[Keys, ThemeTree]]:
    is_font_list = tree.is_list and token_type(" ".join(keys), tree.joined().text) is TokenType.FONT_FAMILY
    if is_font_list or not tree.members:
        is_function = re.match(r"function\b|(?:\([^()]*\)|\w+)(?::[^=]+)? ?=>", tree.code or "")
        yield from [(keys, tree.joined())] if tree.is_given and not is_function else []
        return
    for key, member in tree.members.items():
        # A list of records is the rows of a table, as on a page that documents tokens.
        if not (tree.is_list and member.members):
            yield from _values(member, (*keys, key))


def _is_design(definition: Definition) -> bool:
    if definition.type is not None or definition.text.startswith(("var(", "{")):
        return True
    if not definition.is_known:
        return type_by_name(definition.name) is not None
    kind = token_type(definition.name, definition.text)
    if kind is TokenType.NUMBER:
        return bool(_SCALE_NAME.search(" ".join(words(definition.name))))
    # A list of names, such as ["red", "green"], is more likely the choices of a prop.
    is_choice = definition.text.isalpha() and definition.name.rpartition(".")[2].isdecimal()
    return kind is not TokenType.OTHER and not is_choice and not definition.text.startswith("--")
