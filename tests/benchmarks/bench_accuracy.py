"""Shares of right props and of snippets that stand alone, beside Storybook 11.1.2's."""

import json

from storyd_client.demo import copy_sample
from support.accuracy import broken_snippets, score_props, shown_components, snippets_of, with_storybook, with_types
from support.packages import ORACLE, run_tool, sample_packages
from support.project import Project


def storybooks_components(project, scratch):
    output = scratch / f"{project.root.name}-answers"
    if not (project / ".git").exists():
        project.git("init", "-q")
    run_tool("node", ORACLE / "dump.mjs", project.root, output, cwd=project.root)
    entries = (json.loads(path.read_text())["entry"] for path in sorted(output.glob("show-*.json")))
    return [entry["component"] for entry in entries if entry["kind"] == "component"]


def standalone_share(project, components):
    snippets = snippets_of(components)
    return 100 * (1 - len(broken_snippets(project.root, snippets)) / len(snippets)), len(snippets)


def run(table, scratch):
    acme = Project(scratch / "acme-ui")
    copy_sample(acme.root)
    (acme / "node_modules").symlink_to(sample_packages())
    for name in ("acme-ui", "wise", "wp-ui", "wp-components", "navikt"):
        project = acme if name == "acme-ui" else with_types(name, scratch)
        try:
            components = shown_components(project)
            score = score_props(project, components, scratch)
        finally:
            project.stop()
        table.add_share(f"{name}: props found, of {score.expected}", 100 * score.found_share)
        table.add_share(f"{name}: `required` and closed unions right", 100 * score.right_share)
        ours, count = standalone_share(project, components)
        theirs = None
        if name in ("acme-ui", "wise", "wp-ui"):
            installed = acme if name == "acme-ui" else with_storybook(name, scratch / "storybook")
            theirs, _ = standalone_share(project, storybooks_components(installed, scratch))
        table.add_share(f"{name}: snippets with no undefined name, of {count}", ours, theirs)
