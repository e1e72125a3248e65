"""The reader as examples.py still asks for it."""

from storyd.analysis.evaluation.evaluate import record
from storyd.analysis.evaluation.stories import evaluated_story, story_annotations
from storyd.analysis.examples.snippet import Snippet
from storyd.analysis.index.csf import Meta
from storyd.analysis.js.jsdoc import Doc
from storyd.services.docs.catalog import is_react, story_component
from storyd.services.docs.framework import project_reader
from storyd.services.docs.scripts import project_files
from storyd.workspace.snapshot import Snapshot


class _Examples:
    def csf_example(self, snapshot: Snapshot, path: str, meta: Meta, local: str) -> Snippet:
        file = project_files(snapshot).open(path)
        story = evaluated_story(local, file, record(file.at(meta.literal)), story_annotations(file, local))
        return project_reader(snapshot).story_example(snapshot, story, story_component(snapshot, path))

    def markup_example(self, snapshot: Snapshot, path: str, export_name: str) -> tuple[Snippet, Doc] | None:
        return project_reader(snapshot).markup_example(snapshot, path, export_name)


def framework_reader(snapshot: Snapshot) -> _Examples | None:
    return None if is_react(snapshot) else _Examples()
