"""What each `type` of a spec stands for among the project's own components. Nothing here starts the compiler."""

from attrs import evolve, frozen

from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.spec.tags import ALLOWED_TAGS
from storyd.services.docs.catalog import CatalogEntry, storied_components
from storyd.services.docs.declaration import declaration, identity_of
from storyd.services.docs.exports import part_target
from storyd.services.docs.parts import declared_parts
from storyd.services.docs.storyless import storyless_components
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query


@frozen
class Installed:
    """How a package's component or icon is imported: by `entry`, under the name `local`.

    `declaration` is its file and its name there. An icon's props are those of `typed_like`, as its whole set's are.
    """

    entry: Target
    local: str
    declaration: tuple[str, str] | None
    typed_like: Target | None = None


@frozen
class Meaning:
    """A component or subcomponent. `exact` is a `type` that means it alone, and `component_id` its docs entry."""

    name: str
    exact: str
    component_id: str
    target: Target
    doc: Doc
    installed: Installed | None = None

    def member(self, snapshot: Snapshot, key: str) -> "Meaning":
        target = part_target(snapshot, self.target, key)
        doc, installed = declaration(snapshot, target).doc, self.installed
        if installed is not None:
            entry = evolve(installed.entry, names=(*installed.entry.names, key))
            installed = evolve(installed, entry=entry, typed_like=None)
        return Meaning(f"{self.name}.{key}", f"{self.exact}.{key}", self.component_id, target, doc, installed)


Names = dict[str, tuple[Meaning, ...]]


def _meanings_of(snapshot: Snapshot, component: CatalogEntry) -> list[Meaning]:
    # The id of a component titled "Button" would be taken for the tag.
    is_taken = component.id in ALLOWED_TAGS or component.id == "sketch"
    exact = f"{component.id}#{component.name}" if is_taken else component.id
    found = []
    if component.target is not None and not declaration(snapshot, component.target).is_namespace:
        found.append(Meaning(component.name, exact, component.id, component.target, component.doc))
    for part in declared_parts(snapshot, component):
        source = declaration(snapshot, part.target)
        is_own = part.name.startswith(f"{component.name}.")
        part_exact = exact + part.name.removeprefix(component.name) if is_own else f"{component.id}#{part.name}"
        if not source.is_namespace:
            found.append(Meaning(part.name, part_exact, component.id, part.target, source.doc))
    for part in component.subcomponents:
        doc = declaration(snapshot, part.target).doc
        found.append(Meaning(part.name, f"{component.id}#{part.name}", component.id, part.target, doc))
    return found


def _by_name(snapshot: Snapshot, components: tuple[CatalogEntry, ...]) -> Names:
    found: dict[str, dict[object, Meaning]] = {}
    meanings = [meaning for component in components for meaning in _meanings_of(snapshot, component)]
    # Of two entries for one component, its own says more than one that lists it as a subcomponent.
    for meaning in sorted(meanings, key=lambda meaning: "#" in meaning.exact):
        identity = identity_of(snapshot, meaning.target)
        for name in (meaning.name, meaning.exact):
            found.setdefault(name, {}).setdefault(identity, meaning)
    return {name: tuple(by_identity.values()) for name, by_identity in found.items()}


@query
def _storied(snapshot: Snapshot) -> Names:
    return _by_name(snapshot, storied_components(snapshot))


@query
def _storyless(snapshot: Snapshot) -> Names:
    return _by_name(snapshot, storyless_components(snapshot))


@query
def meanings(snapshot: Snapshot, name: str) -> tuple[Meaning, ...]:
    """Several if the name is ambiguous. A member that only the compiler can see is not found here."""
    return _storied(snapshot).get(name) or _storyless(snapshot).get(name, ())


def unambiguous_names(snapshot: Snapshot) -> dict[str, Meaning]:
    """Every `type` that means one component, ids included."""
    every = _storyless(snapshot) | _storied(snapshot)
    return {name: found[0] for name, found in every.items() if len(found) == 1 and name not in ALLOWED_TAGS}


@query
def component_names(snapshot: Snapshot) -> dict[str, Meaning]:
    """Every component and subcomponent, under the shortest `type` that means it alone."""
    found: dict[str, Meaning] = {}
    seen = set()
    for name, several in (*_storied(snapshot).items(), *_storyless(snapshot).items()):
        for meaning in several if name == several[0].name else ():
            if (name, meaning.target) not in seen:
                seen.add((name, meaning.target))
                is_plain = meanings(snapshot, name) == (meaning,) and name not in ALLOWED_TAGS
                found.setdefault(name if is_plain else meaning.exact, meaning)
    return found
