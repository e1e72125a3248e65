"""The input of the test tool."""

from typing import Literal

from attrs import frozen

from storyd.analysis.schema import param
from storyd.toolsets.stories.refs import StoryRef

Reporter = Literal["minimal", "default", "verbose"]


@frozen
class RunInput:
    stories: list[StoryRef | str] | None = param("Story ids, or objects.", default=None)
    files: list[str] | None = param("Folders, or parts of story file paths.", default=None)
    changed: bool | str = param(
        "What uncommitted changes reach, or those since a git ref.",
        default=False,
        minLength=1,
    )
    a11y: bool = param("Check accessibility too.", default=True)
    reporter: Reporter | None = param(
        "List failures, each file, or each story.",
        default=None,
    )
    junit: str | None = param("An .xml file to write for CI.", default=None)
    timeout: int = param("In seconds.", default=1800, minimum=1)
