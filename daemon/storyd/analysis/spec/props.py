"""Checks one node's props against its block, and puts what is wrong into words."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from attrs import define, evolve

from storyd.analysis.json_text import JsonPath, pointer
from storyd.analysis.spec.fit import Fitter, Misfit
from storyd.analysis.spec.issues import Issue, quote
from storyd.analysis.spec.nodes import Node, PageLink, Slot
from storyd.analysis.spec.options import FIXTURE, refused_tag
from storyd.analysis.spec.shapes import ELEMENT_KEYS, Block, Catalog, Record, Shape
from storyd.analysis.spec.tags import ALLOWED_TAGS, VOID_TAGS
from storyd.analysis.suggest import closest, did_you_mean

_MOST_LISTED = 30
_USE_A_STORY = " JSON cannot express that: use a story that sets it."

_closest = lru_cache(maxsize=1024)(closest)


@define
class Written:
    """A node as the spec has it. `refused` are the places in its options that already have an error."""

    path: JsonPath
    raw: dict[str, Any]
    refused: frozenset[JsonPath] = frozenset()

    def issue(self, code: str, message: str) -> Issue:
        """An issue of the node as a whole."""
        key = "type" if "type" in self.raw else "story"
        return Issue(self.path, code, message, block=self.raw[key], marked=(*self.path, key))

    def has_option(self, inner: JsonPath) -> bool:
        """False for what only a slot made. What lies within a fixture counts as there."""
        value: Any = self.raw["options"] if isinstance(self.raw.get("options"), dict) else {}
        for step in inner:
            if isinstance(value, dict) and step not in value:
                return False
            value = value[step] if type(value) in (dict, list) else value
        return True

    def option_issue(self, inner: JsonPath, code: str, message: str, suggestion: str | None, on_key: bool) -> Issue:
        """For a place in the expanded options. One inside a fixture is reported where the fixture is named."""
        issue = evolve(self.issue(code, message), prop=str(inner[0]) if inner else None)
        value: Any = self.raw.get("options")
        if not isinstance(value, dict):
            return issue
        while not self.has_option(inner):
            inner, suggestion, on_key = inner[:-1], None, False
        for depth in range(len(inner) + 1):
            if isinstance(value, str) and value.startswith(FIXTURE) and (depth < len(inner) or not on_key):
                if code != "fixture-unknown":
                    place = pointer((*self.path[:2], "fixtures", value[len(FIXTURE) :], *inner[depth:]))
                    issue, suggestion = evolve(issue, message=f"{message} The value is at {place}."), None
                inner, on_key = inner[:depth], False
                break
            value = value[inner[depth]] if depth < len(inner) else None
        marked = None if inner else issue.marked
        return evolve(issue, path=(*self.path, "options", *inner), suggestion=suggestion, on_key=on_key, marked=marked)


def describe_shapes(shapes: list[Shape]) -> str:
    """A union's literals are spelt out, since its name would not tell what to write."""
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


def _given(value: Any) -> str:
    if isinstance(value, Slot):
        if len(value.children) > 1:
            return f"{len(value.children)} children"
        return "a node" if isinstance(value.children[0], Node) else f"the text {quote(value.children[0])}"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "a page link" if isinstance(value, PageLink) else quote(value)


def _names_element(key: str, value: str, block: Block) -> bool:
    if key in block.tag_props:
        return True
    return key in ELEMENT_KEYS and not any(value in shape.literals for shape in block.shapes(key))


class PropsChecker:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._fitter = Fitter(catalog.style)
        self._blocks_with_gaps: set[Block] = set()

    def check(self, node: Node, block: Block, written: Written) -> Iterator[Issue]:
        variants = self._as_told(node, block) if block.element_props else block.variants
        node.variant, misfits = self._fitter.best_record(node.props, variants)
        if block.gap or block.deprecated is not None:
            yield from self._block_warnings(block, written)
        for key, value in node.props.items():
            if written.refused and (key,) in written.refused:
                continue
            if isinstance(value, str) and value not in ALLOWED_TAGS and _names_element(key, value, block):
                yield written.option_issue((key,), *refused_tag(value), None, False)
            elif node.variant.is_open and not block.gap and "-" not in key and not block.shapes(key):
                yield from self._beyond_generic(node, key, block, written)
            elif key in block.docs and (reason := block.docs[key].deprecated) is not None:
                message = f"{quote(key)} of {block.name} is deprecated. {reason}".rstrip()
                yield evolve(
                    self._placed(node, (key,), "deprecated", message, written, on_key=True), severity="warning"
                )
        for misfit in misfits:
            is_reported = any(misfit.path[: end + 1] in written.refused for end in range(len(misfit.path)))
            if not is_reported and (issue := self._explain(node, block, misfit, written)):
                yield issue
        if block.kind == "tag" and block.name in VOID_TAGS and "children" in node.props:
            issue = written.issue("children-invalid", f"{block.name} cannot be drawn with children.")
            yield evolve(issue, severity="warning")

    def _as_told(self, node: Node, block: Block) -> tuple[Record, ...]:
        """A polymorphic component takes the props of the element that it is told to be."""
        tag = next((node.props[key] for key in block.element_props if isinstance(node.props.get(key), str)), None)
        element = self._catalog.tag(tag) if tag in ALLOWED_TAGS else None
        is_known = block.has_defaults if tag is None else element is not None and not element.gap
        if not is_known:
            return block.variants
        return tuple(_as_element(variant, block, element) for variant in block.variants)

    def _block_warnings(self, block: Block, written: Written) -> Iterator[Issue]:
        found = []
        if block.deprecated is not None:
            found.append(written.issue("deprecated", f"{block.name} is deprecated. {block.deprecated}".rstrip()))
        if block.gap and block not in self._blocks_with_gaps:
            self._blocks_with_gaps.add(block)
            code = "compiler-unavailable" if block.lacks_compiler else "props-unresolved"
            found.append(written.issue(code, f"{block.name} is not fully checked. {block.gap}"))
        return (evolve(issue, path=issue.marked or issue.path, severity="warning") for issue in found)

    def _beyond_generic(self, node: Node, key: str, block: Block, written: Written) -> Iterator[Issue]:
        near = _closest(key, block.prop_names)
        reason = f"{quote(key)} is not checked, since the props of {block.name} are not all known."
        issue = self._placed(node, (key,), "option-unresolved", reason + did_you_mean(near), written, near, on_key=True)
        yield evolve(issue, severity="warning")

    def _placed(
        self,
        node: Node,
        path: JsonPath,
        code: str,
        message: str,
        written: Written,
        suggestion: str | None = None,
        *,
        on_key: bool = False,
    ) -> Issue:
        inner, slot = node.slots.get(path, ((), None))
        if slot is None or (inner != path and written.has_option(path)):
            return written.option_issue(path, code, message, suggestion, on_key)
        if suggestion is not None:
            suggestion = ".".join(map(str, (*path[:-1], suggestion, *inner[len(path) :])))
        issue = evolve(written.issue(code, message), suggestion=suggestion, prop=str(path[0]), marked=None)
        if inner == ("children",):
            return evolve(issue, path=slot.path[:-1], on_key=True)
        return evolve(issue, path=(*slot.path, "slot"))

    def _explain(self, node: Node, block: Block, misfit: Misfit, written: Written) -> Issue | None:
        path, key = misfit.path, misfit.path[-1]
        subject = f"{_label(path)} of {block.name}"
        if misfit.kind == "unknown":
            return self._unknown(node, block, misfit, written)
        assert misfit.shape is not None
        if misfit.kind == "unresolved":
            message = f"{subject} is not checked, since {misfit.shape.unresolved}."
            return evolve(self._placed(node, path, "option-unresolved", message, written), severity="warning")
        shapes = [shape for record in misfit.among if (shape := record.shape_of(str(key)))] or [misfit.shape]
        if misfit.kind == "missing":
            is_always = all(key in record.required for record in misfit.among)
            expected = describe_shapes(shapes if is_always else [misfit.shape])
            condition = "" if is_always else ", given its other options"
            message = f"{block.name} needs {_label(path)} ({expected}){condition}."
            if path != ("children",) and misfit.shape.takes_nodes:
                message += _slot_hint(path)
            message += "" if misfit.shape.takes_json else _USE_A_STORY
            return evolve(written.option_issue(path[:-1], "option-missing", message, None, False), prop=str(path[0]))
        return self._invalid(node, subject, misfit, shapes, written)

    def _invalid(self, node: Node, subject: str, misfit: Misfit, shapes: list[Shape], written: Written) -> Issue:
        assert misfit.shape is not None
        value, condition = misfit.value, ""
        if len(shapes) > 1 and any(self._fitter.fits(value, shape) for shape in shapes):
            shapes, condition = [misfit.shape], " with the other options given"
        expected = describe_shapes(shapes)
        choices = tuple(item for shape in shapes for item in shape.literals if isinstance(item, str))
        near = _closest(value, choices) if isinstance(value, str) else None
        message = f"{subject} must be {expected}{condition}, and not {_given(value)}.{did_you_mean(near)}"
        if expected == "undefined":
            message = f"{subject} cannot be set{condition}."
        elif any("function" in shape.kinds for shape in shapes) and not any(shape.takes_json for shape in shapes):
            message += ' Leave a callback out, or give "page:<id>" to go to a page.'
        elif not any(shape.takes_json for shape in shapes):
            message += _USE_A_STORY
        elif isinstance(value, dict) and any(shape.takes_nodes for shape in shapes):
            message += _slot_hint(misfit.path)
        code = "children-invalid" if isinstance(value, Slot) else "option-invalid"
        return self._placed(node, misfit.path, code, message, written, near)

    def _unknown(self, node: Node, block: Block, misfit: Misfit, written: Written) -> Issue | None:
        path, key = misfit.path, str(misfit.path[-1])
        is_prop = len(path) == 1
        is_slot = is_prop and isinstance(misfit.value, Slot)
        if is_prop and not is_slot and key.startswith(("aria-", "data-")):
            return None
        if any(record.shape_of(key) for record in misfit.among):
            message = f"{_label(path)} of {block.name} does not go with the other options given."
            return self._placed(node, path, "option-invalid", message, written, on_key=True)
        if is_slot:
            slots = [name for name in block.prop_names if any(shape.takes_nodes for shape in block.shapes(name))]
            listed = f" Its slots are: {', '.join(slots)}." if slots else ""
            if key == "children":
                return self._placed(node, path, "children-invalid", f"{block.name} takes no children.{listed}", written)
            near = closest(key, slots)
            message = f"{block.name} has no slot {quote(key)}.{did_you_mean(near) or listed}"
            return self._placed(node, path, "slot-unknown", message, written, near)
        known = block.prop_names if is_prop else tuple({name: 0 for item in misfit.among for name in item.fields})
        near = {"class": "className", "for": "htmlFor"}.get(key)
        near = near if near in known else _closest(key, known)
        own = list(block.docs) if is_prop else known
        listed = f" It takes: {', '.join(own)}." if 0 < len(own) <= _MOST_LISTED else ""
        owner = f"{block.name} has no prop" if is_prop else f"{_label(path[:-1])} of {block.name} has no key"
        message = f"{owner} {quote(key)}.{did_you_mean(near) or listed}"
        code = "option-unknown" if written.has_option(path) else "slot-unknown"
        issue = self._placed(node, path, code, message, written, near, on_key=True)
        # JSX lets any name with a hyphen pass.
        return evolve(issue, severity="warning") if is_prop and "-" in key else issue


@lru_cache(maxsize=256)
def _as_element(variant: Record, block: Block, element: Block | None) -> Record:
    if element is None or not variant.is_open:
        return evolve(variant, is_open=False)
    own = {name: shape for name, shape in variant.fields.items() if name in block.docs or name in variant.required}
    return evolve(variant, fields=variant.fields | element.variants[0].fields | own, is_open=False)
