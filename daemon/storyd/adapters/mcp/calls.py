"""One `tools/call`, and its usage record."""

import base64
import time
from functools import partial
from typing import Any

import mcp_types as types
import orjson
from attrs import evolve

from storyd.adapters.faults import contain
from storyd.adapters.invocation import milliseconds_since
from storyd.adapters.mcp.names import CURRENT_NAMES, FORMER_EVENTS, with_listed_names
from storyd.toolsets.budget import MAX_MARKDOWN_BYTES
from storyd.toolsets.declare import Client
from storyd.toolsets.host import ChosenTool, Host, NoSuchTool
from storyd.toolsets.reports import estimate_tokens
from storyd_shared.errors import StorydError

RECORD_TYPE = "addon-mcp"

# Storybook gives these tools' data beside their Markdown, and its clients may rely on that.
_WITH_DATA_UNASKED = ("stories-preview", "stories-find-by-component")
# Some hosts show the model both the text and the structured content, so a long answer would cost it double.
_TEXT_ALONE_IF_LONG = ("mockup_blocks",)
_LONGEST_SENT_TWICE = 5500


def _result(text: str, *, ok: bool, data: object = None, images: tuple[bytes, ...] = ()) -> types.CallToolResult:
    # A file's name may hold bytes that are not UTF-8, which the SDK could not send.
    content = types.TextContent(type="text", text=text.encode(errors="replace").decode())
    result = types.CallToolResult(content=[content], is_error=not ok)
    if isinstance(data, dict):
        result.structured_content = data
    for image in images:
        encoded = base64.b64encode(image).decode()
        result.content.append(types.ImageContent(type="image", data=encoded, mime_type="image/png"))
    return result


def _failure(error: StorydError, *, as_json: bool, is_structured: bool) -> types.CallToolResult:
    if not as_json and not is_structured:
        return _result(f"{error.message} [{error.code}]", ok=False)
    data = {"error": error.as_json()}
    return _result(orjson.dumps(data).decode(), ok=False, data=data if is_structured else None)


def _run(
    host: Host, chosen: ChosenTool, given: dict[str, Any], client: Client, caller_fields: dict[str, Any] | None
) -> types.CallToolResult:
    arguments, name, started = dict(given), chosen.name, time.perf_counter()
    wants_json, is_structured = arguments.pop("json", False), chosen.toolset.is_structured
    if not isinstance(wants_json, bool):
        raise StorydError("input-invalid", f"Invalid arguments for {name}. json: Expected boolean.")
    as_json = wants_json or is_structured
    asking = evolve(client, format="json" if as_json else "markdown", is_json_unasked=as_json and not wants_json)
    asking = with_listed_names(asking, chosen.settings)
    outcome = host.run(evolve(chosen, name=asking.tool_names.get(name, name)), arguments, asking)
    text = orjson.dumps(outcome.data).decode() if as_json else outcome.markdown
    if outcome.report is not None and caller_fields is not None:
        event = {"event": FORMER_EVENTS.get(name, outcome.report.event)}
        cost = {"success": outcome.ok, "tokens": estimate_tokens(text), "duration": milliseconds_since(started)}
        host.telemetry.record(RECORD_TYPE, outcome.report.flat() | event | cost | caller_fields)
    if name in _TEXT_ALONE_IF_LONG and not wants_json and len(text) > _LONGEST_SENT_TWICE:
        return _result(text, ok=True)
    # Some hosts show the model structured content in place of text, so it keeps to the same limit.
    has_data = as_json or (name in _WITH_DATA_UNASKED and len(orjson.dumps(outcome.data)) < MAX_MARKDOWN_BYTES)
    return _result(text, ok=outcome.ok or is_structured, data=outcome.data if has_data else None, images=outcome.images)


def call_tool(
    host: Host, name: str, given: dict[str, Any], client: Client, caller_fields: dict[str, Any] | None
) -> types.CallToolResult:
    """Runs a tool, and gives any failure as a result. `caller_fields` go into the record; with None, none is kept."""
    is_structured = False
    try:
        chosen = contain(partial(host.find, CURRENT_NAMES.get(name, name), client))
        is_structured = chosen.toolset.is_structured
        return contain(partial(_run, host, chosen, given, client, caller_fields))
    except NoSuchTool:
        # The specification has a protocol error for this, and a result for every other failure.
        raise
    except StorydError as error:
        return _failure(error, as_json=given.get("json") is True, is_structured=is_structured)
