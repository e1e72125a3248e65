"""Timing, and the table of ratios."""

import statistics
import time


def median_ms(action, runs, before=lambda: None):
    """`before` prepares each run, and is not timed."""
    times = []
    for _ in range(runs):
        before()
        start = time.perf_counter()
        action()
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times)


class Table:
    def __init__(self):
        print("| Measure | storyd | Reference | Ratio | Goal |\n|---|---|---|---|---|", flush=True)

    def add(self, measure, ours, theirs=None, goal=None, unit="ms"):
        def shown(value):
            return "" if value is None else f"{value:,.{1 if value < 100 else 0}f} {unit}"

        ratio = f"{theirs / ours:.1f}x" if theirs else ""
        verdict = f"{goal}x, {'met' if theirs / ours >= goal else 'missed'}" if goal else ""
        print(f"| {measure} | {shown(ours)} | {shown(theirs)} | {ratio} | {verdict} |", flush=True)

    def add_share(self, measure, ours, theirs=None):
        print(f"| {measure} | {ours:.1f}% | {'' if theirs is None else f'{theirs:.1f}%'} | | |", flush=True)
