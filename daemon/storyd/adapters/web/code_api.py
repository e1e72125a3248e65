"""/api/audit."""

from starlette.routing import Route

from storyd.adapters.web.exchange import Exchange, route
from storyd.adapters.web.servers import WebServers
from storyd.toolsets.code.kept import audit_outcome


async def _audit(exchange: Exchange) -> object:
    return exchange.events(lambda snapshot: {"audit": audit_outcome(snapshot).data}, lambda: None)


async def _usages(exchange: Exchange) -> object:
    return await exchange.tool("code.usages", of=exchange.request.query_params.get("of", ""))


def routes(servers: WebServers) -> list[Route]:
    return [
        route(servers, "GET /audit", _audit, needs="code"),
        route(servers, "GET /audit/usages", _usages, needs="code"),
    ]
