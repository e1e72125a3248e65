"""What people change in a mockup: their edits in the viewer, and the account of those that an agent gets."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, takewhile

from attrs import evolve, frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.json_text import JsonPath
from storyd.analysis.schema import param
from storyd.analysis.spec.differences import Change, changes_between, sentences
from storyd.analysis.spec.document import Document, digest_of
from storyd.analysis.spec.edits import Applied, Crossed, Edit, apply_edits
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.matching import match_nodes
from storyd.analysis.spec.patch import Unresolvable
from storyd.services.mockup import files
from storyd.services.mockup.history import History, content_with_digest
from storyd.services.mockup.versions import Cause, Version
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

_MOST_EDITS = 20
_MOST_QUOTED = 10
_ROOT_STEPS = 2


@frozen
class EditRequest:
    digest: str = param("Of the spec that the edits were made to.")
    edits: list[Edit] = param("Each is made to the result of the one before.", minItems=1)
    force: bool = param("Also replace what someone else has changed since.", default=False)


class EditDraft:
    """The draft for a write. It remembers what it did last, and to the spec of which digest."""

    def __init__(self, name: str, request: EditRequest) -> None:
        if len(request.edits) > _MOST_EDITS:
            raise StorydError("limit-exceeded", f"A request may hold {_MOST_EDITS} edits.")
        self._name, self._request = name, request
        self.applied = Applied(None, "", [])
        self.base = ""

    def __call__(self, snapshot: Snapshot, old: bytes | None) -> Document:
        present, seen = files.present_document(snapshot, self._name, old), None
        self.base = digest_of(old or b"")
        if self.base != self._request.digest:
            seen = files.usable_spec(content_with_digest(snapshot, self._name, self._request.digest) or b"")
            if seen is None:
                raise StorydError("edit-outdated", "The mockup has changed too often since then.")
        try:
            self.applied = apply_edits(self._request.edits, present.value, seen, is_forced=self._request.force)
        except Crossed as crossed:
            raise StorydError("edit-crossed" if crossed.can_be_forced else "edit-outdated", str(crossed)) from None
        except Unresolvable as error:
            raise StorydError("patch-failed", str(error)) from None
        return Document(self.applied.spec, present.duplicates)


@frozen
class Run:
    """The net changes of successive versions from one source, with their paths in the newest version."""

    source: str
    changes: list[Change]


def _runs(history: History, versions: list[Version], sources: tuple[Cause, ...], present: object) -> Iterator[Run]:
    """Takes versions newest first, of which the last is the start, and gives the runs oldest first."""
    earlier, *later = reversed(versions)
    # The id that a note brings is no change, so it does not end a run.
    for source, run in groupby((item for item in later if item.source != Cause.NOTE), key=lambda item: item.source):
        *_, last = run
        if source in sources:
            before, after = (files.usable_spec(history.content(item) or b"") for item in (earlier, last))
            now = match_nodes(after, present) if last is not versions[0] else None
            changes = [_in_present(change, now) for change in changes_between(before, after)]
            if changes:
                yield Run(source, changes)
        earlier = last


def _in_present(change: Change, now: dict[JsonPath, JsonPath] | None) -> Change:
    def moved(path: JsonPath | None) -> JsonPath | None:
        return path if now is None or path is None or len(path) <= _ROOT_STEPS else now.get(path)

    return evolve(change, after=moved(change.after), holder=moved(change.holder))


def changes_since(history: History, digest: str) -> list[Run]:
    """Gives all that was changed after the spec had that digest, except by a write or a patch."""
    digests = [version.digest for version in history.versions]
    if digest not in digests:
        raise StorydError("version-unknown", f"No version that is kept has the digest {quote(digest)}. Read the spec.")
    present = files.usable_spec(history.content(history.versions[0]) or b"")
    versions = history.versions[: digests.index(digest) + 1]
    return list(_runs(history, versions, (Cause.VIEWER, Cause.EDIT, Cause.RESTORE), present))


def _undoes(theirs: Change, mine: Change) -> bool:
    if theirs.kind == "removed":
        return mine.kind == "added" and (mine.subject, mine.place) == (theirs.subject, theirs.place)
    if theirs.after is None or mine.before is None:
        return False
    if mine.kind == "removed":
        return theirs.after[: len(mine.before)] == mine.before
    if theirs.kind == "moved":
        # Of two neighbours that change places, either may be said to have moved.
        return mine.kind == "moved" and mine.before[:-1] == theirs.after[:-1]
    return (mine.kind, mine.before, mine.key, mine.old) == (theirs.kind, theirs.after, theirs.key, theirs.new)


def protect_hand_edits(snapshot: Snapshot, name: str, spec: object, cause: Cause) -> None:
    """Raises a SourceError if a write that names no digest would undo edits that its author may not have seen."""
    seen_by = (Cause.WRITE, Cause.RESTORE) if cause is Cause.WRITE else (Cause.WRITE, Cause.RESTORE, Cause.PATCH)
    with suppress(OSError):
        history = History(snapshot.root, files.file_path(snapshot, name))
        unseen = list(takewhile(lambda version: version.source not in seen_by, history.versions))
        if all(version.source != Cause.VIEWER for version in unseen):
            return
        content = files.spec_bytes(snapshot, name) or b""
        present = files.usable_spec(content)
        mine = changes_between(present, spec)
        runs = _runs(history, history.versions[: len(unseen) + 1], (Cause.VIEWER,), present)
        lost = [change for run in runs for change in run.changes if any(_undoes(change, other) for other in mine)]
        if lost:
            listed = "; ".join(sentence.text for sentence in sentences(lost)[:_MOST_QUOTED])
            remedy = f"Keep those changes, or to overrule them give the digest {digest_of(content)}."
            raise SourceError("hand-edits-lost", f"This would undo what a person did in the viewer: {listed}. {remedy}")
