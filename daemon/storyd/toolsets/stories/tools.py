"""The stories tools. The module graph is imported on first use, so that a docs answer does not wait for it."""

from attrs import frozen

from storyd.analysis.schema import param
from storyd.toolsets.declare import Context, Outcome, Tool, Toolset
from storyd.toolsets.stories.preview import PreviewInput, preview
from storyd.toolsets.stories.skills import InstructionsInput, instructions


@frozen
class ChangedInput:
    since: str | None = param(
        'A git ref such as "main", to include the commits made since it. Without it, only uncommitted changes count.',
        default=None,
        minLength=1,
    )


@frozen
class FindInput:
    component_paths: list[str] = param("Files, folders or component names.", minItems=1)
    max_distance: int = param("The most imports between a story and the file.", default=3, minimum=1)


def _changed(given: ChangedInput, ctx: Context) -> Outcome:
    from storyd.toolsets.stories.changed import changed_outcome

    return ctx.read(lambda snapshot: changed_outcome(snapshot, given.since))


def _find(given: FindInput, ctx: Context) -> Outcome:
    from storyd.toolsets.stories.find import find_outcome

    cwd = ctx.client.cwd or ctx.host.workspace.root
    return ctx.read(lambda snapshot: find_outcome(snapshot, given.component_paths, given.max_distance, cwd))


STORIES = Toolset(
    "stories",
    "What a change touches, who uses a component, and links to stories.",
    (
        Tool(
            "changed",
            "List the stories that a change reaches",
            "Lists the new, modified and related stories, docs pages and mockups that the uncommitted changes reach, "
            "each with the imports that lead there. Use it after an edit, to choose what to test and show.",
            "read",
            ChangedInput,
            _changed,
            positional="since",
        ),
        Tool(
            "find-by-component",
            "Find the stories that use a component",
            "Lists the stories that use a file, a folder or a component, nearest first. Distance 0 is the story file "
            "itself, and 1 a direct import. Use it before you edit something shared.",
            "read",
            FindInput,
            _find,
            positional="componentPaths",
        ),
        Tool(
            "preview",
            "Link to stories",
            "Gives the Storybook URL of each story, with other props or globals if asked. It starts Storybook if none "
            "is running. Pass the links on to the user exactly as they are.",
            "read",
            PreviewInput,
            preview,
            positional="stories",
        ),
        Tool(
            "instructions",
            "Read how to work in this project",
            "Short guidance on building UI, writing and testing stories, and showing the result, fitted to this "
            "project's framework and story style. Read it before you write a component or a story.",
            "read",
            InstructionsInput,
            instructions,
            positional="topic",
        ),
    ),
)
