"""The browser and the editors that tests drive. Each is installed when a machine lacks it."""

import functools
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock
from playwright.sync_api import sync_playwright

from support.packages import STORE, built_once, run_tool

_EDITORS = ("code-server=4.114.0", "nvim=0.12.2")
_CONDA_CLIENTS = ("micromamba", "mamba", "conda")


def chromium_path():
    return os.environ.get("CHROMIUM_PATH") or _installed_chromium()


@functools.cache
def _installed_chromium():
    STORE.mkdir(parents=True, exist_ok=True)
    with FileLock(STORE / "chromium.lock"):
        if not shutil.which("chromium") and Path("/etc/debian_version").exists() and os.geteuid() == 0:
            install_from_debian("chromium")
        return shutil.which("chromium") or _playwrights_chromium()


def install_from_debian(*packages):
    quiet = {"DEBIAN_FRONTEND": "noninteractive"}
    run_tool("apt-get", "update", "-qq", cwd=STORE)
    run_tool("apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages, cwd=STORE, env=quiet)


def _playwrights_chromium():
    """Playwright's own build, which needs no root."""
    run_tool(sys.executable, "-m", "playwright", "install", "--no-shell", "chromium", cwd=STORE)

    def locate():
        with sync_playwright() as playwright:
            return playwright.chromium.executable_path

    # Playwright's synchronous API refuses a thread in which an event loop runs.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(locate).result()


def conda_environment(name, *packages, platform=None):
    """A prefix with packages from conda-forge, for this machine or for another platform."""

    def install(folder):
        client = next(filter(shutil.which, _CONDA_CLIENTS), None)
        assert client, f"{name} comes from conda-forge, which needs one of: {', '.join(_CONDA_CLIENTS)}."
        options = ["--override-channels", "--channel", "conda-forge"]
        if platform:
            options += ["--platform", platform]
        run_tool(client, "create", "--yes", "--quiet", "--prefix", folder / "prefix", *options, *packages, cwd=folder)

    return built_once(name, " ".join(packages), install) / "prefix"


def editors():
    """A prefix with VS Code (as code-server) and Neovim."""
    return conda_environment("editors", *_EDITORS)
