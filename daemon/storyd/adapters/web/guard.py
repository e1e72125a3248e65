"""Who may talk to the web surface at all: this machine, under a loopback name, from no other site."""

import ipaddress
import re

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from storyd.adapters.web.servers import WebServers
from storyd_shared.errors import StorydError

# Any port, since one that is forwarded may get another number.
_LOOPBACK_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|\[::1\])(?::\d{1,5})?", re.I)


def error_response(error: StorydError, status: int) -> Response:
    return JSONResponse({"error": error.as_json()}, status)


def forbidden(reason: str) -> Response:
    return error_response(StorydError("forbidden", reason), 403)


def loopback_only(app: ASGIApp, servers: WebServers) -> ASGIApp:
    """Also keeps the daemon from stopping as idle while a request lasts."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await app(scope, receive, send)
        hosts = Headers(scope=scope).getlist("host")
        if not ipaddress.ip_address(scope["client"][0]).is_loopback:
            return await forbidden("storyd answers this machine only.")(scope, receive, send)
        if len(hosts) != 1 or not _LOOPBACK_HOST.fullmatch(hosts[0]):
            return await forbidden("The Host must be localhost or 127.0.0.1.")(scope, receive, send)
        with servers.visit():
            return await app(scope, receive, send)

    return guarded


def has_foreign_origin(headers: Headers) -> bool:
    return any(origin.lower() != f"http://{headers['host']}".lower() for origin in headers.getlist("origin"))


def same_origin_only(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            # A script or an image that another page includes comes with no Origin.
            is_included = headers.get("sec-fetch-site", "none").endswith("-site")
            if has_foreign_origin(headers) or (is_included and headers.get("sec-fetch-mode") != "navigate"):
                return await forbidden("Pages of other origins may not use storyd.")(scope, receive, send)
        return await app(scope, receive, send)

    return guarded
