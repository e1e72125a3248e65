"""Prints how many props agree with each framework's own tooling, beside Storybook 11.1.2's share.

PYTHONPATH=tests uv run python -m benchmarks.framework_shares [LIBRARY...]
It takes several minutes, most of them Storybook's, and so is no part of run.py.
"""

import re
import sys
import tempfile
from pathlib import Path

from benchmarks.bench_accuracy import storybooks_components
from benchmarks.harness import Table
from support.accuracy import shown_components
from support.api_cases import members
from support.environment import isolated
from support.framework_corpus import LIBRARIES, agreement, example_share, props_of, reference_props, with_storybook

_MEMBER = re.compile(r"""(readonly )?["']?([^"'?:\s]+)["']?(\?)?:.*?(?:// property: (\S+))?$""")


def storybooks_props(component):
    """Only its Markdown has them in one form for every framework."""
    headings = ("Models", "Props", "Inputs", "Attributes", "Properties")
    lines = [line for heading in headings for line in members(component.get("apiDescription", ""), heading)]
    return {found[4] or found[2]: not (found[3] or found[1]) for found in map(_MEMBER.match, lines) if found}


def compare(table, name, scratch):
    project, tool = with_storybook(name, scratch), LIBRARIES[name][1]
    try:
        ours = shown_components(project)
    finally:
        project.stop()
    truth, theirs = reference_props(tool, project, ours, scratch), storybooks_components(project, scratch)
    our_score = agreement(truth, {item["id"]: props_of(item) for item in ours})
    their_score = agreement(truth, {item["id"]: storybooks_props(item) for item in theirs})
    table.add_share(
        f"{name}: agree with {tool}, of {our_score.expected}", 100 * our_score.share, 100 * their_score.share
    )
    share, count = example_share(ours)
    table.add_share(f"{name}: stories with an example, of {count}", 100 * share, 100 * example_share(theirs)[0])


def main():
    table = Table()
    with isolated(), tempfile.TemporaryDirectory() as scratch:
        # With no manifest to read, Storybook needs over four minutes to list that library.
        for name in sys.argv[1:] or [name for name in LIBRARIES if name != "openbridge-sources"]:
            with table.attempt(name):
                compare(table, name, Path(scratch))


if __name__ == "__main__":
    main()
