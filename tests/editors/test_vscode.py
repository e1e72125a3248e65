"""The packaged extension in a real VS Code."""

import json
import re
from contextlib import ExitStack

import psutil
import pytest
from playwright.sync_api import expect

from editors.samples import INPUT, NOTES, SPEC, computed_main, notes
from editors.vscode import code_server, window_on
from support.project import MAIN, STORYD, Project, story_file, wait_for_exit


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with code_server(tmp_path_factory.mktemp("code")) as address:
        yield address


def test_a_mistake_is_marked_and_its_quick_fix_clears_it(address, acme):
    acme.write({"src/Many.tsx": "".join(f"export const Part{number} = () => <hr />;\n" for number in range(30))})
    with window_on(address, acme.root) as window:
        page = window.page
        expect(window.status).to_contain_text(re.compile(r"\d+ components"))
        window.open(SPEC)
        window.select("Button")
        page.keyboard.type("Buton")
        page.keyboard.press("Escape")
        expect(window.text).to_contain_text('"Buton"')
        expect(window.errors).to_have_count(1)

        window.quick_fix('Change to "Button"')
        expect(window.text).to_contain_text('"Button"')
        expect(window.errors).to_have_count(0)

        window.select("Button")
        page.keyboard.press("Delete")
        page.keyboard.press("Control+Space")
        page.locator(".suggest-widget .monaco-list-row", has_text="Avatar").first.click()
        expect(window.text).to_contain_text(
            re.compile(r'"Avatar",\s"options":\s\{\s"variant":\s"primary",\s"name":\s""')
        )


def test_a_renamed_prop_turns_the_spec_red_also_after_a_restart(address, acme):
    with window_on(address, acme.root) as window:
        expect(window.status).to_contain_text(re.compile(r"\d+ components"))
        window.open(INPUT)
        expect(window.page.locator(".codelens-decoration")).to_contain_text("1 mockup")
        window.select("label: string")
        window.page.keyboard.insert_text("caption: string")
        window.page.keyboard.press("Control+s")
        window.page.locator(".codelens-decoration a", has_text="1 mockup").click()
        expect(window.page.locator(".tab.active")).to_contain_text("spec.json")
        expect(window.errors).to_have_count(2)

        acme.kill_daemon()
        acme.replace(INPUT, "caption: string", "label: string")
        acme.replace(SPEC, '"Card"', '"Crad"')
        expect(window.errors).to_have_count(1)

        before = psutil.Process(acme.status()["pid"])
        window.command("storyd: Restart")
        wait_for_exit(before)
        acme.replace(SPEC, '"CardHeader"', '"CradHeader"')
        expect(window.errors).to_have_count(2)

        window.command("storyd: Show Log")
        expect(window.page.locator(".tab.active").first).to_contain_text(".log")


def test_several_storybooks_in_several_folders(address, acme, tmp_path):
    acme.write({NOTES: notes({"block": "submit"})})
    files = {"package.json": {}, ".storybook/main.js": MAIN}
    apps = {f"apps/{app}/{path}": content for app in ("blog", "shop") for path, content in files.items()}
    apps |= {f"apps/{app}/src/A.stories.js": story_file(f"Of/{app}", "One") for app in ("blog", "shop")}
    repo = Project(tmp_path / "repo").write(apps)
    workspace = tmp_path / "all.code-workspace"
    workspace.write_text(json.dumps({"folders": [{"path": str(acme.root)}, {"path": str(repo.root)}]}))
    with ExitStack() as stack:
        for app in ("blog", "shop"):
            stack.callback(Project(repo / "apps" / app).stop)
        window = stack.enter_context(window_on(address, workspace, viewport={"width": 1280, "height": 1200}))
        expect(window.status).to_contain_text("1 open note")
        window.status.click()
        for text in ("repo/apps/blog", "Of/blog", "Of/shop", "Actions/Button"):
            expect(window.row(text)).to_be_visible()

        window.command("storyd: New Mockup")
        window.page.locator(".quick-input-list .monaco-list-row", has_text="repo/apps/shop").click()
        expect(window.page.locator(".quick-input-title")).to_have_text("New mockup")
        window.page.keyboard.type("cart")
        window.page.keyboard.press("Enter")
        expect(window.text).to_contain_text('"cart"')
        assert json.loads((repo / "apps/shop/mockups/cart/spec.json").read_text())["title"] == "cart"

        # The tree reuses its rows as it redraws, so a click before that could land on another.
        expect(window.row("cart")).to_be_visible()
        window.row("Note 1").click()
        expect(window.text).to_contain_text(re.compile(r"Designer:\sNote\s1"))
        window.row("Note 1").get_by_role("button", name="Resolve Note").click()
        expect(window.row("Note 1")).to_have_count(0)
        expect(window.text).not_to_contain_text("Designer")
        assert json.loads((acme / NOTES).read_text())["annotations"][0]["status"] == "resolved"

        window.page.keyboard.press("Control+p")
        window.page.locator(".quick-input-box input").fill(">MCP: List Servers")
        window.page.locator(".quick-input-list .monaco-list-row", has_text="List Servers").first.click()
        expect(window.page.locator(".quick-input-list")).to_contain_text("storyd (repo/apps/blog)")


def test_a_missing_command_is_explained_and_found_once_it_is_set(address, acme):
    acme.write({".vscode/settings.json": {"storyd.path": "tools/storyd"}})
    with window_on(address, acme.root) as window:
        notice = window.page.locator(".notification-toast", has_text="The storyd command was not found")
        expect(notice).to_contain_text("uv tool install")
        (acme / "tools").mkdir()
        (acme / "tools/storyd").symlink_to(STORYD)
        notice.get_by_role("button", name="Try Again").click()
        expect(window.status).to_contain_text(re.compile(r"\d+ components"))


def test_an_untrusted_workspace_runs_no_code_until_it_is_trusted(acme, tmp_path):
    ran = acme / "ran.txt"
    acme.write({".storybook/main.ts": computed_main(ran), ".vscode/settings.json": {"storyd.path": STORYD}})
    with (
        code_server(tmp_path, {"security.workspace.trust.startupPrompt": "never"}, asks_for_trust=True) as address,
        window_on(address, acme.root) as window,
    ):
        expect(window.status).to_contain_text("0 components")
        assert not ran.exists()
        window.command("Workspaces: Manage Workspace Trust")
        window.page.get_by_role("button", name=re.compile(r"^Trust\b")).first.click()
        expect(window.status).to_contain_text(re.compile(r"[1-9]\d* components"))
        assert ran.exists()


def test_open_preview_leads_to_the_spec_being_edited(address, acme):
    with window_on(address, acme.root) as window:
        expect(window.status).to_contain_text(re.compile(r"\d+ components"))
        window.open(SPEC)
        window.page.evaluate("() => { window.open = (url) => { window.opened = url; return window; } }")
        window.page.get_by_role("button", name="Open Preview").click()
        opened = window.page.wait_for_function("window.opened").json_value()
    # code-server puts its own proxy in the place of a loopback address, and keeps only the port.
    assert acme.status()["url"].rpartition(":")[2] in opened
