"""Which props a link can set.

Storybook takes from a URL only the args that it has a type for. From version 11 its docgen runs on the server,
so the page has types only for what the story itself declares.
"""

import re

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.evaluation.data import lookup
from storyd.analysis.index.csf import CSF_FILE, find_meta
from storyd.analysis.index.model import Entry
from storyd.analysis.react.story_values import Fields, StoryValues
from storyd.services.index.config import static_main
from storyd.services.stories.conventions import conventions
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot


def undeclared_args(snapshot: Snapshot, entry: Entry, names: list[str]) -> list[str]:
    """Those of `names` that Storybook is sure to ignore in a link to the story."""
    if not names or entry.export_name is None or not CSF_FILE.search(entry.path):
        return []
    project = conventions(snapshot)
    if project.major < 11 or lookup(static_main(snapshot), "features", "docgenServer") not in (None, True):
        return []
    module = disk.module_at(snapshot, entry.path)
    values = StoryValues(module)
    try:
        owners = [values.fields(find_meta(module).literal), values.named(entry.export_name)]
    except SourceError:
        return []
    declared = set(re.findall(r"[\w-]+", disk.text_or_empty(snapshot, disk.resolved(snapshot.root, project.preview))))
    for owner in owners:
        if owner is None or not owner.is_complete:
            return []
        for listed in (values.fields(owner.members.get(key, Fields())) for key in ("args", "argTypes")):
            if listed is None or not listed.is_complete:
                return []
            declared.update(listed.members)
    return [name for name in names if name not in declared]
