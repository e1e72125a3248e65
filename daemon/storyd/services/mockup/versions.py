"""The format of a mockup's history: one file for each version, holding the spec's bytes as they were."""

import os
import re
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

_FILE = re.compile(r"(\d+)\.(\d+)\.([a-z]+)\.([0-9a-f]+)\.json")


class Cause(StrEnum):
    """What made a version. EDIT is any change that storyd did not make, git's included."""

    WRITE = "write"
    PATCH = "patch"
    RESTORE = "restore"
    NOTE = "note"
    VIEWER = "viewer"
    EDIT = "edit"


class Version(NamedTuple):
    number: int
    seconds: int
    source: str
    digest: str

    @property
    def file_name(self) -> str:
        return f"{self.number}.{self.seconds}.{self.source}.{self.digest}.json"


def versions_in(folder: Path) -> list[Version]:
    """Lists a history folder's versions, newest first."""
    try:
        found = filter(None, map(_FILE.fullmatch, os.listdir(folder)))
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted((Version(int(name[1]), int(name[2]), name[3], name[4]) for name in found), reverse=True)
