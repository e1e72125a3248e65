"""Stands in for the reader of a framework that storyd does not read, and says so."""

from collections.abc import Iterable

from storyd.analysis.components.model import Component, Gap, GapKind
from storyd.analysis.evaluation.stories import EvaluatedStory
from storyd.analysis.examples.snippet import Irreducible, Snippet
from storyd.services.docs.framework import project_framework
from storyd.services.docs.reader import ComponentReader, Declaration, Named
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot


class _UnreadFramework(ComponentReader):
    extensions = ()

    def declaration(self, snapshot: Snapshot, target: Target) -> Declaration:
        return Declaration()

    def component(self, snapshot: Snapshot, target: Target) -> Component:
        return Component(gaps=(self.missing_component(snapshot),))

    def missing_component(self, snapshot: Snapshot) -> Gap:
        if name := project_framework(snapshot).name:
            reason = f"storyd does not read the components of the {name} renderer."
        else:
            reason = "storyd cannot tell the project's framework. Write it out as `framework` in the config."
        return Gap(GapKind.UNREAD_FRAMEWORK, f"Props are missing: {reason}")

    def search_terms(self, snapshot: Snapshot, target: Target) -> Iterable[str]:
        return ()

    def components_in(self, snapshot: Snapshot, path: str) -> Iterable[Named]:
        return ()

    def implied_component(self, snapshot: Snapshot, path: str, title: str) -> Named | None:
        return None

    def story_example(self, snapshot: Snapshot, story: EvaluatedStory, component: Named | None) -> Snippet:
        raise Irreducible("storyd does not write examples for its framework")


READER = _UnreadFramework()
