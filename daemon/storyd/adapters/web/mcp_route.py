"""The routes for agents, which have rules of their own for Origin and secrets."""

from starlette.types import ASGIApp

from storyd.adapters.web.surface import Surface


def with_mcp_route(viewer: ASGIApp, surface: Surface) -> ASGIApp:
    """Sees each request that passed the checks of peer and Host, and the lifespan. The rest goes to `viewer`."""
    return viewer
