"""`docs search`: one ranking of components, docs pages, icons and tokens."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial

from attrs import Factory, define, evolve, frozen

from storyd.analysis.components.documents import ComponentDocs, DocsEntry, DocsPage
from storyd.analysis.components.to_json import JsonObject, to_json
from storyd.analysis.icons.finding import mentions_icon
from storyd.analysis.summary import one_line
from storyd.analysis.token_questions import asks_for_token
from storyd.analysis.wording import counted, first_few
from storyd.services.docs.libraries.catalog import libraries
from storyd.services.docs.library_search import with_wrappers
from storyd.services.docs.search import SearchResult
from storyd.services.docs.sources import LOCAL, Source
from storyd.toolsets.code.in_docs import usage_boost, usage_counter
from storyd.toolsets.declare import Context, Outcome
from storyd.toolsets.docs import markdown
from storyd.toolsets.docs.icon_sets import icon_sets_line
from storyd.toolsets.docs.icons import icon_results
from storyd.toolsets.docs.lookup import Lookup, tool_name
from storyd.toolsets.docs.search_input import Kind, SearchInput
from storyd.workspace.dependencies import direct_dependencies
from storyd.workspace.snapshot import Snapshot

# With a component that fits this well, icons and tokens are searched only if the question asks for them.
_GOOD_FIT = 0.7
# Icons and tokens that were not asked for follow the best entry, and the next few if those fit this well.
_FAIR_FIT = 0.35
_MOST_KEPT_AHEAD = 3
_ASKED_TOKEN_BOOST = 2.0
_UNASKED_TOKEN_BOOST = 0.4
_MOST_ASKED_TOKENS = 6
_MOST_UNASKED_TOKENS = 2
# Among other results, a token that answers only a part of the question is no help.
_LEAST_TOKEN_SCORE = 0.4
_MOST_NAMED = 8


@frozen
class _Row:
    score: float
    data: JsonObject
    line: str


@define
class _Found:
    """The best rows of each kind. `total` also counts the others."""

    rows: list[_Row] = Factory(list)
    total: int = 0
    problems: list[str] = Factory(list)


def _kind(entry: DocsEntry) -> Kind:
    return "doc" if isinstance(entry, DocsPage) else "component"


def _entry_row(lookup: Lookup, source: Source, result: SearchResult) -> _Row:
    entry = result.entry
    data: JsonObject = {"kind": _kind(entry)}
    if isinstance(entry, ComponentDocs):
        entry = with_wrappers(lookup.snapshot, entry) if source.id == LOCAL else entry
        data |= to_json(entry) | {"hasStories": entry.has_stories}
    else:
        data |= to_json(entry)
    data["matched"] = list(map(str, result.matched))
    line = one_line(markdown.entry_lines(entry))
    if lookup.is_composed:
        return _Row(result.score, data | {"storybookId": source.id}, f"{line} [in {source.id}]")
    return _Row(result.score, data, line)


def _add_entries(found: _Found, lookup: Lookup, given: SearchInput) -> None:
    # Counting reads the whole application, so it waits for the first hit.
    counter = cache(partial(usage_counter, lookup.snapshot))

    def uses(id: str) -> int:
        return 0 if given.kind == "doc" else counter()(id)

    hits = lookup.search(given.query, lambda id: usage_boost(uses(id)))
    hits = [hit for hit in hits if given.kind in (None, _kind(hit[1].entry))]
    found.rows += [_entry_row(lookup, source, result) for source, result in hits[: given.limit]]
    found.total += len(hits)


def _add_tokens(found: _Found, snapshot: Snapshot, given: SearchInput) -> None:
    # Imported here, so that the daemon starts without the readers of tokens.
    from storyd.services.tokens.search import search_tokens
    from storyd.toolsets.docs.token_answers import token_result

    hits, boost = search_tokens(snapshot, given.query), 1.0
    if given.kind is None:
        is_asked = asks_for_token(given.query)
        boost = _ASKED_TOKEN_BOOST if is_asked else _UNASKED_TOKEN_BOOST
        most = _MOST_ASKED_TOKENS if is_asked else _MOST_UNASKED_TOKENS
        hits = [hit for hit in hits[:most] if hit.score >= _LEAST_TOKEN_SCORE]
    for hit in hits[: given.limit]:
        data, line = token_result(snapshot, hit.token)
        found.rows.append(_Row(hit.score * boost, {"kind": "token", "id": hit.token.name, **data}, line))
    found.total += len(hits)


def _add_icons(found: _Found, snapshot: Snapshot, given: SearchInput) -> None:
    icons = icon_results(snapshot, given.query, given.limit, only_icons=given.kind == "icon")
    found.rows += [_Row(row.score, row.data, row.line) for row in icons.rows]
    found.total += icons.total
    found.problems += icons.problems


def _find(lookup: Lookup, given: SearchInput) -> _Found:
    found = _Found()
    if given.kind not in ("icon", "token"):
        _add_entries(found, lookup, given)
    if not lookup.has_local:
        return found
    has_good_fit = any(row.score >= _GOOD_FIT for row in found.rows)
    fair = [row.score for row in found.rows[:_MOST_KEPT_AHEAD] if row.score >= _FAIR_FIT]
    ceiling = min(fair or [row.score for row in found.rows[:1]], default=math.inf)
    for kind, is_asked, add in (("icon", mentions_icon, _add_icons), ("token", asks_for_token, _add_tokens)):
        if given.kind == kind or (given.kind is None and is_asked(given.query)):
            add(found, lookup.snapshot, given)
        elif given.kind is None and not has_good_fit:
            start = len(found.rows)
            add(found, lookup.snapshot, given)
            found.rows[start:] = [_held_back(row, ceiling, given.query) for row in found.rows[start:]]
    return found


def _held_back(row: _Row, ceiling: float, query: str) -> _Row:
    """Lowers a row's score, unless the question is its very name, as with `Trash2`."""
    return row if row.data.get("name") == query.strip() else evolve(row, score=min(row.score, ceiling))


def _searched_entries(source: Source, kind: Kind | None) -> Iterator[str]:
    counts = Counter(map(_kind, source.searchable().rows))
    owner = "the project" if source.id == LOCAL else source.id
    if kind in (None, "component"):
        yield f"{counted(counts['component'], 'component')} of {owner}"
    if kind == "doc" or (kind is None and counts["doc"]):
        yield f"{counted(counts['doc'], 'docs page')} of {owner}"


def _searched_beside_entries(snapshot: Snapshot, kind: Kind | None) -> Iterator[str]:
    if kind in (None, "component") and (names := [item.name for item in libraries(snapshot)]):
        yield f"the components of {first_few(names, _MOST_NAMED)}"
    if kind in (None, "icon"):
        sets = [str(icon_set["name"]) for icon_set in icon_sets_line(snapshot)[0]]
        yield f"the icons of {first_few(sets, _MOST_NAMED)}" if sets else "0 icons"
    if kind in (None, "token"):
        from storyd.services.tokens.service import token_catalog

        yield counted(len(token_catalog(snapshot).tokens), "token")


def _searched(lookup: Lookup, kind: Kind | None) -> list[str]:
    """Says what a search went through."""
    sources = [
        source for source in lookup.scope if source.id not in lookup.unreadable and kind not in ("icon", "token")
    ]
    found = [text for source in sources for text in _searched_entries(source, kind)]
    return [*found, *_searched_beside_entries(lookup.snapshot, kind)] if lookup.has_local else found


def _miss(lookup: Lookup, given: SearchInput) -> tuple[JsonObject, list[str]]:
    searched = _searched(lookup, given.kind)
    fields: JsonObject = {"searched": searched}
    lines = [f'Nothing matches "{given.query}". Try other words, or {tool_name(lookup.ctx, "list")}.']
    if searched:
        lines += ["", f"Searched: {'; '.join(searched)}."]
    dependencies = direct_dependencies(lookup.snapshot) if lookup.has_local else ()
    if missing := [item.name for item in dependencies if item.home is None and not item.is_dev_only]:
        fields["notInstalled"] = missing
        lines.append(f"Not searched, since they are not installed: {first_few(missing, _MOST_NAMED)}.")
    return fields, lines


def search_outcome(given: SearchInput, ctx: Context) -> Outcome:
    def read(snapshot: Snapshot) -> Outcome:
        lookup = Lookup.begin(snapshot, ctx, given.storybook_id)
        found = _find(lookup, given)
        rows = sorted(found.rows, key=lambda row: -row.score)[: given.limit]
        fields: JsonObject = {}
        if rows:
            lines = [f"# {len(rows)} of {found.total} matches, best first", "", *(row.line for row in rows)]
            if any(row.data["kind"] != "token" for row in rows):
                lines += ["", f"Read one with {tool_name(ctx, 'show')}."]
        else:
            fields, lines = _miss(lookup, given)
        gap_fields, gap_lines = lookup.gaps(reads_libraries=given.kind in (None, "component"))
        if partly := [source.id for source in lookup.scope if source.is_searched_in_part]:
            gap_fields["searchedInPart"] = partly
            gap_lines += ["", f"Props and story names were not searched in: {', '.join(partly)}."]
        if found.problems:
            gap_fields["iconProblems"] = found.problems
            gap_lines += ["", *found.problems]
        data = {"query": given.query, "results": [row.data for row in rows], "total": found.total}
        return Outcome(True, data | fields | gap_fields, "\n".join(lines + gap_lines), {"resultCount": len(rows)})

    return ctx.read(read)
