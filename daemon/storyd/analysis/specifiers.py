"""The strings by which one file names another: finding them in text, and taking them apart."""

import re
from collections.abc import Mapping
from typing import TypeVar

from storyd_shared import filepath

T = TypeVar("T")

# Spaces and comments between two tokens.
GAP = r"\s*+(?:(?:/\*[\s\S]{0,2000}?\*/|//[^\n]{0,2000}\n)\s*+){0,20}+"

_QUOTED = r""""[^"\n]+"|'[^'\n]+'"""
_CALL = rf"{GAP}\({GAP}({_QUOTED}|`[^`\n]+`)"
# Patterns that each start with a plain word are searched many times as fast as one that joins them.
_STATEMENTS = [re.compile(rf"{word}{GAP}({_QUOTED})") for word in ("from", "import")]
_CALLS = [re.compile(word + _CALL) for word in ("import", "require")]


def quoted_specifiers(source: str) -> tuple[str, ...]:
    """Whatever looks like the import of a plain string, in order, and so perhaps some in comments.

    It needs no tree, so a syntax error hides nothing from it.
    """
    matches = [match for pattern in (*_STATEMENTS, *_CALLS) for match in pattern.finditer(source)]
    specifiers = (match[1][1:-1] for match in sorted(matches, key=re.Match.start))
    return tuple(dict.fromkeys(specifier for specifier in specifiers if "${" not in specifier))


def import_calls(markup: str) -> list[str]:
    """The code of each `import()` or `require()` of a string in text that is not itself a script."""
    return [f"{match[0]})" for pattern in _CALLS for match in pattern.finditer(markup)]


def is_relative(specifier: str) -> bool:
    return specifier in (".", "..") or specifier.startswith(("./", "../")) or filepath.isabs(specifier)


def split_package(specifier: str) -> tuple[str, str]:
    """A bare specifier's package name, and its subpath as `exports` writes it."""
    segments = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(segments[:length]), "/".join([".", *segments[length:]])


def package_of(path: str) -> str | None:
    """Gives the name of the installed package that holds a file."""
    _, installed, inside = path.rpartition("/node_modules/")
    return split_package(inside)[0] if installed else None


def match_pattern(patterns: Mapping[str, T], specifier: str, *, star_may_be_empty: bool = True) -> tuple[T | None, str]:
    """The value of the exact or most specific `prefix*suffix` key, and what the star stood for."""
    if specifier in patterns:
        return patterns[specifier], ""
    with_star = (key for key in patterns if "*" in key and (star_may_be_empty or len(specifier) >= len(key)))
    for pattern in sorted(with_star, key=lambda key: (key.find("*"), len(key)), reverse=True):
        prefix, _, suffix = pattern.partition("*")
        if specifier.startswith(prefix) and specifier[len(prefix) :].endswith(suffix):
            return patterns[pattern], specifier[len(prefix) : len(specifier) - len(suffix)]
    return None, ""
