"""What a story's annotations come to, once spreads, constants, templates and `extend` are followed."""

from attrs import Factory, frozen
from tree_sitter import Node

from storyd.analysis.evaluation.factories import is_factory_call
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.js.nodes import field, is_a

# Factory stories keep their annotations under these keys.
_FACTORY_VIEWS = ("input", "composed")
_MAX_DEPTH = 24


@frozen
class Fields:
    """An object's members in order. A spread that cannot be followed stays, under a key that starts with "..."."""

    members: dict[str, "Node | Fields"] = Factory(dict)

    @property
    def is_complete(self) -> bool:
        return not any(key.startswith("...") for key in self.members)

    def merged(self, later: "Fields") -> "Fields":
        return _combined([*self.members.items(), *later.members.items()])


def _combined(members: "list[tuple[str, Node | Fields]]") -> Fields:
    combined: dict[str, Node | Fields] = {}
    follows_spread = False
    for key, value in members:
        follows_spread = follows_spread or key.startswith("...")
        if follows_spread:
            # A key must move behind an unread spread to keep winning over it.
            combined.pop(key, None)
        combined[key] = value
    return Fields(combined)


class StoryValues:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._known: dict[Node, Fields | None] = {}
        self._depth = 0

    def fields(self, value: "Node | Fields | None") -> Fields | None:
        """The members of an object, a story or a meta. None if the value is something else, or computed."""
        if not isinstance(value, Node):
            return value
        if value not in self._known and self._depth < _MAX_DEPTH:
            self._known[value] = None  # What a circular definition sees.
            self._depth += 1
            self._known[value] = self._fields(nodes.unwrap(value))
            self._depth -= 1
        return self._known.get(value)

    def named(self, name: str) -> Fields | None:
        binding = self._module.bindings.get(name)
        if len(self._module.modifications.get(name, ())) > len(self._module.assignments.get(name, ())):
            return None
        found = self.fields(binding.value) if binding else None
        assigned = {item.key: item.value for item in self._module.assignments.get(name, ())}
        return found.merged(Fields(dict(assigned))) if found and assigned else found

    def args(self, annotations: Fields) -> Fields:
        value = annotations.members.get("args")
        found = self.fields(value)
        return found or Fields({f"...{nodes.text(value)}": value} if isinstance(value, Node) else {})

    def member(self, node: Node | None) -> "Node | Fields | None":
        """The value behind `a.b.c`."""
        owner, key = self.fields(field(node, "object")), nodes.text(field(node, "property"))
        if owner is not None and key in _FACTORY_VIEWS and key not in owner.members:
            return owner
        if owner is None or not owner.is_complete:
            return None
        return owner.members.get(key, Fields() if key == "args" else None)

    def _fields(self, node: Node | None) -> Fields | None:
        if node is None:
            return None
        if node.type in nodes.FUNCTIONS:
            return Fields({"render": node})
        if name := nodes.identifier(node):
            return self.named(name)
        if node.type == "member_expression":
            return self.fields(self.member(node))
        if node.type == "object":
            return self._literal(node)
        if nodes.called_name(node) == "bind" and (template := nodes.receiver(node)) is not None:
            return Fields({"render": template})
        if not (is_factory_call(node) or nodes.called_name(node) == "meta"):
            return None
        own = self.fields(nodes.first_argument(node)) if nodes.arguments(node) else Fields()
        if own is None or nodes.called_name(node) != "extend":
            return own
        base = self.fields(nodes.receiver(node))
        return base and base.merged(own).merged(Fields({"args": self.args(base).merged(self.args(own))}))

    def _literal(self, literal: Node) -> Fields:
        members: list[tuple[str, Node | Fields]] = []
        for key, value in nodes.members(literal):
            if key is not None:
                members.append((key, value))
            elif is_a(value, "spread_element") and (source := nodes.first_part(value)) is not None:
                members += (self.fields(source) or Fields({nodes.text(value): source})).members.items()
            else:
                return Fields({f"...{nodes.text(literal)}": literal})
        return _combined(members)


def documented(module: Module, annotations: Node | None, subject: str) -> str:
    """`parameters.docs.description.story`, or `.component`, where it is a plain string."""
    values = StoryValues(module)
    found: Node | Fields | None = annotations
    for step in ("parameters", "docs", "description", subject):
        found = (values.fields(found) or Fields()).members.get(step)
    literal = module.value_of(found) if isinstance(found, Node) else None
    is_plain = is_a(literal, "string", "template_string") and not any(
        part.type == "template_substitution" for part in nodes.parts(literal)
    )
    return nodes.unescape(nodes.text(literal)[1:-1]).strip() if is_plain else ""
