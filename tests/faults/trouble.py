"""Ways to make trouble for one test's own processes, and for nothing else on the machine."""

import contextlib
import ctypes
import os
import platform
import resource
import struct
import subprocess
import time

import psutil

from support.mockups import node, spec
from support.project import STORYD, story_file, wait_for_exit

ONE_STORY = {"src/A.stories.js": story_file("A", "S")}
# It tells the test that it runs, through a pipe, and goes on when the test writes to another.
WAITING_CONFIG = """
    import fs from 'node:fs';
    const wait = () => (fs.writeFileSync('../started', String(process.pid)), fs.readFileSync('../go'));
    export default { stories: () => (fs.existsSync('../released') || wait(), ['../src']) };
"""

_LIBC = ctypes.CDLL(None, use_errno=True)
_PR_SET_SECCOMP, _PR_CAPBSET_DROP, _PR_SET_NO_NEW_PRIVS = 22, 24, 38
_CAP_DAC_OVERRIDE, _CAP_DAC_READ_SEARCH = 1, 2
_SYSTEM_CALLS = {
    "x86_64": {"inotify_add_watch": 254, "inotify_init": 253, "inotify_init1": 294},
    "aarch64": {"inotify_add_watch": 27, "inotify_init": 26, "inotify_init1": 26},
}


def _prctl(*arguments):
    padded = [*arguments, 0, 0, 0, 0][:5]
    assert _LIBC.prctl(*map(ctypes.c_ulong, padded)) == 0, os.strerror(ctypes.get_errno())


def heeding_permissions():
    """A `preexec_fn`. Root gives up its right to ignore a file's mode."""
    if os.getuid() == 0:
        _prctl(_PR_CAPBSET_DROP, _CAP_DAC_OVERRIDE)
        _prctl(_PR_CAPBSET_DROP, _CAP_DAC_READ_SEARCH)


def failing_calls(error, *names):
    """A `preexec_fn`. The kernel answers these system calls with `error`, as it does when a quota is used up."""
    load_number, jump_if_equal, give, fail, allow = 0x20, 0x15, 0x06, 0x0005_0000, 0x7FFF_0000
    steps = [(load_number, 0, 0, 0)]
    for name in names:
        steps += [(jump_if_equal, 0, 1, _SYSTEM_CALLS[platform.machine()][name]), (give, 0, 0, fail | error)]
    steps.append((give, 0, 0, allow))

    def install():
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        program = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code)))
        _prctl(_PR_SET_NO_NEW_PRIVS, 1)
        _prctl(_PR_SET_SECCOMP, 2, ctypes.addressof(program))

    return install


def with_full_disk():
    """A `preexec_fn`. Files can be made, and none can be given a byte."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))


def set_room(daemon, size):
    """The largest file that the daemon, and any child that it starts from now on, may write."""
    daemon.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def start_daemon(project, confine=None):
    """A daemon that inherits what `confine` does to its first client."""
    project.stop()
    started = subprocess.run([STORYD, "index"], cwd=project.root, capture_output=True, text=True, preexec_fn=confine)
    assert started.returncode == 0, started.stderr
    return psutil.Process(project.status()["pid"])


def family_of(pid):
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def freeze(*processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.suspend()
            until(lambda: process.status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE))  # noqa: B023


@contextlib.contextmanager
def ending(processes):
    """Checks that the block leaves none of them behind."""
    try:
        yield processes
        for process in processes:
            wait_for_exit(process, 60)
    finally:
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def until(condition, *, seconds=120):
    """Gives the condition's first true value. It is for a state that no event tells of."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"the condition did not hold within {seconds} seconds"
        time.sleep(0.01)
    return found


def props_of(project, id):
    return set(project.call("docs.show", id=id)["data"]["entry"]["component"]["reactComponentMeta"]["props"])


def write_mockup(project, text):
    return project.call("mockup.writeSpec", mockup="draft", spec=spec(node("p", text)))
