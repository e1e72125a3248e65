"""Tokens in a spec: variables in the values of `style`, and Tailwind classes in `className`."""

import re

from storyd.analysis.editing.draft import Cursor, Draft, role_of
from storyd.analysis.editing.layout import quoted
from storyd.analysis.editing.offers import DEPRECATED, INHERITED, OWN, Kind, Offer
from storyd.analysis.editing.scanner import Extent
from storyd.analysis.tokens.model import Token, TokenType
from storyd.analysis.tokens.naming import type_by_name
from storyd.services.tokens.service import token_catalog
from storyd.workspace.snapshot import Snapshot, query

_CLASS_KEYS = ("className", "class")
_VARIABLE = re.compile(r"var\(\s*(--[^\s,)]+)\)?")
_WORD = re.compile(r'[^\s"]+')
# A class is completed after its variants, such as `hover:`.
_CLASS_START = re.compile(r'[^\s":]*$')
_VALUE_START = re.compile(r'[^\s",]*$')
_WORD_END = re.compile(r'[^\s",}]*')
_SIZE_PROPERTY = re.compile(r"[wW]idth|[hH]eight|Size$|^(?:top|right|bottom|left|flexBasis)$")
_COLOR_PROPERTY = re.compile(r"[cC]olor$|^(?:fill|stroke)$")


def _is_class_list(cursor: Cursor) -> bool:
    is_value = cursor.member is not None and not cursor.on_key and role_of(cursor.container) == "options"
    return is_value and cursor.member is not None and cursor.member.step in _CLASS_KEYS


def _style_property(cursor: Cursor) -> str | None:
    is_in_style = cursor.container.step == "style" and role_of(cursor.container) == "options"
    return str(cursor.member.step) if is_in_style and cursor.member is not None and not cursor.on_key else None


def _types_for(style_property: str) -> frozenset[TokenType]:
    named = type_by_name(style_property)
    if _COLOR_PROPERTY.search(style_property):
        return frozenset({TokenType.COLOR})
    if style_property.startswith("background"):
        return frozenset({TokenType.COLOR, TokenType.GRADIENT})
    if named is TokenType.BORDER or style_property == "outline":
        return frozenset({TokenType.COLOR, TokenType.BORDER})
    if named is not None:
        return frozenset({named})
    if _SIZE_PROPERTY.search(style_property):
        return frozenset({TokenType.SPACING, TokenType.DIMENSION, TokenType.BREAKPOINT})
    return frozenset(TokenType) if style_property.startswith(("--", "transition", "animation")) else frozenset()


def _offer(token: Token, text: str) -> Offer:
    rank = OWN if token.package is None else INHERITED
    kind: Kind = "color" if token.type is TokenType.COLOR else "token"
    # Editors draw a swatch for a colour whose detail is its value.
    detail = token.value or "unknown"
    return Offer(text, kind, text, rank if token.deprecated is None else DEPRECATED, detail)


@query
def _variable_offers(snapshot: Snapshot, types: frozenset[TokenType]) -> tuple[Offer, ...]:
    tokens = (token for token in token_catalog(snapshot).tokens if token.type in types) if types else ()
    return tuple(_offer(token, use) for token in tokens for use in token.uses if "var(--" in use and "\\" not in use)


@query
def _class_offers(snapshot: Snapshot) -> tuple[Offer, ...]:
    return tuple(_offer(token, name) for token in token_catalog(snapshot).tokens for name in token.classes)


def token_value_offers(snapshot: Snapshot, cursor: Cursor) -> list[Offer]:
    """Offers for the whole of a style's value."""
    style_property = _style_property(cursor)
    offers = _variable_offers(snapshot, _types_for(style_property)) if style_property else ()
    return [offer._replace(text=quoted(offer.text)) for offer in offers]


def token_word_offers(
    snapshot: Snapshot, draft: Draft, cursor: Cursor, offset: int
) -> tuple[Extent, list[Offer]] | None:
    """Offers for one word of a string, with the extent of that word."""
    start, end = cursor.extent
    typed, style_property = draft.text[start:offset], _style_property(cursor)
    if not typed.startswith('"') or '"' in typed[1:]:
        return None
    if _is_class_list(cursor):
        offers, word_start = _class_offers(snapshot), _CLASS_START
    elif style_property and " " in typed:
        offers, word_start = _variable_offers(snapshot, _types_for(style_property)), _VALUE_START
    else:
        return None
    before, after = word_start.search(typed), _WORD_END.match(draft.text, offset, end)
    return ((start + before.start(), after.end()), list(offers)) if offers and before and after else None


def token_at_cursor(snapshot: Snapshot, draft: Draft, cursor: Cursor, offset: int) -> Token | None:
    def under_cursor(pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.finditer(draft.text, *cursor.extent)
        return next((match for match in found if match.start() <= offset <= match.end()), None)

    if role_of(cursor.container) == "options" and (variable := under_cursor(_VARIABLE)):
        return token_catalog(snapshot).of_variable(variable[1])
    word = under_cursor(_WORD) if _is_class_list(cursor) else None
    return token_catalog(snapshot).of_class(word[0]) if word else None
