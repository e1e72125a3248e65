"""Settings in a bundler's config. They are often made inside `viteFinal`, so each is found by name at any depth."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.evaluation.data import Regex, plain_data
from storyd.analysis.evaluation.evaluate import evaluate, record, string
from storyd.analysis.evaluation.values import Expr, Value
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.js.nodes import field, is_a, text
from storyd.analysis.js.regex import compile_js_regex

_NAME_NODES = ("identifier", "property_identifier", "shorthand_property_identifier", "string_fragment")
# A regular expression that is a fixed start, and then perhaps a group for all the rest.
_PLAIN_PATTERN = re.compile(r"\^?((?:\\[^\w]|[\w@~#:/-])+)(\(\.[*+]\))?(\$)?")


class Setting(NamedTuple):
    """One value given to a setting. It has a `key` if it is given as in `alias['@'] = value`."""

    name: str
    value: Node
    key: str | None = None


@frozen
class Alias:
    """`name` is None for a regular expression. `as_paths` says the same as tsconfig's `paths` would, where they can."""

    pattern: re.Pattern[str]
    replacement: str
    name: str | None = None
    as_paths: tuple[tuple[str, str], ...] = ()

    def apply(self, specifier: str) -> str | None:
        match = self.pattern.search(specifier)
        if match is None:
            return None
        groups = dict(enumerate(match.groups(""), 1))
        replaced = re.sub(r"\$(\d)", lambda found: groups.get(int(found[1]), found[0]), self.replacement)
        return specifier[: match.start()] + replaced + specifier[match.end() :]


def find_settings(module: Module, names: tuple[str, ...]) -> Iterator[Setting]:
    for match in re.finditer(rf"\b(?:{'|'.join(names)})\b".encode(), module.source):
        word, name = module.root.descendant_for_byte_range(*match.span()), match[0].decode()
        if word is not None and word.type in _NAME_NODES and text(word) == name:
            yield from _given_values(name, word.parent if word.type == "string_fragment" else word)


def _given_values(name: str, word: Node | None) -> list[Setting]:
    """The values that the code around a mention of a setting gives to it."""
    if word is None or word.parent is None:
        return []
    parent, outer = word.parent, word.parent.parent
    key = None
    values: list[Node | None] = []
    if word.type == "shorthand_property_identifier":
        values = [word]
    elif word in (field(parent, "key"), field(parent, "name")) and is_a(parent, "pair", "method_definition"):
        values = [field(parent, "value") or field(parent, "body")]
    elif field(outer, "left") == parent:
        values = [field(outer, "right")]
    elif outer is not None and field(outer.parent, "left") == outer:
        key = text(field(outer, "property")) or nodes.string_value(field(outer, "index"))
        values = [field(outer.parent, "right")]
    elif outer is not None and nodes.called_name(outer.parent) in ("push", "unshift", "assign"):
        values = list(nodes.arguments(outer.parent))
    return [Setting(name, value, key) for value in filter(None, values)]


def strings_of(value: Value) -> list[str]:
    """The known strings of a setting that takes one or a list."""
    return list(filter(None, map(string, _items(value))))


def _items(value: Value) -> list[Value]:
    """The items of a list that are known, also beside a spread that is not; or else the one value."""
    found = evaluate(value)
    if not (isinstance(found, Expr) and found.node.type == "array"):
        return found if isinstance(found, list) else [found]
    items: list[Value] = []
    for part in nodes.parts(found.node):
        if part.type != "spread_element":
            items.append(found.at(part))
        elif isinstance(spread := evaluate(found.at(nodes.first_part(part))), list):
            items += spread
    return items


def named_alias(name: str, replacement: str) -> Alias:
    """An alias for a name and all below it. webpack ends a name with `$` to match it alone, and SvelteKit with `/*`."""
    name, replacement = name.removesuffix("/*"), replacement.removesuffix("/*")
    plain, folder = name.rstrip("$/") or name, replacement.rstrip("/")
    start = f"^{re.escape(plain)}"
    exact, below = (plain, replacement), (f"{plain}/*", f"{folder}/*")
    if name != plain and name.endswith("$"):
        return Alias(re.compile(f"{start}$"), replacement, plain, (exact,))
    if name.endswith("/"):
        return Alias(re.compile(f"{start}/"), f"{folder}/", plain, (below,))
    return Alias(re.compile(f"{start}(?=/|$)"), replacement, plain, (exact, below))


def _pattern_aliases(source: str, replacements: list[str]) -> list[Alias]:
    try:
        pattern = compile_js_regex(source)
    except re.error:
        return []
    return [Alias(pattern, item, as_paths=_pattern_as_paths(source, item)) for item in replacements]


def _pattern_as_paths(source: str, replacement: str) -> tuple[tuple[str, str], ...]:
    plain = _PLAIN_PATTERN.fullmatch(source)
    if plain is None:
        return ()
    escaped, group, end = plain.groups()
    start = re.sub(r"\\(.)", r"\1", escaped)
    if group:
        return ((f"{start}*", replacement.replace("$1", "*")),)
    return ((start, replacement),) if end else ((f"{start}*", f"{replacement}*"),)


def read_aliases(value: Value) -> Iterator[Alias]:
    """The aliases in an object of names, or in a list of `{ find, replacement }`."""
    for item in _items(value):
        members = record(item).named
        if "find" not in members:
            for name, targets in members.items():
                yield from (named_alias(name, target) for target in strings_of(targets))
            continue
        find, replacements = plain_data(members["find"]), strings_of(members.get("replacement"))
        if isinstance(find, Regex):
            yield from _pattern_aliases(find.source, replacements)
        elif isinstance(find, str):
            yield from (named_alias(find, target) for target in replacements)
