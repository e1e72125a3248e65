"""A component's API as JSON: what its source declares, joined with what the compiler answers."""

import re
from typing import TYPE_CHECKING, Any, get_args

from attrs import evolve

from storyd.analysis.evaluation.values import literal_code
from storyd.analysis.frameworks.api import Api, Member, Question, Section
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.nodes import unescape
from storyd.analysis.wording import shortened
from storyd.services.docs.frameworks.asking import answers, script_extension
from storyd.services.docs.frameworks.scripts import script_at
from storyd.services.docs.manifest import Manifest
from storyd.services.docs.prop_json import SYNTAX_NOTE, import_problem, package_path, with_tags
from storyd.workspace.compiler.probe import Target
from storyd.workspace.compiler.syntax import syntax_errors_in
from storyd.workspace.compiler.type_text import split_union
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

if TYPE_CHECKING:
    from storyd.services.docs.frameworks.reader import Reader

_LITERAL = re.compile(r"""(['"])((?:(?!\1)[^\\]|\\.)*)\1|-?\d[\d.]*""")
_SHOWN_ELSEWHERE = ("type", "default", "defaultValue", "deprecated", "partlyDeprecated")
_SET_FIELDS = ("hiddenProps", "combinations", "indexSignatures")


def described_api(snapshot: Snapshot, reader: "Reader", target: Target) -> tuple[Manifest, list[str]]:
    """The API, and the notes on it."""
    api = reader.declared(snapshot, target)
    joiner = _Joiner(snapshot, reader, api)
    described: Manifest = {section: joiner.section(section) for section in get_args(Section)}
    if place := reader.place(snapshot, target):
        joiner.gaps += _syntax_gaps(snapshot, place.path)
    described |= joiner.fields | {"typeParams": api.generics, "selector": api.selector, "incomplete": bool(joiner.gaps)}
    problems = list(dict.fromkeys((*joiner.gaps, *joiner.notes)))
    return {key: value for key, value in described.items() if value}, problems


def _syntax_gaps(snapshot: Snapshot, path: str) -> list[str]:
    if path.endswith(".json") or (module := script_at(snapshot, path)).syntax_error(path) is None:
        return []
    errors = syntax_errors_in(snapshot, path, module.source.decode(), has_jsx=script_extension(snapshot, path) != ".ts")
    return [SYNTAX_NOTE.format(shown_path(snapshot, path), item.span.start.line + 1) for item in errors or ()]


class _Joiner:
    def __init__(self, snapshot: Snapshot, reader: "Reader", api: Api) -> None:
        self._snapshot = snapshot
        self._api = api
        self._answers: dict[Question, dict[str, Any]] = {}
        self._lost_in: set[str] = set()
        self.gaps, self.notes = list(api.gaps), list(api.notes)
        self.fields: Manifest = {"types": {}}
        own = (member.question for members in api.sections.values() for member in members.values())
        groups: dict[object, dict[Question, None]] = {}
        for question in (*api.questions, *filter(None, own)):
            groups.setdefault((question.path, question.is_jsdoc, question.generics), {})[question] = None
        try:
            for group in groups.values():
                self._take(tuple(group), answers(snapshot, reader, tuple(group), frozenset(api.members("props"))))
        except StorydError as error:
            snapshot.do_not_keep()
            lacking = "Props may be missing." if api.questions else "Types are shown as the source writes them."
            (self.gaps if api.questions else self.notes).append(f"{lacking} {error.message}")

    def _take(self, questions: tuple[Question, ...], result: dict[str, Any]) -> None:
        self._answers |= dict(zip(questions, result["answers"], strict=True))
        self.fields["types"] = self.fields["types"] | result["types"]
        for missing in result["missingImports"]:
            file = re.sub(r"(\.vue|\.svelte)\.[jt]sx?$", r"\1", missing["file"])
            problem = import_problem(self._snapshot, missing | {"file": file})
            if missing["losesProps"]:
                self._lost_in.add(questions[0].path)
                self.gaps.append(f"The props are incomplete. {problem}")
            else:
                self.notes.append(f"Some types are unresolved. {problem}")

    def section(self, section: Section) -> Manifest:
        compiled: Manifest = {}
        declared = self._api.members(section)
        keeps_guesses = False
        asked = [question for question in self._api.questions if question.section == section]
        for question in asked:
            members = self._members(question)
            keeps_guesses |= members is None or (section == "props" and question.path in self._lost_in)
            # What the compiler makes of a runtime declaration is less than what its source says.
            typed = {name for name, member in declared.items() if member.type and question.is_value}
            compiled |= {name: row for name, row in (members or {}).items() if name not in typed}
        found = {}
        for name in dict.fromkeys((*compiled, *declared)):
            member = declared.get(name, Member(name, is_guess=True))
            if name in compiled or not member.is_guess or keeps_guesses or not asked:
                found[name] = self._json(member, compiled.get(name), section)
        return found

    def _members(self, question: Question) -> Manifest | None:
        answer = self._answers.get(question)
        if answer is None:
            return None
        members: Manifest | None = answer["members"]
        is_explained = question.section == "props" and question.path in self._lost_in
        if (members is None or (question.is_value and not members) or answer.get("isCut")) and not is_explained:
            reason = f"`{shortened(question.about, 80)}` could not be resolved"
            where = package_path(self._snapshot, question.path)
            listed = self.gaps if question.section == "props" else self.notes
            listed.append(f"The {question.section} may be incomplete: {reason} in {where}.")
        self.fields["types"] = answer.get("types", {}) | self.fields["types"]
        self.fields |= {key: answer[key] for key in _SET_FIELDS if answer.get(key)}
        if hidden := answer.get("hiddenProps"):
            shown = [item | {"fileName": package_path(self._snapshot, item["fileName"])} for item in hidden]
            self.fields["hiddenProps"] = shown
        return members

    def _json(self, member: Member, compiled: Manifest | None, section: Section) -> Manifest:
        described, doc = self._type(member), member.doc
        if compiled is not None:
            theirs = Doc(compiled["description"], compiled["tags"])
            doc = theirs.over(doc) if member.is_guess else doc.over(theirs)
            described = _formed(compiled["type"], self._api.event_form if section == "events" else "{}")
            member = evolve(member, required=compiled["required"])
        is_input = section in ("props", "attributes", "properties")
        row = {"name": member.name, "required": member.required and is_input, "type": described}
        optional = {
            "tags": {name: values for name, values in doc.tags.items() if name not in _SHOWN_ELSEWHERE},
            "usage": member.usage,
            "property": member.property,
            "readonly": member.is_readonly,
        }
        row |= {"description": doc.description} | {key: value for key, value in optional.items() if value}
        return with_tags(row, doc, member.default)

    def _type(self, member: Member) -> Manifest:
        answered: Manifest | None = self._answers.get(member.question, {}).get("type") if member.question else None
        if answered is None or (answered.get("unresolved") and member.type):
            flag = {"unresolved": True} if answered else {}
            return _formed(_written_type(member.type) | flag, member.form)
        return _formed(answered, member.form)


def _formed(described: Manifest, form: str) -> Manifest:
    if form == "{}" or not described["name"]:
        return described
    return {"name": form.replace("{}", described.get("raw") or described["name"])}


def _written_type(written: str) -> Manifest:
    """A union of literals gets the same form as from the compiler."""
    options = [option for option in split_union(written) if option != "undefined"]
    matches = [_LITERAL.fullmatch(option) for option in options]
    if not any(matches):
        return {"name": " | ".join(options) if len(options) < len(split_union(written)) and options else written}
    values = [
        literal_code(unescape(match[2]), '"') if match and match[1] else option
        for option, match in zip(options, matches, strict=True)
    ]
    return {"name": "enum", "raw": " | ".join(values), "value": [{"value": value} for value in values]}
