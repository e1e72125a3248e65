"""Settings in a bundler's config. They are often made inside `viteFinal`, so each is found by name at any depth."""

import re
from collections.abc import Iterator

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.js.values import Evaluator, compile_js_regex


@frozen
class Alias:
    """`name` is None for an alias that is given as a regular expression."""

    pattern: re.Pattern[str]
    replacement: str
    name: str | None = None

    def apply(self, specifier: str) -> str | None:
        match = self.pattern.search(specifier)
        if match is None:
            return None
        groups = dict(enumerate(match.groups(""), 1))
        replaced = re.sub(r"\$(\d)", lambda found: groups.get(int(found[1]), found[0]), self.replacement)
        return specifier[: match.start()] + replaced + specifier[match.end() :]


def find_settings(module: Module, names: tuple[str, ...]) -> Iterator[tuple[str, str | None, Node]]:
    """Each value given to a setting, with the key if it is given as in `alias['@'] = value`."""
    for match in re.finditer(rf"\b(?:{'|'.join(names)})\b".encode(), module.source):
        word, name = module.root.descendant_for_byte_range(*match.span()), match[0].decode()
        parent = word.parent if word is not None else None
        if word is None or parent is None:
            continue
        values: list[Node | None] = []
        key, outer = None, parent.parent
        if word.type == "shorthand_property_identifier":
            values = [word]
        elif parent.type in ("pair", "method_definition"):
            values = [field(parent, "value") or field(parent, "body")]
        elif outer is not None and field(outer, "left") == parent:
            values = [field(outer, "right")]
        elif outer is not None and field(outer.parent, "left") == outer:
            key = text(field(outer, "property")) or nodes.string_value(field(outer, "index"))
            values = [field(outer.parent, "right")]
        elif outer is not None and nodes.called_name(outer.parent) in ("push", "unshift", "assign"):
            values = list(nodes.arguments(outer.parent))
        yield from ((name, key, value) for value in values if value is not None)


def strings_of(evaluator: Evaluator, node: Node) -> list[str]:
    value = evaluator.evaluate(node)
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def named_alias(name: str, replacement: str) -> Alias:
    """webpack ends a name with `$` to match it alone, and SvelteKit with `/*` to match what is below it."""
    name, replacement = name.removesuffix("/*"), replacement.removesuffix("/*")
    ending = "$" if name.endswith("$") else "" if name.endswith("/") else "(?=/|$)"
    pattern = re.compile(f"^{re.escape(name.removesuffix('$'))}{ending}")
    return Alias(pattern, replacement + "/" * name.endswith("/"), name.rstrip("$/"))


def read_aliases(module: Module, evaluator: Evaluator, key: str | None, node: Node) -> Iterator[Alias]:
    if key is not None:
        yield from (named_alias(key, target) for target in strings_of(evaluator, node))
        return
    value = evaluator.evaluate(node)
    for item in value if isinstance(value, list) else [value]:
        pairs = [(item["find"], item.get("replacement"))] if isinstance(item, dict) and "find" in item else []
        for name, targets in pairs or (item.items() if isinstance(item, dict) else ()):
            for target in targets if isinstance(targets, list) else [targets]:
                if isinstance(name, str) and isinstance(target, str):
                    yield named_alias(name, target)
    # A spread that cannot be read hides the members before it from the evaluator, which has no patterns either.
    literal = module.value_of(node)
    for item in parts(literal) if is_a(literal, "array") else [literal]:
        members = nodes.properties(item)
        if "find" not in members:
            for name, given in members.items():
                yield from read_aliases(module, evaluator, name, given)
        elif is_a(members["find"], "regex") and "replacement" in members:
            try:
                pattern = compile_js_regex(text(field(members["find"], "pattern")))
            except re.error:
                continue
            yield from (Alias(pattern, target) for target in strings_of(evaluator, members["replacement"]))
