"""The stories tools. The module graph is imported on first use, so that a docs answer does not wait for it."""

from attrs import frozen

from storyd.analysis.schema import param
from storyd.toolsets.declare import Context, Outcome, Tool, Toolset
from storyd.toolsets.stories.preview import PreviewInput, preview
from storyd.toolsets.stories.skills import InstructionsInput, instructions


@frozen
class ChangedInput:
    since: str | None = param(
        'A git ref such as "main", to count its later commits too.',
        default=None,
        minLength=1,
    )


@frozen
class FindInput:
    component_paths: list[str] = param("Files, folders, components or tokens.", minItems=1, examples=[["--gap"]])
    max_distance: int = param("The most imports from story to file.", default=3, minimum=1)


def _changed(given: ChangedInput, ctx: Context) -> Outcome:
    from storyd.toolsets.stories.changed import changed_outcome

    return ctx.read(lambda snapshot: changed_outcome(snapshot, given.since))


def _find(given: FindInput, ctx: Context) -> Outcome:
    from storyd.toolsets.stories.find import find_outcome

    cwd = ctx.client.cwd or ctx.host.workspace.root
    return ctx.read(lambda snapshot: find_outcome(snapshot, tuple(given.component_paths), given.max_distance, cwd))


STORIES = Toolset(
    "stories",
    "What a change touches, who uses a component, and links to stories.",
    (
        Tool(
            "changed",
            "List changed stories",
            "Lists the stories, docs pages and mockups that uncommitted changes reach, and why. "
            "Use it after an edit, to choose what to test and show.",
            "read",
            ChangedInput,
            _changed,
            positional="since",
        ),
        Tool(
            "find-by-component",
            "Find a component's stories",
            "Lists the stories that use a file or component, nearest first. Use it before you edit something shared.",
            "read",
            FindInput,
            _find,
            positional="componentPaths",
        ),
        Tool(
            "preview",
            "Link to stories",
            "Gives each story's URL, and starts Storybook if need be. Pass the links on to the user unchanged.",
            "read",
            PreviewInput,
            preview,
            positional="stories",
        ),
        Tool(
            "instructions",
            "Read this project's guidance",
            "How to build UI and to write, test and show stories here. Read it before you write a component or story.",
            "read",
            InstructionsInput,
            instructions,
            positional="topic",
        ),
    ),
)
