"""What a call tells telemetry: a handler's payload, completed with the tool's names."""

import math
import re
from typing import Any

from attrs import frozen

from storyd.analysis.schema import camel_case

INVALID = "(invalid)"

# Storybook's ids keep any script, but no space, slash or dot, so neither a path nor a sentence fits.
# The repeat is possessive because the two classes overlap, which would make a mismatch take exponential time.
_ID = re.compile(r"(?:[\w:-]|[^\x00-\x7f\s\ud800-\udfff]){1,200}+")
_CHARACTERS_PER_TOKEN = 4
_MOST_FIELDS = 32


@frozen
class Report:
    toolset: str
    tool: str
    event: str
    payload: dict[str, Any]

    def as_json(self) -> dict[str, Any]:
        return {"toolset": self.toolset, "tool": self.tool, "event": self.event, "payload": self.payload}

    def flat(self) -> dict[str, Any]:
        return self.payload | {"toolset": self.toolset, "tool": self.tool, "event": self.event}


def complete_report(toolset: str, tool: str, payload: object) -> Report | None:
    """Of a plug-in's payload as of ours, only numbers, booleans and ids are kept."""
    if not isinstance(payload, dict):
        return None
    fields = [(key, value) for key, value in payload.items() if value is not None and _is_id(key)]
    kept = {key: value if _is_harmless(value) else INVALID for key, value in fields[:_MOST_FIELDS]}
    return Report(toolset, tool, f"tool:{toolset}_{camel_case(tool)}", kept)


def _is_id(value: object) -> bool:
    return isinstance(value, str) and _ID.fullmatch(value) is not None


def _is_harmless(value: object) -> bool:
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, int) or _is_id(value)


def estimate_tokens(text: str) -> int:
    return math.ceil(len(text) / _CHARACTERS_PER_TOKEN)
