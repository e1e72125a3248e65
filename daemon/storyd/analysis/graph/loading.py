"""What a piece of top-level code does while its file loads."""

import re

from attrs import Factory, define
from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.js.nodes import field, is_a, parts, text

DEFERRED = nodes.FUNCTIONS | {"generator_function", "generator_function_declaration"}
TYPE_SYNTAX = frozenset(
    {
        "type_annotation",
        "type_arguments",
        "type_parameters",
        "type_predicate_annotation",
        "asserts_annotation",
        "implements_clause",
        "interface_declaration",
        "type_alias_declaration",
        "ambient_declaration",
        "function_signature",
        "method_signature",
        "abstract_method_signature",
        "index_signature",
    }
)

_SOLID = DEFERRED | nodes.CLASSES | {"object", "array", "string", "template_string", "number", "enum_declaration"}
_ACTIONS = frozenset(
    {
        "assignment_expression",
        "augmented_assignment_expression",
        "update_expression",
        "await_expression",
        "class_static_block",
        "decorator",
        "ERROR",
    }
)
_INERT = TYPE_SYNTAX | DEFERRED | {"string", "comment", "jsx_closing_element", "jsx_text"}
_GLOBAL = re.compile(
    r"undefined|NaN|Infinity|Object|Array|String|Number|Boolean|Symbol|Math|JSON|Date|RegExp|(Weak)?(Set|Map)"
    r"|Error|Promise|Intl|URL|console|window|document|globalThis|HTMLElement|Event"
)
_PURE_GLOBAL = re.compile(
    r"Object\.(freeze|keys|values|entries)|Math\.\w+|JSON\.stringify|Date\.now|Symbol(\.for)?"
    r"|String|Number|Boolean|Date|Error|(Weak)?(Set|Map)"
)
# Loading one of these does nothing that a story could show.
KNOWN_PACKAGE = re.compile(
    r"(react|react-dom|preact|vue|solid-js|lit|clsx|classnames|class-variance-authority|tailwind-variants|styled-components"
    r"|react-intl|storybook|@storybook|@emotion|@mui|@wordpress/element)(/.*)?"
)
# They build a value from their arguments, and call none of them.
_PURE_HELPER = re.compile(
    r"forwardRef|memo|lazy|create(Context|Element|Ref)|cva|tv|clsx|cx|classNames|fn|action|styled|css|html|keyframes"
    r"|define(Component|AsyncComponent|Messages)|injectIntl|withTheme|withStyles"
)
_STORY_FACTORIES = frozenset({"meta", "story", "extend", "type", "test"})


@define
class Loading:
    """`depths` holds, by offset, each identifier that is evaluated and how many reads deep it is followed."""

    is_effect: bool = False
    chooses: bool = False
    depths: dict[int, int] = Factory(dict)


def is_solid(module: Module, value: Node | None) -> bool:
    value = nodes.unwrap(value)
    return value is not None and (value.type in _SOLID or _is_pure_call(module, value))


def read_loading(module: Module, code: Node, depth: int = 0) -> Loading:
    found = Loading()
    pending: list[tuple[Node | None, int]] = [(code, depth)]
    while pending:
        node, depth = pending.pop()
        node = nodes.unwrap(node)
        if node is None or (kind := node.type) in _INERT:
            found.is_effect |= node is not None and node.type == "method_definition" and _is_keyed_by_code(node)
        elif kind in ("identifier", "shorthand_property_identifier"):
            found.depths[node.start_byte] = depth
            found.is_effect |= not _is_ready(module, node)
        elif kind == "member_expression":
            pending.append((field(node, "object"), depth + 1))
        elif kind == "subscript_expression":
            if not is_a(field(node, "index"), "string", "number"):
                found.chooses = True
                found.is_effect |= depth > 0
            pending += [(field(node, "object"), depth + 1), (field(node, "index"), 0)]
        elif kind in ("call_expression", "new_expression"):
            found.is_effect |= not _is_pure_call(module, node)
            reads = int(nodes.called_name(node) in ("keys", "values", "entries") or kind == "new_expression")
            pending.append((field(node, "function") or field(node, "constructor"), 0))
            pending += [(argument, reads) for argument in parts(field(node, "arguments"))]
        elif kind == "spread_element":
            # An object takes any value to spread, but a list needs one that can be iterated.
            pending.append((nodes.first_part(node), 0 if is_a(node.parent, "object") else 2))
        elif kind in ("ternary_expression", "binary_expression"):
            found.chooses |= kind == "ternary_expression" or text(field(node, "operator")) in ("&&", "||", "??")
            pending += [(child, depth) for child in node.named_children]
        elif kind in _ACTIONS or (kind == "unary_expression" and text(field(node, "operator")) == "delete"):
            found.is_effect = True
        elif kind != "public_field_definition" or nodes.has_keyword(node, "static") or field(node, "decorator"):
            children = node.named_children
            if kind.startswith("jsx_") and is_a(name := field(node, "name"), "identifier") and text(name)[0].islower():
                children = children[1:]
            elif kind == "enum_declaration":
                children = [value for member in parts(field(node, "body")) if (value := field(member, "value"))]
            pending += [(child, int(kind == "extends_clause")) for child in children]
    return found


def _is_keyed_by_code(method: Node) -> bool:
    return is_a(nodes.first_part(field(method, "name")), "call_expression")


def _is_ready(module: Module, node: Node) -> bool:
    """False for a name that is not defined by the time it is read."""
    name = text(node)
    binding = module.bindings.get(name)
    if binding is None:
        return name in module.imports or _GLOBAL.fullmatch(name) is not None
    return binding.declaration.type in DEFERRED or binding.declaration.end_byte <= node.start_byte


def _is_pure_call(module: Module, call: Node) -> bool:
    if call.type not in ("call_expression", "new_expression"):
        return False
    callee = nodes.unwrap(field(call, "function") or field(call, "constructor"))
    method = text(field(callee, "property"))
    if text(callee) == "Object.assign":
        return is_a(nodes.first_argument(call), "object", "arrow_function", "function_expression")
    if text(callee) == "import.meta.glob" or method == "bind":
        return True
    if method in _STORY_FACTORIES and re.search(rb"\.\s*meta\s*\(", module.source):
        return True
    # What `styled(Button).attrs(...)` does is decided by the name that the chain starts with.
    while is_a(inner := field(callee, "object") or callee, "call_expression"):
        callee = field(inner, "function")
    names = nodes.dotted_name(callee)
    if not names or names[0] in module.bindings:
        return False
    origin = module.imports.get(names[0])
    if origin is None:
        return callee == (field(call, "function") or field(call, "constructor")) and bool(
            _PURE_GLOBAL.fullmatch(".".join(names))
        )
    is_helper = any(map(_PURE_HELPER.fullmatch, (origin.name, *names[:2])))
    return is_helper and KNOWN_PACKAGE.fullmatch(origin.specifier) is not None
