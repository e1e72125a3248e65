"""A Chromium that reaches only this machine."""

import contextlib

from playwright.sync_api import sync_playwright

from support.programs import chromium_path

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
# Nothing but this machine can be reached, whatever a page asks for.
_OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=[*_QUIET, _OFFLINE])
