"""Timing, and the table of ratios."""

import contextlib
import gc
import signal
import statistics
import time
import traceback
from pathlib import Path

import psutil

_RATIO_COLUMNS = ("Measure", "storyd", "Reference", "Ratio", "Goal")
_MOST_SECONDS_WITHOUT_A_ROW = 300


def median_ms(action, runs, before=lambda: None):
    """`before` prepares each run, and is not timed."""
    times = []
    for _ in range(runs):
        before()
        # As timeit does, since a collection here would count against the program that is timed.
        gc.disable()
        start = time.perf_counter()
        try:
            action()
            times.append((time.perf_counter() - start) * 1000)
        finally:
            gc.enable()
    return statistics.median(times)


def with_children(pid):
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def megabytes(pid):
    """The resident size of a process and its children."""
    return sum(process.memory_info().rss for process in with_children(pid)) / 1e6


def cpu_ms_during(seconds, processes):
    """From Linux's count for each thread, which is far finer than the usual ticks of 10 ms."""

    def counts():
        found = {}
        for process in processes:
            with contextlib.suppress(OSError):
                for path in Path(f"/proc/{process.pid}/task").glob("*/schedstat"):
                    found[path] = int(path.read_text().split()[0])
        return found

    before = counts()
    time.sleep(seconds)
    return sum(count - before.get(path, 0) for path, count in counts().items()) / 1e6


def settle(pid):
    """Waits until a process and its children are all but idle, as a Storybook is only some time after it starts."""
    for _ in range(60):
        if cpu_ms_during(0.2, with_children(pid)) <= 20:
            return


def shown(value, unit="ms"):
    return "" if value is None else f"{value:,.{1 if value < 100 else 0}f} {unit}"


def verdict(goal, is_met):
    return f"{goal}, {'met' if is_met else 'missed'}"


def _give_up(number, frame):
    raise TimeoutError(f"Nothing was measured for {_MOST_SECONDS_WITHOUT_A_ROW} seconds.")


class Table:
    """Prints each row as it comes. A row with other columns than the last starts a new table."""

    def __init__(self, only=None):
        self.has_failed = False
        self._only = only
        self._columns = None

    def wants(self, project_name):
        return self._only is None or project_name in self._only

    def row(self, columns, *cells):
        signal.alarm(_MOST_SECONDS_WITHOUT_A_ROW)
        if columns != self._columns:
            self._columns = columns
            print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
        print(f"| {' | '.join([*cells, *[''] * (len(columns) - len(cells))])} |", flush=True)

    def add(self, measure, ours, theirs=None, goal=None, unit="ms"):
        ratio = f"{theirs / ours:.1f}x" if theirs else ""
        judged = verdict(f"{goal}x", theirs / ours >= goal) if goal and theirs else ""
        self.row(_RATIO_COLUMNS, measure, shown(ours, unit), shown(theirs, unit), ratio, judged)

    def add_margin(self, measure, ours, theirs, most_ms):
        judged = verdict(f"at most {most_ms} ms more", ours <= theirs + most_ms)
        self.row(_RATIO_COLUMNS, measure, shown(ours, "ms"), shown(theirs, "ms"), f"{ours - theirs:+.0f} ms", judged)

    def add_share(self, measure, ours, theirs=None):
        self.row(_RATIO_COLUMNS, measure, f"{ours:.1f}%", "" if theirs is None else f"{theirs:.1f}%")

    def add_growth(self, measure, small, large, most=None, unit="ms"):
        judged = verdict(f"at most {most}x", large / small <= most) if most else ""
        columns = ("At ten times the size", "`wise`", "`wise-x10`", "Growth", "Goal")
        self.row(columns, measure, shown(small, unit), shown(large, unit), f"{large / small:.1f}x", judged)

    @contextlib.contextmanager
    def attempt(self, what):
        """A failure or a hang in here gets a row of its own, and what follows still runs."""
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(_MOST_SECONDS_WITHOUT_A_ROW)
        try:
            yield
        except Exception as error:  # noqa: BLE001
            traceback.print_exc()
            self.has_failed = True
            self.row(self._columns or _RATIO_COLUMNS, f"{what}: not measured ({type(error).__name__})")
