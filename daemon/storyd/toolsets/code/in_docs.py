"""What the docs tools add from the usage index. Each reader is imported at its first use."""

import math
import os
from collections.abc import Callable

from storyd.analysis.components.to_json import JsonObject
from storyd.analysis.markdown import as_text, fenced
from storyd.analysis.wording import counted
from storyd.services.docs.documents import find_component
from storyd.workspace.settings import settings, shown_path
from storyd.workspace.snapshot import Snapshot, query

# Use only settles which of two close matches comes first: a hundred uses add a fifth to a score.
_BOOST_FOR_TENFOLD_USE = 0.1
_MOST_BOOST = 1.2


@query
def usage_section(snapshot: Snapshot, id: str) -> tuple[JsonObject, str]:
    """Gives the fields and the Markdown that `docs show` adds. Both are empty for what the app does not use."""
    entry = find_component(snapshot, id) if settings(snapshot).enables("code") else None
    if entry is None:
        return {}, ""
    from storyd.services.code.in_app import app_use
    from storyd.services.docs.libraries.wrappers import wrappers_by_id

    use = app_use(snapshot, entry)
    if not use.count:
        return {}, ""
    lines = ["", "", "## In the app", "", f"Used {counted(use.count, 'time')} in {counted(use.file_count, 'file')}."]
    sites = []
    # Code that goes around the project's wrapper is no example to follow.
    is_wrapped = entry.library_import is not None and entry.id in wrappers_by_id(snapshot)
    for site in () if is_wrapped else use.sites:
        file, line = shown_path(snapshot, site.path), site.position.line + 1
        sites.append({"file": file, "line": line, "column": site.position.column + 1, "code": site.code})
        lines += ["", f"{as_text(file)}:{line}", fenced(site.code, os.path.splitext(file)[1].lstrip("."))]
    return {"usage": {"count": use.count, "fileCount": use.file_count, "callSites": sites}}, "\n".join(lines)


def usage_counter(snapshot: Snapshot) -> Callable[[str], int]:
    """Gives a function from a component's id to a rough number of its uses in the app, which is fit only to rank by."""
    if not settings(snapshot).enables("code"):
        return lambda id: 0
    from storyd.services.code.popularity import rough_count

    return lambda id: rough_count(snapshot, id)


def usage_boost(count: int) -> float:
    return min(1 + _BOOST_FOR_TENFOLD_USE * math.log10(1 + count), _MOST_BOOST)
