"""`storyd init`: adds storyd to the MCP settings that agents keep in the project."""

import os
import shutil
from pathlib import Path
from typing import Any

from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.json_insert import with_member
from storyd.analysis.schema import param
from storyd.toolsets.declare import Command, Context, Printed
from storyd.toolsets.init_hook import CLAUDE_HOOK, GEMINI_HOOK, LintHook, with_lint_hook
from storyd.workspace.atomic import write_project_file
from storyd.workspace.state import locked
from storyd_shared import filepath
from storyd_shared.errors import StorydError
from storyd_shared.real_paths import real_path

_BOM = "\ufeff"
_NEXT_STEP = (
    "On connecting, agents are told to look in storyd first for components, icons and tokens. "
    "For one that has only a shell, add the output of `storyd skills component-docs` to its AGENTS.md."
)


@frozen
class InitInput:
    folder: str | None = param("The folder that you open in your editor, if it is not the project's.", default=None)
    hook: bool = param("Also have Claude Code and Gemini CLI lint after each edit.", default=False)
    dry_run: bool = param("Show the changes, and write nothing.", default=False)


@frozen
class _Agent:
    """`workspace` is its variable for the open folder, if it may start a server somewhere else."""

    name: str
    file: str
    key: str
    workspace: str | None = None
    hook: LintHook | None = None


_AGENTS = (
    _Agent("Claude Code", ".mcp.json", "mcpServers"),
    _Agent("Cursor", ".cursor/mcp.json", "mcpServers", "${workspaceFolder}"),
    _Agent("VS Code", ".vscode/mcp.json", "servers"),
    _Agent("Gemini CLI", ".gemini/settings.json", "mcpServers"),
    _Agent("Codex", ".codex/config.toml", "mcp_servers"),
)
_HOOKS = (
    _Agent("Claude Code's hook", ".claude/settings.json", "hooks", hook=CLAUDE_HOOK),
    _Agent("Gemini CLI's hook", ".gemini/settings.json", "hooks", hook=GEMINI_HOOK),
)


def _server(agent: _Agent, folder: str, ctx: Context) -> dict[str, Any]:
    """It names no path of this machine, so that a team can commit it."""
    workspace = ctx.host.workspace
    project = filepath.relpath(workspace.root, folder)
    if agent.workspace is not None:
        project = f"{agent.workspace}/{project}".removesuffix("/.")
    arguments = ["mcp"] if project == "." else ["mcp", "--cwd", project]
    if workspace.config_dir_override is not None:
        arguments += ["-c", filepath.relpath(workspace.config_dir_override, workspace.root)]
    return {"type": "stdio", "command": "storyd", "args": arguments}


def _with_storyd(old: str, agent: _Agent, folder: str, ctx: Context) -> str:
    if agent.hook is not None:
        return with_lint_hook(old, agent.hook, filepath.relpath(ctx.host.workspace.root, folder))
    server = _server(agent, folder, ctx)
    if agent.file.endswith(".toml"):
        from storyd.analysis.toml_insert import with_table

        return with_table(old, (agent.key, "storyd"), {"command": server["command"], "args": server["args"]})
    return with_member(old, (agent.key, "storyd"), server)


def _set_up(agent: _Agent, folder: str, ctx: Context, *, is_dry_run: bool) -> dict[str, Any]:
    """Raises a SourceError, a UnicodeDecodeError or an OSError."""
    path = real_path(filepath.join(folder, agent.file))
    if not path.startswith(f"{folder}/"):
        raise SourceError("write-failed", "It is a link that leads out of this folder, and storyd writes only inside.")
    with locked(path, ctx.client.caller):
        content = Path(path).read_bytes() if os.path.exists(path) else None
        old = (content or b"").decode("utf-8-sig")
        new = _with_storyd(old, agent, folder, ctx)
        if new == old:
            return {"status": "unchanged"}
        if not is_dry_run:
            bom = _BOM if content and content.startswith(_BOM.encode()) else ""
            write_project_file(ctx.host.workspace.root, path, (bom + new).encode())
    # Imported here because every cold start loads this module.
    import difflib

    # No lines of context, since those around may hold another server's key.
    diff = difflib.unified_diff(old.splitlines(), new.splitlines(), agent.file, agent.file, n=0, lineterm="")
    return {"status": "created" if content is None else "updated", "diff": "\n".join(diff)}


def _row(agent: _Agent, folder: str, ctx: Context, *, is_dry_run: bool) -> dict[str, Any]:
    row = {"agent": agent.name, "file": agent.file}
    try:
        return row | _set_up(agent, folder, ctx, is_dry_run=is_dry_run)
    except SourceError as error:
        failure = StorydError(error.code, f"{error.diagnostic(agent.file).place(agent.file)}: {error.message}")
    except UnicodeDecodeError:
        failure = StorydError("file-unreadable", f"{agent.file} is not UTF-8.")
    except OSError as error:
        failure = StorydError("write-failed", f"{agent.file} cannot be changed: {error.strerror}.")
    return row | {"status": "failed", "error": failure.as_json()}


def _describe(row: dict[str, Any], *, is_dry_run: bool) -> str:
    if row["status"] == "failed":
        return "{agent}: left as it is. {message} Mend that, and run this again. [{code}]".format_map(
            row | row["error"]
        )
    if row["status"] == "unchanged":
        return f"{row['agent']}: {row['file']} has storyd already."
    return f"{row['agent']}: {row['file']} {'would be' if is_dry_run else 'was'} {row['status']}.\n{row['diff']}\n"


def _init(given: InitInput, ctx: Context) -> Printed:
    root = ctx.host.workspace.root
    folder = root if given.folder is None else real_path(filepath.join(ctx.client.cwd or root, given.folder))
    if not os.path.isdir(folder):
        raise StorydError("usage", f"There is no folder {given.folder}.")
    agents = (*_AGENTS, *_HOOKS) if given.hook else _AGENTS
    rows = [_row(agent, folder, ctx, is_dry_run=given.dry_run) for agent in agents]
    not_on_path = "`storyd` is not on your PATH, where the agents will look for it. Add it there."
    return Printed(
        {"folder": folder, "files": rows, "dryRun": given.dry_run},
        "\n".join([*(_describe(row, is_dry_run=given.dry_run) for row in rows), _NEXT_STEP]),
        ok=all(row["status"] != "failed" for row in rows),
        warnings=() if shutil.which("storyd") else (not_on_path,),
    )


INIT = Command(
    "init",
    "Adds storyd to the MCP settings of Claude Code, Cursor, VS Code, Gemini CLI and Codex in this project, "
    "and shows what it changed. All else in those files stays, comments included. It is safe to repeat.",
    InitInput,
    _init,
    positional="folder",
)
