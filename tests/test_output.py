"""The flags that every command takes must cost nobody a file, and hide no tool's input."""

import json
import os
import resource
import stat
import subprocess

import pytest

from storyd.adapters.flags import kebab_case
from storyd.analysis.settings import Settings
from storyd.toolsets.host import build_registry
from storyd_client.arguments import Arguments
from support.project import STORYD

WORK = "// an hour of my work\n"
TOOLS = {f"{toolset.id} {tool.name}": tool for toolset, tool in build_registry(Settings()).tools()}


def spec(*tree, title="T"):
    return {"version": 1, "title": title, "pages": [{"id": "home", "title": "Home", "tree": list(tree)}]}


@pytest.fixture(scope="module")
def project(shared_acme):
    return shared_acme.write(
        {
            "mockups/odd-key/spec.json": spec({"type": "Button", "x": 1}),
            "mockups/bad-type/spec.json": spec({"type": "Button", "options": {"size": "huge"}}),
            "mockups/long/spec.json": spec(*({"type": "Button", "children": [f"Go {n} " * 20]} for n in range(400))),
        }
    )


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "Page.tsx").write_text(WORK)
    return tmp_path / "Page.tsx"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("mockup export odd-key", "errors"),
        ("mockup export bad-type", "huge"),
        ("mockup export nope", "mockup-unknown"),
        ("docs show nope", "not found"),
        ("check", "odd-key"),
    ],
)
def test_a_failed_call_leaves_the_file_alone(project, mine, command, cause):
    result = project.run(*command.split(), "-o", mine)
    assert (result.returncode, result.stdout, mine.read_text()) == (1, "", WORK)
    assert cause in result.stderr
    assert project.json(*command.split(), "-o", mine, exit_code=1)
    assert mine.read_text() == WORK


def test_a_write_that_fails_half_way_leaves_the_file_alone(project, mine):
    project.status()
    result = project.run("index", "-o", mine, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)))
    assert "[write-failed]" in result.stderr
    assert (mine.read_text(), os.listdir(mine.parent)) == (WORK, [mine.name])


def test_a_write_keeps_the_mode_and_follows_a_link(project, mine):
    mine.chmod(0o640)
    (mine.parent / "link").symlink_to(mine)
    project.text("index", "-o", mine.parent / "link")
    assert (json.loads(mine.read_text())["v"], stat.S_IMODE(mine.stat().st_mode)) == (5, 0o640)
    assert project.text("index", "-o", "/dev/stdout") == mine.read_text()


def test_what_goes_to_a_file_is_not_cut(project, mine):
    project.text("mockup", "export", "long", "-o", mine)
    assert mine.stat().st_size > 40_000
    assert "Go 399" in mine.read_text()


@pytest.mark.parametrize(("stderr", "is_whole"), [(subprocess.DEVNULL, True), (subprocess.STDOUT, False)])
def test_redirected_output_is_not_cut_unless_it_is_a_log(project, mine, stderr, is_whole):
    with mine.open("w") as file:
        subprocess.run([STORYD, "mockup", "export", "long"], cwd=project.root, stdout=file, stderr=stderr, check=True)
    assert ("Go 399" in mine.read_text()) == is_whole
    assert len(project.text("mockup", "export", "long")) < 40_000


def test_a_redirected_answer_that_is_not_source_is_still_cut(project, mine):
    with mine.open("w") as file:
        command = [STORYD, "mockup", "read-spec", "long"]
        subprocess.run(command, cwd=project.root, stdout=file, stderr=subprocess.DEVNULL, check=True)
    assert len(mine.read_bytes()) < 40_000 < len(project.text("mockup", "read-spec", "long", "--json"))


@pytest.mark.parametrize("name", TOOLS)
def test_no_global_flag_hides_an_input(name):
    for key in TOOLS[name].schema["properties"]:
        assert key != "input"
        for words in ([f"--{key}", "1"], [f"--{kebab_case(key)}"], [f"--{kebab_case(key)}=1"], [f"--no-{key}"]):
            arguments = Arguments(["tools", *name.split(), *words])
            assert (arguments.words[3:], arguments.asks_for_version) == (words, False)


def test_version_is_a_tools_input_beside_a_tool_and_storyds_own_elsewhere(project):
    for title in "AB":
        project.text("mockup", "write-spec", "twice", "--spec", json.dumps(spec("Hello", title=title)))
    assert project.json("mockup", "read-spec", "twice", "--version", "1")["value"]["title"] == "A"
    assert "--version needs a value" in project.run("mockup", "restore", "twice", "--version").stderr
    project.text("mockup", "restore", "twice", "--version", "1")
    assert json.loads((project / "mockups/twice/spec.json").read_text())["title"] == "A"
    assert project.text("--version") == project.text("mcp", "--version") != ""
