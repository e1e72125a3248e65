"""Writes that leave a file whole, old or new, whenever the process dies."""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path

from storyd.workspace.identity import path_key
from storyd_shared import system

SCRATCH = ".storyd"


def replace_file(path: str, content: bytes, staged: Path, *, durable: bool = True) -> None:
    """Writes `staged`, then moves it to `path`. `durable` makes that hold through a power cut too."""
    staged.unlink(missing_ok=True)
    try:
        with staged.open("xb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, staged)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        system.replace(staged, path)
    except OSError:
        staged.unlink(missing_ok=True)
        raise


def write_project_file(root: str, path: str, content: bytes) -> None:
    """Replaces a file whose lock the caller holds. What a killed write leaves is hidden from git, and reused."""
    try:
        replace_file(path, content, scratch_folder(root) / path_key(path))
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        replace_file(path, content, scratch_folder(os.path.dirname(path)) / path_key(path))


def scratch_folder(folder: str) -> Path:
    """Makes the folder for storyd's own files in a project, which ignores itself in git."""
    scratch = Path(folder, SCRATCH)
    scratch.mkdir(exist_ok=True)
    ignore = scratch / ".gitignore"
    if not ignore.is_file() or not ignore.stat().st_size:
        replace_file(str(ignore), b"*\n", scratch / f"{os.urandom(8).hex()}.tmp", durable=False)
    return scratch
