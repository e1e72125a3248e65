"""A story, with its args and its render function worked out."""

from attrs import Factory, frozen
from tree_sitter import Node

from storyd.analysis.evaluation.evaluate import evaluate, member, record
from storyd.analysis.evaluation.values import (
    SPREAD,
    UNDEFINED,
    UNKNOWN,
    Expr,
    File,
    Record,
    Value,
    as_string,
    is_function,
    is_primitive,
)
from storyd.analysis.frameworks.api import Api
from storyd.analysis.frameworks.examples.writer import Writer
from storyd.analysis.index.csf import Meta
from storyd.analysis.js import nodes
from storyd.analysis.react.snippets import Irreducible
from storyd.analysis.react.story_values import Fields, StoryValues


@frozen
class Story:
    """`api` is that of the meta's component. `decorators` are the meta's list and then the story's."""

    name: str
    file: File
    api: Api
    component: Value
    args: Record
    render: Value = UNDEFINED
    decorators: list[Value] = Factory(list)
    arg_types: Record = Factory(Record)

    @property
    def render_arguments(self) -> list[Value]:
        """Of Storybook's context, only what the story file says is known."""
        arg_types = Record({SPREAD: UNKNOWN}).merged(self.arg_types)
        return [self.args, Record({SPREAD: UNKNOWN, "args": self.args, "argTypes": arg_types, "viewMode": "story"})]

    @property
    def note(self) -> str | None:
        return "The story's decorators are left out." if self.decorators else None


def component_name(story: Story, writer: Writer) -> str:
    """What the example calls the component."""
    given = story.component
    name = nodes.unwrap(given.node) if isinstance(given, Expr) else None
    if not isinstance(given, Expr) or name is None or not nodes.dotted_name(name):
        raise Irreducible("neither it nor its meta names a component or a render function")
    return writer.code(given.at(name))


def annotated_story(name: str, file: File, api: Api, meta: Record, own: Record) -> Story:
    args = record(meta.get("args")).merged(record(own.get("args")))
    mapped = {key: _mapped(value, key, (own, meta)) for key, value in args.members.items()}
    render = own.get("render") if "render" in own.members else meta.get("render")
    decorators = [item.get("decorators") for item in (meta, own) if "decorators" in item.members]
    arg_types = record(meta.get("argTypes")).merged(record(own.get("argTypes")))
    return Story(name, file, api, meta.get("component"), Record(mapped), render, decorators, arg_types)


def csf_story(file: File, meta: Meta, local: str, api: Api) -> Story:
    values = StoryValues(file.module)
    fields = values.named(local)
    is_plain = fields is not None and fields.is_complete
    own = _as_record(file, fields) if fields and is_plain else _built_story(file, local)
    return annotated_story(local, file, api, record(file.at(meta.literal)), own)


def _built_story(file: File, local: str) -> Record:
    """A story that a helper returns, or that spreads one from another file."""
    built = evaluate(file.at(file.module.bindings[local].value))
    assigned = Record({item.key: file.at(item.value) for item in file.module.assignments.get(local, ())})
    if is_function(built):
        built = Record({"render": built})
    if not isinstance(built, Record) or built.unread:
        raise Irreducible("it is put together by code that is not run here")
    return built.merged(assigned)


def _as_record(file: File, fields: Fields) -> Record:
    def converted(key: str, value: Node | Fields) -> Record:
        if isinstance(value, Fields):
            return Record({key: _as_record(file, value)})
        return record(file.at(value)) if key.startswith(SPREAD) else Record({key: file.at(value)})

    found = Record()
    for key, value in fields.members.items():
        found = found.merged(converted(key, value))
    return found


def _mapped(value: Value, key: str, annotations: tuple[Record, ...]) -> Value:
    """`argTypes.x.mapping` turns the option that a control shows into the real value."""
    for owner in annotations:
        mapping = evaluate(member(record(owner.get("argTypes")).get(key), "mapping"))
        if isinstance(mapping, Record) and is_primitive(option := evaluate(value)):
            return mapping.members.get(as_string(option), value)
    return value
