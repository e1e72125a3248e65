"""Declares `code api-changes`, and the notes on refused args. What they need is imported at the first call."""

from attrs import evolve, frozen

from storyd.analysis.components.documents import ComponentDocs
from storyd.analysis.schema import param
from storyd.toolsets.declare import Context, Outcome, Tool
from storyd.workspace.snapshot import Snapshot


@frozen
class ApiChangesInput:
    since: str | None = param("A git ref. Default: HEAD.", default=None, minLength=1)


def _api_changes(given: ApiChangesInput, ctx: Context) -> Outcome:
    from storyd.toolsets.code.api_changes import changes_outcome

    return ctx.read(lambda snapshot: changes_outcome(snapshot, given.since))


API_CHANGES = Tool(
    "api-changes",
    "Find API changes",
    "Lists changes to components' props and to tokens, and the code that each breaks.",
    "read",
    ApiChangesInput,
    _api_changes,
    positional="since",
)


def with_story_notes(snapshot: Snapshot, docs: ComponentDocs) -> ComponentDocs:
    """Adds a note to each of the project's stories whose args its component refuses."""
    if not docs.stories:
        return docs
    from storyd.services.api.story_args import noted_story

    return evolve(docs, stories=tuple(noted_story(snapshot, story) for story in docs.stories))
