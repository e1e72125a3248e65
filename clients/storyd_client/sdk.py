"""storyd's tools, from Python. docs/sdk.md describes it."""

import base64
import json
import os
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_args

from storyd_client.connection import request
from storyd_client.project import find_project
from storyd_client.runtime import Runtime
from storyd_client.tracking import UNANSWERED, is_tracked
from storyd_shared import filepath
from storyd_shared.errors import StorydError

__all__ = ["Mode", "Outcome", "Report", "Storyd", "StorydError", "ToolInfo"]

Mode = Literal["auto", "attached", "local"]


@dataclass(frozen=True)
class Report:
    """What a call tells telemetry. It is there whether or not records are kept."""

    toolset: str
    tool: str
    event: str
    payload: dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    """`ok` is false for an answer such as "not found". `data` is what the CLI prints under --json."""

    ok: bool
    data: Any
    markdown: str
    report: Report | None = None
    image: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class ToolInfo:
    """`tool` is the name that `call` takes."""

    tool: str
    title: str
    description: str
    effect: Literal["read", "builder", "project"]
    input_schema: dict[str, Any]


class Storyd:
    """The tools of the project at or above `cwd`. Several threads may call them at once.

    The mode `auto` starts a daemon if none runs, and `attached` fails instead. `local` works in this process,
    and leaves nothing running once it is closed.
    """

    def __init__(
        self,
        cwd: str | os.PathLike[str] = ".",
        *,
        config_dir: str | os.PathLike[str] | None = None,
        mode: Mode = "auto",
        on_progress: Callable[[str], None] = lambda message: None,
    ) -> None:
        if mode not in get_args(Mode):
            raise StorydError("usage", f'The mode must be "auto", "attached" or "local", and not {mode!r}.')
        self._cwd = filepath.abspath(os.fspath(cwd))
        self._project = find_project(self._cwd, None if config_dir is None else os.fspath(config_dir))
        self._mode = mode
        self._on_progress = on_progress
        self._is_closed = False
        self._local = None
        if mode == "local":
            from storyd.adapters.in_process import Local

            self._local = Local(self._project)
            self._close_local = weakref.finalize(self, self._local.close)

    def call(
        self, tool: str, input: Mapping[str, Any] | None = None, *, format: Literal["markdown", "json"] = "markdown"
    ) -> Outcome:
        """Calls a tool such as "docs.show". Raises a StorydError if it gives no answer.

        The outcome always has both forms. `format` tells the tool which one you will use.
        """
        params = {"tool": tool, "input": dict(input or {}), "format": format, "cwd": self._cwd}
        try:
            reply = self._request("storyd/call", params | {"requestedMode": self._mode if is_tracked() else None})
        except StorydError as error:
            if error.code in UNANSWERED and is_tracked():
                from storyd.adapters.in_process import record_unanswered_sdk

                record_unanswered_sdk(self._project, tool, self._mode, error)
            raise
        return Outcome(
            reply["ok"],
            reply["data"],
            reply["markdown"],
            Report(**reply["report"]) if reply["report"] else None,
            base64.b64decode(reply["image"]) if "image" in reply else None,
        )

    def describe(self) -> list[ToolInfo]:
        """The tools that the project's settings allow, those of plug-ins included."""
        return [
            ToolInfo(row["tool"], row["title"], row["description"], row["effect"], row["inputSchema"])
            for row in self._request("storyd/describe", {})["tools"]
        ]

    def close(self) -> None:
        """Ends what the local mode started. A daemon is left for others, and stops by itself when idle."""
        self._is_closed = True
        if self._local is not None:
            self._close_local()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _request(self, method: str, params: object) -> Any:
        if self._is_closed:
            raise StorydError("usage", "This Storyd was closed. Make a new one.")
        if self._local is None:
            return request(Runtime(self._project), method, params, self._on_progress, start=self._mode == "auto")
        return _as_on_the_wire(self._local.request(method, _as_on_the_wire(params), self._on_progress))


def _as_on_the_wire(value: object) -> Any:
    """The same types as from a daemon, and a copy that the caller may change without harm to what storyd keeps."""
    return json.loads(json.dumps(value))
