"""Vitest's errors, without what is of no use to the reader."""

import os
import re

from storyd.workspace.packages import is_installed
from storyd.workspace.tethered import without_colour
from storyd.workspace.vitest import RunError
from storyd_shared import filepath

_DEBUG_LINK = re.compile(r"\s*Click to debug the error directly in Storybook: \S+\s*")
_STACK_LINE = re.compile(r"\n\s+at .*/node_modules/.*")
_MOST_FRAMES = 10


def error_text(error: RunError, root: str) -> str:
    return f"{error_message(error, root)}\n{error_stack(error, root)}".rstrip()


def error_message(error: RunError, root: str) -> str:
    text = _STACK_LINE.sub("", _DEBUG_LINK.sub("", without_colour(error.message)))
    return re.sub(rf"(?:https?://[\w.]+:\d+(?:/@fs/?)?)?{re.escape(root)}/", "", text).strip()


def error_stack(error: RunError, root: str) -> str:
    """Writes only the frames in the user's own files."""
    lines: dict[str, None] = {}
    for frame in error.frames:
        if not is_installed(frame.file) and os.path.isfile(frame.file):
            place = f"{filepath.relpath(frame.file, root)}:{frame.line}:{frame.column}"
            lines[f"    at {frame.method} ({place})" if frame.method else f"    at {place}"] = None
    return "\n".join(list(lines)[:_MOST_FRAMES])
