"""A tool's input from command-line words, and its help, both from its schema."""

import json
import re
import textwrap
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
    known: dict[str, Any] = schema["properties"]
    base: Any = {}
    given: dict[str, Any] = {}

    def assign(key: str, word: str) -> None:
        value = _value(word, known[key])
        if _types(known[key]) == {"array"}:
            given.setdefault(key, []).extend(value if isinstance(value, list) else [_value(word, known[key]["items"])])
        else:
            given[key] = value

    bare: list[str] = []
    pending = words[::-1]
    while pending:
        word = pending.pop()
        if word == "--":
            bare += reversed(pending)
            break
        if not word.startswith("--"):
            bare.append(word)
            continue
        flag, equals, inline = word[2:].partition("=")
        key = camel_case(flag)
        follows = pending[-1] if pending and not pending[-1].startswith("--") else None
        if key not in known and key != "input":
            if flag.startswith("no-") and "boolean" in _types(known.get(camel_case(flag[3:]), {})):
                given[camel_case(flag[3:])] = False
                continue
            near = closest(kebab_case(key), map(kebab_case, known))
            hint = f"Did you mean --{near}?" if near else f"See `{command} --help`."
            raise StorydError("usage", f"`{command}` has no flag --{flag}. {hint}")
        types = _types(known.get(key, {}))
        if (
            not equals
            and "boolean" in types
            and (follows is None or (types == {"boolean"} and follows not in ("true", "false")))
        ):
            given[key] = True
        elif not equals and follows is None:
            raise StorydError("usage", f"--{flag} needs a value.")
        elif key in known:
            assign(key, inline if equals else pending.pop())
        else:
            base = _value(inline if equals else pending.pop(), {"type": "object"})
    if not isinstance(base, dict):
        raise StorydError("usage", "--input needs a JSON object.")
    if bare:
        is_list = positional is not None and _types(known[positional]) == {"array"}
        if positional is None or (positional in given and not is_list):
            raise StorydError("usage", f'`{command}` did not expect "{bare[0]}". See `{command} --help`.')
        for word in bare if is_list else [" ".join(bare)]:
            assign(positional, word)
    return base | given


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
