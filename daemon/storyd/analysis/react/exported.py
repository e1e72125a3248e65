"""Which of a file's exports are components, as far as syntax can tell."""

import posixpath
import re

from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Module
from storyd.analysis.js.nodes import field, parts, text
from storyd.analysis.react.component import is_component_name, wrapped

# A file with none of these is not worth parsing.
MAY_HOLD_COMPONENT = re.compile(
    rb"/>|</|createElement|cloneElement|createPortal|[cC]hildren|styled|forwardRef|memo\(|lazy\(|with[A-Z]|connect\(|FC<"
)

_COMPONENT_FACTORY = re.compile(r"\b(forwardRef|memo|styled|lazy|observer|connect|with[A-Z]\w*)\b")
_BUILDS_ELEMENTS = re.compile(r"\b(?:createElement|cloneElement|createPortal|Children\.(?:map|only))\(")
_COMPONENT_TYPE = re.compile(r"\b(FC|FunctionComponent|ComponentType|\w*ExoticComponent)\b")
_MOST_WRAPPERS = 10
_LONGEST_FACTORY = 80


def exported_components(module: Module, path: str) -> dict[str, str]:
    """Maps the name of each component that a file exports to the name of that export."""
    found: dict[str, str] = {}
    for exported, export in sorted(module.exports.items(), key=lambda item: item[0] == "default"):
        name = exported if exported != "default" else export.local or _default_name(module, path)
        if not is_component_name(name):
            continue
        if _declares_component(module, export.local) if export.local else _is_component(module, export.value):
            found.setdefault(name, exported)
    return found


def _default_name(module: Module, path: str) -> str:
    value = module.exports["default"].value
    while (inner := wrapped(value)) is not None:
        value = inner
    written = nodes.identifier(nodes.unwrap(value)) or text(field(value, "name"))
    if is_component_name(written):
        return written
    folder, file = posixpath.split(path)
    stem = file.partition(".")[0]
    words = re.split(r"[-_ ]+", posixpath.basename(folder) if stem == "index" else stem)
    return "".join(word[:1].upper() + word[1:] for word in words)


def _declares_component(module: Module, name: str) -> bool:
    binding = module.bindings.get(name)
    if binding is None:
        return False
    has_component_type = _COMPONENT_TYPE.search(text(field(binding.declaration, "type"))) is not None
    return has_component_type or _is_component(module, binding.value)


def _returns_elements(function: Node) -> bool:
    """With no JSX of its own, a component may still build elements, or hand on its children."""
    takes_children = re.search(r"\bchildren\b", text(field(function, "parameters") or field(function, "parameter")))
    returned = re.search(r"(?:\breturn|=>)\s*(?:\w+\.)?children\b(?![.(\[])", text(function))
    return _BUILDS_ELEMENTS.search(text(function)) is not None or bool(
        returned and (takes_children or "." in returned[0])
    )


def _is_component(module: Module, value: Node | None) -> bool:
    for _ in range(_MOST_WRAPPERS):
        value = module.value_of(value)
        if value is None:
            return False
        if value.type in nodes.FUNCTIONS:
            return _returns_elements(value) or any(node.type in nodes.JSX_ELEMENTS for node in nodes.descendants(value))
        if len(name := nodes.dotted_name(value)) == 2 and (origin := module.imports.get(name[0])):
            # As in `const Dialog = DialogPrimitive.Root`.
            return origin.name == NAMESPACE and not origin.specifier.startswith(".") and is_component_name(name[1])
        if value.type in nodes.CLASSES:
            return any(part.type == "class_heritage" and "Component" in text(part) for part in parts(value))
        if _COMPONENT_FACTORY.search(text(field(value, "function"))[:_LONGEST_FACTORY]):
            return True
        value = wrapped(value)
    return False
