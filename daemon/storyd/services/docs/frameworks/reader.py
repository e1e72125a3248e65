"""The interface that every framework's reader has."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.frameworks.api import Api, Place
from storyd.analysis.frameworks.examples.story import Story, csf_story
from storyd.analysis.frameworks.layout import Layout
from storyd.analysis.index.csf import Meta
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.module import SCRIPT_EXTENSIONS, Import
from storyd.analysis.react.snippets import Irreducible, Snippet
from storyd.services.docs.catalog import FileMeta, Named, story_component
from storyd.services.docs.exports import source_of_import
from storyd.services.docs.frameworks.scripts import imported_specifiers, project_files, script_at
from storyd.services.docs.frameworks.typed import described_api
from storyd.services.docs.imports import portable_import
from storyd.services.docs.manifest import Manifest
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query


class Reader(ABC):
    """Reads source only. The compiler comes in afterwards, for the questions that an Api leaves open."""

    # What Storybook's manifests call the renderer.
    renderer: str
    layout: Layout
    # The files that may declare a component.
    extensions: tuple[str, ...] = SCRIPT_EXTENSIONS

    @abstractmethod
    def place(self, snapshot: Snapshot, target: Target) -> Place | None:
        """Where the project declares a component. Listing asks this of every component, so it is quick."""

    @abstractmethod
    def read(self, snapshot: Snapshot, target: Target) -> Api:
        """What the source declares."""

    @abstractmethod
    def example(self, snapshot: Snapshot, story: Story) -> Snippet:
        """Raises Irreducible for a story that cannot be written in the framework's own syntax."""

    @abstractmethod
    def components_in(self, snapshot: Snapshot, path: str) -> Iterator[Named]:
        """The components that a source file offers."""

    def named_by(self, snapshot: Snapshot, path: str, value: Node) -> Named | None:
        """The component that a meta gives in some other way than by an imported name."""
        return None

    def markup_meta(self, snapshot: Snapshot, path: str) -> FileMeta:
        """The meta of a story file in the framework's own format."""
        return FileMeta()

    def markup_example(self, snapshot: Snapshot, path: str, export_name: str) -> tuple[Snippet, Doc] | None:
        """A story of such a file."""
        return None

    def namesake(self, snapshot: Snapshot, path: str) -> Named | None:
        """For a meta with no component: the one in the imported file that the story file is named after."""
        module = script_at(snapshot, path)
        for specifier in imported_specifiers(module):
            source = source_of_import(snapshot, path, specifier) if _stem(specifier) == _stem(path) else None
            for found in self.components_in(snapshot, source) if source and source != path else ():
                origin = Import(specifier, found.target.names[0])
                local = (name for name, other in module.imports.items() if other == origin)
                return Named(next(local, found.name), found.target)
        return None

    def own_import(self, snapshot: Snapshot, path: str, name: str) -> dict[str, Import] | None:
        """How a user imports what the file at `path` calls `name`. None leaves it to the rule for exports."""
        local = name.partition(".")[0]
        origin = script_at(snapshot, path).imports.get(local)
        return {local: portable_import(snapshot, path, local, origin)} if origin else None

    def declared(self, snapshot: Snapshot, target: Target) -> Api:
        return _declared(snapshot, self, target)

    def manifest(self, snapshot: Snapshot, name: str, target: Target) -> Manifest:
        return _manifest(snapshot, self, name, target)

    def finished(self, name: str, api: Manifest) -> Manifest:
        """Completes the JSON of an API once its types are known, and gives any more fields for the manifest."""
        return {}

    def csf_example(self, snapshot: Snapshot, path: str, meta: Meta, local: str) -> Snippet:
        component = story_component(snapshot, path)
        api = _outline(snapshot, self, component.target) if component else Api()
        try:
            return self.example(snapshot, csf_story(project_files(snapshot).open(path), meta, local, api))
        except RecursionError:
            raise Irreducible("its code is nested too deeply") from None


def _stem(path: str) -> str:
    return os.path.basename(path).partition(".")[0].casefold()


@query
def _declared(snapshot: Snapshot, reader: Reader, target: Target) -> Api:
    return reader.read(snapshot, target)


@query
def _outline(snapshot: Snapshot, reader: Reader, target: Target) -> Api:
    """What examples need of an API. Without its comments, an edit to one leaves them as they are."""
    api = reader.declared(snapshot, target)
    sections = {
        section: {name: evolve(member, doc=Doc()) for name, member in members.items()}
        for section, members in api.sections.items()
    }
    return Api(api.selector, api.is_standalone, sections=sections)


@query
def _manifest(snapshot: Snapshot, reader: Reader, name: str, target: Target) -> Manifest:
    api, problems = described_api(snapshot, reader, target)
    own = reader.finished(name, api)
    description = reader.layout.markdown(name, api)
    return {"renderer": reader.renderer, "api": api, "apiDescription": description, "problems": problems, **own}
