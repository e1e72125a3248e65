"""Searching all of a project's icon sets, alone or beside its components."""

import tomllib
from functools import cache
from importlib.resources import files

import cattrs
from attrs import frozen

from storyd.analysis.icons.finding import IconIndex, IconVocabulary, Meaning, asks_for_icon, subject_of
from storyd.analysis.icons.model import FoundIcon, IconFamily, IconSet
from storyd.analysis.search.ranking import Hit, SearchField
from storyd.services.docs.icons.catalog import icon_sets, icons_named
from storyd.services.docs.icons.habits import use_count, used_entries, usual_member
from storyd.workspace.snapshot import Snapshot, query

# A question that does not ask for an icon gets only a few, after the components that fit it well.
_MOST_UNASKED = 3
_UNASKED_BOOST = 0.25
_UNASKED_SENTENCE_BOOST = 0.125
_MOST_WORDS_FOR_LOOSE_MATCH = 2
_LEAST_SCORE_OF_CLOSE_MATCH = 1.0
_OWN_BOOST = 1.1
_EXACT_SCORE = 4.0


@frozen
class IconHit:
    found: FoundIcon
    score: float
    matched: tuple[SearchField, ...]


@frozen
class IconHits:
    """The best hits, with scores that compare with those of components. `total` also counts the others."""

    best: tuple[IconHit, ...] = ()
    total: int = 0


@cache
def icon_vocabulary() -> IconVocabulary:
    meanings = tomllib.loads(files(__package__).joinpath("meanings.toml").read_text(encoding="utf-8"))
    return IconVocabulary(cattrs.structure(meanings, dict[str, Meaning]))


@query
def _index(snapshot: Snapshot, icon_set: IconSet) -> IconIndex:
    return IconIndex(icon_set.families, icon_vocabulary())


@query
def _index_of_used_entries(snapshot: Snapshot, icon_set: IconSet) -> IconIndex | None:
    """Gives an index of the entries that the project has chosen, such as `react-icons/lu`, if it has chosen."""
    entries = used_entries(snapshot, icon_set)
    families = (
        [family for family in icon_set.families if any(icon.source in entries for icon in family.members)]
        if entries
        else []
    )
    return IconIndex(families, icon_vocabulary()) if families else None


def search_icons(snapshot: Snapshot, question: str, limit: int, *, only_icons: bool) -> IconHits:
    subject = subject_of(question)
    sets = [icon_set for icon_set in icon_sets(snapshot) if icon_set.families]
    by_set = [(icon_set, _search_set(snapshot, icon_set, subject)) for icon_set in sets]
    hits = [
        _icon_hit(snapshot, icon_set, family, hit)
        for icon_set, found in by_set
        for family, hit in found[: max(limit, _MOST_UNASKED)]
    ]
    hits.sort(key=lambda hit: -hit.score)
    if named := _named_exactly(snapshot, question.strip(), hits):
        hits = [named, *(hit for hit in hits if hit.found.family is not named.found.family)]
    if only_icons or asks_for_icon(question):
        return IconHits(tuple(hits[:limit]), max(len(hits), sum(len(found) for _, found in by_set)))
    return _beside_components(hits, subject, limit)


def _beside_components(hits: list[IconHit], subject: str, limit: int) -> IconHits:
    boost = _UNASKED_BOOST
    if len(subject.split()) > _MOST_WORDS_FOR_LOOSE_MATCH:
        boost = _UNASKED_SENTENCE_BOOST
        hits = [hit for hit in hits if hit.score >= _LEAST_SCORE_OF_CLOSE_MATCH]
    few = tuple(IconHit(hit.found, hit.score * boost, hit.matched) for hit in hits[:_MOST_UNASKED])
    return IconHits(few[:limit], len(few))


def _search_set(snapshot: Snapshot, icon_set: IconSet, subject: str) -> list[tuple[IconFamily, Hit]]:
    """Looks beyond the entries that the project uses only if they have nothing close."""
    if used := _index_of_used_entries(snapshot, icon_set):
        hits = used.search(subject)
        if hits and hits[0][1].score >= _LEAST_SCORE_OF_CLOSE_MATCH:
            return hits
    return _index(snapshot, icon_set).search(subject)


def _icon_hit(snapshot: Snapshot, icon_set: IconSet, family: IconFamily, hit: Hit) -> IconHit:
    icon = usual_member(snapshot, family)
    return IconHit(FoundIcon(icon_set, family, icon), hit.score * (_OWN_BOOST if icon.is_own else 1), hit.matched)


def _named_exactly(snapshot: Snapshot, question: str, hits: list[IconHit]) -> IconHit | None:
    """A question such as `DeleteOutlined` or `FaTrash` asks for that very member of a family."""
    is_written_as_code = question.isidentifier() and not question[1:].islower()
    found = icons_named(snapshot, question) if is_written_as_code else []
    if not found:
        return None
    score = max([_EXACT_SCORE, *(hit.score for hit in hits)])
    return IconHit(max(found, key=lambda item: use_count(snapshot, item.icon)), score, (SearchField.NAME,))
