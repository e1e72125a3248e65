"""`navikt-live`: a real design system whose 405 stories draw in Storybook."""

import re

from support.packages import ORACLE, built_once, run_tool
from support.project import Project

BUTTON = "src/button/Button.tsx"


def navikt_live(destination):
    """A copy to edit, with one commit and packages of its own."""
    script = ORACLE / "make-drawable.sh"
    built = built_once("drawable", script.read_text(), lambda folder: run_tool("bash", script, folder, cwd=folder))
    return Project(built / "navikt-live").copy_to(destination)


def with_every_snapshot(project):
    """Most of its stories turn Chromatic's snapshots off, which would leave them out of a comparison."""
    for path in (project / "src").rglob("*.stories.tsx"):
        path.write_text(re.sub(r"(chromatic: \{\s*disable\w*): true", r"\1: false", path.read_text()))
    return project
