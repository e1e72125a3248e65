"""How the app uses one component, for its docs. It reads only the files that spell one of the component's names."""

import re
from collections import Counter
from collections.abc import Iterator

from attrs import evolve, frozen

from storyd.analysis.components.model import Framework
from storyd.analysis.diagnostics import Position
from storyd.analysis.usage.model import Element
from storyd.analysis.usage.samples import is_sound, sample_code
from storyd.analysis.usage.selectors import SimpleSelector, read_selector, selector_keys
from storyd.analysis.usage.spellings import FILE_MARK, file_name, other_names, reference_words
from storyd.services.code.files import app_files_with
from storyd.services.code.lineage import ComponentKey, key_of, lineage, target_of
from storyd.services.code.meanings import meaning_id
from storyd.services.code.tags import components_of_tag, selector_of
from storyd.services.code.written import read_file
from storyd.services.docs.catalog import CatalogEntry
from storyd.services.docs.declaration import component_of, declaration
from storyd.services.docs.exports import declared_target
from storyd.services.docs.framework import project_framework
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query, saved_query

_MOST_SITES = 2
_MOST_PROPS_THAT_COUNT = 3


@frozen
class CallSite:
    path: str
    position: Position
    code: str


@frozen
class AppUse:
    count: int = 0
    file_count: int = 0
    sites: tuple[CallSite, ...] = ()


@frozen
class _Found:
    """`code` is set for a use that may be shown."""

    path: str
    position: Position
    element: Element
    code: str | None


@frozen(cache_hash=True)
class _Tag:
    """How to know a component where no import names it: by `selectors`, or with none by the whole catalog."""

    id: str
    selectors: tuple[SimpleSelector, ...]


def app_use(snapshot: Snapshot, entry: CatalogEntry) -> AppUse:
    """Counts the uses outside stories, tests and mockups, and picks up to two that are short and sound."""
    if entry.target is None:
        return AppUse()
    # Only a tag that no import explains needs the id.
    is_global = project_framework(snapshot).known not in (Framework.REACT, Framework.SVELTE) or "-" in entry.name
    return _app_use(snapshot, entry.target, entry.name, entry.id if is_global else None)


@query
def _app_use(snapshot: Snapshot, target: Target, name: str, id: str | None) -> AppUse:
    first_names = _first_names(snapshot, target, name)
    tag = None if id is None else _Tag(id, _unrivalled_selectors(snapshot, target))
    found = _uses(snapshot, first_names, target, key_of(snapshot, target), tag)
    return AppUse(len(found), len({item.path for item in found}), tuple(_sites(snapshot, target, found)))


@query
def _uses(
    snapshot: Snapshot, first_names: frozenset[str], target: Target, key: ComponentKey | None, tag: _Tag | None
) -> list[_Found]:
    """It is given the target's `key`, so that an edit to the component does not have every file looked at again."""
    names, files = _spellings(snapshot, first_names)
    return [item for path in files for item in _in_file(snapshot, path, names, target, key, tag)]


def _unrivalled_selectors(snapshot: Snapshot, target: Target) -> tuple[SimpleSelector, ...]:
    """Gives a component's selectors, unless another file may declare one of them too, as Angular allows."""
    selectors = tuple(read_selector(selector_of(snapshot, target) or ""))
    for selector in selectors if project_framework(snapshot).known is Framework.ANGULAR else ():
        declaring = re.compile(rf"""selector\s*:\s*["'`][^"'`]*?(?<![\w-]){re.escape(selector.key)}(?![\w-])""")
        others = (path for path in app_files_with(snapshot, selector.key) if path != declaration(snapshot, target).path)
        if any(declaring.search(disk.text_or_empty(snapshot, path)) for path in others):
            return ()
    return selectors


def _is_tag_of(snapshot: Snapshot, element: Element, target: Target, tag: _Tag) -> bool:
    if tag.selectors:
        return any(selector.matches(element) for selector in tag.selectors)
    ids = components_of_tag(snapshot, element)
    return bool(ids) and (meaning_id(snapshot, target) or tag.id) in ids


def _first_names(snapshot: Snapshot, target: Target, name: str) -> frozenset[str]:
    declared = declared_target(snapshot, target)
    names = {name.rpartition(".")[2], name.replace(".", ""), *declared.names[-1:]} - {"default"}
    path = declaration(snapshot, target).path
    if path is not None:
        names.add(file_name(path))
    elif declared.specifier is not None:
        names.add(declared.specifier.rpartition("/")[2] if declared.names[:1] == ("default",) else name)
    if project_framework(snapshot).known is Framework.VUE:
        names.add(re.sub(r"\B(?=[A-Z])", "-", name).lower())
    return frozenset({*names, *(item.key for item in read_selector(selector_of(snapshot, target) or ""))} - {""})


@query
def _spellings(snapshot: Snapshot, first_names: frozenset[str]) -> tuple[frozenset[str], tuple[str, ...]]:
    """Gives every name that the component may go by, and the files that spell one."""
    names, files = sorted(first_names), set()
    for name in names:
        for path in app_files_with(snapshot, name.removeprefix(FILE_MARK)):
            if (others := _other_names(snapshot, path, name)) is not None:
                files.add(path)
                names += sorted(others.difference(names))
    return frozenset(name.removeprefix(FILE_MARK) for name in names), tuple(sorted(files))


@saved_query
def _other_names(snapshot: Snapshot, path: str, name: str) -> frozenset[str] | None:
    return other_names(path, disk.text_or_empty(snapshot, path), name)


def _words(element: Element) -> set[str]:
    reference = element.reference
    if reference is None:
        return set(selector_keys(element))
    return reference_words(element.name, reference)


@saved_query
def _named_elements(snapshot: Snapshot, path: str, names: frozenset[str]) -> tuple[_Found, ...]:
    """Reading the file again is quicker than loading the cache of every file's uses."""
    uses, text = read_file(snapshot, path, names), disk.text_or_empty(snapshot, path)
    named = (element for element in uses.elements if not names.isdisjoint(_words(element)))
    return tuple(_Found(path, uses.position(item.extent.start), item, sample_code(text, uses, item)) for item in named)


@query
def _in_file(
    snapshot: Snapshot, path: str, names: frozenset[str], target: Target, key: ComponentKey | None, tag: _Tag | None
) -> list[_Found]:
    found = []
    for item in _named_elements(snapshot, path, names):
        reference = item.element.reference
        if reference is None:
            if tag is not None and _is_tag_of(snapshot, item.element, target, tag):
                found.append(item)
            continue
        for ancestor in lineage(snapshot, target_of(snapshot, path, reference)):
            if ancestor.key == key:
                found.append(evolve(item, code=None) if ancestor.is_changed else item)
    return found


def _sites(snapshot: Snapshot, target: Target, found: list[_Found]) -> Iterator[CallSite]:
    """Prefers a use that sets the props which most uses set, and then one that shows another prop."""
    component = component_of(snapshot, target) if any(item.code for item in found) else None
    if component is None or "deprecated" in component.doc.tags:
        return
    popularity = Counter(attribute.name for item in found for attribute in item.element.attributes)
    shown: list[set[str]] = []
    for item in sorted(found, key=lambda item: _standing(item.element, popularity)):
        props = {attribute.name for attribute in item.element.attributes} - {"key"}
        if item.code and not any(props <= earlier for earlier in shown) and is_sound(item.element, component):
            yield CallSite(item.path, item.position, item.code)
            shown.append(props)
        if len(shown) == _MOST_SITES:
            return


def _standing(element: Element, popularity: Counter[str]) -> tuple[int, int]:
    counts = sorted((popularity[attribute.name] for attribute in element.attributes), reverse=True)
    return -sum(counts[:_MOST_PROPS_THAT_COUNT]), element.whole.end - element.whole.start
