"""The docs tools."""

from storyd.toolsets.declare import Context, Outcome, Tool, Toolset
from storyd.toolsets.docs.listing import ListInput, list_docs
from storyd.toolsets.docs.search_input import SearchInput
from storyd.toolsets.docs.show import SHOW, SHOW_STORY
from storyd.toolsets.docs.tokens import TOKENS


def _search(given: SearchInput, ctx: Context) -> Outcome:
    from storyd.toolsets.docs.searching import search_outcome

    return search_outcome(given, ctx)


DOCS = Toolset(
    "docs",
    "Components, their props and examples, and docs pages.",
    (
        Tool(
            "list",
            "List components and docs",
            "Lists the components that have stories, and docs pages, with ids and summaries. "
            "To find one thing, search is shorter.",
            "read",
            ListInput,
            list_docs,
            positional="filter",
        ),
        Tool(
            "search",
            "Search the design system",
            "Finds components (the project's and its libraries'), icons, tokens and docs pages by name or purpose. "
            "Look here before you build one.",
            "read",
            SearchInput,
            _search,
            positional="query",
        ),
        SHOW,
        SHOW_STORY,
        TOKENS,
    ),
)
