"""Answers with no daemon: for --no-attach, the SDK's local mode, and help."""

import contextlib
from collections.abc import Callable
from typing import Any

from storyd.adapters.cli import help_text
from storyd.adapters.commands import COMMANDS
from storyd.adapters.faults import contain
from storyd.adapters.invocation import Invocation, typed_in_sdk, typed_on_cli
from storyd.adapters.methods import run_method
from storyd.adapters.web.servers import WebServers
from storyd.analysis.settings import Settings
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host, build_registry
from storyd.workspace.caller import Caller
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError
from storyd_shared.project import Project


class Local:
    """With no watcher, it checks by stat whatever an answer read. Closing it ends all that it started."""

    def __init__(self, project: Project) -> None:
        self.host = Host(Workspace(project.root, project.config_dir, watch=False))
        self.host.web = WebServers(self.host)

    def request(self, method: str, params: object, report: Callable[[str], None]) -> Any:
        return contain(lambda: run_method(self.host, method, params, Client("sdk", caller=Caller(report=report))))

    def close(self) -> None:
        self.host.close()


def request(project: Project, method: str, params: object, report: Callable[[str], None]) -> Any:
    with contextlib.closing(Local(project)) as local:
        return local.request(method, params, report)


def describe_command(words: list[str]) -> str:
    return help_text(build_registry(Settings()), words)


def record_unanswered_cli(project: Project, words: list[str], mode: str, failure: StorydError | None) -> None:
    """With no `failure`, it was a request for help. A command such as `index` is no tool, and has no record."""
    if not words or words[0] not in COMMANDS | build_registry(Settings()).commands:
        _record_unanswered(project, "cli", mode, typed_on_cli(words), failure)


def record_unanswered_sdk(project: Project, tool: str, mode: str, failure: StorydError) -> None:
    _record_unanswered(project, "sdk", mode, typed_in_sdk(tool), failure)


def _record_unanswered(
    project: Project, client: str, mode: str, typed: dict[str, str], failure: StorydError | None
) -> None:
    with contextlib.closing(Local(project)) as local, Invocation(local.host, client, mode, typed) as invocation:
        if failure is None:
            invocation.asked_for_help()
        else:
            invocation.failed(failure)
