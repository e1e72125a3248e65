"""Finds the icons of one set by name, by meaning and by the set's own tags."""

import math
import re
from collections.abc import Mapping, Sequence

from attrs import Factory, frozen

from storyd.analysis.icons.folding import name_words
from storyd.analysis.icons.model import IconFamily
from storyd.analysis.search.patterns import Pattern, Vocabulary
from storyd.analysis.search.ranking import Hit, SearchField, SearchIndex, SearchItem
from storyd.analysis.search.words import FILLER

# Filler in a question about components, but not in `UserPlus`, `ZoomIn` or `Like`.
_MEANINGFUL = frozenset({"user", "users", "people", "person", "like", "in", "component", "components"})
_ICON_WORD = r"(?:icons?|glyphs?|pictograms?|symbols?|svgs?)"
_ANY_ICON_WORD = re.compile(rf"\b{_ICON_WORD}\b", re.I)
# "Delete icon" and "an icon for deleting" ask for one. "Icon button" and "a button with an icon" do not.
_DEPICTS = r"(?:use|means?|shows?|represents?|indicates?|looks?|stands?)"
_ASKS_FOR_ICON = re.compile(
    rf"\b{_ICON_WORD}(?:\W*$|\s+(?:for|of|meaning|showing)\b|\s+(?:to|that|which)\s+{_DEPICTS}\b)", re.I
)
_BESIDE = r"(?:with|without|and|has|only|in|on|over|around|beside|next to)"
_HAS_AN_ICON = re.compile(rf"\b(?:{_BESIDE}\s+(?:an?|the)|with|without)\s+(?:\w+\s+){{0,2}}{_ICON_WORD}\b", re.I)
_ASKING_WORDS = frozenset({"meaning", "means", "showing", "shows", "represents", "representing", "indicating"})
# `Delete` comes before `DeleteSweep` and `RestoreFromTrash`.
_BOOST_PER_FURTHER_WORD = 0.75
_NUMBERED_BOOST = 0.9
_KNOWN_NAME_BOOST = 0.9
_POPULARITY_EFFECT = 0.08
_ALIAS_BOOST = 0.9
_MISLEADING_BOOST = 0.3
_DEPRECATED_BOOST = 0.5


@frozen
class Meaning:
    """What icons of one meaning are called, and what they are used for. Each is a list with commas in it.

    In a set that has the icon named by a value of `misleading`, the icon named by its key shows something else.
    """

    names: str
    purposes: str = ""
    misleading: dict[str, str] = Factory(dict)


class IconVocabulary:
    def __init__(self, meanings: Mapping[str, Meaning]) -> None:
        patterns = {key: Pattern(meaning.names, meaning.purposes) for key, meaning in meanings.items()}
        self.patterns = Vocabulary(patterns, (FILLER - _MEANINGFUL) | _ASKING_WORDS)
        self.names = {name.strip() for meaning in meanings.values() for name in meaning.names.split(",")}
        self.misleading = {name: better for item in meanings.values() for name, better in item.misleading.items()}


def mentions_icon(question: str) -> bool:
    return bool(_ANY_ICON_WORD.search(question))


def asks_for_icon(question: str) -> bool:
    return bool(_ASKS_FOR_ICON.search(question)) and not _HAS_AN_ICON.search(question)


def subject_of(question: str) -> str:
    """Gives the words of a question that say what the icon shows, split as the names of icons are."""
    return _ANY_ICON_WORD.sub(" ", " ".join(name_words(question))).strip()


class IconIndex:
    def __init__(self, families: Sequence[IconFamily], vocabulary: IconVocabulary) -> None:
        self._families = families
        present = {family.subjects[0] for family in families}
        misleading = {name for name, better in vocabulary.misleading.items() if better in present}
        self._family_of: list[int] = []
        items = []
        for place, family in enumerate(families):
            for subject in family.subjects:
                boost = _boost(subject, family, vocabulary) * (_MISLEADING_BOOST if subject in misleading else 1)
                items.append(SearchItem({SearchField.NAME: subject, SearchField.DESCRIPTION: family.tags}, boost))
                self._family_of.append(place)
        self._index = SearchIndex(items, vocabulary.patterns)

    def search(self, subject: str) -> list[tuple[IconFamily, Hit]]:
        """Gives each family that fits, best first, with the hit of its best name."""
        best: dict[int, Hit] = {}
        for hit in self._index.search(subject):
            best.setdefault(self._family_of[hit.index], hit)
        return [(self._families[place], hit) for place, hit in best.items()]


def _boost(subject: str, family: IconFamily, vocabulary: IconVocabulary) -> float:
    boost = 1.0
    for word in subject.split()[1:]:
        boost *= _NUMBERED_BOOST if word.isdigit() else _BOOST_PER_FURTHER_WORD
    if subject in vocabulary.names:
        boost = max(boost, _KNOWN_NAME_BOOST)
    # What many of a package's entries have is the usual picture.
    entries = {icon.source for icon in family.members if icon.reference == icon.name and not icon.is_own}
    boost *= math.pow(max(1, len(entries)), _POPULARITY_EFFECT)
    if subject != family.subjects[0]:
        boost *= _ALIAS_BOOST
    if family.members[0].is_deprecated:
        boost *= _DEPRECATED_BOOST
    return boost
