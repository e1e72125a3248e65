"""Which props a link can set.

Storybook takes from a URL only the args that it has a type for. From version 11 its docgen runs on the server,
so the page has types only for what the story itself declares.
"""

import re

from storyd.analysis.evaluation.data import lookup
from storyd.analysis.index.model import Entry
from storyd.services.docs.scripts import story_args
from storyd.services.index.config import static_main
from storyd.services.stories.conventions import conventions
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot


def undeclared_args(snapshot: Snapshot, entry: Entry, names: list[str]) -> list[str]:
    """Those of `names` that Storybook is sure to ignore in a link to the story."""
    if not names:
        return []
    project = conventions(snapshot)
    if project.major < 11 or lookup(static_main(snapshot), "features", "docgenServer") not in (None, True):
        return []
    declared = story_args(snapshot, entry)
    if not declared.is_complete:
        return []
    in_preview = re.findall(r"[\w-]+", disk.text_or_empty(snapshot, disk.resolved(snapshot.root, project.preview)))
    return [name for name in names if name not in declared.names and name not in in_preview]
