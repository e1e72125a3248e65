"""The first call, with no daemon, beside Storybook's CLI with no server. The project has one edit to a component's code.
An empty cache holds only the compiler. Nothing was tuned on `navikt` or `wp-ui`.
"""

import os
import shutil
from functools import partial

from benchmarks.harness import median_ms
from benchmarks.subjects import SUBJECTS, WISE, WISE_X10, opened
from support.environment import fresh_cache
from support.storybook import storybook

EMPTY_GOAL, FILLED_GOAL = 3, 4


def empty_cache(project):
    project.stop()
    shutil.rmtree(os.environ["STORYD_CACHE_DIR"])
    fresh_cache(os.environ["STORYD_CACHE_DIR"])


def calls(subject):
    return {
        "docs list": ("tools", "docs", "list"),
        "docs show": ("tools", "docs", "show", "--id", subject.component),
        "stories changed": ("tools", "stories", "changed"),
    }


def measure(table, subject, project):
    """Returns the times with an empty cache."""
    edit, times = subject.code.maker(project), {}
    edit()

    def stop_and_edit():
        """The cache is never quite up to date, as after a pause in real work."""
        project.stop()
        edit()

    for name, words in calls(subject).items():
        theirs = median_ms(partial(storybook, project, *words, "--no-attach"), subject.their_runs)
        times[name] = median_ms(partial(project.text, *words), 3, before=partial(empty_cache, project))
        table.add(f"`{subject.name}`, empty cache: `{name}`", times[name], theirs, EMPTY_GOAL)
        filled = median_ms(partial(project.text, *words), 3, before=project.stop)
        table.add(
            f"`{subject.name}`, cache filled: `{name}`", filled, theirs, 5 if subject is WISE_X10 else FILLED_GOAL
        )
    edited = median_ms(partial(project.text, *words), 3, before=stop_and_edit)
    table.add(f"`{subject.name}`, cache filled before the edit: `{name}`", edited, theirs)
    return times


def make_copies_differ(project):
    """The ten copies are alike to the byte, which spares storyd some parsing that a real project would need."""
    for folder in project.root.glob("src[1-9]"):
        for path in folder.rglob("*.ts*"):
            path.write_bytes(path.read_bytes() + f"\n// {folder.name}\n".encode())
    project.commit()


def run(table, scratch):
    times = {}
    for subject in (subject for subject in SUBJECTS if table.wants(subject.name)):
        with table.attempt(subject.name), opened(subject, scratch) as project:
            times[subject] = measure(table, subject, project)
    if WISE not in times or WISE_X10 not in times:
        return
    for name in calls(WISE):
        table.add_growth(f"Empty cache: `{name}`", times[WISE][name], times[WISE_X10][name], 10)
    with opened(WISE_X10, scratch) as project:
        make_copies_differ(project)
        WISE_X10.code.maker(project)()
        try:
            for name, words in calls(WISE_X10).items():
                ours = median_ms(partial(project.text, *words), 1, before=partial(empty_cache, project))
                table.add_growth(f"The same, with no two files alike: `{name}`", times[WISE][name], ours, 10)
        finally:
            project.git("reset", "-q", "--hard", "HEAD^")
