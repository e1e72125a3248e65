"""The outline of a file: enough to tell which of its parts a change reaches."""

from typing import Literal, NamedTuple

from attrs import Factory, frozen

from storyd.analysis.js.module import Import

# The name of `export default <expression>`, which no identifier can clash with.
DEFAULT_VALUE = "<default>"
# Stands for every export of a file.
EVERY_EXPORT = "<every>"

# The depth of a use inside a function, which does not run while its file loads.
LAZY = -1
# The safe depth of a value that kept its shape: no read of it can begin to throw.
ANY_DEPTH = 1000


def safe_depth_of_value(*, is_solid: bool) -> int:
    """Gives how deep a changed value is safe to read: a solid one has properties, and any other may be undefined."""
    return 1 if is_solid else 0


class Request(NamedTuple):
    """A file's mention of other files. A `computed` one holds source text, since it names no file that can be known."""

    specifier: str
    kind: Literal["module", "style", "asset", "glob", "computed"] = "module"
    # True if the importer sees the file's bytes, so that even a comment matters.
    is_verbatim: bool = False


class NameUse(NamedTuple):
    """A mention of a top-level name.

    `member` is the one property that is read, and `key` the property of the user's own object that holds the mention.
    `depth` counts the reads made while the file loads: 2 for `a.b.c`.
    """

    name: str
    member: str | None = None
    key: str | None = None
    depth: int = LAZY


@frozen
class Fingerprint:
    """Code without comments, formatting and types. `shape` also leaves out literals and function bodies."""

    code: str
    shape: str = ""
    members: dict[str, str] | None = None


@frozen
class Unit:
    """One top-level declaration or statement.

    An effect may do anything when the file loads. A solid value is never null or undefined.
    A unit that chooses picks between values, so a changed literal can change its shape.
    """

    names: tuple[str, ...] = ()
    uses: frozenset[NameUse] = frozenset()
    requests: tuple[Request, ...] = ()
    is_effect: bool = False
    is_solid: bool = False
    chooses: bool = False
    fingerprint: Fingerprint | None = None


class Load(NamedTuple):
    """A file that is evaluated before this one."""

    request: Request
    is_bare: bool = False


@frozen
class Outline:
    """`exports` maps to a local name or to another file's export. An opaque file may export more names."""

    units: tuple[Unit, ...] = ()
    loads: tuple[Load, ...] = ()
    imports: dict[str, Import] = Factory(dict)
    exports: dict[str, str | Import] = Factory(dict)
    stars: tuple[str, ...] = ()
    is_opaque: bool = False
    is_suspect: bool = False
    needs_renderer: bool = False

    @property
    def requests(self) -> tuple[Request, ...]:
        inner = (request for unit in self.units for request in unit.requests)
        return tuple(dict.fromkeys((*(load.request for load in self.loads), *inner)))

    @property
    def read_on_load(self) -> set[Import]:
        """The imports whose values are needed while the file loads."""
        names = {use.name for unit in self.units for use in unit.uses if use.depth != LAZY}
        return {origin for name, origin in self.imports.items() if name in names}

    @property
    def borrowed(self) -> set[Import]:
        """Each name that another file must export for this one to load."""
        return {*self.imports.values(), *(origin for origin in self.exports.values() if isinstance(origin, Import))}
