"""A Chromium that is already on the machine, kept warm for a while. Playwright drives it, in a thread of its own."""

import asyncio
import contextlib
import os
import shutil
import signal
import sys
import threading
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import wait
from typing import TYPE_CHECKING, TypeVar

from storyd.workspace.caller import CANCEL_CHECK_SECONDS, Caller
from storyd.workspace.environment import server_environment
from storyd_shared.errors import StorydError

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import CDPSession, Playwright

T = TypeVar("T")

ANSWER_SECONDS = 15
_IDLE_SECONDS = 120
_ON_THE_PATH = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_PROGRAMS = (
    r"Google\Chrome\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
    r"Chromium\Application\chrome.exe",
)
# Chrome would draw its own toolbar in a page for each tab. The flag replaces Playwright's, whose features come first.
_UNWANTED_FEATURES = (
    *("DestroyProfileOnBrowserClose", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "PaintHolding", "Translate"),
    *("LensOverlay", "MediaRouter", "OptimizationHints", "NetworkTimeServiceQuerying", "AimEnabled"),
    *("PreconnectToSearch", "ThirdPartyStoragePartitioning", "AvoidUnnecessaryBeforeUnloadCheckSync"),
    *("AvoidCorsURLLoaderRestartOnRedirect", "msForceBrowserSignIn"),
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI", "WebUIReloadButton", "PreloadTopChromeWebUI"),
)
# With these, equal pages give equal pixels, whatever was painted before them and however long it took.
_FLAGS = (
    "--disable-lcd-text",
    "--font-render-hinting=none",
    "--disable-partial-raster",
    "--disable-skia-runtime-opts",
    "--disable-checker-imaging",
    "--disable-smooth-scrolling",
    "--disable-threaded-animation",
    "--disable-gpu",
)


def usual_programs(platform: str, environment: Mapping[str, str]) -> list[str]:
    """Lists the names and paths under which a system may have a Chromium, the most wanted first."""
    if platform == "darwin":
        folders = ("/Applications", f"{environment.get('HOME', '')}/Applications")
        return [*_ON_THE_PATH, *(f"{folder}/{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS for folder in folders)]
    if platform == "win32":
        homes = [environment.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
        return [*_ON_THE_PATH, *(f"{home}\\{program}" for program in _WINDOWS_PROGRAMS for home in homes if home)]
    return list(_ON_THE_PATH)


def _program(playwright: "Playwright", environment: dict[str, str]) -> str:
    chosen = environment.get("CHROMIUM_PATH")
    names = [chosen] if chosen else [*usual_programs(sys.platform, environment), playwright.chromium.executable_path]
    found = next(filter(None, (shutil.which(name, path=environment["PATH"]) for name in names)), None)
    if found is None:
        remedy = "Install Chrome, Chromium or Edge, or name one in CHROMIUM_PATH."
        raise StorydError("browser-missing", f"No browser was found for screenshots. {remedy}")
    return found


class Browser:
    def __init__(self) -> None:
        self.pid: int | None = None
        self._playwright: Playwright | None = None
        self._running: tuple[Chromium, CDPSession] | None = None
        self._users = 0
        self._idle: asyncio.TimerHandle | None = None
        self._loop = asyncio.new_event_loop()
        self._lock = asyncio.Lock()
        threading.Thread(target=self._loop.run_forever, name="browser", daemon=True).start()

    def use(self, work: Callable[["Chromium"], Awaitable[T]], caller: Caller) -> T:
        """Runs `work`, and cancels it with its caller. A browser that has died or hangs is replaced."""
        future = asyncio.run_coroutine_threadsafe(self._use(work), self._loop)
        try:
            while not wait([future], CANCEL_CHECK_SECONDS).done:
                caller.check()
            return future.result()
        finally:
            future.cancel()

    def close(self) -> None:
        wait([asyncio.run_coroutine_threadsafe(self._stop(), self._loop)], ANSWER_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _use(self, work: Callable[["Chromium"], Awaitable[T]]) -> T:
        from playwright.async_api import Error

        self._users += 1
        try:
            return await work(await self._chromium())
        except Error as error:
            raise StorydError("browser-failed", f"The browser failed: {error.message[:600]} Ask again.") from None
        finally:
            self._users -= 1
            if self._idle is not None:
                self._idle.cancel()
            self._idle = self._loop.call_later(_IDLE_SECONDS, lambda: self._loop.create_task(self._stop_if_unused()))

    async def _chromium(self) -> "Chromium":
        async with self._lock:
            if self._running is not None:
                chromium, session = self._running
                # A driver that was killed raises a bare Exception.
                with contextlib.suppress(Exception):
                    await asyncio.wait_for(session.send("Browser.getVersion"), ANSWER_SECONDS)
                    return chromium
            await self._stop()
            return await self._start()

    async def _start(self) -> "Chromium":
        from playwright.async_api import async_playwright

        self._playwright = await async_playwright().start()
        # The caller's context came along with the coroutine.
        environment = server_environment()
        program = _program(self._playwright, environment)
        flags = [*_FLAGS, f"--disable-features={','.join(_UNWANTED_FEATURES)}"]
        browser = await self._playwright.chromium.launch(executable_path=program, env={**environment}, args=flags)
        session = await browser.new_browser_cdp_session()
        processes = await session.send("SystemInfo.getProcessInfo")
        self.pid = next(process["id"] for process in processes["processInfo"] if process["type"] == "browser")
        browser.on("disconnected", lambda _: setattr(self, "pid", None))
        self._running = browser, session
        return browser

    async def _stop_if_unused(self) -> None:
        async with self._lock:
            if not self._users:
                await self._stop()

    async def _stop(self) -> None:
        pid, playwright = self.pid, self._playwright
        self.pid = self._playwright = self._running = None
        if pid is not None:
            # It holds nothing worth saving, and may be hung.
            with contextlib.suppress(OSError):
                os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        if playwright is not None:
            with contextlib.suppress(Exception):
                await asyncio.wait_for(playwright.stop(), ANSWER_SECONDS)
