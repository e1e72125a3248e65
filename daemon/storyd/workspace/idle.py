"""Stops something costly once nobody has used it for a while."""

import threading
from collections.abc import Callable


class IdleTimer:
    """Whoever uses the thing holds `in_use`, and calls `restart` before letting go. `stop` runs under that lock."""

    def __init__(self, seconds: float, in_use: threading.Lock, stop: Callable[[], None]) -> None:
        self._seconds = seconds
        self._in_use = in_use
        self._stop = stop
        self._timer: threading.Timer | None = None

    def restart(self) -> None:
        self.cancel()
        self._timer = threading.Timer(self._seconds, self._expire)
        self._timer.daemon = True
        self._timer.start()

    def cancel(self) -> None:
        timer, self._timer = self._timer, None
        if timer is not None:
            timer.cancel()

    def _expire(self) -> None:
        with self._in_use:
            # A use that was under way has put a new timer in the place of this one.
            if self._timer is threading.current_thread():
                self._stop()
