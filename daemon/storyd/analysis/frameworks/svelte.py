"""A Svelte component: `$props()` or `export let`, its events, and its snippets or slots."""

import re
from collections.abc import Iterator

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.components.defaults import default_of
from storyd.analysis.components.model import GapKind, Section
from storyd.analysis.diagnostics import Span
from storyd.analysis.evaluation.values import File
from storyd.analysis.frameworks.api import (
    Api,
    Member,
    Place,
    Question,
    braced_type,
    signature_text,
    statement_doc,
    tagged_member,
    type_arguments,
    type_text,
    with_type,
    with_type_of,
)
from storyd.analysis.frameworks.spelled import spelled_members
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.markup import Tag, comments_before
from storyd.analysis.single_file import SingleFile, single_file

_COMPONENT_COMMENT = re.compile(r"<!--\s*@component\b")
_TYPED_SETS: dict[str, Section] = {"$$Props": Section.PROPS, "$$Events": Section.EVENTS, "$$Slots": Section.SLOTS}
_PASSES_ON = "It also accepts other attributes, which it passes on."


def place_of(path: str, source: str) -> Place:
    """Svelte's own convention is a comment that starts with `@component`."""
    start = _COMPONENT_COMMENT.search(source)
    comment = source[start.end() :].partition("-->")[0] if start else ""
    lines = [line for line in comment.split("\n")[1:] if line.strip()]
    margin = min((len(line) - len(line.lstrip()) for line in lines), default=0)
    first, *rest = comment.split("\n")
    body = "\n".join(f" * {line}" for line in (first.strip(), *(line[margin:] for line in rest)))
    return Place(path, Span(), parse_doc(f"/**\n{body}\n*/"))


def read_component(file: File) -> Api:
    return _Reader(file, single_file(file.path, file.files.text(file.path))).read()


class _Reader:
    def __init__(self, file: File, source: SingleFile) -> None:
        self._file = file
        self._source = source
        self._is_jsdoc = not source.is_typescript
        self._api = Api(generics=source.script_attribute("generics"))
        # The prop behind each local name.
        self._locals: dict[str, str] = {}

    def read(self) -> Api:
        api, module = self._api, self._file.module
        if self._source.problem:
            api.add_gap(
                GapKind.SYNTAX_ERROR, f"The props may be incomplete, since the file is broken. {self._source.problem}"
            )
        for name, section in _TYPED_SETS.items():
            if name in module.types:
                self._ask(section, name, field(module.types[name].declaration, "name"))
        for statement in filter(self._is_of_instance, parts(module.root)):
            for declarator in parts(field(statement, "declaration") or statement):
                self._read_call(declarator)
        self._read_exports()
        for tag in self._source.markup.tags if self._source.markup else ():
            self._read_tag(tag)
        self._read_tags_of_comments()
        for name in re.findall(r"\{@render\s+([\w$]+)", self._source.text):
            if name in self._locals:
                api.mention(Section.SLOTS, snippet_member(self._locals[name]))
        if re.search(r"\.\.\.\$\$(?:restProps|props)\b", self._source.text) and "$$Props" not in module.types:
            api.remark(_PASSES_ON)
        return api

    def _is_of_instance(self, statement: Node) -> bool:
        """What the module script exports belongs to the file, and not to the component."""
        markup = self._source.markup
        offset = markup.lines.offset(self._file.module.span(statement).start) if markup else 0
        block = next((block for block in self._source.scripts if offset <= block.end), None)
        return block is not None and block.attribute("module") is None and block.attribute("context") != "module"

    def _typed(self, member: Member, written: str) -> Member:
        return with_type(member, self._file, written, generics=self._api.generics, is_jsdoc=self._is_jsdoc)

    def _ask(self, section: Section, code: str, written: Node | None) -> None:
        about = " ".join(code.split())
        question = Question(
            self._file.path, code, section, is_jsdoc=self._is_jsdoc, generics=self._api.generics, about=about
        )
        self._api.questions.append(question)
        for member in spelled_members(self._file, written):
            self._api.mention(section, member)

    def _read_call(self, declarator: Node) -> None:
        call = nodes.unwrap(field(declarator, "value"))
        called = text(field(call, "function"))
        if called == "$props":
            self._read_runes(declarator, call)
        elif called == "createEventDispatcher":
            if written := type_arguments(call):
                self._api.event_form = "CustomEvent<{}>"
                self._ask(Section.EVENTS, text(written[0]), written[0])
            self._read_dispatches(text(field(declarator, "name")))

    def _read_runes(self, declarator: Node, call: Node | None) -> None:
        pattern, value = field(declarator, "name"), field(declarator, "value")
        cast = parts(value)[-1] if is_a(value, "as_expression") else None
        written = nodes.first_part(field(declarator, "type")) or next(iter(type_arguments(call)), cast)
        code = text(written) or braced_type(statement_doc(declarator).first("type"))[0]
        if code:
            self._ask(Section.PROPS, code, written)
        for part in parts(pattern) if is_a(pattern, "object_pattern") else ():
            if part.type != "rest_pattern":
                self._read_destructured(part, is_typed=bool(code))
            elif not code:
                self._api.remark(_PASSES_ON)
        if not code and is_a(pattern, "identifier"):
            for name in re.findall(rf"(?<![\w$.]){re.escape(text(pattern))}\.([\w$]+)", self._source.text):
                self._api.mention(Section.PROPS, Member(name))
            self._api.add_gap(
                GapKind.UNTYPED, "The props are unknown beyond those that its code reads: they have no type."
            )

    def _read_destructured(self, part: Node, *, is_typed: bool) -> None:
        name = nodes.key_name(field(part, "key") or field(part, "left") or part) or ""
        target = field(part, "value") or part
        self._locals[text(field(target, "left") or target)] = name
        fallback = field(target, "right")
        doc = parse_doc(nodes.doc_comment(part))
        prop = Member(
            name, required=fallback is None and not is_typed, doc=doc, is_guess=not self._is_jsdoc and is_typed
        )
        if nodes.called_name(fallback) == "$bindable":
            prop, fallback = evolve(prop, usage=f"bind:{name}={{...}}"), nodes.first_argument(fallback)
        if not is_typed:
            written = braced_type(doc.first("type"))[0]
            prop = self._typed(prop, written) if written else with_type_of(prop, self._file.at(fallback))
        self._api.mention(Section.PROPS, evolve(prop, default=default_of(self._file.at(fallback))))

    def _read_exports(self) -> None:
        module = self._file.module
        for name, export in module.exports.items():
            binding = module.bindings.get(export.local or "")
            if binding is None or not self._is_of_instance(export.statement):
                continue
            doc = parse_doc(nodes.doc_comment(binding.statement) or nodes.doc_comment(export.statement))
            member, value = Member(name, doc=doc), binding.value
            written = type_text(field(binding.declaration, "type")) or " ".join(
                braced_type(doc.first("type"))[0].split()
            )
            if not doc.description:
                member = evolve(member, doc=evolve(doc, description=braced_type(doc.first("type"))[1].lstrip("- ")))
            if written:
                member = self._typed(member, written)
            elif value is not None and value.type in nodes.FUNCTIONS:
                member = evolve(member, type=signature_text(value))
            else:
                member = with_type_of(member, self._file.at(value))
            if binding.declaration == value or not text(binding.declaration.parent).startswith(("let", "var")):
                self._api.add(Section.EXPOSED, member)
                continue
            self._locals[export.local or ""] = name
            is_required = field(binding.declaration, "value") is None
            self._api.add(Section.PROPS, evolve(member, required=is_required, default=default_of(self._file.at(value))))

    def _read_dispatches(self, dispatcher: str) -> None:
        described = {
            nodes.string_value(nodes.first_argument(mention.parent)): statement_doc(mention)
            for mention in self._file.module.mentions(dispatcher)
            if field(mention.parent, "function") == mention
            and is_a(mention.parent and mention.parent.parent, "expression_statement")
        }
        call = rf"""(?<![\w$.]){re.escape(dispatcher)}\(\s*(['"`])([^'"`$]+)\1"""
        for match in re.finditer(call, self._source.text):
            doc = Doc(described.get(match[2], Doc()).description)
            self._api.mention(Section.EVENTS, Member(match[2], doc=doc))

    def _read_tag(self, tag: Tag) -> None:
        for name, attribute in tag.attributes.items():
            if name.startswith("on:") and attribute.value is None:
                event = name.removeprefix("on:").partition("|")[0]
                self._api.mention(Section.EVENTS, Member(event, "Event" if tag.name.islower() else ""))
        if tag.name == "slot":
            self._read_slot(tag)

    def _read_slot(self, tag: Tag) -> None:
        given = tag.attributes.get("name")
        keys = [key for key in tag.attributes if key not in ("name", "slot") and not key.startswith("let:")]
        passed = ["[key: string]: any" if key.startswith("...") else f"{key}: any" for key in keys]
        comments = [item for item in comments_before(self._source.text, tag.start) if item.startswith("@slot")]
        doc = Doc(comments[-1].removeprefix("@slot").strip(" -") if comments else "")
        written = f"{{ {'; '.join(passed)} }}" if passed else "{}"
        self._api.mention(Section.SLOTS, Member(given.value or "" if given else "default", written, doc=doc))

    def _read_tags_of_comments(self) -> None:
        """`@property` in a `@typedef` of the props, and the `@event` and `@slot` tags that some libraries write."""
        asked = " ".join(question.code for question in self._api.questions)
        for doc in self._comments():
            if tagged_member(doc.first("typedef") or "").name in re.findall(r"[\w$]+", asked):
                for tag in (*doc.tags.get("property", ()), *doc.tags.get("prop", ())):
                    prop = tagged_member(tag)
                    is_required = not braced_type(tag)[1].startswith("[")
                    self._api.mention(Section.PROPS, evolve(prop, required=is_required, is_guess=True))
            for event in map(tagged_member, doc.tags.get("event", ())):
                self._retype(Section.EVENTS, evolve(event, type=event.type and f"CustomEvent<{event.type}>"))
            for slot in map(tagged_member, doc.tags.get("slot", ())):
                self._retype(Section.SLOTS, evolve(slot, name=slot.name or "default"))

    def _retype(self, section: Section, member: Member) -> None:
        if known := self._api.members(section).get(member.name):
            self._api.add(section, evolve(known, type=member.type or known.type, doc=known.doc.over(member.doc)))

    def _comments(self) -> Iterator[Doc]:
        comments = (text(item) for item in self._file.module.root.named_children if item.type == "comment")
        return (parse_doc(comment) for comment in comments if comment.startswith("/**"))


def snippet_member(name: str) -> Member:
    return Member(
        name, "Snippet", usage="the content between the tags" if name == "children" else f"{{#snippet {name}()}}"
    )
