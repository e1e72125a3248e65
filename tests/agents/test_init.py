"""`storyd init`."""

import json
import os
import shutil
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from storyd.analysis.json_insert import with_member
from storyd.analysis.json_text import parse_jsonc

CODEX = ".codex/config.toml"
FILES = {
    ".mcp.json": "mcpServers",
    ".cursor/mcp.json": "mcpServers",
    ".vscode/mcp.json": "servers",
    ".gemini/settings.json": "mcpServers",
    CODEX: "mcp_servers",
}
SERVER = {"type": "stdio", "command": "storyd", "args": ["mcp"]}


def statuses(answer):
    return [row["status"] for row in answer["files"]]


@pytest.mark.parametrize("folder", [".", ".."])
async def test_each_agent_gets_a_server_that_works(small, folder):
    assert '+    "storyd": {' in small.text("init", folder)
    assert not small.json("status")["running"]
    opened = (small / folder).resolve()
    for file, key in FILES.items():
        server = (tomllib if file == CODEX else json).loads((opened / file).read_text())[key]["storyd"]
        assert str(opened) not in json.dumps(server)
        words = [word.replace("${workspaceFolder}", str(opened)) for word in server["args"]]
        # An agent reads these settings from a folder below them too, and starts the server there.
        started = StdioServerParameters(command=server["command"], args=words, cwd=small / "src", env=dict(os.environ))
        async with Client(started) as agent:
            assert "actions-button" in (await agent.call_tool("docs-list", {})).content[0].text


def test_it_shows_first_if_asked_and_is_safe_to_repeat(small):
    small.commit()
    assert "would be created" in small.text("init", "--dry-run")
    assert small.git("status", "--porcelain") == ""
    assert statuses(small.json("init")) == ["created"] * len(FILES)
    assert small.git("status", "--porcelain", "-uall").split()[1::2] == sorted(FILES)
    small.replace(".mcp.json", '"mcp"', '"mcp", "--safe"')
    small.commit()
    assert statuses(small.json("init")) == ["unchanged"] * len(FILES)
    assert small.git("status", "--porcelain") == ""


def test_comments_tabs_line_ends_and_the_bom_are_kept(small):
    before = (
        '\ufeff// Серверы\n{\n\t"servers": {\n\t\t"a": { "url": "http://x//y" } // Ours.\n\t},\n\t"inputs": [],\n}\n'
    )
    entry = '\n\t\t"storyd": {\n\t\t\t"type": "stdio",\n\t\t\t"command": "storyd",\n\t\t\t"args": [\n\t\t\t\t"mcp"\n\t\t\t]\n\t\t}'
    after = before.replace(" // Ours.", f", // Ours.{entry}")
    small.write({".vscode/mcp.json": before.replace("\n", "\r\n").encode()})
    small.text("init")
    assert (small / ".vscode/mcp.json").read_bytes() == after.replace("\n", "\r\n").encode()


def test_codexs_settings_are_extended_or_else_left_alone(small):
    before = b'model = "m" # Ours.\r\n\r\n[mcp_servers.other]\r\ncommand = "x"'
    small.write({CODEX: before}).text("init")
    added = b'\r\n\r\n[mcp_servers.storyd]\r\ncommand = "storyd"\r\nargs = ["mcp"]\r\n'
    assert (small / CODEX).read_bytes() == before + added
    for content, cause in ((b"mcp_servers = { a = {} }", "written inline"), (b"[", "Invalid TOML")):
        assert cause in small.write({CODEX: content}).text("init", exit_code=1)
        assert (small / CODEX).read_bytes() == content


def test_a_linked_file_stays_a_link_and_keeps_its_mode(small):
    small.write({"shared.json": "{}"})
    (small / "shared.json").chmod(0o600)
    (small / ".mcp.json").symlink_to("shared.json")
    small.text("init")
    assert (small / ".mcp.json").is_symlink()
    assert (small / "shared.json").stat().st_mode & 0o777 == 0o600
    assert json.loads((small / "shared.json").read_text()) == {"mcpServers": {"storyd": SERVER}}


def test_no_link_leads_a_write_out_of_the_folder(small):
    small.write({"../elsewhere/mcp.json": "{}"})
    (small / ".cursor").symlink_to("../elsewhere")
    assert statuses(small.json("init", exit_code=1)) == ["created", "failed", *["created"] * 3]
    assert (small / "../elsewhere/mcp.json").read_text() == "{}"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{\n  "mcpServers": {', ".mcp.json:2:18: Invalid JSON"),
        (b'{"mcpServers": []}', ".mcp.json:1:16: `mcpServers` must be an object."),
        ("{}".encode("utf-16"), ".mcp.json is not UTF-8."),
    ],
)
def test_a_broken_file_is_named_and_left_alone(small, content, message):
    small.write({".mcp.json": content})
    assert message in small.text("init", exit_code=1)
    assert statuses(small.json("init", exit_code=1)) == ["failed", *["unchanged"] * 4]
    assert (small / ".mcp.json").read_bytes() == content


def test_it_passes_on_a_config_folder_and_warns_of_a_missing_command(small):
    shutil.copytree(small / ".storybook", small / "other config")
    result = small.run("init", "-c", "other config", env=os.environ | {"PATH": str(small.root)})
    assert "not on your PATH" in result.stderr
    server = json.loads((small / ".mcp.json").read_text())["mcpServers"]["storyd"]
    assert server["args"] == ["mcp", "-c", "other config"]


GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", ' // a, } "b\n', "/* { , */", "\n/* a\n b */\n"])
VALUES = st.sampled_from(['"a//b"', '"/*"', "1", "[1,]", "{}", "null"])


@st.composite
def objects(draw, depth=0):
    keys = draw(st.lists(st.sampled_from(["servers", "a", "é}"]), max_size=3))
    values = [draw(objects(1) if key == "servers" and not depth else VALUES) for key in keys]
    members = [f'{draw(GAPS)}"{key}"{draw(GAPS)}:{value}{draw(GAPS)}' for key, value in zip(keys, values, strict=True)]
    comma = "," if members and draw(st.booleans()) else ""
    return "{" + ",".join(members) + comma + draw(GAPS) + "}"


@given(GAPS, objects() | st.just(""), GAPS)
def test_an_insertion_adds_the_member_and_removes_nothing(before, body, after):
    old = before + body + after
    new = with_member(old, ("servers", "storyd"), SERVER)
    expected = parse_jsonc(old) if body else {}
    expected.setdefault("servers", {})["storyd"] = SERVER
    assert parse_jsonc(new) == expected
    remaining = iter(new)
    assert all(character in remaining for character in old if not character.isspace())
    assert with_member(new, ("servers", "storyd"), {}) == new
