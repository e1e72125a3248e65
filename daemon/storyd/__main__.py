"""python -m storyd SOCKET_FD|tcp ROOT [CONFIG_DIR]: the daemon's process. Clients start it; people need not."""

import asyncio
import faulthandler
import gc
import json
import logging
import logging.handlers
import os
import socket
import sys
from typing import Any

from storyd_shared.project import Project
from storyd_shared.runtime import ON_LOOPBACK, RuntimeFiles

_MAX_LOG_BYTES = 2_000_000


def _listen(address: str) -> tuple[socket.socket, dict[str, Any] | None]:
    """The listener, and its secrets if it is on a loopback port."""
    if address != ON_LOOPBACK:
        return socket.socket(fileno=int(address)), None
    from storyd_shared import loopback

    listener, facts = loopback.listen()
    # The client that started this process is reading, and writes the record.
    print(json.dumps(facts | {"pid": os.getpid()}), flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return listener, facts


def main() -> None:
    listener, secrets = _listen(sys.argv[1])
    faulthandler.enable()
    project = Project(*sys.argv[2:])
    runtime = RuntimeFiles(project)
    handler = logging.handlers.RotatingFileHandler(
        runtime.log, maxBytes=_MAX_LOG_BYTES, backupCount=1, encoding="utf-8"
    )
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("storyd").setLevel(logging.INFO)

    # Imports make many objects and no garbage.
    gc.disable()
    from storyd.adapters.lsp_types import import_lsp_types_unbuilt
    from storyd.workspace.generated_code import GeneratedCode
    from storyd.workspace.system.heap import share_one_heap

    share_one_heap()
    generated_code = GeneratedCode()
    generated_code.stand_in_for_compile()
    import_lsp_types_unbuilt()
    from storyd.adapters.daemon import Daemon
    from storyd.toolsets.host import Host
    from storyd.workspace.workspace import Workspace

    gc.freeze()
    gc.set_threshold(50_000, 20, 20)
    gc.enable()

    host = Host(Workspace(project.root, project.config_dir))
    try:
        asyncio.run(Daemon(host, runtime, listener, secrets).run())
    finally:
        runtime.withdraw()
        host.close()
        generated_code.save()
    # A worker that ignores its cancellation must not keep the process alive.
    os._exit(0)


if __name__ == "__main__":
    main()
