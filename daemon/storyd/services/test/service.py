"""The test service: one warm Vitest, and the queue of runs before it."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from attrs import frozen

from storyd.analysis.index.model import Entry
from storyd.services.service import Service
from storyd.services.test.results import Results
from storyd.workspace import disk
from storyd.workspace.bundler import build_stamp
from storyd.workspace.environment import project_variables
from storyd.workspace.idle import IdleTimer
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Caller, Snapshot, query
from storyd.workspace.vitest import RunFailed, Vitest, vitest_config
from storyd.workspace.workspace import Workspace

# A runner and its browser hold most of a gigabyte.
_IDLE_SECONDS = 600
_MOST_NAMES_IN_PATTERN = 2000


@frozen
class _Setup:
    """A runner is started again when `stamp` changes. When `layout` does, it resolves every import again."""

    config: str | None
    config_dir: str
    stamp: object
    dependencies: frozenset[str]
    layout: object


@query
def _setup(snapshot: Snapshot) -> _Setup:
    # Imported here because registering this service must not cost a docs answer the module graph.
    from storyd.services.stories.graph import module_graph

    folder, edges = config_dir(snapshot), list(module_graph(snapshot).edges())
    config = vitest_config(snapshot, folder)
    dependencies = frozenset(request.specifier for _, request, found in edges if found.is_dependency)
    stamp = (config, config and disk.digest(snapshot, config), folder, build_stamp(snapshot))
    return _Setup(config, folder, stamp, dependencies, {(path, found.files) for path, _, found in edges})


def _name_pattern(stories: list[Entry]) -> str:
    """Vitest names a test after its story, and puts a story that has tests of its own in a suite of that name."""
    names = {(entry.parent or entry).name for entry in stories}
    escaped = (re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", name) for name in sorted(names))
    return f"^(?:{'|'.join(escaped)})(?:$|  )" if len(names) <= _MOST_NAMES_IN_PATTERN else ""


class TestService(Service):
    id = "test"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._queue = threading.Lock()
        self._runner: Vitest | None = None
        self._last_setup: _Setup | None = None
        self._bundled: frozenset[str] = frozenset()
        self._variables: dict[str, str] = {}
        self._idle_timer = IdleTimer(_IDLE_SECONDS, self._queue, self.close)

    @contextmanager
    def turn(self, caller: Caller) -> Iterator[None]:
        """Waits for the runs that came before."""
        if self._queue.locked():
            caller.report("Waiting for another test run")
        with caller.holding(self._queue):
            yield

    def run(self, stories: list[Entry], caller: Caller, *, is_partial: bool, a11y: bool, seconds: float) -> Results:
        """Call it within a `turn`. `is_partial` says that the stories' files hold others too."""
        setup, last = self.workspace.read(_setup, caller), self._last_setup
        if setup.config is None:
            remedy = "Run `npx storybook add @storybook/addon-vitest`, which writes one."
            raise RunFailed("runner-failed", f"The project has no Vitest config. {remedy}")
        # Vite bundles dependencies when it starts. On meeting another, it reloads the page in the middle of a test.
        is_outdated = last is None or last.stamp != setup.stamp or not setup.dependencies <= self._bundled
        root, vitest_root = self.workspace.root, os.path.dirname(setup.config)
        variables = project_variables([root, vitest_root, setup.config_dir])
        if self._runner is None or self._runner.child.has_ended() or is_outdated or variables != self._variables:
            self.close()
            self._bundled, self._variables = setup.dependencies, variables
            caller.report("Starting Vitest and its browser")
            self._runner = Vitest(root, vitest_root, setup.config_dir)
        runner, self._last_setup = self._runner, setup
        request = {
            "files": sorted({entry.path for entry in stories}),
            "namePattern": _name_pattern(stories) if is_partial else "",
            "a11y": a11y,
            "resolveAgain": last is not None and last.layout != setup.layout,
        }
        results = Results(stories)
        try:
            for message in runner.run(request, caller, seconds):
                results.add(message)
                caller.report(f"Tested {len(results.stories)} of {len(stories)} stories")
        except BaseException:
            self.close()
            raise
        if results.unhandled:
            # The browser itself may be what failed.
            self.close()
        else:
            self._idle_timer.restart()
        results.finish()
        return results

    def status(self, snapshot: Snapshot) -> dict[str, Any]:
        runner = self._runner
        return {"vitest": {"pid": runner.child.pid}} if runner and not runner.child.has_ended() else {}

    def close(self) -> None:
        runner, self._runner = self._runner, None
        if runner is not None:
            runner.stop()
