"""The rules for tokens: literals that should be tokens, and tokens that are deprecated or do not exist."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum

from attrs import frozen

from storyd.analysis.lint.choosing import (
    LENGTH_PURPOSES,
    LOOKUP,
    Language,
    Purpose,
    TokenChoice,
    TokenChooser,
    Wanted,
    is_commonplace,
    spelling,
    variable_use,
    varies,
)
from storyd.analysis.lint.declarations import StyleDeclaration, Writing
from storyd.analysis.lint.model import Replacement, Rule, Violation
from storyd.analysis.lint.reasons import named_successor, with_reason
from storyd.analysis.tokens.catalog import TokenCatalog
from storyd.analysis.tokens.colors import is_color
from storyd.analysis.tokens.model import Token
from storyd.analysis.usage.model import ClassName, Extent

VARIABLE_READ = re.compile(r"var\(\s*(--[\w-]+)\s*([,)])")
PREPROCESSED_READ = re.compile(r"(?<![\w-])[$@][\w-]+")
# A class's variants, its utility, and its opacity or importance.
CLASS_PARTS = re.compile(r"((?:(?:[^:\[\]]|\[[^\]]*\])*:)*!?)(.+?)((?:/[\w.\[\]%]+)?!?)")

_PROPERTIES = (
    (re.compile(r"color"), Purpose.TEXT),
    (re.compile(r"background(?:-color)?"), Purpose.BACKGROUND),
    (re.compile(r"border(?:-\w+){0,2}-radius"), Purpose.RADIUS),
    (re.compile(r"(?:border|outline)(?:-(?:top|right|bottom|left|inline|block|start|end|color))*"), Purpose.BORDER),
    (re.compile(r"fill|stroke|(?:accent|caret|text-decoration)-color"), Purpose.ANY_COLOR),
    (re.compile(r"(?:padding|margin)(?:-\w+){0,2}|(?:grid-)?(?:row-|column-)?gap"), Purpose.SPACING),
    (re.compile(r"font-size"), Purpose.FONT_SIZE),
)
_UTILITIES = (
    (re.compile(r"text|placeholder"), Purpose.TEXT),
    (re.compile(r"bg"), Purpose.BACKGROUND),
    (re.compile(r"border(?:-[xytrblse])?|ring|outline|divide"), Purpose.BORDER),
    (re.compile(r"fill|stroke|accent|caret|decoration"), Purpose.ANY_COLOR),
    (re.compile(r"[pm][xytrblse]?|gap(?:-[xy])?|space-[xy]"), Purpose.SPACING),
    (re.compile(r"rounded(?:-[trblse]{1,2})?"), Purpose.RADIUS),
)
_ARBITRARY = re.compile(r"([a-z-]+)-\[(?:color:|length:)?([^\]]+)\]")
# A word of a value, or a whole call. What is inside `calc()`, a gradient or a fallback is left alone.
_TERM = re.compile(r"[^\s(),]*+\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)|[^\s(),]+")
_LENGTH = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:px|rem)")
_NUMBER = re.compile(r"\d+\.?\d*")
_ARITHMETIC = re.compile(r"\s[-+*/]\s|[*\0\\]|[#@]\{")
_NO_COLORS = ("transparent", "currentcolor")
# There the theme does not apply, or the rule draws a picture.
_UNTHEMED = re.compile(r"\bprint\b|forced-colors|high-contrast|@font-face|@property|@page|logo|illustration", re.I)
_OTHER_MODE = re.compile(r"(?<![a-z])dark(?![a-z])", re.I)


class Reach(IntEnum):
    """How near a file is to a token."""

    NONE = 0
    IMPORTABLE = 1
    # The file already uses a token that is defined beside it.
    AT_HAND = 2


@frozen
class Absence:
    """A variable or a class that surely does not exist, and the one that may be meant."""

    nearest: str | None


def _purpose(table: tuple[tuple[re.Pattern[str], Purpose], ...], name: str) -> Purpose | None:
    return next((purpose for pattern, purpose in table if pattern.fullmatch(name)), None)


def literal_violations(
    declaration: StyleDeclaration, chooser: TokenChooser, language: Language, reach: Callable[[Token], Reach]
) -> Iterator[Violation]:
    """A token that is no CSS variable has to be imported, so a weak match needs one that is at hand."""
    purpose = _purpose(_PROPERTIES, declaration.property)
    if purpose is None or _UNTHEMED.search(declaration.context) or _ARITHMETIC.search(declaration.value):
        return
    first_word = "gap" if declaration.property.endswith("gap") else declaration.property.partition("-")[0]
    # What a prop or a shared constant colours is not known, so neither is whether it should follow the mode.
    must_not_vary = declaration.writing is Writing.SHARED or _OTHER_MODE.search(declaration.context)
    for term in _TERM.finditer(declaration.value):
        is_bare = declaration.writing is not Writing.CSS and _NUMBER.fullmatch(declaration.value)
        literal = f"{term[0]}px" if is_bare else term[0]
        choice = (
            chooser.choose(Wanted(literal, purpose, language, first_word)) if _is_literal(literal, purpose) else None
        )
        if choice is None or (varies(choice.token) and must_not_vary):
            continue
        extent, variable = declaration.extent(term), variable_use(choice.token)
        text = _in_place_of(declaration.writing, variable)
        replacement = Replacement(extent, text, choice.is_certain) if text else None
        better = spelling(choice.token, language) or choice.token.name
        is_weak = not choice.is_equal or is_commonplace(literal)
        if variable is None and reach(choice.token) < (Reach.AT_HAND if is_weak else Reach.IMPORTABLE):
            continue
        yield _literal_violation(term[0], purpose, choice, better, extent, replacement)


def _in_place_of(writing: Writing, variable: str | None) -> str | None:
    if variable is None or writing is Writing.SHARED:
        return None
    return f"'{variable}'" if writing is Writing.NUMBER else variable


def _is_literal(text: str, purpose: Purpose) -> bool:
    if purpose in LENGTH_PURPOSES:
        return _LENGTH.fullmatch(text) is not None
    return text.lower() not in _NO_COLORS and "var(" not in text and is_color(text)


def _literal_violation(
    written: str, purpose: Purpose, choice: TokenChoice, better: str, extent: Extent, replacement: Replacement | None
) -> Violation:
    token = choice.token
    relation = f"has the value of {token.name}" if choice.is_equal else f"is close to {token.name} ({token.value})"
    caution = ", which changes with the mode" if varies(token) else ""
    rule = Rule.LENGTH_LITERAL if purpose in LENGTH_PURPOSES else Rule.COLOR_LITERAL
    return Violation(rule, extent, f"`{written}` {relation}. Use `{better}`{caution}.", better, replacement)


def arbitrary_class_violations(written: ClassName, chooser: TokenChooser) -> Iterator[Violation]:
    """Checks a class such as `bg-[#4f46e5]` or `p-[24px]`."""
    parts = CLASS_PARTS.fullmatch(written.name) if "-[" in written.name else None
    arbitrary = _ARBITRARY.fullmatch(parts[2]) if parts else None
    if parts is None or arbitrary is None:
        return
    utility, literal = arbitrary[1], arbitrary[2].replace("_", " ")
    purpose = _purpose(_UTILITIES, utility)
    if utility == "text" and _LENGTH.fullmatch(literal):
        purpose = Purpose.FONT_SIZE
    if purpose is None or not _is_literal(literal, purpose):
        return
    choice = chooser.choose(Wanted(literal, purpose, Language.CLASS))
    if choice is None or (varies(choice.token) and _OTHER_MODE.search(parts[1])):
        return
    _, dash, key = choice.token.uses[0].rpartition(":")[2].partition("-")
    better = f"{parts[1]}{utility}{dash}{key}{parts[3]}"
    # A class for a font size also sets the line height.
    is_certain = choice.is_certain and purpose is not Purpose.FONT_SIZE
    replacement = Replacement(written.extent, better, is_certain)
    yield _literal_violation(written.name, purpose, choice, better, written.extent, replacement)


def variable_violations(
    declaration: StyleDeclaration, catalog: TokenCatalog, absence: Callable[[str], Absence | None]
) -> Iterator[Violation]:
    for read in VARIABLE_READ.finditer(declaration.value):
        name, extent, has_fallback = read[1], declaration.extent(read, 1), read[2] == ","
        if token := catalog.of_variable(name):
            yield from _deprecation(token, name, extent, catalog)
        elif not has_fallback and name not in catalog.variables and (absent := absence(name)):
            yield unknown_violation(Rule.VARIABLE_UNKNOWN, f"`{name}` is declared nowhere.", extent, absent.nearest)
    for read in PREPROCESSED_READ.finditer(declaration.value):
        if token := catalog.spellings.get(read[0]):
            yield from _deprecation(token, read[0], declaration.extent(read), catalog)


def unknown_violation(rule: Rule, sentence: str, extent: Extent, nearest: str | None) -> Violation:
    if nearest is None:
        return Violation(rule, extent, sentence)
    return Violation(rule, extent, f"{sentence} Did you mean `{nearest}`?", nearest, Replacement(extent, nearest))


def deprecated_class_violations(written: ClassName, catalog: TokenCatalog) -> Iterator[Violation]:
    if token := catalog.of_class(written.name):
        yield from _deprecation(token, written.name, written.extent, catalog)


def deprecated_lookup_violations(script: str, chooser: TokenChooser) -> Iterator[Violation]:
    """Finds a member of a theme object, such as `theme.color.old`, that is deprecated."""
    for lookup in LOOKUP.finditer(script) if chooser.deprecated_lookups else ():
        token = chooser.deprecated_lookups.get(lookup[0].removeprefix("props."))
        line = script[script.rfind("\n", 0, lookup.start()) + 1 : lookup.start()]
        if token is not None and not line.lstrip().startswith(("//", "/*", "*")):
            message = with_reason(f"`{lookup[0]}` is deprecated.", token.deprecated or "")
            yield Violation(Rule.TOKEN_DEPRECATED, Extent(*lookup.span()), message, is_reported_elsewhere=True)


def _deprecation(token: Token, written: str, extent: Extent, catalog: TokenCatalog) -> Iterator[Violation]:
    # Tailwind keeps `rounded` and `shadow` working, and names no successor.
    if token.deprecated is None or token.package == "tailwindcss":
        return
    named = (named_successor(token.deprecated) or "").strip("{}")
    successor = catalog.of_variable(named)
    is_usable = successor is not None and successor.deprecated is None and successor.type is token.type
    better = _respelt(written, token, successor) if successor and is_usable else None
    subject = f"`{written}` is" if written == token.name else f"`{written}` uses {token.name}, which is"
    replacement = Replacement(extent, better, is_certain=True) if better else None
    message = with_reason(f"{subject} deprecated.", token.deprecated)
    yield Violation(Rule.TOKEN_DEPRECATED, extent, message, better, replacement)


def _respelt(written: str, old: Token, new: Token) -> str | None:
    """Writes one token in the way that another is written. A Sass variable may not be in scope, so it gives None."""
    if written.startswith("--"):
        read = VARIABLE_READ.fullmatch(variable_use(new) or "")
        return read[1] if read and variable_use(old) == f"var({written})" else None
    parts = CLASS_PARTS.fullmatch(written)
    if parts is None or not old.classes or not new.classes or written.startswith(("$", "@")):
        return None
    old_key, new_key = (token.classes[0].partition("-")[2] for token in (old, new))
    is_keyed = bool(old_key and new_key) and parts[2].endswith(f"-{old_key}")
    return f"{parts[1]}{parts[2].removesuffix(old_key)}{new_key}{parts[3]}" if is_keyed else None
