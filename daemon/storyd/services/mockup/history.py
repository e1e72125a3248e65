"""A mockup's last versions, in the user's state folder. Whoever records one holds the mockup's lock."""

import os
import re
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from storyd.analysis.spec.document import digest_of
from storyd.workspace.atomic import replace_file
from storyd.workspace.state import path_key, state_folder
from storyd_shared.errors import StorydError

MAX_VERSIONS = 50

# The format: one file for each version, holding the spec's bytes as they were.
_FOLDER = "mockup-history-v1"
_FILE = re.compile(r"(\d+)\.(\d+)\.([a-z]+)\.([0-9a-f]+)\.json")


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Version(NamedTuple):
    """`source` is what made it: write, patch, restore, note, or edit for any change that storyd did not make."""

    number: int
    seconds: int
    source: str
    digest: str

    @property
    def file_name(self) -> str:
        return f"{self.number}.{self.seconds}.{self.source}.{self.digest}.json"


class History:
    def __init__(self, root: str, spec_path: str) -> None:
        self._spec_path = spec_path
        self._folder = state_folder(root, _FOLDER, path_key(os.path.dirname(spec_path)))

    @cached_property
    def versions(self) -> list[Version]:
        """Newest first. They are listed once, so a History is made anew each time that the lock is taken."""
        found = filter(None, map(_FILE.fullmatch, os.listdir(self._folder)))
        return sorted((Version(int(name[1]), int(name[2]), name[3], name[4]) for name in found), reverse=True)

    def content(self, version: Version) -> bytes | None:
        """None if the version has just been dropped, or was damaged."""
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
            raise StorydError("version-unknown", f"The mockup has no version {number}. {kept}")
        return content

    def ends_with(self, content: bytes) -> bool:
        return [version.digest for version in self.versions[:1]] == [digest_of(content)]

    def record(self, content: bytes, source: str) -> None:
        """Adds what the spec's file holds now, unless that is the newest version already."""
        versions, digest = self.versions, digest_of(content)
        if versions and versions[0].digest == digest:
            return
        number = versions[0].number + 1 if versions else 1
        version = Version(number, max(int(os.path.getmtime(self._spec_path)), 0), source, digest)
        # A hand edit may be about to be overwritten, which makes this its only copy.
        replace_file(str(self._path(version)), content, self._folder / "staged", durable=source == "edit")
        for dropped in versions[MAX_VERSIONS - 1 :]:
            self._path(dropped).unlink()
        self.versions = [version, *versions[: MAX_VERSIONS - 1]]

    def _path(self, version: Version) -> Path:
        return self._folder / version.file_name
