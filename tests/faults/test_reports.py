"""Faults that users report of similar tools, where no other test has the input that triggers them."""

import json
import socket

import psutil
import pytest

from faults.trouble import ONE_STORY, props_of
from support.editor import editor_on
from support.packages import FULL
from support.project import story_file
from support.wire import McpPipe

MIB = 1024 * 1024


def components(count):
    files = {}
    for n in range(count):
        files[f"src/C{n}.tsx"] = f"export const C{n} = (p: {{ prop{n}: string }}) => null;"
        files[f"src/C{n}.stories.tsx"] = (
            f"import {{ C{n} }} from './C{n}'; export default {{ title: 'c{n}', component: C{n} }}; export const A = {{}};"
        )
    return files


def test_of_hundreds_of_components_only_the_one_asked_for_is_compiled(make_project):
    project = make_project(components(460))
    assert len(project.json("docs", "list")["manifests"]["componentManifest"]["components"]) == 460
    assert project.status()["compiler"]["runs"] == 0
    assert props_of(project, "c7") == {"prop7"}
    assert project.status()["compiler"]["runs"] == 1


def test_memory_levels_off_over_repeated_saves(make_project):
    project, saves = make_project(components(3)), 1000 if FULL else 40

    def memory_after_saves(first):
        for number in range(first, first + saves):
            project.write({"src/C0.tsx": f"export const C0 = (p: {{ edit{number}: string }}) => null;"})
            assert (props_of(project, "c0"), props_of(project, "c1")) == ({f"edit{number}"}, {"prop1"})
        status = project.status()
        return sum(psutil.Process(pid).memory_info().rss for pid in (status["pid"], status["compiler"]["pid"]))

    warmed_up = memory_after_saves(0)
    assert memory_after_saves(saves) - warmed_up < 100 * MIB


def test_an_exported_manifest_is_served_on_stdio_with_no_storybook(make_project, tmp_path):
    make_project(components(1)).text("manifests", "-o", tmp_path / "kit")
    with McpPipe(make_project({"storyd.json": {"refs": {"kit": {"url": str(tmp_path / "kit")}}}})) as agent:
        assert "prop0: string;" in agent.call_tool("docs-show", {"id": "c0"})


def test_a_union_behind_an_alias_shows_its_values(make_project):
    files = components(1) | {
        "src/C0.tsx": "type Size = 's' | 'm' | 'l';\nexport const C0 = (p: { size?: Size }) => null;"
    }
    line = next(line for line in make_project(files).text("docs", "show", "c0").splitlines() if "size?" in line)
    assert all(f'"{value}"' in line for value in "sml")


def test_a_factory_story_with_only_args_has_props_and_an_example(make_project):
    story = """
        import preview from '../.storybook/preview';
        import { C0 } from './C0';
        const meta = preview.meta({ title: 'c0', component: C0 });
        export const A = meta.story({ args: { prop0: 'x' } });
    """
    shown = make_project(components(1) | {"src/C0.stories.tsx": story}).text("docs", "show", "c0")
    assert "prop0: string;" in shown
    assert '<C0 prop0="x" />' in shown


def test_a_story_of_a_hook_with_a_named_render_function_is_no_error(make_project):
    story = """
        import { useCount } from './useCount';
        const Demo = () => <output>{useCount()}</output>;
        export default { title: 'Hooks/useCount' };
        export const Basic = { render: Demo };
    """
    project = make_project({"src/useCount.stories.tsx": story, "src/useCount.ts": "export const useCount = () => 1;"})
    shown = project.call("docs.show", id="hooks-usecount")
    assert shown["ok"] and "error" not in shown["data"]["entry"]["component"]
    assert "<output>{useCount()}</output>" in shown["markdown"]
    assert project.diagnostics() == []


def test_a_story_above_the_project_is_found_by_its_path(make_project):
    main = "export default { stories: ['../../../packages/*/*.stories.js'] };"
    files = {".storybook/main.js": main, "../../packages/kit/A.stories.js": story_file("A", "S")}
    project = make_project(files, name="apps/docs")
    with socket.create_server(("127.0.0.1", 0)) as server:
        project.write({"storyd.json": {"storybookUrl": f"http://127.0.0.1:{server.getsockname()[1]}"}})
        path = project / "../../packages/kit/A.stories.js"
        for spelling in (path, path.resolve()):
            story = {"absoluteStoryPath": str(spelling), "exportName": "S"}
            (row,) = project.call("stories.preview", stories=[story])["data"]["stories"]
            assert row["previewUrl"].endswith("/?path=/story/a--s")


def test_what_a_config_prints_reaches_no_clients_stdout(make_project):
    main = "console.log('Loading'); export default { stories: () => (console.error('{'), process.stdout.write('x'), ['../src']) };"
    project = make_project(ONE_STORY | {".storybook/main.js": main})
    for flags in ([], ["--no-attach"]):
        assert list(project.json("index", *flags)["entries"]) == ["a--s"]
    project.stop()
    with McpPipe(project) as agent:
        assert "- A (a)" in agent.call_tool("docs-list", {})


async def test_an_editor_is_told_which_config_found_no_stories_and_with_which_globs(make_project):
    project = make_project(
        ONE_STORY
        | {
            "storyd.json": {"configDir": "second"},
            "second/main.js": "export default { stories: ['../lib/*.stories.js'] };",
            ".storybook/main.js": "export default { stories: ['../src'] };",
        }
    )
    async with editor_on(project) as editor:
        (found,) = await editor.diagnostics("second/main.js", until=bool)
    assert (found.code, "lib/*.stories.js" in found.message) == ("no-stories", True)


@pytest.mark.parametrize(
    "message",
    [
        {"method": "tools/list"},
        {"jsonrpc": "1.0", "method": "tools/list"},
        {"jsonrpc": "2.0", "method": 5},
        {"jsonrpc": "2.0", "method": "tools/list", "params": 5},
        {"jsonrpc": "2.0", "method": "tools/list", "params": []},
    ],
    ids=["no version", "old version", "method", "params", "list"],
)
def test_a_malformed_mcp_request_on_stdio_gets_an_error_with_its_id(make_project, message):
    with McpPipe(make_project()) as agent:
        agent.send(json.dumps(message | {"id": 9}).encode())
        reply = agent.reply()
        assert (reply["id"], "error" in reply) == (9, True)
