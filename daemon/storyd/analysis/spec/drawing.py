"""A compiled page as the JSON that a browser draws.

A node's `options` are plain data. What JSON cannot hold is listed in `fills`, each with its place in the options,
so that nothing a spec says can be taken for one.
"""

from collections.abc import Iterable
from typing import Any, NotRequired, TypedDict

import attrs

from storyd.analysis.json_text import JsonPath, pointer
from storyd.analysis.spec import syntax
from storyd.analysis.spec.check import Checked
from storyd.analysis.spec.envelope import SKETCH_HEIGHT
from storyd.analysis.spec.fit import Fitter
from storyd.analysis.spec.issues import Issue
from storyd.analysis.spec.nodes import Binding, Budget, Child, Declaration, Expression, Node, Page, PageLink, Part, Slot
from storyd.analysis.spec.options import rule_lists
from storyd.analysis.spec.shapes import ANYTHING, Record, Shape

# These spoil one node. With any other error the page is unsafe, or is not all there.
_LOCAL_ERRORS = frozenset(
    {"option-unknown", "option-invalid", "option-missing", "children-invalid", "slot-unknown"}
    | {"type-unknown", "type-ambiguous", "story-unknown", "fixture-unknown", "page-unknown"}
)
_CAMEL_CASE = {"is_optional": "isOptional"}
_LARGEST_EXACT_NUMBER = 2**53

# A record of syntax.py, with its class's name as its `kind`. adapters/web/terms.d.ts lists them.
DrawnTerm = dict[str, object]


class Fill(TypedDict):
    """What the browser puts `at` a place in the options: a no-op, a handler that goes to a `page`, or `children`.

    If it `isComputed`, the one child is an expression, and its value goes there.
    """

    at: list[str | int]
    noOp: NotRequired[bool]
    page: NotRequired[str]
    children: NotRequired[list["DrawnNode | str"]]
    isList: NotRequired[bool]
    isComputed: NotRequired[bool]


class DrawnNode(TypedDict):
    """A node, or an expression. That has its text as its `name`, a `term`, and a fill for each name such as `$row`."""

    id: NotRequired[str]
    path: str
    kind: str
    name: str
    options: dict[str, object]
    fills: list[Fill]
    term: NotRequired[DrawnTerm | None]
    type: NotRequired["DrawnNode"]
    key: NotRequired["DrawnNode"]
    spread: NotRequired["DrawnNode"]


class DrawnDeclaration(TypedDict):
    """Its value is its one option, `value`."""

    pattern: DrawnTerm | None
    setter: str | None
    options: dict[str, object]
    fills: list[Fill]


class DrawnPart(TypedDict):
    path: str
    params: DrawnTerm | None
    locals: list[DrawnDeclaration]
    tree: list[DrawnNode | str]


class Load(TypedDict):
    """A component, or a story with its options, that the browser must have before it draws."""

    kind: str
    name: str
    options: dict[str, object]


class DrawnPage(TypedDict):
    """It holds all the data and parts that it uses, and the `rules` if it computes anything."""

    id: str
    path: str
    title: str
    globals: dict[str, object]
    width: int | None
    padding: bool
    tree: list[DrawnNode | str]
    loads: list[Load]
    locals: NotRequired[list[DrawnDeclaration]]
    data: NotRequired[list[DrawnDeclaration]]
    parts: NotRequired[dict[str, DrawnPart]]
    rules: NotRequired[dict[str, list[str]]]


def can_be_drawn(issues: Iterable[Issue]) -> bool:
    return all(issue.severity != "error" or issue.code in _LOCAL_ERRORS for issue in issues)


def drawn_term(tree: Any) -> Any:
    """Gives a term, a pattern or a statement as JSON."""
    if isinstance(tree, tuple):
        return list(map(drawn_term, tree))
    if isinstance(tree, syntax.Name):
        return {"kind": "Hole" if tree.name.startswith("$") else "Name", "name": tree.name}
    if isinstance(tree, syntax.Constant) and isinstance(tree.value, int) and tree.value > _LARGEST_EXACT_NUMBER:
        return {"kind": "Constant", "value": float(tree.value)}
    if not attrs.has(type(tree)):
        return tree
    fields = attrs.asdict(tree, recurse=False)
    return {"kind": type(tree).__name__} | {_CAMEL_CASE.get(key, key): drawn_term(item) for key, item in fields.items()}


def _implied(node: Node, term: syntax.Term) -> DrawnNode:
    """Gives an expression for what a node says without one."""
    return DrawnNode(path=pointer(node.path), kind="expression", name="", options={}, fills=[], term=drawn_term(term))


def _named(name: str) -> syntax.Term:
    holder, dot, key = name.rpartition(".")
    return syntax.Member(_named(holder), syntax.Constant(key)) if dot else syntax.Name(name, 0)


class PageCompiler:
    def __init__(self, checked: Checked, fitter: Fitter, remote_origins: Iterable[str]) -> None:
        self._checked = checked
        self._fitter = fitter
        self._remote_origins = remote_origins
        self._budget = Budget()
        self._declared_by = {
            name.name: index
            for index, declaration in enumerate(checked.data)
            for name in syntax.bound_names(declaration.binding.pattern)
        }
        # For the page in hand: what it loads, and the names of the data and parts that are still to be compiled.
        self._loads: dict[str, Load] = {}
        self._wanted: list[str] = []

    def compile(self, page: Page) -> DrawnPage:
        """Gives the JSON of a page. Raises a SourceError if it is too large."""
        self._loads = {}
        drawn = DrawnPage(
            id=page.id,
            path=pointer(page.path),
            title=page.title,
            globals=page.globals,
            width=page.width,
            padding=page.padding,
            tree=list(map(self._child, page.tree)),
            loads=[],
        )
        if self._checked.is_computed:
            drawn["locals"] = list(map(self._declaration, page.locals))
            drawn["data"], drawn["parts"] = self._shared()
            drawn["rules"] = rule_lists(self._remote_origins) | {"pages": [page.id for page in self._checked.pages]}
        drawn["loads"] = list(self._loads.values())
        return drawn

    def _shared(self) -> tuple[list[DrawnDeclaration], dict[str, DrawnPart]]:
        data: dict[int, DrawnDeclaration] = {}
        parts: dict[str, DrawnPart] = {}
        while self._wanted:
            name = self._wanted.pop()
            if name in self._checked.parts and name not in parts:
                parts[name] = self._part(self._checked.parts[name])
            elif (index := self._declared_by.get(name)) is not None and index not in data:
                data[index] = self._declaration(self._checked.data[index])
        return [data[index] for index in sorted(data)], parts

    def _part(self, part: Part) -> DrawnPart:
        return DrawnPart(
            path=pointer(part.path),
            params=self._pattern(part.params) if part.params else None,
            locals=list(map(self._declaration, part.locals)),
            tree=list(map(self._child, part.tree)),
        )

    def _declaration(self, declaration: Declaration) -> DrawnDeclaration:
        fills: list[Fill] = []
        options = self._members({"value": declaration.value}, None, (), fills)
        pattern = self._pattern(declaration.binding)
        return DrawnDeclaration(pattern=pattern, setter=declaration.setter, options=options, fills=fills)

    def _pattern(self, binding: Binding) -> DrawnTerm | None:
        self._note_uses(binding)
        pattern: DrawnTerm | None = drawn_term(binding.pattern)
        return pattern

    def _note_uses(self, source: Binding | Expression) -> None:
        self._budget.spend("", source.text)
        for reference in source.references:
            if reference.kind == "component":
                self._loads[reference.name] = Load(kind="component", name=reference.name, options={})
            elif reference.kind in ("data", "part"):
                self._wanted.append(reference.name)

    def _expression(self, expression: Expression) -> DrawnNode:
        self._note_uses(expression)
        holes = [Fill(at=[name], children=list(map(self._child, held))) for name, held in expression.holes.items()]
        path, term = pointer(expression.path), drawn_term(expression.tree)
        return DrawnNode(path=path, kind="expression", name=expression.text, options={}, fills=holes, term=term)

    def _child(self, node: Child) -> DrawnNode | str:
        if isinstance(node, str):
            return node
        if isinstance(node, Expression):
            return self._expression(node)
        kind = node.block.kind if node.block else "unknown"
        drawn = DrawnNode(path=pointer(node.path), kind=kind, name=node.name, options={}, fills=[])
        if kind in ("component", "story"):
            identity, options = (node.name, {}) if kind == "component" else (drawn["path"], drawn["options"])
            self._loads[identity] = Load(kind=kind, name=node.name, options=options)
        elif kind in ("part", "local"):
            self._wanted.append(node.name.partition(".")[0])
            drawn["type"] = _implied(node, _named(node.name))
        elif kind == "sketch":
            drawn["options"]["height"] = SKETCH_HEIGHT
        drawn["options"].update(self._members(node.props, node.variant, (), drawn["fills"]))
        if isinstance(node.key, Expression):
            drawn["key"] = self._expression(node.key)
        elif node.key is not None:
            drawn["key"] = _implied(node, syntax.Constant(node.key))
        if node.spread is not None:
            drawn["spread"] = self._expression(node.spread)
        if node.id is not None:
            drawn["id"] = node.id
        return drawn

    def _members(
        self, given: dict[str, object], record: Record | None, at: JsonPath, fills: list[Fill]
    ) -> dict[str, object]:
        record = record or Record()
        fills += [{"at": [*at, key], "noOp": True} for key in record.no_ops(given)]
        return {
            key: self._value(item, record.shape_of(key) or ANYTHING, (*at, key), fills) for key, item in given.items()
        }

    def _value(self, value: object, shape: Shape, at: JsonPath, fills: list[Fill]) -> object:
        key = at[-1] if isinstance(at[-1], str) else ""
        self._budget.spend(key, value)
        if isinstance(value, Slot):
            # A single child goes bare, as in JSX, unless only a list will do.
            is_list = len(value.children) != 1 or isinstance(self._fitter.arranged(value, shape), list)
            fills.append({"at": list(at), "children": list(map(self._child, value.children)), "isList": is_list})
            return None
        if isinstance(value, Expression):
            fills.append({"at": list(at), "children": [self._expression(value)], "isComputed": True})
            return None
        if isinstance(value, PageLink):
            if shape.calls_link(key):
                fills.append({"at": list(at), "page": value.page})
            return f"#{value.page}"
        if isinstance(value, list):
            array = self._fitter.best_array(value, shape)[0]
            return [
                self._value(item, (array and array.item(index)) or ANYTHING, (*at, index), fills)
                for index, item in enumerate(value)
            ]
        if isinstance(value, dict):
            # A style holds no callbacks, so its many keys need no look.
            record = self._fitter.best_record(value, shape.records)[0] if shape.records else None
            return self._members(value, record, at, fills)
        return value
