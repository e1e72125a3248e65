"""A review, as it is given and as it is stored."""

from typing import Literal

from attrs import Factory, frozen

from storyd.analysis.schema import param

Ending = Literal["updated", "replaced", "dismissed", "declined"]


@frozen
class Collection:
    title: str = param("A few words.")
    rationale: str = param("What to look for in these stories.")
    story_ids: list[str] = param("Ids that a tool gave you.")


@frozen
class ReviewInput:
    title: str = param("What is under review.")
    description: str = param("What changed, and why. **Bold**, _italic_ and `code` are shown as such.")
    collections: list[Collection] = param("Groups of stories, the most relevant first.")
    changed_files: list[str] = param("The files that you changed, or [].")
    updates: str | None = param("The id of a review whose verdicts carry over.", default=None)
    since: str | None = param('The git ref to show as "before".', default=None)

    @property
    def story_ids(self) -> list[str]:
        return list(dict.fromkeys(id for collection in self.collections for id in collection.story_ids))


@frozen
class Comment:
    text: str = param("What the person wrote.")
    created_at: str = param("When.")
    edited_at: str | None = param("When it was last reworded.", default=None)
    key: str | None = param("Tells a comment that is sent twice from two that are alike.", default=None)


@frozen
class Feedback:
    approved_baseline: str | None = param("If the person approved the story, the code as it was then.", default=None)
    approved_code: str | None = param("The same as a digest, in a review that has `digests`.", default=None)
    approved_pixels: str | None = param("A digest of the pictures that the person approved.", default=None)
    comments: list[Comment] = param("Oldest first.", default=Factory(list))

    @property
    def is_approved(self) -> bool:
        return self.approved_baseline is not None or self.approved_code is not None


@frozen
class Review:
    id: str = param("Random.")
    content: ReviewInput = param("As it was given.")
    created: float = param("In seconds since 1970, by the service's clock.")
    feedback: dict[str, Feedback] = param("By story id.", default=Factory(dict))
    series: str | None = param("The id of the first review that this one is an update of.", default=None)
    branch: str | None = param("The branch that it was made on, if that is known.", default=None)
    checkouts: int | None = param("How often git had replaced the work tree's files by then.", default=None)
    commit: str | None = param('The commit that is shown as "before".', default=None)
    baseline: str | None = param("The code that is under review.", default=None)
    is_settled: bool = param("Whether the edits of its first seconds have been dealt with.", default=False)
    digests: dict[str, str | None] = param("Of its files, if it was made with no baseline.", default=Factory(dict))

    @property
    def story_ids(self) -> list[str]:
        return self.content.story_ids

    @property
    def series_id(self) -> str:
        return self.series or self.id

    def has_title_on(self, title: str, branch: str | None) -> bool:
        return self.content.title == title and self.branch in (None, branch)


@frozen
class PastReview:
    version: Literal[1] = param("The format's version.")
    review: Review = param("As it was when it ended.")
    ending: Ending = param("Why it is no longer on show.")
    ended: float = param("In seconds since 1970.")
    successor: str | None = param("The id of the review that took its place.", default=None)


@frozen
class OpenReviews:
    version: Literal[1] = param("The format's version.")
    current: Review | None = param("The review on show.", default=None)
    pending: Review | None = param("A newer one, until a person accepts it.", default=None)

    @property
    def both(self) -> list[Review]:
        """Those that there are, the newer first."""
        return [review for review in (self.pending, self.current) if review is not None]
