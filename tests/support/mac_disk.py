"""A disk like a Mac's, which ignores case and Unicode's normal forms, and has links: ZFS through FUSE."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from faults.trouble import until
from support.packages import run_tool
from support.programs import install_from_debian

_IMAGE_BYTES = 16 * 1024**3


@contextlib.contextmanager
def mac_disk():
    """Call it as root, in a mount namespace of its own, so that ZFS's socket and records are private."""
    if not shutil.which("zfs-fuse"):
        install_from_debian("zfs-fuse")
    # The compiler swaps the case of its whole path to learn about its disk, so the mount point has no letters.
    mount_point = Path(f"/{os.getpid()}")
    for private in ("/run", "/var/lib/zfs"):
        Path(private).mkdir(exist_ok=True)
        run_tool("mount", "-t", "tmpfs", "none", private, cwd="/")
    Path("/run/lock").mkdir()
    with tempfile.NamedTemporaryFile() as image, subprocess.Popen(["zfs-fuse", "-n", "--no-kstat-mount"]) as zfs:
        try:
            image.truncate(_IMAGE_BYTES)
            until(lambda: subprocess.run(["zpool", "list"], capture_output=True).returncode == 0)
            names = ["-O", "casesensitivity=insensitive", "-O", "normalization=formD"]
            run_tool("zpool", "create", "-m", mount_point, *names, "mac", image.name, cwd="/")
            yield mount_point
        finally:
            subprocess.run(["umount", "--lazy", mount_point])
            zfs.kill()
            mount_point.rmdir()
