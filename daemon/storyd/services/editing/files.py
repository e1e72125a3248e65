"""The files that an editor works on: the project on disk, and its own text of specs and annotations."""

import os
from collections.abc import Callable

from attrs import frozen

from storyd.analysis.diagnostics import Span
from storyd.analysis.editing.draft import Draft
from storyd.analysis.editing.finder import ShapeFinder
from storyd.analysis.editing.scanner import Extent
from storyd.analysis.settings import Settings
from storyd.services.mockup.blocks import catalog
from storyd.services.mockup.files import SPEC_FILE
from storyd.workspace import disk
from storyd.workspace.settings import DiagnosedError, settings
from storyd.workspace.snapshot import Snapshot, query


@frozen
class Spot:
    """A part of a file. An extent is in the text that the editor sees. A span is in the saved file."""

    path: str
    place: Extent | Span


@frozen
class EditorFiles:
    """The project's files as one editor has them. `unsaved` gives a file's text if the editor has it open."""

    snapshot: Snapshot
    unsaved: Callable[[str], Draft | None]

    def draft(self, path: str) -> Draft:
        return self.unsaved(path) or saved_draft(self.snapshot, path)

    def finder(self) -> ShapeFinder:
        return ShapeFinder(catalog(self.snapshot))


@query
def saved_draft(snapshot: Snapshot, path: str) -> Draft:
    return Draft(disk.text_or_empty(snapshot, path))


def _settings_or_defaults(snapshot: Snapshot) -> Settings:
    # While storyd.json is broken, a spec in the usual place should still have its syntax checked.
    try:
        return settings(snapshot)
    except DiagnosedError:
        return Settings()


def has_mockups(snapshot: Snapshot) -> bool:
    return _settings_or_defaults(snapshot).enables("mockup")


def has_code_tools(snapshot: Snapshot) -> bool:
    return _settings_or_defaults(snapshot).enables("code")


def is_spec(snapshot: Snapshot, path: str) -> bool:
    """Tells whether a real path, which need not exist yet, is that of a mockup's spec."""
    if os.path.basename(path) != SPEC_FILE or not has_mockups(snapshot):
        return False
    folder = disk.resolved(snapshot.root, _settings_or_defaults(snapshot).mockups_dir)
    return os.path.dirname(os.path.dirname(path)) == disk.real_path(snapshot, folder)


def mockup_name(spec_path: str) -> str:
    return os.path.basename(os.path.dirname(spec_path))
