"""A compiled page as the JSON that a browser draws.

A node's `options` are plain data. What JSON cannot hold is listed in `fills`, each with its place in the options,
so that nothing a spec says can be taken for one.
"""

from collections.abc import Iterable
from typing import NotRequired, TypedDict

from storyd.analysis.json_text import JsonPath, pointer
from storyd.analysis.spec.envelope import SKETCH_HEIGHT
from storyd.analysis.spec.fit import Fitter
from storyd.analysis.spec.issues import Issue
from storyd.analysis.spec.nodes import Budget, Child, Node, Page, PageLink, Slot
from storyd.analysis.spec.shapes import ANYTHING, Record, Shape

# These spoil one node. With any other error the page is unsafe, or is not all there.
_LOCAL_ERRORS = frozenset(
    {"option-unknown", "option-invalid", "option-missing", "children-invalid", "slot-unknown"}
    | {"type-unknown", "type-ambiguous", "story-unknown", "fixture-unknown", "page-unknown"}
)


class Fill(TypedDict):
    """What the browser puts `at` a place in the options: a no-op, a handler that goes to a `page`, or `children`."""

    at: list[str | int]
    noOp: NotRequired[bool]
    page: NotRequired[str]
    children: NotRequired[list["DrawnNode | str"]]
    isList: NotRequired[bool]


class DrawnNode(TypedDict):
    id: NotRequired[str]
    path: str
    kind: str
    name: str
    options: dict[str, object]
    fills: list[Fill]


class DrawnPage(TypedDict):
    id: str
    path: str
    title: str
    globals: dict[str, object]
    width: int | None
    padding: bool
    tree: list[DrawnNode | str]


def can_be_drawn(issues: Iterable[Issue]) -> bool:
    return all(issue.severity != "error" or issue.code in _LOCAL_ERRORS for issue in issues)


class PageCompiler:
    def __init__(self, fitter: Fitter) -> None:
        self.component_names: set[str] = set()
        self._fitter = fitter
        self._budget = Budget()

    def compile(self, page: Page) -> DrawnPage:
        """Gives the JSON of a page. Raises a SourceError if it is too large."""
        return DrawnPage(
            id=page.id,
            path=pointer(page.path),
            title=page.title,
            globals=page.globals,
            width=page.width,
            padding=page.padding,
            tree=list(map(self._child, page.tree)),
        )

    def _child(self, node: Child) -> DrawnNode | str:
        if isinstance(node, str):
            return node
        assert isinstance(node, Node)
        kind = node.block.kind if node.block else "unknown"
        fills: list[Fill] = []
        if kind == "component":
            self.component_names.add(node.name)
        options = self._members(node.props, node.variant, (), fills)
        if kind == "sketch":
            options = {"height": SKETCH_HEIGHT, **options}
        drawn = DrawnNode(path=pointer(node.path), kind=kind, name=node.name, options=options, fills=fills)
        return drawn if node.id is None else {"id": node.id, **drawn}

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
