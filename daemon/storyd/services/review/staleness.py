"""Whether a review and its approvals still hold. A change counts if `stories changed` would list the story for it."""

import os
import time

from attrs import evolve, frozen

from storyd.services.review import digests
from storyd.services.review.before import commit_of
from storyd.services.review.gallery import Gallery, gallery_now
from storyd.services.review.model import Feedback, Review
from storyd.services.stories.baseline import changes_since, save_baseline
from storyd.workspace import disk
from storyd.workspace.branches import checkout_count, current_branch
from storyd.workspace.snapshot import Snapshot

# An agent's last edits, and a formatter's, tend to land just after it has made the review.
GRACE_SECONDS = 10


@frozen
class CodeDrift:
    """How the code differs from what is under review. `files` may be empty, as when the baseline is lost."""

    exists: bool = False
    files: tuple[str, ...] = ()


@frozen
class CodeNow:
    """Compares reviews with the code of one snapshot. `baselines` and `pictures` are their folders."""

    snapshot: Snapshot
    baselines: str
    pictures: str
    now: float

    def saved(self, review: Review) -> str:
        """Saves the code of a review's stories, and gives that baseline's id. Raises an OSError."""
        return save_baseline(self.snapshot, self.baselines, review.story_ids)

    def gallery(self, review: Review) -> Gallery:
        return gallery_now(self.snapshot, self.pictures, commit_of(self.snapshot, review))

    def approval_holds(self, review: Review, story_id: str) -> bool:
        """Goes by the story's pixels where it has them both then and now, and else by its code."""
        feedback, drawing = review.feedback.get(story_id, Feedback()), self.gallery(review).fresh(story_id)
        if drawing is not None and drawing.fault:
            return False
        if drawing is not None and drawing.pixels and feedback.approved_pixels:
            return drawing.pixels == feedback.approved_pixels
        if feedback.approved_baseline is not None:
            changes = changes_since(self.snapshot, self.baselines, feedback.approved_baseline)
            return changes is not None and story_id not in changes.stories
        return feedback.approved_code is not None and digests.code_is_as_approved(self.snapshot, review, story_id)

    def staleness(self, review: Review) -> CodeDrift:
        """Gives the difference, less the edits of the review's first seconds."""
        difference = self._difference(review)
        if review.is_settled or not difference.files or self._has_git_intervened(review):
            return difference
        late = tuple(path for path in difference.files if not self._was_edited_in_grace(review, path))
        return CodeDrift(bool(late), late)

    def needs_settling(self, review: Review) -> bool:
        if review.is_settled:
            return False
        is_grace_over = self.now >= review.created + GRACE_SECONDS
        return is_grace_over or (self._difference(review).exists and not self.staleness(review).exists)

    def settled(self, review: Review) -> Review:
        """Takes the edits of a review's first seconds as part of it, and gives baselines to what has only digests."""
        if not self.needs_settling(review):
            return review
        baseline = review.baseline
        if (baseline is None or self._difference(review).exists) and not self.staleness(review).exists:
            baseline = self.saved(review)
        feedback = dict(review.feedback)
        for story_id, given in review.feedback.items():
            if given.approved_code is not None and self.approval_holds(review, story_id):
                feedback[story_id] = Feedback(self.saved(review), comments=given.comments)
        is_settled = self.now >= review.created + GRACE_SECONDS
        return evolve(review, baseline=baseline, feedback=feedback, is_settled=is_settled)

    def _difference(self, review: Review) -> CodeDrift:
        if review.baseline is None:
            files = digests.changed_files(self.snapshot, review)
            return CodeDrift(bool(files), tuple(files))
        changes = changes_since(self.snapshot, self.baselines, review.baseline)
        if changes is None:
            return CodeDrift(exists=True)
        return CodeDrift(bool(changes.stories), changes.files)

    def _has_git_intervened(self, review: Review) -> bool:
        """Tells whether git has brought other code, which is never one of the agent's last edits."""
        is_same_branch = review.branch in (None, current_branch(self.snapshot))
        return not is_same_branch or review.checkouts not in (None, checkout_count(self.snapshot))

    def _was_edited_in_grace(self, review: Review, path: str) -> bool:
        """Goes by file times, so that it holds for an edit which no daemon was there to see.

        The folders around the file count too, since an old file may have been moved here with its folder.
        """
        shared_with_root = set(disk.ancestors(self.snapshot.root))
        times: list[float] = []
        for place in disk.ancestors(disk.resolved(self.snapshot.root, path)):
            if times and place in shared_with_root:
                break
            try:
                status = os.stat(place)
            except OSError:
                continue
            times += [status.st_mtime, status.st_ctime]
        age = max(0.0, time.time() - max(times))
        return self.now - age <= review.created + GRACE_SECONDS
