"""The input of `docs search`, apart from its handler, which is slow to import."""

from typing import Literal

from attrs import frozen

from storyd.analysis.schema import param
from storyd.toolsets.docs.listing import STORYBOOK_ID

Kind = Literal["component", "icon", "token", "doc"]


@frozen
class SearchInput:
    query: str = param('What you need, such as "date picker" or "delete icon".', minLength=1)
    kind: Kind | None = param("Search only these.", default=None)
    limit: int = param("The most results.", default=10, minimum=1)
    storybook_id: str | None = param(STORYBOOK_ID, default=None)
