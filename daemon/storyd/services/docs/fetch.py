"""Reads JSON over HTTP, without letting a slow server hold up an answer."""

import threading
import time
from concurrent.futures import Future, wait
from http import HTTPStatus
from typing import Any

import orjson
from attrs import Factory, define, evolve

from storyd.workspace.caller import CANCEL_CHECK_SECONDS, Caller
from storyd_shared.errors import StorydError

# How long an answer waits for a source that it does not need, and for one that it does.
QUICK_SECONDS = 0.5
TIMEOUT_SECONDS = 20.0
# The first time there is no earlier answer to go by.
_FIRST_SECONDS = 3.0
MAX_MANIFEST_BYTES = 64 * 1024 * 1024

_AT_ONCE = 12
_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
# A bucket that may not be listed, as on S3, refuses a missing file in place of saying that it is missing.
_MAY_MEAN_MISSING = (*_REFUSALS, HTTPStatus.NOT_FOUND, HTTPStatus.GONE)


class SourceUnavailable(StorydError):
    def __init__(self, message: str, *, is_missing: bool = False) -> None:
        super().__init__("source-unavailable", message)
        self.is_missing = is_missing


@define
class Fetched:
    data: Any
    etag: str | None
    received_at: float = Factory(time.monotonic)


@define
class _Address:
    attempt: Future[Fetched]
    started_at: float
    last: Fetched | None = None
    was_slow: bool = False
    last_failure: SourceUnavailable | None = None


class Fetcher:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._addresses: dict[str, _Address] = {}
        self._slots: dict[str, threading.Semaphore] = {}

    def start(self, url: str) -> None:
        """Asks the server again, unless it is still being asked."""
        with self._lock:
            known = self._addresses.get(url)
            if known is None or known.attempt.done():
                if known is None:
                    known = _Address(Future(), time.monotonic())
                else:
                    known = evolve(known, attempt=Future(), started_at=time.monotonic())
                self._addresses[url] = known
                slots = self._slots.setdefault("/".join(url.split("/")[:3]), threading.Semaphore(_AT_ONCE))
                threading.Thread(target=self._attempt, args=(url, known, slots), daemon=True).start()

    def wait(self, url: str, patience: float, caller: Caller) -> tuple[Any, float | None]:
        """The data, and its age in seconds if the server is too slow to confirm it now.

        Patience counts from when the server was asked, so a hung one costs the wait once and not on every call.
        """
        known = self._addresses[url]
        if known.last is None and known.last_failure is None:
            patience = max(patience, _FIRST_SECONDS)
        deadline = known.started_at + (0 if known.was_slow and patience < TIMEOUT_SECONDS else patience)
        while not known.attempt.done() and (left := deadline - time.monotonic()) > 0:
            caller.check()
            wait([known.attempt], min(left, CANCEL_CHECK_SECONDS))
        if known.attempt.done():
            return known.attempt.result().data, None
        known.was_slow = True
        if known.last is None:
            raise known.last_failure or SourceUnavailable(f"{url} has not answered yet. Ask again in a moment.")
        return known.last.data, time.monotonic() - known.last.received_at

    def _attempt(self, url: str, address: _Address, slots: threading.Semaphore) -> None:
        try:
            with slots:
                address.last = _download(url, address.last)
        except SourceUnavailable as error:
            address.last, address.last_failure = None, error
            address.attempt.set_exception(error)
        else:
            address.attempt.set_result(address.last)
        address.was_slow = time.monotonic() - address.started_at > QUICK_SECONDS


def _download(url: str, last: Fetched | None) -> Fetched:
    # Imported here so that a project which composes nothing never loads an HTTP client.
    from storyd.workspace.download import DownloadFailed, download

    headers = {"Accept": "application/json"}
    if last is not None and last.etag:
        headers["If-None-Match"] = last.etag
    try:
        answer = download(url, headers, most_bytes=MAX_MANIFEST_BYTES, seconds=TIMEOUT_SECONDS)
    except DownloadFailed as error:
        raise SourceUnavailable(error.message) from None
    if answer.status == HTTPStatus.NOT_MODIFIED and last is not None:
        return Fetched(last.data, last.etag)
    if answer.status >= HTTPStatus.MULTIPLE_CHOICES:
        message = f"{url} answered {answer.status} {answer.reason}."
        if answer.status in _REFUSALS:
            message += (
                " The file is missing, or needs a login."
                " storyd sends no credentials: save a private Storybook's manifests to a folder, and name that."
            )
        raise SourceUnavailable(message, is_missing=answer.status in _MAY_MEAN_MISSING)
    return Fetched(parse_manifest(url, answer.body), answer.etag)


def parse_manifest(where: str, body: bytes) -> Any:
    try:
        return orjson.loads(body.decode("utf-8-sig", "replace"))
    except orjson.JSONDecodeError as error:
        # Many static hosts answer any unknown path with their start page.
        raise SourceUnavailable(f"{where} is not JSON: {error}.", is_missing=body.lstrip()[:1] == b"<") from None
