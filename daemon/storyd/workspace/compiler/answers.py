"""The types that a probe script asks for, as plain JSON."""

import re
from collections.abc import Sequence, Set
from typing import Any

from storyd.analysis.js.jsdoc import parse_doc
from storyd.workspace.compiler.missing_imports import missing_imports
from storyd.workspace.compiler.named_types import named_types
from storyd.workspace.compiler.probe import Probe
from storyd.workspace.compiler.program import Signature, Type, TypeFlag, has
from storyd.workspace.compiler.props import PropsReader
from storyd.workspace.compiler.type_text import describe_type, written
from storyd.workspace.compiler.variants import Inheritance

ANSWERS = "storyd$answers"

_HAS_REST_PARAMETER = 1
_LEADING_COMMENT = re.compile(r"\s*(/\*\*[\s\S]*?\*/)")


def read_answers(probe: Probe, sections: Sequence[str | None], named_props: Set[str]) -> dict[str, Any]:
    """For each question a `type`, or if it asks for a section, its `members`: None where the type is `any`."""
    program = probe.program
    function = program.name_in(probe.path, ANSWERS)
    signatures = program.signatures(program.types_of([function])[0]) if function else []
    symbols = program.properties(program.return_type(signatures[0])) if signatures else []
    types = dict(zip((symbol["name"] for symbol in symbols), program.types_of(symbols), strict=True))
    reader = _Reader(probe, named_props)
    answers = [reader.answer(section, types.get(f"q{number}")) for number, section in enumerate(sections)]
    shapes = named_types(program, Inheritance(program), reader.shown, str(answers))
    return {"answers": answers, "types": shapes, "missingImports": missing_imports(probe)}


def _member(text: str, doc: tuple[str, dict[str, list[str]]]) -> dict[str, Any]:
    return {"type": {"name": text}, "required": False, "description": doc[0], "tags": doc[1]}


class _Reader:
    def __init__(self, probe: Probe, named_props: Set[str]) -> None:
        self._probe = probe
        self._program = probe.program
        self._named_props = named_props
        self.shown: list[Type] = []

    def answer(self, section: str | None, type_: Type | None) -> dict[str, Any]:
        if type_ is None:
            return {"type": None, "members": None}
        if section is None:
            self.shown.append(type_)
            return {"type": describe_type(self._program, [type_])}
        if section == "props":
            found = PropsReader(self._probe, self._named_props).read(type_)
            return found | {"members": None if found["problem"] else found["props"], "props": None}
        given = [item for call in self._program.signatures(type_) for item in self._program.parameter_types(call, 1)]
        if not given or has(given[0], TypeFlag.ANY):
            return {"members": None}
        members = self._properties(given[0], are_slots=section == "slots")
        for info in self._program.ask("getIndexInfosOfType", type=given[0]["id"]) or ():
            name = f"[{written(self._program, [info['keyType']])}]"
            members[name] = _member(self._payload(info["valueType"], section == "slots"), ("", {}))
        for signature in self._program.signatures(given[0]):
            members |= self._called_events(signature)
        return {"members": members}

    def _text(self, type_: Type) -> str:
        self.shown.append(type_)
        return written(self._program, [type_])

    def _payload(self, type_: Type, is_slot: bool) -> str:
        """A slot is a function of the props that it passes."""
        calls = [call for option in self._program.alternatives(type_) for call in self._program.signatures(option)]
        if is_slot and calls:
            return next(map(self._text, self._program.parameter_types(calls[0], 1)), "{}")
        return self._text(type_)

    def _properties(self, owner: Type, *, are_slots: bool) -> dict[str, Any]:
        symbols = self._program.properties(owner)
        rows = zip(symbols, self._program.types_of(symbols), self._program.docs(symbols), strict=True)
        return {symbol["name"]: _member(self._payload(type_, are_slots), doc) for symbol, type_, doc in rows}

    def _called_events(self, signature: Signature) -> dict[str, Any]:
        """Vue's `(event: 'change', id: number): void`."""
        symbols = self._program.ask("getParametersOfSignature", objectId=signature["id"]) or []
        types = self._program.types_of(symbols)
        labels = [
            symbol["name"] + "?" * any(has(option, TypeFlag.UNDEFINED) for option in self._program.members(type_))
            for symbol, type_ in zip(symbols, types, strict=True)
        ]
        if labels and signature.get("flags", 0) & _HAS_REST_PARAMETER:
            labels[-1] = f"...{labels[-1]}"
        payload = ", ".join(f"{label}: {self._text(type_)}" for label, type_ in zip(labels[1:], types[1:], strict=True))
        comment = None
        if handle := signature.get("declaration"):
            text = self._probe.text_of(handle.split(".", 3)[3])
            comment = _LEADING_COMMENT.match(text, self._program.start_of(handle, text))
        doc = parse_doc(comment and comment[1])
        event = _member(f"[{payload}]", (doc.description, doc.tags))
        options = self._program.alternatives(types[0]) if types else []
        return {option["value"]: event for option in options if has(option, TypeFlag.STRING_LITERAL)}
