"""A mockup's last versions, in the user's state folder. Whoever records one holds the mockup's lock."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from storyd.analysis.spec.document import digest_of
from storyd.services.mockup import files
from storyd.services.mockup.renames import history_folder
from storyd.services.mockup.versions import Cause, Version, versions_in
from storyd.workspace.atomic import replace_file
from storyd.workspace.branches import committed_objects, object_ids
from storyd.workspace.caller import Caller, Cancelled
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.state import ProjectState
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

log = logging.getLogger(__name__)

MAX_VERSIONS = 50
# The watcher may not run git, so it cannot tell which versions git has too. It leaves room until a tool can ask.
_MAX_VERSIONS_WITHOUT_GIT = 1000


class History:
    """Lists its versions once, so it is made anew each time that the lock is taken. It raises an OSError."""

    def __init__(self, root: str, spec_path: str) -> None:
        self._spec_path = spec_path
        self._state = ProjectState(root)
        self._folder = history_folder(self._state, os.path.dirname(spec_path))
        self.versions = versions_in(self._folder)

    def content(self, version: Version) -> bytes | None:
        """Gives a version's bytes, or None if it has just been dropped or was damaged."""
        try:
            content = self._path(version).read_bytes()
        except FileNotFoundError:
            return None
        return content if digest_of(content) == version.digest else None

    def numbered(self, number: int) -> bytes:
        versions = self.versions
        content = next((self.content(version) for version in versions if version.number == number), None)
        if content is None:
            kept = f"Versions {versions[-1].number} to {versions[0].number} are kept." if versions else "None is kept."
            if versions and versions[-1].number <= number <= versions[0].number:
                kept = "The history lists those that are kept."
            raise StorydError("version-unknown", f"The mockup has no version {number}. {kept}")
        return content

    def ends_with(self, content: bytes) -> bool:
        return bool(self.versions) and self.versions[0].digest == digest_of(content)

    def record(self, content: bytes, cause: Cause) -> None:
        """Adds what the spec's file holds now, unless that is the newest version already."""
        if self.ends_with(content):
            return
        number = self.versions[0].number + 1 if self.versions else 1
        version = Version(number, max(int(os.path.getmtime(self._spec_path)), 0), cause.value, digest_of(content))
        self._folder.mkdir(mode=0o700, exist_ok=True)
        # A hand edit may be about to be overwritten, which makes this its only copy.
        replace_file(str(self._path(version)), content, self._folder / "staged", durable=cause is Cause.EDIT)
        self.versions = [version, *self.versions]
        if cause is not Cause.EDIT:
            # The write may have made the mockup's folder, which must be recognised if it is renamed next.
            history_folder(self._state, os.path.dirname(self._spec_path))
            self._state.leave_token()

    def tie_to_project(self) -> None:
        """Lets a history that holds more than the present spec follow the project to another disk."""
        if len(self.versions) > 1:
            self._state.leave_token()

    def prune(self, workspace: Workspace, caller: Caller) -> None:
        """Drops old versions. It never fails, since a history that is too long harms nobody."""

        def is_committed(version: Version) -> bool:
            committed = workspace.read(lambda snapshot: committed_objects(snapshot, self._spec_path), caller)
            return not committed.isdisjoint(_object_ids(self._path(version)))

        try:
            if caller.trusted:
                self._keep(MAX_VERSIONS, is_committed)
        except (StorydError, OSError, Cancelled) as error:
            log.info("Old versions of %s were not dropped: %s", self._spec_path, error)
        try:
            self._keep(_MAX_VERSIONS_WITHOUT_GIT, lambda version: False)
        except OSError as error:
            log.info("Old versions of %s cannot be dropped: %s", self._spec_path, error)

    def _keep(self, most: int, is_committed: Callable[[Version], bool]) -> None:
        """Keeps the last `most` versions, and the last `most` of those that a branch switch did not just bring."""
        if len(self.versions) <= most:
            return
        kept, newer_digests, own_count = [], set(), 0
        for position, version in enumerate(self.versions):
            is_spare = version.source == Cause.EDIT and (version.digest in newer_digests or is_committed(version))
            # A person makes many small edits, and the last of a row of them says what they came to.
            is_spare |= position > 0 and version.source == self.versions[position - 1].source == Cause.VIEWER
            if position < most or (not is_spare and own_count < most):
                kept.append(version)
            if not is_spare:
                own_count += 1
            newer_digests.add(version.digest)
        for version in set(self.versions) - set(kept):
            self._path(version).unlink(missing_ok=True)
        self.versions = kept

    def _path(self, version: Version) -> Path:
        return self._folder / version.file_name


def earlier_contents(snapshot: Snapshot, name: str) -> Iterator[bytes]:
    """Reads a mockup's versions, newest first. It needs no lock, and gives none if the history cannot be read."""
    with suppress(OSError):
        history = History(snapshot.root, files.file_path(snapshot, name))
        yield from filter(None, map(history.content, history.versions))


def content_with_digest(snapshot: Snapshot, name: str, digest: str) -> bytes | None:
    """Reads the spec as it was when it had that digest."""
    present = files.spec_bytes(snapshot, name)
    if present is not None and digest_of(present) == digest:
        return present
    return recorded_content(snapshot, name, digest)


def recorded_content(snapshot: Snapshot, name: str, digest: str) -> bytes | None:
    with suppress(OSError):
        history = History(snapshot.root, files.file_path(snapshot, name))
        return next(filter(None, (history.content(item) for item in history.versions if item.digest == digest)), None)
    return None


@lru_cache(maxsize=4096)
def _object_ids(version_file: Path) -> frozenset[str]:
    """Hashes a version as git would. The file's name holds its digest, so the result holds for good."""
    return object_ids(version_file.read_bytes())
