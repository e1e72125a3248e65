"""`test run`, with the sample's real Vitest and Chromium."""

import json
import os
import shutil
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from changes.browser import chromium_path
from storyd_client.connection import request
from support.project import STORYD, wait_for_exit
from support.storybook import free_port

CARD = "src/components/Card/Card.stories.tsx"
DIALOG = "src/components/Dialog/Dialog.tsx"
ENDLESS = "export const Endless: Story = { play: () => new Promise(() => {}) };"


@pytest.fixture(scope="module")
def committed_acme(make_shared_project):
    os.environ["CHROMIUM_PATH"] = chromium_path()
    project = make_shared_project(sample=True, packages="copy")
    project.replace("vitest.config.ts", "6150", str(free_port()))
    project.replace("vitest.config.ts", "name: 'storybook',", "name: 'storybook', testTimeout: 600_000,")
    project.commit()
    return project


def outcomes(data):
    return {row["storyId"]: row["value"].partition(":")[2] for row in data["result"]["componentTestStatuses"]}


def add_story(project, source):
    project.write({CARD: (project / CARD).read_text() + source})


def test_every_story_runs_and_a_warning_does_not_fail(sample):
    data = sample.json("test", "run")
    assert not (sample / ".storybook/storybook.lock").exists()
    assert outcomes(data) == {id: "success" for id, entry in sample.entries().items() if entry["type"] == "story"}
    assert data["result"]["a11yCount"] == {"success": 17, "warning": 1, "error": 0}
    (report,) = data["result"]["a11yReports"]["feedback-alert--dismissible"]
    assert [violation["id"] for violation in report["violations"]] == ["button-name"]


def test_selectors_narrow_each_other(sample):
    by_path = {"absoluteStoryPath": str(sample / CARD), "exportName": "Basic"}
    assert set(outcomes(sample.json("test", "run", "--stories", json.dumps([by_path])))) == {"layout-card--basic"}
    data = sample.json("test", "run", "input.STORIES", "src/components/Card", "--stories", "forms-input--empty")
    assert set(outcomes(data)) == {"forms-input--empty", "forms-input--empty:accepts-typing"}
    assert data["selection"]["files"]["storyFileCount"] == 2
    only_test = "forms-input--empty:accepts-typing"
    assert set(outcomes(sample.json("test", "run", "--stories", only_test))) == {only_test}


def test_nothing_selected_passes_but_an_unmatched_argument_fails(sample):
    assert sample.json("test", "run", "--changed")["status"] == "no-stories"
    assert sample.json("test", "run", "--stories", "[]")["status"] == "no-stories"
    assert "No story file matches `nope`" in sample.text("test", "run", "nope", exit_code=1)
    text = sample.text("test", "run", "--stories", "layout-card--basic", "--stories", "layout-card--basik", exit_code=1)
    assert "Failed: 1 argument not used; 1 story passed." in text
    assert sample.json("test", "run", "--changed", "nope", exit_code=1)["error"]["code"] == "git-ref-unknown"


def test_a_warm_runner_sees_each_edit_at_once(sample):
    sample.json("test", "run", "Dialog")
    runner = sample.status()["vitest"]
    for _ in range(2):
        sample.replace(DIALOG, "onClose?.('confirm')", "onClose?.('cancel' )")
        text = sample.text("test", "run", "--changed", exit_code=1)
        assert "1 changed story: selected 1 story.\nFailed: 1 component test failed." in text
        assert "### overlays-dialog--open" in text
        assert "src/components/Dialog/Dialog.stories.tsx:10:" in text
        assert "node_modules" not in text
        sample.replace(DIALOG, "onClose?.('cancel' )", "onClose?.('confirm')")
        assert outcomes(sample.json("test", "run", "Dialog")) == {"overlays-dialog--open": "success"}
    assert sample.status()["vitest"] == runner


def test_a_warm_runner_sees_a_folder_that_is_moved_into_place(sample, tmp_path):
    folder = (sample / DIALOG).parent
    broken = shutil.copytree(folder, tmp_path / "broken") / "Dialog.tsx"
    broken.write_text(broken.read_text().replace("onClose?.('confirm')", "onClose?.('cancel')"))
    # The runner distrusts any file that was written in the last two seconds, which would hide the fault.
    while sample.json("test", "run", "Dialog")["result"]["startedAt"] / 1000 < broken.stat().st_ctime + 3:
        pass
    folder.rename(tmp_path / "working")
    broken.parent.rename(folder)
    assert outcomes(sample.json("test", "run", "Dialog", exit_code=1)) == {"overlays-dialog--open": "error"}


def test_a_deleted_module_fails_the_stories_that_need_it(sample):
    sample.json("test", "run", "Button")
    (sample / "src/lib/cx.ts").unlink()
    data = sample.json("test", "run", "--changed", exit_code=1)
    assert list(outcomes(data).values()) == ["error"] * 10
    assert all('resolve import "@/lib/cx"' in row["description"] for row in data["result"]["componentTestStatuses"])
    assert "@/lib/cx" in sample.text("test", "run", "Button", exit_code=1)
    sample.write({"src/lib/cx/index.ts": "export const cx = (...parts: unknown[]) => parts.join(' ');"})
    assert list(outcomes(sample.json("test", "run", "--changed")).values()) == ["success"] * 10


def test_new_files_and_odd_names_run_and_tags_are_heeded(sample):
    source = "export default { title: 'New', render: () => <p>Hi</p> };\n"
    source += "export const A = { name: 'Cost (in $) [é]' }, B = {}, C = { tags: ['!test'] };"
    sample.write({"src/a folder/New.stories.tsx": source})
    assert outcomes(sample.json("test", "run", "--stories", "new--a")) == {"new--a": "success"}
    data = sample.json("test", "run", "--changed")
    assert (set(outcomes(data)), data["result"]["skippedStoryIds"]) == ({"new--a", "new--b"}, ["new--c"])


def test_a_story_file_that_lost_its_stories_fails(sample):
    sample.replace(CARD, "export default", "const meta =")
    assert f"{CARD}:1:1: error" in sample.text("test", "run", "--changed", exit_code=1)


def test_accessibility_can_fail_a_run_or_be_left_out(sample):
    sample.replace(".storybook/preview.tsx", "'todo'", "'error'")
    text = sample.text("test", "run", "Alert", "--reporter", "verbose", exit_code=1)
    assert "## Passing Stories\n\n- feedback-alert--basic\n\n" in text
    assert "## Accessibility Violations\n\n### feedback-alert--dismissible\n\n- button-name (critical)" in text
    assert sample.json("test", "run", "Alert", "--no-a11y")["result"]["a11yStatuses"] == []


async def test_mcp_reports_progress_and_is_brief(sample):
    steps = []

    async def on_progress(progress, total, message):
        steps.append(message)

    async with sample.mcp() as agent:
        answer = await agent.call_tool("test-run", {"files": ["Card"]}, progress_callback=on_progress)
    assert answer.content[0].text.startswith("## Result")
    assert "Tested 2 of 2 stories" in steps


def test_runs_queue(sample):
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda name: sample.json("test", "run", name), ["Card", "Badge", "Avatar"]))
    assert [len(outcomes(data)) for data in answers] == [2, 2, 1]
    times = sorted((data["result"]["startedAt"], data["result"]["finishedAt"]) for data in answers)
    assert [moment for pair in times for moment in pair] == sorted(moment for pair in times for moment in pair)


def test_an_unhandled_error_fails(sample):
    add_story(sample, "export const Late: Story = { play: async () => { Promise.reject(new Error('Too late')); } };")
    assert "Too late" in sample.text("test", "run", "--changed", exit_code=1)


def endless_run(project, pool):
    """A run that has begun and will not end, and the runner's processes."""
    add_story(project, ENDLESS)
    begun = threading.Event()
    params = {"tool": "test.run", "input": {"files": ["Card"]}}
    run = pool.submit(request, project.runtime, "storyd/call", params, lambda text: "2 of 3" in text and begun.set())
    assert begun.wait(300)
    runner = psutil.Process(project.status()["vitest"]["pid"])
    return run, [runner, *runner.children(recursive=True)]


def test_a_crashed_runner_is_a_failure(sample):
    with ThreadPoolExecutor() as pool:
        run, (runner, *_) = endless_run(sample, pool)
        runner.kill()
        outcome = run.result()
    assert (outcome["ok"], outcome["data"]["status"]) == (False, "error")
    assert outcome["data"]["error"]["code"] == "runner-crashed"


def test_the_runner_and_its_browser_end_with_a_killed_daemon(sample):
    with ThreadPoolExecutor() as pool:
        _, family = endless_run(sample, pool)
        assert any("chrom" in process.name() for process in family)
        sample.kill_daemon()
        for process in family:
            wait_for_exit(process)


def test_a_cancelled_run_makes_way_for_the_next(sample):
    add_story(sample, ENDLESS)
    terminal, follower = os.openpty()
    # A test run that was started in the background ignores Ctrl+C, and would pass that on.
    options = {"stderr": follower, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([STORYD, "test", "run", "Card"], cwd=sample.root, **options) as command:
        shown = b""
        while b"Tested 2 of 3" not in shown:
            shown += os.read(terminal, 1000)
        command.send_signal(signal.SIGINT)
    assert set(outcomes(sample.json("test", "run", "Badge")).values()) == {"success"}


def test_a_run_times_out(sample):
    add_story(sample, ENDLESS)
    assert sample.json("test", "run", "--changed", "--timeout", "1", exit_code=1)["error"]["code"] == "timeout"


def test_a_broken_config_says_why(sample):
    sample.replace("vitest.config.ts", "export default", "throw new Error('No licence key');\nexport default")
    error = sample.json("test", "run", exit_code=1)["error"]
    assert (error["code"], "No licence key" in error["message"]) == ("runner-failed", True)


async def test_the_tool_is_listed_only_where_it_can_run(sample, make_project):
    bare = make_project()
    assert "npx storybook add @storybook/addon-vitest" in bare.run("test", "run").stderr
    for project, flags, is_listed in ((bare, [], False), (sample, ["--safe"], False), (sample, [], True)):
        async with project.mcp(*flags) as agent:
            assert ("test-run" in {tool.name for tool in (await agent.list_tools()).tools}) == is_listed


def showing(imports, value, expected):
    """A story that passes only while `value` is as expected."""
    return f"""
        import {{ expect }} from 'storybook/test';
        {imports}
        export default {{ title: 'Probe' }};
        export const Value = {{
          render: () => <h1 className="probe">Probe</h1>,
          play: ({{ canvas }}) => expect({value}).toBe('{expected}'),
        }};
    """


def test_a_warm_runner_sees_what_a_config_imports(sample):
    colour = "getComputedStyle(canvas.getByText('Probe')).color"
    sample.write(
        {
            "tokens.json": {"brand": "rgb(255, 0, 0)"},
            "postcss.config.js": """
                import tokens from './tokens.json' with { type: 'json' };
                const Declaration = (found) => void (found.value = found.value.replace('BRAND', tokens.brand));
                export default { plugins: [{ postcssPlugin: 'tokens', Declaration }] };
            """,
            "src/probe.css": ".probe { color: BRAND }",
            "src/Probe.stories.tsx": showing("import './probe.css';", colour, "rgb(255, 0, 0)"),
        }
    )
    assert outcomes(sample.json("test", "run", "Probe")) == {"probe--value": "success"}
    sample.replace("tokens.json", "255, 0, 0", "0, 0, 255")
    assert "rgb(0, 0, 255)" in sample.text("test", "run", "Probe", exit_code=1)


def test_a_warm_runner_sees_a_patch_that_is_edited_in_place(sample):
    def patch(value):
        header = "--- a/node_modules/patched/i.js\n+++ b/node_modules/patched/i.js\n"
        sample.write(
            {"patches/patched+1.patch": header + value, "node_modules/patched/i.js": f"exports.v = '{value}';"}
        )

    sample.write({"node_modules/patched/package.json": {"name": "patched", "version": "1.0.0", "main": "i.js"}})
    sample.write({"src/Probe.stories.tsx": showing("import { v } from 'patched';", "v", "one")})
    patch("one")
    assert outcomes(sample.json("test", "run", "Probe")) == {"probe--value": "success"}
    patch("two")
    assert "expected 'two' to be 'one'" in sample.text("test", "run", "Probe", exit_code=1)


def test_a_config_of_another_name_is_used_and_an_aggregate_error_gives_its_causes(sample):
    sample.git("mv", "vitest.config.ts", "vitest.storybook.config.ts")
    sample.write({"src/Bad.stories.tsx": "export default { title: `Bad` };\nexport const One = {};"})
    message = sample.json("test", "run", "Badge", exit_code=1)["error"]["message"]
    assert "Caused by: " in message
    assert "Bad.stories.tsx" in message
    (sample / "src/Bad.stories.tsx").unlink()
    assert set(outcomes(sample.json("test", "run", "Badge")).values()) == {"success"}
