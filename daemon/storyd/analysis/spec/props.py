"""Checks one node's props against its block, and puts what is wrong into words."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from attrs import define, evolve

from storyd.analysis.json_text import JsonPath, pointer
from storyd.analysis.spec.fit import Fitter, Misfit
from storyd.analysis.spec.issues import Issue, quote
from storyd.analysis.spec.nodes import Expression, Node, PageLink, Slot
from storyd.analysis.spec.options import FIXTURE, refused_tag
from storyd.analysis.spec.shapes import ELEMENT_KEYS, Block, Catalog, Record, Shape
from storyd.analysis.spec.tags import ALLOWED_TAGS, VOID_TAGS
from storyd.analysis.suggest import closest, did_you_mean

_MOST_LISTED = 30
_REACT_NAMES = {"class": "className", "for": "htmlFor"}
_USE_A_STORY = " JSON cannot express that: use a story that sets it."
_NAME_A_COMPONENT = ' Name a component or an icon: {Star} in TSX, or {"$": "Star"} in JSON.'

_closest = lru_cache(maxsize=1024)(closest)


@define
class WrittenNode:
    """A node as the spec has it. `refused` are the places in its options that already have an error."""

    path: JsonPath
    raw: dict[str, object]
    refused: frozenset[JsonPath] = frozenset()

    def issue(self, code: str, message: str) -> Issue:
        """An issue of the node as a whole."""
        key = "type" if "type" in self.raw else "story"
        return Issue(self.path, code, message, block=str(self.raw[key]), marked=(*self.path, key))

    def has_option(self, inner: JsonPath) -> bool:
        """Tells whether the options hold a path, which they do not if only a slot made it.

        What lies within a fixture counts as there.
        """
        value: Any = self.raw["options"] if isinstance(self.raw.get("options"), dict) else {}
        for step in inner:
            if isinstance(value, dict) and step not in value:
                return False
            value = value[step] if type(value) in (dict, list) else value
        return True

    def option_issue(self, found: Issue) -> Issue:
        """Moves an issue from the expanded options to the spec. One inside a fixture goes where that is named."""
        inner, suggestion, on_key = found.path, found.suggestion, found.on_key
        prop = str(inner[0]) if inner else None
        issue = evolve(self.issue(found.code, found.message), prop=prop, severity=found.severity)
        value: Any = self.raw.get("options")
        if not isinstance(value, dict):
            return issue
        while not self.has_option(inner):
            inner, suggestion, on_key = inner[:-1], None, False
        for depth in range(len(inner) + 1):
            if isinstance(value, str) and value.startswith(FIXTURE) and (depth < len(inner) or not on_key):
                if found.code != "fixture-unknown":
                    page_path = self.path[:2]
                    place = pointer((*page_path, "fixtures", value.removeprefix(FIXTURE), *inner[depth:]))
                    issue, suggestion = evolve(issue, message=f"{found.message} The value is at {place}."), None
                inner, on_key = inner[:depth], False
                break
            value = value[inner[depth]] if depth < len(inner) else None
        marked = None if inner else issue.marked
        return evolve(issue, path=(*self.path, "options", *inner), suggestion=suggestion, on_key=on_key, marked=marked)

    def prop_issue(self, node: Node, found: Issue) -> Issue:
        """Moves an issue from a node's props to the option or the child that gave the prop."""
        path, suggestion = found.path, found.suggestion
        inner, slot = node.slots.get(path, ((), None))
        if slot is None or (inner != path and self.has_option(path)):
            return self.option_issue(found)
        if suggestion is not None:
            suggestion = ".".join(map(str, (*path[:-1], suggestion, *inner[len(path) :])))
        issue = evolve(self.issue(found.code, found.message), severity=found.severity, suggestion=suggestion)
        issue = evolve(issue, prop=str(path[0]), marked=None)
        if inner == ("children",):
            return evolve(issue, path=slot.path[:-1], on_key=True)
        return evolve(issue, path=(*slot.path, "slot"))


def describe_shapes(shapes: list[Shape]) -> str:
    """Gives a prop's type as text. A union's literals are spelt out, since its name would not tell what to write."""
    members: list[str] = []
    for shape in shapes:
        if not shape.literals or shape.patterns or shape.arrays or shape.records or shape.unresolved:
            members.append(shape.text)
        else:
            kinds = shape.kinds - {"callback"}
            kinds = kinds - {"true", "false"} | {"boolean"} if {"true", "false"} <= kinds else kinds
            members += [*map(quote, shape.literals), *sorted(kinds)]
    members = [member for member in dict.fromkeys(members) if member != "undefined"] or ["undefined"]
    more = f" | ... ({len(members) - _MOST_LISTED} more)" if len(members) > _MOST_LISTED else ""
    return " | ".join(members[:_MOST_LISTED]) + more


def _label(path: JsonPath) -> str:
    return quote("".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)[1:])


def _slot_hint(path: JsonPath) -> str:
    return f' To pass a node, make it a child with "slot": {quote(".".join(map(str, path)))}.'


def _given(value: object) -> str:
    if isinstance(value, Slot):
        if len(value.children) > 1:
            return f"{len(value.children)} children"
        return f"the text {quote(value.children[0])}" if isinstance(value.children[0], str) else "a node"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "a page link" if isinstance(value, PageLink) else quote(value)


def _names_element(key: str, value: str, block: Block) -> bool:
    if key in block.tag_props:
        return True
    return key in ELEMENT_KEYS and not any(value in shape.literals for shape in block.shapes(key))


def _is_refused_element(block: Block, misfit: Misfit) -> bool:
    """Whether a misfit is a name that is refused as an element, which says more than a list of all elements."""
    key, value = str(misfit.path[0]), misfit.value
    return len(misfit.path) == 1 and key in block.tag_props and isinstance(value, str) and value not in ALLOWED_TAGS


class PropsChecker:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._fitter = Fitter(catalog.style)
        self._blocks_with_gaps: set[Block] = set()

    def check(self, node: Node, block: Block, written: WrittenNode) -> Iterator[Issue]:
        """Gives the issues of a node's props, and notes on the node which variant they fit best."""
        variants = self._as_told(node, block) if block.element_props else block.variants
        node.variant, misfits = self._fitter.best_record(node.props, variants)
        if block.gap or block.deprecated is not None:
            yield from self._block_warnings(block, written)
        # Which props it then takes, only the compiler can tell.
        is_told = any(isinstance(node.props.get(key), Expression) for key in block.element_props)
        yield from _key_issues(node, evolve(node.variant, is_open=False) if is_told else node.variant, block, written)
        for misfit in () if is_told else misfits:
            if node.spread is not None and misfit.kind == "missing" and len(misfit.path) == 1:
                continue
            if any(misfit.path[: end + 1] in written.refused for end in range(len(misfit.path))):
                continue
            if misfit.kind == "missing":
                yield evolve(written.option_issue(_missing(block, misfit)), prop=str(misfit.path[0]))
            elif _is_refused_element(block, misfit):
                continue
            elif issue := self._explain(block, misfit, written):
                yield written.prop_issue(node, issue)
        if block.kind == "tag" and block.name in VOID_TAGS and "children" in node.props:
            issue = written.issue("children-invalid", f"{block.name} cannot be drawn with children.")
            yield evolve(issue, severity="warning")

    def _as_told(self, node: Node, block: Block) -> tuple[Record, ...]:
        """Gives a polymorphic component's variants, with the props of the element that it is told to be."""
        tag = next((value for key in block.element_props if isinstance(value := node.props.get(key), str)), None)
        # An overload for another element, as MUI's components have, would excuse any wrong prop.
        untold = [item for item in block.variants if set(item.required).isdisjoint(block.element_props)]
        if tag is None and untold and not any(item.is_open for item in untold):
            return tuple(untold)
        element = self._catalog.tag(tag) if tag in ALLOWED_TAGS else None
        is_known = block.has_defaults if tag is None else element is not None and not element.gap
        if not is_known:
            return block.variants
        return tuple(_as_element(variant, block, element) for variant in block.variants)

    def _block_warnings(self, block: Block, written: WrittenNode) -> Iterator[Issue]:
        found = []
        if block.deprecated is not None:
            found.append(written.issue("deprecated", f"{block.name} is deprecated. {block.deprecated}".rstrip()))
        if block.gap and block not in self._blocks_with_gaps:
            self._blocks_with_gaps.add(block)
            code = "compiler-unavailable" if block.lacks_compiler else "props-unresolved"
            found.append(written.issue(code, f"{block.name} is not fully checked. {block.gap}"))
        return (evolve(issue, path=issue.marked or issue.path, severity="warning") for issue in found)

    def _explain(self, block: Block, misfit: Misfit, written: WrittenNode) -> Issue | None:
        """Puts into words why a given prop does not fit. The issue's path starts at the props."""
        if misfit.kind == "unknown":
            return _unknown(block, misfit, written)
        assert misfit.shape is not None
        subject = f"{_label(misfit.path)} of {block.name}"
        if misfit.kind == "unresolved":
            message = f"{subject} is not checked, since {misfit.shape.unresolved}."
            return Issue(misfit.path, "option-unresolved", message, "warning")
        value, shapes, condition = misfit.value, _shapes_in_union(misfit), ""
        if len(shapes) > 1 and any(self._fitter.fits(value, shape) for shape in shapes):
            shapes, condition = [misfit.shape], " with the other options given"
        expected = describe_shapes(shapes)
        choices = tuple(item for shape in shapes for item in shape.literals if isinstance(item, str))
        near = _closest(value, choices) if isinstance(value, str) else None
        if expected == "undefined":
            message = f"{subject} cannot be set{condition}."
        else:
            message = f"{subject} must be {expected}{condition}, and not {_given(value)}."
            message += did_you_mean(near) + _remedy(misfit, shapes)
        code = "children-invalid" if isinstance(value, Slot) else "option-invalid"
        return Issue(misfit.path, code, message, suggestion=near)


def _key_issues(node: Node, variant: Record, block: Block, written: WrittenNode) -> Iterator[Issue]:
    """Gives what is wrong with props that may well fit: a refused element, no known type, or a deprecation."""
    for key, value in node.props.items():
        if written.refused and (key,) in written.refused:
            continue
        if isinstance(value, str) and value not in ALLOWED_TAGS and _names_element(key, value, block):
            yield written.option_issue(Issue((key,), *refused_tag(value)))
        elif variant.is_open and not block.gap and "-" not in key and not block.shapes(key):
            near = _closest(key, block.prop_names)
            message = f"{quote(key)} is not checked, since the props of {block.name} are not all known."
            message += did_you_mean(near)
            issue = Issue((key,), "option-unresolved", message, "warning", suggestion=near, on_key=True)
            yield written.prop_issue(node, issue)
        elif key in block.docs and (reason := block.docs[key].deprecated) is not None:
            message = f"{quote(key)} of {block.name} is deprecated. {reason}".rstrip()
            yield written.prop_issue(node, Issue((key,), "deprecated", message, "warning", on_key=True))


def _shapes_in_union(misfit: Misfit) -> list[Shape]:
    """Gives the shape that the misfit's key has in each member of the union."""
    assert misfit.shape is not None
    return [shape for record in misfit.among if (shape := record.shape_of(str(misfit.path[-1])))] or [misfit.shape]


def _remedy(misfit: Misfit, shapes: list[Shape]) -> str:
    if any(shape.takes_json for shape in shapes):
        is_meant_as_node = isinstance(misfit.value, dict) and any(shape.takes_nodes for shape in shapes)
        return _slot_hint(misfit.path) if is_meant_as_node else ""
    if any(shape.takes_component(str(misfit.path[-1])) for shape in shapes):
        return _NAME_A_COMPONENT
    if any("function" in shape.kinds for shape in shapes):
        return ' Leave a callback out, or give "page:<id>" to go to a page.'
    return _USE_A_STORY


def _missing(block: Block, misfit: Misfit) -> Issue:
    assert misfit.shape is not None
    path = misfit.path
    if all(path[-1] in record.required for record in misfit.among):
        message = f"{block.name} needs {_label(path)} ({describe_shapes(_shapes_in_union(misfit))})."
    else:
        message = f"{block.name} needs {_label(path)} ({describe_shapes([misfit.shape])}), given its other options."
    if path != ("children",) and misfit.shape.takes_nodes:
        message += _slot_hint(path)
    if misfit.shape.takes_component(str(path[-1])):
        message += _NAME_A_COMPONENT
    elif not misfit.shape.takes_json:
        message += _USE_A_STORY
    return Issue(path[:-1], "option-missing", message)


def _unknown(block: Block, misfit: Misfit, written: WrittenNode) -> Issue | None:
    path, key = misfit.path, str(misfit.path[-1])
    is_prop = len(path) == 1
    is_slot = is_prop and isinstance(misfit.value, Slot)
    if is_prop and not is_slot and key.startswith(("aria-", "data-")):
        return None
    if any(record.shape_of(key) for record in misfit.among):
        message = f"{_label(path)} of {block.name} does not go with the other options given."
        return Issue(path, "option-invalid", message, on_key=True)
    if is_slot:
        return _unknown_slot(block, key)
    code = "option-unknown" if written.has_option(path) else "slot-unknown"
    if not is_prop:
        known = tuple(dict.fromkeys(name for record in misfit.among for name in record.fields))
        return _unknown_key(path, code, f"{_label(path[:-1])} of {block.name} has no key", known, listed=known)
    issue = _unknown_key(path, code, f"{block.name} has no prop", block.prop_names, listed=tuple(block.docs))
    # JSX lets any name with a hyphen pass.
    return evolve(issue, severity="warning") if "-" in key else issue


def _unknown_slot(block: Block, key: str) -> Issue:
    slots = block.slot_names
    listed = f" Its slots are: {', '.join(slots)}." if slots else ""
    if key == "children":
        return Issue((key,), "children-invalid", f"{block.name} takes no children.{listed}")
    near = closest(key, slots)
    message = f"{block.name} has no slot {quote(key)}.{did_you_mean(near) or listed}"
    return Issue((key,), "slot-unknown", message, suggestion=near)


def _unknown_key(path: JsonPath, code: str, opening: str, known: tuple[str, ...], *, listed: tuple[str, ...]) -> Issue:
    key = str(path[-1])
    near = _REACT_NAMES[key] if _REACT_NAMES.get(key) in known else _closest(key, known)
    hint = did_you_mean(near)
    if not hint and 0 < len(listed) <= _MOST_LISTED:
        hint = f" It takes: {', '.join(listed)}."
    return Issue(path, code, f"{opening} {quote(key)}.{hint}", suggestion=near, on_key=True)


@lru_cache(maxsize=256)
def _as_element(variant: Record, block: Block, element: Block | None) -> Record:
    if element is None or not variant.is_open:
        return evolve(variant, is_open=False)
    own = {name: shape for name, shape in variant.fields.items() if name in block.docs or name in variant.required}
    return evolve(variant, fields=variant.fields | element.variants[0].fields | own, is_open=False)
