"""Where a text writes one token: as a variable, a Tailwind class, or a lookup in a theme."""

import re
from collections.abc import Callable, Iterable, Iterator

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
_INSIDE_BRACES = r"(?:[^{};]|\{[^{};]*+\})*+"
_TAKEN_FROM_THEME = re.compile(
    rf"\b(?:const|let|var)\s+(?:\{{(?P<pattern>{_INSIDE_BRACES})\}}|(?P<name>[\w$]+))\s*=\s*"
    r"(?:use\w*Theme\(\)|(?:\w+\.)*theme\b)(?P<keys>(?:\.[\w$]+)*+)(?![(\[])"
    rf"|\(\{{[^{{}}()]*?\btheme\s*:\s*\{{(?P<parameter>{_INSIDE_BRACES})\}}[^{{}}()]*\}}\)\s*=>"
)
_PATTERN_PART = re.compile(r"\}|(?P<key>[\w$]+)(?:\s*:\s*(?:(?P<nested>\{)|(?P<alias>[\w$]+)))?")
# Mantine and Chakra let a style prop name a step of a scale.
_PROPS_OF_SCALE = {
    "spac": r"[pm][xytrblse]?|(?:padding|margin)\w*|(?:rowG|columnG|g)ap|(?:verticalS|horizontalS|s)pacing|gutter",
    "radi": r"(?:defaultR|border\w*R|r)adius|rounded\w*|bdrs",
    "font-size": r"fz|fontSize",
    "line-height": r"lh|lineHeight",
    "shadow": r"(?:boxS|s)hadow",
}
_STEP_OF_SCALE = re.compile(
    r"var\(--(?:mantine|chakra)-(spacing|space|radius|radii|(?:font-size|line-height|shadow)s?)-(\w+)\)"
)


@frozen
class TokenPattern:
    """A text that has none of `needles` cannot use the token, which is quick to tell."""

    needles: tuple[str, ...]
    lookups: tuple[str, ...]
    class_endings: tuple[str, ...]
    # Its keys in a theme object, and a pattern for a style prop that names it by one word.
    theme_keys: tuple[tuple[str, ...], ...] = ()
    as_word: str | None = None


def token_pattern(token: Token) -> TokenPattern:
    """A spelling that is one plain word, as `md` is in `p="md"`, counts only in a prop of the token's scale."""
    spellings = [use for use in (token.name, *token.uses) if use not in token.classes]
    lookups = dict(filter(None, map(_lookup, spellings)))
    endings = tuple(dict.fromkeys(name.rpartition("-")[2] for name in token.classes))
    theme_keys = tuple(_keys(use)[1:] for use in spellings if use.startswith("theme.") and _ACCESS.fullmatch(use))
    step = next(filter(None, map(_STEP_OF_SCALE.fullmatch, spellings)), None)
    if step is None:
        return TokenPattern((*lookups.values(), *endings), tuple(lookups), endings, theme_keys)
    props = next(props for start, props in _PROPS_OF_SCALE.items() if step[1].startswith(start))
    as_word = rf"""(?<![\w$-])(?:{props})["']?\s*(?::|=\{{?)\s*["']({step[2]})["']"""
    return TokenPattern((*lookups.values(), *endings, step[2]), tuple(lookups), endings, theme_keys, as_word)


def _keys(access: str) -> tuple[str, ...]:
    return tuple(match[1] or match[2] for match in _KEY.finditer(access))


def _steps(keys: Iterable[str]) -> str:
    steps = "".join(rf"""(?:\??\.{key}|(?:\?\.)?\[["']?{key}["']?\])""" for key in map(re.escape, keys))
    return rf"{steps}(?![\w$-]|\.\w)"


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
    first, *keys = _keys(spelling)
    # The theme is often a member itself, as in `props.theme`.
    start = r"(?<![\w$-])theme(?:\.vars)?" if first == "theme" else rf"(?<![\w$.-]){re.escape(first)}"
    return start + _steps(keys), max(keys, key=len)


def token_places(
    path: str, text: str, pattern: TokenPattern, is_its_class: Callable[[str], bool]
) -> list[tuple[int, str]]:
    """Gives the offset and the text of each use outside comments, in order."""
    code = _STRING_OR_COMMENT.sub(lambda match: match[1] or " " * len(match[0]), text)
    found = {match.end(): match for lookup in reversed(pattern.lookups) for match in re.finditer(lookup, code)}
    places = [(match.start(), match[0]) for match in found.values()]
    places += _through_other_names(code, pattern.theme_keys) if pattern.theme_keys else []
    if pattern.as_word and not path.endswith(SHEET_EXTENSIONS):
        places += [(match.start(1), match[1]) for match in re.finditer(pattern.as_word, code)]
    places += [(word.start(), word[0]) for word in _class_words(path, code, pattern) if is_its_class(word[0])]
    return sorted(set(places))


def _parts_of_theme(code: str) -> Iterator[tuple[str, tuple[str, ...], int]]:
    """Gives each name that is taken from a theme, with its keys there and the offset of the last of those."""
    for taken in _TAKEN_FROM_THEME.finditer(code):
        group, above = ("pattern" if taken["pattern"] else "parameter"), _keys(taken["keys"] or "")
        if taken["name"] not in (None, "theme"):
            yield taken["name"], above, taken.start("name")
        keys = list(above)
        for part in _PATTERN_PART.finditer(code, *taken.span(group)) if taken[group] else ():
            if part[0] == "}":
                del keys[-1:]
            elif part["nested"]:
                keys.append(part["key"])
            else:
                yield part["alias"] or part["key"], (*keys, part["key"]), part.start()


def _through_other_names(code: str, theme_keys: tuple[tuple[str, ...], ...]) -> Iterator[tuple[int, str]]:
    """Finds `colors.ink` after `const { colors } = useTheme()`, and the `ink` of `const { ink } = theme.colors`."""
    for name, taken, offset in _parts_of_theme(code):
        for keys in (keys for keys in theme_keys if keys[: len(taken)] == taken):
            if rest := keys[len(taken) :]:
                lookups = re.finditer(rf"(?<![\w$.-]){re.escape(name)}{_steps(rest)}", code)
                yield from ((match.start(), match[0]) for match in lookups)
            elif code.startswith(keys[-1], offset) and not re.match(r"[\w$]+\s*=", code[offset : offset + 100]):
                yield offset, keys[-1]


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
