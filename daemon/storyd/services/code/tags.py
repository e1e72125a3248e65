"""Which components a template's tag means where no import says so: by selector, or by a global name."""

import re
from collections.abc import Iterator

from attrs import frozen

from storyd.analysis.components.model import Framework
from storyd.analysis.suggest import letters_and_digits
from storyd.analysis.usage.model import Element
from storyd.services.code.meanings import counted_id, own_components
from storyd.services.docs.framework import project_framework, project_reader
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query, saved_query

_NEGATION = re.compile(r":not\(([^)]*)\)")
_CONDITION = re.compile(r"""\[([^\]=]+)(?:=["']?([^\]"']*)["']?)?\]|\.([\w-]+)""")
_TAG = re.compile(r"\s*([\w-]*)")


@frozen
class _Pattern:
    """A simple selector. Each attribute has the value that it must have, or None for any."""

    tag: str
    attributes: tuple[tuple[str, str | None], ...]

    def matches(self, element: Element) -> bool:
        given = {item.name.removeprefix("*"): item.constant for item in element.attributes}
        return self.tag in ("", element.name) and all(
            name in given and (value is None or ((constant := given[name]) and value in str(constant.value).split()))
            for name, value in self.attributes
        )


@frozen
class _Selector:
    id: str
    wanted: _Pattern
    refused: tuple[_Pattern, ...]


def _pattern(text: str) -> _Pattern:
    conditions = _CONDITION.findall(text)
    attributes = tuple((name, value or None) if name else ("class", word) for name, value, word in conditions)
    tag = _TAG.match(text)
    return _Pattern(tag[1] if tag else "", attributes)


@saved_query
def selector_of(snapshot: Snapshot, target: Target) -> str | None:
    """Gives the selector of an Angular component or directive, or the tag of a custom element."""
    if project_framework(snapshot).known not in (Framework.ANGULAR, Framework.WEB_COMPONENTS):
        return None
    # Only a project of those frameworks pays for this import.
    from storyd.services.docs.frameworks.reader import SourceReader

    reader = project_reader(snapshot)
    return reader.declared(snapshot, target).selector if isinstance(reader, SourceReader) else None


def _written_selectors(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    if project_framework(snapshot).known in (Framework.ANGULAR, Framework.WEB_COMPONENTS):
        for entry in own_components(snapshot):
            if entry.target and (selector := selector_of(snapshot, entry.target)):
                yield counted_id(snapshot, entry), selector


@query
def _selectors(snapshot: Snapshot) -> dict[str, tuple[_Selector, ...]]:
    """Files each alternative of a selector under its tag, or else under its first attribute."""
    found: dict[str, dict[_Selector, None]] = {}
    for id, selector in _written_selectors(snapshot):
        for text in re.split(r",(?![^(]*\))", selector):
            wanted = _pattern(_NEGATION.sub("", text))
            key = wanted.attributes[0][0] if wanted.attributes else wanted.tag
            found.setdefault(key, {})[_Selector(id, wanted, tuple(map(_pattern, _NEGATION.findall(text))))] = None
    return {key: tuple(selectors) for key, selectors in found.items()}


@query
def _names(snapshot: Snapshot) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for entry in own_components(snapshot) if project_framework(snapshot).known is Framework.VUE else ():
        found.setdefault(letters_and_digits(entry.name), set()).add(counted_id(snapshot, entry))
    return found


def components_of_tag(snapshot: Snapshot, element: Element, *, may_be_global: bool) -> list[str]:
    """Gives the ids. In Angular, one element may be a component and several directives."""
    selectors = _selectors(snapshot)
    keys = (element.name, *(item.name.removeprefix("*") for item in element.attributes)) if selectors else ()
    candidates = (selector for key in keys for selector in selectors.get(key, ()))
    ids = [
        selector.id
        for selector in candidates
        if selector.wanted.matches(element) and not any(pattern.matches(element) for pattern in selector.refused)
    ]
    if not ids and may_be_global:
        named = _names(snapshot).get(letters_and_digits(element.name), set())
        ids = list(named) if len(named) == 1 else []
    return list(dict.fromkeys(ids))
