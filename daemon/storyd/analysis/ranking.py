"""Ranked, typo-tolerant search over a few thousand short documents."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from attrs import frozen

_WEIGHTS = {"name": 10.0, "title": 4.0, "description": 2.5, "props": 2.0, "stories": 1.5, "content": 0.8}
_CASE_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WORD = re.compile(r"[^\W_]+")
# Scripts that put no spaces between words are indexed by character.
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f])")
_FILLER = frozenset({"a", "an", "the", "of", "for", "to", "in", "on", "with", "and", "or", "that", "component"})
_EXACT_NAME_BONUS = 12.0
_PREFIX, _TYPO = 0.6, 0.55
_MOST_QUERY_WORDS = 16


@frozen
class Document:
    """`fields` are keyed as _WEIGHTS is. `boost` breaks ties between kinds of document."""

    fields: dict[str, str]
    boost: float = 1.0


@frozen
class Hit:
    index: int
    score: float
    matched: tuple[str, ...]


def words(text: str) -> list[str]:
    found = _WORD.findall(_UNSPACED.sub(r" \1 ", _CASE_BOUNDARY.sub(" ", text)).casefold())
    return [word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] != "s" else word for word in found]


class SearchIndex:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self._names = ["".join(words(document.fields["name"])) for document in documents]
        self._postings: dict[str, dict[int, str]] = {}
        for index, document in enumerate(documents):
            # Weakest first, so that each word keeps its strongest field.
            for field in reversed(_WEIGHTS):
                for word in words(document.fields.get(field, "")):
                    self._postings.setdefault(word, {})[index] = field
            self._postings.setdefault(self._names[index], {})[index] = "name"
        self._vocabulary = sorted(self._postings)

    def search(self, query: str) -> list[Hit]:
        typed = words(query)[:_MOST_QUERY_WORDS]
        terms = list(dict.fromkeys([word for word in typed if word not in _FILLER] or typed))
        found: dict[int, dict[str, tuple[float, str]]] = {}
        for term in terms:
            for word, closeness in self._near(term):
                rarity = 1 + math.log(len(self._documents) / len(self._postings[word])) / 4
                for index, field in self._postings[word].items():
                    best = found.setdefault(index, {})
                    best[term] = max(best.get(term, (0.0, "")), (_WEIGHTS[field] * closeness * rarity, field))
        whole = dict(self._near("".join(typed))) if typed else {}
        for word in whole:
            for index in self._postings[word]:
                if self._names[index] == word:
                    found.setdefault(index, {})
        hits = []
        for index, best in found.items():
            name = self._names[index]
            coverage = (len(best) / len(terms)) ** 2
            score = sum(value for value, _ in best.values()) * coverage + _EXACT_NAME_BONUS * whole.get(name, 0)
            fields = {field for _, field in best.values()} or {"name"}
            score = score * self._documents[index].boost - len(name) / 1000
            hits.append(Hit(index, score, tuple(field for field in _WEIGHTS if field in fields)))
        return sorted(hits, key=lambda hit: (-hit.score, hit.index))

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
