"""What a file uses, as plain records."""

from bisect import bisect_right
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from attrs import frozen

from storyd.analysis.diagnostics import Position, Span

Primitive: TypeAlias = str | int | float | bool | None


class Extent(NamedTuple):
    """Offsets into the file's text, in code points. There are many, and a Span takes three times the room."""

    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


class FileKind(StrEnum):
    APP = "app"
    STORY = "story"
    TEST = "test"
    MOCKUP = "mockup"


class Form(StrEnum):
    """How a use is written."""

    # A tag of HTML or SVG.
    HTML = "html"
    # A component's tag, a call such as `createElement(Button)`, or a node of a mockup.
    TAG = "tag"
    # A tag that only running the code would tell, such as a prop that holds a component.
    # If it has a `reference`, that is an import which leads nowhere.
    DYNAMIC = "dynamic"
    # The component is passed on, as in `icon={Plus}`.
    VALUE = "value"
    # A story's args, which Storybook gives to the component.
    ARGS = "args"
    # The args of a story that has its own `render`. Some may be meant for that function alone.
    RENDER_ARGS = "render-args"


class AttributeRole(StrEnum):
    PROP = "prop"
    # A template's `@click`, `(click)` or `on:click`. In JSX a handler is a prop.
    EVENT = "event"
    # What the framework takes for itself, such as `v-if`, `*ngFor` and `[class.active]`.
    DIRECTIVE = "directive"


@frozen(cache_hash=True)
class Reference:
    """What a name stands for: an export of `specifier` and its members, or with no specifier a name of the file's own.

    `names` starts with `default` for a default import, and with the first member for `import * as`.
    """

    specifier: str | None
    names: tuple[str, ...]


@frozen
class Constant:
    """`extent` covers the literal and its quotes. A bare attribute has none, nor has a literal in another file."""

    value: Primitive
    extent: Extent | None = None


@frozen
class Attribute:
    """One thing that an element is given. `name` has none of a template's prefixes, and in Vue it is in camel case.

    `constants` are the values that it may have: one, or one for each branch of a condition.
    It `is_computed` if it may also have some other value. `code` is the start of the value as it is written.
    `extent` covers the attribute, or else the member of an object, and `name_extent` the name alone.
    One that came through a spread has that `spread`. If the object is in another file, the spread is its `extent` too.
    `imported` is a value in another file, which the index looks up.
    """

    name: str
    extent: Extent
    name_extent: Extent | None = None
    constants: tuple[Constant, ...] = ()
    is_computed: bool = False
    code: str = ""
    role: AttributeRole = AttributeRole.PROP
    spread: Extent | None = None
    imported: Reference | None = None

    @property
    def constant(self) -> Constant | None:
        """The value, if it is sure."""
        return self.constants[0] if len(self.constants) == 1 and not self.is_computed else None


@frozen
class Spread:
    """A spread whose members are not known. It may replace the first `position` attributes of its element."""

    extent: Extent
    code: str
    position: int
    imported: Reference | None = None


@frozen
class Element:
    """One use of a component or of an HTML element. For a story, `name` is the story's export.

    `extent` covers the name, `closing` the name in the closing tag, and `whole` the element with its children.
    `owner` is the top-level name whose code holds it. `attributes` has only the last of each name.

    The index fills in the rest. `component` is the id of what it is. `base` is the id of the component that it is
    made from, by `styled(X)` or a higher-order component, either of which may take more props than that one.
    """

    name: str
    form: Form
    extent: Extent
    whole: Extent
    reference: Reference | None = None
    attributes: tuple[Attribute, ...] = ()
    spreads: tuple[Spread, ...] = ()
    closing: Extent | None = None
    has_children: bool = False
    owner: str = ""
    component: str | None = None
    base: str | None = None

    def attribute(self, name: str) -> Attribute | None:
        return next((item for item in self.attributes if item.name == name and item.role is AttributeRole.PROP), None)


@frozen
class ClassName:
    """A whole word that is surely a class: in a `class` attribute, or in a call such as `clsx` or `cva`."""

    name: str
    extent: Extent


@frozen
class StyleValue:
    """A constant in a `style`, `sx` or `css` attribute, which `attribute` names. `property` is in kebab case.

    `extent` covers the value, with its quotes if it is a string in a script.
    """

    property: str
    value: str | int | float
    extent: Extent
    attribute: str = "style"


@frozen
class FileUses:
    """`sheets` are the stretches of CSS: a `<style>` block, or the inside of a template that `css` or `styled` tags.

    `problem` is a sentence on why some of the file could not be read.
    """

    elements: tuple[Element, ...] = ()
    classes: tuple[ClassName, ...] = ()
    styles: tuple[StyleValue, ...] = ()
    sheets: tuple[Extent, ...] = ()
    line_starts: tuple[int, ...] = (0,)
    problem: str | None = None

    def position(self, offset: int) -> Position:
        line = bisect_right(self.line_starts, offset) - 1
        return Position(line, offset - self.line_starts[line])

    def span(self, extent: Extent) -> Span:
        return Span(self.position(extent.start), self.position(extent.end))
