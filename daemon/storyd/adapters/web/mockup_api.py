"""/api/mockup. docs/viewer.md describes it."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Literal

from attrs import frozen
from starlette.responses import JSONResponse
from starlette.routing import Route

from storyd.adapters.web.exchange import Exchange, route
from storyd.adapters.web.servers import WebServers
from storyd.analysis.schema import param
from storyd.analysis.spec.annotations import NAMELESS, NoteAnswer
from storyd.analysis.spec.issues import Issue
from storyd.analysis.spec.outline import is_version_2
from storyd.services.mockup import files
from storyd.services.mockup.anchored import with_each_node_once
from storyd.services.mockup.checking import saved_report
from storyd.services.mockup.drawing import Failure, failure_issues, saved_drawing
from storyd.services.mockup.notes import MESSAGE_ID, NewNote, Pin
from storyd.services.mockup.schema import spec_schema
from storyd.services.mockup.service import MockupService, require_react
from storyd.toolsets.mockup.reading import summary
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError


@frozen
class _NewStatus:
    status: Literal["open", "resolved"] = param("The note's new status.")
    author: str = param("Who sets it.", default=NAMELESS)


@frozen
class _Reply:
    text: str = param("The reply.")
    author: str = param("Who wrote it.", default=NAMELESS)
    id: str | None = param("With it, a reply that is sent again is saved once.", default=None, pattern=MESSAGE_ID)


@frozen
class _Restore:
    version: int = param("A number from the history.")
    digest: str | None = param("The digest of the spec that is to be replaced.", default=None)


@frozen
class _Failures:
    stream: str = param("The `stream` that this page gave when it asked for events.")
    digest: str = param("Of the spec that was drawn.")
    failures: list[Failure] = param("The nodes that could not be drawn.")


def mockup_name(exchange: Exchange) -> str:
    return files.parse_name(exchange.request.path_params["name"])


def mockup_service(exchange: Exchange) -> MockupService:
    return exchange.host.service(MockupService)


def _listing(service: MockupService, snapshot: Snapshot) -> dict[str, Any]:
    require_react(snapshot)
    return {"mockups": [summary(snapshot, service, name) for name in files.mockup_names(snapshot)]}


def _with_severity(issues: Iterable[Issue]) -> list[dict[str, str | int]]:
    return [issue.as_json() | {"severity": issue.severity} for issue in issues]


def mockup_state(service: MockupService, name: str, snapshot: Snapshot) -> dict[str, Any]:
    require_react(snapshot)
    saved, drawn = saved_drawing(snapshot, name), service.drawing(snapshot, name)
    spec, is_drawn = files.saved_spec(snapshot, name), saved.pages is not None
    return {
        "name": name,
        "title": drawn.title,
        "revision": snapshot.revision,
        "digest": saved.digest,
        "drawnDigest": None if drawn.pages is None else drawn.digest,
        "spec": spec if is_drawn else files.usable_spec(drawn.content if drawn.pages else b""),
        "undrawnSpec": None if is_drawn else spec,
        "pages": drawn.pages or [],
        "components": drawn.components,
        "issues": _with_severity(saved.issues),
    }


def _notes(service: MockupService, name: str, snapshot: Snapshot) -> dict[str, Any]:
    return {"annotations": with_each_node_once(service.annotations(snapshot, name))}


async def _list(exchange: Exchange) -> object:
    question = partial(_listing, mockup_service(exchange))
    if "text/event-stream" in exchange.request.headers.get("accept", ""):
        return exchange.events(lambda snapshot: {"mockups": question(snapshot)}, lambda: None)
    return await exchange.read(question)


async def _events(exchange: Exchange) -> object:
    name, service = mockup_name(exchange), mockup_service(exchange)

    def events(snapshot: Snapshot) -> dict[str, Any]:
        state = mockup_state(service, name, snapshot)
        try:
            return {"state": state, "annotations": _notes(service, name, snapshot)}
        except StorydError as error:
            return {"state": state, "annotations": {"annotations": [], "error": error.as_json()}}

    def type_issues(snapshot: Snapshot) -> dict[str, Any]:
        """The compiler's verdict on expressions, which the page is drawn without."""
        if not is_version_2(files.saved_spec(snapshot, name)):
            return {}
        drawing = saved_drawing(snapshot, name)
        more = [issue for issue in saved_report(snapshot, name).issues if issue not in drawing.issues]
        return {"types": {"digest": drawing.digest, "issues": _with_severity(more)}}

    await exchange.read(lambda snapshot: files.existing_spec(snapshot, name))
    await exchange.work(partial(service.before_drawing, name))
    stream = exchange.request.query_params.get("stream")
    if stream is not None:
        service.drawing_failures[stream] = name, "", []
    return exchange.events(events, lambda: service.drawing_failures.pop(stream, None), slow=type_issues)


async def _report_failures(exchange: Exchange) -> object:
    """They hold while that page is open, since only it can tell when an edit has mended them."""
    name, service, given = mockup_name(exchange), mockup_service(exchange), await exchange.body(_Failures)
    if given.stream in service.drawing_failures:
        service.drawing_failures[given.stream] = name, given.digest, failure_issues(given.failures)
    return {}


async def _annotate(exchange: Exchange) -> object:
    name, given = mockup_name(exchange), await exchange.body(NewNote)
    return JSONResponse(await exchange.work(partial(mockup_service(exchange).annotate, name, given)), 201)


async def _answer(exchange: Exchange, given: NoteAnswer) -> object:
    return await exchange.work(partial(mockup_service(exchange).answer, mockup_name(exchange), given))


async def _set_status(exchange: Exchange) -> object:
    given = await exchange.body(_NewStatus)
    return await _answer(exchange, NoteAnswer(exchange.request.path_params["id"], None, given.status, given.author))


async def _pin_again(exchange: Exchange) -> object:
    name, id, pin = mockup_name(exchange), exchange.request.path_params["id"], await exchange.body(Pin)
    return await exchange.work(partial(mockup_service(exchange).pin_again, name, id, pin))


async def _reply(exchange: Exchange) -> object:
    given = await exchange.body(_Reply)
    id = exchange.request.path_params["id"]
    return await _answer(exchange, NoteAnswer(id, given.text, "open", given.author, reply_id=given.id))


async def _restore(exchange: Exchange) -> object:
    given = await exchange.body(_Restore)
    return await exchange.tool(
        "mockup.restore", mockup=mockup_name(exchange), version=given.version, digest=given.digest
    )


async def _export(exchange: Exchange) -> object:
    return await exchange.tool(
        "mockup.export", mockup=mockup_name(exchange), page=exchange.request.query_params.get("page")
    )


def routes(servers: WebServers) -> list[Route]:
    at = partial(route, servers, needs="mockup")
    return [
        at("GET /mockup", _list),
        at("GET /mockup/schema", lambda it: it.read(spec_schema)),
        at("GET /mockup/{name}", lambda it: it.read(partial(mockup_state, mockup_service(it), mockup_name(it)))),
        at("GET /mockup/{name}/events", _events),
        at("GET /mockup/{name}/annotations", lambda it: it.read(partial(_notes, mockup_service(it), mockup_name(it)))),
        at("POST /mockup/{name}/annotations", _annotate),
        at("PATCH /mockup/{name}/annotations/{id}", _set_status),
        at("PUT /mockup/{name}/annotations/{id}/pin", _pin_again),
        at("POST /mockup/{name}/annotations/{id}/replies", _reply),
        at("POST /mockup/{name}/restore", _restore),
        at("GET /mockup/{name}/export", _export),
        at("POST /mockup/{name}/failures", _report_failures),
    ]
