"""/api/review. Each command answers with the new state."""

from collections.abc import Callable
from functools import partial

from attrs import frozen
from starlette.routing import Route

from storyd.adapters.web.exchange import Exchange, route
from storyd.adapters.web.servers import WebServers
from storyd.analysis.schema import param
from storyd.services.review.service import ReviewService
from storyd.services.review.views import ReviewsView
from storyd.workspace.caller import Caller


@frozen
class _Accept:
    id: str | None = param("The pending review that the person saw.", default=None)


@frozen
class _Feedback:
    story_id: str = param("One of the review's stories.")
    id: str | None = param("The review that the person saw.", default=None)
    approved: bool | None = param("Gives or withdraws approval.", default=None)
    comment: str | None = param("Adds a comment.", default=None)


def _service(exchange: Exchange) -> ReviewService:
    return exchange.host.service(ReviewService)


async def _command(exchange: Exchange, command: Callable[[Caller], ReviewsView]) -> object:
    return (await exchange.work(command)).as_json()


async def _events(exchange: Exchange) -> object:
    service = _service(exchange)
    await exchange.work(service.settle)
    return exchange.events(lambda snapshot: {"state": service.view(snapshot).as_json()}, lambda: None)


async def _accept(exchange: Exchange) -> object:
    return await _command(exchange, partial(_service(exchange).accept, id=(await exchange.body(_Accept)).id))


async def _feedback(exchange: Exchange) -> object:
    given = await exchange.body(_Feedback)
    give = partial(_service(exchange).give_feedback, given.story_id)
    return await _command(exchange, partial(give, id=given.id, approved=given.approved, comment=given.comment))


def routes(servers: WebServers) -> list[Route]:
    at = partial(route, servers, needs="review")
    return [
        at("GET /review", lambda it: _command(it, _service(it).show)),
        at("GET /review/events", _events),
        at("POST /review/accept", _accept),
        at("POST /review/dismiss", lambda it: _command(it, _service(it).dismiss)),
        at("POST /review/feedback", _feedback),
    ]
