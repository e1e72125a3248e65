"""Joins what a component's source declares with what the compiler answers."""

import re

from attrs import evolve

from storyd.analysis.components.model import (
    INPUT_SECTIONS,
    Choice,
    Component,
    Gap,
    GapKind,
    NamedType,
    Prop,
    PropType,
    Section,
)
from storyd.analysis.evaluation.values import literal_code
from storyd.analysis.frameworks.api import Api, Member, Question
from storyd.analysis.js.nodes import unescape
from storyd.analysis.markdown import inline_code
from storyd.analysis.wording import shortened
from storyd.services.docs.frameworks.asking import DeclaresApi, answers, script_extension
from storyd.services.docs.gaps import import_gap, syntax_gaps, with_default
from storyd.services.docs.scripts import script_at
from storyd.workspace.compiler.answers import Answer, Answers
from storyd.workspace.compiler.paths import package_path
from storyd.workspace.compiler.probe import Target
from storyd.workspace.compiler.syntax import syntax_errors_in
from storyd.workspace.compiler.type_text import split_union
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

_LITERAL = re.compile(r"""(['"])((?:(?!\1)[^\\]|\\.)*)\1|-?\d[\d.]*""")
_SCRIPT_OF_SINGLE_FILE = re.compile(r"(\.vue|\.svelte)\.[jt]sx?$")
_LONGEST_SUBJECT = 80
_PLAIN_FORM = "{}"


def typed_component(snapshot: Snapshot, reader: DeclaresApi, target: Target, path: str | None) -> Component:
    """Reads a component's members with their types. `path` is the file that declares it."""
    api = reader.declared(snapshot, target)
    joiner = _Joiner(snapshot, reader, api)
    sections = {section: joiner.section(section) for section in Section}
    gaps = dict.fromkeys([*joiner.gaps, *(_syntax_gaps(snapshot, path) if path else ())])
    return evolve(
        joiner.props_as_a_whole,
        sections={section: members for section, members in sections.items() if members},
        selector=api.selector,
        type_parameters=api.generics,
        named_types=joiner.named_types,
        gaps=tuple(sorted(gaps, key=lambda gap: not gap.loses_props)),
    )


def _syntax_gaps(snapshot: Snapshot, path: str) -> list[Gap]:
    if path.endswith(".json") or (module := script_at(snapshot, path)).syntax_error(path) is None:
        return []
    errors = syntax_errors_in(snapshot, path, module.source.decode(), has_jsx=script_extension(snapshot, path) != ".ts")
    return syntax_gaps(snapshot, errors)


def _question_groups(api: Api) -> list[tuple[Question, ...]]:
    """Groups the questions that one script can ask."""
    of_members = (member.question for members in api.sections.values() for member in members.values())
    groups: dict[object, dict[Question, None]] = {}
    for question in (*api.questions, *filter(None, of_members)):
        groups.setdefault((question.path, question.is_jsdoc, question.generics), {})[question] = None
    return [tuple(group) for group in groups.values()]


class _Joiner:
    def __init__(self, snapshot: Snapshot, reader: DeclaresApi, api: Api) -> None:
        self._snapshot = snapshot
        self._api = api
        self._answers: dict[Question, Answer] = {}
        self._files_with_lost_props: set[str] = set()
        self.gaps = list(api.source_gaps)
        self.named_types: dict[str, NamedType] = {}
        self.props_as_a_whole = Component()
        try:
            for group in _question_groups(api):
                self._take(group, answers(snapshot, reader, group, frozenset(api.members(Section.PROPS))))
        except StorydError as error:
            snapshot.do_not_keep()
            if api.questions:
                self.gaps.append(Gap(GapKind.NO_COMPILER, f"Props may be missing. {error.message}"))
            else:
                self.gaps.append(Gap(GapKind.REMARK, f"Types are shown as the source writes them. {error.message}"))

    def _take(self, questions: tuple[Question, ...], result: Answers) -> None:
        self._answers |= dict(zip(questions, result.answers, strict=True))
        self.named_types |= result.named_types
        for missing in result.missing_imports:
            in_source = evolve(missing, file=_SCRIPT_OF_SINGLE_FILE.sub(r"\1", missing.file))
            self.gaps.append(import_gap(self._snapshot, in_source))
            if missing.loses_props:
                self._files_with_lost_props.add(questions[0].path)

    def section(self, section: Section) -> dict[str, Prop]:
        declared = self._api.members(section)
        asked = [question for question in self._api.questions if question.section == section]
        compiled: dict[str, Prop] = {}
        keeps_guesses = not asked
        for question in asked:
            members = self._answered_members(question)
            keeps_guesses |= members is None or self._has_lost_props(question)
            for name, member in (members or {}).items():
                # What the compiler makes of a runtime declaration is less than what its source says.
                if not (question.is_value and name in declared and declared[name].type):
                    compiled[name] = member
        found = {}
        for name in dict.fromkeys((*compiled, *declared)):
            own = declared.get(name, Member(name, is_guess=True))
            if name in compiled or not own.is_guess or keeps_guesses:
                found[name] = self._joined(own, compiled.get(name), section)
        return found

    def _has_lost_props(self, question: Question) -> bool:
        return question.section == Section.PROPS and question.path in self._files_with_lost_props

    def _answered_members(self, question: Question) -> dict[str, Prop] | None:
        answer = self._answers.get(question)
        if answer is None:
            return None
        is_unanswered = answer.members is None or (question.is_value and not answer.members)
        if (is_unanswered or answer.is_cut) and not self._has_lost_props(question):
            reason = f"{inline_code(shortened(question.about, _LONGEST_SUBJECT))} could not be resolved"
            where = package_path(self._snapshot, question.path)
            kind = GapKind.UNREAD_CODE if question.section == Section.PROPS else GapKind.REMARK
            self.gaps.append(Gap(kind, f"The {question.section} may be incomplete: {reason} in {where}."))
        self.named_types = answer.component.named_types | self.named_types
        known, more = self.props_as_a_whole, answer.component
        self.props_as_a_whole = Component(
            folded_props=more.folded_props or known.folded_props,
            index_signatures=more.index_signatures or known.index_signatures,
            combinations=more.combinations or known.combinations,
        )
        return answer.members

    def _joined(self, own: Member, compiled: Prop | None, section: Section) -> Prop:
        if compiled is None:
            prop = Prop(own.name, self._type(own), own.required, doc=own.doc)
        else:
            form = self._api.event_form if section is Section.EVENTS else _PLAIN_FORM
            doc = compiled.doc.over(own.doc) if own.is_guess else own.doc.over(compiled.doc)
            prop = evolve(compiled, type=_formed(compiled.type, form), doc=doc)
        prop = evolve(
            prop,
            required=prop.required and section in INPUT_SECTIONS,
            usage=own.usage,
            class_property=own.property,
            is_readonly=own.is_readonly,
        )
        return with_default(prop, own.default)

    def _type(self, member: Member) -> PropType:
        answered = self._answers.get(member.question, Answer()).type if member.question else None
        if answered is None or (answered.is_unresolved and member.type):
            answered = evolve(_written_type(member.type), is_unresolved=answered is not None)
        return _formed(answered, member.form)


def _formed(type_: PropType, form: str) -> PropType:
    """Puts a type into a form such as `CustomEvent<{}>`."""
    if form == _PLAIN_FORM or not type_.text:
        return type_
    return PropType(form.replace(_PLAIN_FORM, type_.text))


def _written_type(written: str) -> PropType:
    """Reads a type from its source. A union of literals gets the same form as from the compiler."""
    options = [option for option in split_union(written) if option != "undefined"]
    matches = [_LITERAL.fullmatch(option) for option in options]
    if not any(matches):
        return PropType(" | ".join(options) if len(options) < len(split_union(written)) and options else written)
    values = [
        literal_code(unescape(match[2]), '"') if match and match[1] else option
        for option, match in zip(options, matches, strict=True)
    ]
    return PropType(" | ".join(values), tuple(map(Choice, values)))
