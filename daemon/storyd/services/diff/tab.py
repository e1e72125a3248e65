"""One browser tab that draws story after story, and loads its page again when the last one has left something."""

import asyncio
import base64
import contextlib
import json
from collections.abc import Awaitable, Callable
from enum import Flag, auto
from functools import cache, partial
from typing import Any, TypedDict, TypeVar

from attrs import evolve
from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Page

from storyd.analysis.diff.elements import box_of
from storyd.analysis.diff.model import MOST_SIZE, Picture, Variant
from storyd.analysis.diff.variants import StorySettings
from storyd.analysis.wording import shortened
from storyd.services.diff.activity import Console, Requests, plain_message
from storyd.services.diff.pictures import keep, picture_path
from storyd.services.diff.relay import SCRIPTS
from storyd.services.diff.takes import Order, Stage, Take
from storyd.services.mockup.drawing import STORY_ID, Failure
from storyd.workspace.browser import ANSWER_SECONDS
from storyd_shared.errors import StorydError

T = TypeVar("T")

_MOST_HEIGHT = 8000
_LONGEST_FAILURE = 2000
_LOAD_SECONDS = 120
_DRAW_SECONDS = 60
_PROMPT_SECONDS = 2
_FILE_SECONDS = 15
# A story of a loading state may wait for an answer that never comes.
_DATA_SECONDS = 3
_MOST_REQUEST_ROUNDS = 6
# Vite reloads a page when it has found new dependencies, and may do so more than once.
_MOST_LOADS = 6
_STORED = "cookies,local_storage,indexeddb,cache_storage"
_CALL = """async ([name, given]) =>
    window.storydCamera && JSON.stringify([await storydCamera[name](JSON.parse(given))])"""


class Extras(Flag):
    """What to read of a page besides its pixels."""

    NONE = 0
    ELEMENTS = auto()
    ACCESSIBILITY = auto()
    TEXT = auto()


class Undrawable(Exception):
    """Its message says why one subject cannot be drawn. Others still can."""

    def __init__(self, message: str, *, is_certain: bool = False) -> None:
        super().__init__(shortened(message, _LONGEST_FAILURE))
        self.is_certain = is_certain

    def as_take(self, order: Order, variant: Variant) -> Take:
        sightings = 2 if self.is_certain else 1
        return Take(order.subject, variant, fatal=str(self), is_fresh=self.is_certain, sightings=sightings)


class _LoadAgain(Exception):
    """Its message says what is wrong if no new page helps."""


class _Settled(TypedDict):
    width: int
    height: int
    content: dict[str, float]
    fatal: str | None
    failures: list[dict[str, str]]
    notes: list[str]
    isBehind: bool
    isInDoubt: bool


@cache
def _clock_script() -> str:
    return (SCRIPTS / "camera" / "clock.js").read_text(encoding="utf-8")


class Tab:
    _page: Page
    _session: CDPSession
    _console: Console

    def __init__(self, chromium: Browser) -> None:
        self._chromium = chromium
        self._context: BrowserContext | None = None
        self._shows: tuple[Stage, object] | None = None
        self._open: tuple[Order, StorySettings] | None = None
        self._emulated: dict[str, object] = {}
        self._is_fresh = False

    def can_draw(self, stage: Stage, order: Order) -> bool:
        """Tells whether its page has what the order needs."""
        return self._shows == (stage, (order.job, order.policy))

    def forget_page(self) -> None:
        self._shows = self._open = None

    async def close(self) -> None:
        context, self._context = self._context, None
        self.forget_page()
        if context is not None:
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(context.close(), ANSWER_SECONDS)

    async def settings(self, stage: Stage, order: Order) -> StorySettings:
        """Raises Undrawable for a story that does not load."""
        return await self._patiently(lambda is_last: self._opened(stage, order, order.usual))

    async def take(self, stage: Stage, order: Order, variant: Variant, extras: Extras) -> Take:
        try:
            return await self._patiently(partial(self._take, stage, order, variant, extras))
        except Undrawable as problem:
            return problem.as_take(order, variant)

    async def take_for_sure(self, stage: Stage, order: Order, variant: Variant, extras: Extras) -> Take:
        """Believes no failure that an earlier story may have caused."""
        was_used = self.can_draw(stage, order)
        take = await self.take(stage, order, variant, extras)
        if take.failure and was_used and not take.is_fresh:
            self.forget_page()
            return await self.take(stage, order, variant, extras)
        return take

    async def _patiently(self, work: Callable[[bool], Awaitable[T]]) -> T:
        """Runs `work` until no reload interrupts it, and tells it which try is the last."""
        reason = ""
        for tries_left in reversed(range(_MOST_LOADS)):
            try:
                return await work(not tries_left)
            except _LoadAgain as again:
                reason = str(again)
                self.forget_page()
            except TimeoutError:
                await self.close()
                raise Undrawable(f"It was not drawn within {_DRAW_SECONDS} seconds.", is_certain=True) from None
            except Error as error:
                if not self._chromium.is_connected():
                    raise
                reason = f"Its page went away while it was drawn: {error.message}"
                # In the same page, each new try would be cut short by the navigation of the one before.
                await self.close()
        raise Undrawable(reason, is_certain=True)

    async def _call(self, name: str, given: object = None) -> Any:
        """Calls a function of camera.js. As text, large values pass through Playwright far sooner."""
        answer = await self._page.evaluate(_CALL, [name, json.dumps(given)])
        if answer is None:
            raise _LoadAgain("It reloads its page, or leaves it.")
        return json.loads(answer)[0]

    async def _create(self) -> None:
        self._context = await self._chromium.new_context(no_viewport=True, timezone_id="UTC", locale="en-US")
        await self._context.add_init_script(_clock_script())
        self._page = await self._context.new_page()
        self._page.set_default_timeout(0)
        self._session = await self._context.new_cdp_session(self._page)
        self._console, self._emulated = Console(self._page), {}

    async def _emulate(self, method: str, wanted: dict[str, object]) -> None:
        if self._emulated.get(method) != wanted:
            await self._session.send(f"Emulation.{method}", wanted)
            self._emulated[method] = wanted

    async def _resize(self, width: int, height: int) -> None:
        size = {"width": width, "height": height, "screenWidth": width, "screenHeight": height}
        await self._emulate("setDeviceMetricsOverride", {**size, "deviceScaleFactor": 1, "mobile": False})

    async def _set_media(self, settings: StorySettings) -> None:
        features = [{"name": name, "value": value} for name, value in settings.media_features.items()]
        media = "print" if settings.option("media") == "print" else ""
        await self._emulate("setEmulatedMedia", {"media": media, "features": features})

    async def _load(self, stage: Stage, order: Order, variant: Variant) -> None:
        self.forget_page()
        if self._context is None:
            await self._create()
        await self._session.send("Storage.clearDataForOrigin", {"origin": stage.url, "storageTypes": _STORED})
        await self._resize(variant.width, variant.height)
        await self._set_media(StorySettings())
        # Chromatic's `isChromatic()` reads this, and teams use that to turn off what moves.
        query = "viewMode=story&chromatic=true" if stage.is_for_comparing else "viewMode=story"
        try:
            answer = await self._page.goto(f"{stage.url}/iframe.html?{query}", wait_until="commit")
        except Error as error:
            if "ERR_CONNECTION" not in error.message and "ERR_EMPTY" not in error.message:
                raise
            raise StorydError("storybook-failed", f"Storybook at {stage.url} has stopped. Ask again.") from None
        if answer is not None and not answer.ok:
            raise StorydError("storybook-failed", f"Storybook's page answered {answer.status}. Ask again.")
        self._console.clear()
        await self._page.evaluate("import('/__storyd/camera/camera.js').then(() => {})")
        failure = await self._call("start", order.job and {"job": order.job, "policy": order.policy})
        if failure and self._console.is_out_of_date():
            raise _LoadAgain(failure)
        if failure:
            raise StorydError("draw-failed", f"Storybook could not draw it: {shortened(failure, _LONGEST_FAILURE)}")
        self._console.note_started()
        self._shows, self._is_fresh = (stage, (order.job, order.policy)), True

    async def _opened(self, stage: Stage, order: Order, variant: Variant) -> StorySettings:
        if order.problem:
            raise Undrawable(order.problem, is_certain=True)
        if self._open is not None and self._open[0] is order and self.can_draw(stage, order):
            return self._open[1]
        try:
            async with asyncio.timeout(_LOAD_SECONDS):
                if not self.can_draw(stage, order):
                    await self._load(stage, order, variant)
                opened = await self._call("open", STORY_ID if order.job else order.subject.id)
        except TimeoutError:
            await self.close()
            raise StorydError("timeout", f"Storybook's page did not load within {_LOAD_SECONDS} seconds.") from None
        if opened["state"] == "broken" and not self._console.is_out_of_date():
            self._console.drain(stage.url)
            raise Undrawable(plain_message(opened["failure"], stage.url))
        if opened["state"] != "open":
            raise _LoadAgain(opened.get("failure", "Storybook does not have this story."))
        self._open = order, StorySettings(**opened["settings"])
        return self._open[1]

    async def _take(self, stage: Stage, order: Order, variant: Variant, extras: Extras, is_last: bool) -> Take:
        settings = await self._opened(stage, order, variant)
        is_fresh, self._is_fresh, self._open = self._is_fresh, False, None
        async with asyncio.timeout(_LOAD_SECONDS if order.job else _DRAW_SECONDS):
            await self._resize(variant.width, variant.height)
            await self._set_media(settings)
            requests = Requests()
            with requests.following(self._page):
                await self._call("draw", variant.globals)
                settled = await self._settle(requests)
                if not is_last and (settled["isBehind"] or settled["isInDoubt"] or self._console.is_out_of_date()):
                    raise _LoadAgain
                take = Take(order.subject, variant, threshold=settings.threshold, is_fresh=is_fresh)
                if settled["fatal"]:
                    fatal = shortened(plain_message(settled["fatal"], stage.url), _LONGEST_FAILURE)
                    return evolve(take, fatal=fatal, errors=self._console.drain(stage.url), notes=(*settled["notes"],))
                if order.act is not None:
                    self._shows = None
                    await self._call("releaseTimers")
                    await order.act(self._page)
                    settled = await self._settle(requests)
                take = await self._photograph(stage, take, settings, settled, requests)
            return await self._with_extras(stage, take, extras)

    async def _settle(self, requests: Requests) -> _Settled:
        for _ in range(_MOST_REQUEST_ROUNDS):
            has_ended = await requests.end_within(_PROMPT_SECONDS)
            if not has_ended and requests.await_data:
                # A mock may be waiting for a timeout that is held back.
                await self._call("fireLateTimers")
                has_ended = await requests.end_within(_DATA_SECONDS)
            elif not has_ended:
                has_ended = await requests.end_within(_FILE_SECONDS)
            count = requests.count
            settled: _Settled = await self._call("settle")
            if requests.count == count or not has_ended:
                break
        return settled

    async def _fit(self, variant: Variant, height: int, requests: Requests) -> _Settled:
        """Makes the window as tall as its page, so that backdrops and frames are painted whole."""
        await self._resize(variant.width, height)
        settled = await self._settle(requests)
        if height < min(settled["height"], _MOST_HEIGHT):
            # The page grows with the window, and would push its end out of any picture.
            await self._resize(variant.width, variant.height)
            settled = await self._settle(requests)
            await self._call("stretchBackdrops", height)
        return settled

    async def _photograph(
        self, stage: Stage, take: Take, settings: StorySettings, settled: _Settled, requests: Requests
    ) -> Take:
        variant = take.variant
        width, height = variant.width, variant.height
        if not (stage.is_for_comparing and settings.option("cropToViewport") is True):
            height = min(max(settled["height"], height), _MOST_HEIGHT)
            settled = await self._fit(variant, height, requests) if height > variant.height else settled
            width = min(max(settled["width"], width), MOST_SIZE) if stage.is_for_comparing else width
        if stage.is_for_comparing:
            await self._call("mask")
        wanted: dict[str, object] = {"optimizeForSpeed": True}
        if (width, height) != (variant.width, variant.height):
            clip = {"x": 0, "y": 0, "width": width, "height": height, "scale": 1}
            wanted |= {"clip": clip, "captureBeyondViewport": True}
        digest = keep(base64.b64decode((await self._session.send("Page.captureScreenshot", wanted))["data"]))
        failures = (Failure(row["path"], plain_message(row["message"], stage.url)) for row in settled["failures"])
        picture = Picture(picture_path(digest), width, height, digest, box_of(settled["content"]))
        return evolve(take, picture=picture, failures=tuple(failures), notes=_notes(settled, width))

    async def _with_extras(self, stage: Stage, take: Take, extras: Extras) -> Take:
        # It also proves that the picture is of the page that was drawn.
        read = await self._call("read", {"elements": Extras.ELEMENTS in extras, "text": Extras.TEXT in extras})
        errors = self._console.drain(stage.url)
        if errors and not stage.is_for_comparing:
            # React says each of its warnings once to a page.
            self.forget_page()
        if Extras.ACCESSIBILITY in extras:
            errors += tuple(await self._call("audit"))
            self._console.drain(stage.url)
        return evolve(take, errors=errors, elements=read["elements"], text=read["text"])


def _notes(settled: _Settled, width: int) -> tuple[str, ...]:
    notes = list(settled["notes"])
    if settled["height"] > _MOST_HEIGHT:
        notes.append(f"The page goes on below the limit of {_MOST_HEIGHT} pixels.")
    if settled["width"] > width:
        notes.append(f"The page overflows: it is {settled['width']} pixels wide, and the image shows {width}.")
    return tuple(notes)
