"""A real VS Code with the packaged extension, driven through a browser."""

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
import threading
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect, sync_playwright

from editors.programs import installed, packaged_extension
from support.programs import chromium_path

PATIENCE_MS = 90_000

SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "extensions.autoCheckUpdates": False,
    "json.schemaDownload.enable": False,
    "npm.fetchOnlinePackageInfo": False,
    "typescript.disableAutomaticTypeAcquisition": True,
    "workbench.enableExperiments": False,
    "chat.mcp.autostart": "never",
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.colorTheme": "Default Dark Modern",
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    "git.enabled": False,
    # Every squiggle that a test sees is then storyd's.
    "json.validate.enable": False,
    "typescript.validate.enable": False,
}


class Window:
    def __init__(self, page):
        self.page = page
        self.errors = page.locator(".editor-instance .squiggly-error")
        self.text = page.locator(".editor-instance .view-lines").first
        self.status = page.locator(".statusbar-item", has_text="storyd")

    def pick(self, typed, shown):
        """Types into Quick Open, and takes the row that has `shown`."""
        self.page.keyboard.press("Control+p")
        self.page.locator(".quick-input-box input").fill(typed)
        self.page.locator(".quick-input-list .monaco-list-row", has_text=shown).first.click()

    def command(self, title):
        self.pick(f">{title}", title)

    def open(self, path):
        self.pick(path, os.path.basename(path))
        expect(self.page.locator(".tab.active")).to_contain_text(os.path.basename(path))
        expect(self.text).to_be_visible()

    def select(self, text):
        """Selects the first occurrence."""
        self.page.keyboard.press("Control+Home")
        self.page.keyboard.press("Control+f")
        self.page.locator(".find-widget.visible textarea").first.fill("")
        self.page.keyboard.insert_text(text)
        expect(self.page.locator(".find-widget .matchesCount")).to_contain_text("1 of")
        self.page.keyboard.press("Escape")

    def quick_fix(self, title):
        expect(self.page.locator(".lightBulbWidget, .codicon-gutter-lightbulb-auto-fix").first).to_be_visible()
        self.page.keyboard.press("Control+.")
        expect(self.page.locator(".action-widget .monaco-list-row.focused")).to_contain_text(title)
        self.page.keyboard.press("Enter")

    def row(self, text):
        """A row of storyd's tree."""
        return self.page.locator(".sidebar .monaco-list-row", has_text=text)


@contextlib.contextmanager
def code_server(home, settings=None, *, asks_for_trust=False):
    """Yields the server's address."""
    (home / "data/User").mkdir(parents=True)
    (home / "data/User/settings.json").write_text(json.dumps(SETTINGS | (settings or {})))
    (home / "config.yaml").write_text("auth: none\n")
    command = [installed("bin/code-server"), "--config", home / "config.yaml", "--user-data-dir", home / "data"]
    command += ["--extensions-dir", home / "extensions"]
    env = os.environ | {"EXTENSIONS_GALLERY": "{}", "PATH": f"{installed('bin')}{os.pathsep}{os.environ['PATH']}"}
    # Unless it was started from a command line, VS Code takes PATH from a login shell.
    env |= {"XDG_DATA_HOME": str(home), "XDG_CONFIG_HOME": str(home), "VSCODE_CLI": "1"}
    subprocess.run([*command, "--install-extension", packaged_extension()], env=env, check=True, capture_output=True)
    command += ["--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"]
    command += [] if asks_for_trust else ["--disable-workspace-trust"]
    server = subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    )
    try:
        address = next(found[1] for line in server.stdout if (found := re.search(r"listening on (http\S+)", line)))
        threading.Thread(target=server.stdout.read, daemon=True).start()
        yield address
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def _load_folders(page):
    """VS Code now and then misses a workspace file that it reads while it is still starting, and stays empty."""
    folder = page.locator(".explorer-folders-view .monaco-list-row").first
    for _ in range(6):
        with contextlib.suppress(AssertionError):
            return expect(folder).to_be_visible(timeout=20_000)
        page.reload()
    return expect(folder).to_be_visible()


@contextlib.contextmanager
def window_on(address, path, **page_options):
    """`path` is a folder or a .code-workspace file."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium_path()) as browser:
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 800}} | page_options)
        page.set_default_timeout(PATIENCE_MS)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(f"{address}?{urlencode({'folder' if path.is_dir() else 'workspace': path})}")
        expect(page.locator(".monaco-workbench .statusbar")).to_be_visible()
        try:
            if not path.is_dir():
                _load_folders(page)
            yield Window(page)
        except Exception as error:
            picture = Path(tempfile.mkdtemp()) / "failure.png"
            page.screenshot(path=picture)
            error.add_note(f"What the window showed: {picture}")
            raise
