"""Small applications that are built from installed libraries. Their sources are in tests/apps."""

import json
from pathlib import Path

from support.packages import copy_packages, npm_packages

SOURCES = Path(__file__).parents[1] / "apps"
# Only crew-app (Mantine, Tailwind 4 and lucide) has stories, and a Storybook installed that can draw them.
APPS = ("crew-app", "mui-app", "chakra-app", "antd-app", "shadcn-app", "element-app")


def app_packages(name):
    """The node_modules folder with what the app's package.json pins. It is shared, so never edit it."""
    manifest = json.loads((SOURCES / name / "package.json").read_text())
    return npm_packages(name, manifest["dependencies"] | manifest["devDependencies"])


def make_app(make_project, name, *, packages="link"):
    """A copy of an app, made by the `make_project` or `make_shared_project` fixture.

    `packages` is "link", "copy" for tools that misbehave behind a link, or None for an app that is not installed.
    """
    source = SOURCES / name
    files = {path.relative_to(source).as_posix(): path.read_bytes() for path in source.rglob("*") if path.is_file()}
    project = make_project(files, packages=app_packages(name) if packages == "link" else False, name=name)
    if packages == "copy":
        copy_packages(app_packages(name), project / "node_modules")
    return project


def team_draft():
    """crew-app's TeamPage as it is written, with its stories' data and a page that renders it."""
    pages = SOURCES / "crew-app/src/pages"
    stories = (pages / "TeamPage.stories.tsx").read_text().splitlines()
    data = [line for line in stories if line.startswith(("const names", "const members"))]
    page = "export function Team() { return <TeamPage members={members} />; }"
    return "\n".join([(pages / "TeamPage.tsx").read_text(), *data, page, ""])
