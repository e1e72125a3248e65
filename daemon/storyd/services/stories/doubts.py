"""Changes that cannot be traced to a story, but cannot be ruled out either."""

import os
from collections.abc import Container, Iterator
from enum import StrEnum

from attrs import frozen

from storyd.analysis.graph.file_names import SOURCE_EXTENSIONS
from storyd.analysis.graph.model import Request
from storyd.analysis.index.model import Entry
from storyd.services.stories.build import read_build
from storyd.services.stories.graph import entries_by_file
from storyd.services.stories.inputs import InputKind
from storyd.services.stories.seeds import Effect, Seeds
from storyd.services.stories.spread import Mark, Seed, Trail
from storyd.workspace.snapshot import Snapshot


class DoubtReason(StrEnum):
    MAY_BE_READ = "may-be-read"
    AUTO_IMPORTS = "auto-imports"
    IGNORED = "ignored"
    NOT_CHECKED_OUT = "not-checked-out"
    UNRESOLVED_IMPORT = "unresolved-import"


@frozen
class Doubt:
    """A changed file that any story may depend on. With a `request`, it is a file whose import may lead to a change."""

    path: str
    reason: DoubtReason
    request: Request | None = None


class DoubtFinder:
    def __init__(self, snapshot: Snapshot, seeds: Seeds, effects: dict[str, Effect]) -> None:
        self._snapshot = snapshot
        self._spread = seeds.spread
        self._inputs = seeds.inputs
        self._entries = entries_by_file(snapshot)
        # What reaches every story leaves nothing in doubt, and nothing imports a story file unseen.
        self._effects = {
            path: effect
            for path, effect in effects.items()
            if not effect.is_cosmetic and not effect.config_chain and path not in self._entries
        }

    def doubts(self, unresolved: tuple[tuple[str, Request], ...]) -> Iterator[Doubt]:
        has_auto_imports = read_build(self._snapshot).auto_importer is not None
        related = [path for path in self._effects if not self._inputs.is_unrelated(path)]
        for path, effect in self._effects.items():
            if effect.input_kind is InputKind.POSSIBLE:
                yield Doubt(path, DoubtReason.MAY_BE_READ)
        if has_auto_imports:
            yield from (Doubt(path, DoubtReason.AUTO_IMPORTS) for path in related if path.endswith(SOURCE_EXTENSIONS))
        names = {os.path.basename(path) for path in self._effects}
        for importer, request in unresolved:
            if related or any(name in request.specifier for name in names):
                yield Doubt(importer, DoubtReason.UNRESOLVED_IMPORT, request)

    def stories_behind(self, doubts: list[Doubt]) -> list[Entry]:
        """Lists the stories that would be affected if each doubt came true."""
        seeds: list[Seed] = []
        for doubt in doubts:
            if doubt.reason is DoubtReason.NOT_CHECKED_OUT:
                # No story here can load a file that is not on the disk.
                continue
            if doubt.request is None:
                return self._stories()
            marks = list(self._spread.through(doubt.path, doubt.request)) or [Mark(doubt.path, "whole")]
            seeds += [(mark, Trail(doubt.path)) for mark in marks]
        if not seeds:
            return []
        if self._spread.config_chain(seeds):
            return self._stories()
        return self._stories(
            {entry.id for mark, _ in self._spread.marks(seeds) for entry in self._spread.entries(mark)}
        )

    def _stories(self, ids: Container[str] | None = None) -> list[Entry]:
        stories = {entry.id: entry for entries in self._entries.values() for entry in entries if entry.type == "story"}
        return [stories[id] for id in sorted(stories) if ids is None or id in ids]
