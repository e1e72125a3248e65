"""Fits a story's args to the compiled shapes of its component."""

from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.api.story_flow import WORD, ArgsFlow
from storyd.analysis.lint.model import Rule, Violation
from storyd.analysis.lint.props import prop_violations
from storyd.analysis.spec.shapes import Block
from storyd.analysis.usage.model import Element
from storyd.services.code.briefs import brief_of
from storyd.services.stories.imports import imported_files
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.file_lookup import config_file
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot, query


@query
def _preview_words(snapshot: Snapshot) -> frozenset[str]:
    """Gives the words of the preview and of the files that it imports, if they speak of args."""
    preview = config_file(snapshot, config_dir(snapshot), "preview")
    paths = [preview, *imported_files(snapshot, preview)] if preview else []
    words = (WORD.findall(disk.text_or_empty(snapshot, path)) for path in paths)
    return frozenset(word for found in words if {"args", "argTypes", "useArgs"} & set(found) for word in found)


def may_be_refused(snapshot: Snapshot, story: Element, target: Target, flow: ArgsFlow) -> bool:
    brief = brief_of(snapshot, target)
    return brief is None or any(arg_violations(snapshot, story, brief.block, flow))


def arg_violations(snapshot: Snapshot, story: Element, block: Block, flow: ArgsFlow) -> Iterator[Violation]:
    """Gives the args that do not fit. One that is no prop is fine if something else may read it."""

    def is_for_component(name: str) -> bool:
        is_read_elsewhere = name in flow.other_words or name in _preview_words(snapshot)
        return flow.reaches(name) and (bool(block.shapes(name)) or not is_read_elsewhere)

    # A polymorphic component's props depend on its element, which `render` may choose.
    if flow.render_words.isdisjoint(block.element_props):
        kept = tuple(arg for arg in story.attributes if is_for_component(arg.name) or arg.name in block.element_props)
        for violation in prop_violations(evolve(story, attributes=kept), block, is_typescript=False):
            if violation.code in (Rule.PROP_UNKNOWN, Rule.PROP_INVALID):
                yield violation
