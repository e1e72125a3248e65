"""Tells which paths changed.

A watcher vouches for a path only if every later write to it is sure to be reported by the next `drain`.
Whatever it does not vouch for is checked by stat before each answer, so a gap here costs time, never truth.
"""

from collections.abc import Callable

from attrs import Factory, define


@define
class Changes:
    paths: set[str] = Factory(set)
    trees: set[str] = Factory(set)


class Watcher:
    """Vouches for nothing. Apart from `close`, methods are called under the fact store's lock."""

    mode = "stat"
    # Why fewer paths are watched than could be.
    note: str | None = None

    def covers(self, folder: str) -> bool:
        """Starts to watch the entries of `folder`, if that is wise and possible."""
        return False

    def follow_file(self, path: str) -> None:
        """Also reports this file of a covered folder when it gains a hard link, of which its folder is not told."""

    def covers_installed(self, path: str, *, of_content: bool) -> bool:
        """Starts to watch what one path in `node_modules` leads to, and with `of_content` that file's content."""
        return False

    def drain(self) -> Changes:
        return Changes()

    def forget(self, tree: str) -> None:
        """Drops what is known of a folder and all below it."""

    def status(self) -> dict[str, object]:
        return {"mode": self.mode} | ({"note": self.note} if self.note else {})

    def close(self) -> None:
        pass


class HintWatcher(Watcher):
    """Where the system promises no order of events, as on macOS, they only prompt a check by stat."""

    def __init__(self, root: str, on_activity: Callable[[], None]) -> None:
        from watchdog import events
        from watchdog.observers import Observer

        class Handler(events.FileSystemEventHandler):
            def on_any_event(self, event: events.FileSystemEvent) -> None:
                on_activity()

        writes: list[type[events.FileSystemEvent]] = [
            events.FileCreatedEvent,
            events.FileModifiedEvent,
            events.FileDeletedEvent,
            events.FileMovedEvent,
            events.DirDeletedEvent,
            events.DirMovedEvent,
        ]
        self._observer = Observer()
        self._observer.schedule(Handler(), root, recursive=True, event_filter=writes)
        self._observer.start()

    def close(self) -> None:
        self._observer.stop()
