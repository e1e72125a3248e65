"""A page as the source of a component or a story, with the parts, data, types and imports that it needs."""

from typing import Literal

from attrs import frozen

from storyd.analysis.examples.snippet import finish, indent
from storyd.analysis.js.module import Import, Module
from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.check import Checked
from storyd.analysis.spec.fit import Fitter
from storyd.analysis.spec.nodes import Page
from storyd.analysis.spec.steps import Step
from storyd.analysis.tsx import names
from storyd.analysis.tsx.layout import string
from storyd.analysis.tsx.play import play_function
from storyd.analysis.tsx.printing import Element, Printer, Raw
from storyd.analysis.tsx.typed import TypedDialect
from storyd.services.mockup.blocks import story_entry, style_record
from storyd.services.mockup.code_file import CodeFile
from storyd.services.mockup.exported_stories import StoryWriter
from storyd.workspace.snapshot import Snapshot

Form = Literal["component", "story"]

_ON_NAVIGATE = "onNavigate"
_NAVIGATE = """\
/** Goes to another page. Put the router's own call here. */
function {name}(page: string) {{
  window.location.hash = page;
}}"""


@frozen
class Request:
    """The imports resolve from the file `destination`, or else from the project's root."""

    spec: Raw
    checked: Checked
    page: Page
    form: Form
    mockup_title: str
    destination: str | None
    steps: list[Step]


@frozen
class Exported:
    """`notes` say what must be done by hand."""

    code: str
    notes: tuple[str, ...]


class _ExportDialect(TypedDialect):
    def __init__(self, snapshot: Snapshot, checked: Checked, file: CodeFile, navigator: str) -> None:
        super().__init__(checked, Fitter(lambda: style_record(snapshot)), self._tag_for, file.enum_code)
        self.navigations = 0
        self.navigator = file.reserve(navigator)
        self._snapshot = snapshot
        self._file = file
        self._stories = StoryWriter(snapshot, file)

    def _tag_for(self, kind: str, name: str) -> str:
        return self._file.tag_of(name) if kind == "component" else "Story"

    def element(self, node: Raw, path: JsonPath, props: dict[str, object], own_tag: str | None) -> Element:
        element = super().element(node, path, props, own_tag)
        entry = story_entry(self._snapshot, node["story"]) if "story" in node else None
        return element if entry is None else self._stories.element(entry, element.props, has_spread="spread" in node)

    def navigate(self) -> str:
        self.navigations += 1
        return self.navigator

    def react(self, name: str) -> str:
        return self._file.react(name)

    def component_value(self, written: str, name: str) -> str:
        return self._file.tag_of(name, written)


def export_page(snapshot: Snapshot, request: Request) -> Exported:
    """Raises a SourceError if the page is too large."""
    first = _Export(snapshot, request, frozenset(), _ON_NAVIGATE)
    if not first.file.displaced and not first.navigates_elsewhere:
        return first.finished()
    # A library's component took the name of one of the project's, or the page's prop cannot reach all that navigates.
    navigator = "navigate" if first.navigates_elsewhere else _ON_NAVIGATE
    return _Export(snapshot, request, frozenset(first.file.displaced), navigator).finished()


class _Export:
    def __init__(self, snapshot: Snapshot, request: Request, own_names: frozenset[str], navigator: str) -> None:
        declared = names.declared_anywhere(request.spec)
        self.file = CodeFile(snapshot, request.destination, declared, own_names)
        self._request = request
        self._name = self.file.reserve(names.function_name(request.page.id, declared))
        self._dialect = _ExportDialect(snapshot, request.checked, self.file, navigator)
        self._printer = Printer(request.spec, self._dialect)
        _, index = request.page.path
        self._body = self._printer.body(request.spec["pages"][index], request.page.path)
        own_navigations = self._dialect.navigations
        self._declarations = self._needed_declarations()
        self.navigates_elsewhere = self._dialect.navigations > own_navigations

    def _needed_declarations(self) -> list[str]:
        """Prints the data and the parts that the page reaches, in the spec's order."""
        printer = self._printer
        data = {name: (path, item) for path, item in printer.data for name in names.declared_by(item)}
        constants, parts = {}, {}
        done: set[str] = set()
        while pending := sorted(printer.used - done):
            done.update(pending)
            for name in pending:
                if name in data:
                    constants[data[name][0]] = printer.declaration(data[name][1], data[name][0])
                else:
                    parts[name] = printer.part(name)
        ordered = [constants[path] for path in sorted(constants)]
        return ordered + [parts[name] for name in printer.parts if name in parts]

    def _needed_types(self) -> list[str]:
        types, texts = self._request.checked.types, list(self._printer.texts)
        needed: list[str] = []
        words = names.words_in(texts)
        while more := [text for text in types if text not in needed and names.type_names(text) & words]:
            needed += more
            words |= names.words_in(more)
        self.file.import_react_types([*texts, *needed])
        own = []
        for text in (text for text in types if text in needed):
            imports = Module(text, jsx=False).imports
            own += [] if imports else [text]
            for local in imports.keys() & words:
                self.file.declare(local, imports[local])
        return own

    def finished(self) -> Exported:
        navigator, props, helpers = self._dialect.navigator, "", []
        if self.navigates_elsewhere:
            helpers.append(_NAVIGATE.format(name=navigator))
        elif self._dialect.navigations:
            props = f"{{ {navigator} = () => {{}} }}: {{ {navigator}?: (page: string) => void }}"
        component = f"function {self._name}({props}) {self._body}"
        ending = [f"export {component}"] if self._request.form == "component" else [component, *self._story()]
        types = self._needed_types()
        blocks = [self.file.import_block(), *types, *helpers, *self.file.declarations, *self._declarations, *ending]
        notes = [f"{prop} needs a function that gives a result. Write it." for prop in self._dialect.made_up]
        return Exported(finish(list(filter(None, blocks))) + "\n", tuple(dict.fromkeys([*self.file.notes, *notes])))

    def _story(self) -> list[str]:
        file, page = self.file, self._request.page
        meta, story = (file.bind(type_, Import(file.framework, type_, True)) for type_ in ("Meta", "StoryObj"))
        title = string(f"Mockups/{self._request.mockup_title}/{page.title}")
        members = [f"globals: {self._printer.value(page.globals, ())},"] if page.globals else []
        drawn = f"<{self._name} />"
        # As the viewer frames a page.
        framed = f"<div style={{{{ padding: 24 }}}}>{drawn}</div>" if page.padding else drawn
        members += ["parameters: { layout: 'fullscreen' },", f"render: () => {framed},"]
        helper = ""
        if steps := self._request.steps:
            tests = "@storybook/test" if file.is_storybook_8() else "storybook/test"
            helper, play = play_function(steps, file.reserve("find"), lambda name: file.bind(name, Import(tests, name)))
            members.append(f"play: {play},")
        return [
            helper,
            f"export default {{ title: {title} }} satisfies {meta};",
            indent("\n".join([f"export const {file.reserve('Default')}: {story} = {{", *members])) + "\n};",
        ]
