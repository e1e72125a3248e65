"""Runs a slice of the tests on a disk like a Mac's, or under Wine. It needs root on Debian.

Usage: python tests/platforms/run.py mac|windows [PYTEST ARGUMENTS]
"""

import os
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).parents[1]
sys.path.insert(0, str(TESTS))

from support.mac_disk import mac_disk  # noqa: E402
from support.wine import run_under_wine  # noqa: E402

EVERYWHERE = ["tests/platforms/test_portable.py", "tests/platforms/on_lenient_disk.py"]
# These hold the answers that Linux gives.
ON_MAC = [*EVERYWHERE, "tests/docs/test_props.py", "tests/changes/test_changed.py", "tests/changes/test_imports.py"]
# There is no git for Windows to be had from a package registry.
ON_WINDOWS = [*EVERYWHERE, "tests/platforms/on_windows.py", "-k", "not with_git"]
IN_NAMESPACE = "STORYD_TEST_NAMESPACE"


def main(system, *arguments):
    if IN_NAMESPACE not in os.environ:
        command = ["unshare", "--mount", sys.executable, *sys.argv]
        return subprocess.run(command, env=os.environ | {IN_NAMESPACE: "1"}).returncode
    has_paths = any(word.startswith("tests/") for word in arguments)
    if system == "windows":
        return run_under_wine(["-m", "pytest", "-n0", *([] if has_paths else ON_WINDOWS), *arguments])
    with mac_disk() as disk:
        command = [sys.executable, "-m", "pytest", f"--basetemp={disk}/tests", *([] if has_paths else ON_MAC)]
        return subprocess.run([*command, *arguments], cwd=TESTS.parent).returncode


if __name__ == "__main__":
    if sys.argv[1:2] not in (["mac"], ["windows"]):
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
