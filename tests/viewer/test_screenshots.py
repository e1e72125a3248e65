"""Screenshots, from a real browser and a real Storybook."""

import base64
import io
import signal
import socket

import psutil
import pytest
from PIL import Image

from support.mockups import node, spec
from support.project import wait_for_exit
from support.wire import McpPipe
from viewer.pages import result_of


def size_of(png):
    return Image.open(io.BytesIO(png), formats=["PNG"]).size


def red_pixel(png, top=40):
    return Image.open(io.BytesIO(png)).convert("RGB").getpixel((250, top)) == (255, 0, 0)


def test_screenshots_of_stories_and_pages(project, name, save, tmp_path):
    words = ("stories", "screenshot", "parts--moody", "--width", 300)
    shot = project.json(*words, "--globals", '{"mood": "cross", "nope": 1}', "-o", tmp_path / "a b/shot.png")
    png = (tmp_path / "a b/shot.png").read_bytes()
    assert (size_of(png), shot["consoleErrors"], red_pixel(png)) == ((300, 768), ["Grumble"], True)
    assert '"nope"' in shot["notes"][0]
    with open(project.json(*words)["path"], "rb") as file:
        assert not red_pixel(file.read())
    assert "boom" in project.json("stories", "screenshot", "parts--broken", exit_code=1)["error"]["message"]
    assert project.json("stories", "screenshot", "parts--mody", exit_code=1)["error"]["code"] == "story-unknown"

    save(spec(node("div", style={"height": 2000}), node("Bomb"), options={"width": 500}))
    with McpPipe(project) as agent:
        result = result_of(agent, "mockup_screenshot", mockup=name, globals={"mood": "cross"})
    png = base64.b64decode(result["content"][1]["data"])
    assert size_of(png)[0] == 500 and size_of(png)[1] > 2000 and red_pixel(png)
    assert [(item["code"], item["path"]) for item in result["structuredContent"]["warnings"]] == [
        ("draw-failed", "/pages/0/tree/1")
    ]
    art = node("sketch", html="<p>Low</p>", css="html { background: red }")
    save(spec(node("div", style={"height": 2000, "width": 3000}), art))
    shot = project.json("mockup", "screenshot", name, "--globals", '{"mood": "glad"}', "-o", tmp_path / "low.png")
    assert red_pixel((tmp_path / "low.png").read_bytes(), 2200)
    assert '"calm", "cross"' in shot["notes"][0] and "3024 pixels wide" in shot["notes"][1]
    save("{")
    assert project.json("mockup", "screenshot", name, exit_code=1)["errors"][0]["code"] == "json-syntax"


def test_several_at_once_with_a_height_and_a_whole_backdrop(project, tmp_path):
    story = """
        export default { title: 'Tall' };
        const Cover = () => <div style={{ position: 'fixed', inset: 0, background: 'red' }} />;
        export const Long = () => <><div style={{ height: 1500 }} /><Cover /></>;
        export const Growing = () => <><div style={{ height: '100vh', marginBottom: 900 }} /><hr /><Cover /></>;
        export const Short = Cover;
    """
    project.write({"src/Tall.stories.tsx": story})
    words = ("tall--long", "tall--growing", "tall--short", "--width", "[300, 400]", "--height", 500, "-o", tmp_path)
    shots = project.json("stories", "screenshot", *words)["screenshots"]
    assert [(shot["width"], shot["height"] // 100) for shot in shots] == [
        (width, hundreds) for hundreds in (15, 14, 5) for width in (300, 400)
    ]
    for shot in shots:
        assert red_pixel((tmp_path / f"{shot['storyId']}-{shot['width']}.png").read_bytes(), shot["height"] - 1)


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_hung_browser_is_replaced(project, fault):
    project.text("mockup", "screenshot", "warm")
    first = psutil.Process(project.status()["browser"]["pid"])
    first.send_signal(fault)
    assert project.json("mockup", "screenshot", "warm")["consoleErrors"] == []
    wait_for_exit(first)


def test_a_browser_that_is_killed_in_mid_call_is_named(project):
    with socket.create_server(("127.0.0.1", 0)) as doorbell, McpPipe(project) as agent:
        ring = f"fetch('http://127.0.0.1:{doorbell.getsockname()[1]}/')"
        story = f"export default {{ title: 'Slow' }};\nexport const A = {{ render: () => <hr />, play: () => {ring} }};"
        project.write({"src/Slow.stories.tsx": story})
        agent.send(
            id=2, method="tools/call", params={"name": "stories-screenshot", "arguments": {"storyId": "slow--a"}}
        )
        doorbell.settimeout(120)
        with doorbell.accept()[0]:
            psutil.Process(project.status()["browser"]["pid"]).kill()
            assert "[browser-failed]" in agent.reply()["result"]["content"][0]["text"]
    assert project.json("mockup", "screenshot", "warm")["ok"]


def test_a_screenshot_with_no_daemon_uses_the_running_storybook_and_leaves_it_running(project, tmp_path):
    words = ("stories", "screenshot", "parts--counter", "-o")
    project.text(*words, tmp_path / "attached.png")
    storybook = project.status()["storybook"]
    project.text(*words, tmp_path / "alone.png", "--no-attach")
    assert size_of((tmp_path / "alone.png").read_bytes()) == size_of((tmp_path / "attached.png").read_bytes())
    assert project.status()["storybook"] == storybook


def test_a_screenshot_has_a_story_that_was_just_written(project):
    for word in ("One", "Two"):
        story = f"export default {{ title: 'Fresh' }};\nexport const {word} = {{ render: () => (console.error('{word}'), <hr />) }};"
        project.write({"src/Fresh.stories.tsx": story})
        assert project.json("stories", "screenshot", f"fresh--{word.lower()}")["consoleErrors"] == [word]


def test_a_story_file_that_does_not_load_costs_no_component(project, name, save):
    story = "import './nope';\nimport { Fine } from './Fine';\nexport default { title: 'Fine', component: Fine };\nexport const A = {};"
    project.write(
        {"src/Fine.tsx": "export const Fine = () => (console.error('Drawn'), <hr />);", "src/Fine.stories.tsx": story}
    )
    save(spec(node("Fine")))
    try:
        assert "Drawn" in project.json("mockup", "screenshot", name, exit_code=1)["consoleErrors"]
    finally:
        project.replace("src/Fine.stories.tsx", "import './nope';", "")


def test_a_story_that_the_index_has_before_vite_does_is_drawn(make_project):
    main = """
        const behind = 'const importers = {}; export const importFn = async (path) => await importers[path]();';
        let isFirst = true;
        const lag = (request, response, next) => {
          if (!isFirst || !request.url.includes('storybook-stories.js')) return next();
          isFirst = false;
          response.setHeader('Content-Type', 'text/javascript').end(behind);
        };
        const plugin = { name: 'lag', configureServer: (server) => void server.middlewares.use(lag) };
        export default {
          framework: '@storybook/react-vite',
          stories: ['../src/*.stories.js'],
          viteFinal: (config) => ({ ...config, plugins: [plugin, ...config.plugins] }),
        };
    """
    story = "export default { title: 'New' }; export const Plain = () => 'New';"
    project = make_project({".storybook/main.js": main, "src/new.stories.js": story}, packages="copy")
    assert project.json("stories", "screenshot", "new--plain")["width"] == 1024
