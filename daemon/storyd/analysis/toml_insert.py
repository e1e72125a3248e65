"""Adds a table to a TOML file, and leaves the rest of its text as it is."""

import json
import tomllib
from collections.abc import Mapping

from storyd.analysis.diagnostics import SourceError


def with_table(text: str, path: tuple[str, str], members: Mapping[str, str | list[str]]) -> str:
    """A table that exists is kept. Raises a SourceError."""
    parent, name = path
    try:
        existing = tomllib.loads(text).get(parent, {})
    except tomllib.TOMLDecodeError as error:
        raise SourceError("settings-invalid", f"Invalid TOML: {error}.") from None
    if isinstance(existing, dict) and name in existing:
        return text
    # TOML writes strings and lists as JSON does.
    lines = [
        f"[{parent}.{name}]",
        *(f"{key} = {json.dumps(item, ensure_ascii=False)}" for key, item in members.items()),
    ]
    line_break = "\r\n" if "\r\n" in text else "\n"
    if text and not text.endswith("\n"):
        text += line_break
    extended = text + (line_break if text else "") + line_break.join(lines) + line_break
    try:
        tomllib.loads(extended)
    except tomllib.TOMLDecodeError:
        message = f"`{parent}` is written inline, so no table can be added to it. Write each entry as [{parent}.NAME]."
        raise SourceError("settings-invalid", message) from None
    return extended
