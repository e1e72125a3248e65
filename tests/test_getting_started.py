"""Follows docs/getting-started.md in the sample project, and compares each command's output with the page's."""

import re
import shlex
from pathlib import Path

from markdown_it import MarkdownIt

PAGE = Path(__file__).parents[1] / "docs/getting-started.md"


def as_pattern(shown):
    pieces = (re.escape(piece.strip()) for piece in shown.split("…"))
    return re.compile(".*".join(pieces), re.DOTALL)


def run_session(project, session):
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE)
    for command, shown in steps:
        program, *words = shlex.split(command)
        if program == "git":
            printed = project.git(*words)
        else:
            result = project.run(*words)
            printed = result.stdout + result.stderr
        assert as_pattern(shown).fullmatch(printed.strip()), f"$ {command}\n{printed}"
    return len(steps)


def test_the_walk_through_gives_the_output_that_it_shows(acme):
    acme.commit()
    commands_run = 0
    for block in MarkdownIt().parse(PAGE.read_text()):
        language, _, file = block.info.partition(" ")
        if language == "console":
            commands_run += run_session(acme, block.content)
        elif language == "tsx":
            acme.write({file: block.content})
        elif language == "diff":
            removed, added = block.content.splitlines()
            acme.replace(file, removed.removeprefix("-"), added.removeprefix("+"))
    assert commands_run == PAGE.read_text().count("\n$ ")
