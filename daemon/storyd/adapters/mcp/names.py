"""The names and events of Storybook's addon-mcp 0.x, which live on in users' instructions to their agents."""

from attrs import evolve

from storyd.analysis.settings import Settings
from storyd.toolsets.declare import Client

# Today's name, then the tool's name in 0.x and its telemetry event.
_FORMERLY: dict[str, tuple[str, str | None]] = {
    "docs-list": ("list-all-documentation", "tool:listAllDocumentation"),
    "docs-show": ("get-documentation", "tool:getDocumentation"),
    "docs-show-story": ("get-documentation-for-story", "tool:getDocumentationForStory"),
    "stories-changed": ("get-changed-stories", "tool:getChangedStories"),
    "stories-find-by-component": ("get-stories-by-component", "tool:getStoriesByComponent"),
    "stories-preview": ("preview-stories", "tool:previewStories"),
    "stories-instructions": ("get-storybook-story-instructions", None),
    "review-create": ("display-review", "tool:displayReview"),
    "test-run": ("run-story-tests", "tool:runStoryTests"),
}

FORMER_NAMES = {name: former for name, (former, _) in _FORMERLY.items()}
FORMER_EVENTS = {name: event for name, (_, event) in _FORMERLY.items() if event}
CURRENT_NAMES = {former: name for name, former in FORMER_NAMES.items()}


def with_listed_names(client: Client, settings: Settings) -> Client:
    """An agent can call only the names that it was shown, so every answer must use those."""
    return evolve(client, tool_names=FORMER_NAMES) if settings.mcp_options.tool_names == "addon-0.x" else client
