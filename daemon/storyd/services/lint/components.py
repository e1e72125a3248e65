"""What the rules need to know of components: what each takes, and which one is the better choice."""

import os
import re
from enum import IntEnum

from attrs import frozen

from storyd.analysis.components.model import Framework
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.analysis.lint.props import declared_block
from storyd.analysis.search.words import words
from storyd.analysis.spec.shapes import Block
from storyd.analysis.specifiers import split_package
from storyd.analysis.usage.model import Element, FileKind, Form
from storyd.services.code.briefs import brief_of
from storyd.services.code.files import file_kind
from storyd.services.code.index import usage_index
from storyd.services.code.lineage import target_of
from storyd.services.code.meanings import meaning
from storyd.services.code.subjects import own_subjects
from storyd.services.code.uses import file_uses
from storyd.services.code.written import written_uses
from storyd.services.docs.catalog import CatalogEntry
from storyd.services.docs.declaration import component_of, declaration
from storyd.services.docs.exports import declared_target
from storyd.services.docs.framework import project_framework, project_reader
from storyd.services.docs.libraries.catalog import installed_component, library_entry
from storyd.services.docs.libraries.wrappers import wrappings_of
from storyd.services.docs.react.source import written_props
from storyd.services.mockup.blocks import tag_block, target_block
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.packages import declared_version, is_installed, package_at, package_folder, package_scopes
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query

# These words only say whose a component is, so an `AppButton` is the project's Button.
_OWNERS = frozenset({"app", "base", "custom", "my", "our", "ui", "ds", "el", "mui", "v", "p"})
_SHARED_FOLDER = re.compile(r"(?:^|/)(?:components|ui|design-system|atoms|primitives|shared|common)/")
_FEATURE_FOLDER = re.compile(r"(?:^|/)(?:pages|routes|views|screens|features|examples?|demos?|docs)/")
_FRAMEWORK_OF_FILE = {".vue": Framework.VUE, ".svelte": Framework.SVELTE}
_MOST_HANDOVERS = 3
_FOLDER_OF_ONE = re.compile(r"/(?:index|src)$")


@frozen
class UsedComponent:
    """`path` is the project's file that declares it, and `deprecated` the reason, which may be empty."""

    target: Target
    path: str | None
    deprecated: str | None
    has_stories: bool = False


@frozen
class Alternative:
    """A component to use in place of something else. `path` is None for a library's."""

    id: str
    name: str
    path: str | None = None

    @property
    def folder(self) -> str | None:
        """The folder that holds it together with the other components of its design system."""
        if self.path is None:
            return None
        folder = _FOLDER_OF_ONE.sub("", os.path.dirname(self.path))
        has_own_folder = _plain_name(os.path.basename(folder)) == _plain_name(self.name)
        return os.path.dirname(folder) if has_own_folder else os.path.dirname(self.path)


def _plain_name(name: str) -> str:
    found = words(name.removesuffix(".Root").removesuffix("Component"))
    return "".join(found[1:] if len(found) > 1 and found[0] in _OWNERS else found)


def used_component(snapshot: Snapshot, path: str, element: Element) -> UsedComponent | None:
    id = element.component or element.base
    subject = own_subjects(snapshot).get(id or "")
    if subject is None or subject.entry is None or subject.entry.target is None:
        return _installed(snapshot, os.path.dirname(path), id) if id else None
    # An alias may be deprecated while the component is not, or the other way round.
    named = target_of(snapshot, path, element.reference) if element.reference and not element.base else None
    target = named if named is not None and named.is_own_file else subject.entry.target
    declared = declaration(snapshot, target)
    return UsedComponent(
        subject.entry.target, declared.path, declared.doc.first("deprecated"), subject.entry.has_stories
    )


@query
def _installed(snapshot: Snapshot, folder: str, id: str) -> UsedComponent | None:
    """A sibling app may have another version of the library, of which the catalog knows nothing."""
    package = split_package(id.partition("#")[0])[0]
    is_same_install = package_folder(snapshot, folder, package) == package_folder(snapshot, snapshot.root, package)
    entry = library_entry(snapshot, id) if is_same_install else None
    installed = installed_component(snapshot, id)
    if entry is None or entry.target is None or installed is None:
        return None
    # Where it has several names, as `Menu.Item` and `MenuItem`, the deprecation may be of just one.
    has_one_name = len({route.name for route in installed.listed.routes}) == 1
    return UsedComponent(entry.target, None, entry.doc.first("deprecated") if has_one_name else None)


def is_deprecated_name(snapshot: Snapshot, path: str, name: str) -> bool:
    """Tells whether a saved script marks one of its top-level names as deprecated."""
    if not name or not path.endswith(SCRIPT_EXTENSIONS) or b"@deprecated" not in disk.bytes_or_empty(snapshot, path):
        return False
    return "deprecated" in declaration(snapshot, Target(path, None, (name,))).doc.tags


@query
def block_of(snapshot: Snapshot, target: Target) -> Block:
    if project_reader(snapshot).has_mockups:
        return target_block(snapshot, target)
    return declared_block(component_of(snapshot, target))


@query
def _shared_components(snapshot: Snapshot) -> dict[str, list[CatalogEntry]]:
    """Files the components that are meant for use anywhere by their plain names."""
    found: dict[str, list[CatalogEntry]] = {}
    for subject in own_subjects(snapshot).values():
        entry = subject.entry
        declared = declaration(snapshot, entry.target) if entry and entry.target and not entry.owner else None
        if entry is None or declared is None or declared.path is None or "deprecated" in declared.doc.tags:
            continue
        shown = shown_path(snapshot, declared.path)
        is_shared = entry.has_stories or (_SHARED_FOLDER.search(shown) and not _FEATURE_FOLDER.search(shown))
        if is_shared and file_kind(snapshot, declared.path) is FileKind.APP:
            found.setdefault(_plain_name(entry.name), []).append(entry)
    return found


def _alternative(snapshot: Snapshot, entry: CatalogEntry) -> Alternative:
    return Alternative(entry.id, entry.name, declaration(snapshot, entry.target).path if entry.target else None)


def can_reach(snapshot: Snapshot, folder: str, path: str) -> bool:
    """Tells whether code in a folder can import a file: it is in the same package, or in one that it depends on."""
    homes = package_scopes(snapshot, os.path.dirname(path))
    if homes[:1] == package_scopes(snapshot, folder)[:1]:
        return True
    name = package_at(snapshot, homes[0]).name if homes else None
    return bool(name and declared_version(snapshot, folder, name))


def _namesakes(snapshot: Snapshot, folder: str, name: str) -> list[CatalogEntry]:
    """Lists the shared components of a name: those with stories first, and then those nearest to a folder."""

    def rank(entry: CatalogEntry) -> tuple[bool, int]:
        path = _alternative(snapshot, entry).path or ""
        return not entry.has_stories, -sum(path.startswith(f"{above}/") for above in disk.ancestors(folder))

    return sorted(_shared_components(snapshot).get(_plain_name(name), ()), key=rank)


def _own_named(snapshot: Snapshot, folder: str, name: str) -> Alternative | None:
    found = (_alternative(snapshot, entry) for entry in _namesakes(snapshot, folder, name))
    return next((item for item in found if item.path and can_reach(snapshot, folder, item.path)), None)


@query
def _app_counts(snapshot: Snapshot) -> dict[str, int]:
    index = usage_index(snapshot)
    return {id: index.counts(id)[FileKind.APP] for id in index.by_component}


@query
def _used_installed(snapshot: Snapshot, name: str) -> tuple[Alternative, ...]:
    """Finds the libraries' components of a name that the app renders, the most used first."""
    counts = _app_counts(snapshot)
    ids = [id for id, count in counts.items() if count and _plain_name(id.partition("#")[2]) == _plain_name(name)]
    found = (installed_component(snapshot, id) for id in sorted(ids, key=lambda id: (-counts[id], id)))
    current = (item for item in found if item and not item.owner_id and "deprecated" not in item.listed.doc.tags)
    return tuple(Alternative(item.id, item.name) for item in current)


@query
def component_for(snapshot: Snapshot, folder: str, tag: str, names: tuple[str, ...]) -> Alternative | None:
    """Finds a component by the first name that fits: the project's own, or else a library's that it uses."""
    if own := list(filter(None, (_own_named(snapshot, folder, name) for name in names))):
        # One that is made of the tag is closer to it than one that adds a label or binds it to a form.
        return next((item for item in own if _has_tag(snapshot, item.path or "", tag)), own[0])
    installed = (item for name in names for item in _used_installed(snapshot, name))
    return next((item for item in installed if declared_version(snapshot, folder, _package_of(item.id))), None)


@query
def _has_tag(snapshot: Snapshot, path: str, tag: str) -> bool:
    return any(element.name == tag for element in written_uses(snapshot, path).elements)


def can_render_components(snapshot: Snapshot, path: str) -> bool:
    """Tells whether a file is of a kind in which the project's components can be written."""
    framework = project_framework(snapshot).known
    if path.endswith(".html"):
        is_template = framework is Framework.ANGULAR and not path.endswith("/index.html")
        return is_template or framework is Framework.WEB_COMPONENTS
    return _FRAMEWORK_OF_FILE.get(os.path.splitext(path)[1], framework) is framework or framework is None


class Handover(IntEnum):
    """What becomes of a prop that a component does not declare."""

    LOST = 0
    # It is spread on something that takes it.
    TAKEN = 1
    # It is spread on something whose props are not known.
    UNKNOWN = 2


def handover(snapshot: Snapshot, target: Target, prop: str, depth: int = 0) -> Handover:
    declared = declaration(snapshot, target)
    path = declared.path
    if path is None or is_installed(path) or depth > _MOST_HANDOVERS or not written_props(snapshot, target).hands_on:
        return Handover.LOST
    uses = file_uses(snapshot, path)
    below = [item for item in uses.elements if uses.position(item.extent.start) >= declared.span.start]
    receivers = (item for item in below if item.spreads and item.owner == below[0].owner)
    return max((_received(snapshot, path, item, prop, depth) for item in receivers), default=Handover.LOST)


def _received(snapshot: Snapshot, path: str, element: Element, prop: str, depth: int) -> Handover:
    if element.form is Form.HTML:
        return Handover.TAKEN if tag_block(snapshot, element.name).shapes(prop) else Handover.LOST
    used = used_component(snapshot, path, element) if element.form is Form.TAG else None
    brief = brief_of(snapshot, used.target) if used else None
    if used is None or brief is None or not brief.is_typed:
        return Handover.UNKNOWN
    return Handover.TAKEN if brief.block.shapes(prop) else handover(snapshot, used.target, prop, depth + 1)


def _package_of(id: str) -> str:
    return split_package(id.partition("#")[0])[0]


@query
def wrapper_for(snapshot: Snapshot, folder: str, id: str) -> Alternative | None:
    """Finds the project's own version of a library's component."""
    installed = None if id in own_subjects(snapshot) else installed_component(snapshot, id)
    if installed is None:
        return None
    for entry in _namesakes(snapshot, folder, installed.name):
        own = _alternative(snapshot, entry)
        # A namesake may be something else altogether, unless it wraps this one or the team has documented it.
        if own.path and can_reach(snapshot, folder, own.path) and _stands_for(snapshot, folder, entry, id):
            return own
    special = _usual_wrapper(snapshot, installed.id, _plain_name(installed.name))
    return special if special and special.path and can_reach(snapshot, folder, special.path) else None


def can_take_children(snapshot: Snapshot, wrapper: Alternative) -> bool:
    """One with stories is what the team wants used, even if its content has to be given in another way."""
    entry = own_subjects(snapshot)[wrapper.id].entry
    brief = brief_of(snapshot, entry.target) if entry and entry.target and not entry.has_stories else None
    return brief is None or not brief.is_typed or bool(brief.block.shapes("children"))


def _stands_for(snapshot: Snapshot, folder: str, entry: CatalogEntry, id: str) -> bool:
    """A `BaseCard` that hands no props on is one kind of card, and another package's wrapper serves that package."""
    path = _alternative(snapshot, entry).path
    if entry.has_stories or path is None:
        return entry.has_stories
    wrappings = [item for item in wrappings_of(snapshot, entry) if id in (item.wrapped.id, item.wrapped.owner_id)]
    rendered = [
        item for item in file_uses(snapshot, path).elements if item.spreads and id in (item.component, item.base)
    ]
    # This also sees through `styled(X)`.
    is_made_of = entry.target is not None and meaning(snapshot, declared_target(snapshot, entry.target)).base == id
    if not wrappings and not rendered and not is_made_of:
        return False
    package = package_scopes(snapshot, folder)[:1]
    passes_props = is_made_of or bool(rendered) or any(item.passes_props for item in wrappings)
    if passes_props and package_scopes(snapshot, os.path.dirname(path))[:1] == package:
        return True
    own, direct = (_uses_in_package(snapshot, item, package) for item in (entry.id, id))
    return own >= direct


@query
def _uses_in_package(snapshot: Snapshot, id: str, package: tuple[str, ...]) -> int:
    usages = (item for item in usage_index(snapshot).by_component.get(id, ()) if item.element.component == id)
    in_app = (item for item in usages if item.kind is FileKind.APP)
    return sum(package_scopes(snapshot, os.path.dirname(item.path))[:1] == package for item in in_app)


@query
def _usual_wrapper(snapshot: Snapshot, id: str, name: str) -> Alternative | None:
    """A `StatusBadge` stands for `Badge` if it is the only such wrapper, has stories, and is the one used more."""
    entries = (
        entry for plain, named in _shared_components(snapshot).items() if plain.endswith(name) for entry in named
    )
    wrappers = [
        entry
        for entry in entries
        if any(item.wrapped.id == id and item.passes_props for item in wrappings_of(snapshot, entry))
    ]
    if len(wrappers) != 1 or not wrappers[0].has_stories:
        return None
    counts = _app_counts(snapshot)
    # The wrapper's own use of it is one of those counted.
    return _alternative(snapshot, wrappers[0]) if counts.get(wrappers[0].id, 0) >= counts.get(id, 0) else None
