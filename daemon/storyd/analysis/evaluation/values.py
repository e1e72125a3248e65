"""Expressions, and the values that they may come to without running anything."""

from collections.abc import Callable, Mapping
from enum import Enum
from typing import ClassVar, TypeAlias, TypeGuard

from attrs import Factory, define, frozen
from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.module import Module, parse_module

SPREAD = "..."
# Of a string or a list. Code that doubles a value again and again stops here.
LONGEST_VALUE = 200_000

_OBJECT_SYNTAX = nodes.FUNCTIONS | nodes.JSX_ELEMENTS


class Special(Enum):
    UNDEFINED = "undefined"
    # Only running the code would tell, and there is no code to show for it.
    UNKNOWN = "unknown"
    # A name that the code being read declares for itself.
    LOCAL = "local"


UNDEFINED, UNKNOWN, LOCAL = Special.UNDEFINED, Special.UNKNOWN, Special.LOCAL


@define(eq=False)
class Files:
    """The scripts that one reading may follow names into. It serves one thread, and one query.

    `resolve` gives the project's file that an import names, from the importing file and the specifier.
    `working_dir` is set for code that Node runs, such as a config. Only there are paths and `process` known.
    `steps` bounds the reading's work, whatever the code does.
    """

    MOST_DEPTH: ClassVar[int] = 48

    resolve: Callable[[str, str], str | None]
    module: Callable[[str], Module]
    text: Callable[[str], str]
    working_dir: str | None = None
    steps: int = 200_000
    depth: int = 0
    # How often a limit has cut an evaluation short.
    cutoffs: int = 0
    _opened: dict[str, "File"] = Factory(dict)

    def open(self, path: str) -> "File":
        if path not in self._opened:
            is_json = path.endswith(".json")
            module = parse_module(path, f"module.exports = {self.text(path)}") if is_json else self.module(path)
            self._opened[path] = File(path, module, self)
        return self._opened[path]


@frozen(eq=False)
class File:
    """A script. As a value, it is the namespace that `import * as` gives."""

    path: str
    module: Module
    files: Files
    # What each expression has led to, by its node and the id of its scope. Holding the expression keeps that id in use.
    evaluated: dict[tuple[Node, int], tuple["Expr", "Value"]] = Factory(dict)

    @staticmethod
    def alone(module: Module, path: str = "") -> "File":
        """A script whose imports are not followed."""
        return Files(lambda importer, specifier: None, lambda _: module, lambda _: module.source.decode()).open(path)

    def imported(self, specifier: str) -> "File | None":
        path = self.files.resolve(self.path, specifier)
        return self.files.open(path) if path else None

    def at(self, node: Node | None) -> "Value":
        return UNDEFINED if node is None else Expr(self, node)


@frozen(eq=False)
class Expr:
    """Code in a file. `scope` has the parameters and local names that are in force there."""

    file: File
    node: Node
    scope: Mapping[str, "Value"] = Factory(dict)

    def at(self, node: Node | None) -> "Value":
        return UNDEFINED if node is None else Expr(self.file, node, self.scope)

    def field(self, name: str) -> "Value":
        return self.at(nodes.field(self.node, name))

    @property
    def arguments(self) -> list["Value"]:
        return [self.at(argument) for argument in nodes.arguments(self.node)]


@frozen(eq=False)
class Record:
    """An object. A spread or a key that cannot be followed stays, under a key that starts with SPREAD.

    `origin` is the code that made it. That is a function if the members were given to one, as in `Story.args = {}`.
    """

    members: dict[str, "Value"] = Factory(dict)
    origin: Expr | None = None

    @property
    def named(self) -> dict[str, "Value"]:
        return {key: value for key, value in self.members.items() if not key.startswith(SPREAD)}

    @property
    def unread(self) -> list["Value"]:
        return [value for key, value in self.members.items() if key.startswith(SPREAD)]

    def get(self, key: str) -> "Value":
        return self.members.get(key, UNDEFINED)

    def known(self, key: str) -> "Value":
        """As `get`, but UNKNOWN if a spread that cannot be followed may give the member or replace it."""
        for name in reversed(self.members):
            if name == key:
                return self.members[name]
            if name.startswith(SPREAD):
                return UNKNOWN
        return UNDEFINED

    def merged(self, later: "Record") -> "Record":
        # A key must move behind an unread spread to keep winning over it.
        moves = self.unread or later.unread
        kept = {key: value for key, value in self.members.items() if not (moves and key in later.members)}
        return Record(kept | later.members, self.origin or later.origin)


Value: TypeAlias = "str | int | float | bool | Special | Expr | Record | File | list[Value] | None"


def is_primitive(value: Value) -> bool:
    return value is None or value is UNDEFINED or isinstance(value, str | int | float)


def is_number(value: Value) -> TypeGuard[int | float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_function(value: Value) -> bool:
    return isinstance(value, Expr) and value.node.type in nodes.FUNCTIONS


def truth_of(evaluated: Value) -> bool | None:
    """Whether an evaluated value is truthy. None if that cannot be known."""
    if is_primitive(evaluated):
        return evaluated is not UNDEFINED and bool(evaluated)
    if isinstance(evaluated, Expr):
        return True if evaluated.node.type in _OBJECT_SYNTAX else None
    return True if isinstance(evaluated, Record | list | File) else None


def as_string(value: Value) -> str:
    """A primitive, as JavaScript writes it into a string."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return "null" if value is None else "undefined" if value is UNDEFINED else str(value)


def literal_code(value: Value, quote: str = "'") -> str:
    if not isinstance(value, str):
        return as_string(value)
    escapes = {"\\": "\\\\", quote: f"\\{quote}", "\n": "\\n", "\r": "\\r", "\0": "\\x00"}
    return quote + "".join(escapes.get(character, character) for character in value) + quote


def source_of(value: Value) -> str:
    """The code on one line, for a message or a default."""
    return " ".join(nodes.text(value.node).split()) if isinstance(value, Expr) else literal_code(value)


def member_doc(value: Value) -> Doc:
    """The comment above an object's member or an array's element."""
    if not isinstance(value, Expr):
        return Doc()
    is_paired = nodes.is_a(value.node.parent, "pair")
    return parse_doc(nodes.doc_comment(value.node.parent if is_paired else value.node))
