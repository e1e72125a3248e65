"""`stories preview`."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from attrs import frozen

from storyd.analysis.markdown import inline_code
from storyd.analysis.schema import param
from storyd.analysis.url_args import encode_args
from storyd.services.stories.service import StoriesService
from storyd.toolsets.declare import Context, Outcome
from storyd.toolsets.stories.refs import StoryRef, UnknownStory, find_story
from storyd.toolsets.stories.wording import code_list
from storyd.workspace.dev_server import is_silent
from storyd.workspace.snapshot import Snapshot


@frozen
class PreviewRef(StoryRef):
    props: dict[str, Any] | None = param("Args to override.", default=None)
    globals: dict[str, Any] | None = param("Such as a theme.", default=None)


@frozen
class PreviewInput:
    stories: list[PreviewRef | str] = param("Story ids, or objects.", minItems=1)


def preview(given: PreviewInput, ctx: Context) -> Outcome:
    refs = [PreviewRef(ref) if isinstance(ref, str) else ref for ref in given.stories]
    rows = ctx.read(lambda snapshot: [_row(snapshot, ref) for ref in refs])
    links, notes = [row for row in rows if "previewUrl" in row], {}
    if links:
        origin = (ctx.origin or ctx.service(StoriesService).storybook_url(ctx.client.caller)).rstrip("/")
        if ctx.origin and is_silent(origin):
            notes["instructions"] = f"Nothing answers at {origin}, the configured address. Start Storybook there."
        for row in links:
            row["previewUrl"] = origin + row["previewUrl"]
    text = "\n".join([*(line for row in rows for line in _lines(row)), *notes.values()])
    telemetry = {"inputStoryCount": len(rows), "outputStoryCount": len(links)}
    return Outcome(True, {"stories": rows} | notes, text, telemetry)


def _row(snapshot: Snapshot, ref: PreviewRef) -> dict[str, Any]:
    """Describes one link. Its `previewUrl` still lacks the origin."""
    # Imported here because it brings in the docs service, which would slow every other stories tool.
    from storyd.services.stories.declared_args import undeclared_args

    try:
        entry = find_story(snapshot, ref)
    except UnknownStory as error:
        return {"input": ref.as_json(), "error": error.message}
    url = f"/?path=/{entry.type}/{quote(entry.id, safe=':')}"
    omitted: dict[str, str] = {}
    for parameter, name, values in (("args", "props", ref.props), ("globals", "globals", ref.globals)):
        encoded, left_out = encode_args(values or {})
        url += f"&{parameter}={encoded}" if encoded else ""
        omitted |= {f"{name}.{key}": reason for key, reason in left_out.items()}
    carried = [key for key in ref.props or () if f"props.{key}" not in omitted]
    notes = {
        "omitted": [{"key": key, "reason": reason} for key, reason in omitted.items()],
        "undeclaredProps": undeclared_args(snapshot, entry, carried),
    }
    return {"title": entry.title, "name": entry.name, "previewUrl": url} | {key: it for key, it in notes.items() if it}


def _lines(row: dict[str, Any]) -> Iterator[str]:
    yield row.get("error") or row["previewUrl"]
    for item in row.get("omitted", ()):
        yield f"  The link leaves out {inline_code(item['key'])}: {item['reason']}. Write a story with that value."
    if names := row.get("undeclaredProps"):
        yield f"  Storybook will ignore {code_list(names)}: a link sets only a story's own `args` or `argTypes`."
