"""What a client says when its daemon dies before it answers."""

from storyd_shared.errors import StorydError
from storyd_shared.runtime import RuntimeFiles

MOST_ATTEMPTS = 3


class ConnectionLost(Exception):
    def __init__(self, *, may_repeat: bool) -> None:
        self.may_repeat = may_repeat


def lost(runtime: RuntimeFiles, *, may_have_written: bool) -> StorydError:
    error = StorydError("daemon-failed", f"The daemon stopped before it answered. Its log is {runtime.log}.")
    return in_doubt(error) if may_have_written else error


def in_doubt(error: StorydError) -> StorydError:
    return StorydError(error.code, f"{error.message} The request may or may not have taken effect.")
