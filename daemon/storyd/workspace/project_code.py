"""Asks the project's own Node and Storybook for what cannot be read statically."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from storyd.workspace import disk
from storyd.workspace.child import last_words, run_child
from storyd.workspace.environment import project_environment
from storyd.workspace.resolve import installed_packages, is_installed
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

_SCRIPT = Path(__file__).with_name("ask_storybook.mjs")
_SECONDS = 30


def ask_storybook(snapshot: Snapshot, request: dict[str, Any], variables: tuple[str, ...]) -> dict[str, Any]:
    """Runs ask_storybook.mjs. The calling query comes to depend on every file that the child read."""
    if not snapshot.caller.trusted:
        snapshot.do_not_keep()
        raise StorydError("workspace-untrusted", "The workspace is not trusted, so its code is not run.")
    installed_packages(snapshot)
    snapshot.caller.report("Running the project's Storybook config")
    with snapshot.foreign_read():
        try:
            reply = _run(snapshot, request, variables)
        except OSError as error:
            snapshot.do_not_keep()
            message = f"Running it needs a temporary file, which cannot be written: {error.strerror}."
            raise StorydError("write-failed", message) from None
        for paths, track in ((reply["files"], disk.digest), (reply["folders"], disk.listing)):
            for path in paths:
                if not is_installed(path + "/"):
                    track(snapshot, path)
    if "error" in reply:
        raise StorydError("config-failed", f"Running it failed: {reply['error']}")
    return reply


def _run(snapshot: Snapshot, request: dict[str, Any], variables: tuple[str, ...]) -> dict[str, Any]:
    # A file carries the exchange, since the project's code may print anything.
    with tempfile.TemporaryDirectory(prefix="storyd-") as folder:
        question, answer = Path(folder, "request.json"), Path(folder, "reply.json")
        question.write_text(json.dumps(request))
        environment = {name: os.environ[name] for name in variables if name in os.environ} | project_environment()
        command = ["node", str(_SCRIPT), str(question), str(answer)]
        try:
            result = run_child(command, snapshot.caller, cwd=snapshot.root, seconds=_SECONDS, env=environment)
        except StorydError as error:
            if error.code == "program-missing":
                snapshot.do_not_keep()
            raise
        try:
            reply: dict[str, Any] = json.loads(answer.read_bytes())
        except (FileNotFoundError, ValueError):
            # A signal, or a disk that filled up under the answer, says nothing of the config.
            if result.returncode < 0 or answer.exists():
                snapshot.do_not_keep()
            raise StorydError("config-failed", f"Running it failed: {last_words(result)}") from None
        return reply
