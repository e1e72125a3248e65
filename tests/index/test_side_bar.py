"""The side bar's components are kept between requests, and must still follow unsaved text."""

from support.project import story_file
from support.wire import Wire


def test_a_story_moves_with_unsaved_lines_above_it(make_project):
    text = story_file("Card", "Plain")
    project = make_project({"src/Card.stories.js": text, "src/Tag.stories.js": story_file("Tag", "Plain")})
    document = {"uri": (project / "src/Card.stories.js").as_uri(), "version": 1, "languageId": "javascript"}
    with Wire(project) as editor:

        def lines():
            components = editor.ask("storyd/overview")["result"]["components"]
            return [item["stories"][0]["location"]["range"]["start"]["line"] for item in components]

        editor.ask("initialize", {"processId": None, "rootUri": project.root.as_uri(), "capabilities": {}})
        assert lines() == [1, 1]
        editor.send(method="textDocument/didOpen", params={"textDocument": document | {"text": f"\n\n{text}"}})
        assert lines() == [3, 1]
        editor.send(method="textDocument/didClose", params={"textDocument": document})
        assert lines() == [1, 1]
        project.write({"src/Card.stories.js": f"// Saved.\n{text}"})
        assert lines() == [2, 1]
