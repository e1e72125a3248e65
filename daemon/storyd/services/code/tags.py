"""Which components a template's tag means where no import says so: by selector, or by a global name."""

from collections.abc import Iterator

from storyd.analysis.components.model import Framework
from storyd.analysis.suggest import letters_and_digits
from storyd.analysis.usage.model import Element, Form
from storyd.analysis.usage.selectors import SimpleSelector, read_selector, selector_keys
from storyd.services.code.meanings import counted_id, own_components
from storyd.services.docs.framework import project_framework, project_reader
from storyd.services.docs.libraries.catalog import components_named, installed_components
from storyd.services.docs.libraries.packages import ui_packages
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query, saved_query

_WITH_SELECTORS = (Framework.ANGULAR, Framework.WEB_COMPONENTS)


def selector_of(snapshot: Snapshot, target: Target) -> str | None:
    """Gives the selector of an Angular component or directive, or the tag of a custom element."""
    if target.names[:1] and target.names[0].startswith("<"):
        return target.names[0].strip("<>")
    return _declared_selector(snapshot, target) if project_framework(snapshot).known in _WITH_SELECTORS else None


@saved_query
def _declared_selector(snapshot: Snapshot, target: Target) -> str | None:
    # Only a project of those frameworks pays for this import.
    from storyd.services.docs.frameworks.reader import SourceReader

    reader = project_reader(snapshot)
    return reader.declared(snapshot, target).selector if isinstance(reader, SourceReader) else None


def _written_selectors(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    for entry in own_components(snapshot) if project_framework(snapshot).known in _WITH_SELECTORS else ():
        if entry.target and (selector := selector_of(snapshot, entry.target)):
            yield counted_id(snapshot, entry), selector
    if any(package.framework in _WITH_SELECTORS for package in ui_packages(snapshot)):
        for item in installed_components(snapshot):
            if item.package.framework in _WITH_SELECTORS:
                yield item.id, item.listed.selector or item.name


@query
def _selectors(snapshot: Snapshot) -> dict[str, dict[SimpleSelector, str]]:
    """Files each alternative of a selector under its key, with the id of the first component that has it."""
    found: dict[str, dict[SimpleSelector, str]] = {}
    for id, written in _written_selectors(snapshot):
        for selector in read_selector(written):
            found.setdefault(selector.key, {}).setdefault(selector, id)
    return found


@query
def _own_names(snapshot: Snapshot) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for entry in own_components(snapshot):
        found.setdefault(letters_and_digits(entry.name), set()).add(counted_id(snapshot, entry))
    return found


@query
def _global_component(snapshot: Snapshot, tag: str) -> str | None:
    """Vue's plug-ins and auto-imports make components global. A name that several have cannot be told."""
    if project_framework(snapshot).known is not Framework.VUE:
        return None
    ids = _own_names(snapshot).get(letters_and_digits(tag)) or {item.id for item in components_named(snapshot, tag)}
    return next(iter(ids)) if len(ids) == 1 else None


def components_of_tag(snapshot: Snapshot, element: Element) -> list[str]:
    """Gives the ids for an element that has no reference. In Angular, it may be a component and several directives."""
    selectors = _selectors(snapshot)
    candidates = (
        (item for key in selector_keys(element) for item in selectors.get(key, {}).items()) if selectors else ()
    )
    ids = [id for selector, id in candidates if selector.matches(element)]
    if not ids and element.form is Form.TAG and (id := _global_component(snapshot, element.name)):
        return [id]
    return list(dict.fromkeys(ids))
