"""A Chromium that is already on the machine, kept warm for a while. Playwright drives it, in a thread of its own."""

import asyncio
import contextlib
import os
import shutil
import signal
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import wait
from typing import TYPE_CHECKING, TypeVar

from storyd.workspace.caller import CANCEL_CHECK_SECONDS, Caller
from storyd.workspace.environment import server_environment
from storyd_shared.errors import StorydError

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Page, Playwright

T = TypeVar("T")

_IDLE_SECONDS = 120
_SHOT_SECONDS = 120
_ANSWER_SECONDS = 15
_PAGES_AT_ONCE = 4
_PROGRAMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)


def _program(playwright: "Playwright", environment: dict[str, str]) -> str:
    chosen = environment.get("CHROMIUM_PATH")
    names = [chosen] if chosen else [*_PROGRAMS, playwright.chromium.executable_path]
    found = next(filter(None, (shutil.which(name, path=environment["PATH"]) for name in names)), None)
    if found is None:
        remedy = "Install Chrome, Chromium or Edge, or name one in CHROMIUM_PATH."
        raise StorydError("browser-missing", f"No browser was found for screenshots. {remedy}")
    return found


class Browser:
    def __init__(self) -> None:
        self.pid: int | None = None
        self._playwright: Playwright | None = None
        self._context: BrowserContext | None = None
        self._users = 0
        self._idle: asyncio.TimerHandle | None = None
        self._loop = asyncio.new_event_loop()
        self._lock, self._slots = asyncio.Lock(), asyncio.Semaphore(_PAGES_AT_ONCE)
        threading.Thread(target=self._loop.run_forever, name="browser", daemon=True).start()

    def use(self, work: Callable[["Page"], Awaitable[T]], caller: Caller) -> T:
        """Runs `work` on a new page. A browser that has died or hangs is replaced."""
        future = asyncio.run_coroutine_threadsafe(self._use(work), self._loop)
        try:
            while not wait([future], CANCEL_CHECK_SECONDS).done:
                caller.check()
            return future.result()
        finally:
            future.cancel()

    def close(self) -> None:
        wait([asyncio.run_coroutine_threadsafe(self._stop(), self._loop)], _ANSWER_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _use(self, work: Callable[["Page"], Awaitable[T]]) -> T:
        from playwright.async_api import Error

        self._users += 1
        try:
            async with self._slots, asyncio.timeout(_SHOT_SECONDS):
                page = await self._page()
                page.set_default_timeout(0)
                try:
                    return await work(page)
                finally:
                    with contextlib.suppress(Error, TimeoutError):
                        await asyncio.wait_for(page.close(), _ANSWER_SECONDS)
        except TimeoutError:
            raise StorydError("timeout", f"The page was not drawn within {_SHOT_SECONDS} seconds.") from None
        except Error as error:
            raise StorydError("browser-failed", f"The browser failed: {error.message[:600]} Ask again.") from None
        finally:
            self._users -= 1
            if self._idle is not None:
                self._idle.cancel()
            self._idle = self._loop.call_later(_IDLE_SECONDS, lambda: self._loop.create_task(self._stop_if_unused()))

    async def _page(self) -> "Page":
        async with self._lock:
            if self._context is not None:
                # A driver that was killed raises a bare Exception.
                with contextlib.suppress(Exception):
                    return await asyncio.wait_for(self._context.new_page(), _ANSWER_SECONDS)
            await self._stop()
            return await (await self._start()).new_page()

    async def _start(self) -> "BrowserContext":
        from playwright.async_api import async_playwright

        self._playwright = await async_playwright().start()
        # The caller's context came along with the coroutine.
        environment = server_environment()
        program = _program(self._playwright, environment)
        browser = await self._playwright.chromium.launch(executable_path=program, env={**environment})
        processes = await (await browser.new_browser_cdp_session()).send("SystemInfo.getProcessInfo")
        self.pid = next(process["id"] for process in processes["processInfo"] if process["type"] == "browser")
        browser.on("disconnected", lambda _: setattr(self, "pid", None))
        self._context = await browser.new_context(reduced_motion="reduce")
        return self._context

    async def _stop_if_unused(self) -> None:
        async with self._lock:
            if not self._users:
                await self._stop()

    async def _stop(self) -> None:
        pid, playwright = self.pid, self._playwright
        self.pid = self._playwright = self._context = None
        if pid is not None:
            # It holds nothing worth saving, and may be hung.
            with contextlib.suppress(OSError):
                os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        if playwright is not None:
            with contextlib.suppress(Exception):
                await asyncio.wait_for(playwright.stop(), _ANSWER_SECONDS)
