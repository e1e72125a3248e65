"""Keeps the daemons and caches of a test run or a benchmark apart from the user's own."""

import compileall
import contextlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

from storyd.workspace.caller import Caller
from storyd.workspace.compiler.supply import find_compiler
from support.packages import STORE, TOOL_ENV
from support.programs import chromium_path


def fresh_cache(folder):
    """An empty cache but for the compiler, which is fetched once for all runs."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for compiler in (STORE / "compiler").glob("typescript-*"):
        if sys.platform == "win32":
            shutil.copytree(compiler, Path(folder, compiler.name))
        else:
            Path(folder, compiler.name).symlink_to(compiler)
    return str(folder)


@contextlib.contextmanager
def isolated():
    # An installed storyd has its bytecode. A checkout has none where PYTHONDONTWRITEBYTECODE is set.
    for package in ("daemon", "clients"):
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    before = dict(os.environ)
    # Short, since a socket's path is limited to about 100 bytes.
    home = tempfile.mkdtemp(prefix="sd-", dir=None if sys.platform == "win32" else "/tmp")
    os.environ.update(TOOL_ENV, STORYD_CACHE_DIR=str(STORE / "compiler"))
    find_compiler(home, Caller())
    os.environ.update(
        XDG_RUNTIME_DIR=home,
        XDG_STATE_HOME=f"{home}/state",
        STORYD_CACHE_DIR=fresh_cache(f"{home}/cache"),
        STORYD_IDLE_SECONDS="120",
    )
    if sys.platform != "win32":
        os.environ["CHROMIUM_PATH"] = chromium_path()
    try:
        yield Path(home)
    finally:
        os.environ.clear()
        os.environ.update(before)
        shutil.rmtree(home, ignore_errors=True)
