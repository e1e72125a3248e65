"""watchdog's observer for Windows, made to report each event at once."""

import sys

from watchdog.observers.api import BaseObserver
from watchdog.observers.read_directory_changes import WindowsApiEmitter
from watchdog.observers.winapi import FILE_NOTIFY_CHANGE_LAST_ACCESS, WATCHDOG_FILE_NOTIFY_FLAGS

assert sys.platform == "win32"


class _PromptEmitter(WindowsApiEmitter):
    def queue_events(self, timeout: float) -> None:
        """watchdog would collect events for all of `timeout`, and each answer waits for one."""
        if self._reader is not None:
            buffers = self._reader._buf_queue
            with buffers.not_empty:
                buffers.not_empty.wait_for(lambda: buffers.queue, timeout)
        super().queue_events(0)


def prompt_observer() -> BaseObserver:
    # Otherwise reading a file would count as changing it.
    return BaseObserver(_PromptEmitter, notify_filter=WATCHDOG_FILE_NOTIFY_FLAGS & ~FILE_NOTIFY_CHANGE_LAST_ACCESS)
