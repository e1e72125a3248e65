"""The tabs of one browser. A few stay open, with their page and what it has loaded."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from playwright.async_api import Browser

from storyd.services.diff.relay import Relay
from storyd.services.diff.tab import Tab
from storyd.services.diff.takes import Order, Stage

_MOST_IDLE_TABS = 2
_SCREENSHOTS_AT_ONCE = 4


class Studio:
    def __init__(self, chromium: Browser, relay: Relay) -> None:
        self.chromium = chromium
        self.screenshot_slots = asyncio.Semaphore(_SCREENSHOTS_AT_ONCE)
        self._relay = relay
        self._idle: list[tuple[str, Tab]] = []

    @classmethod
    async def open(cls, chromium: Browser) -> "Studio":
        relay = Relay(await chromium.new_browser_cdp_session())
        await relay.start()
        return cls(chromium, relay)

    @contextlib.asynccontextmanager
    async def tab(self, stage: Stage, order: Order) -> AsyncIterator[Tab]:
        """Lends a tab, if possible one whose page is ready for the order."""
        self._relay.serve(stage)
        known = [tab for url, tab in self._idle if url == stage.url]
        tab = next((tab for tab in known if tab.can_draw(stage, order)), None) or next(iter(known), Tab(self.chromium))
        self._idle = [pair for pair in self._idle if pair[1] is not tab]
        try:
            yield tab
        except BaseException:
            await tab.close()
            raise
        self._idle.append((stage.url, tab))
        same_stage = [pair for pair in self._idle if pair[0] == stage.url]
        if len(same_stage) > _MOST_IDLE_TABS:
            self._idle.remove(same_stage[0])
            await same_stage[0][1].close()

    async def leave(self, stage: Stage) -> None:
        """Closes the tabs that show a Storybook which is about to stop."""
        self._relay.forget(stage)
        tabs = [tab for url, tab in self._idle if url == stage.url]
        self._idle = [pair for pair in self._idle if pair[0] != stage.url]
        for tab in tabs:
            await tab.close()
