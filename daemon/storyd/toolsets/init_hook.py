"""The hook with which Claude Code lints after each of its edits."""

import shlex

from storyd.analysis.json_insert import with_item

HOOK_FILE = ".claude/settings.json"

_LINT = "storyd lint --since HEAD"


def with_lint_hook(settings: str, project: str) -> str:
    """`project` is the project's folder, from the one that the agent opens. Raises a SourceError."""
    if "storyd lint" in settings:
        return settings
    folder = '"$CLAUDE_PROJECT_DIR"' + ("" if project == "." else f"/{shlex.quote(project)}")
    # Claude reads what a hook prints only on stderr, and only with this exit code.
    command = f"{_LINT} --cwd {folder} >&2 || exit 2"
    hook = {"matcher": "Edit|MultiEdit|Write", "hooks": [{"type": "command", "command": command}]}
    return with_item(settings, ("hooks", "PostToolUse"), hook)
