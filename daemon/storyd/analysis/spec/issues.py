"""What the checker reports."""

import json

from attrs import frozen

from storyd.analysis.diagnostics import Diagnostic, Position, Severity
from storyd.analysis.json_text import JsonPath, Locator, pointer
from storyd.analysis.wording import shortened

_LONGEST_QUOTE = 80


@frozen
class Issue:
    """One problem in a spec.

    `path` always leads to something that exists. `suggestion` can stand in place of the value there, or of its key if
    `on_key` is set. `block` is the `type` or `story` of the node concerned, and `prop` the option or slot.
    """

    path: JsonPath
    code: str
    message: str
    severity: Severity = "error"
    suggestion: str | None = None
    on_key: bool = False
    block: str | None = None
    prop: str | None = None
    # Where an editor marks it, if `path` is a whole node.
    marked: JsonPath | None = None
    # The character at which it starts, if `path` leads to a text of JavaScript.
    offset: int | None = None
    # Its place in the TSX that the spec was compiled from.
    position: Position | None = None

    def as_json(self) -> dict[str, str | int]:
        place = {} if self.position is None else {"line": self.position.line + 1, "column": self.position.column + 1}
        suggestion = {} if self.suggestion is None else {"suggestion": self.suggestion}
        return {"path": pointer(self.path), **place, "code": self.code, "message": self.message, **suggestion}

    def diagnostic(self, file: str, locator: Locator) -> Diagnostic:
        span = locator.span(self.marked or self.path, key=self.on_key, index=self.offset)
        return Diagnostic(file, span, self.code, self.message, self.severity)


def quote(value: object) -> str:
    """A value as a message shows it."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    if isinstance(value, str):
        value = shortened(value, _LONGEST_QUOTE)
    return json.dumps(value, ensure_ascii=False)
