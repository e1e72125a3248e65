"""Follows the props through a component's code: which defaults it gives them, and which elements it hands them to."""

import re
from collections.abc import Iterator

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.components.defaults import constant_default, default_of
from storyd.analysis.evaluation.evaluate import expression_at, record
from storyd.analysis.evaluation.values import File, literal_code
from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.js.scopes import declared_names

_OF_CLASS = "this.props"
_VARIABLES = ("lexical_declaration", "variable_declaration")
_TAGS = ("jsx_opening_element", "jsx_self_closing_element")
# A function that is given the props gives them back if its name, or that of its result, says so.
_GIVES_PROPS = re.compile(r"props|merge|default|assign", re.I)

# The code of each prop's default. None stands for one that is set, but whose value cannot be told.
Defaults = dict[str, str | None]


@frozen
class Handover:
    """An element that the props are spread into. `element` is its dotted name.

    It is not given the props in `withheld`, and `fallbacks` are what it gets for those that the user left out.
    """

    element: tuple[str, ...]
    withheld: frozenset[str]
    fallbacks: Defaults


@frozen
class _Holder:
    """An object that holds the props, except those in `withheld`."""

    withheld: frozenset[str] = frozenset()


class PropsFlow:
    """`defaults` has those of destructuring and of merging, and `names` has every destructured prop."""

    def __init__(self, file: File, component: Node) -> None:
        self.defaults: Defaults = {}
        self.names: list[str] = []
        self._file = file
        self._holders: dict[str, _Holder] = {}
        self._props_by_local: dict[str, str] = {}
        self._constants: dict[str, Node] = {}
        self._function: Node | None = component
        if component.type in nodes.CLASSES:
            members = parts(field(component, "body"))
            self._function = next((member for member in members if text(field(member, "name")) == "render"), None)
            self._holders[_OF_CLASS] = _Holder()
        elif parameters := nodes.parameters(component):
            self._bind(parameters[0], _Holder())
        for statement in parts(field(self._function, "body")):
            for declarator in parts(statement) if statement.type in _VARIABLES else ():
                self._declare(field(declarator, "name"), nodes.unwrap(field(declarator, "value")))

    def _declare(self, pattern: Node | None, value: Node | None) -> None:
        if pattern is None or value is None:
            return
        if pattern.type == "array_pattern":
            # As in `const [merged, ref] = useContextProps(props, ref)`.
            pattern = nodes.first_part(pattern) or pattern
        is_hook = (nodes.called_name(value) or "").startswith("use") and pattern.type == "object_pattern"
        is_named_so = pattern.type == "identifier" and _GIVES_PROPS.search(text(pattern)) is not None
        if holder := self._holder(value, self.defaults, trusts_call=is_hook or is_named_so):
            self._bind(pattern, holder)
        elif pattern.type == "identifier":
            self._constants[text(pattern)] = value

    def _bind(self, pattern: Node, holder: _Holder) -> None:
        if pattern.type == "identifier":
            self._holders[text(pattern)] = holder
        withheld = set(holder.withheld)
        for item in parts(pattern) if pattern.type == "object_pattern" else ():
            if item.type == "rest_pattern":
                self._holders[text(nodes.first_part(item))] = _Holder(frozenset(withheld))
            elif key := nodes.key_name(field(item, "key") or field(item, "left") or item):
                withheld.add(key)
                self._bind_prop(key, field(item, "value") or item)

    def _bind_prop(self, key: str, target: Node) -> None:
        self.names.append(key)
        self._props_by_local[text(field(target, "left") or target)] = key
        given = field(target, "right")
        if given is not None and text(given) != "undefined":
            self.defaults.setdefault(key, default_of(expression_at(self._file, given)))

    def _holder(self, value: Node | None, defaults: Defaults, *, trusts_call: bool = False) -> _Holder | None:
        """Finds the props in a value. If it merges them over an object, that object's members go into `defaults`."""
        value = nodes.unwrap(value)
        if value is None:
            return None
        if value.type == "object":
            return self._merged(parts(value), defaults)
        if value.type == "call_expression":
            gives_props = trusts_call or _GIVES_PROPS.search(nodes.called_name(value) or "")
            return self._merged(nodes.arguments(value), defaults) if gives_props else None
        return self._holders.get(text(value))

    def _merged(self, layers: list[Node], defaults: Defaults) -> _Holder | None:
        """Reads the members of an object or the arguments of a merge, of which the later win."""
        beneath: Defaults = {}
        for layer in layers:
            if layer.type in ("pair", "shorthand_property_identifier"):
                beneath[nodes.key_name(field(layer, "key") or layer) or ""] = self._constant(field(layer, "value"))
                continue
            source = nodes.first_part(layer) if layer.type == "spread_element" else layer
            if holder := self._holder(source, defaults):
                defaults |= {key: beneath[key] for key in beneath.keys() - defaults.keys() - holder.withheld}
                return holder
            beneath |= self._members(source)
        return None

    def _constant(self, node: Node | None) -> str | None:
        return constant_default(expression_at(self._file, node)) if node else None

    def _members(self, node: Node | None) -> Defaults:
        members = record(expression_at(self._file, node)).named if node else {}
        return {key: constant_default(value) for key, value in members.items()}

    def handovers(self) -> Iterator[Handover]:
        """Finds each element that the props are spread into."""
        return filter(None, map(self._handover, self._tags()))

    def receivers(self) -> Iterator[tuple[str, ...]]:
        """Names the elements that the props are spread into, without working out what else they are given."""
        for tag in self._tags():
            spreads = (item for item in tag.children_by_field_name("attribute") if item.type != "jsx_attribute")
            if any(self._holder(nodes.first_part(nodes.first_part(spread)), Defaults()) for spread in spreads):
                yield tuple(text(field(tag, "name")).split("."))

    def _tags(self) -> Iterator[Node]:
        pending = [body] if (body := field(self._function, "body")) else []
        while pending:
            node = pending.pop()
            # An inner function may have `props` of its own.
            if node.type in nodes.FUNCTIONS and declared_names(node) & self._holders.keys():
                continue
            if node.type in _TAGS:
                yield node
            pending += node.named_children

    def _handover(self, tag: Node) -> Handover | None:
        holder: _Holder | None = None
        fallbacks: Defaults = {}
        passed: set[str] = set()
        for attribute in tag.children_by_field_name("attribute"):
            if attribute.type == "jsx_attribute":
                name = text(nodes.first_part(attribute))
                if self._is_prop(_attribute_value(attribute), name):
                    passed.add(name)
                else:
                    fallbacks[name] = self._attribute_default(attribute, name, is_final=holder is not None)
                continue
            source, merged = nodes.first_part(nodes.first_part(attribute)), Defaults()
            if found := self._holder(source, merged):
                # What the spread cannot replace is fixed, and so no default.
                holder, fallbacks = found, fallbacks | merged | self._fixed(fallbacks, found, tag)
            else:
                fallbacks |= self._members(source) if holder is None else dict.fromkeys(self._members(source))
        if holder is None:
            return None
        return Handover(tuple(text(field(tag, "name")).split(".")), holder.withheld - passed, fallbacks)

    def _fixed(self, fallbacks: Defaults, holder: _Holder, tag: Node) -> Defaults:
        """Picks the attributes that neither the spread of `holder` nor the prop of their own name can change."""
        attributes = {text(nodes.first_part(item)): item for item in tag.children_by_field_name("attribute")}
        withheld = fallbacks.keys() & holder.withheld
        return {name: None for name in withheld if not self._fallback(_attribute_value(attributes.get(name)), name)}

    def _attribute_default(self, attribute: Node, name: str, *, is_final: bool) -> str | None:
        """Gives what an attribute comes to without its prop. One that `is_final` follows the spread of the props."""
        value = _attribute_value(attribute)
        if fallback := self._fallback(value, name):
            return self._constant(fallback)
        if is_final:
            return None
        if value is None:
            return "true"
        is_jsx_text = value.parent == attribute and value.type == "string"
        return literal_code(text(value)[1:-1]) if is_jsx_text else self._constant(value)

    def _is_prop(self, value: Node | None, name: str) -> bool:
        owner, _, key = text(value).rpartition(".")
        return (owner in self._holders and key == name) if owner else self._props_by_local.get(key) == name

    def _fallback(self, value: Node | None, name: str) -> Node | None:
        """Finds the `2` of `gap ?? 2`, where `gap` is the prop `name`."""
        value = self._constants.get(nodes.identifier(value) or "", value)
        is_fallback = is_a(value, "binary_expression") and text(field(value, "operator")) in ("??", "||")
        return field(value, "right") if is_fallback and self._is_prop(field(value, "left"), name) else None


def _attribute_value(attribute: Node | None) -> Node | None:
    value = next(iter(parts(attribute)[1:]), None)
    return nodes.unwrap(nodes.first_part(value)) if is_a(value, "jsx_expression") else value
