"""Which environment variables a child process gets. The project's code sees no secret that it does not name."""

import os
import re
from collections.abc import Mapping
from contextvars import ContextVar

# That of the client whose request is being served.
client_environment: ContextVar[Mapping[str, str]] = ContextVar("client_environment", default=os.environ)

_FOR_NODE = re.compile(
    r"PATH|HOME|USER|LANG|TMPDIR|NODE_(OPTIONS|PATH|ENV)|(STORYBOOK|LC|XDG)_\w+"
    # Version managers need their settings to find Node, but not the credentials with which they download it.
    r"|(VOLTA|NVM|ASDF|MISE)_(?!\w*(TOKEN|SECRET|AUTH|KEY|PASS))\w+"
    r"|SYSTEMROOT|WINDIR|COMSPEC|PATHEXT|TEMP|TMP|USERPROFILE|(LOCAL)?APPDATA|PROGRAMFILES.*"
)
_FOR_SERVERS_AND_BROWSERS = re.compile(
    r"CI|TZ|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|(HTTPS?|NO|ALL)_PROXY|(https?|no|all)_proxy|NODE_EXTRA_CA_CERTS"
    r"|SSL_CERT_(FILE|DIR)|PLAYWRIGHT_\w+"
    r"|(DY)?LD_LIBRARY_PATH|NIX_LD\w*|FONTCONFIG_\w+|CHROM(E|IUM)_(PATH|BIN)|ESBUILD_BINARY_PATH"
)
# Not GIT_DIR, GIT_INDEX_FILE and their like, which a hook sets, and which would point git at other files than ours.
_GIT_SETTINGS = re.compile(r"GIT_(CONFIG_\w+|ATTR_NOSYSTEM|EXEC_PATH|LFS_\w+)|SUDO_UID")
_QUIET = {"STORYBOOK_DISABLE_TELEMETRY": "1", "NG_CLI_ANALYTICS": "false", "NO_COLOR": "1"}


def _matching(pattern: re.Pattern[str], environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if pattern.fullmatch(name)}


def _search_path() -> dict[str, str]:
    """A client that was started from a desktop, as an editor is, may lack the folder that holds Node."""
    paths = (environment.get("PATH", os.defpath) for environment in (client_environment.get(), os.environ))
    return {"PATH": os.pathsep.join(dict.fromkeys(os.pathsep.join(paths).split(os.pathsep)))}


def project_environment() -> dict[str, str]:
    """For a child whose result is kept for every client. Only the search for programs depends on who asks."""
    return _matching(_FOR_NODE, os.environ) | _search_path() | _QUIET


def daemons_git_settings() -> dict[str, str]:
    return _matching(_GIT_SETTINGS, os.environ)


def git_settings() -> dict[str, str]:
    """Gives the variables that configure git: the client's if it has any, or else the daemon's."""
    return _matching(_GIT_SETTINGS, client_environment.get()) or daemons_git_settings()


def users_environment() -> dict[str, str]:
    """All of the client's, for the user's own npm, which may need a token."""
    return {**client_environment.get(), **_search_path()}


def server_environment() -> dict[str, str]:
    """Gives what Storybook, Vitest and browsers need of the client's. `project_variables` gives the project's own."""
    given = client_environment.get()
    needed = _matching(_FOR_NODE, given) | _matching(_FOR_SERVERS_AND_BROWSERS, given)
    return needed | _search_path() | _QUIET
