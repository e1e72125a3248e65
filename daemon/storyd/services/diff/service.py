"""The one engine that draws stories and mockups: for screenshots, and for both sides of a comparison."""

import threading
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from attrs import evolve

from storyd.analysis.diff.model import Comparison, Request, Result, Variant
from storyd.services.service import Service
from storyd.services.stories.service import StoriesService
from storyd.workspace import cache
from storyd.workspace.caller import Caller
from storyd.workspace.idle import IdleTimer
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.workspace import Workspace

# The engine is imported on first use, since every daemon registers this service.
if TYPE_CHECKING:
    import asyncio

    from playwright.async_api import Browser as Chromium

    from storyd.services.diff.before import OldStorybook
    from storyd.services.diff.plan import Plan
    from storyd.services.diff.studio import Studio
    from storyd.services.diff.takes import Order, Take
    from storyd.workspace.browser import Browser

T = TypeVar("T")

_OLD_STORYBOOK_IDLE_SECONDS = 120
_SCREENSHOTS_BETWEEN_PRUNINGS = 200


class DiffService(Service):
    """Its methods block, and have effects: call them outside a `read`."""

    id = "diff"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._lock, self._comparing = threading.Lock(), threading.Lock()
        self._browser: Browser | None = None
        self._studio: tuple[Chromium, asyncio.Future[Studio]] | None = None
        self._old: OldStorybook | None = None
        self._idle = IdleTimer(_OLD_STORYBOOK_IDLE_SECONDS, self._comparing, self._stop_old)
        self._screenshot_count = 0
        self._scanned: frozenset[str] = frozenset()

    def screenshots(
        self, stories: StoriesService, orders: list[tuple["Order", Variant]], caller: Caller
    ) -> list["Take"]:
        """Draws each once, in a page that stays warm while no source changes."""
        from storyd.services.diff.subjects import sources_stamp
        from storyd.services.diff.tab import Extras
        from storyd.services.diff.takes import Stage

        url = stories.frame_source(caller)
        stage = Stage(url, self.workspace, is_for_comparing=False, stamp=self.workspace.read(sources_stamp, caller))

        async def take_all(studio: "Studio") -> list["Take"]:
            takes = []
            async with studio.screenshot_slots, studio.tab(stage, orders[0][0]) as tab:
                for number, (order, variant) in enumerate(orders, 1):
                    caller.report(f"Taking screenshot {number} of {len(orders)}")
                    takes.append(await tab.take_for_sure(stage, order, variant, Extras.TEXT))
            return takes

        if self._screenshot_count % _SCREENSHOTS_BETWEEN_PRUNINGS == 0:
            cache.prune()
        self._screenshot_count += 1
        return self._in_studio(take_all, caller)

    def compare(self, stories: StoriesService, request: Request, caller: Caller) -> Comparison:
        from storyd.services.diff.plan import plan_for
        from storyd.services.mockup.tailwind import prompt_rescan

        plan = self.workspace.read(lambda snapshot: plan_for(snapshot, request), caller)
        if not plan.new_files <= self._scanned:
            prompt_rescan(self.workspace, caller)
            self._scanned = plan.new_files
        return self._carry_out(plan, stories, request, caller)

    def pictures(self, stories: StoriesService, ids: list[str], caller: Caller) -> list[Result]:
        """Gives the "after" side alone, which needs no git. An id that means nothing has no result."""
        from storyd.services.diff.plan import Plan
        from storyd.services.diff.subjects import orders_for

        plan = Plan(self.workspace.read(lambda snapshot: orders_for(snapshot, ids), caller))
        return list(self._carry_out(plan, stories, Request(), caller).results)

    def _carry_out(self, plan: "Plan", stories: StoriesService, request: Request, caller: Caller) -> Comparison:
        if not plan.orders and not plan.old_ids:
            return Comparison(plan.commit, (), (), plan.not_compared, plan.has_other_dependencies)
        from storyd.services.diff.before import OldStorybook
        from storyd.services.diff.comparing import Comparing
        from storyd.services.diff.takes import Stage

        def live() -> Stage:
            return Stage(stories.frame_source(helper), self.workspace, is_for_comparing=True)

        # What runs in other threads ends with this call, even if it fails.
        helper = evolve(caller, cancelled=threading.Event())
        with caller.holding(self._comparing):
            old = self._old = self._old or OldStorybook(self.workspace)
            # First, so that no picture of this answer is pruned.
            cache.prune()
            try:
                return self._in_studio(lambda studio: Comparing(studio, plan, request, live, old, helper).run(), caller)
            except BaseException:
                helper.cancelled.set()
                old.stop()
                raise
            finally:
                self._idle.restart()

    def _in_studio(self, work: Callable[["Studio"], Awaitable[T]], caller: Caller) -> T:
        import asyncio

        from storyd.services.diff.studio import Studio
        from storyd.workspace.browser import Browser

        async def with_studio(chromium: "Chromium") -> T:
            if self._studio is None or self._studio[0] is not chromium:
                self._studio = chromium, asyncio.ensure_future(Studio.open(chromium))
            return await work(await asyncio.shield(self._studio[1]))

        with self._lock:
            browser = self._browser = self._browser or Browser()
        return browser.use(with_studio, caller)

    def _stop_old(self) -> None:
        if self._old is not None:
            self._old.stop()

    def status(self, snapshot: Snapshot) -> dict[str, object]:
        pid, old = self._browser and self._browser.pid, self._old and self._old.stories
        status = {"browser": pid and {"pid": pid}, "oldStorybook": old and old.status(snapshot).get("storybook")}
        return {name: value for name, value in status.items() if value}

    def close(self) -> None:
        self._idle.cancel()
        browser, self._browser = self._browser, None
        if browser is not None:
            browser.close()
        self._stop_old()
