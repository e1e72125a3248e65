"""`stories preview`."""

from typing import Any
from urllib.parse import quote

from attrs import frozen

from storyd.analysis.index.model import Entry
from storyd.analysis.schema import param
from storyd.analysis.url_args import encode_args
from storyd.services.stories.service import StoriesService
from storyd.toolsets.declare import Context, Outcome
from storyd.toolsets.stories.refs import StoryRef, find_story
from storyd.toolsets.stories.wording import code
from storyd.workspace.dev_server import is_silent


@frozen
class PreviewRef(StoryRef):
    props: dict[str, Any] | None = param("Args that replace the story's own.", default=None)
    globals: dict[str, Any] | None = param("Storybook globals, such as a theme or a locale.", default=None)


@frozen
class PreviewInput:
    stories: list[PreviewRef | str] = param("The stories to link to. A plain string is a story id.", minItems=1)


def preview(given: PreviewInput, ctx: Context) -> Outcome:
    refs = [PreviewRef(ref) if isinstance(ref, str) else ref for ref in given.stories]
    found = ctx.read(lambda snapshot: [find_story(snapshot, ref) for ref in refs])
    origin, notes = "", {}
    if any(isinstance(entry, Entry) for entry in found):
        origin = (ctx.origin or ctx.service(StoriesService).storybook_url(ctx.client.caller)).rstrip("/")
        if ctx.origin and is_silent(origin):
            notes["instructions"] = f"Nothing answers at {origin}, the configured address. Start Storybook there."
    rows = [
        {"input": ref.as_json(), "error": entry} if isinstance(entry, str) else _link(origin, entry, ref)
        for ref, entry in zip(refs, found, strict=True)
    ]
    text = "\n".join([*(line for row in rows for line in _lines(row)), *notes.values()])
    telemetry = {"inputStoryCount": len(rows), "outputStoryCount": sum("previewUrl" in row for row in rows)}
    return Outcome(True, {"stories": rows} | notes, text, telemetry)


def _link(origin: str, entry: Entry, ref: PreviewRef) -> dict[str, Any]:
    url = f"{origin}/?path=/{entry.type}/{quote(entry.id, safe=':')}"
    omitted = []
    for parameter, name, values in (("args", "props", ref.props), ("globals", "globals", ref.globals)):
        encoded, left_out = encode_args(values or {})
        url += f"&{parameter}={encoded}" if encoded else ""
        omitted += [{"key": f"{name}.{key}", "reason": reason} for key, reason in left_out.items()]
    return {"title": entry.title, "name": entry.name, "previewUrl": url} | ({"omitted": omitted} if omitted else {})


def _lines(row: dict[str, Any]) -> list[str]:
    if "error" in row:
        return [row["error"]]
    left_out = (f"  The link leaves out {code(item['key'])}: {item['reason']}." for item in row.get("omitted", ()))
    return [row["previewUrl"], *left_out, *["  To show such a value, write a story with it."] * ("omitted" in row)]
