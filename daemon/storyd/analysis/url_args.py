"""Args and globals as Storybook writes them in a URL."""

import re
from collections.abc import Iterator
from decimal import Decimal

# Storybook drops every other string from a URL, so that a link cannot inject markup.
_PLAIN = re.compile(r"[a-zA-Z0-9 _-]*")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_HEX = re.compile(r"#([a-f0-9]{3,4}|[a-f0-9]{6}|[a-f0-9]{8})", re.I)
_COLOUR = re.compile(r"(rgba?|hsla?)\([0-9]{1,3}, ?[0-9]{1,3}%?, ?[0-9]{1,3}%?,? ?([0-9](\.[0-9]{1,2})?)?\)", re.I)
_DEEPEST = 20


class _CannotCarry(Exception):
    pass


def encode_args(values: dict[str, object]) -> tuple[str, dict[str, str]]:
    """The text after `args=` or `globals=`, and for each key that had to be left out, the reason."""
    pairs: list[str] = []
    omitted = {}
    for key, value in values.items():
        try:
            pairs += list(_pairs(_key(key), value, depth=0))
        except _CannotCarry as reason:
            omitted[key] = str(reason)
    return ";".join(pairs), omitted


def _key(key: str) -> str:
    if not key or not _PLAIN.fullmatch(key):
        raise _CannotCarry("a key may hold only ASCII letters, digits, spaces, _ and -")
    return key.replace(" ", "+")


def _pairs(path: str, value: object, depth: int) -> Iterator[str]:
    if not isinstance(value, dict | list):
        yield f"{path}:{_scalar(value)}"
    elif not value or depth == _DEEPEST:
        raise _CannotCarry("it is nested too deeply" if value else "an empty list or object has no spelling")
    elif isinstance(value, list):
        yield from (pair for index, item in enumerate(value) for pair in _pairs(f"{path}[{index}]", item, depth + 1))
    else:
        yield from (pair for key, item in value.items() for pair in _pairs(f"{path}.{_key(key)}", item, depth + 1))


def _scalar(value: object) -> str:
    if value is None or isinstance(value, bool):
        return {None: "!null", True: "!true", False: "!false"}[value]
    text = value if isinstance(value, str) else format(Decimal(str(value)), "f").removesuffix(".0")
    if _HEX.fullmatch(text):
        return f"!hex({text[1:]})"
    if _COLOUR.fullmatch(text):
        return "!" + re.sub(r"[ %]", "", text)
    if _PLAIN.fullmatch(text) or _NUMBER.fullmatch(text):
        return text.replace(" ", "+")
    raise _CannotCarry("text may hold only ASCII letters, digits, spaces, _ and -, or be a number or a colour")
