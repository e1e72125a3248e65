"""Whether this process's environment allows usage records."""

import os

# The errors of a call that no daemon answered, and that its client must therefore record.
UNANSWERED = ("daemon-absent", "daemon-failed", "daemon-hung", "runtime-unsafe")

_OPT_OUTS = ("DO_NOT_TRACK", "STORYBOOK_DISABLE_TELEMETRY")


def is_tracked() -> bool:
    return all(os.environ.get(name, "").lower() in ("", "0", "false") for name in _OPT_OUTS)
