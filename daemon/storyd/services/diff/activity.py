"""What a page does besides drawing: the errors that it logs, and the requests that it waits for."""

import asyncio
import contextlib
import re
from collections.abc import Iterator

from playwright.async_api import ConsoleMessage, Page, Request

from storyd.analysis.wording import shortened

_MOST_ERRORS = 20
_LONGEST_ERROR = 600
# Stack frames, the placeholders of a format whose values follow it, and Vite's marks on an address.
_NOISE = re.compile(r"\n +at .*|%[soOdc]\s*|\?[tv]=\w+")
_ENDLESS = ("eventsource", "websocket", "media", "ping")
_FAILED_LOAD = "Failed to load"


def plain_message(text: str, url: str) -> str:
    """Leaves out what differs between two Storybooks that say the same."""
    return _NOISE.sub("", text).replace(url, "").strip()


class Console:
    """The errors of a page's start count for every story that is drawn in it."""

    def __init__(self, page: Page) -> None:
        self._errors: list[str] = []
        self._start_count = 0
        page.on("console", self._note)
        page.on("pageerror", lambda error: self._errors.append(f"Uncaught {error.name}: {error.message}"))

    def _note(self, message: ConsoleMessage) -> None:
        source = message.location["url"]
        if message.type == "error" and not source.endswith("/favicon.ico"):
            self._errors.append(message.text + (f" ({source})" if message.text.startswith(_FAILED_LOAD) else ""))

    def clear(self) -> None:
        self._errors.clear()
        self._start_count = 0

    def note_started(self) -> None:
        self._start_count = len(self._errors)

    def is_out_of_date(self) -> bool:
        """Tells whether Vite has bundled the dependencies again since the page asked for them."""
        return any("Outdated Optimize Dep" in error for error in self._errors)

    def drain(self, url: str) -> tuple[str, ...]:
        errors = dict.fromkeys(shortened(plain_message(error, url), _LONGEST_ERROR) for error in self._errors)
        del self._errors[self._start_count :]
        return tuple(errors)[:_MOST_ERRORS]


class Requests:
    def __init__(self) -> None:
        self.count = 0
        self._pending: set[Request] = set()
        self._idle = asyncio.Event()
        self._idle.set()

    @contextlib.contextmanager
    def following(self, page: Page) -> Iterator[None]:
        """Only while a story is drawn, since to hear of each module of a page's start would slow it."""
        page.on("request", self._begin)
        page.on("requestfinished", self._end)
        page.on("requestfailed", self._end)
        try:
            yield
        finally:
            page.remove_listener("request", self._begin)
            page.remove_listener("requestfinished", self._end)
            page.remove_listener("requestfailed", self._end)

    def _begin(self, request: Request) -> None:
        if request.resource_type not in _ENDLESS:
            self.count += 1
            self._pending.add(request)
            self._idle.clear()

    def _end(self, request: Request) -> None:
        self._pending.discard(request)
        if not self._pending:
            self._idle.set()

    @property
    def await_data(self) -> bool:
        return any(request.resource_type in ("fetch", "xhr") for request in self._pending)

    async def end_within(self, seconds: float) -> bool:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._idle.wait(), seconds)
        return self._idle.is_set()
