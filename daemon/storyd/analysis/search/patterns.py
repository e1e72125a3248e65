"""Interface patterns: which ones a question asks for, and which ones a component's name says that it is."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from attrs import frozen

from storyd.analysis.search.words import FILLER, Question, joined_stem, stem, words

_PURPOSE_WEIGHT = 0.85
# What a word earns when the rest of its phrase is not in the question.
_LONE_WORD_SHARE = 0.4
_OTHER_NAME = 0.9
# `StatusBadge` is a kind of badge, while `TableRow` only belongs to a table.
_KIND_OF = 0.65
_PART_OF = 0.3
_STAND_IN = 0.5


@frozen
class Pattern:
    """Each text is a list of phrases with commas between them. The first name is the most usual one."""

    names: str
    purposes: str
    related: tuple[str, ...] = ()


@frozen(eq=False)
class _Phrase:
    pattern: str
    stems: frozenset[str]
    weight: float


class Vocabulary:
    def __init__(self, patterns: Mapping[str, Pattern], filler: frozenset[str] = FILLER) -> None:
        self.filler = filler
        self._patterns = patterns
        self._named: dict[str, dict[str, float]] = defaultdict(dict)
        self._phrases: dict[str, list[_Phrase]] = defaultdict(list)
        for key, pattern in patterns.items():
            for place, name in enumerate(pattern.names.split(",")):
                strength = 1.0 if place == 0 else _OTHER_NAME
                whole = joined_stem(words(name))
                self._named[whole].setdefault(key, strength)
                self._phrases[whole].append(_Phrase(key, frozenset([whole]), strength))
                self._add_phrase(key, name, strength)
            for purpose in pattern.purposes.split(","):
                self._add_phrase(key, purpose, _PURPOSE_WEIGHT)
        self._rarity = {
            term: math.log(1 + len(patterns) / len({phrase.pattern for phrase in phrases}))
            for term, phrases in self._phrases.items()
        }

    def _add_phrase(self, pattern: str, text: str, weight: float) -> None:
        phrase = _Phrase(pattern, frozenset(stem(word) for word in words(text) if word not in self.filler), weight)
        for term in phrase.stems:
            self._phrases[term].append(phrase)

    def knows(self, term: str) -> bool:
        return term in self._rarity

    def patterns_named(self, name: Sequence[str]) -> dict[str, float]:
        """Gives the patterns of a component whose name has these words, each with a strength of at most 1."""
        if exact := self._named.get(joined_stem(name)):
            return exact
        found: dict[str, float] = {}
        for cut in range(1, len(name)):
            for part, share in ((name[cut:], _KIND_OF), (name[:cut], _PART_OF)):
                for pattern, strength in self._named.get(joined_stem(part), {}).items():
                    found[pattern] = max(found.get(pattern, 0), strength * share)
        return found

    def patterns_asked(self, question: Question) -> dict[str, float]:
        """Gives the patterns that fit a question, each with the share of the question that it explains."""
        asked = {term.stem for term in question.terms}
        worth = [0.0] * len(question.weights)
        fits: dict[str, dict[int, float]] = defaultdict(dict)
        for term in question.terms:
            for position in term.positions:
                worth[position] = max(worth[position], self._rarity.get(term.stem, 0) * question.weights[position])
                for phrase in self._phrases.get(term.stem, ()):
                    value = self._rarity[term.stem] * question.weights[position] * self._fit(phrase, asked)
                    best = fits[phrase.pattern]
                    best[position] = max(best.get(position, 0), value)

        scores = {pattern: sum(best.values()) / sum(worth) for pattern, best in fits.items()}
        for pattern, score in list(scores.items()):
            for other in self._patterns[pattern].related:
                scores[other] = max(scores.get(other, 0), score * _STAND_IN)
        return scores

    def _fit(self, phrase: _Phrase, asked: set[str]) -> float:
        shared = sum(self._rarity[term] for term in phrase.stems & asked)
        completeness = shared / sum(self._rarity[term] for term in phrase.stems)
        return phrase.weight * (_LONE_WORD_SHARE + (1 - _LONE_WORD_SHARE) * completeness**2)
