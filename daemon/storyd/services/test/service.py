"""The test service: one warm Vitest, and the queue of runs before it."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from attrs import frozen

from storyd.analysis.index.model import Entry
from storyd.services.service import Service
from storyd.services.test.results import Results
from storyd.workspace.caller import Caller
from storyd.workspace.idle import IdleTimer
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.variables import project_variables
from storyd.workspace.vitest import RunFailed, RunRequest, Vitest, vitest_config
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

if TYPE_CHECKING:
    from storyd.services.stories.restarts import ServerInputs

# A runner and its browser hold most of a gigabyte.
_IDLE_SECONDS = 600
_MOST_NAMES_IN_PATTERN = 2000


@frozen
class _Setup:
    """What a runner depends on besides the inputs of the build. When `layout` changes, it reads every file again."""

    config: str | None
    config_dir: str
    static_files: frozenset[str]
    borrowed_classes: frozenset[str]
    dependencies: frozenset[str]
    layout: object


@query
def _setup(snapshot: Snapshot) -> _Setup:
    # Imported here because registering this service must not cost a docs answer the module graph.
    from storyd.services.stories.classes import borrowed_classes
    from storyd.services.stories.graph import module_graph
    from storyd.services.stories.restarts import build_stamp, inlined_files

    folder, edges = config_dir(snapshot), list(module_graph(snapshot).edges())
    dependencies = frozenset(request.specifier for _, request, found in edges if found.is_dependency)
    layout = ({(path, found.files) for path, _, found in edges}, inlined_files(snapshot))
    config, static_files = vitest_config(snapshot, folder), build_stamp(snapshot).static_files
    return _Setup(config, folder, static_files, borrowed_classes(snapshot), dependencies, layout)


def _name_pattern(stories: list[Entry]) -> str:
    """Matches these stories' tests. Vitest names a test after its story, or a suite if the story has its own tests."""
    names = {(entry.parent or entry).name for entry in stories}
    escaped = (re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", name) for name in sorted(names))
    return f"^(?:{'|'.join(escaped)})(?:$|  )" if len(names) <= _MOST_NAMES_IN_PATTERN else ""


class TestService(Service):
    id = "test"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._queue = threading.Lock()
        self._runner: Vitest | None = None
        self._inputs: ServerInputs | None = None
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
        """Runs the stories. Call it within a `turn`. `is_partial` says that their files hold other stories too."""
        setup, last = self.workspace.read(_setup, caller), self._last_setup
        runner = self._runner_for(setup, caller)
        self._last_setup = setup
        request = RunRequest(
            files=sorted({entry.path for entry in stories}),
            name_pattern=_name_pattern(stories) if is_partial else "",
            a11y=a11y,
            resolve_again=last is not None and last.layout != setup.layout,
        )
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

    def _runner_for(self, setup: _Setup, caller: Caller) -> Vitest:
        """Gives the warm runner, or a new one if that could answer otherwise than a cold one."""
        from storyd.services.stories.ignored import ignored_inputs
        from storyd.services.stories.restarts import ServerInputs

        if setup.config is None:
            remedy = "Run `npx storybook add @storybook/addon-vitest`, which writes one."
            raise RunFailed("runner-failed", f"The project has no Vitest config. {remedy}")
        inputs = self._inputs = self._inputs or ServerInputs(self.workspace)
        vitest_root = os.path.dirname(setup.config)
        variables = self.workspace.read(lambda snapshot: project_variables(snapshot, [vitest_root]), caller)
        runner = self._runner
        is_set_up_alike = variables == self._variables and self._still_serves(setup)
        if runner and not runner.child.has_ended() and is_set_up_alike and not inputs.have_changed(caller):
            return runner
        self.close()
        self._bundled, self._variables = setup.dependencies, variables
        inputs.note_start(caller)
        # A first look at what git ignores lets a later run of the changes see even its deletion. It needs git.
        with suppress(StorydError):
            self.workspace.read(lambda snapshot: ignored_inputs(snapshot, ()), caller)
        caller.report("Starting Vitest and its browser")
        self._runner = Vitest(self.workspace.root, setup.config, setup.config_dir, variables)
        return self._runner

    def _still_serves(self, setup: _Setup) -> bool:
        last = self._last_setup
        # Vite lists the static files only as it starts.
        if last is None or (last.config, last.static_files) != (setup.config, setup.static_files):
            return False
        if last.borrowed_classes != setup.borrowed_classes:
            return False
        # Vite also bundles dependencies then. On meeting another, it reloads the page in the middle of a test.
        return setup.dependencies <= self._bundled

    def status(self, snapshot: Snapshot) -> dict[str, Any]:
        runner = self._runner
        return {"vitest": {"pid": runner.child.pid}} if runner and not runner.child.has_ended() else {}

    def close(self) -> None:
        runner, self._runner = self._runner, None
        if runner is not None:
            runner.stop()
