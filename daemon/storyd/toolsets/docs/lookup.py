"""Finds what a caller named, across sources, and says what is near when it finds nothing."""

import json
import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from attrs import Factory, define, frozen

from storyd.analysis.components.documents import ComponentDocs, DocsEntry, DocsPage
from storyd.analysis.components.to_json import JsonObject, to_json
from storyd.analysis.index.ids import component_id
from storyd.analysis.suggest import closest, did_you_mean, letters_and_digits
from storyd.services.docs.fetch import SourceUnavailable
from storyd.services.docs.libraries.catalog import library_problems, names_library
from storyd.services.docs.service import DocsService
from storyd.services.docs.sources import LOCAL, Source
from storyd.services.index.service import story_index
from storyd.toolsets.declare import Context
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

if TYPE_CHECKING:
    from storyd.services.docs.search import Boost, SearchResult

T = TypeVar("T")

_MOST_SUGGESTIONS = 5
_MOST_PROBLEMS = 10


def tool_name(ctx: Context, tool: str) -> str:
    return ctx.spell("docs", tool)


@frozen
class Suggestion:
    """An entry that the caller may have meant. `storybook_id` is set if there are several sources."""

    id: str
    name: str
    storybook_id: str | None = None


def _title(entry: DocsEntry) -> str:
    return entry.title or entry.name if isinstance(entry, DocsPage) else entry.name


def _is_other_name(entry: DocsEntry, wanted: str) -> bool:
    """Whether a part is meant by the name that its file exports it under, or by one through more namespaces."""
    return wanted == entry.id.partition("#")[2] or ("." in entry.name and wanted.endswith(f".{entry.name}"))


def _named(entries: list[DocsEntry], wanted: str) -> list[DocsEntry]:
    """Picks the entries that a name means: by their id, or else by the end of their title."""
    name = letters_and_digits(wanted.rpartition("#")[2])
    if not name:
        return []
    if by_id := [entry for entry in entries if name == letters_and_digits(component_id(entry.id))]:
        return by_id
    by_name = [entry for entry in entries if name == letters_and_digits(_title(entry).rpartition("/")[2])]
    by_name = by_name or [entry for entry in entries if _is_other_name(entry, wanted)]
    return _preferred(by_name, name)


def _preferred(entries: list[DocsEntry], name: str) -> list[DocsEntry]:
    """Narrows down the entries of one name. A component comes before a docs page."""
    components: list[DocsEntry] = [entry for entry in entries if isinstance(entry, ComponentDocs)]
    components = components or entries
    # Several story files may be about one component; its own page is the one that is titled after it.
    own_pages = [entry for entry in components if letters_and_digits(component_id(entry.id)).endswith(name)]
    return own_pages if len(own_pages) == 1 else components


@define
class Lookup:
    """One request's sources. `unreadable` gathers those that failed it, by id."""

    snapshot: Snapshot
    ctx: Context
    sources: list[Source]
    chosen: Source
    is_explicit: bool
    unreadable: dict[str, str] = Factory(dict)
    ambiguous: list[Suggestion] = Factory(list)

    @classmethod
    def begin(cls, snapshot: Snapshot, ctx: Context, source_id: str | None) -> "Lookup":
        sources = ctx.service(DocsService).sources(snapshot)
        by_id = {source.id: source for source in sources}
        # Storybook lower-cases the ids of the sources in its config.
        matching = (source for source in sources if source_id is None or source.id.lower() == source_id.lower())
        chosen = next(matching, None)
        if chosen is None:
            hint = did_you_mean(closest(source_id or "", by_id))
            raise StorydError(
                "source-unknown", f'There is no source "{source_id}".{hint} There are: {", ".join(by_id)}.'
            )
        chosen.needed = source_id is not None or len(sources) == 1
        return cls(snapshot, ctx, sources, chosen, source_id is not None)

    @property
    def is_composed(self) -> bool:
        return [source.id for source in self.sources] != [LOCAL]

    @property
    def has_local(self) -> bool:
        """Whether the question is about this project, and not only about a Storybook that it composes."""
        return not self.is_explicit or self.chosen.id == LOCAL

    @property
    def scope(self) -> list[Source]:
        return [self.chosen] if self.is_explicit else self.sources

    def each(self, sources: list[Source], read: Callable[[Source], T]) -> list[tuple[Source, T]]:
        """Reads the sources side by side. One that fails is noted, unless the caller asked for that very one."""
        for source in sources:
            source.prefetch()
        results = []
        for source in sources:
            try:
                results.append((source, read(source)))
            except SourceUnavailable as error:
                if source.needed:
                    raise
                self.unreadable[source.id] = error.message
        return results

    def find(self, wanted: str, read: Callable[[Source, str], T | None]) -> tuple[Source, T] | None:
        """Looks by id, then by an unambiguous name; first in the chosen source, then in the only other that has it."""
        for sources in ([self.chosen], [source for source in self.sources if source is not self.chosen]):
            for attempt in (lambda source: read(source, wanted), lambda source: self._by_name(source, wanted, read)):
                hits = [(source, value) for source, value in self.each(sources, attempt) if value]
                if hits or self.ambiguous:
                    return hits[0] if len(hits) == 1 and not self.ambiguous else None
        return self._in_libraries(wanted, read)

    def _in_libraries(self, wanted: str, read: Callable[[Source, str], T | None]) -> tuple[Source, T] | None:
        for source in self.sources if "#" not in wanted else ():
            if value := self._only(source, source.installed_named(wanted), read):
                return source, value
        return None

    def _by_name(self, source: Source, wanted: str, read: Callable[[Source, str], T | None]) -> T | None:
        if source.id == LOCAL and "#" in wanted and names_library(self.snapshot, wanted):
            # The project's own component of that name is another one.
            return None
        matches = _named(source.listing(with_stories=False).entries, wanted)
        if not matches:
            rows = source.searchable().rows
            matches = _named([row for row in rows if isinstance(row, ComponentDocs) and not row.has_stories], wanted)
        return self._only(source, matches, read)

    def _only(self, source: Source, matches: list[DocsEntry], read: Callable[[Source, str], T | None]) -> T | None:
        if len(matches) > 1:
            self.ambiguous += [self._suggestion(source, entry) for entry in matches]
        return read(source, matches[0].id) if len(matches) == 1 else None

    def _suggestion(self, source: Source, entry: DocsEntry) -> Suggestion:
        return Suggestion(entry.id, _title(entry), source.id if self.is_composed else None)

    def search(self, words: str, boost: "Boost" = lambda _: 1) -> list[tuple[Source, "SearchResult"]]:
        found = self.each(self.scope, lambda source: source.search(words, boost))
        hits = [(source, result) for source, results in found for result in results]
        return sorted(hits, key=lambda hit: -hit[1].score)

    def suggestions(self, wanted: str) -> list[Suggestion]:
        if self.ambiguous:
            return self.ambiguous
        hits = self.search(component_id(wanted.rpartition("#")[2]))[:_MOST_SUGGESTIONS]
        return [self._suggestion(source, result.entry) for source, result in hits]

    def show_call(self, suggestion: Suggestion) -> str:
        given = {key: str(value) for key, value in to_json(suggestion).items() if key != "name"}
        if self.ctx.consumer != "cli":
            return f"{tool_name(self.ctx, 'show')} {json.dumps(given, separators=(',', ':'), ensure_ascii=False)}"
        return " ".join(
            [tool_name(self.ctx, "show"), *(f"--{key} {shlex.quote(value)}" for key, value in given.items())]
        )

    def gaps(self, *, reads_libraries: bool = True) -> tuple[JsonObject, list[str]]:
        """What an answer about the whole project may be missing, as JSON fields and as lines.

        One that does not read the libraries names only those that cannot be read at all.
        """
        fields, lines = self._index_gaps()
        if broken := self.has_local and library_problems(self.snapshot, reads_libraries):
            fields["libraryProblems"] = [to_json(problem) for problem in broken]
            shown = (f"- {problem.package}: {problem.message}" for problem in broken[:_MOST_PROBLEMS])
            lines += ["", "Libraries that could not be read whole (`libraries.exclude` in storyd.json leaves one out):"]
            lines += shown
        without_pages = (source for source in self.sources if source.docs_problem)
        unreadable = {source.id: f"Its docs pages are left out. {source.docs_problem}" for source in without_pages}
        if unreadable := unreadable | self.unreadable:
            fields["unreadableSources"] = [{"storybookId": id, "error": error} for id, error in unreadable.items()]
            lines += ["", "Sources that could not be read:", *(f"- {id}: {error}" for id, error in unreadable.items())]
        return fields, lines

    def _index_gaps(self) -> tuple[JsonObject, list[str]]:
        is_local = any(source.id == LOCAL for source in self.scope)
        found = story_index(self.snapshot).diagnostics if is_local else ()
        problems = [
            (item, shown_path(self.snapshot, item.path))
            for item in found
            if item.code != "duplicate-id" or item.severity == "error"
        ]
        fields: JsonObject = {}
        lines: list[str] = []
        if problems:
            fields["problems"] = [item.as_json(path) for item, path in problems]
            lines += [
                "",
                "Problems that may hide entries:",
                *(f"- {item.describe(path)}" for item, path in problems[:_MOST_PROBLEMS]),
            ]
        if len(problems) > _MOST_PROBLEMS:
            lines.append(f"- and {len(problems) - _MOST_PROBLEMS} more; `storyd check` lists them")
        return fields, lines

    def provenance(self, source: Source) -> tuple[JsonObject, str]:
        """Fields and a preface for an answer that is from another source than was asked, or not confirmed just now."""
        fields: JsonObject = {"storybookId": self.chosen.id} if self.is_composed else {}
        notes = []
        if source is not self.chosen:
            fields["resolvedStorybookId"] = source.id
            notes.append(f'> This is from the source "{source.id}"; "{self.chosen.id}" does not have it.\n\n')
        if source.age is not None:
            fields["ageSeconds"] = round(source.age)
            notes.append(f"> {age_note(source.age)}\n\n")
        return fields, "".join(notes)


def age_note(age: float) -> str:
    return f"The source is slow to answer, so this is its copy from {age:.0f} seconds ago."
