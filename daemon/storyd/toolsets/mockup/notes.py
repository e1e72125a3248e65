"""The tools for the notes that people leave on a mockup."""

import json
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Literal

from attrs import frozen

from storyd.analysis.markdown import as_text, list_item
from storyd.analysis.schema import param
from storyd.analysis.spec.annotations import AGENT, MAX_TEXT, NAMELESS, Note, NoteAnswer
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.outline import pages_of
from storyd.analysis.wording import counted
from storyd.services.mockup import files
from storyd.services.mockup.anchored import with_brief_nodes, with_each_node_once
from storyd.services.mockup.service import MockupService
from storyd.toolsets.budget import LEFT_OUT
from storyd.toolsets.declare import Context, Outcome
from storyd.toolsets.mockup.answers import FOR_ALL, MOCKUP, ROOM, count_that_fits, is_data_limited, json_size, text_size
from storyd.workspace.caller import CANCEL_CHECK_SECONDS
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

_MOST_SECONDS = 600
# No event tells of a change in a folder that git ignores.
_RECHECK_SECONDS = 0.5
_ROOM_FOR_REPLIES = ROOM // 2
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
    offset: int = param("Notes to skip.", default=0, minimum=0)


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


def _seen(note: Note) -> list[str]:
    """Says what the author was looking at."""
    context = note.get("context")
    if not isinstance(context, dict):
        return []
    chosen = context.get("globals")
    facts = [f"on {as_text(quote(context['quote']))}"] if context.get("quote") else []
    if isinstance(row := context.get("row"), dict):
        facts.append(f"row {as_text(row.get('number'))}" + (f" ({as_text(quote(row['key']))})" if "key" in row else ""))
    if context.get("state"):
        facts.append(f"state {as_text(json.dumps(context['state'], ensure_ascii=False))}")
    facts += [f"{as_text(context['width'])} px wide"] if context.get("width") else []
    facts += [as_text(f"{key} {value}") for key, value in chosen.items()] if isinstance(chosen, dict) else []
    return [", ".join(facts)] if facts else []


def _describe(note: Note) -> str:
    place = "orphaned" if note.get("orphaned") else f"page {as_text(_page_of(note))}, at {note.get('path')}"
    status = str(note.get("status"))
    if status == "resolved" and "resolvedBy" in note:
        status += f" by {as_text(note['resolvedBy'])}"
    facts = "; ".join([status, place, *_seen(note)])
    author = as_text(note.get("author", NAMELESS))
    lines = [list_item(f"{as_text(note['id'])} ({facts}) {author}: ", note.get("text"))]
    for reply in note.get("replies", ()):
        lines.append(list_item(f"{as_text(reply.get('author', 'reply'))}: ", reply.get("text"), indent="  "))
    return "\n".join(lines)


def _page_of(note: Note) -> object:
    """Gives a note's page. An orphan stays on the page where it was written."""
    context = note.get("context")
    return note.get("page") or (context.get("page") if isinstance(context, dict) else None)


def _replies_by_people(notes: list[Note]) -> dict[str, int]:
    return {note["id"]: sum(item.get("author") != AGENT for item in note.get("replies", ())) for note in notes}


def annotations(given: AnnotationsInput, ctx: Context) -> Outcome:
    name = files.parse_name(given.mockup)
    notes, new_ids = _await_notes(partial(_chosen_notes, ctx.service(MockupService), name, given), given, ctx)
    # What is new or open must not be what a limit or an offset leaves out.
    by_urgency = sorted(notes, key=lambda note: (note["id"] not in new_ids, note["status"] != "open"))
    wanted = _in_file_order(by_urgency[given.offset :], notes)
    shown, left_out = wanted, ""
    if ctx.is_limited:
        fitting = _fitting(with_brief_nodes(by_urgency[given.offset :]), ctx)
        shown = _in_file_order(fitting, notes)
        left_out = _what_is_left_out(shown, wanted, given.offset)
    text = "\n".join(map(_describe, shown)) or f"{name} has no such notes."
    data: dict[str, object] = {"annotations": shown if is_data_limited(ctx) else with_each_node_once(wanted)}
    if left_out and is_data_limited(ctx):
        data[LEFT_OUT] = left_out
    markdown = f"{text}\n\n> {left_out}" if left_out else text
    return Outcome(True, data, markdown, {"annotationCount": len(wanted)})


def _chosen_notes(service: MockupService, name: str, given: AnnotationsInput, snapshot: Snapshot) -> list[Note]:
    notes = service.annotations(snapshot, name)
    if given.page is not None:
        pages = [str(page.get("id")) for _, page in pages_of(service.last_good(snapshot, name))]
        notes = [note for note in notes if _page_of(note) == given.page]
        if not notes and given.page not in pages:
            message = f"{name} has no page {quote(given.page)}. Its pages: {', '.join(pages) or 'none'}."
            raise StorydError("page-unknown", message)
    return [note for note in notes if given.status in (None, note["status"])]


def _in_file_order(chosen: list[Note], notes: list[Note]) -> list[Note]:
    positions = {note["id"]: position for position, note in enumerate(notes)}
    return sorted(chosen, key=lambda note: positions[note["id"]])


def _fitting(notes: list[Note], ctx: Context) -> list[Note]:
    """Gives the leading notes that fit in an answer, and at least one."""
    notes = [_with_last_replies(note) for note in notes]
    sizes = (json_size(note) if ctx.format == "json" else text_size(_describe(note)) for note in notes)
    return notes[: max(count_that_fits(sizes, ROOM), 1)]


def _with_last_replies(note: Note) -> Note:
    """Drops the first replies of a thread that would fill most of an answer."""
    replies = note.get("replies", [])
    count = max(count_that_fits(map(json_size, reversed(replies)), _ROOM_FOR_REPLIES), 1)
    return note if count >= len(replies) else {**note, "replies": replies[-count:]}


def _what_is_left_out(shown: list[Note], wanted: list[Note], offset: int) -> str:
    sentences = []
    if len(shown) < len(wanted):
        rest = counted(len(wanted) - len(shown), "note")
        sentences.append(f"Left out to stay under 40 kB: {rest}. Ask again with `offset` {offset + len(shown)}.")
    reply_counts = {note["id"]: len(note.get("replies", ())) for note in wanted}
    if dropped := sum(reply_counts[note["id"]] - len(note.get("replies", ())) for note in shown):
        earlier = counted(dropped, "earlier reply", "earlier replies")
        sentences.append(f"Left out of long threads: {earlier}.")
    if sentences:
        sentences.append(FOR_ALL)
    return " ".join(sentences)


def _await_notes(
    read: Callable[[Snapshot], list[Note]], given: AnnotationsInput, ctx: Context
) -> tuple[list[Note], set[str]]:
    """Reads until a note is new or has a new reply, or the time is up. Gives the notes, and the ids of those."""
    changed = threading.Event()
    unsubscribe = ctx.host.workspace.subscribe(changed.set)
    try:
        notes = ctx.read(read)
        seen = _replies_by_people(notes)
        if given.known_ids is not None:
            seen = {id: seen.get(id, 0) for id in given.known_ids}
        deadline = time.monotonic() + given.wait_seconds
        if given.wait_seconds:
            ctx.client.caller.report("Waiting for a new note")
        while time.monotonic() < deadline and not _new_ids(notes, seen):
            _wait(changed, min(deadline, time.monotonic() + _RECHECK_SECONDS), ctx)
            try:
                notes = ctx.read(read)
            except StorydError:
                # An editor may have saved only half of the file so far.
                if time.monotonic() >= deadline:
                    raise
        return notes, _new_ids(notes, seen)
    finally:
        unsubscribe()


def _new_ids(notes: list[Note], seen: dict[str, int]) -> set[str]:
    return {id for id, count in _replies_by_people(notes).items() if id not in seen or count > seen[id]}


def _wait(changed: threading.Event, deadline: float, ctx: Context) -> None:
    while time.monotonic() < deadline and not changed.wait(CANCEL_CHECK_SECONDS):
        ctx.client.caller.check()
    ctx.client.caller.check()
    changed.clear()


def _answer(mockup: str, given: NoteAnswer, ctx: Context) -> Outcome:
    note = ctx.service(MockupService).answer(files.parse_name(mockup), given, ctx.client.caller)
    shown = _fitting(with_brief_nodes([note]), ctx)[0] if ctx.is_limited else note
    left_out = _what_is_left_out([shown], [note], offset=0)
    data: dict[str, object] = dict(shown if is_data_limited(ctx) else note)
    if left_out and is_data_limited(ctx):
        data[LEFT_OUT] = left_out
    markdown = f"{_describe(shown)}\n\n> {left_out}" if left_out else _describe(shown)
    return Outcome(True, data, markdown, {"replyCount": len(note.get("replies", ()))})


def reply(given: ReplyInput, ctx: Context) -> Outcome:
    return _answer(given.mockup, NoteAnswer(given.id, reply=given.text), ctx)


def resolve_annotation(given: ResolveInput, ctx: Context) -> Outcome:
    return _answer(given.mockup, NoteAnswer(given.id, reply=given.reply, status="resolved"), ctx)
