"""The test tool."""

from storyd.toolsets.declare import Context, Outcome, Tool, Toolset
from storyd.toolsets.test.inputs import RunInput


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
            "Runs stories and their play functions in a browser. After an edit, pass `changed`. "
            "Selectors narrow each other; with none, every story runs.",
            "project",
            RunInput,
            _run,
            positional="files",
        ),
    ),
)
