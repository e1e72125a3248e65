"""Writes that leave a file whole, old or new, whenever the process dies."""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path

from storyd.workspace.state import path_key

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
        os.replace(staged, path)
    except OSError:
        staged.unlink(missing_ok=True)
        raise


def write_project_file(root: str, path: str, content: bytes) -> None:
    """The caller holds the file's lock. What a killed write left behind is hidden from git, and reused by the next."""
    try:
        replace_file(path, content, _scratch(root) / path_key(path))
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        replace_file(path, content, _scratch(os.path.dirname(path)) / path_key(path))


def _scratch(folder: str) -> Path:
    scratch = Path(folder, SCRATCH)
    scratch.mkdir(exist_ok=True)
    ignore = scratch / ".gitignore"
    if not ignore.is_file() or not ignore.stat().st_size:
        replace_file(str(ignore), b"*\n", scratch / f"{os.urandom(8).hex()}.tmp", durable=False)
    return scratch
