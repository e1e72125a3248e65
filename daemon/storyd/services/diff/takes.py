"""What the drawing engine is asked for, and what it gives."""

from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING

from attrs import Factory, frozen

from storyd.analysis.diff.model import Picture, Subject, Variant
from storyd.services.mockup.drawing import Failure
from storyd.workspace.workspace import Workspace

if TYPE_CHECKING:
    from playwright.async_api import Page

Act = Callable[["Page"], Awaitable[None]]


@frozen
class Stage:
    """A running Storybook, and the workspace that it shows. A page that was loaded from an equal stage is still true.

    For comparing, Chromatic's masks apply, and a picture is as wide as its page. `borrowed` has the folders from
    which a copy of a commit takes its packages, and which its Storybook refuses to serve.
    """

    url: str
    workspace: Workspace
    is_for_comparing: bool
    stamp: str = ""
    borrowed: tuple[str, ...] = ()


@frozen(eq=False)
class Order:
    """A subject to draw. A mockup's page has a `job` for the frame, and a `policy` on what it may load.

    `act` runs on the drawn page before its picture. With a `problem`, it is known that nothing can be drawn.
    """

    subject: Subject
    usual: Variant = Factory(Variant)
    job: Mapping[str, object] | None = None
    policy: str = ""
    act: Act | None = None
    problem: str | None = None


@frozen
class Take:
    """One drawing. It has a picture unless it `is_skipped`, or `fatal` says why nothing could be drawn.

    `failures` are of a play function or of a mockup's nodes, and `notes` say what the picture does not show.
    `is_fresh` says that it was the first on its page, and `sightings` counts the pages that gave the same.
    """

    subject: Subject
    variant: Variant
    picture: Picture | None = None
    fatal: str | None = None
    failures: tuple[Failure, ...] = ()
    errors: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    text: str = ""
    elements: str = ""
    threshold: float = 0
    is_skipped: bool = False
    is_fresh: bool = False
    is_unstable: bool = False
    sightings: int = 1

    @property
    def key(self) -> tuple[str, str]:
        return self.subject.id, self.variant.label

    @property
    def failure(self) -> str | None:
        return self.fatal or next((failure.message for failure in self.failures), None)

    @property
    def is_confirmed(self) -> bool:
        return self.is_unstable or (self.is_fresh and self.sightings > 1)

    def looks_like(self, other: "Take") -> bool:
        """Two failures are alike whatever they show, since neither will be compared."""
        if self.failure or other.failure:
            return bool(self.failure and other.failure)
        return (self.picture and self.picture.digest) == (other.picture and other.picture.digest)
