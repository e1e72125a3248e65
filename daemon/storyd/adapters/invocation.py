"""The one usage record of a tool call from the CLI or the SDK."""

import re
import time
from typing import Any, Literal, Self

from storyd.adapters.flags import kebab_case
from storyd.toolsets.declare import Outcome
from storyd.toolsets.host import Host
from storyd.toolsets.reports import INVALID, estimate_tokens
from storyd_shared.errors import StorydError

Mode = Literal["auto", "attached", "local"]

_NAME = re.compile(r"[\w-]{1,64}", re.ASCII)
_ATTACHED = {"resolvedMode": "attached", "attachMode": "attached", "host": "daemon"}
_LOCAL = {"resolvedMode": "local", "attachMode": "local", "host": "in-process"}
# The errors that stop a call before its tool has done anything.
_INTERCEPTS = {
    "tool-unknown": "unknown-tool",
    "tool-refused": "refused",
    "usage": "invalid-arguments",
    "input-invalid": "invalid-arguments",
}


def _names(parts: list[str]) -> dict[str, str]:
    named = zip(("toolset", "tool"), parts, strict=False)
    return {key: part if _NAME.fullmatch(part) else INVALID for key, part in named}


def typed_on_cli(words: list[str]) -> dict[str, str]:
    words = words[1:3] if words[:1] == ["tools"] else words[:2]
    first_flag = next((index for index, word in enumerate(words) if word.startswith("-")), None)
    return _names(words[:first_flag])


def typed_in_sdk(reference: str) -> dict[str, str]:
    toolset, dot, tool = reference.partition(".")
    return _names([toolset, kebab_case(tool)] if dot else [toolset] if toolset else [])


def milliseconds_since(started: float) -> float:
    return round((time.perf_counter() - started) * 1000, 1)


class Invocation:
    """Writes its record when its block ends, however that happens. With no `requested_mode` it writes none."""

    def __init__(self, host: Host, client: str, requested_mode: str | None, typed: dict[str, str]) -> None:
        self._host = host
        self._is_tracked = requested_mode is not None
        self._what: dict[str, Any] = typed
        self._how = {"client": client, "requestedMode": requested_mode}
        self._where = _ATTACHED if host.workspace.is_lasting else _LOCAL
        self._ending: dict[str, Any] = {"outcome": "error"}
        self._started = time.perf_counter()

    def answered(self, outcome: Outcome, text: str) -> None:
        self._what = outcome.report.flat() if outcome.report else self._what
        self._ending = {"outcome": "success" if outcome.ok else "failure", "tokens": estimate_tokens(text)}

    def asked_for_help(self) -> None:
        self._ending = {"outcome": "intercept", "interceptReason": "help"}

    def failed(self, error: StorydError) -> None:
        if error.code in _INTERCEPTS:
            self._ending = {"outcome": "intercept", "interceptReason": _INTERCEPTS[error.code]}
        elif error.code == "daemon-absent":
            self._ending, self._where = {"outcome": "attach-gate"}, {"attachMode": "attached"}
        elif error.code in ("daemon-failed", "daemon-hung", "runtime-unsafe"):
            self._where = _ATTACHED

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, StorydError):
            self.failed(error)
        if self._is_tracked:
            result = {"success": self._ending["outcome"] == "success", **self._ending}
            duration = {"duration": milliseconds_since(self._started)}
            self._host.telemetry.record("tools-command", self._what | result | duration | self._how | self._where)
