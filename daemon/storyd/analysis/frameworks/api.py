"""The draft of a component that the readers of Vue, Svelte, Angular and web components fill in from its source."""

import re

from attrs import Factory, define, evolve, frozen
from tree_sitter import Node

from storyd.analysis.components.defaults import one_line_code
from storyd.analysis.components.model import Gap, GapKind, Section
from storyd.analysis.diagnostics import Span
from storyd.analysis.evaluation.evaluate import evaluate
from storyd.analysis.evaluation.values import (
    UNDEFINED,
    Expr,
    File,
    Value,
    is_primitive,
    source_of,
)
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.markdown import inline_code
from storyd.analysis.wording import shortened

_HOLDERS = ("program", "statement_block", "switch_case", "object", "class_body")
_LONGEST_QUOTE = 80
_LOOSE_TYPES = {
    **{name: name.lower() for name in ("String", "Number", "Boolean", "Object")},
    **dict.fromkeys(("array", "Array"), "unknown[]"),
    **dict.fromkeys(("int", "integer", "float"), "number"),
    "bool": "boolean",
    "function": "Function",
    "*": "any",
}
# A quoted string, or a word that is neither a key nor followed by arguments.
_LOOSE_NAME = re.compile(r""""[^"]*"|'[^']*'|^\*$|(?<![\w$.])\w+(?![\w$]|\s*[.<(:]|\?:)""")
_NOT_NAMES = re.compile(
    r""""[^"]*"|'[^']*'|[\w$]+\??\s*:|\b(?:string|number|boolean|bigint|null|undefined|void|any|unknown|never|object"""
    r"""|true|false|readonly|Array|Record|Function|Date|Promise|(?:Custom|Mouse|Keyboard|Focus)?Event|HTML\w*Element)\b"""
)


@frozen
class Question:
    """Something for the compiler to say of code in a file.

    `code` is a type, or with `is_value` an expression. The answer is that type, or with `section` its members.
    `about` is what a message calls it.
    """

    path: str
    code: str
    section: Section | None = None
    is_value: bool = False
    is_jsdoc: bool = False
    generics: str = ""
    about: str = ""


@frozen
class Member:
    """A prop, an event, a slot or the like, as its source declares it. With its type resolved, it becomes a Prop.

    `type` is what the source writes, and `form` is where the type goes in the one shown. `usage` is a hint on syntax.
    A guess stands only if the compiler confirms it, or cannot tell.
    """

    name: str
    type: str = ""
    required: bool = False
    default: str | None = None
    doc: Doc = Factory(Doc)
    question: Question | None = None
    form: str = "{}"
    usage: str = ""
    property: str | None = None
    is_readonly: bool = False
    is_guess: bool = False


@define
class Api:
    """What a component's source declares. A reader fills it in, and the compiler's answers make a Component of it.

    `questions` ask for whole sets of members.
    """

    selector: str | None = None
    is_standalone: bool = True
    generics: str = ""
    # Where the type of an event's detail goes, for the events that a question finds.
    event_form: str = "{}"
    sections: dict[Section, dict[str, Member]] = Factory(dict)
    questions: list[Question] = Factory(list)
    source_gaps: list[Gap] = Factory(list)

    def members(self, section: Section) -> dict[str, Member]:
        return self.sections.get(section, {})

    def add(self, section: Section, member: Member) -> None:
        self.sections.setdefault(section, {})[member.name] = member

    def mention(self, section: Section, member: Member) -> None:
        """Adds a member, or only fills in what an earlier declaration of it left out."""
        known = self.members(section).get(member.name)
        if known is not None:
            typed = known if known.type or known.question else member
            member = evolve(
                known,
                type=typed.type,
                question=typed.question,
                form=typed.form,
                doc=known.doc.over(member.doc),
                default=known.default or member.default,
                usage=known.usage or member.usage,
                is_guess=known.is_guess and member.is_guess,
            )
        self.add(section, member)

    def add_gap(self, kind: GapKind, message: str) -> None:
        self.source_gaps.append(Gap(kind, message))

    def remark(self, message: str) -> None:
        """Adds a note that does not mean that props are missing."""
        self.add_gap(GapKind.REMARK, message)

    def cannot_read(self, what: str, value: Value) -> None:
        self.add_gap(GapKind.UNREAD_CODE, f"The props may be incomplete: {what} {quoted(value)} could not be read.")


@frozen
class Place:
    """Where a component is declared, and what its comment says."""

    path: str
    span: Span
    doc: Doc


def quoted(value: Value) -> str:
    """The code of a value, as a note shows it."""
    return inline_code(shortened(source_of(value), _LONGEST_QUOTE))


def type_text(node: Node | None) -> str:
    """A type as it is written, on one line and without comments."""
    node = nodes.first_part(node) if nodes.is_a(node, "type_annotation") else node
    return "" if node is None else one_line_code(node).removeprefix("| ")


def signature_text(function: Node, arrow: str = " =>", doc: Doc | None = None) -> str:
    """A function's type as far as it is written, in its code or in its comment."""
    doc = doc or Doc()
    commented = {tag.name: tag.type for tag in map(tagged_member, doc.tags.get("param", ()))}
    parameters = [
        _parameter_text(parameter, commented) for parameter in nodes.parts(nodes.field(function, "parameters"))
    ]
    listed = ", ".join(parameters) or nodes.text(nodes.field(function, "parameter"))
    written = type_text(nodes.field(function, "return_type")) or braced_type(doc.first("returns", "return"))[0]
    if not written:
        returns_a_value = re.search(r"\breturn\b(?!;)|^[^{]", nodes.text(nodes.field(function, "body")))
        written = "unknown" if returns_a_value else "void"
        if nodes.has_keyword(function, "async"):
            written = f"Promise<{written}>"
    return f"({listed}){arrow} {written}"


def _parameter_text(parameter: Node, commented: dict[str, str]) -> str:
    name = type_text(nodes.field(parameter, "pattern"))
    written = type_text(nodes.field(parameter, "type")) or commented.get(name)
    is_optional = parameter.type == "optional_parameter" or nodes.field(parameter, "value") is not None
    label = f"{name}?" if is_optional else name
    return f"{label}: {written}" if written else label


def statement_doc(node: Node) -> Doc:
    """The comment above the statement or member that a node is part of."""
    while node.parent is not None and node.parent.type not in _HOLDERS:
        node = node.parent
    return parse_doc(nodes.doc_comment(node))


def argument(call: Expr, position: int) -> Value:
    """The argument at a position from 0, which is undefined if the call leaves it out."""
    given = call.arguments
    return given[position] if position < len(given) else UNDEFINED


def first_type_argument(call: Node | None) -> Node | None:
    return nodes.first_part(nodes.field(call, "type_arguments"))


def type_arguments(call: Node | None) -> list[Node]:
    return nodes.parts(nodes.field(call, "type_arguments"))


def with_type(member: Member, file: File, written: str, *, generics: str = "", is_jsdoc: bool = False) -> Member:
    """Only a type that names another is worth asking the compiler about."""
    has_names = re.search(r"[A-Za-z_$]", _NOT_NAMES.sub("", written))
    question = Question(file.path, written, generics=generics, is_jsdoc=is_jsdoc) if has_names else None
    return evolve(member, type=written, question=question)


def with_comment_type(member: Member, file: File, written: str) -> Member:
    """The member with a type from a JSDoc comment, where loose names such as `array` and `String` are common."""
    written = _LOOSE_NAME.sub(lambda match: _LOOSE_TYPES.get(match[0], match[0]), " ".join(written.split()))
    return with_type(member, file, written, is_jsdoc=not file.path.endswith(("ts", "tsx")))


def with_jsdoc_type(member: Member, file: File) -> Member:
    """The member with the type, and the words, of its `@type` tag, or of an accessor's `@returns` or `@param`."""
    written, words = braced_type(member.doc.first("type"))
    tags = member.doc.tags
    if not written and not member.type:
        written, words = braced_type(member.doc.first("returns", "return"))
        if not written and "param" in tags:
            parameter = tagged_member(tags["param"][0])
            written, words = parameter.type, parameter.doc.description
        tags = {name: values for name, values in tags.items() if name not in ("returns", "return", "param")}
    if not written:
        return member
    doc = Doc(member.doc.description or words.removeprefix("-").strip(), tags)
    return with_comment_type(evolve(member, doc=doc), file, written)


def with_type_of(member: Member, value: Value) -> Member:
    """For a member with no written type, which has that of its first value."""
    if not isinstance(value, Expr):
        return member
    found = evaluate(value)
    is_plain = is_primitive(found) and not nodes.dotted_name(value.node) and value.node.type != "as_expression"
    if is_plain or nodes.is_a(value.node, "template_string"):
        kinds: dict[type, str] = {str: "string", bool: "boolean", int: "number", float: "number", Expr: "string"}
        return evolve(member, type=kinds.get(type(found), ""))
    if value.node.type == "array" and not found:
        return evolve(member, type="unknown[]")
    if re.search(r"\bthis\b", source_of(value)):
        return member
    return evolve(member, question=Question(value.file.path, nodes.text(value.node), is_value=True))


def braced_type(tag: str | None) -> tuple[str, str]:
    """The `{type}` that a JSDoc tag starts with, and the rest of it."""
    tag, depth = tag or "", 0
    for brace in re.finditer(r"[{}]", tag) if tag.startswith("{") else ():
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return tag[1 : brace.start()].strip(), tag[brace.end() :].strip()
    return "", tag


def tagged_member(tag: str) -> Member:
    """A tag of the form `{type} [name=default] - description`, in which each part may be missing."""
    written, rest = braced_type(tag)
    match = re.match(r"(?:\[([^\]=]+)(?:=(.*?))?\](?=\s|$)|(?!-\s|-$)(\S+))?\s*(.*)", rest, re.S)
    assert match is not None, "every part is optional"
    if not written:
        written, description = braced_type(match[4])
    else:
        description = match[4]
    doc = Doc(description.removeprefix("-").strip())
    return Member(match[1] or match[3] or "", " ".join(written.split()), default=match[2], doc=doc)


def kebab_case(name: str) -> str:
    return re.sub(r"\B(?=[A-Z])", "-", name).lower()


def camel_case(name: str) -> str:
    return re.sub(r"-(\w)", lambda match: match[1].upper(), name)
