"""Ranks things by how well their words (by BM25F) and their interface patterns fit a question."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto

from attrs import Factory, define, frozen

from storyd.analysis.search.patterns import Vocabulary
from storyd.analysis.search.words import FILLER, Question, QuestionTerm, joined_stem, read_question, stem, words


class SearchField(StrEnum):
    NAME = auto()
    TITLE = auto()
    DESCRIPTION = auto()
    PROPS = auto()
    STORIES = auto()
    CONTENT = auto()
    # No item has this text. A hit names it when the question asks for the item's interface pattern.
    PURPOSE = auto()


_WEIGHTS = {
    SearchField.NAME: 4.0,
    SearchField.TITLE: 1.0,
    SearchField.DESCRIPTION: 0.9,
    SearchField.PROPS: 0.5,
    SearchField.STORIES: 0.4,
    SearchField.CONTENT: 0.25,
}
# BM25's k1 and b.
_SATURATION = 1.2
_LENGTH_EFFECT = 0.5
# Beside the score of the words, which is at most 1.
_PATTERN_WEIGHT = 1.5
# A pattern that explains only a little of a question earns next to nothing.
_FIT_SHARPNESS = 1.25
_WHOLE_NAME_WEIGHT = 0.5
_EXACT_NAME_WEIGHT = 1.5
_PREFIX = 0.6
_TYPO = 0.6
_SHORTEST_PREFIX = 3
_SHORTEST_TYPO = 4
_SHORTEST_WITH_TWO_TYPOS = 8
_MOST_NEAR_TERMS = 24
# In a longer question, an unknown word is more likely to be plain English than a misspelt name.
_MOST_WORDS_TO_CORRECT = 3
# A hit is dropped when it scores less than this share of the best one.
_LEAST_SHARE = 0.15
# Of two items that match equally well, the one with the shorter name and title comes first.
_KEPT_PER_LETTER = 0.9995
_NAMESAKE = 0.5
_NAME_ENDINGS = frozenset({"component", "directive", "element", "root"})
_LONGEST_VENDOR_PREFIX = 4
_FEWEST_PREFIXED_NAMES = 5


@frozen
class SearchItem:
    """The texts of one thing that can be found. `boost` multiplies its score."""

    fields: dict[SearchField, str]
    boost: float = 1.0


@frozen
class Hit:
    index: int
    score: float
    matched: tuple[SearchField, ...]


@define
class _Posting:
    """How often an item has a term, weighted by field, and the strongest field that has it."""

    field: SearchField
    frequency: float = 0.0


@define
class _Evidence:
    """What speaks for one item. `by_position` holds the score of each word of the question."""

    by_position: dict[int, float] = Factory(dict)
    name: float = 0.0
    pattern: float = 0.0
    fields: set[SearchField] = Factory(set)

    @property
    def score(self) -> float:
        return sum(self.by_position.values()) + self.name + _PATTERN_WEIGHT * self.pattern


class SearchIndex:
    """With a `vocabulary`, an item is also found by the other names and the purposes of its pattern."""

    def __init__(self, items: Sequence[SearchItem], vocabulary: Vocabulary | None = None) -> None:
        self._items = items
        self._priors = [_prior(item) for item in items]
        self._vocabulary = vocabulary
        self._postings: dict[str, dict[int, _Posting]] = defaultdict(dict)
        self._by_name: dict[str, list[int]] = defaultdict(list)
        self._by_pattern: dict[str, dict[int, float]] = defaultdict(dict)
        for field in _WEIGHTS:
            self._add_field(field)
        names = [words(item.fields[SearchField.NAME]) for item in items]
        prefix = _vendor_prefix(names)
        for index, name in enumerate(names):
            self._add_name(index, name, _bare_name(name, prefix))
        self._terms = sorted(self._postings)

    def _add_field(self, field: SearchField) -> None:
        texts = {index: words(item.fields[field]) for index, item in enumerate(self._items) if item.fields.get(field)}
        usual_length = max(1.0, sum(map(len, texts.values())) / max(1, len(texts)))
        for index, found in texts.items():
            weight = _WEIGHTS[field] / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(found) / usual_length)
            for term, count in Counter(map(stem, found)).items():
                self._postings[term].setdefault(index, _Posting(field)).frequency += weight * count

    def _add_name(self, index: int, name: list[str], bare_name: list[str]) -> None:
        for whole in {joined_stem(name), joined_stem(bare_name)}:
            self._by_name[whole].append(index)
            self._postings[whole].setdefault(index, _Posting(SearchField.NAME, _WEIGHTS[SearchField.NAME]))
        if self._vocabulary is not None:
            for pattern, strength in self._vocabulary.patterns_named(bare_name).items():
                self._by_pattern[pattern][index] = strength

    def search(self, text: str, limit: int | None = None) -> list[Hit]:
        """Gives the items that fit, best first. Scores of different indexes can be compared."""
        question = read_question(text, self._vocabulary.filler if self._vocabulary else FILLER)
        if not question.weights:
            return []
        evidence: dict[int, _Evidence] = defaultdict(_Evidence)
        self._weigh_words(question, evidence)
        self._weigh_names(question, evidence)
        self._weigh_patterns(question, evidence)

        scores = {index: found.score * self._priors[index] for index, found in evidence.items()}
        self._demote_namesakes(scores)
        least = _LEAST_SHARE * max(scores.values(), default=0)
        kept = [index for index in _best_first(scores) if scores[index] >= least]
        return [Hit(index, scores[index], _in_order(evidence[index].fields)) for index in kept[:limit]]

    def _demote_namesakes(self, scores: dict[int, float]) -> None:
        """Keeps one component's several story files, or its built copy, from filling the first places."""
        seen = set()
        for index in _best_first(scores):
            name = self._items[index].fields[SearchField.NAME]
            if name in seen:
                scores[index] *= _NAMESAKE
            seen.add(name)

    def _weigh_words(self, question: Question, evidence: dict[int, _Evidence]) -> None:
        total_weight = sum(question.weights)
        for asked in question.terms:
            for term, closeness in self._terms_for(asked, question):
                share = closeness * self._rarity(term) / total_weight
                for index, posting in self._postings[term].items():
                    found = evidence[index]
                    found.fields.add(posting.field)
                    value = share * posting.frequency / (_SATURATION + posting.frequency)
                    for position in asked.positions:
                        earned = value * question.weights[position]
                        found.by_position[position] = max(found.by_position.get(position, 0), earned)

    def _weigh_names(self, question: Question, evidence: dict[int, _Evidence]) -> None:
        """Favours an item whose whole name is in the question, and more so one whose name is the question."""
        scores = [(term, _EXACT_NAME_WEIGHT * closeness) for term, closeness in self._near(question.whole)]
        scores.append((question.whole, _EXACT_NAME_WEIGHT))
        for asked in question.terms:
            share = sum(question.weights[position] for position in asked.positions) / sum(question.weights)
            scores.append((asked.stem, _WHOLE_NAME_WEIGHT * share))
        for name, score in scores:
            for index in self._by_name.get(name, ()):
                found = evidence[index]
                found.name = max(found.name, score)
                found.fields.add(SearchField.NAME)

    def _weigh_patterns(self, question: Question, evidence: dict[int, _Evidence]) -> None:
        if self._vocabulary is None:
            return
        for pattern, fit in self._vocabulary.patterns_asked(question).items():
            for index, strength in self._by_pattern.get(pattern, {}).items():
                found = evidence[index]
                found.pattern = max(found.pattern, fit**_FIT_SHARPNESS * strength)
                if SearchField.NAME not in found.fields:
                    found.fields.add(SearchField.PURPOSE)

    def _rarity(self, term: str) -> float:
        """BM25's inverse document frequency, scaled so that a term which only one item has gives 1."""
        count = len(self._items)
        return math.log(1 + count / len(self._postings[term])) / math.log(1 + count)

    def _terms_for(self, asked: QuestionTerm, question: Question) -> Iterator[tuple[str, float]]:
        if asked.stem in self._postings:
            yield asked.stem, 1.0
        if not asked.is_joined and len(question.weights) <= _MOST_WORDS_TO_CORRECT:
            yield from self._near(asked.stem)

    def _near(self, term: str) -> Iterator[tuple[str, float]]:
        """Gives the terms that begin with this one, or that it may be a typo for, each with a closeness below 1."""
        from rapidfuzz import distance, process

        is_known = term in self._postings or (self._vocabulary is not None and self._vocabulary.knows(term))
        if is_known:
            return
        if len(term) >= _SHORTEST_PREFIX:
            start = bisect_left(self._terms, term)
            for longer in self._terms[start : start + _MOST_NEAR_TERMS]:
                if longer.startswith(term):
                    yield longer, _PREFIX * (1 + len(term) / len(longer)) / 2
        if len(term) >= _SHORTEST_TYPO:
            most_edits = 1 if len(term) < _SHORTEST_WITH_TWO_TYPOS else 2
            typos = process.extract(
                term, self._terms, scorer=distance.OSA.distance, score_cutoff=most_edits, limit=_MOST_NEAR_TERMS
            )
            for other, edits, _ in typos:
                yield other, _TYPO / edits


def _prior(item: SearchItem) -> float:
    letters = len(item.fields[SearchField.NAME]) + len(item.fields.get(SearchField.TITLE, ""))
    return item.boost * _KEPT_PER_LETTER**letters


def _best_first(scores: dict[int, float]) -> list[int]:
    return sorted(sorted(scores), key=scores.__getitem__, reverse=True)


def _in_order(fields: set[SearchField]) -> tuple[SearchField, ...]:
    return tuple(field for field in SearchField if field in fields)


def _vendor_prefix(names: Sequence[list[str]]) -> str | None:
    """Gives the short word that most names begin with, such as the V of `VBtn` or the Gl of `GlAlert`."""
    beginnings = Counter(name[0] for name in names if len(name) > 1 and len(name[0]) <= _LONGEST_VENDOR_PREFIX)
    for word, count in beginnings.most_common(1):
        if count >= max(_FEWEST_PREFIXED_NAMES, len(names) / 3):
            return word
    return None


def _bare_name(name: list[str], vendor_prefix: str | None) -> list[str]:
    if len(name) > 1 and name[0] == vendor_prefix:
        name = name[1:]
    if len(name) > 1 and name[-1] in _NAME_ENDINGS:
        name = name[:-1]
    return name
