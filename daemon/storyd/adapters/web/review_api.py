"""/api/review. Each command that concerns verdicts answers with the new state."""

from collections.abc import Callable
from functools import partial

import httpx2
from attrs import Factory, frozen
from starlette.responses import FileResponse
from starlette.routing import Route

from storyd.adapters.web.exchange import Exchange, route
from storyd.adapters.web.servers import WebServers
from storyd.analysis.schema import as_json, param
from storyd.services.review.service import ReviewService
from storyd.services.review.views import ReviewsView
from storyd.services.stories.service import StoriesService
from storyd.toolsets.review.comparing import compare
from storyd.workspace.caller import Caller
from storyd.workspace.environment import client_environment
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError


@frozen
class _Seen:
    id: str | None = param("The newest review that the person saw.", default=None)


@frozen
class _Feedback:
    story_id: str = param("One of the review's stories.")
    id: str | None = param("The review that the person saw.", default=None)
    approved: bool | None = param("Gives or withdraws approval.", default=None)
    comment: str | None = param("Adds a comment.", default=None)
    key: str | None = param("The same when a comment is sent again, so that it is saved once.", default=None)
    replaces: int | None = param("The position of the comment that `comment` rewords.", default=None)


@frozen
class _Approval:
    stories: dict[str, str | None] = param("By story id, the pixels that the person saw.")
    id: str | None = param("The review that the person saw.", default=None)


@frozen
class _Draw:
    first: list[str] = param("The stories that the person looks at.", default=Factory(list))
    again: list[str] = param("Stories to draw though their code is the same.", default=Factory(list))


def _service(exchange: Exchange) -> ReviewService:
    return exchange.host.service(ReviewService)


async def _command(exchange: Exchange, command: Callable[[Caller], ReviewsView]) -> object:
    return (await exchange.work(command)).as_json()


async def _events(exchange: Exchange) -> object:
    service = _service(exchange)

    def question(snapshot: Snapshot) -> dict[str, object]:
        return {"pictures": as_json(service.pictures(snapshot)), "state": service.view(snapshot).as_json()}

    await exchange.work(service.settle)
    return exchange.events(question, lambda: None)


async def _end(command: Callable[[ReviewService, Caller, str | None], ReviewsView], exchange: Exchange) -> object:
    seen = await exchange.body(_Seen)
    return await _command(exchange, lambda caller: command(_service(exchange), caller, seen.id))


async def _feedback(exchange: Exchange) -> object:
    given = await exchange.body(_Feedback)
    give = partial(_service(exchange).give_feedback, given.story_id, id=given.id, approved=given.approved)
    return await _command(exchange, partial(give, comment=given.comment, key=given.key, replaces=given.replaces))


async def _approve(exchange: Exchange) -> object:
    given = await exchange.body(_Approval)
    return await _command(exchange, partial(_service(exchange).approve, given.stories, id=given.id))


async def _draw(servers: WebServers, exchange: Exchange) -> object:
    given, service = await exchange.body(_Draw), _service(exchange)
    client_environment.set(servers.environment)
    if given.again:
        await exchange.work(partial(service.outdate, given.again))
    return {"left": await exchange.work(partial(service.draw, partial(compare, exchange.host), first=given.first))}


async def _storybook(servers: WebServers, exchange: Exchange) -> object:
    """Answers only once Storybook has, so that the page can tell one that hangs."""
    client_environment.set(servers.environment)
    url = await exchange.work(exchange.host.service(StoriesService).frame_source)
    try:
        async with httpx2.AsyncClient(timeout=60, trust_env=False) as client:
            await client.head(f"{url}/favicon.svg")
    except (httpx2.HTTPError, httpx2.InvalidURL):
        raise StorydError("storybook-not-running", f"Storybook at {url} does not answer. Start it again.") from None
    return {"url": url}


async def _picture(exchange: Exchange) -> object:
    path = _service(exchange).picture_path(exchange.request.path_params["name"])
    if path is None:
        raise StorydError("story-unknown", "The review has no such picture.")
    return FileResponse(path)


def routes(servers: WebServers) -> list[Route]:
    at = partial(route, servers, needs="review")
    return [
        at("GET /review", lambda it: _command(it, _service(it).show)),
        at("GET /review/events", _events),
        at("GET /review/pictures/{name}", _picture),
        at("POST /review/accept", partial(_end, ReviewService.accept)),
        at("POST /review/decline", partial(_end, ReviewService.decline)),
        at("POST /review/dismiss", partial(_end, ReviewService.dismiss)),
        at("POST /review/feedback", _feedback),
        at("POST /review/approve", _approve),
        at("POST /review/draw", partial(_draw, servers)),
        at("POST /review/storybook", partial(_storybook, servers)),
    ]
