"""python -m storyd SOCKET_FD ROOT [CONFIG_DIR]: the daemon's process. Clients start it; people need not."""

import asyncio
import gc
import logging
import logging.handlers
import os
import socket
import sys

from storyd_client.project import Project
from storyd_client.runtime import Runtime

_MAX_LOG_BYTES = 2_000_000


def main() -> None:
    listener = socket.socket(fileno=int(sys.argv[1]))
    project = Project(*sys.argv[2:])
    runtime = Runtime(project)
    handler = logging.handlers.RotatingFileHandler(
        runtime.log, maxBytes=_MAX_LOG_BYTES, backupCount=1, encoding="utf-8"
    )
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("storyd").setLevel(logging.INFO)

    # Imports make many objects and no garbage.
    gc.disable()
    from storyd.adapters.daemon import Daemon
    from storyd.toolsets.host import Host
    from storyd.workspace.workspace import Workspace

    gc.freeze()
    gc.set_threshold(50_000, 20, 20)
    gc.enable()

    host = Host(Workspace(project.root, project.config_dir))
    try:
        asyncio.run(Daemon(host, runtime, listener).run())
    finally:
        host.close()
    # A worker that ignores its cancellation must not keep the process alive.
    os._exit(0)


if __name__ == "__main__":
    main()
