"""Writes a story's args into its template, wherever that changes nothing but the look."""

import html
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Literal

from attrs import frozen

from storyd.analysis.evaluation.evaluate import evaluate, member
from storyd.analysis.evaluation.values import UNDEFINED, UNKNOWN, Expr, File, Record, Value, as_string
from storyd.analysis.examples.snippet import indent
from storyd.analysis.examples.writer import plain_value
from storyd.analysis.frameworks.api import camel_case
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.markup import Tag

_WIDTH = 100
_MENTION = re.compile(r"""'[^'\n]*'|"[^"\n]*"|(?:(?<![\w$.])|(?<=\.\.\.))([A-Za-z_$][\w$]*)(?:\??\.([\w$]+))?""")
_ACCESS = re.compile(r"\s*([\w$]+)\??\.([\w$]+)\s*")
_INTERPOLATION = re.compile(r"\{\{([\s\S]*?)\}\}")

Mention = tuple[str, str | None]


@frozen
class TemplateExpression:
    """An expression in a template. A `binding` gives one prop a value, and a `spread` many.

    A spread loses to the props in `later`, and wins over or merges with those in `earlier`.
    """

    start: int
    end: int
    code: str
    kind: Literal["binding", "spread", "text", "other"] = "other"
    prop: str = ""
    earlier: frozenset[str] = frozenset()
    later: frozenset[str] = frozenset()

    @property
    def mentions(self) -> set[Mention]:
        return {(match[1], match[2]) for match in _MENTION.finditer(self.code) if match[1]}


class Dialect(ABC):
    """How one framework writes its templates."""

    @abstractmethod
    def uses(self, template: str) -> Iterator[TemplateExpression]: ...

    @abstractmethod
    def literal(self, prop: str, value: Value) -> str:
        """An attribute that gives a prop a primitive."""

    @abstractmethod
    def bound(self, prop: str, code: str) -> str: ...

    @abstractmethod
    def reference(self, key: str, value: Value) -> str:
        """An expression with which the template gets at a value."""

    def arg(self, key: str, value: Value) -> str:
        literal = plain_value(value)
        if literal is UNKNOWN:
            return self.bound(key, self.reference(key, value))
        return "" if literal is UNDEFINED else self.literal(key, literal)

    def text(self, value: Value) -> str | None:
        written = "" if value is None or value is UNDEFINED else as_string(value)
        return None if re.search(r"[{}]", written) else html.escape(written, quote=False)


def quoted(text: str) -> str:
    return '"' + text.replace("&", "&amp;").replace('"', "&quot;") + '"'


def escaped_template(markup: str) -> str:
    """Markup as the inside of a template literal."""
    return re.sub(r"[\\`]|\$(?=\{)", r"\\\g<0>", markup)


def interpolations(template: str) -> Iterator[TemplateExpression]:
    """Each `{{ }}`, as Vue and Angular write them."""
    for match in _INTERPOLATION.finditer(template):
        yield TemplateExpression(match.start(), match.end(), match[1], "text")


def attribute_span(tag: Tag, name: str) -> tuple[int, int, str]:
    attribute = tag.attributes[name]
    return attribute.start, attribute.end, attribute.value or ""


def tidied(markup: str) -> str:
    """Without the margin that it had in the story file."""
    first, _, rest = markup.expandtabs(2).partition("\n")
    lines = f"{first.strip()}\n{textwrap.dedent(rest)}".strip()
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"[ ]+$", "", lines, flags=re.M))


def element(tag: str, attributes: list[str], children: str | None = None) -> str:
    """`children` is None for a tag that closes itself."""
    attributes = list(filter(None, attributes))
    opening = " ".join([f"<{tag}", *attributes])
    if attributes and (len(opening) > _WIDTH - 24 or "\n" in opening):
        opening = indent("\n".join([f"<{tag}", *attributes])) + "\n"
    if children is None:
        return f"{opening}/>" if opening.endswith("\n") else f"{opening} />"
    is_short = "\n" not in opening + children and len(opening + children) < _WIDTH - 24
    return (
        f"{opening}>{children}</{tag}>" if is_short or not children else f"{opening}>\n  {indent(children)}\n</{tag}>"
    )


def filled_in(template: str, names: dict[str, Value], dialect: Dialect, file: File) -> tuple[str, dict[str, Value]]:
    """The template with known values written in, and the names that it still reads, each with what is read of it."""
    uses = [use for use in dialect.uses(template) if any(name in names for name, _ in use.mentions)]
    values = {use: _value(use, names, file) for use in uses}
    # Whatever the template may change or declare again stays a variable everywhere.
    pinned = {mention for use in uses if not _is_writable(use, values[use], dialect) for mention in use.mentions}
    read: set[Mention] = set()
    pieces, offset = [], 0
    for use in sorted(uses, key=lambda use: use.start):
        is_free = use.start >= offset and not any(_is_pinned(item, pinned, use) for item in use.mentions)
        if not is_free:
            read |= use.mentions
            continue
        before, code = (
            template[offset : use.start],
            _laid_out(_written(use, values[use], dialect, pinned), use, template),
        )
        pieces += [before if code or use.kind == "text" else before.rstrip(), code]
        offset = use.end
    return "".join([*pieces, template[offset:]]), _parts_read(names, read)


def _laid_out(written: list[str], use: TemplateExpression, template: str) -> str:
    """Attributes on one line, or on a line each if the tag is written so or would grow too long."""
    line = template[template.rfind("\n", 0, use.start) + 1 : use.start]
    if use.kind == "text" or (line.strip() and len(line + " ".join(written)) <= _WIDTH):
        return " ".join(written)
    margin = line[: len(line) - len(line.lstrip())]
    return indent("\n".join(written), f"{margin}  " if line.strip() else margin)


def _value(use: TemplateExpression, names: dict[str, Value], file: File) -> Value:
    if use.kind == "other":
        return UNKNOWN
    module = Module(f"({use.code}\n)", jsx=False)
    node = nodes.first_part(nodes.first_part(module.root))
    is_sound = node is not None and module.syntax_error("") is None
    return Expr(File(file.path, module, file.files), node, names) if node and is_sound else UNKNOWN


def _accessed(use: TemplateExpression, value: Value) -> tuple[str, Value] | None:
    """The key and the value, if the expression only reads one arg."""
    access = _ACCESS.fullmatch(use.code)
    if access is None or not isinstance(value, Expr) or _args_behind(value.scope.get(access[1])) is None:
        return None
    found = member(value.scope[access[1]], access[2])
    return None if found is UNKNOWN else (access[2], found)


def _is_writable(use: TemplateExpression, value: Value, dialect: Dialect) -> bool:
    if use.kind == "spread":
        found = evaluate(value)
        is_known = (
            isinstance(found, Record) and not found.unread and use.earlier.isdisjoint(map(camel_case, found.members))
        )
        return is_known and use.code.strip().isidentifier()
    if (literal := plain_value(value)) is not UNKNOWN:
        return use.kind == "binding" or dialect.text(literal) is not None
    return use.kind == "binding" and _accessed(use, value) is not None


def _is_pinned(mention: Mention, pinned: set[Mention], use: TemplateExpression) -> bool:
    name, key = mention
    is_whole = key is None and use.kind != "spread"
    return mention in pinned or (name, None) in pinned or (is_whole and any(name == other for other, _ in pinned))


def _written(use: TemplateExpression, value: Value, dialect: Dialect, pinned: set[Mention]) -> list[str]:
    found, literal = evaluate(value), plain_value(value)
    if use.kind == "text":
        return [dialect.text(literal) or ""]
    if use.kind == "spread" and isinstance(found, Record):
        name = use.code.strip()
        attributes = (
            dialect.bound(key, f"{name}.{key}") if (name, key) in pinned else dialect.arg(key, item)
            for key, item in found.members.items()
            if camel_case(key) not in use.later
        )
        return list(filter(None, attributes))
    if literal is UNKNOWN and (accessed := _accessed(use, value)):
        return [dialect.bound(use.prop, dialect.reference(*accessed))]
    return [] if literal is UNDEFINED else [dialect.literal(use.prop, literal)]


def _parts_read(names: dict[str, Value], read: set[Mention]) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for name, value in names.items():
        keys = {key for other, key in read if other == name}
        args = _args_behind(value)
        if keys and args is not None and None not in keys and not args.unread:
            found[name] = Record({key: item for key, item in args.members.items() if key in keys})
        elif keys:
            found[name] = value
    return found


def _args_behind(value: Value) -> Record | None:
    """Args have no place in the source, unlike an object of the story's own, whose methods may read any part of it."""
    found = evaluate(value)
    return found if isinstance(found, Record) and found.origin is None else None
