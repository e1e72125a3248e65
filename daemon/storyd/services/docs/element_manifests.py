"""Finds and reads a package's `custom-elements.json`."""

from typing import TYPE_CHECKING

import orjson

from storyd.workspace import disk
from storyd.workspace.packages import package_at
from storyd.workspace.snapshot import Snapshot, query

if TYPE_CHECKING:
    from storyd.analysis.frameworks.elements_manifest import ElementsManifest

MANIFEST = "custom-elements.json"


def manifest_in(snapshot: Snapshot, folder: str) -> str | None:
    places = filter(None, (package_at(snapshot, folder).custom_elements, MANIFEST, f"dist/{MANIFEST}"))
    return next((path for place in places if disk.is_file(snapshot, path := disk.resolved(folder, place))), None)


@query
def read_manifest(snapshot: Snapshot, path: str) -> "ElementsManifest | None":
    """Gives None for a file that is not JSON, or is past the size limit."""
    # Only a project that has custom elements pays for this import.
    from storyd.analysis.frameworks.elements_manifest import index_manifest

    try:
        return index_manifest(orjson.loads(disk.bytes_or_empty(snapshot, path).removeprefix(b"\xef\xbb\xbf")))
    except orjson.JSONDecodeError:
        return None
