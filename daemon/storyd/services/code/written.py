"""What each file uses, as it is written."""

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.usage.model import FileUses
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, saved_query


def read_file(snapshot: Snapshot, path: str, words: frozenset[str] | None = None) -> FileUses:
    # A result from the cache needs none of the readers.
    from storyd.analysis.usage.reading import read_uses

    try:
        return read_uses(path, disk.read_text(snapshot, path) or "", words)
    except SourceError as error:
        return FileUses(problem=error.message)
    except RecursionError:
        return FileUses(problem="Its code is nested too deeply to be read.")


@saved_query
def written_uses(snapshot: Snapshot, path: str) -> FileUses:
    """Reads a file as it is saved. This depends on that file alone."""
    return read_file(snapshot, path)
