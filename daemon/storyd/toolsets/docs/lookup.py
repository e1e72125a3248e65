"""Finds what a caller named, across sources, and says what is near when it finds nothing."""

import json
import shlex
from collections.abc import Callable
from typing import Any, TypeVar

from attrs import Factory, define

from storyd.analysis.index.ids import component_id
from storyd.analysis.suggest import closest, did_you_mean, letters_and_digits
from storyd.services.docs.fetch import SourceUnavailable
from storyd.services.docs.manifest import Manifest
from storyd.services.docs.service import DocsService
from storyd.services.docs.sources import LOCAL, Source
from storyd.services.index.service import story_index
from storyd.toolsets.declare import Context
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

T = TypeVar("T")

_MOST_SUGGESTIONS = 5
_MOST_PROBLEMS = 10


def tool_name(ctx: Context, tool: str) -> str:
    return ctx.spell("docs", tool)


@define
class Found:
    source: Source
    value: Manifest


@define
class Lookup:
    """One request's sources. `unreadable` gathers those that failed it, by id."""

    snapshot: Snapshot
    ctx: Context
    sources: list[Source]
    chosen: Source
    is_explicit: bool
    unreadable: dict[str, str] = Factory(dict)
    ambiguous: list[Manifest] = Factory(list)

    @classmethod
    def begin(cls, snapshot: Snapshot, ctx: Context, source_id: str | None) -> "Lookup":
        sources = ctx.service(DocsService).sources(snapshot)
        by_id = {source.id: source for source in sources}
        if source_id is not None and source_id not in by_id:
            hint = did_you_mean(closest(source_id, by_id))
            raise StorydError(
                "source-unknown", f'There is no source "{source_id}".{hint} There are: {", ".join(by_id)}.'
            )
        chosen = by_id[source_id] if source_id else sources[0]
        chosen.needed = source_id is not None or len(sources) == 1
        return cls(snapshot, ctx, sources, chosen, source_id is not None)

    @property
    def is_composed(self) -> bool:
        return [source.id for source in self.sources] != [LOCAL]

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

    def find(self, wanted: str, read: Callable[[Source, str], Manifest | None]) -> Found | None:
        """By id, then by an unambiguous name; first in the chosen source, then in the only other that has it."""
        for sources in ([self.chosen], [source for source in self.sources if source is not self.chosen]):
            for attempt in (lambda source: read(source, wanted), lambda source: self._by_name(source, wanted, read)):
                hits = [Found(source, value) for source, value in self.each(sources, attempt) if value]
                if hits or self.ambiguous:
                    return hits[0] if len(hits) == 1 and not self.ambiguous else None
        return None

    def _by_name(self, source: Source, wanted: str, read: Callable[[Source, str], Manifest | None]) -> Manifest | None:
        manifests = source.listing(with_stories=False)
        rows = [
            *manifests["componentManifest"]["components"].values(),
            *manifests.get("docsManifest", {}).get("docs", {}).values(),
        ]
        matches = self._named(rows, wanted)
        if not matches:
            matches = self._named([row for row in source.searchable().rows if row.get("hasStories") is False], wanted)
        if len(matches) > 1:
            self.ambiguous += [self.suggestion(source, row) for row in matches]
        return read(source, matches[0]["id"]) if len(matches) == 1 else None

    @staticmethod
    def _named(rows: list[Manifest], wanted: str) -> list[Manifest]:
        name = letters_and_digits(wanted.rpartition("#")[2])
        by_title = [row for row in rows if name == letters_and_digits(component_id(row["id"]))]
        by_name = [
            row
            for row in rows
            if name == letters_and_digits(row["title"].rpartition("/")[2] if "title" in row else row["name"])
        ]
        components = [row for row in by_name if "title" not in row] or by_name
        # Several story files may be about one component; its own page is the one that is titled after it.
        own_pages = [row for row in components if letters_and_digits(component_id(row["id"])).endswith(name)]
        return (by_title or (own_pages if len(own_pages) == 1 else components)) if name else []

    def suggestion(self, source: Source, row: Manifest) -> Manifest:
        scope = {"storybookId": source.id} if self.is_composed else {}
        return {"id": row["id"], "name": row.get("title") or row["name"], **scope}

    def search(self, words: str) -> list[tuple[Source, Manifest]]:
        found = self.each(self.scope, lambda source: source.searchable().find(words))
        ranked = sorted(
            ((score, source, row) for source, hits in found for score, row in hits), key=lambda hit: -hit[0]
        )
        return [(source, row) for _, source, row in ranked]

    def suggestions(self, wanted: str) -> list[Manifest]:
        return self.ambiguous or [
            self.suggestion(*hit) for hit in self.search(component_id(wanted))[:_MOST_SUGGESTIONS]
        ]

    def show_call(self, suggestion: Manifest) -> str:
        given = {key: suggestion[key] for key in ("id", "storybookId") if key in suggestion}
        if self.ctx.consumer != "cli":
            return f"{tool_name(self.ctx, 'show')} {json.dumps(given, separators=(',', ':'), ensure_ascii=False)}"
        return " ".join(
            [tool_name(self.ctx, "show"), *(f"--{key} {shlex.quote(value)}" for key, value in given.items())]
        )

    def gaps(self) -> tuple[dict[str, Any], list[str]]:
        """What an answer about the whole project may be missing, as JSON fields and as lines."""
        is_local = any(source.id == LOCAL for source in self.scope)
        found = story_index(self.snapshot).diagnostics if is_local else ()
        problems = [
            (item, shown_path(self.snapshot, item.path))
            for item in found
            if item.code != "duplicate-id" or item.severity == "error"
        ]
        fields: dict[str, Any] = {}
        lines: list[str] = []
        if problems:
            fields["problems"] = [item.as_json(path) for item, path in problems]
            lines += [
                "",
                "Problems that may hide entries:",
                *(f"- {item.describe(path)}" for item, path in problems[:_MOST_PROBLEMS]),
            ]
            lines += (
                [f"- and {len(problems) - _MOST_PROBLEMS} more; `storyd check` lists them"]
                if len(problems) > _MOST_PROBLEMS
                else []
            )
        if self.unreadable:
            fields["unreadableSources"] = [{"storybookId": id, "error": error} for id, error in self.unreadable.items()]
            lines += [
                "",
                "Sources that could not be read:",
                *(f"- {id}: {error}" for id, error in self.unreadable.items()),
            ]
        return fields, lines

    def provenance(self, found: Found) -> tuple[dict[str, Any], str]:
        """Fields and a preface for an answer that is from another source than was asked, or not confirmed just now."""
        fields: dict[str, Any] = {"storybookId": self.chosen.id} if self.is_composed else {}
        notes = []
        if found.source is not self.chosen:
            fields["resolvedStorybookId"] = found.source.id
            notes.append(f'> This is from the source "{found.source.id}"; "{self.chosen.id}" does not have it.\n\n')
        if found.source.age is not None:
            fields["ageSeconds"] = round(found.source.age)
            notes.append(f"> {age_note(found.source.age)}\n\n")
        return fields, "".join(notes)


def age_note(age: float) -> str:
    return f"The source is slow to answer, so this is its copy from {age:.0f} seconds ago."
