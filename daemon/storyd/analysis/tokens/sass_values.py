"""The values of Sass and Less expressions, as far as variables, maps and arithmetic give them."""

import re
from collections.abc import Callable

from storyd.analysis.tokens.colors import rgba
from storyd.analysis.tokens.css_text import closing_bracket, replace_calls, split_outside_brackets, unquoted
from storyd.analysis.tokens.quantities import quantity

# Gives the value of `$name`, `module.$name` or `@name`. None if it is not known.
Lookup = Callable[[str], str | None]

REFERENCE = re.compile(r"(?:[\w-]+\.)?\$[\w-]+|@[\w-]+")
# Stands for an entry of a map that is not known, so that the other entries still are.
UNKNOWN_ENTRY = "\0"

_INTERPOLATION = re.compile(r"[#@]\{")
_STRING_OR_REFERENCE = re.compile(rf"""("[^"]*"|'[^']*')|{REFERENCE.pattern}""")
_CALL = re.compile(r"(?<![\w-])[a-zA-Z][\w.-]*\(")
_CSS_FUNCTION = re.compile(
    r"var|env|calc|clamp|min|max|minmax|url|rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color|color-mix|light-dark|cubic-bezier"
    r"|steps|[\w-]+-gradient|(?:translate|scale|rotate)\w*|blur|drop-shadow|repeat|format|local"
)
_OPERATOR = re.compile(r"\*|\s[-+]\s|[=!]=")
_LONGEST_VALUE = 50_000


def map_entries(text: str) -> dict[str, str] | None:
    """The entries of a Sass map, as they are written. None for any other value."""
    if not text.startswith("(") or closing_bracket(text, 0) != len(text) - 1:
        return None
    pairs = [split_outside_brackets(entry, ":") for entry in split_outside_brackets(text[1:-1])]
    return {unquoted(pair[0]): pair[1] for pair in pairs} if all(len(pair) == 2 for pair in pairs) else None


def _map_text(entries: dict[str, str]) -> str:
    return "(" + ", ".join(f'"{key}": {value}' for key, value in entries.items()) + ")"


def interpolated(text: str, lookup: Lookup) -> str | None:
    """Fills in each `#{...}` and `@{...}`, and leaves the rest as it is."""

    def fill(start: str, inner: str) -> str | None:
        value = sass_value(f"@{inner}" if start == "@{" else inner, lookup)
        return None if value is None or UNKNOWN_ENTRY in value else unquoted(value)

    return replace_calls(text, _INTERPOLATION, fill)


def sass_value(text: str, lookup: Lookup) -> str | None:
    """None if the value needs a function that is not known here."""
    if (entries := map_entries(text)) is not None:
        return _map_text({key: sass_value(value, lookup) or UNKNOWN_ENTRY for key, value in entries.items()})
    if REFERENCE.fullmatch(text):
        return lookup(text)
    filled = interpolated(text, lookup)
    called = filled and replace_calls(filled, _CALL, lambda start, inner: _called(start[:-1], inner, lookup))
    value = called and _substituted(called, lookup)
    if not value or len(value) > _LONGEST_VALUE:
        return None
    return _computed(unquoted(value[1:]) if value.startswith("~") else value, has_variables=value != text)


def _computed(value: str, *, has_variables: bool) -> str | None:
    outside = replace_calls(value, _CALL, lambda start, inner: "") or ""
    # A slash between plain numbers is CSS's own, as in `16 / 9`.
    is_arithmetic = _OPERATOR.search(outside) or outside.startswith("(") or ("/" in outside and has_variables)
    if not is_arithmetic or re.search("[\"']", outside):
        return value
    if (amount := quantity(value)) is not None:
        return str(amount)
    return None if _OPERATOR.search(outside) else value


def _substituted(text: str, lookup: Lookup) -> str | None:
    values = {match[0]: match[1] or lookup(match[0]) for match in _STRING_OR_REFERENCE.finditer(text)}
    if None in values.values():
        return None
    return _STRING_OR_REFERENCE.sub(lambda match: values[match[0]] or "", text)


def _called(name: str, inner: str, lookup: Lookup) -> str | None:
    if name in ("url", "var"):
        text = _substituted(inner, lookup) if "$" in inner or inner.startswith("@") else inner
        return text and f"{name}({text})"
    written = split_outside_brackets(inner)
    is_math = name in ("calc", "clamp", "min", "max")
    found = [_substituted(item, lookup) if is_math else sass_value(item, lookup) for item in written]
    arguments = [item for item in found if item is not None]
    if len(arguments) < len(written):
        return None
    if is_math and not all(_CSS_FUNCTION.fullmatch(call[:-1]) for call in _CALL.findall(inner)):
        return None
    return _result(name, arguments)


def _result(name: str, arguments: list[str]) -> str | None:
    match name, arguments:
        case (("map.get" | "map-get"), [found, *keys]):
            for key in keys:
                found = (map_entries(found) or {}).get(unquoted(key), UNKNOWN_ENTRY)
            return None if found == UNKNOWN_ENTRY else found
        case (("map.merge" | "map-merge"), [first, second]):
            earlier, later = map_entries(first), map_entries(second)
            return None if earlier is None or later is None else _map_text(earlier | later)
        case "math.div", [dividend, divisor]:
            amount = quantity(f"{dividend} / {divisor}")
            return None if amount is None else str(amount)
        case (("unquote" | "string.unquote" | "meta.inspect" | "inspect"), [text]):
            return unquoted(text)
        case (("rgba" | "rgb" | "fade"), [color, opacity]) if "var(" not in color:
            return _faded(color, opacity)
    return f"{name}({', '.join(arguments)})" if _CSS_FUNCTION.fullmatch(name) else None


def _faded(color: str, opacity: str) -> str | None:
    channels, amount = rgba(color), quantity(opacity)
    if channels is None or amount is None:
        return None
    return str(channels._replace(alpha=amount.amount / 100 if amount.unit == "%" else amount.amount))
