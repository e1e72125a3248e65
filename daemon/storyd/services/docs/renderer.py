"""Which framework draws this project's stories."""

import importlib
import re
from typing import TYPE_CHECKING

from storyd.services.index.config import storybook_config
from storyd.workspace.snapshot import Snapshot, query

if TYPE_CHECKING:
    from storyd.services.docs.frameworks.reader import Reader

_OTHER_RENDERERS = re.compile(
    r"(?:^|[/-])(vue|svelte|angular|web-components|html|ember|server|qwik|marko|nuxt|analog|stencil)"
)
_BUILT_ON = {"nuxt": "vue", "analog": "angular", "stencil": "web-components"}
_READERS = {"vue": "vue", "svelte": "svelte", "web-components": "web_components", "angular": "angular"}


@query
def renderer(snapshot: Snapshot) -> str:
    """ "react", "vue", "svelte", "web-components", "angular", or the word for one whose components are not read."""
    found = _OTHER_RENDERERS.search((storybook_config(snapshot).framework or "").rpartition("node_modules/")[2])
    return _BUILT_ON.get(found[1], found[1]) if found else "react"


def framework_reader(snapshot: Snapshot) -> "Reader | None":
    """None for React, which has a path of its own. A reader is imported at its first use, so others pay nothing."""
    name = _READERS.get(renderer(snapshot))
    return importlib.import_module(f"storyd.services.docs.frameworks.{name}").READER if name else None
