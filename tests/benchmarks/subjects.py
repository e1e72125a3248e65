"""The projects that are timed, each as a git repository that Storybook can run, and the edits made to them."""

import contextlib
import itertools
import os
import shutil
from dataclasses import dataclass

from storyd_client.demo import copy_sample
from support.packages import copy_packages, corpus, sample_packages
from support.project import Project


@dataclass(frozen=True)
class Edit:
    """`new` has a place for a number, so that the edit can be made any number of times. So has `seen`,
    which is what an answer then holds, if that is not all of `new`.
    """

    path: str
    old: str
    new: str
    seen: str | None = None

    def maker(self, project):
        """A function that makes the edit anew, and returns the text that it put in."""
        original, numbers = project.git("show", f"HEAD:{self.path}"), itertools.count()
        assert self.old in original

        def make():
            number = next(numbers)
            (project / self.path).write_text(original.replace(self.old, self.new.format(number)))
            return (self.seen or self.new).format(number)

        return make


@dataclass(frozen=True)
class Subject:
    """`comment` shows in the component's docs, and `code` changes what stories draw.

    The comment is in the component's own file, since Storybook does not notice an edit to a file of types.
    """

    name: str
    story: str
    comment: Edit
    code: Edit
    their_runs: int = 3

    @property
    def prop(self):
        """Puts a new prop in front of the one that has the comment."""
        return Edit(
            self.comment.path, self.comment.old, f"New. */ added{{}}?: string; /** {self.comment.old}", "added{}"
        )

    @property
    def component(self):
        return self.story.partition("--")[0]


def _comment(path, words):
    return Edit(path, words, words + " {}")


def _wise(name, folder, prefix, their_runs):
    comment = _comment(f"{folder}/Button/LegacyButton/LegacyButton.tsx", "Makes the button take up the full width")
    # Most stories reach this class name, which is the most work that one edit can make.
    code = Edit(f"{folder}/Body/Body.tsx", "--pre-line", "--pre-{}")
    return Subject(name, f"{prefix}actions-button--size", comment, code, their_runs)


ACME = Subject(
    "acme-ui",
    "actions-button--primary",
    _comment("src/components/Button/Button.tsx", "Shows a spinner"),
    Edit("src/components/Button/Button.tsx", "btn-ghost", "btn-{}"),
)
WISE = _wise("wise", "src", "", 3)
WISE_X10 = _wise("wise-x10", "src0", "p0-", 1)
# Nothing was tuned on these two.
NAVIKT = Subject(
    "navikt",
    "ds-react-button--medium",
    _comment("src/button/Button.tsx", "Button Icon"),
    Edit("src/button/Button.tsx", "navds-button--loading", "navds-button--{}"),
)
WP_UI = Subject(
    "wp-ui",
    "design-system-components-button--outline",
    _comment("src/button/button.tsx", "A versatile button component"),
    Edit("src/button/button.tsx", "styles.button,", "styles.button{},"),
)
SUBJECTS = (ACME, WISE, WISE_X10, NAVIKT, WP_UI)


def _add_storybook(project):
    """From `wise`, with whatever else of its packages the project lacks."""
    ours, theirs = project / "node_modules", corpus() / "wise/node_modules"
    shutil.rmtree(ours / ".bin", ignore_errors=True)
    for package in (*theirs.glob("[!@]*"), *theirs.glob("@*/*")):
        target = ours / package.relative_to(theirs)
        if package.is_dir() and package.name != ".cache" and not target.exists():
            copy_packages(package, target)
    project.replace(".storybook/main.ts", "'@storybook/addon-docs'", "'@storybook/addon-docs', '@storybook/addon-mcp'")
    shutil.copy(corpus() / "wise/tsconfig.json", project.root)
    project.write({".gitignore": "node_modules\n"})


def _make(subject, root):
    if subject is ACME:
        copy_sample(root)
        copy_packages(sample_packages(), root / "node_modules")
    else:
        Project(corpus() / subject.name).copy_to(root)
    if subject in (NAVIKT, WP_UI):
        _add_storybook(Project(root))
    Project(root).commit()


@contextlib.contextmanager
def opened(subject, scratch):
    """The project with no edits and no daemon. The parts of one run share a copy."""
    project = Project(scratch.parent / subject.name)
    if not project.root.exists():
        _make(subject, project.root)
        # Or the system would be writing the copy out while it is timed.
        os.sync()
    try:
        yield project
    finally:
        project.stop()
        project.git("reset", "-q", "--hard")
        project.git("clean", "-qfd")
