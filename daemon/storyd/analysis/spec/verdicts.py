"""Turns the compiler's errors in a printed spec into issues of the spec."""

import re
from collections.abc import Iterator
from typing import Any

from attrs import evolve, frozen

from storyd.analysis.diagnostics import TypeComplaint
from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.check import Checked
from storyd.analysis.spec.issues import Issue, quote
from storyd.analysis.spec.nodes import Node
from storyd.analysis.spec.parsing import parse_parameter
from storyd.analysis.spec.props import describe_shapes
from storyd.analysis.spec.shapes import Shape
from storyd.analysis.wording import shortened

# The compiler's codes.
_UNTYPED = frozenset({7005, 7006, 7010, 7011, 7019, 7022, 7023, 7024, 7031, 7034})
_NO_MODULE = frozenset({2305, 2306, 2307, 2614, 2724, 7016})
_NO_NAME = frozenset({2304, 2552})
_NO_REACT = frozenset({2875, 7026})

_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
_LONGEST_LINE = 240
_WIDENED = re.compile(
    r"""[Tt]ype '(?:string|number)' (?:can't be used to index|is not assignable to [a-z ]*type '["\dA-Z])"""
)
_GIVEN = re.compile(r"Type '(.+?)' is not assignable to type '.*'\.(?: Did you mean .*)?")
_NARROW = " Give the data or the state that it comes from a type, or write `as const` after a constant."
_EMPTY_AT_FIRST = re.compile(r"type '(?:never|SetStateAction<(?:null|undefined|never\[\])>)'\.$")
_OF_ANY_TAG = "IntrinsicAttributes & "
_INDEXED_BY_ANY = "expression of type 'any' can't be used to index"
_LACKS_PROPS = re.compile(r"\bis missing (?:in type|the following)")


@frozen
class PlacedComplaint:
    """`path` may go deeper than the spec does, as into a fixture. `offset` counts characters of the text there."""

    complaint: TypeComplaint
    path: JsonPath
    offset: int | None


def type_issues(spec: object, checked: Checked, complaints: list[PlacedComplaint]) -> list[Issue]:
    """Gives the issues that the checker has not yet reported in its own words."""
    if any(placed.complaint.code in _NO_REACT for placed in complaints):
        message = "The expressions are not checked, since React's types are not installed (@types/react)."
        return [Issue((), "type-unresolved", message, "warning")]
    judge = _Judge(spec, checked)
    by_place: dict[tuple[JsonPath, int | None, str], Issue] = {}
    for issue in (issue for placed in complaints for issue in judge.issues(placed)):
        by_place.setdefault((issue.path, issue.offset, issue.severity), issue)
    found = list(by_place.values())
    # An error elsewhere leaves many a name without its type.
    is_sound = all(issue.severity != "error" for issue in (*checked.issues, *found))
    firsts: dict[JsonPath, Issue] = {}
    for issue in (issue for issue in found if issue.code == "type-missing" and is_sound):
        firsts.setdefault(issue.path[:2], issue)
    return [*(issue for issue in found if issue.code != "type-missing"), *firsts.values()]


def _existing(spec: Any, path: JsonPath) -> JsonPath:
    for depth, step in enumerate(path):
        is_there = step in spec if isinstance(spec, dict) else isinstance(spec, list) and step in range(len(spec))
        if not is_there:
            return path[:depth]
        spec = spec[step]
    return path


def _reason(complaint: TypeComplaint) -> str:
    """The first lines of a long explanation only repeat the whole of the props."""
    *earlier, last = complaint.lines[-2:]
    lines = [*(line for line in earlier if _OF_ANY_TAG not in line), last.replace(_OF_ANY_TAG, "")]
    return " ".join(shortened(line, _LONGEST_LINE) for line in lines) + _advice(complaint)


def _advice(complaint: TypeComplaint) -> str:
    if complaint.code in _NO_NAME:
        return " Declare the type, or bring it in with `import type`."
    if _EMPTY_AT_FIRST.search(complaint.lines[-1]):
        return " If that is state which starts empty, give it a type, as in useState<string[]>([])."
    return _NARROW if _WIDENED.search(complaint.lines[-1]) else ""


def _misfit(shapes: list[Shape], complaint: TypeComplaint) -> str:
    """Says what is wrong with a prop's value. The compiler would give only the name of a union of literals."""
    given = _GIVEN.fullmatch(complaint.lines[-1])
    is_choice = any(shape.literals and not (shape.takes_tags or shape.arrays or shape.records) for shape in shapes)
    if given is None or not is_choice:
        return f"does not fit. {_reason(complaint)}"
    return f"must be {describe_shapes(shapes)}, but can be {shortened(given[1], _LONGEST_LINE)}.{_advice(complaint)}"


class _Judge:
    def __init__(self, spec: object, checked: Checked) -> None:
        self._spec = spec
        self._parts = checked.parts
        self._nodes = {node.path: node for node in checked.nodes}
        self._faulty = {issue.path for issue in checked.issues if issue.severity == "error"}
        # Each node with an error of its own, and each option with one.
        self._faulty_nodes = {node.path for path in self._faulty if (node := self._owner(path))}
        self._faulty_options = {
            path[: len(node.path) + 2]
            for path in self._faulty
            if (node := self._owner(path)) and self._prop(node, path)
        }

    def _owner(self, path: JsonPath) -> Node | None:
        return next(filter(None, (self._nodes.get(path[:length]) for length in range(len(path), 2, -1))), None)

    @staticmethod
    def _prop(node: Node, path: JsonPath) -> str | None:
        inner = path[len(node.path) :]
        return str(inner[1]) if inner[:1] == ("options",) and len(inner) > 1 else None

    def issues(self, placed: PlacedComplaint) -> Iterator[Issue]:
        complaint, path = placed.complaint, _existing(self._spec, placed.path)
        issue = Issue(path, "type-mismatch", _reason(complaint), offset=placed.offset if path == placed.path else None)
        if path in self._faulty:
            return
        if complaint.is_syntax:
            # It hides every error of types, and so cannot be passed over unless the spec is refused anyway.
            yield from () if self._faulty else [evolve(issue, code="expression-syntax")]
        elif complaint.code in _UNTYPED or _INDEXED_BY_ANY in complaint.lines[0]:
            message = f"{complaint.lines[0]} What comes from it is not checked until it has a type."
            yield evolve(issue, code="type-missing", message=message, severity="warning")
        elif not path or (path[0] == "types" and complaint.code in _NO_MODULE):
            message = f"Not all types could be checked. {issue.message}"
            yield evolve(issue, code="type-unresolved", message=message, severity="warning")
        elif (node := self._owner(path)) is not None and placed.path[-1] != "$":
            yield from self._of_node(node, issue, complaint)
        else:
            yield issue

    def _of_node(self, node: Node, issue: Issue, complaint: TypeComplaint) -> Iterator[Issue]:
        """Words an error that the compiler puts on a node's tag, on one of its props or on a child."""
        prop, parent = self._prop(node, issue.path), self._owner(node.path[:-1])
        is_as_child = issue.path == node.path and parent is not None
        if prop is not None:
            is_known = (*node.path, "options", prop) in self._faulty_options
        else:
            is_known = node.path in self._faulty_nodes or bool(
                is_as_child and parent and parent.path in self._faulty_nodes
            )
        block = node.block
        if is_known or block is None:
            return
        is_inferred = bool(block.gap or (block.location and block.location.path.endswith(_JAVASCRIPT)))
        if (is_inferred or self._is_untyped_part(node)) and _LACKS_PROPS.search(" ".join(complaint.lines)):
            return
        issue = evolve(issue, block=node.name, prop=prop)
        subject = node.name if prop is None else f"{quote(prop)} of {node.name}"
        if is_inferred or (complaint.code in _NO_NAME and block.kind == "component"):
            message = f"{subject} is not fully checked. {issue.message}"
            yield evolve(issue, code="option-unresolved", message=message, severity="warning")
        elif prop is None:
            yield evolve(issue, message=f"{subject}: {issue.message}")
        else:
            shapes = block.shapes(prop) if len(issue.path) == len(node.path) + 2 else []
            yield evolve(issue, code="option-invalid", message=f"{subject} {_misfit(shapes, complaint)}")

    def _is_untyped_part(self, node: Node) -> bool:
        """The compiler takes each name in the pattern of such a part for a required prop."""
        part = self._parts.get(node.name) if node.block and node.block.kind == "part" else None
        return part is not None and part.params is not None and not parse_parameter(part.params.text).is_typed
