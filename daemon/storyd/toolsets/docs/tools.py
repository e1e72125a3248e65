"""The docs tools."""

from storyd.toolsets.declare import Tool, Toolset
from storyd.toolsets.docs.listing import ListInput, list_docs
from storyd.toolsets.docs.searching import SEARCH
from storyd.toolsets.docs.show import SHOW, SHOW_STORY
from storyd.toolsets.docs.tokens import TOKENS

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
        SEARCH,
        SHOW,
        SHOW_STORY,
        TOKENS,
    ),
)
