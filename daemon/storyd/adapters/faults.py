"""Runs a request off the event loop, and keeps its faults to that request."""

import asyncio
import contextvars
import errno
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from storyd.toolsets.budget import fit_error
from storyd.workspace.caller import Caller, Cancelled
from storyd_shared.errors import StorydError

T = TypeVar("T")

log = logging.getLogger(__name__)

# Threads are made on demand. There are many, so that requests which wait leave room for those that need not.
_WORKERS = ThreadPoolExecutor(max_workers=256, thread_name_prefix="request")
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


def contain(work: Callable[[], T]) -> T:
    """Runs `work`, and turns any failure into a StorydError that is short enough for a model to read."""
    try:
        return work()
    except StorydError as error:
        raise fit_error(error) from None
    except Exception as error:
        log.exception("A request failed")
        if isinstance(error, OSError) and error.errno in _CANNOT_WRITE:
            raise StorydError(
                "write-failed", f"{error.filename or 'A file'} cannot be written: {error.strerror}."
            ) from error
        fault = f"storyd, or one of its plug-ins, hit a fault ({type(error).__name__}: {error})."
        raise fit_error(StorydError("internal", f"{fault} `storyd status` names the log.")) from error


async def in_worker(work: Callable[[], T], caller: Caller) -> T:
    """Cancelling the awaiting task tells the work to stop, through `caller`."""
    try:
        return await asyncio.get_running_loop().run_in_executor(_WORKERS, contextvars.copy_context().run, contain, work)
    except asyncio.CancelledError:
        caller.cancelled.set()
        raise
    except Cancelled:
        raise asyncio.CancelledError from None
