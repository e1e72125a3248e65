"""Asks the project's own Node, Storybook and Tailwind for what cannot be read statically."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from storyd.workspace import disk
from storyd.workspace.child import last_words, run_child
from storyd.workspace.environment import project_environment
from storyd.workspace.pnp import node_options
from storyd.workspace.resolve import installed_packages, is_installed
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath
from storyd_shared.errors import StorydError

_SECONDS = 30


def ask_storybook(snapshot: Snapshot, request: dict[str, Any], variables: tuple[str, ...]) -> dict[str, Any]:
    return _ask(snapshot, "Storybook", request, variables)


def ask_tailwind(snapshot: Snapshot, home: str, entry: str, candidates: tuple[str, ...] | None) -> list[str]:
    """Gives the candidates that the Tailwind in `home` makes from a sheet or a config, or with None all it lists."""
    reply = _ask(snapshot, "Tailwind", {"home": home, "entry": entry, "candidates": candidates}, ())
    return list(reply["classes"])


def _ask(snapshot: Snapshot, program: str, request: dict[str, Any], variables: tuple[str, ...]) -> dict[str, Any]:
    """Runs the program's script. The calling query comes to depend on every file that the child read."""
    if not snapshot.caller.trusted:
        snapshot.do_not_keep()
        raise StorydError("workspace-untrusted", "The workspace is not trusted, so its code is not run.")
    installed_packages(snapshot)
    snapshot.caller.report(f"Running the project's {program} config")
    script = Path(__file__).with_name(f"ask_{program.lower()}.mjs")
    with snapshot.foreign_read():
        try:
            reply = _run(snapshot, script, request, variables)
        except OSError as error:
            snapshot.do_not_keep()
            message = f"Running it needs a temporary file, which cannot be written: {error.strerror}."
            raise StorydError("write-failed", message) from None
        for paths, track in ((reply["files"], disk.digest), (reply["folders"], disk.listing)):
            for path in map(filepath.from_outside, paths):
                if not is_installed(path + "/"):
                    track(snapshot, path)
    if "error" in reply:
        raise StorydError("config-failed", f"Running it failed: {reply['error']}")
    return reply


def _run(snapshot: Snapshot, script: Path, request: dict[str, Any], variables: tuple[str, ...]) -> dict[str, Any]:
    # A file carries the exchange, since the project's code may print anything.
    with tempfile.TemporaryDirectory(prefix="storyd-") as folder:
        question, answer = Path(folder, "request.json"), Path(folder, "reply.json")
        question.write_text(json.dumps(request))
        environment = {name: os.environ[name] for name in variables if name in os.environ} | project_environment()
        environment |= node_options(snapshot, environment.get("NODE_OPTIONS", ""))
        command = ["node", str(script), str(question), str(answer)]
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
