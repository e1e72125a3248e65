"""How much each component is used, and what of the design system is not used at all."""

import re
from collections import Counter

from attrs import frozen

from storyd.analysis.components.model import INPUT_SECTIONS, Prop
from storyd.analysis.usage.model import FileKind, Form
from storyd.services.code.briefs import brief_of
from storyd.services.code.files import file_kind
from storyd.services.code.index import Usage, usage_index
from storyd.services.code.props import sets_prop
from storyd.services.code.subjects import Subject, is_namespace, own_subjects, used_installed, with_parts
from storyd.services.docs.catalog import CatalogEntry
from storyd.services.docs.declaration import component_of, declaration
from storyd.workspace.compiler.probe import Target
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query

# A framework or a router finds these by their place, and no code names them.
_SCREEN = re.compile(r"(?:^|/)(?:pages|routes|views|layouts|screens)/|(?:^|/)(?:App|app|main|root|_app|layout|page)\.")
_FRAMEWORKS = ("react#", "react-dom#", "preact#", "vue#", "svelte#", "storybook#", "@storybook/")


@frozen
class ComponentUse:
    """`never_set` has the props that no use in the app sets. It is None where that cannot be told."""

    id: str
    name: str
    is_own: bool
    counts: Counter[FileKind]
    file_count: int
    is_unused: bool = False
    never_set: tuple[str, ...] | None = None

    @property
    def count(self) -> int:
        return self.counts[FileKind.APP]


@query
def component_uses(snapshot: Snapshot) -> tuple[ComponentUse, ...]:
    """Lists the project's components and the installed ones that it renders, the most used first."""
    by_component = usage_index(snapshot).by_component
    installed = [
        subject
        for subject in used_installed(snapshot)
        if not subject.id.startswith(_FRAMEWORKS) and any(map(_shows_component, by_component[subject.id]))
    ]
    found = (_use_of(snapshot, subject) for subject in (*own_subjects(snapshot).values(), *installed))
    return tuple(sorted(found, key=lambda use: (-use.count, use.name, use.id)))


def _shows_component(usage: Usage) -> bool:
    """A package's value that is only passed on may as well be a class or a constant."""
    return usage.element.form is not Form.VALUE


def _use_of(snapshot: Snapshot, subject: Subject) -> ComponentUse:
    by_component, entry = usage_index(snapshot).by_component, subject.entry
    usages = [usage for id in with_parts(snapshot, subject) for usage in by_component.get(id, ())]
    in_app = [usage for usage in usages if usage.kind is FileKind.APP]
    counts, file_count = Counter(usage.kind for usage in usages), len({usage.path for usage in in_app})
    if entry is None or entry.target is None:
        return ComponentUse(subject.id, subject.name, False, counts, file_count)
    path = declaration(snapshot, entry.target).path
    is_only_recursive = all(usage.path == path and usage.element.owner == entry.name for usage in in_app)
    is_unused = is_only_recursive and _is_of_design_system(snapshot, entry, path)
    never_set = None if is_namespace(snapshot, entry) else _never_set(snapshot, entry.target, in_app)
    return ComponentUse(subject.id, subject.name, True, counts, file_count, is_unused, never_set)


def _is_of_design_system(snapshot: Snapshot, entry: CatalogEntry, path: str | None) -> bool:
    if path is None:
        return entry.has_stories
    return file_kind(snapshot, path) is FileKind.APP and not _SCREEN.search(shown_path(snapshot, path))


def _never_set(snapshot: Snapshot, target: Target, usages: list[Usage]) -> tuple[str, ...] | None:
    """Asks the compiler only where every use shows all that it sets."""
    if not usages or any(usage.element.spreads or usage.element.form is Form.VALUE for usage in usages):
        return None
    if (brief := brief_of(snapshot, target)) is not None and brief.is_typed:
        return tuple(name for name in brief.declared if not any(sets_prop(usage.element, name) for usage in usages))
    component = component_of(snapshot, target)
    if not component.takes_props and not component.is_complete:
        return None
    props = (prop for section in INPUT_SECTIONS for prop in component.members(section).values() if _is_own(prop))
    unset = (prop for prop in props if not any(_is_set(usage, prop) for usage in usages))
    return tuple(dict.fromkeys(prop.name for prop in unset))


def _is_own(prop: Prop) -> bool:
    return not prop.is_readonly and (prop.source is None or prop.source.package is None)


def _is_set(usage: Usage, prop: Prop) -> bool:
    return any(sets_prop(usage.element, name) for name in (prop.name, prop.class_property) if name)
