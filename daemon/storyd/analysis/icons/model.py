"""Icons and their sets. A set may hold 50,000, so the small records are tuples, which are quick to make and store."""

from collections.abc import Iterator
from enum import StrEnum, auto
from typing import NamedTuple

from attrs import frozen

from storyd.analysis.diagnostics import Diagnostic
from storyd_shared import filepath


class IconForm(StrEnum):
    """What an icon is to the code that uses it."""

    COMPONENT = auto()
    # A path, an element or a definition that is handed to a component, which draws it.
    DATA = auto()
    # A custom element or an Angular component, which is written by its tag.
    ELEMENT = auto()
    FILE = auto()
    # A `<symbol>` in an SVG sprite.
    SYMBOL = auto()


class Icon(NamedTuple):
    """One name for one drawing.

    `source` is a package's specifier, or the absolute path of one of the project's files.
    `reference` is what the source calls it: an export such as `default` or `Icons.trash`, a tag, or a symbol's id.
    `alias_of` is the usual name, if this is another one for the same drawing.
    """

    source: str
    name: str
    reference: str
    form: IconForm = IconForm.COMPONENT
    alias_of: str | None = None
    is_deprecated: bool = False

    @property
    def is_own(self) -> bool:
        return filepath.isabs(self.source)


class IconFamily(NamedTuple):
    """The styles, sizes and aliases of one icon, the plainest first.

    `subjects` say what it shows, in lower-case words: first by its name, then by its aliases.
    """

    subjects: tuple[str, ...]
    members: tuple[Icon, ...]
    tags: str = ""


@frozen(eq=False)
class IconSet:
    """`name` is a package's name, or the path of a folder or file as answers show it.

    A package `is_only_icons` unless it also has components or other things to offer.
    """

    name: str
    families: tuple[IconFamily, ...] = ()
    version: str | None = None
    is_only_icons: bool = True
    problems: tuple[Diagnostic, ...] = ()

    def icons(self) -> Iterator[Icon]:
        return (icon for family in self.families for icon in family.members)


class FoundIcon(NamedTuple):
    icon_set: IconSet
    family: IconFamily
    icon: Icon
