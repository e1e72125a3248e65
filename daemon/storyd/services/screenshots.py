"""Pictures of stories and mockup pages, taken in the frame that the viewer uses."""

import json
import re
import threading
from functools import partial
from typing import TYPE_CHECKING, TypedDict

from attrs import frozen

from storyd.analysis.wording import shortened
from storyd.services.service import Service
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

if TYPE_CHECKING:
    from playwright.async_api import ConsoleMessage, Page

    from storyd.workspace.browser import Browser

_MOST_HEIGHT = 8000
_MOST_ERRORS = 20
_LONGEST_ERROR = 600
_LONGEST_FATAL_ERROR = 2000
# Stack frames, and the placeholders of a format whose values follow it.
_NOISE = re.compile(r"\n +at .*|%[soOdc]\s*")
# Vite reloads a page when it has found new dependencies, and may do so more than once.
_MOST_LOADS = 5
_TWO_PAINTS = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


class _FrameFailure(TypedDict):
    path: str
    message: str


class _FrameResult(TypedDict):
    """What the frame's script leaves in `window.storydResult` once it has drawn."""

    width: int
    height: int
    isBehind: bool
    fatal: str | None
    failures: list[_FrameFailure]
    notes: list[str]


@frozen
class Shot:
    """A screenshot. `failures` are those that the frame's script reports. `notes` say what the image does not show."""

    png: bytes
    width: int
    height: int
    console_errors: list[str]
    failures: list[_FrameFailure]
    notes: list[str]


def _follow_errors(page: "Page", url: str) -> dict[str, None]:
    """Gives the page's console errors, as the keys of a table that fills while it runs."""
    errors: dict[str, None] = {}

    def note(message: "ConsoleMessage") -> None:
        source = message.location["url"]
        if message.type == "error" and not source.endswith("/favicon.ico"):
            text = _NOISE.sub("", message.text).strip()
            errors[text + (f" ({source})" if message.text.startswith("Failed to load") else "")] = None

    page.on("console", note)
    # Vite may reload the page unasked, and what the last load said is then no longer true.
    page.on("request", lambda request: errors.clear() if request.url == url else None)
    page.on("pageerror", lambda error: errors.setdefault(f"Uncaught {error.name}: {error.message}"))
    return errors


async def _load(page: "Page", url: str) -> _FrameResult:
    answer = await page.goto(url, wait_until="commit")
    if answer is not None and not answer.ok:
        raise StorydError("storybook-failed", f"Storybook's page answered {answer.status}. Ask again.")
    result: _FrameResult = await (await page.wait_for_function("window.storydResult")).json_value()
    return result


async def _capture(page: "Page", width: int, height: int, *, viewport_height: int) -> bytes:
    if height > viewport_height and len(page.frames) > 1:
        # A browser does not paint a frame that is out of view.
        await page.set_viewport_size({"width": width, "height": height})
        for frame in page.frames:
            await frame.wait_for_load_state()
        await page.evaluate(_TWO_PAINTS)
    return await page.screenshot(
        full_page=True, clip={"x": 0, "y": 0, "width": width, "height": height}, animations="disabled"
    )


async def _take(url: str, job: dict[str, object], width: int, height: int, page: "Page") -> Shot:
    from playwright.async_api import Error

    errors = _follow_errors(page, url)
    await page.set_viewport_size({"width": width, "height": height})
    await page.add_init_script(f"if (window === top) window.storydJob = {json.dumps(json.dumps(job))};")
    for loads_left in reversed(range(_MOST_LOADS)):
        try:
            result = await _load(page, url)
            if loads_left and (result["isBehind"] or any("Outdated Optimize Dep" in error for error in errors)):
                continue
            full_height = min(max(result["height"], 1), _MOST_HEIGHT)
            png = await _capture(page, width, full_height, viewport_height=height)
            if not loads_left or await page.evaluate("Boolean(window.storydResult)"):
                break
        except Error as error:
            if not loads_left or page.is_closed() or "navigat" not in error.message.lower():
                raise
    if result["fatal"]:
        reason = f"Storybook could not draw it: {result['fatal'][:_LONGEST_FATAL_ERROR]}"
        raise StorydError("draw-failed", " ".join([reason, *result["notes"]]))
    shown = [shortened(error, _LONGEST_ERROR) for error in list(errors)[:_MOST_ERRORS]]
    return Shot(png, width, full_height, shown, result["failures"], _notes(result, width))


def _notes(result: _FrameResult, width: int) -> list[str]:
    notes = list(result["notes"])
    if result["height"] > _MOST_HEIGHT:
        notes.append(f"The page goes on below the limit of {_MOST_HEIGHT} pixels.")
    if result["width"] > width:
        notes.append(f"The page overflows: it is {result['width']} pixels wide, and the image shows {width}.")
    return notes


class ScreenshotService(Service):
    id = "screenshots"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._lock = threading.Lock()
        self._browser: Browser | None = None

    def browser(self) -> "Browser":
        """Gives the shared browser. Raises a StorydError if its driver is not installed."""
        from storyd.workspace.browser import Browser

        with self._lock:
            self._browser = self._browser or Browser()
            return self._browser

    def take(self, url: str, job: dict[str, object], width: int, height: int, caller: Caller) -> Shot:
        caller.report("Taking the screenshot")
        return self.browser().use(partial(_take, url, job, width, height), caller)

    def status(self, snapshot: Snapshot) -> dict[str, object]:
        pid = self._browser and self._browser.pid
        return {"browser": {"pid": pid}} if pid else {}

    def close(self) -> None:
        browser, self._browser = self._browser, None
        if browser is not None:
            browser.close()
