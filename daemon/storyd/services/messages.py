"""What notes on mockups and comments in reviews have in common."""

from datetime import UTC, datetime

from storyd.analysis.spec.annotations import MAX_TEXT
from storyd_shared.errors import StorydError


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def check_message(text: str | None, kind: str) -> None:
    """Refuses text that is blank or too long. `kind` is such as "note"."""
    if text is not None and not (text.strip() and len(text) <= MAX_TEXT):
        raise StorydError("input-invalid", f"A {kind} must have 1 to {MAX_TEXT} characters.")
