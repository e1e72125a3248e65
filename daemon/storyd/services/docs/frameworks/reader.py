"""What the readers of Vue, Svelte, Angular and web components share."""

from abc import abstractmethod
from collections.abc import Iterable

from attrs import evolve

from storyd.analysis.components.layout import Layout
from storyd.analysis.components.model import Component, Framework
from storyd.analysis.diagnostics import Span
from storyd.analysis.evaluation.stories import EvaluatedStory
from storyd.analysis.examples.snippet import Snippet
from storyd.analysis.frameworks.api import Api, Place
from storyd.analysis.frameworks.examples.story import ComponentStory, with_api
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.module import Import
from storyd.services.docs.exports import find_import
from storyd.services.docs.frameworks.namesake import namesake
from storyd.services.docs.frameworks.typed import typed_component
from storyd.services.docs.imports import portable_import
from storyd.services.docs.namespaces import namespace_declaration
from storyd.services.docs.reader import ComponentReader, Declaration, Named, name_in_title
from storyd.services.docs.scripts import script_at
from storyd.workspace.compiler.probe import Target
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query


class SourceReader(ComponentReader):
    """Reads a component in two steps: from its source, and then the compiler answers what that leaves open."""

    framework: Framework
    layout: Layout

    @abstractmethod
    def place(self, snapshot: Snapshot, target: Target) -> Place | None:
        """Where the project declares a component. Listing asks this of every component, so it is quick."""

    @abstractmethod
    def read(self, snapshot: Snapshot, target: Target) -> Api:
        """What the source declares."""

    @abstractmethod
    def example(self, snapshot: Snapshot, story: ComponentStory) -> Snippet:
        """Raises Irreducible for a story that cannot be written in the framework's own syntax."""

    def declaration(self, snapshot: Snapshot, target: Target) -> Declaration:
        if namespace := namespace_declaration(snapshot, target, lambda part: self._place_of_part(snapshot, part)):
            return namespace
        place = self.place(snapshot, target)
        return Declaration(place.path, place.span, place.doc) if place else Declaration()

    def _place_of_part(self, snapshot: Snapshot, part: Target) -> tuple[str, Span] | None:
        place = self.place(snapshot, part)
        return (place.path, place.span) if place else None

    def component(self, snapshot: Snapshot, target: Target) -> Component:
        source = self.declaration(snapshot, target)
        if source.is_namespace and source.parts:
            return Component(self.framework, parts=source.parts, is_namespace=True)
        return evolve(
            typed_component(snapshot, self, target, source.path),
            framework=self.framework,
            export_name=".".join(target.names),
            path=shown_path(snapshot, source.path) if source.path else None,
            doc=source.doc,
        )

    def api_description(self, name: str, component: Component) -> str:
        return self.layout.markdown(name, component)

    def search_terms(self, snapshot: Snapshot, target: Target) -> Iterable[str]:
        api = self.declared(snapshot, target)
        return (*filter(None, [api.selector]), *(name for members in api.sections.values() for name in members))

    def implied_component(self, snapshot: Snapshot, path: str, title: str) -> Named | None:
        """Finds the namespace of parts that the title names, or else the component that the file is named after."""
        for local, origin in script_at(snapshot, path).imports.items():
            if local.casefold() == name_in_title(title).casefold():
                target = find_import(snapshot, path, origin)
                if self.declaration(snapshot, target).parts:
                    return Named(local, target)
        return namesake(snapshot, path, self.components_in)

    def own_import(self, snapshot: Snapshot, path: str, name: str) -> dict[str, Import] | None:
        local = name.partition(".")[0]
        origin = script_at(snapshot, path).imports.get(local)
        return {local: portable_import(snapshot, path, local, origin)} if origin else None

    def declared(self, snapshot: Snapshot, target: Target) -> Api:
        return _declared(snapshot, self, target)

    def story_example(self, snapshot: Snapshot, story: EvaluatedStory, component: Named | None) -> Snippet:
        api = _outline(snapshot, self, component.target) if component else Api()
        return self.example(snapshot, with_api(story, api))


@query
def _declared(snapshot: Snapshot, reader: SourceReader, target: Target) -> Api:
    return reader.read(snapshot, target)


@query
def _outline(snapshot: Snapshot, reader: SourceReader, target: Target) -> Api:
    """What examples need of an API. Without its comments, an edit to one leaves them as they are."""
    api = reader.declared(snapshot, target)
    sections = {
        section: {name: evolve(member, doc=Doc()) for name, member in members.items()}
        for section, members in api.sections.items()
    }
    return Api(api.selector, api.is_standalone, sections=sections)
