"""What a piece of top-level code does while its file loads."""

import re
from typing import NamedTuple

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
# Iterating reads a value's iterator, and then that one's `next`.
_ITERATION_DEPTH = 2
_STORY_FACTORIES = frozenset({"meta", "story", "extend", "type", "test"})


@define
class Loading:
    """What some code does as its file loads. `depths` has each evaluated name's offset, and how deep it is read."""

    is_effect: bool = False
    chooses: bool = False
    depths: dict[int, int] = Factory(dict)


def is_solid(module: Module, value: Node | None) -> bool:
    value = nodes.unwrap(value)
    return value is not None and (value.type in _SOLID or _is_pure_call(module, value))


def read_loading(module: Module, code: Node, depth: int = 0) -> Loading:
    """Works out what `code` evaluates while its file loads. `depth` says how many reads deep its value is followed."""
    return _LoadingReader(module).read(code, depth)


class _Evaluated(NamedTuple):
    """An expression, and how many reads deep its value is followed."""

    node: Node | None
    depth: int = 0


class _LoadingReader:
    """Each method notes what one kind of node does, and gives the parts of it that are evaluated in turn."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._found = Loading()

    def read(self, code: Node, depth: int) -> Loading:
        pending = [_Evaluated(code, depth)]
        while pending:
            wrapped, depth = pending.pop()
            if (node := nodes.unwrap(wrapped)) is not None:
                pending += self._visit(node, depth)
        return self._found

    def _visit(self, node: Node, depth: int) -> list[_Evaluated]:
        kind = node.type
        if kind in _INERT:
            self._found.is_effect |= kind == "method_definition" and _is_keyed_by_code(node)
            return []
        if kind in ("identifier", "shorthand_property_identifier"):
            self._found.depths[node.start_byte] = depth
            self._found.is_effect |= not _is_ready(self._module, node)
            return []
        if kind == "member_expression":
            return [_Evaluated(field(node, "object"), depth + 1)]
        if kind == "subscript_expression":
            return self._subscript(node, depth)
        if kind in ("call_expression", "new_expression"):
            return self._call(node)
        if kind in ("ternary_expression", "binary_expression"):
            return self._operation(node, depth)
        if kind in _ACTIONS or (kind == "unary_expression" and text(field(node, "operator")) == "delete"):
            self._found.is_effect = True
            return []
        return _evaluated_parts(node)

    def _subscript(self, node: Node, depth: int) -> list[_Evaluated]:
        if not is_a(field(node, "index"), "string", "number"):
            self._found.chooses = True
            self._found.is_effect |= depth > 0
        return [_Evaluated(field(node, "object"), depth + 1), _Evaluated(field(node, "index"))]

    def _call(self, node: Node) -> list[_Evaluated]:
        self._found.is_effect |= not _is_pure_call(self._module, node)
        reads_arguments = node.type == "new_expression" or nodes.called_name(node) in ("keys", "values", "entries")
        depth = 1 if reads_arguments else 0
        return [_Evaluated(_callee(node)), *(_Evaluated(item, depth) for item in parts(field(node, "arguments")))]

    def _operation(self, node: Node, depth: int) -> list[_Evaluated]:
        if node.type == "ternary_expression" or text(field(node, "operator")) in ("&&", "||", "??"):
            self._found.chooses = True
        return [_Evaluated(child, depth) for child in node.named_children]


def _evaluated_parts(node: Node) -> list[_Evaluated]:
    """Gives the parts that run with a node which does nothing by itself."""
    kind, children = node.type, node.named_children
    if kind == "spread_element":
        # An object takes any value to spread, but a list needs one that can be iterated.
        return [_Evaluated(nodes.first_part(node), 0 if is_a(node.parent, "object") else _ITERATION_DEPTH)]
    if kind == "extends_clause":
        return [_Evaluated(child, depth=1) for child in children]
    if kind == "enum_declaration":
        return [_Evaluated(field(member, "value")) for member in parts(field(node, "body"))]
    if kind == "public_field_definition" and not nodes.has_keyword(node, "static") and not field(node, "decorator"):
        return []
    if kind.startswith("jsx_") and is_a(name := field(node, "name"), "identifier") and text(name)[0].islower():
        # A lower-case tag is no variable.
        children = children[1:]
    return [_Evaluated(child) for child in children]


def _callee(call: Node) -> Node | None:
    return field(call, "function") or field(call, "constructor")


def _is_keyed_by_code(method: Node) -> bool:
    return is_a(nodes.first_part(field(method, "name")), "call_expression")


def _is_ready(module: Module, node: Node) -> bool:
    """Tells whether a name is defined by the time it is read."""
    name = text(node)
    binding = module.bindings.get(name)
    if binding is None:
        return name in module.imports or _GLOBAL.fullmatch(name) is not None
    return binding.declaration.type in DEFERRED or binding.declaration.end_byte <= node.start_byte


def _is_pure_call(module: Module, call: Node) -> bool:
    if call.type not in ("call_expression", "new_expression"):
        return False
    callee = nodes.unwrap(_callee(call))
    method = text(field(callee, "property"))
    if text(callee) == "Object.assign":
        return is_a(nodes.first_argument(call), "object", "arrow_function", "function_expression")
    if text(callee) == "import.meta.glob" or method == "bind":
        return True
    if method in _STORY_FACTORIES and re.search(rb"\.\s*meta\s*\(", module.source):
        return True
    return _starts_with_pure_function(module, call)


def _starts_with_pure_function(module: Module, call: Node) -> bool:
    """Judges a chain of calls, such as `styled(Button).attrs(...)`, by the name that it starts with."""
    callee = nodes.unwrap(_callee(call))
    while is_a(inner := field(callee, "object") or callee, "call_expression"):
        callee = field(inner, "function")
    names = nodes.dotted_name(callee)
    if not names or names[0] in module.bindings:
        return False
    origin = module.imports.get(names[0])
    if origin is None:
        return callee == _callee(call) and _PURE_GLOBAL.fullmatch(".".join(names)) is not None
    is_helper = any(map(_PURE_HELPER.fullmatch, (origin.name, *names[:2])))
    return is_helper and KNOWN_PACKAGE.fullmatch(origin.specifier) is not None
