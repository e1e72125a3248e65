"""Describes a token in Markdown."""

from storyd.analysis.markdown import inline_code
from storyd.analysis.summary import one_line
from storyd.analysis.tokens.model import Token
from storyd.analysis.wording import shortened

_LONGEST_VALUE = 100
_LONGEST_NOTE = 120
_MOST_MODES = 4


def _value(text: str | None) -> str:
    return "unknown" if text is None else inline_code(shortened(one_line(text), _LONGEST_VALUE) or " ")


def token_summary(token: Token) -> str:
    """One line with a token's name, its values, the ways to write it and any deprecation."""
    differing = [f"{mode} {_value(value)}" for mode, value in token.modes.items() if value != token.value]
    values = [_value(token.value)] if token.value is not None else []
    values += differing[:_MOST_MODES] + (["more modes"] if len(differing) > _MOST_MODES else [])
    sentences = [f"{inline_code(token.name)}: {', '.join(values) or f'unknown ({_value(token.written)})'}"]
    if token.aliases:
        sentences.append(f"Alias of {inline_code(token.aliases[0])}")
    sentences.append(f"Write {', '.join(map(inline_code, token.uses))}")
    if token.deprecated is not None:
        sentences.append(f"**Deprecated** {shortened(one_line(token.deprecated), _LONGEST_NOTE)}".strip())
    if token.description:
        sentences.append(shortened(one_line(token.description), _LONGEST_NOTE))
    return ". ".join(sentence.removesuffix(".") for sentence in sentences)


def token_markdown(token: Token) -> str:
    """The whole of a token, for a hover."""
    value = _value(token.value) if token.value is not None or token.modes else f"unknown ({_value(token.written)})"
    parts = [
        f"{inline_code(token.name)}: {value}",
        "" if token.deprecated is None else f"**Deprecated** {one_line(token.deprecated)}",
        one_line(token.description),
        "\n".join(f"- {inline_code(mode)}: {_value(text)}" for mode, text in token.modes.items()),
        f"Alias of {', then '.join(map(inline_code, token.aliases))}." if token.aliases else "",
        f"Write {', '.join(map(inline_code, token.uses))}.",
    ]
    return "\n\n".join(filter(None, parts))
