"""What a story comes to in any framework: its annotations over its meta's, and the args that it is drawn with."""

import textwrap

from attrs import Factory, frozen

from storyd.analysis.evaluation import operators
from storyd.analysis.evaluation.evaluate import callable_behind, evaluate, exported, member, record, string, truth
from storyd.analysis.evaluation.values import (
    SPREAD,
    UNDEFINED,
    UNKNOWN,
    Expr,
    File,
    Record,
    Value,
    as_string,
    is_primitive,
    source_of,
    truth_of,
)
from storyd.analysis.js import nodes

# A meta's annotations and then a story's. The later one wins.
Layers = tuple[Record, Record]


@frozen
class EvaluatedStory:
    """`args` are those that the render function gets: mapped, and without any that an `if` hides.

    `decorators` are the meta's list and then the story's. `doubts` name what may change the args but was not read.
    `is_complete` is false if code that is not run here puts the story together.
    """

    name: str
    file: File
    component: Value
    args: Record
    render: Value = UNDEFINED
    decorators: list[Value] = Factory(list)
    arg_types: Record = Factory(Record)
    parameters: Value = UNDEFINED
    doubts: tuple[str, ...] = ()
    is_complete: bool = True

    @property
    def render_arguments(self) -> list[Value]:
        """The args and Storybook's context, of which only what the story file says is known."""
        arg_types = Record({SPREAD: UNKNOWN}).merged(self.arg_types)
        return [self.args, Record({SPREAD: UNKNOWN, "args": self.args, "argTypes": arg_types, "viewMode": "story"})]


@frozen
class DeclaredArgs:
    """The names in the `args` and `argTypes` of a story and its meta, and those of them that have a `mapping`."""

    names: tuple[str, ...] = ()
    mapped: tuple[str, ...] = ()
    is_complete: bool = False


def story_annotations(file: File, export_name: str) -> Record:
    """What a story says of itself, in any version of CSF. A story that is a function has that as its `render`."""
    value = exported(file, export_name)
    found = evaluate(value)
    made = found.origin if isinstance(found, Record) else value
    template = _bound_template(made)
    if template is None and callable_behind(found) is None:
        return record(value)
    members = found.members if isinstance(found, Record) else {}
    own = {key: item for key, item in members.items() if item is not made}
    return Record({"render": template or made} | own)


def _bound_template(value: Value) -> Value:
    """The `Template` of `Template.bind({})`, or None."""
    call = nodes.unwrap(value.node) if isinstance(value, Expr) else None
    return value.at(nodes.receiver(call)) if isinstance(value, Expr) and nodes.called_name(call) == "bind" else None


def evaluated_story(name: str, file: File, meta: Record, own: Record) -> EvaluatedStory:
    layers = meta, own
    doubts = [source_of(spread) for spread in meta.unread if meta.known("args") is UNKNOWN]
    given = _merged(layers, "args")
    mapped = Record({key: _mapped(value, key, layers, doubts) for key, value in given.members.items()})
    shown = {key: value for key, value in mapped.members.items() if not _is_hidden(key, mapped, layers)}
    has_own_render = own.get("render") is not UNDEFINED and not _is_written_undefined(own.get("render"))
    return EvaluatedStory(
        name,
        file,
        component=meta.get("component"),
        args=Record(shown),
        render=own.get("render") if has_own_render else meta.get("render"),
        decorators=[
            layer.get("decorators") for layer in layers if evaluate(layer.get("decorators")) not in ([], UNDEFINED)
        ],
        arg_types=_merged(layers, "argTypes"),
        parameters=own.get("parameters"),
        doubts=tuple(doubts),
        is_complete=not own.unread,
    )


def _is_written_undefined(value: Value) -> bool:
    return isinstance(value, Expr) and value.node.type == "undefined"


def _merged(layers: Layers, *keys: str) -> Record:
    meta, own = (record(annotation(layer, *keys)) for layer in layers)
    return Record(meta.merged(own).members)


def annotation(owner: Value, *keys: str) -> Value:
    """A nested member as it is written, whatever a spread that cannot be followed may do to it."""
    for key in keys:
        owner = record(owner).get(key)
    return owner


def _mapped(value: Value, key: str, layers: Layers, doubts: list[str]) -> Value:
    """`argTypes.x.mapping` turns the option that a control shows, or each of a list of them, into the real value."""
    mappings = [annotation(layer, "argTypes", key, "mapping") for layer in reversed(layers)]
    if all(mapping is UNDEFINED for mapping in mappings):
        return value
    found = evaluate(value)
    options = found if isinstance(found, list) else [value]
    mapped = [_mapped_option(option, mappings) for option in options]
    if any(item is UNKNOWN for item in mapped):
        doubts.append(f"argTypes.{key}.mapping")
        return value
    if all(item is option for item, option in zip(mapped, options, strict=True)):
        return value
    return mapped if isinstance(found, list) else mapped[0]


def _mapped_option(option: Value, mappings: list[Value]) -> Value:
    name = evaluate(option)
    for mapping in mappings if is_primitive(name) else ():
        found = member(mapping, as_string(name))
        if found is not UNDEFINED:
            return found
    return option


def _is_hidden(key: str, args: Record, layers: Layers) -> bool:
    """Whether `argTypes.x.if` surely keeps an arg from the story. A condition on a global hides nothing."""
    condition = _merged(layers, "argTypes", key, "if")
    other = string(condition.get("arg"))
    if other is None or condition.unread:
        return False
    value = evaluate(args.known(other))
    for test, symbol in (("eq", "==="), ("neq", "!==")):
        if test in condition.members:
            return operators.binary(symbol, value, evaluate(condition.get(test))) is False
    holds = truth_of(value)
    if holds is None:
        return False
    if "exists" in condition.members:
        return truth(condition.get("exists")) is (value is UNDEFINED)
    return truth(condition.members.get("truthy", True)) is (not holds)


def declared_args(meta: Record, own: Record) -> DeclaredArgs:
    layers = meta, own
    args, arg_types = _merged(layers, "args"), _merged(layers, "argTypes")
    mapped = [
        key
        for key in arg_types.named
        if any(annotation(layer, "argTypes", key, "mapping") is not UNDEFINED for layer in layers)
    ]
    is_complete = not any(item.unread for item in (*layers, args, arg_types))
    return DeclaredArgs(tuple(args.named | arg_types.named), tuple(mapped), is_complete)


def description(parameters: Value, subject: str) -> str:
    """`docs.description.story` or `.component` in some parameters, where that is a known string."""
    return (template_text(annotation(parameters, "docs", "description", subject)) or "").strip()


def template_text(value: Value) -> str | None:
    """A known string, even under a tag such as `dedent` or `html`."""
    found = evaluate(value)
    if not (isinstance(found, Expr) and nodes.is_a(nodes.field(found.node, "arguments"), "template_string")):
        return string(found)
    text = string(found.field("arguments"))
    return textwrap.dedent(text) if text and nodes.called_name(found.node) == "dedent" else text
