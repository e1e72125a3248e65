"""Finds tokens by words, and by a value that is equal or near to theirs."""

import math
import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve, frozen

from storyd.analysis.search.words import FILLER, stem, words
from storyd.analysis.tokens.colors import appearance, color_distance
from storyd.analysis.tokens.css_text import number_text
from storyd.analysis.tokens.model import BASE, LENGTH_TYPES, Token, TokenType
from storyd.analysis.tokens.naming import HUES
from storyd.analysis.tokens.quantities import Quantity, measure
from storyd.analysis.tokens.tailwind import SPACING_UNIT

# Words of one line may stand for each other.
_SYNONYMS = """
    primary main brand accent
    background bg surface canvas backdrop paper body page
    text fg foreground ink content label copy
    border line outline stroke divider separator
    danger error destructive critical negative invalid
    success positive valid good
    warning caution attention warn
    info information informative notice
    muted subtle dimmed secondary subdued faint quiet
    disabled inactive
    link anchor
    focus ring
    spacing space gap gutter padding margin
    radius radii rounded corner round
    shadow elevation
    font typeface typography family
    heading title headline
    duration speed time motion transition
    breakpoint screen viewport
    small sm
    medium md
    large lg big
    mono monospace code"""
# These add nothing to what a name means.
_PLAIN_WORDS = "color palette theme token default base main filled solid semantic sys global value"
_MAIN_WORDS = "primary main brand accent"
_ASKING_WORDS = "token variable var css design"
# How likely a step of a scale is to be the one that stands for the whole.
_MAIN_STEPS = {"600": 0.8, "500": 0.79, "6": 0.78, "700": 0.5, "5": 0.5}
_MAIN_OF_TWELVE = {"9": 0.95}
_MAIN_STRENGTHS = {"primary": 1.0, "brand": 0.98, "action": 0.7, "accent": 0.7}
_MAIN_PLACES = frozenset({"bg", "background", "surface", "interactive", "fill", "strong"})

_BY_TYPE = 0.9
_BY_SYNONYM = 0.75
_BY_SPELLING = 0.6
_BY_ALIAS = 0.4
_BY_DESCRIPTION = 0.4
_SHORTEST_NEAR_WORD = 4
_EXACT_SCORE = 3.0
_MAIN_COLOR_SCORE = 1.2
_LIBRARY_SHARE = 0.75
_DERIVED_SHARE = 0.78
_PALETTE_SHARE = 0.8
_DEPRECATED_SHARE = 0.3
_UNKNOWN_SHARE = 0.9
# For what should only decide between tokens that are otherwise equal.
_MINOR_SHARE = 0.1
_MAIN_PLACE_SHARE = 0.9
# The most that the `a` and `b` of a grey add up to in OKLab.
_GREY = 0.025
_FEWEST_PREFIXED = 10
_PREFIXED_SHARE = 0.8
_LEAST_SHARE = 0.35
_LEAST_SCORE = 0.1

# In hundredths of OKLab. Up to the first two colours look the same, and up to the second one can replace the other.
SAME_COLOR = 0.5
NEAR_COLOR = 5.0
# As a share of the larger of two amounts.
NEAR_AMOUNT = 0.2
_MULTIPLE_STEP = 0.5
_LARGEST_MULTIPLE = 96


@frozen
class TokenHit:
    token: Token
    score: float


@frozen
class NearToken:
    """A token whose value in `mode` is `distance` away: in hundredths of OKLab, or as a share of the amount."""

    token: Token
    mode: str
    distance: float
    is_same: bool
    is_near: bool


def standing(token: Token) -> float:
    """How good a choice a token is, other things being equal. It is at most 1."""
    shares = (
        (token.package is not None, _LIBRARY_SHARE),
        (token.is_derived, _DERIVED_SHARE),
        (token.is_palette, _PALETTE_SHARE),
        (token.deprecated is not None, _DEPRECATED_SHARE),
        (token.value is None, _UNKNOWN_SHARE),
    )
    result = 1.0
    for applies, share in shares:
        result *= share if applies else 1
    return result


def _stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


class TokenSearch:
    """A token fits as well as it answers each word of the question, and as few other words are in its name."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self._plain = frozenset(_stems(_PLAIN_WORDS)) | _vendor_prefixes(tokens)
        self._names = [frozenset(_stems(token.name)) for token in tokens]
        self._synonyms = {word: group for group in map(_stems, _SYNONYMS.split("\n")) for word in group}
        self._postings: dict[str, dict[int, float]] = defaultdict(dict)
        self._spelt: dict[str, list[int]] = defaultdict(list)
        for index, token in enumerate(tokens):
            texts = (
                (token.description, _BY_DESCRIPTION),
                (" ".join(token.aliases), _BY_ALIAS),
                (token.type, _BY_TYPE),
                (token.name, 1.0),
            )
            for text, weight in texts:
                for term in _stems(text):
                    self._postings[term][index] = weight
            for spelling in {token.name, token.name.lstrip("-$@"), *token.uses}:
                self._spelt[spelling].append(index)

    def search(self, text: str) -> list[TokenHit]:
        typed = [word for word in words(text) if word not in FILLER and word not in _ASKING_WORDS.split()]
        asked = list(dict.fromkeys(map(stem, typed)))
        scores = self._main_color_scores(asked) if self._asks_for_main_color(asked) else self._word_scores(asked)
        spelt = text.strip()
        for index in self._spelt.get(spelt, ()) if not spelt.isalpha() or not spelt.islower() else ():
            scores[index] = _EXACT_SCORE / standing(self._tokens[index])
        hits = [TokenHit(self._tokens[index], score * standing(self._tokens[index])) for index, score in scores.items()]
        least = max(_LEAST_SCORE, _LEAST_SHARE * min(1, max((hit.score for hit in hits), default=0)))
        return sorted((hit for hit in hits if hit.score >= least), key=lambda hit: (-hit.score, -len(hit.token.uses)))

    def _main_color_scores(self, asked: list[str]) -> dict[int, float]:
        scores = self._word_scores(list(dict.fromkeys(stem("primary") if word == "main" else word for word in asked)))
        for index, token in enumerate(self._tokens):
            if strength := self._main_color_strength(token):
                # Standing for the whole scale, such a step is not held back as other palette colours are.
                bonus = _MAIN_COLOR_SCORE * strength / (_PALETTE_SHARE if token.is_palette else 1)
                scores[index] = scores.get(index, 0) * _MINOR_SHARE + bonus
        return scores

    def _word_scores(self, asked: list[str]) -> dict[int, float]:
        fits: dict[int, dict[str, float]] = defaultdict(dict)
        explained = set(self._plain)
        for word in asked:
            for term, closeness in self._terms_for(word):
                if term != word and term in asked:
                    continue
                explained.add(term)
                for index, weight in self._postings.get(term, {}).items():
                    fits[index][word] = max(fits[index].get(word, 0), weight * closeness)
        # That a token is a colour is no answer to a question that also says which one.
        telling = set(asked) - {"color"} or set(asked)
        counts = Counter(word for found in fits.values() for word in found)
        # A rare word says more. One that no token has counts as much as the rarest.
        rarity = {word: math.log(1 + len(self._tokens) / max(1, counts[word])) for word in asked}
        scores = {}
        for index in sorted(fits):
            if not telling.isdisjoint(fits[index]):
                coverage = sum(fit * rarity[word] for word, fit in fits[index].items()) / sum(rarity.values())
                unexplained = (
                    len(self._names[index] - explained)
                    + len(self._names[index] & (explained - self._plain)) * _MINOR_SHARE
                )
                scores[index] = coverage**2 * (1 + 1 / (1 + unexplained)) / 2
        return scores

    def _terms_for(self, word: str) -> Iterator[tuple[str, float]]:
        yield word, 1.0
        # The `main` of `error.main` says nothing about the main colour.
        yield from ((other, _BY_SYNONYM) for other in self._synonyms.get(word, ()) if other != "main")
        if word not in self._postings and word not in self._synonyms and len(word) >= _SHORTEST_NEAR_WORD:
            from rapidfuzz.distance import OSA

            near = (term for term in self._postings if term.startswith(word) or OSA.distance(word, term) <= 1)
            yield from ((term, _BY_SPELLING) for term in near)

    def _asks_for_main_color(self, asked: list[str]) -> bool:
        wanted = set(asked) - {"color", "theme", "app"}
        return wanted <= set(_stems(_MAIN_WORDS)) and (bool(wanted) or set(asked) == {"color", "theme"})

    def _main_color_strength(self, token: Token) -> float:
        if token.type is not TokenType.COLOR:
            return 0
        rest = [word for word in words(token.name) if stem(word) not in self._plain]
        roles = [_MAIN_STRENGTHS[word] for word in rest if word in _MAIN_STRENGTHS]
        strength = max(roles, default=0)
        # Radix's scales have twelve steps, of which the ninth is the solid one.
        steps = _MAIN_OF_TWELVE if f"{token.name.rstrip(string.digits)}12" in self._spelt else _MAIN_STEPS
        for word in rest:
            if word not in _MAIN_STRENGTHS:
                strength *= steps.get(word, _MAIN_PLACE_SHARE if word in _MAIN_PLACES else 0)
        # `bg-primary` and `surface-primary` are often the first of several backgrounds, which are white or grey.
        look = appearance(token.value or "") if strength and len(rest) > len(roles) else None
        return 0 if look is not None and abs(look.a) + abs(look.b) < _GREY else strength


def _vendor_prefixes(tokens: Iterable[Token]) -> frozenset[str]:
    """The words, such as the `el` of `--el-color-primary`, that begin nearly all the variables of one file."""
    beginnings: dict[str, list[str]] = defaultdict(list)
    for token in tokens:
        if token.name.startswith(("--", "$", "@")) and (named := words(token.name)):
            beginnings[token.path].append(named[0])
    meaningful = {*_SYNONYMS.split(), *HUES, *_MAIN_STRENGTHS}
    commonest = ((*Counter(found).most_common(1)[0], len(found)) for found in beginnings.values())
    usual = {word for word, count, total in commonest if count >= max(_FEWEST_PREFIXED, _PREFIXED_SHARE * total)}
    return frozenset(map(stem, usual - meaningful))


def has_type(token: Token, wanted: TokenType | None) -> bool:
    """`dimension` stands for every kind of length."""
    return wanted in (None, token.type) or (wanted is TokenType.DIMENSION and token.type in LENGTH_TYPES)


def nearest_tokens(tokens: Iterable[Token], value: str) -> list[NearToken]:
    """Each token whose value can be compared with a colour, an amount or any other text, best first.

    Among those that look the same, one that is named for its purpose comes before a palette's.
    """
    value = " ".join(value.strip().rstrip(";").split())
    amount = measure(value)
    found = []
    for token in tokens:
        candidate = _multiple(token, amount) if amount is not None else token
        versions = {BASE: candidate.value} | candidate.modes
        compared = (_compared(candidate, mode, text, value, amount) for mode, text in versions.items() if text)
        if near := min(filter(None, compared), key=lambda item: item.distance, default=None):
            found.append(near)
    return sorted(found, key=_closeness)


def _closeness(near: NearToken) -> tuple[bool, bool, float, float]:
    preference = standing(near.token) * (1 if near.mode == BASE else _LIBRARY_SHARE * _PALETTE_SHARE)
    if near.is_same:
        return False, False, -preference, near.distance
    # A token of the project, or one with a purpose, may be a little farther away and still be the better choice.
    return True, not near.is_near, near.distance / (preference**2 if near.is_near else 1), -preference


def _compared(token: Token, mode: str, text: str, value: str, amount: Quantity | None) -> NearToken | None:
    if amount is not None:
        own = measure(text)
        if own is None or not _are_comparable(amount, own, token.type):
            return None
        share = abs(own.amount - amount.amount) / (max(abs(own.amount), abs(amount.amount)) or 1)
        return NearToken(token, mode, share, is_same=round(share, 4) == 0, is_near=share <= NEAR_AMOUNT)
    if token.type is TokenType.COLOR and (wanted := appearance(value)) and (look := appearance(text)):
        distance = color_distance(wanted, look)
        return NearToken(token, mode, distance, is_same=distance <= SAME_COLOR, is_near=distance <= NEAR_COLOR)
    is_same = _without_layout(text) == _without_layout(value)
    return NearToken(token, mode, 0, is_same=True, is_near=True) if is_same else None


def _are_comparable(asked: Quantity, own: Quantity, kind: TokenType) -> bool:
    """In a style object, a bare number is a number of pixels."""
    is_length = kind in LENGTH_TYPES and kind is not TokenType.LINE_HEIGHT
    return asked.unit == own.unit or (is_length and {asked.unit, own.unit} == {"", "px"})


def _without_layout(text: str) -> str:
    return re.sub(r"""[\s"']|(?<![\d.])0(?=\.)|(?<=\b0)px""", "", text.lower())


def _multiple(token: Token, amount: Quantity) -> Token:
    """Tailwind 4 and Material UI have one unit of spacing. This gives its multiple that is nearest to an amount."""
    is_unit = (token.name == SPACING_UNIT and "p-1" in token.uses) or "theme.spacing(1)" in token.uses
    unit = measure(token.value or "") if is_unit and "." not in token.name else None
    if unit is None or unit.amount <= 0 or not 0 < amount.amount / unit.amount <= _LARGEST_MULTIPLE:
        return token
    times = round(amount.amount / unit.amount / _MULTIPLE_STEP) * _MULTIPLE_STEP
    factor = number_text(times)
    uses = [f"calc({use} * {factor})" if use.startswith("var(") else use.replace("1", factor) for use in token.uses]
    value = str(Quantity(unit.amount * times, unit.unit))
    return evolve(token, name=f"{token.name} * {factor}", value=value, uses=tuple(uses), modes={})
