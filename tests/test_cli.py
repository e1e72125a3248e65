"""The `storyd` command as people and scripts use it."""

import json
import os
import pty
import subprocess
import sys

import pytest

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.json_text import parse_json
from support.project import MAIN, STORYD, story_file


@pytest.mark.parametrize(
    "words",
    [
        ["tools", "docs", "show", "--id", "actions-button"],
        ["tools", "-p", "6006", "docs", "show", "--input", '{"id": "actions-button"}'],
        ["docs", "show", "--id=actions-button", "-c", ".storybook"],
        ["docs", "show", "Button"],
    ],
)
def test_storybooks_syntax_and_ours_agree(shared_acme, words):
    assert shared_acme.text(*words) == shared_acme.text("docs", "show", "actions-button")


def test_the_project_is_found_from_inside_and_with_cwd(shared_acme, tmp_path):
    expected, pid = shared_acme.text("docs", "list"), shared_acme.status()["pid"]
    inside = shared_acme / "src/components"
    assert shared_acme.run("docs", "list", cwd=inside).stdout == expected
    assert shared_acme.run("--cwd", inside, "docs", "list", cwd=tmp_path).stdout == expected
    assert json.loads(shared_acme.run("status", "--json", "-c", "../../.storybook", cwd=inside).stdout)["pid"] == pid
    assert "[project-missing]" in shared_acme.run("docs", "list", cwd=tmp_path).stderr


def test_a_second_config_folder_has_its_own_daemon(make_project):
    files = {"src/A.stories.js": story_file("A", "S"), "other/src/B.stories.js": story_file("B", "S")}
    project = make_project(files | {"other/config/main.js": MAIN})
    try:
        assert (
            project.json("index", "-c", "other/config")["entries"]["b--s"]["importPath"] == "./other/src/B.stories.js"
        )
        assert list(project.entries()) == ["a--s"]
    finally:
        project.run("stop", "-c", "other/config")


@pytest.mark.parametrize(
    ("words", "code", "hint"),
    [
        (["dcos", "list"], "tool-unknown", 'Did you mean "docs"?'),
        (["docs", "shw"], "tool-unknown", 'Did you mean "show"?'),
        (["docs", "list", "--with-story-id"], "usage", "Did you mean --with-story-ids?"),
        (["docs", "show"], "input-invalid", "id: Required."),
        (["docs", "show", "--id"], "usage", "--id needs a value."),
        (["docs", "show", "--input", "{oops"], "usage", "not valid JSON"),
        (["docs", "search", "x", "--limit", "0"], "input-invalid", "at least 1"),
        (["docs", "show-story", "--component-id", "x"], "input-invalid", "storyName"),
        (["status", "extra"], "usage", "did not expect"),
        (["manifests"], "usage", "output: Required."),
        (["index", "-o", "/dev/null/x"], "write-failed", "cannot be written"),
    ],
)
def test_errors_have_a_code_and_keep_stdout_clean(shared_acme, words, code, hint):
    plain = shared_acme.run(*words)
    assert (plain.returncode, plain.stdout) == (1, "")
    assert hint in plain.stderr
    assert shared_acme.json(*words, exit_code=1)["error"]["code"] == code


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ('{\n  "acess": "safe"\n}', "2:3", 'Did you mean "access"?'),
        ('{"toolsets": {"docs": 0}}', "1:15", "toolsets.docs: Expected boolean"),
        ('{"access": "safe",}', "1:18", "trailing comma"),
        ("{ // note\n}", "1:3", "comments"),
    ],
)
def test_broken_settings_are_named_and_never_read_as_defaults(make_project, text, place, cause):
    project = make_project({".storybook/main.js": MAIN, "storyd.json": text})
    assert cause in project.json("docs", "list", exit_code=1)["error"]["message"]
    assert project.text("check", exit_code=1).startswith(f"storyd.json:{place}: error: ")


def test_help_needs_no_project_and_no_daemon(tmp_path):
    def help_of(*words):
        return subprocess.run([STORYD, *words], cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    assert "docs show ID" in help_of() == help_of("--help")
    assert "show-story" in help_of("tools")
    assert "--with-story-ids" in help_of("docs", "list", "-h")
    assert all(
        f"Usage: storyd {command}" in help_of(command, "--help") for command in ("index", "check", "mcp", "demo")
    )


def test_index_writes_a_file(shared_acme, tmp_path):
    assert shared_acme.text("index", "-o", tmp_path / "new/index.json") == ""
    assert json.loads((tmp_path / "new/index.json").read_text()) == {"v": 5, "entries": shared_acme.entries()}


def test_a_closed_pipe_ends_quietly(shared_acme):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([STORYD, "index"], cwd=shared_acme.root, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


def test_progress_shows_on_a_terminal_only(acme):
    screen, terminal = pty.openpty()
    subprocess.run([STORYD, "docs", "show", "card"], cwd=acme.root, stdout=subprocess.DEVNULL, stderr=terminal)
    assert b"Reading the types of Card.tsx" in os.read(screen, 4096)
    assert acme.run("docs", "show", "button").stderr == ""


def test_a_warm_call_imports_only_the_standard_library(shared_acme):
    shared_acme.status()
    script = """
import sys
before = set(sys.modules)
from storyd_client.cli import main
sys.argv[1:] = ["docs", "list"]
main()
print(*{name.partition(".")[0] for name in set(sys.modules) - before}, file=sys.stderr)
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=shared_acme.root, capture_output=True, text=True)
    imported = set(result.stderr.split())
    assert imported - sys.stdlib_module_names == {"storyd_client", "storyd_shared"}
    assert not imported & {"asyncio", "typing", "argparse", "subprocess", "pathlib"}


@pytest.mark.parametrize("text", ["[NaN]", "[NaNx]", "[-Infinity]"])
def test_a_javascript_number_is_a_json_error(text):
    with pytest.raises(SourceError, match="not a JSON number"):
        parse_json(text)
