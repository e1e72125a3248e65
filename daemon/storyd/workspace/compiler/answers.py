"""The types that a probe script asks for."""

import re
from collections.abc import Iterator, Sequence, Set

from attrs import Factory, frozen

from storyd.analysis.components.model import Component, MissingImport, NamedType, Prop, PropType, Section
from storyd.analysis.components.type_markdown import spelt_out
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.workspace.compiler.missing_imports import lost_imports
from storyd.workspace.compiler.named_types import named_types
from storyd.workspace.compiler.probe import Probe
from storyd.workspace.compiler.program import Signature, Type, TypeFlag, has
from storyd.workspace.compiler.props import PropsReader
from storyd.workspace.compiler.type_text import describe_type, written
from storyd.workspace.compiler.variants import Inheritance

ANSWERS = "storyd$answers"

_HAS_REST_PARAMETER = 1
_LEADING_COMMENT = re.compile(r"\s*(/\*\*[\s\S]*?\*/)")


@frozen
class Answer:
    """A `type`, or for a question about a section its `members`, which are None where the type is `any`.

    For a question about props, `component` also has those that are folded, and which go together.
    """

    type: PropType | None = None
    members: dict[str, Prop] | None = None
    component: Component = Factory(Component)
    is_cut: bool = False


@frozen
class Answers:
    """One answer for each question, in order."""

    answers: tuple[Answer, ...]
    named_types: dict[str, NamedType]
    missing_imports: tuple[MissingImport, ...]


def read_answers(probe: Probe, sections: Sequence[Section | None], named_props: Set[str]) -> Answers:
    """Answers a probe's questions. `sections` has the section that each one asks for, if any."""
    program = probe.program
    function = program.name_in(probe.path, ANSWERS)
    signatures = program.signatures(program.types_of([function])[0]) if function else []
    symbols = program.properties(program.return_type(signatures[0])) if signatures else []
    types = dict(zip((symbol["name"] for symbol in symbols), program.types_of(symbols), strict=True))
    reader = _AnswerReader(probe, named_props)
    answers = tuple(reader.answer(section, types.get(f"q{number}")) for number, section in enumerate(sections))
    mentioning = " ".join(f"{type_.text} {spelt_out(type_)}" for type_ in _types_in(answers))
    shapes = named_types(program, Inheritance(program), reader.shown, mentioning, known={})
    return Answers(answers, shapes, lost_imports(probe))


def _types_in(answers: tuple[Answer, ...]) -> Iterator[PropType]:
    for answer in answers:
        if answer.type is not None:
            yield answer.type
        yield from (member.type for member in (answer.members or {}).values())


class _AnswerReader:
    def __init__(self, probe: Probe, named_props: Set[str]) -> None:
        self._probe = probe
        self._program = probe.program
        self._named_props = named_props
        self.shown: list[Type] = []

    def answer(self, section: Section | None, type_: Type | None) -> Answer:
        if type_ is None:
            return Answer()
        if section is None:
            self.shown.append(type_)
            return Answer(describe_type(self._program, [type_]))
        if section is Section.PROPS:
            found = PropsReader(self._probe, self._named_props).read(type_, Doc())
            members = None if found.problem else found.component.props
            return Answer(members=members, component=found.component, is_cut=found.is_cut)
        given = [item for call in self._program.signatures(type_) for item in self._program.parameter_types(call, 1)]
        if not given or has(given[0], TypeFlag.ANY):
            return Answer()
        return Answer(members={member.name: member for member in self._members(given[0], section)})

    def _members(self, owner: Type, section: Section) -> Iterator[Prop]:
        symbols = self._program.properties(owner)
        rows = zip(symbols, self._program.types_of(symbols), self._program.docs(symbols), strict=True)
        for symbol, type_, doc in rows:
            yield Prop(symbol["name"], self._payload(type_, section), doc=doc)
        for info in self._program.ask("getIndexInfosOfType", type=owner["id"]) or ():
            yield Prop(f"[{written(self._program, [info['keyType']])}]", self._payload(info["valueType"], section))
        for signature in self._program.signatures(owner):
            yield from self._called_events(signature)

    def _text(self, type_: Type) -> str:
        self.shown.append(type_)
        return written(self._program, [type_])

    def _payload(self, type_: Type, section: Section) -> PropType:
        """Gives a member's type. For a slot, which is a function, that is the props that it passes."""
        calls = [call for option in self._program.alternatives(type_) for call in self._program.signatures(option)]
        if section is Section.SLOTS and calls:
            return PropType(next(map(self._text, self._program.parameter_types(calls[0], 1)), "{}"))
        return PropType(self._text(type_))

    def _called_events(self, signature: Signature) -> list[Prop]:
        """Reads the events of Vue's `(event: 'change', id: number): void`."""
        symbols = self._program.ask("getParametersOfSignature", objectId=signature["id"]) or []
        types = self._program.types_of(symbols)
        if not types:
            return []
        parameters = []
        for symbol, type_ in zip(symbols[1:], types[1:], strict=True):
            is_optional = any(has(option, TypeFlag.UNDEFINED) for option in self._program.members(type_))
            parameters.append(f"{symbol['name']}{'?' if is_optional else ''}: {self._text(type_)}")
        if parameters and signature.get("flags", 0) & _HAS_REST_PARAMETER:
            parameters[-1] = f"...{parameters[-1]}"
        payload, doc = PropType(f"[{', '.join(parameters)}]"), self._signature_doc(signature)
        names = self._program.alternatives(types[0])
        return [Prop(name["value"], payload, doc=doc) for name in names if has(name, TypeFlag.STRING_LITERAL)]

    def _signature_doc(self, signature: Signature) -> Doc:
        handle = signature.get("declaration")
        if not handle:
            return Doc()
        text = self._probe.text_of(handle.split(".", 3)[3])
        comment = _LEADING_COMMENT.match(text, self._program.start_of(handle, text))
        return parse_doc(comment and comment[1])
