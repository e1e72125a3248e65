"""The reader of Svelte components, and of stories in Svelte CSF."""

import os
from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.components.layout import SVELTE
from storyd.analysis.components.model import Component, Framework, Gap, GapKind, Section
from storyd.analysis.diagnostics import SourceError
from storyd.analysis.evaluation.evaluate import evaluate
from storyd.analysis.evaluation.values import Expr, File
from storyd.analysis.examples.snippet import Snippet
from storyd.analysis.frameworks.api import Api, Place, Question
from storyd.analysis.frameworks.examples.story import ComponentStory
from storyd.analysis.frameworks.examples.svelte import csf_example, markup_example, meta_literal, with_annotations
from storyd.analysis.frameworks.svelte import place_of, read_component, snippet_member
from storyd.analysis.index.csf import Meta
from storyd.analysis.index.svelte_csf import SvelteStories
from storyd.analysis.js.jsdoc import Doc
from storyd.services.docs.frameworks.reader import SourceReader
from storyd.services.docs.frameworks.scripts import file_component, imported_type, value_of
from storyd.services.docs.meta import read_meta
from storyd.services.docs.reader import FileMeta, Named
from storyd.services.docs.scripts import project_files
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot


class _SvelteReader(SourceReader):
    framework = Framework.SVELTE
    layout = SVELTE
    extensions = (".svelte",)

    def place(self, snapshot: Snapshot, target: Target) -> Place | None:
        path = target.file if target.is_own_file and target.file.endswith(".svelte") else None
        if path is None and (file := _component_file(snapshot, target)):
            path = file.path
        return place_of(path, disk.text_or_empty(snapshot, path)) if path else None

    def read(self, snapshot: Snapshot, target: Target) -> Api:
        if file := _component_file(snapshot, target):
            return read_component(file)
        written, about = imported_type(target)
        code = f"0 extends 1 & {written} ? any : import('svelte').ComponentProps<{written}>"
        return Api(
            questions=[Question(target.file, code, Section.PROPS, about=about)],
            source_gaps=[Gap(GapKind.REMARK, "Its source was not found, so only its props are shown.")],
        )

    def example(self, snapshot: Snapshot, story: ComponentStory) -> Snippet:
        return csf_example(story)

    def components_in(self, snapshot: Snapshot, path: str) -> Iterator[Named]:
        name = os.path.basename(path)
        # SvelteKit's pages and layouts start with a plus.
        if name.endswith(".svelte") and not name.startswith("+") and ".stories." not in name:
            yield file_component(path)

    def markup_meta(self, snapshot: Snapshot, path: str) -> FileMeta:
        stories = _stories(snapshot, path)
        if stories is None:
            return FileMeta()
        module = stories.script if stories.meta is not None else with_annotations(stories)
        literal = statement = meta_literal(stories, module)
        while statement is not None and statement.parent != module.root:
            statement = statement.parent
        return read_meta(snapshot, path, module, Meta(literal, statement or module.root, is_factory=False))

    def markup_example(self, snapshot: Snapshot, path: str, export_name: str) -> tuple[Snippet, Doc] | None:
        stories = _stories(snapshot, path)
        tag = stories.story_tags().get(export_name) if stories else None
        return markup_example(stories, tag, project_files(snapshot).open(path)) if stories and tag else None

    def component(self, snapshot: Snapshot, target: Target) -> Component:
        """Also lists each snippet as a slot, since it is a prop that fills the part of one."""
        found = super().component(snapshot, target)
        props, slots = {}, dict(found.members(Section.SLOTS))
        for name, prop in found.props.items():
            props[name] = evolve(prop, doc=Doc(prop.doc.description.removeprefix("- "), prop.doc.tags))
            if prop.type.text.startswith("Snippet") and not prop.type.choices:
                usage = snippet_member(name).usage
                slots[name] = evolve(prop, required=False, default=None, doc=Doc(tags=prop.doc.tags), usage=usage)
        return evolve(found, sections=found.sections | {Section.PROPS: props, Section.SLOTS: slots})


def _component_file(snapshot: Snapshot, target: Target) -> File | None:
    found = evaluate(value_of(project_files(snapshot), target))
    return found.file if isinstance(found, Expr) and found.node.type == "program" else None


def _stories(snapshot: Snapshot, path: str) -> SvelteStories | None:
    try:
        return SvelteStories(disk.text_or_empty(snapshot, path)) if path.endswith(".svelte") else None
    except SourceError:
        return None


READER = _SvelteReader()
