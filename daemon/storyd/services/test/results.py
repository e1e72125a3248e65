"""What a run says of each story."""

import re
import time
from typing import Any

from attrs import Factory, define

from storyd.analysis.index.model import Entry

Message = dict[str, Any]

_FETCH_FAILED = re.compile(r"dynamically imported module|Importing a module script failed")


@define
class StoryResult:
    is_passing: bool = True
    errors: list[Message] = Factory(list)
    a11y: list[Message] = Factory(list)


class Results:
    """A story that should have run, and of which Vitest says nothing, has failed."""

    def __init__(self, selected: list[Entry]) -> None:
        self.selected = {entry.id: entry for entry in selected}
        self.stories: dict[str, StoryResult] = {}
        self.skipped: list[str] = []
        self.unhandled: list[Message] = []
        self.started_at = self.finished_at = time.time()
        self._expected: set[str] = set()
        self._build_errors: dict[str, None] = {}
        self._file_errors: dict[str, list[Message]] = {}

    def add(self, message: Message) -> None:
        kind = message["type"]
        if kind == "plan":
            self._plan(set(message["files"]), message["include"].split(","), message["exclude"].split(","))
        elif kind == "unhandled":
            self.unhandled.append(message["error"])
        elif kind == "build":
            self._build_errors[message["message"]] = None
        elif kind == "file":
            self._file_errors.setdefault(message["file"], []).extend(message["errors"])
        elif message.get("storyId") is None:
            # A test that fails before its story starts cannot say which story it is.
            self._file_errors.setdefault(message["file"], []).extend(message["errors"])
        elif message["storyId"] in self.selected and message["state"] == "skipped":
            self._expected.discard(message["storyId"])
        elif message["storyId"] in self.selected:
            # Each browser of the project reports on its own.
            result = self.stories.setdefault(message["storyId"], StoryResult())
            result.is_passing &= message["state"] == "passed"
            result.errors += message["errors"] if message["state"] != "passed" else []
            result.a11y += message["a11y"]

    def finish(self) -> None:
        self.finished_at = time.time()
        explained = set()
        for id, entry in self.selected.items():
            if id in self.stories:
                continue
            if id not in self._expected:
                self.skipped.append(id)
                continue
            silence = {"name": "Error", "message": "Vitest gave no result for this story.", "frames": []}
            self.stories[id] = StoryResult(False, self._file_errors.get(entry.path) or [silence])
            explained.add(entry.path)
        self.unhandled += [
            error for file, errors in self._file_errors.items() if file not in explained for error in errors
        ]
        self.stories = {id: self.stories[id] for id in self.selected if id in self.stories}
        for result in self.stories.values():
            result.errors = [self._with_cause(error) for error in result.errors]

    def _with_cause(self, error: Message) -> Message:
        if not self._build_errors or not _FETCH_FAILED.search(error["message"]):
            return error
        return error | {
            "message": "\n".join(["A module did not load. In this run, Vite reported:", *self._build_errors])
        }

    def _plan(self, files: set[str], include: list[str], exclude: list[str]) -> None:
        for entry in self.selected.values():
            tags = set(entry.tags)
            is_included = include == [""] or not tags.isdisjoint(include)
            if entry.path in files and is_included and tags.isdisjoint(exclude):
                self._expected.add(entry.id)
