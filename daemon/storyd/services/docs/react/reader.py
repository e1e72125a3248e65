"""React behind the interface that every framework's reader has. What a listing does not need is imported later."""

from collections.abc import Iterable

from storyd.analysis.components.model import Component
from storyd.analysis.evaluation.stories import EvaluatedStory
from storyd.analysis.examples.snippet import Snippet
from storyd.analysis.index.csf import CSF_FILE
from storyd.analysis.react.exported import MAY_HOLD_COMPONENT, exported_components, exported_namespaces
from storyd.analysis.react.titled import titled_name
from storyd.services.docs.declaration import declaration
from storyd.services.docs.exports import find_name, part_target
from storyd.services.docs.react.source import likely_prop_names, read_declaration
from storyd.services.docs.reader import ComponentReader, Declaration, Named, name_in_title
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot


class _ReactReader(ComponentReader):
    has_mockups = True

    def declaration(self, snapshot: Snapshot, target: Target) -> Declaration:
        return read_declaration(snapshot, target)

    def component(self, snapshot: Snapshot, target: Target) -> Component:
        from storyd.services.docs.react.props import read_component

        return read_component(snapshot, target)

    def search_terms(self, snapshot: Snapshot, target: Target) -> Iterable[str]:
        return likely_prop_names(snapshot, target)

    def components_in(self, snapshot: Snapshot, path: str) -> Iterable[Named]:
        content = disk.bytes_or_empty(snapshot, path)
        if b"export" not in content or not MAY_HOLD_COMPONENT.search(content):
            return ()
        module = disk.module_at(snapshot, path)
        found = exported_components(module, path)
        for name in exported_namespaces(module):
            if _holds_component(snapshot, Target.exported(path, name)):
                found[name] = name
        return [Named(name, Target.exported(path, export_name)) for name, export_name in found.items()]

    def implied_component(self, snapshot: Snapshot, path: str, title: str) -> Named | None:
        if not title or not CSF_FILE.search(path):
            return None
        names = titled_name(disk.module_at(snapshot, path), name_in_title(title))
        return Named(".".join(names), find_name(snapshot, path, names)) if names else None

    def story_example(self, snapshot: Snapshot, story: EvaluatedStory, component: Named | None) -> Snippet:
        from storyd.analysis.examples.jsx import jsx_example

        return jsx_example(story)


def _holds_component(snapshot: Snapshot, namespace: Target) -> bool:
    """Whether a part of it is declared as a component, which tells it from a module of constants or classes."""
    for name in declaration(snapshot, namespace).parts:
        part = declaration(snapshot, part_target(snapshot, namespace, name))
        if part.path and (part.is_namespace or exported_components(disk.module_at(snapshot, part.path), part.path)):
            return True
    return False


READER = _ReactReader()
