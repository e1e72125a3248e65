"""Who a piece of work is for, and how they cancel it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from attrs import Factory, frozen

CANCEL_CHECK_SECONDS = 0.05


class Cancelled(BaseException):
    """No `Exception`, so that nothing which turns a failure into a diagnostic can swallow it."""


@frozen
class Caller:
    """Who is asking. An untrusted caller never causes the project's code to run."""

    trusted: bool = True
    cancelled: threading.Event = Factory(threading.Event)
    report: Callable[[str], None] = lambda message: None

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    @contextmanager
    def holding(self, lock: threading.Lock) -> Iterator[None]:
        """Takes a lock, but stops waiting for it if the request is cancelled."""
        while not lock.acquire(timeout=CANCEL_CHECK_SECONDS):
            self.check()
        try:
            yield
        finally:
            lock.release()
