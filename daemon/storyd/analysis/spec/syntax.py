"""The closed tree that a spec's JavaScript is parsed into. It holds no types, and nothing outside the subset."""

from collections.abc import Iterator
from typing import Any

import attrs
from attrs import frozen


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


NAVIGATE = "navigate"
CONSTANTS = _names("undefined NaN Infinity")
FUNCTIONS = _names("String Number Boolean parseInt parseFloat isNaN encodeURIComponent")
NAMESPACES = {
    "Math": _names("abs ceil floor max min pow round sign sqrt trunc PI"),
    "Object": _names("keys values entries fromEntries"),
    "Array": _names("from isArray"),
    "Number": _names("isFinite isInteger isNaN"),
}
METHODS = {
    "string": _names("""
        at charAt concat endsWith includes indexOf lastIndexOf localeCompare padEnd padStart repeat replace replaceAll
        slice split startsWith substring toLowerCase toString toUpperCase trim trimEnd trimStart
    """),
    "list": _names("""
        at concat every filter find findIndex findLast flat flatMap includes indexOf join lastIndexOf map reduce reverse
        slice some sort toReversed toSorted
    """),
    "number": _names("toFixed toLocaleString toString"),
    "event": _names("preventDefault stopPropagation"),
}
BUILT_INS = frozenset({NAVIGATE, *CONSTANTS, *FUNCTIONS, *NAMESPACES})
UNARY_OPERATORS = _names("! - + typeof")
BINARY_OPERATORS = _names("+ - * / % ** < <= > >= == != === !== in && || ??")


@frozen
class Constant:
    value: str | int | float | bool | None


@frozen
class Name:
    """A use or a declaration of a name. `start` counts characters of the text."""

    name: str
    start: int


@frozen
class ComponentName:
    """A component or an icon as a value. `name` is as a node's `type` would give it."""

    name: str


@frozen
class Member:
    """`holder[key]`. For `holder.key`, the key is a Constant."""

    holder: "Term"
    key: "Term"
    is_optional: bool = False


@frozen
class Call:
    callee: "Term"
    arguments: tuple["Term | Spread", ...]
    is_optional: bool = False


@frozen
class Chain:
    """The members and calls that a `?.` among them skips."""

    value: "Term"


@frozen
class Spread:
    value: "Term"


@frozen
class ListOf:
    items: tuple["Term | Spread", ...]


@frozen
class Entry:
    key: "Term"
    value: "Term"


@frozen
class ObjectOf:
    entries: tuple[Entry | Spread, ...]


@frozen
class Template:
    """Its parts are made strings and joined."""

    parts: tuple["Term", ...]


@frozen
class Unary:
    operator: str
    value: "Term"


@frozen
class Binary:
    operator: str
    left: "Term"
    right: "Term"


@frozen
class Conditional:
    test: "Term"
    then: "Term"
    otherwise: "Term"


@frozen
class Arrow:
    """A function. Its arguments are bound as the items of a list are."""

    parameters: "ListPattern"
    body: "Term | Body"


@frozen
class Default:
    """A pattern, and what it gets in place of `undefined`."""

    pattern: "Pattern"
    value: "Term"


@frozen
class ListPattern:
    """An item is None where one is skipped."""

    items: tuple["Pattern | None", ...]
    rest: "Pattern | None" = None


@frozen
class Field:
    key: "Term"
    pattern: "Pattern"


@frozen
class ObjectPattern:
    fields: tuple[Field, ...]
    rest: "Pattern | None" = None


@frozen
class Body:
    """Statements in braces, with a scope of their own."""

    statements: tuple["Statement", ...]


@frozen
class Const:
    pattern: "Pattern"
    value: "Term"


@frozen
class If:
    test: "Term"
    then: "Statement"
    otherwise: "Statement | None"


@frozen
class Return:
    value: "Term | None"


Term = (
    Constant
    | Name
    | ComponentName
    | Member
    | Call
    | Chain
    | ListOf
    | ObjectOf
    | Template
    | Unary
    | Binary
    | Conditional
    | Arrow
)
Pattern = Name | Default | ListPattern | ObjectPattern
Statement = Body | Const | If | Return | Term


def parts_of(tree: Any) -> Iterator[Any]:
    """Gives the records directly inside one, in the order of the text."""
    for value in attrs.astuple(tree, recurse=False):
        yield from (item for item in (value if isinstance(value, tuple) else (value,)) if attrs.has(type(item)))


def walk(tree: Any) -> Iterator[Any]:
    """Gives a record and all those inside it."""
    yield tree
    for part in parts_of(tree):
        yield from walk(part)


def bound_names(pattern: Pattern | None) -> Iterator[Name]:
    """Gives the names that a pattern declares."""
    if isinstance(pattern, Name):
        yield pattern
    elif isinstance(pattern, Default):
        yield from bound_names(pattern.pattern)
    elif pattern is not None:
        inner = pattern.items if isinstance(pattern, ListPattern) else [field.pattern for field in pattern.fields]
        for item in (*inner, pattern.rest):
            yield from bound_names(item)


def dotted(term: Term) -> tuple[str, ...]:
    """Gives `a.b.c` as its three names, and nothing for any other term."""
    if isinstance(term, Name):
        return (term.name,)
    if isinstance(term, Member) and isinstance(term.key, Constant) and (names := dotted(term.holder)):
        return *names, str(term.key.value)
    return ()


def results(term: Term | None) -> Iterator[Term]:
    """Gives the terms whose value a term can have: one for each branch of its `? :`, `&&`, `||` and `??`."""
    if isinstance(term, Conditional):
        yield from results(term.then)
        yield from results(term.otherwise)
    elif isinstance(term, Binary) and term.operator in ("&&", "||", "??"):
        yield from results(None if term.operator == "&&" else term.left)
        yield from results(term.right)
    elif term is not None:
        yield term
