"""What a run says of each story."""

import re
import time

from attrs import Factory, define, evolve

from storyd.analysis.index.model import Entry
from storyd.workspace.vitest import AccessibilityReport, RunError, RunnerMessage

_FETCH_FAILED = re.compile(r"dynamically imported module|Importing a module script failed")


@define
class StoryResult:
    is_passing: bool = True
    errors: list[RunError] = Factory(list)
    a11y: list[AccessibilityReport] = Factory(list)
    seconds: float = 0


class Results:
    """Collects the messages of a run. A story that should have run, and of which Vitest says nothing, has failed."""

    def __init__(self, selected: list[Entry]) -> None:
        self.selected = {entry.id: entry for entry in selected}
        self.stories: dict[str, StoryResult] = {}
        self.skipped: list[str] = []
        self.unhandled: list[RunError] = []
        self.started_at = self.finished_at = time.time()
        self._expected: set[str] = set()
        self._build_errors: dict[str, None] = {}
        self._file_errors: dict[str, list[RunError]] = {}

    def add(self, message: RunnerMessage) -> None:
        if message.type == "plan":
            self._plan(set(message.files), message.include.split(","), message.exclude.split(","))
        elif message.type == "unhandled":
            self.unhandled += message.errors
        elif message.type == "build":
            self._build_errors |= dict.fromkeys(error.message for error in message.errors)
        elif message.story_id is None:
            # Such are a file's own errors, and those of a test that fails before it can say which story it is.
            self._file_errors.setdefault(message.file, []).extend(message.errors)
        elif message.story_id in self.selected:
            self._add_test(message.story_id, message)

    def _add_test(self, id: str, message: RunnerMessage) -> None:
        if message.state == "skipped":
            self._expected.discard(id)
            return
        # Each browser of the project reports on its own.
        result = self.stories.setdefault(id, StoryResult())
        result.a11y += message.a11y
        result.seconds += message.seconds
        if message.state != "passed":
            result.is_passing = False
            result.errors += message.errors

    def finish(self) -> None:
        self.finished_at = time.time()
        explained = set()
        for id, entry in self.selected.items():
            if id in self.stories:
                continue
            if id not in self._expected:
                self.skipped.append(id)
                continue
            silence = RunError("Error", "Vitest gave no result for this story.")
            self.stories[id] = StoryResult(is_passing=False, errors=self._file_errors.get(entry.path) or [silence])
            explained.add(entry.path)
        self.unhandled += [
            error for file, errors in self._file_errors.items() if file not in explained for error in errors
        ]
        self.stories = {id: self.stories[id] for id in self.selected if id in self.stories}
        for result in self.stories.values():
            result.errors = [self._with_cause(error) for error in result.errors]

    def _with_cause(self, error: RunError) -> RunError:
        if not self._build_errors or not _FETCH_FAILED.search(error.message):
            return error
        return evolve(
            error, message="\n".join(["A module did not load. In this run, Vite reported:", *self._build_errors])
        )

    def _plan(self, files: set[str], include: list[str], exclude: list[str]) -> None:
        for entry in self.selected.values():
            tags = set(entry.tags)
            is_included = include == [""] or not tags.isdisjoint(include)
            if entry.path in files and is_included and tags.isdisjoint(exclude):
                self._expected.add(entry.id)
