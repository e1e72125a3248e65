"""A React story as plain JSX, with its args written in."""

import re

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.evaluation.evaluate import callable_behind, evaluate, with_parameters
from storyd.analysis.evaluation.stories import EvaluatedStory
from storyd.analysis.evaluation.values import LOCAL, UNDEFINED, Expr, Record, Value
from storyd.analysis.examples.demos import demo_behind
from storyd.analysis.examples.example import decorators_note, uses_component
from storyd.analysis.examples.inlining import with_args_inlined
from storyd.analysis.examples.jsx_writer import JsxWriter, arrow
from storyd.analysis.examples.snippet import Irreducible, Snippet, finish
from storyd.analysis.examples.writer import component_name
from storyd.analysis.index.csf import CSF_FILE
from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.js.scopes import declared_names, free_references

_TAG_NAME = re.compile(r"<([A-Z][\w$]*)[\s/><]")


def jsx_example(story: EvaluatedStory) -> Snippet:
    writer = JsxWriter(story.file)
    if story.render is UNDEFINED:
        function = arrow(writer.element(component_name(story, writer), story.args), story.name)
    else:
        function = _rendered(story, story.render, story.args, writer)
    script, imports = writer.script(), writer.needed_imports()
    name = story.name
    while name in imports or writer.declares(name):
        name += "Example"
    return Snippet(finish([*filter(None, [script]), f"const {name} = {function};"]), imports, decorators_note(story))


def _rendered(story: EvaluatedStory, render: Value, args: Record, writer: JsxWriter) -> str:
    """The example's function. What must come before it goes into the writer."""
    function = render_function(story, render)
    if function is None:
        if not _is_component_name(render):
            raise Irreducible("its render function is made by code that is not run here")
        return arrow(writer.element(writer.code(render), args))
    body = field(function.node, "body")
    if body is None:
        raise Irreducible("its render function has no body")
    own_names = dict.fromkeys(declared_names(function.node), LOCAL)
    inside = Expr(function.file, body, {**function.scope, **own_names})
    patterns = nodes.parameters(function.node)
    reads_args = _reads(body, patterns[:1])
    if _reads(body, patterns if is_a(next(iter(patterns), None), "rest_pattern") else patterns[1:]):
        raise Irreducible("its render function reads Storybook's context")
    if delegate := _delegate(function, args):
        return _rendered(story, *delegate, writer)
    if function.file is story.file and not uses_component(story, text(body)):
        if demo := _only_demo(story, inside, patterns):
            return _rendered(story, demo, args if reads_args else Record(), writer)
        _copy_demos(story, inside, writer)
    code = with_args_inlined(inside, patterns[0], args, writer) if reads_args else writer.copy(inside)
    if code is None:
        # A render function takes args as a component takes props.
        return arrow(writer.element(writer.helper(writer.arrow_function(function)), args))
    return arrow(code) if body.type in nodes.JSX_ELEMENTS else f"() => {code}"


def _delegate(function: Expr, args: Record) -> tuple[Expr, Record] | None:
    """For a render function that only calls another of its file, as `(args) => draw(args)`: that one, and its args."""
    drawn = _only_expression(field(function.node, "body"))
    if drawn is None or drawn.type != "call_expression" or len(nodes.arguments(drawn)) != 1:
        return None
    call = Expr(function.file, drawn, with_parameters(function, [args]))
    helper, given = callable_behind(call.field("function")), evaluate(call.arguments[0])
    if helper is None or helper.file is not function.file or len(nodes.parameters(helper.node)) != 1:
        return None
    return (helper, given) if isinstance(given, Record) and not given.unread else None


def _only_expression(body: Node | None) -> Node | None:
    """What a function's body returns, if it does nothing else."""
    if not is_a(body, "statement_block"):
        return nodes.unwrap(body)
    match parts(body):
        case [statement] if statement.type == "return_statement":
            return nodes.unwrap(nodes.first_part(statement))
    return None


def _reads(body: Node, parameters: list[Node]) -> bool:
    names = {text(name) for parameter in parameters for name in nodes.pattern_names(parameter)}
    return bool(names) and any(text(reference) in names for reference in free_references(body))


def render_function(story: EvaluatedStory, render: Value) -> Expr | None:
    """None for a render function that is not read, or that is itself a component which users import."""
    function = callable_behind(render)
    if function is None or function.file is story.file or CSF_FILE.search(function.file.path):
        return function
    if isinstance(render, Expr) and render.file is story.file and _is_component_name(render):
        return demo_behind(story, render)
    return function


def _is_component_name(value: Value) -> bool:
    names = nodes.dotted_name(value.node) if isinstance(value, Expr) else ()
    return bool(names) and names[-1][0].isupper()


def _only_demo(story: EvaluatedStory, body: Expr, parameters: list[Node]) -> Expr | None:
    """The demo in a render function that is only `<Demo />` or `<Demo {...args} />`."""
    drawn = _only_expression(body.node)
    if not is_a(drawn, "jsx_self_closing_element"):
        return None
    name, *attributes = parts(drawn)
    passes_args = [f"{{...{text(parameter)}}}" for parameter in parameters[:1]]
    is_bare = [re.sub(r"\s", "", text(item)) for item in attributes] in ([], passes_args)
    return demo_behind(story, evolve(body, node=name)) if is_bare else None


def _copy_demos(story: EvaluatedStory, body: Expr, writer: JsxWriter) -> None:
    module = body.file.module
    for name in dict.fromkeys(_TAG_NAME.findall(text(body.node))):
        mention = next(module.mentions(name), None) if name in module.imports else None
        demo = demo_behind(story, evolve(body, node=mention)) if mention else None
        if demo and any(text(reference) == name for reference in free_references(body.node)):
            writer.replace_import(name, demo)
