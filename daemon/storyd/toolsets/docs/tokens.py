"""The `docs tokens` tool."""

from attrs import frozen

from storyd.analysis.schema import param
from storyd.toolsets.declare import Context, Outcome, Tool


@frozen
class TokensInput:
    query: str | None = param('Words or a name, such as "brand color".', default=None)
    value: str | None = param('Finds the tokens nearest to a raw value, such as "#4f46e5" or "12px".', default=None)
    type: str | None = param("Such as color, spacing, radius or fontSize.", default=None)


def _tokens(given: TokensInput, ctx: Context) -> Outcome:
    # The readers are imported at their first use, so that the daemon starts no later.
    from storyd.toolsets.docs.token_answers import tokens_outcome

    query, value = (given.query or "").strip(), (given.value or "").strip()
    return ctx.read(lambda snapshot: tokens_outcome(snapshot, query, value, given.type))


TOKENS = Tool(
    "tokens",
    "Find design tokens",
    "Lists design tokens, or finds them by words or by a raw value, with their modes and the ways to write them.",
    "read",
    TokensInput,
    _tokens,
    positional="query",
)
