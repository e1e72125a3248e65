"""Finds the project's tokens by words."""

from storyd.analysis.tokens.finding import TokenHit, TokenSearch
from storyd.services.tokens.service import token_catalog
from storyd.workspace.snapshot import Snapshot, query


def search_tokens(snapshot: Snapshot, text: str) -> list[TokenHit]:
    """Best first. A full match by words scores about 1, and a token's exact name or class 3."""
    return _token_search(snapshot).search(text) if token_catalog(snapshot).tokens else []


@query
def _token_search(snapshot: Snapshot) -> TokenSearch:
    return TokenSearch(token_catalog(snapshot).tokens)
