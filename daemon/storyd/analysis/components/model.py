"""The component model, which the compiler and every framework's reader produce and every answer is made from.

A path in it is as answers show it: from the project root, or from `node_modules` for an installed file.
"""

from enum import Enum, StrEnum, auto

from attrs import Factory, frozen

from storyd.analysis.diagnostics import Position
from storyd.analysis.js.jsdoc import Doc


class Framework(StrEnum):
    """The frameworks whose components are read, by the name that Storybook gives each one's renderer."""

    REACT = "react"
    VUE = "vue3"
    SVELTE = "svelte"
    WEB_COMPONENTS = "web-components"
    ANGULAR = "angular"


class Section(StrEnum):
    """The kinds of member that a component has, in the order in which they are shown."""

    PROPS = "props"
    ATTRIBUTES = "attributes"
    PROPERTIES = "properties"
    EVENTS = "events"
    METHODS = "methods"
    SLOTS = "slots"
    EXPOSED = "exposed"
    CSS_PROPERTIES = "cssProperties"
    CSS_PARTS = "cssParts"
    CSS_STATES = "cssStates"


# The sections whose members a user gives values to.
INPUT_SECTIONS = (Section.PROPS, Section.ATTRIBUTES, Section.PROPERTIES)


_PRIVATE_TAGS = ("internal", "private", "ignore", "hidden")
_TAGS_SHOWN_ELSEWHERE = ("type", "default", "defaultValue", "deprecated", "partlyDeprecated")


@frozen
class Choice:
    """One alternative of a union, as code. `member` is the member of a TypeScript enum that has this value."""

    value: str
    member: str | None = None


@frozen
class PropType:
    """A type as code, which is empty if there is none. A union that has literals lists its `choices`.

    One that is long when spelt out has an `abbreviation`, if its author wrote it with named types.
    """

    text: str = ""
    choices: tuple[Choice, ...] = ()
    is_unresolved: bool = False
    abbreviation: str | None = None


@frozen
class PropSource:
    """Where a prop is declared, which is what props can be grouped by.

    `type_name` is the interface that declares it, and None for a type literal.
    A prop has a `package` if an installed package declares it, and a `position` if the project does.
    """

    file: str
    type_name: str | None = None
    package: str | None = None
    position: Position | None = None


@frozen
class PropGroup:
    """The type in an installed library that declares a prop. It `is_shared` if many components are built on it."""

    name: str
    is_shared: bool = False
    is_generic: bool = False


@frozen
class Prop:
    """A prop, or a member of another section, such as an event or a slot.

    `default` is code. `usage` is a hint on syntax, such as `v-model`.
    `class_property` is the property behind an attribute or an alias.
    """

    name: str
    type: PropType = PropType()
    required: bool = False
    default: str | None = None
    doc: Doc = Factory(Doc)
    source: PropSource | None = None
    usage: str = ""
    class_property: str | None = None
    is_readonly: bool = False
    # Storybook prints an empty comment for an empty description from react-docgen.
    has_empty_comment: bool = False
    group: PropGroup | None = None

    @property
    def is_private(self) -> bool:
        """Whether users are not meant to pass it. They have to pass a required one, whatever it says."""
        return not self.required and (self.name.startswith("__") or any(tag in self.doc.tags for tag in _PRIVATE_TAGS))

    @property
    def deprecated(self) -> str | None:
        """The reason, which may be empty. None for a prop that is not deprecated."""
        return self.doc.first("deprecated")

    @property
    def partly_deprecated(self) -> str | None:
        """As `deprecated`, where only some members of a union of prop sets say so."""
        return self.doc.first("partlyDeprecated")

    @property
    def other_tags(self) -> dict[str, list[str]]:
        """The JSDoc tags that say something besides its type, default and deprecation."""
        return {name: values for name, values in self.doc.tags.items() if name not in _TAGS_SHOWN_ELSEWHERE}


@frozen
class FoldedProps:
    """The props that one file declares for every element, which are counted and not listed.

    `omitted` names those of `types` that the component does not take.
    """

    file_name: str
    types: tuple[str, ...]
    count: int
    omitted: tuple[str, ...] = ()


@frozen
class PropForm:
    """What one member of a union of prop sets asks of a prop."""

    type: str
    required: bool


# One way in which props go together. A prop that must be left out maps to None.
Combination = dict[str, PropForm | None]


@frozen
class TypeField:
    name: str
    required: bool
    type: str
    description: str


@frozen
class InterfaceType:
    """`inherited_count` counts the DOM props that it also has."""

    members: tuple[TypeField, ...]
    inherited_count: int


@frozen
class EnumType:
    """A member's value is None where it is computed."""

    enum: dict[str, str | int | float | None]


@frozen
class AliasType:
    type: str


NamedType = InterfaceType | EnumType | AliasType


class GapKind(Enum):
    """Why a component may not be shown whole."""

    # These lose props.
    NO_COMPILER = auto()
    UNREAD_FRAMEWORK = auto()
    NOT_A_COMPONENT = auto()
    UNTYPED = auto()
    UNRESOLVED_IMPORT = auto()
    UNREAD_CODE = auto()
    SYNTAX_ERROR = auto()
    TOO_LARGE = auto()
    # With these, every prop is still there.
    UNRESOLVED_TYPE = auto()
    REMARK = auto()


@frozen
class Gap:
    """Something that could not be read. `message` is in whole sentences, and is shown as a note."""

    kind: GapKind
    message: str

    @property
    def loses_props(self) -> bool:
        return self.kind not in (GapKind.UNRESOLVED_TYPE, GapKind.REMARK)


@frozen
class Component:
    """What a component offers to the code that uses it.

    `framework` is None for one that storyd cannot read. `path` is the project's file that declares it.
    `parts` are the names of the components that hang on it, such as `Footer` for `Dialog.Footer`.
    One that `is_namespace` has only those, and cannot be rendered itself.
    `named_types` are the project's own types that its members mention.
    """

    framework: Framework | None = None
    export_name: str = ""
    path: str | None = None
    doc: Doc = Factory(Doc)
    sections: dict[Section, dict[str, Prop]] = Factory(dict)
    selector: str | None = None
    type_parameters: str = ""
    folded_props: tuple[FoldedProps, ...] = ()
    index_signatures: dict[str, str] = Factory(dict)
    combinations: tuple[Combination, ...] = ()
    named_types: dict[str, NamedType] = Factory(dict)
    parts: tuple[str, ...] = ()
    is_namespace: bool = False
    gaps: tuple[Gap, ...] = ()

    def members(self, section: Section) -> dict[str, Prop]:
        return self.sections.get(section, {})

    @property
    def props(self) -> dict[str, Prop]:
        return self.members(Section.PROPS)

    @property
    def is_complete(self) -> bool:
        """Whether it is known to have no props but these."""
        return not any(gap.loses_props for gap in self.gaps)

    @property
    def takes_props(self) -> bool:
        """Whether any input is known, be it listed, folded or given by a pattern."""
        has_listed = any(self.members(section) for section in INPUT_SECTIONS)
        return has_listed or bool(self.folded_props or self.index_signatures)


@frozen
class MissingImport:
    """A name that a component's type rests on, and that the compiler could not resolve.

    `specifier` is None if the name is not imported. `file` is absolute, and `loses_props` if props went with it.
    """

    name: str
    specifier: str | None
    file: str
    loses_props: bool
