"""What a client does differently on each operating system."""

import sys

if sys.platform == "win32":
    from storyd_shared.system.windows import DETACHED, is_alive, kill, lock, replace, runtime_folder
else:
    from storyd_shared.system.posix import DETACHED, is_alive, kill, lock, replace, runtime_folder

__all__ = ["DETACHED", "is_alive", "kill", "lock", "replace", "runtime_folder"]
