"""The tools for the notes that people leave on a mockup."""

import threading
import time
from typing import Literal

from attrs import frozen

from storyd.analysis.schema import param
from storyd.analysis.spec.annotations import MAX_TEXT, Note
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.outline import pages_of
from storyd.services.mockup import files
from storyd.services.mockup.notes import NoteAnswer
from storyd.services.mockup.service import MockupService
from storyd.toolsets.declare import Context, Outcome
from storyd.toolsets.mockup.answers import MOCKUP
from storyd.workspace.snapshot import CANCEL_CHECK_SECONDS, Snapshot
from storyd_shared.errors import StorydError

_MOST_SECONDS = 600
# No event tells of a change in a folder that git ignores.
_RECHECK_SECONDS = 0.5
_ID = "The note's id."


@frozen
class AnnotationsInput:
    mockup: str = param(MOCKUP)
    status: Literal["open", "resolved"] | None = param("Only this status.", default=None)
    page: str | None = param("Only this page id.", default=None)
    wait_seconds: float = param(
        "Wait this long for a new note or reply.",
        default=0,
        minimum=0,
        maximum=_MOST_SECONDS,
    )
    known_ids: list[str] | None = param(
        "With waitSeconds: the notes that are not new to you.",
        default=None,
    )


@frozen
class ReplyInput:
    mockup: str = param(MOCKUP)
    id: str = param(_ID)
    text: str = param("The reply.", minLength=1, maxLength=MAX_TEXT)


@frozen
class ResolveInput:
    mockup: str = param(MOCKUP)
    id: str = param(_ID)
    reply: str | None = param("What you did about it.", default=None, minLength=1, maxLength=MAX_TEXT)


def _describe(note: Note) -> str:
    place = "orphaned" if note.get("orphaned") else f"page {note.get('page')}, at {note.get('path')}"
    author = f" by {note['author']}" if "author" in note else ""
    lines = [f"- {note['id']} ({note.get('status')}{author}; {place}): {note.get('text')}"]
    lines += [f"  - {reply.get('author', 'reply')}: {reply.get('text')}" for reply in note.get("replies", ())]
    return "\n".join(line.replace("\n", "\n    ") for line in lines)


def _page_of(note: Note) -> object:
    """An orphan stays on the page where it was written."""
    context = note.get("context")
    return note.get("page", context.get("page") if isinstance(context, dict) else None)


def _replies_by_people(notes: list[Note]) -> dict[str, int]:
    return {note["id"]: sum(item.get("author") != "agent" for item in note.get("replies", ())) for note in notes}


def annotations(given: AnnotationsInput, ctx: Context) -> Outcome:
    name, service = files.parse_name(given.mockup), ctx.service(MockupService)

    def read(snapshot: Snapshot) -> list[Note]:
        notes = service.annotations(snapshot, name)
        if given.page is not None:
            pages = [str(page.get("id")) for _, page in pages_of(service.last_good(snapshot, name))]
            notes = [note for note in notes if _page_of(note) == given.page]
            if not notes and given.page not in pages:
                message = f"{name} has no page {quote(given.page)}. Its pages: {', '.join(pages) or 'none'}."
                raise StorydError("page-unknown", message)
        return [note for note in notes if given.status in (None, note["status"])]

    changed = threading.Event()
    unsubscribe = ctx.host.workspace.subscribe(changed.set)
    try:
        notes = ctx.read(read)
        counts = _replies_by_people(notes)
        seen = counts if given.known_ids is None else {id: counts.get(id, 0) for id in given.known_ids}
        deadline = time.monotonic() + given.wait_seconds
        if given.wait_seconds:
            ctx.client.caller.report("Waiting for a new note")
        while time.monotonic() < deadline:
            if any(count > seen.get(id, -1) for id, count in _replies_by_people(notes).items()):
                break
            _wait(changed, min(deadline, time.monotonic() + _RECHECK_SECONDS), ctx)
            try:
                notes = ctx.read(read)
            except StorydError:
                # An editor may have saved only half of the file so far.
                if time.monotonic() >= deadline:
                    raise
    finally:
        unsubscribe()
    text = "\n".join(map(_describe, notes)) or f"{name} has no such notes."
    return Outcome(True, {"annotations": notes}, text, {"annotationCount": len(notes)})


def _wait(changed: threading.Event, deadline: float, ctx: Context) -> None:
    while time.monotonic() < deadline and not changed.wait(CANCEL_CHECK_SECONDS):
        ctx.client.caller.check()
    ctx.client.caller.check()
    changed.clear()


def _answer(mockup: str, given: NoteAnswer, ctx: Context) -> Outcome:
    note = ctx.service(MockupService).answer(files.parse_name(mockup), given, ctx.client.caller)
    return Outcome(True, note, _describe(note), {"replyCount": len(note.get("replies", ()))})


def reply(given: ReplyInput, ctx: Context) -> Outcome:
    return _answer(given.mockup, NoteAnswer(given.id, reply=given.text), ctx)


def resolve_annotation(given: ResolveInput, ctx: Context) -> Outcome:
    return _answer(given.mockup, NoteAnswer(given.id, reply=given.reply, status="resolved"), ctx)
