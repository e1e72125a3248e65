"""The last draft that was sent for each mockup, so that the next call can mend it in place of sending it again."""

import contextlib
from pathlib import Path
from typing import Any, Literal

import orjson
from attrs import asdict, frozen

from storyd.workspace.state import state_folder

Form = Literal["tsx", "json"]


@frozen
class Sent:
    """`draft` is a text of TSX, or a spec. `node` is the id of the one node that it replaces.

    `digest` is the one that came with it. `is_all_there_is` says that nothing of the spec before it was kept but ids.
    """

    draft: Any
    form: Form
    node: str | None = None
    digest: str | None = None
    is_all_there_is: bool = False


class SentDrafts:
    """A refused draft outlives the daemon, or an edit meant for it could reach the saved spec."""

    def __init__(self, root: str) -> None:
        self._root = root
        # With the digest of the spec that each became.
        self._accepted: dict[str, tuple[str | None, Sent]] = {}

    def _file(self, name: str) -> Path:
        return state_folder(self._root, "refused-drafts-v1") / f"{name}.json"

    def refused(self, name: str, form: Form) -> Sent | None:
        try:
            sent = Sent(**orjson.loads(self._file(name).read_bytes()))
        except (OSError, orjson.JSONDecodeError):
            return None
        return sent if sent.form == form else None

    def accepted(self, name: str, digest: str | None) -> Sent | None:
        """Gives the draft that became the spec of that digest."""
        became, sent = self._accepted.get(name, (None, None))
        return sent if became == digest else None

    def note_refused(self, name: str, sent: Sent) -> bool:
        """Tells whether the draft could be kept."""
        try:
            self._file(name).write_bytes(orjson.dumps(asdict(sent, recurse=False)))
        except (OSError, orjson.JSONEncodeError):
            return False
        return True

    def note_saved(self, name: str, digest: str | None, sent: Sent | None) -> None:
        with contextlib.suppress(OSError):
            self._file(name).unlink()
        if sent is not None and sent.form == "tsx" and sent.node is None:
            self._accepted[name] = digest, sent
