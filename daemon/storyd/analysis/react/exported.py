"""Which of a file's exports are components, as far as syntax can tell."""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Module
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.react.component import is_component_name, wrapped

# A file with none of these is not worth parsing.
MAY_HOLD_COMPONENT = re.compile(
    rb"/>|</|createElement|cloneElement|createPortal|[cC]hildren|styled|forwardRef|memo\(|lazy\(|with[A-Z]|connect\(|FC<"
    rb"|return\s+null|=>\s*null|export\s*\*\s*as\s|=\s*\{\s*Root\b"
)

_COMPONENT_FACTORY = re.compile(r"\b(forwardRef|memo|styled|lazy|observer|connect|with[A-Z]\w*)\b")
_BUILDS_ELEMENTS = re.compile(r"\b(?:createElement|cloneElement|createPortal|Children\.(?:map|only))\(")
_COMPONENT_TYPE = re.compile(r"\b(FC|FunctionComponent|ComponentType|\w*ExoticComponent)\b")
_CHILDREN = re.compile(r"(?:\w*[pP]\w*\.)?children")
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


def exported_namespaces(module: Module) -> list[str]:
    """Lists the exports that may be families of parts: `export * as Knob`, and objects whose keys name components."""
    found = []
    for name, export in module.exports.items():
        origin = export.origin or module.imports.get(export.local or "")
        binding = module.bindings.get(export.local or "")
        keys = nodes.properties(nodes.unwrap(binding.value)) if binding else {}
        is_family = (origin is not None and origin.name == NAMESPACE) or "Root" in keys
        if is_family and is_component_name(name) and not export.type_only:
            found.append(name)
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


def returned_values(function: Node) -> Iterator[Node]:
    """Finds each value that a function may return, in every branch of a condition."""
    body = field(function, "body")
    results = [] if is_a(body, "statement_block") else [body]
    pending = parts(body) if is_a(body, "statement_block") else []
    while pending:
        node = pending.pop()
        if node.type == "return_statement":
            results.append(nodes.first_part(node))
        elif node.type not in nodes.FUNCTIONS:
            pending += parts(node)
    while results:
        result = nodes.unwrap(results.pop())
        if is_a(result, "ternary_expression"):
            results += [field(result, "consequence"), field(result, "alternative")]
        elif is_a(result, "binary_expression") and text(field(result, "operator")) in ("&&", "||", "??"):
            results += [field(result, "left"), field(result, "right")]
        elif result is not None:
            yield result


def _returns_elements(function: Node) -> bool:
    """With no JSX of its own, a component may still build elements, hand on its children, or draw nothing."""
    if _BUILDS_ELEMENTS.search(text(function)):
        return True
    results = list(returned_values(function))
    gives_children = any(_CHILDREN.fullmatch(text(field(result, "function") or result)) for result in results)
    return gives_children or (bool(results) and all(result.type == "null" for result in results))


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
