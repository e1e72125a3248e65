"""The docs service: this project's manifests, and those of the Storybooks that it composes."""

from collections.abc import Iterator

from storyd.analysis.diagnostics import Diagnostic
from storyd.services.docs.ahead import ReadAhead
from storyd.services.docs.catalog import group, storied_components
from storyd.services.docs.documents import listing
from storyd.services.docs.fetch import Fetcher
from storyd.services.docs.libraries.catalog import libraries
from storyd.services.docs.sources import LocalSource, Source, composed_refs
from storyd.services.index.config import storybook_config
from storyd.services.service import Service
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.workspace import Workspace


class DocsService(Service):
    id = "docs"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._fetcher = Fetcher()
        self.ahead = ReadAhead(workspace)

    def sources(self, snapshot: Snapshot) -> list[Source]:
        """The project's own Storybook first, if it has one."""
        if not composed_refs(snapshot):
            return [LocalSource(snapshot)]
        from storyd.services.docs.composed import ComposedSource

        composed = [ComposedSource(snapshot, ref, self._fetcher) for ref in composed_refs(snapshot)]
        has_own = storybook_config(snapshot).specifiers or libraries(snapshot)
        return [LocalSource(snapshot), *composed] if has_own else [*composed]

    def close(self) -> None:
        self.ahead.close()

    def state(self, snapshot: Snapshot) -> object:
        return listing(snapshot, True)

    def diagnostics(self, snapshot: Snapshot) -> Iterator[Diagnostic]:
        for component in storied_components(snapshot):
            found = group(snapshot, component.id)
            if component.shares_title and found is not None:
                span = next(entry.span for entry in found.stories if entry.path == component.path)
                yield Diagnostic(component.path, span, "title-shared", component.problems[0], "warning")

    def status(self, snapshot: Snapshot) -> dict[str, object]:
        refs = composed_refs(snapshot)
        return {"refs": [ref.id for ref in refs]} if refs else {}
