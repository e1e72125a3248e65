"""A story as the JSX that it draws, for code that must not load Storybook."""

from collections.abc import Container, Mapping

from attrs import evolve, frozen

from storyd.analysis.evaluation.stories import EvaluatedStory
from storyd.analysis.evaluation.values import UNDEFINED, Record
from storyd.analysis.examples.jsx import jsx_example, render_function
from storyd.analysis.examples.jsx_writer import JsxWriter
from storyd.analysis.examples.snippet import Irreducible
from storyd.analysis.examples.writer import component_name
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Import, Module
from storyd.analysis.js.scopes import free_references

_FUNCTION_COMPONENT = Import("react", "FC", type_only=True)


@frozen
class StoryCode:
    """`script` declares what the element needs. `attributes` and `children` are the story's own args."""

    script: str
    imports: dict[str, Import]
    tag: str
    attributes: tuple[str, ...] = ()
    children: str | None = None
    takes_props: bool = True

    @property
    def declared(self) -> list[str]:
        module = Module(self.script, jsx=True)
        return list({**module.bindings, **module.types})

    def renamed(self, names: Mapping[str, str]) -> "StoryCode":
        """Gives the same code with other names for what it imports and declares."""
        names = {old: new for old, new in names.items() if old != new}
        if not names:
            return self
        return evolve(
            self,
            script=_renamed(self.script, names),
            tag=_renamed(self.tag, names),
            attributes=tuple(_renamed(item, names, "<a ", " />") for item in self.attributes),
            children=self.children and _renamed(self.children, names, "<>", "</>"),
        )


def _renamed(code: str, names: Mapping[str, str], before: str = "", after: str = "") -> str:
    module = Module(before + code + after, jsx=True)
    source = bytearray(module.source)
    for node in reversed(list(free_references(module.root))):
        if (old := nodes.text(node)) in names:
            key = f"{old}: " if node.type == "shorthand_property_identifier" else ""
            source[node.start_byte : node.end_byte] = (key + names[old]).encode()
    return source.decode().removeprefix(before).removesuffix(after)


def story_code(story: EvaluatedStory, name: str, overridden: Container[str], *, has_props: bool) -> StoryCode:
    """Leaves out the args that are `overridden`. A render function becomes the component `name`. Raises Irreducible.

    Without `has_props` the args are written into that component, and with it they are passed.
    """
    if not story.is_complete:
        raise Irreducible("it is put together by code that is not run here")
    writer = JsxWriter(story.file)
    function = None if story.render is UNDEFINED else render_function(story, story.render)
    parameters = nodes.parameters(function.node) if function else []
    helpers, imports = [], {}
    if story.render is UNDEFINED:
        tag = component_name(story, writer)
    elif not has_props or (function and not parameters):
        snippet = jsx_example(evolve(story, name=name))
        tag = list(Module(snippet.code, jsx=True).bindings)[-1]
        return StoryCode(snippet.code, snippet.imports, tag, takes_props=False)
    elif function is None or len(parameters) > 1:
        raise Irreducible("its render function is made by code that is not run here, or reads Storybook's context")
    else:
        # Args need not be the props of any component, so no type is known for them.
        helpers, imports = [f"const {name}: FC<any> = {writer.arrow_function(function)};"], {"FC": _FUNCTION_COMPONENT}
        tag = name
    args = Record({key: value for key, value in story.args.members.items() if key not in overridden})
    attributes, children = writer.attributes(args), writer.children(args)
    script = "\n\n".join(filter(None, [writer.script(), *helpers]))
    return StoryCode(script, writer.needed_imports() | imports, tag, tuple(attributes), children)
