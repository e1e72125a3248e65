"""The hooks with which agents lint after each of their edits."""

import shlex

from attrs import frozen

from storyd.analysis.json_insert import with_item

_LINT = "storyd lint --since HEAD"


@frozen
class LintHook:
    """`tools` matches the agent's tools that edit. `folder` is the one that it has open, as its shell spells that."""

    event: str
    tools: str
    folder: str
    on_findings: str = "exit 2"


CLAUDE_HOOK = LintHook("PostToolUse", "Edit|MultiEdit|Write", '"$CLAUDE_PROJECT_DIR"')
# Gemini reads the hook's output in place of the tool's own answer.
GEMINI_HOOK = LintHook("AfterTool", "write_file|replace", ".", "{ echo 'The edit was saved.' >&2; exit 2; }")


def with_lint_hook(settings: str, hook: LintHook, project: str) -> str:
    """`project` is the project's folder, from the one that the agent opens. Raises a SourceError."""
    if "storyd lint" in settings:
        return settings
    folder = hook.folder + ("" if project == "." else f"/{shlex.quote(project)}")
    # An agent reads what a hook prints only on stderr, and only with the exit code 2.
    command = f"{_LINT} --cwd {folder} >&2 || {hook.on_findings}"
    entry = {"matcher": hook.tools, "hooks": [{"type": "command", "command": command}]}
    return with_item(settings, ("hooks", hook.event), entry)
