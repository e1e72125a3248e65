"""The args of stories that their components refuse."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from attrs import evolve, frozen

from storyd.analysis.api.story_flow import ArgsFlow, args_flow
from storyd.analysis.components.documents import StoryDocs
from storyd.analysis.components.model import Component
from storyd.analysis.diagnostics import Diagnostic, SourceError
from storyd.analysis.evaluation.evaluate import record
from storyd.analysis.evaluation.stories import evaluated_story, story_annotations
from storyd.analysis.index.csf import CSF_FILE, find_meta
from storyd.analysis.usage.model import Attribute, Element, Form
from storyd.services.code.uses import with_imports
from storyd.services.code.written import written_uses
from storyd.services.docs.catalog import file_meta
from storyd.services.docs.declaration import component_of
from storyd.services.docs.scripts import project_files
from storyd.services.index.service import story_index
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query, saved_query

STORY_FORMS = (Form.ARGS, Form.RENDER_ARGS)

_TYPE_NAMES: dict[type, str] = {str: "string", bool: "boolean", int: "number", float: "number"}
_OF_EVERY_ELEMENT = frozenset({"className", "style", "id", "onClick", "onChange", "onFocus", "onBlur"})
_EXCUSES = ("@ts-expect-error", "@ts-ignore")


@frozen
class Refusal:
    """`story` is the story's export. Several stories share a place if the arg is their meta's."""

    story: str
    diagnostic: Diagnostic


@saved_query
def story_flows(snapshot: Snapshot, path: str) -> dict[str, ArgsFlow]:
    """Says how the args of each of a file's stories reach the component, by the story's export."""
    stories = [item for item in written_uses(snapshot, path).elements if item.form in STORY_FORMS]
    if not CSF_FILE.search(path):
        return {item.name: ArgsFlow(is_passed_on=item.form is Form.ARGS) for item in stories}
    file = project_files(snapshot).open(path)
    try:
        meta = record(file.at(find_meta(file.module).literal))
    except SourceError:
        return {}
    layers = {item.name: (meta, story_annotations(file, item.name)) for item in stories}
    return {name: args_flow(evaluated_story(name, file, *pair), pair) for name, pair in layers.items()}


class _Story(NamedTuple):
    """A story whose args reach its component. `element` has the component's name."""

    export: str
    element: Element
    target: Target
    flow: ArgsFlow


def _stories(snapshot: Snapshot, path: str) -> Iterator[_Story]:
    named = file_meta(snapshot, path).component
    for story in written_uses(snapshot, path).elements if named else ():
        if named and story.form in STORY_FORMS and (story.attributes or story.spreads):
            flow = story_flows(snapshot, path).get(story.name, ArgsFlow())
            if flow.is_passed_on and not flow.is_intercepted:
                element = evolve(with_imports(snapshot, path, story), name=named.name)
                yield _Story(story.name, element, named.target, flow)


@query
def _may_have_refusals(snapshot: Snapshot, path: str) -> bool:
    """A first look at many components together clears most files. For one component it would be a detour."""
    from storyd.services.api.arg_fitting import may_be_refused

    return any(may_be_refused(snapshot, story.element, story.target, story.flow) for story in _stories(snapshot, path))


@query
def _refusals(snapshot: Snapshot, path: str) -> tuple[Refusal, ...]:
    found = []
    for export, element, target, flow in _stories(snapshot, path):
        component = component_of(snapshot, target)
        # A component with no props at all is a stub or takes its data elsewhere, and its args only feed the controls.
        if not component.takes_props or _is_plainly_taken(element, component):
            continue
        # Most stories never get here, and the checker is slow to import.
        from storyd.services.api.arg_fitting import arg_violations
        from storyd.services.lint.components import block_of

        for violation in arg_violations(snapshot, element, block_of(snapshot, target), flow):
            span = written_uses(snapshot, path).span(violation.extent)
            lines = disk.text_or_empty(snapshot, path).split("\n")
            if not span.start.line or not any(excuse in lines[span.start.line - 1] for excuse in _EXCUSES):
                diagnostic = Diagnostic(path, span, "story-arg-refused", violation.message, "warning")
                found.append(Refusal(export, diagnostic))
    return tuple(found)


def _is_plainly_taken(story: Element, component: Component) -> bool:
    """Tells whether the listed props alone show that every arg fits, which spares compiling the shapes."""

    def is_listed(arg: Attribute) -> bool:
        prop = component.props.get(arg.name)
        if prop is None:
            is_inherited = bool(component.folded_props) and not any(
                arg.name in item.omitted for item in component.folded_props
            )
            return (
                arg.name == "children"
                or not arg.name.isidentifier()
                or (arg.name in _OF_EVERY_ELEMENT and is_inherited)
            )
        members = {prop.type.text, *(choice.value for choice in prop.type.choices)}
        spellings = ({json.dumps(item.value), _TYPE_NAMES.get(type(item.value)), "ReactNode"} for item in arg.constants)
        return all(members & spelt for spelt in spellings)

    return all(map(is_listed, story.attributes))


@query
def refused_args(snapshot: Snapshot) -> tuple[Diagnostic, ...]:
    paths = dict.fromkeys(entry.path for entry in story_index(snapshot).entries.values() if entry.is_story)
    doubtful = (path for path in paths if _may_have_refusals(snapshot, path))
    return tuple(dict.fromkeys(item.diagnostic for path in doubtful for item in _refusals(snapshot, path)))


def noted_story(snapshot: Snapshot, story: StoryDocs) -> StoryDocs:
    """Gives the story, with a note if its component refuses its args."""
    entry = story_index(snapshot).entries.get(story.id or "")
    if entry is None:
        return story
    messages = [item.diagnostic.message for item in _refusals(snapshot, entry.path) if item.story == entry.export_name]
    if not messages:
        return story
    sentences = ("Do not copy this story as it is.", *dict.fromkeys(messages), story.note)
    return evolve(story, note=" ".join(filter(None, sentences)))
