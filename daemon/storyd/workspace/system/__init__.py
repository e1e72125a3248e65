"""What the daemon does differently on each operating system."""

import sys

if sys.platform == "win32":
    from storyd.workspace.system.windows import Family, try_to_lock_folder
else:
    from storyd.workspace.system.posix import Family, try_to_lock_folder

__all__ = ["Family", "try_to_lock_folder"]
