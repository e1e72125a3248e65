"""What the viewer needs to edit a mockup by hand. docs/viewer.md describes it."""

from collections.abc import Callable
from functools import partial

import orjson
from starlette.routing import Route

from storyd.adapters.web.exchange import Exchange, route
from storyd.adapters.web.mockup_api import mockup_name, mockup_service, mockup_state
from storyd.adapters.web.servers import WebServers
from storyd.analysis.spec.edits import carried_path
from storyd.services.mockup import files
from storyd.services.mockup.drawing import drawing_of
from storyd.services.mockup.hand_edits import EditDraft, EditRequest
from storyd.services.mockup.history import content_with_digest
from storyd.services.mockup.timeline import version_facts
from storyd.services.mockup.versions import Cause
from storyd.toolsets.mockup import palette
from storyd.toolsets.mockup.answers import by_severity
from storyd.workspace.snapshot import Snapshot

_GRID = {"display": "grid", "gridTemplateColumns": "repeat(6, 1fr)"}
_CELL = {"display": "grid", "placeItems": "center", "height": 52}


def _asked(exchange: Exchange, *names: str) -> list[str]:
    return [exchange.request.query_params.get(name, "") for name in names]


async def _edit(exchange: Exchange) -> object:
    """The new state comes with the answer, so that the next edit is made to it."""
    name, service = mockup_name(exchange), mockup_service(exchange)
    draft = EditDraft(name, await exchange.body(EditRequest))
    written = await exchange.work(partial(service.write, name, draft, cause=Cause.VIEWER))
    answer = {"ok": written.ok, **by_severity(written.issues), "digest": written.digest, "path": draft.applied.path}
    if not written.ok:
        return answer
    undo = [
        {"action": edit.action, "path": edit.path, "value": edit.value, "to": edit.to} for edit in draft.applied.undo
    ]
    return answer | {
        "base": draft.base,
        "undo": undo,
        "state": await exchange.read(partial(mockup_state, service, name)),
    }


async def _follow(exchange: Exchange) -> object:
    name, (path, *digests) = mockup_name(exchange), _asked(exchange, "path", "from", "to")

    def find(snapshot: Snapshot) -> object:
        seen, present = (files.usable_spec(content_with_digest(snapshot, name, digest) or b"") for digest in digests)
        return {"path": carried_path(seen, path, present)}

    return await exchange.read(find)


async def _history(exchange: Exchange) -> object:
    name = mockup_name(exchange)
    history = await exchange.tool("mockup.history", mockup=name)
    digests = [version["digest"] for version in history["versions"]]
    facts = await exchange.read(lambda snapshot: version_facts(snapshot, name, digests))
    return history | {"versions": [version | more for version, more in zip(history["versions"], facts, strict=True)]}


def _preview(snapshot: Snapshot, node: palette.SpecNode) -> dict[str, object]:
    drawing = drawing_of(snapshot, orjson.dumps(palette.page_of(node)))
    problem = next((issue.message for issue in drawing.issues if issue.severity == "error"), None)
    return {"page": drawing.pages and drawing.pages[0], "components": drawing.components, "problem": problem}


def _starter(snapshot: Snapshot, type: str, story: str) -> object:
    node = palette.starter(snapshot, type, story)
    return {"node": node, "preview": _preview(snapshot, node)}


def _icons(snapshot: Snapshot, words: str) -> object:
    offers = palette.icon_offers(snapshot, words)
    cells = [{"type": "div", "options": {"style": _CELL}, "children": [{"type": offer["value"]}]} for offer in offers]
    return {
        "offers": offers,
        "preview": _preview(snapshot, {"type": "div", "options": {"style": _GRID}, "children": cells}),
    }


def routes(servers: WebServers) -> list[Route]:
    at = partial(route, servers, needs="mockup")

    def question(where: str, answer: Callable[..., object], *names: str) -> Route:
        return at(where, lambda it: it.read(lambda snapshot: answer(snapshot, *_asked(it, *names))))

    return [
        at("POST /mockup/{name}/edits", _edit),
        at("GET /mockup/{name}/follow", _follow),
        at("GET /mockup/{name}/history", _history),
        question("GET /palette/panel", palette.panel_of, "type", "story"),
        question("GET /palette/starter", _starter, "type", "story"),
        question("GET /palette/icons", _icons, "query"),
        question("GET /palette/blocks", lambda *asked: {"offers": palette.block_offers(*asked)}, "query"),
        question(
            "GET /palette/tokens", lambda *asked: {"offers": palette.token_offers(*asked)}, "type", "query", "value"
        ),
    ]
