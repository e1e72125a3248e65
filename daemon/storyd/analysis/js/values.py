"""The value of a config expression, where it can be known without running anything."""

import posixpath
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit

from tree_sitter import Node

from storyd.analysis.evaluation.data import UNKNOWN_KEYS, Computed
from storyd.analysis.evaluation.data import lookup as lookup
from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Import, Module
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.js.regex import compile_js_regex as compile_js_regex
from storyd.analysis.js.writes import written_keys

# Given the importing file and a specifier, the imported file and its module.
Loader = Callable[[str, str], tuple[str, Module] | None]

_PASS_THROUGH = frozenset(
    {"defineMain", "definePreview", "__definePreview", "defineConfig", "getAbsolutePath", "wrapForPnp", "freeze"}
)
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}


class Evaluator:
    def __init__(self, path: str, module: Module, load: Loader, working_dir: str) -> None:
        self._path = path
        self._module = module
        self._load = load
        self._working_dir = working_dir
        self._names: dict[str, Any] = {}
        self._others: dict[str, Evaluator] = {path: self}

    def config(self) -> Any:
        """What the file configures: its default export, `module.exports`, or else its named exports."""
        if "default" in self._module.exports:
            return self.export("default")
        for assignment in self._module.assignments.get("module", ()):
            if assignment.key == "exports":
                changed = sum(is_a(node.parent, "member_expression") for node in self._module.mentions("module")) > 1
                return self._computed(assignment.value) if changed else self.evaluate(assignment.value)
        named = {item.key: self.evaluate(item.value) for item in self._module.assignments.get("exports", ())}
        return named | self.export(NAMESPACE)

    def export(self, name: str) -> Any:
        if name == NAMESPACE:
            unknown = {UNKNOWN_KEYS: self._computed(None)} if self._module.star_exports else {}
            return unknown | {key: self.export(key) for key, item in self._module.exports.items() if not item.type_only}
        export = self._module.exports.get(name)
        if export is None:
            return self._computed(None)
        if export.local is not None:
            return self._name(export.local, export.node)
        origin = export.origin
        return self._once(
            f"export {name}",
            export.node,
            lambda: self._imported(origin, export.node) if origin else self.evaluate(export.value),
        )

    def evaluate(self, node: Node | None) -> Any:
        node = nodes.unwrap(node)
        if node is None:
            return self._computed(node)
        kind = node.type
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if kind == "string":
            return nodes.string_value(node)
        if kind == "number" and text(node).isdecimal():
            return int(text(node))
        if kind == "template_string":
            return self._join(node, [self._template_part(part) for part in parts(node)])
        if kind == "binary_expression" and text(field(node, "operator")) == "+":
            return self._join(node, [self.evaluate(field(node, side)) for side in ("left", "right")])
        if kind == "array":
            return [item for element in parts(node) for item in self._elements(element)]
        if kind == "object":
            return self._object(node)
        if kind == "member_expression":
            return self._member(node)
        if kind in ("call_expression", "new_expression"):
            return self._call(node)
        name = nodes.identifier(node)
        return self._name(name, node) if name else self._computed(node)

    def _computed(self, node: Node | None) -> Computed:
        return Computed(self._path, self._module.span(node))

    def _once(self, key: str, node: Node, compute: Callable[[], Any]) -> Any:
        if key not in self._names:
            self._names[key] = self._computed(node)  # What a circular definition sees.
            self._names[key] = compute()
        return self._names[key]

    def _join(self, node: Node, pieces: list[Any]) -> Any:
        return "".join(pieces) if all(isinstance(piece, str) for piece in pieces) else self._computed(node)

    def _template_part(self, part: Node) -> Any:
        if part.type == "template_substitution":
            return self.evaluate(nodes.first_part(part))
        return nodes.unescape(text(part))

    def _elements(self, element: Node) -> list[Any]:
        if element.type != "spread_element":
            return [self.evaluate(element)]
        spread = self.evaluate(nodes.first_part(element))
        return spread if isinstance(spread, list) else [self._computed(element)]

    def _object(self, literal: Node) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for key, value in nodes.members(literal):
            if key is not None:
                result[key] = self.evaluate(value)
                continue
            spread = self.evaluate(nodes.first_part(value)) if value.type == "spread_element" else None
            if not isinstance(spread, dict):
                spread = {UNKNOWN_KEYS: self._computed(value)}
            if UNKNOWN_KEYS in spread:
                result = dict.fromkeys(result, spread[UNKNOWN_KEYS])
            result |= spread
        return result

    def _member(self, node: Node) -> Any:
        if text(node) == "import.meta.url":
            return "file://" + quote(self._path)
        if text(node) == "import.meta.dirname":
            return posixpath.dirname(self._path)
        owner = self.evaluate(field(node, "object"))
        key = text(field(node, "property"))
        if isinstance(owner, str) and key in ("pathname", "href"):
            return unquote(urlsplit(owner).path) if key == "pathname" else owner
        return lookup(owner, key) if isinstance(owner, dict) else self._computed(node)

    def _name(self, name: str, node: Node) -> Any:
        if name in self._module.imports:
            return self._imported(self._module.imports[name], node)
        binding = self._module.bindings.get(name)
        if binding is None:
            files = {"__dirname": posixpath.dirname(self._path), "__filename": self._path}
            return files.get(name) or self._computed(node)
        return self._once(name, node, lambda: self._without_mutated(name, self.evaluate(binding.value)))

    def _without_mutated(self, name: str, value: Any) -> Any:
        """Marks as computed whatever some statement assigns to or modifies."""
        for mention in self._module.mentions(name):
            keys = written_keys(mention)
            if keys is None:
                continue
            if not (isinstance(value, dict) and keys and keys[0]):
                return self._computed(mention)
            value = {**value, keys[0]: self._computed(mention)}
        return value

    def _other(self, specifier: str) -> "Evaluator | None":
        loaded = self._load(self._path, specifier)
        if loaded is None:
            return None
        if loaded[0] not in self._others:
            self._others[loaded[0]] = Evaluator(*loaded, self._load, self._working_dir)
            self._others[loaded[0]]._others = self._others
        return self._others[loaded[0]]

    def _imported(self, origin: Import, node: Node) -> Any:
        other = self._other(origin.specifier)
        return self._computed(node) if other is None else other.export(origin.name)

    def _call(self, call: Node) -> Any:
        name = nodes.called_name(call) or text(field(call, "constructor"))
        values = [self.evaluate(argument) for argument in nodes.arguments(call)]
        owner = text(nodes.receiver(call))
        if name in _PASS_THROUGH and values:
            return values[0]
        if (owner, name) == ("process", "cwd"):
            return self._working_dir
        if not values or not all(isinstance(value, str) for value in values):
            return self._computed(call)
        if name == "require" and (other := self._other(values[0])) is not None:
            return other._once("require", call, other.config)
        if name == "resolve" and owner in ("require", "import.meta"):
            is_relative = values[0].startswith(".")
            return posixpath.normpath(posixpath.join(self._path, "..", values[0])) if is_relative else values[0]
        if owner in ("", "path", "path.posix", "posix", "url") and name not in self._module.bindings:
            if name == "join":
                return posixpath.normpath("/".join(filter(None, values)))
            if name == "resolve":
                return posixpath.normpath(posixpath.join(self._working_dir, *values))
            if name == "dirname":
                return posixpath.dirname(values[0].rstrip("/"))
            if name == "fileURLToPath":
                return unquote(urlsplit(values[0]).path) if values[0].startswith("file:") else values[0]
            if name == "URL":
                return urljoin(values[-1], values[0])
        return self._computed(call)
