"""The system's Chromium."""

import contextlib
import os
import shutil

from playwright.sync_api import sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
# Nothing but this machine can be reached, whatever a page asks for.
_OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


def chromium_path():
    path = os.environ.get("CHROMIUM_PATH") or shutil.which("chromium")
    assert path, "Install Chromium, or name it in CHROMIUM_PATH."
    return path


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=[*_QUIET, _OFFLINE])
