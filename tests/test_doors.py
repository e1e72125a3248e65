"""The same project through every interface."""

import json

import pytest
from lsprotocol import types

from support.editor import editor_on

SPEC = "mockups/sign-in/spec.json"


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_mcp_and_the_cli_give_the_same_answers(shared_acme, mode):
    async with shared_acme.mcp(mode=mode) as agent:
        for name, arguments, words in [
            ("docs-list", {"withStoryIds": True}, ["list", "--with-story-ids"]),
            ("docs-show", {"id": "actions-button"}, ["show", "actions-button"]),
            ("docs-show-story", {"storyId": "layout-card--basic"}, ["show-story", "layout-card--basic"]),
        ]:
            answer = await agent.call_tool(name, arguments)
            printed = shared_acme.text("docs", *words).replace("storyd docs show-story", "docs-show-story")
            assert answer.content[0].text + "\n" == printed
            as_json = await agent.call_tool(name, arguments | {"json": True})
            assert as_json.structured_content == json.loads(as_json.content[0].text) == shared_acme.json("docs", *words)


async def test_an_editor_an_agent_and_the_cli_share_one_daemon(acme):
    async with editor_on(acme) as editor, acme.mcp() as agent:
        misspelt = (acme / SPEC).read_text().replace('"type": "Button"', '"type": "Buton"')
        editor.open(SPEC, misspelt)
        (found,) = await editor.diagnostics(SPEC, until=bool)
        line = misspelt.split("\n")[found.range.start.line]
        assert line[found.range.start.character : found.range.end.character] == '"Buton"'
        assert (found.code, found.severity) == ("type-unknown", types.DiagnosticSeverity.Error)
        assert '"Button"' in found.message

        assert "loading?: boolean" in (await agent.call_tool("docs-show", {"id": "button"})).content[0].text
        assert acme.json("status")["clients"] == 2
        assert acme.json("check")["diagnostics"] == [], "unsaved text belongs to the editor alone"
