"""The test tool."""

from typing import Literal

from attrs import frozen

from storyd.analysis.schema import param
from storyd.toolsets.declare import Context, Outcome, Tool, Toolset
from storyd.toolsets.stories.refs import StoryRef

Reporter = Literal["minimal", "default", "verbose"]


@frozen
class RunInput:
    stories: list[StoryRef | str] | None = param("Only these stories. A plain string is a story id.", default=None)
    files: list[str] | None = param("Only story files in these folders, or whose path holds this text.", default=None)
    changed: bool | str = param(
        "Only the stories that the uncommitted changes reach; or, given a git ref, the changes since it.",
        default=False,
        minLength=1,
    )
    a11y: bool = param("Check accessibility too, if the project has addon-a11y.", default=True)
    reporter: Reporter | None = param(
        "`minimal` gives only what went wrong, `default` adds a line for each file, `verbose` lists every story.",
        default=None,
    )
    timeout: int = param("Seconds after which the run is stopped.", default=1800, minimum=1)


def _run(given: RunInput, ctx: Context) -> Outcome:
    # Imported here so that a docs answer does not wait for the module graph.
    from storyd.toolsets.test.run import run_tests

    return run_tests(given, ctx)


TEST = Toolset(
    "test",
    "Stories as browser tests.",
    (
        Tool(
            "run",
            "Run stories as tests",
            "Renders stories in a real browser with the project's Vitest, runs their play functions and checks "
            "accessibility. After an edit, pass `changed`. Selectors narrow each other; with none, every story runs.",
            "project",
            RunInput,
            _run,
            positional="files",
        ),
    ),
)
