"""Ranked, typo-tolerant search over a few thousand short documents."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto

from attrs import frozen


class SearchField(StrEnum):
    NAME = auto()
    TITLE = auto()
    DESCRIPTION = auto()
    PROPS = auto()
    STORIES = auto()
    CONTENT = auto()


_WEIGHTS = {
    SearchField.NAME: 10.0,
    SearchField.TITLE: 4.0,
    SearchField.DESCRIPTION: 2.5,
    SearchField.PROPS: 2.0,
    SearchField.STORIES: 1.5,
    SearchField.CONTENT: 0.8,
}
_CASE_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WORD = re.compile(r"[^\W_]+")
# Scripts that put no spaces between words are indexed by character.
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f])")
_FILLER = frozenset({"a", "an", "the", "of", "for", "to", "in", "on", "with", "and", "or", "that", "component"})
_EXACT_NAME_BONUS = 12.0
_PREFIX, _TYPO = 0.6, 0.55
_MOST_QUERY_WORDS = 16
# Of two items that match equally well, the one with the shorter name comes first.
_PENALTY_PER_LETTER = 0.001

# A score, and the field that earned it.
_TermMatch = tuple[float, SearchField]


@frozen
class SearchItem:
    """The texts of one thing that can be found. `boost` breaks ties between kinds of thing."""

    fields: dict[SearchField, str]
    boost: float = 1.0


@frozen
class Hit:
    index: int
    score: float
    matched: tuple[SearchField, ...]


def words(text: str) -> list[str]:
    found = _WORD.findall(_UNSPACED.sub(r" \1 ", _CASE_BOUNDARY.sub(" ", text)).casefold())
    return [word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] != "s" else word for word in found]


class SearchIndex:
    def __init__(self, documents: Sequence[SearchItem]) -> None:
        self._documents = documents
        self._names = ["".join(words(document.fields[SearchField.NAME])) for document in documents]
        self._postings: dict[str, dict[int, SearchField]] = {}
        for index, document in enumerate(documents):
            # Weakest first, so that each word keeps its strongest field.
            for field in reversed(_WEIGHTS):
                for word in words(document.fields.get(field, "")):
                    self._postings.setdefault(word, {})[index] = field
            self._postings.setdefault(self._names[index], {})[index] = SearchField.NAME
        self._vocabulary = sorted(self._postings)

    def search(self, query: str) -> list[Hit]:
        typed = words(query)[:_MOST_QUERY_WORDS]
        terms = list(dict.fromkeys([word for word in typed if word not in _FILLER] or typed))
        matches = self._term_matches(terms)
        whole_names = dict(self._near("".join(typed))) if typed else {}
        for word in whole_names:
            for index in self._postings[word]:
                if self._names[index] == word:
                    matches.setdefault(index, {})
        hits = [
            self._hit(index, list(found.values()), len(terms), whole_names.get(self._names[index], 0))
            for index, found in matches.items()
        ]
        return sorted(hits, key=lambda hit: (-hit.score, hit.index))

    def _term_matches(self, terms: list[str]) -> dict[int, dict[str, _TermMatch]]:
        """Finds the best match of each term, in each item that has one."""
        found: dict[int, dict[str, _TermMatch]] = {}
        for term in terms:
            for word, closeness in self._near(term):
                rarity = 1 + math.log(len(self._documents) / len(self._postings[word])) / 4
                for index, field in self._postings[word].items():
                    best, match = found.setdefault(index, {}), (_WEIGHTS[field] * closeness * rarity, field)
                    best[term] = max(best.get(term, match), match)
        return found

    def _hit(self, index: int, matches: list[_TermMatch], term_count: int, name_closeness: float) -> Hit:
        coverage = (len(matches) / term_count) ** 2
        score = sum(value for value, _ in matches) * coverage + _EXACT_NAME_BONUS * name_closeness
        score = score * self._documents[index].boost - len(self._names[index]) * _PENALTY_PER_LETTER
        fields = {field for _, field in matches} or {SearchField.NAME}
        return Hit(index, score, tuple(field for field in _WEIGHTS if field in fields))

    def _near(self, term: str) -> Iterator[tuple[str, float]]:
        from rapidfuzz import distance, process

        if len(term) >= 4:
            limit = 1 if len(term) < 8 else 2
            typos = process.extract(term, self._vocabulary, scorer=distance.OSA.distance, score_cutoff=limit, limit=12)
            # A word that the project really uses is seldom a typo for another.
            weight = _TYPO / 3 if term in self._postings else _TYPO
            yield from ((word, weight / edits) for word, edits, _ in typos if edits)
        start = bisect_left(self._vocabulary, term)
        for word in self._vocabulary[start : start + 40]:
            if word == term or (len(term) >= 3 and word.startswith(term)):
                yield word, 1.0 if word == term else _PREFIX * (0.5 + len(term) / len(word) / 2)
