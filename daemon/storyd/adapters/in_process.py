"""Answers with no daemon, for --no-attach and for help."""

import contextlib
from collections.abc import Callable
from typing import Any

from storyd.adapters.cli import help_text
from storyd.adapters.faults import contain
from storyd.adapters.methods import run_method
from storyd.adapters.web.surface import Surface
from storyd.analysis.settings import Settings
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host, build_registry
from storyd.workspace.snapshot import Caller
from storyd.workspace.workspace import Workspace
from storyd_client.project import Project


def request(project: Project, method: str, params: object, report: Callable[[str], None]) -> Any:
    with contextlib.closing(Host(Workspace(project.root, project.config_dir, watch=False))) as host:
        host.web = Surface(host)
        return contain(lambda: run_method(host, method, params, Client("sdk", caller=Caller(report=report))))


def describe_command(words: list[str]) -> str:
    return help_text(build_registry(Settings()), words)
