"""Names the stories, pages and configs that are not UTF-8."""

from collections.abc import Iterable, Iterator

from storyd.analysis.diagnostics import Diagnostic, SourceError, Span
from storyd.workspace import disk
from storyd.workspace.bundler import bundler_settings
from storyd.workspace.file_lookup import config_file
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot, saved_query


def encoding_diagnostics(snapshot: Snapshot, indexed_files: Iterable[str]) -> Iterator[Diagnostic]:
    previews = (config_file(snapshot, config_dir(snapshot), stem) for stem in ("preview", "manager"))
    paths = {*indexed_files, *bundler_settings(snapshot).files, *filter(None, previews)}
    return filter(None, (_encoding_diagnostic(snapshot, path) for path in sorted(paths)))


@saved_query
def _encoding_diagnostic(snapshot: Snapshot, path: str) -> Diagnostic | None:
    """Gives an error if none of the file can be read, and a warning if only some characters are lost."""
    try:
        disk.read_text(snapshot, path)
    except SourceError as error:
        return error.diagnostic(path)
    try:
        disk.read_text(snapshot, path, strict=True)
    except SourceError as error:
        return Diagnostic(path, Span(), error.code, f"Some characters are lost. {error.message}", "warning")
    return None
