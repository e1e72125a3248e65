"""Turns names, prose and questions into the terms that a search compares."""

import re
from collections.abc import Sequence
from functools import lru_cache

from attrs import frozen

_CASE_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WORD = re.compile(r"[^\W_]+")
# Scripts that put no spaces between words are indexed by character.
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f])")
_FILLER_TEXT = """
    a an the and or of to s t is are be been was were has have had it its this that these those their them they there
    i we you my our your me us can could should would will may do does how what which who so as than then some someone
    something thing things component components need needs want wants use used using let lets allow allows make please
    way like such e g just also but if whether about user users people person
    tell must
    for in on at by with from into when while"""
FILLER = frozenset(_FILLER_TEXT.split())
# What follows one of these says where or when a thing is wanted, as in "a hint when hovering over a button".
_CONTEXT_STARTS = frozenset({"in", "inside", "within", "on", "over", "under", "beside", "for", "when", "while", "with"})
_CONTEXT_WEIGHT = 0.6
# At the start of a sentence these say little, although `Show` and `Display` are also names of components.
_PLAIN_VERBS = frozenset({"show", "display", "render", "add", "create", "build", "put", "give", "get", "keep", "find"})
_PLAIN_VERB_WEIGHT = 0.2
_SHORTEST_SENTENCE = 4
# The stemmer gives these the stem of a word that means something else in an interface.
_UNSTEMMED = frozenset({"listing", "rating", "heading", "header", "container", "provider", "indicator"})
_AMERICAN = {"colour": "color", "centr": "center", "grey": "gray", "dialogu": "dialog", "favourit": "favorit"}
_MOST_QUESTION_WORDS = 32
_MOST_JOINED = 4


@frozen
class QuestionTerm:
    """The stem of one word of a question, or of several adjacent ones written together, as "check box" is.

    `positions` are the places of those words among the question's words that count.
    """

    stem: str
    positions: tuple[int, ...]
    is_joined: bool


@frozen
class Question:
    """`weights` has one entry for each word that counts. `whole` is the stem of all the words written together."""

    terms: tuple[QuestionTerm, ...]
    weights: tuple[float, ...]
    whole: str


def words(text: str) -> list[str]:
    """Splits at spaces, punctuation and changes of case, and drops the case."""
    return _WORD.findall(_UNSPACED.sub(r" \1 ", _CASE_BOUNDARY.sub(" ", text)).casefold())


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    # Only a search needs this import. A stemmer is cheap to make, and is not safe to share between threads.
    from Stemmer import Stemmer

    if word.removesuffix("s") in _UNSTEMMED:
        return word.removesuffix("s")
    found: str = Stemmer("english", 0).stemWord(word)
    return _AMERICAN.get(found, found)


def joined_stem(parts: Sequence[str]) -> str:
    return stem("".join(parts))


def read_question(text: str, filler: frozenset[str] = FILLER) -> Question:
    """Gives the terms of a question. The words of `filler` count only as parts of a name."""
    typed = words(text)[:_MOST_QUESTION_WORDS]
    has_only_filler = filler.issuperset(typed)
    positions: dict[int, int] = {}
    weights: list[float] = []
    weight = 1.0
    for place, word in enumerate(typed):
        if word in _CONTEXT_STARTS and weights:
            weight = _CONTEXT_WEIGHT
        if has_only_filler or word not in filler:
            positions[place] = len(weights)
            is_plain_verb = not weights and word in _PLAIN_VERBS and len(typed) >= _SHORTEST_SENTENCE
            weights.append(_PLAIN_VERB_WEIGHT if is_plain_verb else weight)

    terms = []
    for start in range(len(typed)):
        for end in range(start + 1, min(start + _MOST_JOINED, len(typed)) + 1):
            covered = tuple(positions[place] for place in range(start, end) if place in positions)
            if covered:
                terms.append(QuestionTerm(joined_stem(typed[start:end]), covered, is_joined=end - start > 1))
    return Question(tuple(terms), tuple(weights), joined_stem(typed))
