"""Where a text writes one token: as a variable, a Tailwind class, or a lookup in a theme."""

import re
from collections.abc import Callable, Iterator

from attrs import frozen

from storyd.analysis.tokens.model import Token
from storyd.analysis.tokens.sheets import SHEET_EXTENSIONS

_VARIABLE = re.compile(r"var\((--[^\s,)]+)")
_MAP_LOOKUP = re.compile(r"map\.get\((.*)\)")
_ACCESS = re.compile(r"""\{?[\w$-]+(?:\.[\w$/-]+|\[["']?[^\]"']+["']?\])+\}?""")
_KEY = re.compile(r"""\[["']?([^\]"']+)["']?\]|([\w$/-]+)""")
_STRING_OR_COMMENT = re.compile(
    r"""("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')|/\*[\s\S]*?\*/|<!--[\s\S]*?-->|(?<!\S)//[^\n]*"""
)
_CLASS_WORD = re.compile(r"""[^\s"'`{};,]+""")
_APPLY = re.compile(r"@apply\s[^;}]*")


@frozen
class TokenPattern:
    """A text that has none of `needles` cannot use the token, which is quick to tell."""

    needles: tuple[str, ...]
    lookups: tuple[str, ...]
    class_endings: tuple[str, ...]


def token_pattern(token: Token) -> TokenPattern:
    """A spelling that is one plain word, as `md` is in `p="md"`, could mean anything and is left out."""
    spellings = (use for use in (token.name, *token.uses) if use not in token.classes)
    lookups = dict(filter(None, map(_lookup, spellings)))
    endings = tuple(dict.fromkeys(name.rpartition("-")[2] for name in token.classes))
    return TokenPattern((*lookups.values(), *endings), tuple(lookups), endings)


def _lookup(spelling: str) -> tuple[str, str] | None:
    """Gives a regular expression for one way to write a token, and a text that every match holds."""
    variable = _VARIABLE.search(spelling)
    name = variable[1] if variable else spelling
    if name.startswith(("--", "$", "@")) and "." not in name.replace("\\.", ""):
        # Before a colon it is being given a value.
        return rf"""(?<![\w-]){re.escape(name)}(?![\w\\-]|["']?\s*:)""", name
    if entry := _MAP_LOOKUP.fullmatch(spelling):
        keys = [key.strip('"') for key in entry[1].split(", ")]
        arguments = r"\s*,\s*".join(rf"""["']?{re.escape(key)}["']?""" for key in keys)
        return rf"map[.-]get\(\s*(?:[\w-]+\.)?{arguments}\s*\)", keys[0]
    if not _ACCESS.fullmatch(spelling) or spelling.startswith(("$", "@")):
        return None
    first, *keys = (match[1] or match[2] for match in _KEY.finditer(spelling))
    steps = "".join(rf"""(?:\??\.{key}|(?:\?\.)?\[["']?{key}["']?\])""" for key in map(re.escape, keys))
    # The theme is often a member itself, as in `props.theme`.
    start = r"(?<![\w$-])theme(?:\.vars)?" if first == "theme" else rf"(?<![\w$.-]){re.escape(first)}"
    return rf"{start}{steps}(?![\w$-]|\.\w)", max(keys, key=len)


def token_places(
    path: str, text: str, pattern: TokenPattern, is_its_class: Callable[[str], bool]
) -> list[tuple[int, str]]:
    """Gives the offset and the text of each use outside comments, in order."""
    code = _STRING_OR_COMMENT.sub(lambda match: match[1] or " " * len(match[0]), text)
    found = {match.end(): match for lookup in reversed(pattern.lookups) for match in re.finditer(lookup, code)}
    places = [(match.start(), match[0]) for match in found.values()]
    places += [(word.start(), word[0]) for word in _class_words(path, code, pattern) if is_its_class(word[0])]
    return sorted(places)


def _class_words(path: str, code: str, pattern: TokenPattern) -> Iterator[re.Match[str]]:
    if not pattern.class_endings:
        return
    is_sheet = path.endswith(SHEET_EXTENSIONS)
    for start, end in [match.span() for match in _APPLY.finditer(code)] if is_sheet else [(0, len(code))]:
        for word in _CLASS_WORD.finditer(code, start, end):
            is_quoted = word.start() > 0 and code[word.start() - 1] in "\"'`"
            # A class with no dash, such as `rounded`, is also a word of code and of prose.
            if any(ending in word[0] for ending in pattern.class_endings) and ("-" in word[0] or is_quoted or is_sheet):
                yield word
