"""What the daemon does differently on each operating system."""

import sys

if sys.platform == "win32":
    from storyd.workspace.system.windows import ProcessGroup, changed_at_ns, link_folder, try_to_lock_folder
else:
    from storyd.workspace.system.posix import ProcessGroup, changed_at_ns, link_folder, try_to_lock_folder

__all__ = ["ProcessGroup", "changed_at_ns", "link_folder", "try_to_lock_folder"]
