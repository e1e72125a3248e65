"""A tool's input from command-line words, and its help, both from its schema."""

import json
import re
import textwrap
from collections import deque
from typing import Any

from storyd.analysis.schema import camel_case
from storyd.analysis.suggest import closest
from storyd.toolsets.declare import JSON_TEXT, Tool, Toolset
from storyd_shared.errors import StorydError

_HELP_WIDTH = 100


def kebab_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])[A-Z]", lambda letter: f"-{letter[0]}", name).lower()


def _types(schema: dict[str, Any]) -> set[str]:
    return {option.get("type", "any") for option in schema.get("anyOf", [schema])}


def _value(word: str, schema: dict[str, Any]) -> Any:
    """JSON where the schema takes what that gives, else the word itself: `--id 404` is a string."""
    if JSON_TEXT.items() <= schema.items():
        return word
    try:
        parsed = json.loads(word)
    except (ValueError, RecursionError):
        if _types(schema) <= {"object", "array"} and word.lstrip().startswith(("{", '["', "[{")):
            raise StorydError("usage", f"This is not valid JSON: {word[:80]}") from None
        return word
    kinds = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object", str: "string"}
    return word if "string" in _types(schema) and kinds.get(type(parsed)) not in _types(schema) else parsed


def parse_flags(words: list[str], schema: dict[str, Any], positional: str | None, command: str) -> dict[str, Any]:
    """Gives the input that the words spell. Flags win over `--input`."""
    return _FlagParser(words, schema["properties"], command).parse(positional)


class _FlagParser:
    def __init__(self, words: list[str], fields: dict[str, Any], command: str) -> None:
        self._pending = deque(words)
        self._fields = fields
        self._command = command
        self._whole_input: object = {}
        self._given: dict[str, Any] = {}

    def parse(self, positional: str | None) -> dict[str, Any]:
        bare: list[str] = []
        while self._pending:
            word = self._pending.popleft()
            if word == "--":
                bare += self._pending
                break
            if word.startswith("--") and not self._is_dashed_value(word, positional):
                flag, equals, inline = word.removeprefix("--").partition("=")
                self._read_flag(flag, inline if equals else None)
            else:
                bare.append(word)
        if not isinstance(self._whole_input, dict):
            raise StorydError("usage", "--input needs a JSON object.")
        if bare:
            self._assign_bare(bare, positional)
        return self._whole_input | self._given

    def _read_flag(self, flag: str, inline: str | None) -> None:
        key, negated = camel_case(flag), camel_case(flag.removeprefix("no-"))
        if key in self._fields:
            if inline is None and self._stands_alone(key):
                self._given[key] = True
            else:
                self._assign(key, self._take_value(flag, inline))
        elif key == "input":
            self._whole_input = _value(self._take_value(flag, inline), {"type": "object"})
        elif "boolean" in _types(self._fields.get(negated, {})):
            self._given[negated] = False
        else:
            near = closest(kebab_case(key), map(kebab_case, self._fields))
            hint = f"Did you mean --{near}?" if near else f"See `{self._command} --help`."
            raise StorydError("usage", f"`{self._command}` has no flag --{flag}. {hint}")

    def _is_dashed_value(self, word: str, key: str | None) -> bool:
        """Whether a word such as `--color-brand` is no misspelt flag, but like the `examples` of a field."""
        if key not in self._fields or '"--' not in json.dumps(self._fields[key].get("examples")) or "=" in word:
            return False
        flags = [*map(kebab_case, self._fields), "input", "json", "help"]
        return closest(kebab_case(word.removeprefix("--")), flags) is None

    def _has_value_next(self) -> bool:
        return bool(self._pending) and not self._pending[0].startswith("--")

    def _stands_alone(self, key: str) -> bool:
        """Whether the flag is a switch here, so that the next word is not its value."""
        types = _types(self._fields[key])
        if not self._has_value_next():
            return "boolean" in types
        return types == {"boolean"} and self._pending[0] not in ("true", "false")

    def _take_value(self, flag: str, inline: str | None) -> str:
        if inline is not None:
            return inline
        is_dashed = bool(self._pending) and self._is_dashed_value(self._pending[0], camel_case(flag))
        if not self._has_value_next() and not is_dashed:
            raise StorydError("usage", f"--{flag} needs a value.")
        return self._pending.popleft()

    def _is_list(self, key: str) -> bool:
        return _types(self._fields[key]) == {"array"}

    def _assign(self, key: str, word: str) -> None:
        value = _value(word, self._fields[key])
        if not self._is_list(key):
            self._given[key] = value
        elif isinstance(value, list):
            self._given.setdefault(key, []).extend(value)
        else:
            self._given.setdefault(key, []).append(_value(word, self._fields[key]["items"]))

    def _assign_bare(self, words: list[str], positional: str | None) -> None:
        if positional is not None and self._is_list(positional):
            for word in words:
                self._assign(positional, word)
        elif positional is not None and positional not in self._given:
            self._assign(positional, " ".join(words))
        else:
            message = f'`{self._command}` did not expect "{words[0]}". See `{self._command} --help`.'
            raise StorydError("usage", message)


def _wrapped(text: str, indent: int) -> str:
    return textwrap.fill(text, _HELP_WIDTH, initial_indent=" " * indent, subsequent_indent=" " * indent)


def placeholder(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return "|".join(map(str, schema["enum"]))
    if JSON_TEXT.items() <= schema.items():
        return "JSON|@FILE"
    names = {"string": "TEXT", "integer": "N", "number": "N", "array": "VALUE...", "boolean": ""}
    choices = "|".join(filter(None, dict.fromkeys(names.get(kind, "JSON") for kind in sorted(_types(schema)))))
    return f"[{choices}]" if choices and "boolean" in _types(schema) else choices


def flags_help(command: str, description: str, schema: dict[str, Any], positional: str | None) -> str:
    main = f" [{kebab_case(positional).upper()}]" if positional else ""
    lines = [f"Usage: {command}{main} [flags]", "", _wrapped(description, 0), "", "Flags:"]
    for key, field in schema["properties"].items():
        notes = ["required"] if key in schema.get("required", ()) else []
        notes += ["@FILE reads it from a file"] if JSON_TEXT.items() <= field.items() else []
        notes += [f"default: {json.dumps(field['default'])}"] if field.get("default", False) is not False else []
        lines.append(
            f"  --{kebab_case(key)} {placeholder(field)}".rstrip() + (f"  ({', '.join(notes)})" if notes else "")
        )
        lines.append(_wrapped(field.get("description", ""), 6))
    return "\n".join(
        [*lines, "  --json", "      Print JSON.", "", "See `storyd --help` for the flags that every command takes."]
    )


def tool_help(toolset: Toolset, tool: Tool) -> str:
    return flags_help(f"storyd {toolset.id} {tool.name}", tool.description, tool.schema, tool.positional)


def toolsets_help(toolsets: list[Toolset]) -> str:
    lines = ["Usage: storyd [tools] <toolset> <tool> [flags]"]
    for toolset in toolsets:
        lines += ["", f"{toolset.id}: {toolset.description}"]
        lines += [f"  {tool.name:<20}{tool.title}" for tool in toolset.tools]
    return "\n".join([*lines, "", "`storyd <toolset> <tool> --help` lists a tool's flags."])
