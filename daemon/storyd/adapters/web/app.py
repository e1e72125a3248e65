"""The application on the viewer's port."""

from starlette.applications import Starlette
from starlette.types import ASGIApp

from storyd.adapters.web.guard import loopback_only, same_origin_only
from storyd.adapters.web.mcp_route import with_mcp_route
from storyd.adapters.web.surface import Surface


def make_app(surface: Surface) -> ASGIApp:
    return loopback_only(with_mcp_route(same_origin_only(Starlette()), surface), surface)
