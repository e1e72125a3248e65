"""Compares the usage index with the tags that TypeScript's checker resolves."""

import json
from pathlib import Path

from storyd.analysis.usage.model import Form
from storyd.services.code.index import usage_index
from storyd.services.code.subjects import own_subjects
from storyd.workspace.settings import shown_path
from support.apps import app_packages
from support.packages import run_tool


def _indexed_tags(snapshot):
    found = {}
    for id, subject in own_subjects(snapshot).items():
        target = subject.entry.target
        if target.is_own_file and len(target.names) == 1:
            usages = usage_index(snapshot).by_component.get(id, ())
            tags = (item for item in usages if item.element.form is Form.TAG and item.element.component == id)
            # The compiler does not read MDX.
            in_scripts = (item for item in tags if not item.path.endswith(".mdx"))
            places = (f"{shown_path(snapshot, item.path)}:{item.position.line + 1}" for item in in_scripts)
            found[f"{target.file}#{target.names[0]}"] = sorted(places)
    return found


def both_references(project):
    """For each exported component, the places of its tags by the index and by the compiler."""
    ours = project.read(_indexed_tags)
    script, typescript = Path(__file__).with_suffix(".cjs"), app_packages("crew-app") / "typescript"
    theirs = json.loads(run_tool("node", script, typescript, project.root, *ours, cwd=project.root))
    return ours, {id: sorted(places) for id, places in theirs.items()}
