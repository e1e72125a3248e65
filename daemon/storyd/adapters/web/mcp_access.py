"""Whether MCP over HTTP is on, and for whom. `storyd serve` overrides the settings while it runs."""

import os
import secrets

from attrs import frozen

from storyd.adapters.web.servers import WebServers
from storyd.analysis.settings import Settings
from storyd.workspace.caller import Caller
from storyd.workspace.settings import settings
from storyd_shared.errors import StorydError

STORYBOOK_PATH = "/mcp"


@frozen
class Access:
    """`problem` is set if the settings are broken, which leaves the route off unless a run turns it on."""

    is_on: bool
    path: str
    allowed_origins: list[str]
    tokens: list[str]
    safe: bool
    is_tracked: bool
    problem: StorydError | None

    def described(self) -> dict[str, dict[str, str]]:
        return {"mcp": {"path": self.path}} if self.is_on else {}

    def admits(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        # Headers arrive as Latin-1, which gives back the bytes that were sent.
        sent = given.strip().encode("latin-1")
        is_known = any(secrets.compare_digest(sent, os.fsencode(token)) for token in self.tokens)
        return not self.tokens or (scheme.lower() == "bearer" and is_known)


def read_access(servers: WebServers) -> Access:
    """It reads the settings, so call it in a worker."""
    try:
        chosen, problem = servers.host.workspace.read(settings, Caller(trusted=False)), None
    except StorydError as error:
        chosen, problem = Settings(), error
    runs = list(servers.runs)
    tokens = [run.token for run in runs if run.token] or [os.environ.get("STORYD_MCP_TOKEN", "")]
    return Access(
        is_on=next((run.mcp for run in reversed(runs) if run.mcp is not None), chosen.mcp is not False),
        path=chosen.mcp_options.path,
        allowed_origins=chosen.mcp_options.allowed_origins,
        tokens=list(filter(None, tokens)),
        safe=any(run.safe for run in runs),
        is_tracked=all(run.is_tracked for run in runs),
        problem=problem,
    )
