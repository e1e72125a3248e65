"""The project's settings and the folders that they name."""

from storyd.analysis.diagnostics import Diagnostic, SourceError
from storyd.analysis.settings import Settings, read_settings
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared import filepath
from storyd_shared.errors import StorydError
from storyd_shared.project import SETTINGS_FILE


class DiagnosedError(StorydError):
    """A problem in a file without which nothing can be answered."""

    def __init__(self, code: str, snapshot: Snapshot, diagnostics: tuple[Diagnostic, ...]) -> None:
        lines = (f"{item.place(shown_path(snapshot, item.path))}: {item.message}" for item in diagnostics)
        super().__init__(code, "\n".join(lines))
        self.diagnostics = diagnostics


@query
def settings(snapshot: Snapshot) -> Settings:
    """Broken settings are an error, not the defaults: those could point elsewhere, or grant more access."""
    path = f"{snapshot.root}/{SETTINGS_FILE}"
    try:
        text = disk.read_text(snapshot, path, strict=True)
        found = Settings() if text is None else read_settings(path, text)
    except SourceError as error:
        found = (error.diagnostic(path),)
    if isinstance(found, tuple):
        raise DiagnosedError("settings-invalid", snapshot, found)
    return found


def config_dir(snapshot: Snapshot) -> str:
    return snapshot.workspace.config_dir_override or disk.resolved(snapshot.root, settings(snapshot).config_dir)


def shown_path(snapshot: Snapshot, path: str) -> str:
    """A path as answers write it: from the project root."""
    if path.startswith(f"{snapshot.root}/"):
        return path[len(snapshot.root) + 1 :]
    return filepath.relpath(path, snapshot.root)


def below_root(snapshot: Snapshot, path: str) -> str:
    """The part of a path that says something about the file. What the project's own folder is called does not."""
    if path.startswith(f"{snapshot.root}/"):
        return path.removeprefix(snapshot.root)
    return path[len(filepath.shared_folder(snapshot.root, path)) :]
