"""The interface behind which each framework's components are read."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from attrs import Factory, frozen
from tree_sitter import Node

from storyd.analysis.components.model import Component, Gap, GapKind
from storyd.analysis.diagnostics import Span
from storyd.analysis.evaluation.stories import EvaluatedStory
from storyd.analysis.examples.snippet import Snippet
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.module import SCRIPT_EXTENSIONS, Import
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot


@frozen
class Named:
    """A component, under the name that a file gives it."""

    name: str
    target: Target


@frozen
class FileMeta:
    """What a story file's meta says. `expression` is its `component` as written, even if that cannot be followed."""

    doc: Doc = Factory(Doc)
    component: Named | None = None
    expression: str | None = None
    subcomponents: tuple[Named, ...] = ()


@frozen
class Declaration:
    """Where the project declares a component, what its comment says, and which parts its source gives it.

    `path` is absolute. It is None for a component from a dependency, or one that cannot be found.
    One that `is_namespace` only holds parts, and is no component itself.
    """

    path: str | None = None
    span: Span = Factory(Span)
    doc: Doc = Factory(Doc)
    parts: tuple[str, ...] = ()
    is_namespace: bool = False


def name_in_title(title: str) -> str:
    """Gives the name that a title such as "Forms/Date Picker" gives its component."""
    return "".join(title.rpartition("/")[2].split())


class ComponentReader(ABC):
    """Reads the components and stories of one framework. Only `component` may start the compiler."""

    # The files that may declare a component.
    extensions: tuple[str, ...] = SCRIPT_EXTENSIONS
    # Whether mockups can be checked against its components, and drawn with them.
    has_mockups = False

    @abstractmethod
    def declaration(self, snapshot: Snapshot, target: Target) -> Declaration:
        """Finds a component in the source. Listing asks this of every component, so it must be quick."""

    @abstractmethod
    def component(self, snapshot: Snapshot, target: Target) -> Component:
        """Reads all that a component offers. What cannot be read becomes a gap."""

    @abstractmethod
    def search_terms(self, snapshot: Snapshot, target: Target) -> Iterable[str]:
        """Gives the names of the members that the source spells out, which are good enough to search by."""

    @abstractmethod
    def components_in(self, snapshot: Snapshot, path: str) -> Iterable[Named]:
        """Gives the components that a source file offers."""

    @abstractmethod
    def implied_component(self, snapshot: Snapshot, path: str, title: str) -> Named | None:
        """Finds the component of a story file whose meta names none."""

    @abstractmethod
    def story_example(self, snapshot: Snapshot, story: EvaluatedStory, component: Named | None) -> Snippet:
        """Writes a story as the framework's plain code, or raises Irreducible. `component` is its file's."""

    def missing_component(self, snapshot: Snapshot) -> Gap:
        """Says why a story file for which no component was found shows no props."""
        return Gap(GapKind.NOT_A_COMPONENT, "No props are shown, since the meta names no `component`.")

    def api_description(self, name: str, component: Component) -> str | None:
        """Gives a component's members as Markdown, for a framework whose manifests hold that."""
        return None

    def named_by(self, snapshot: Snapshot, path: str, value: Node) -> Named | None:
        """Finds the component that a meta gives in some other way than by an imported name."""
        return None

    def markup_meta(self, snapshot: Snapshot, path: str) -> FileMeta:
        """Reads the meta of a story file in the framework's own format."""
        return FileMeta()

    def markup_example(self, snapshot: Snapshot, path: str, export_name: str) -> tuple[Snippet, Doc] | None:
        """Reads a story of a file in the framework's own format."""
        return None

    def own_import(self, snapshot: Snapshot, path: str, name: str) -> dict[str, Import] | None:
        """Says how a user imports what the file at `path` calls `name`. None leaves it to the rule for exports."""
        return None
