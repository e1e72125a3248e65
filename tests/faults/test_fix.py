"""`code fix` meets a full disk, a file that it may not write, and the end of its daemon."""

import resource
from concurrent.futures import ThreadPoolExecutor

import pytest

from faults.trouble import ONE_STORY, heeding_permissions, start_daemon, until
from storyd_shared.errors import StorydError

STRAY, FIXED = "a { color: #4f46e5 }\n", "a { color: var(--brand) }\n"
FILLER = f"/* {'-' * 70} */\n" * 100


@pytest.fixture
def straying(make_project, monkeypatch):
    # On a disk with little room, Python keeps a cut-off .pyc, which would break every later test.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    files = {"src/tokens.css": ":root { --brand: #4f46e5 }", "src/a.css": STRAY, "src/z.css": STRAY + FILLER}
    project = make_project(ONE_STORY | files)
    project.commit()
    return project


def assert_nothing_is_fixed(project, reason):
    with pytest.raises(StorydError, match=f"src/z.css cannot be written: {reason}") as raised:
        project.call("code.fix")
    assert (raised.value.code, project.git("status", "--porcelain")) == ("write-failed", "")


def test_a_disk_that_fills_up_leaves_every_file_as_it_was(straying):
    daemon = start_daemon(straying)
    daemon.rlimit(resource.RLIMIT_FSIZE, (len(FILLER) // 2, resource.RLIM_INFINITY))
    assert_nothing_is_fixed(straying, "File too large")
    daemon.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    assert straying.call("code.fix")["data"]["files"] == ["src/a.css", "src/z.css"]


def test_a_read_only_file_leaves_every_file_as_it_was(straying):
    (straying / "src/z.css").chmod(0o444)
    start_daemon(straying, heeding_permissions)
    assert_nothing_is_fixed(straying, "It is read-only")


def test_a_kill_leaves_each_file_whole_and_the_next_run_finishes(straying):
    sheets = [straying / f"src/b{number}.css" for number in range(200)]
    straying.write(dict.fromkeys(sheets, STRAY)).commit()
    daemon = start_daemon(straying)
    with ThreadPoolExecutor() as pool:
        call = pool.submit(straying.run, "code", "fix")
        until(lambda: sheets[0].read_text() == FIXED)
        daemon.kill()
        call.result()
    assert {sheet.read_text() for sheet in sheets} <= {STRAY, FIXED}
    assert "??" not in straying.git("status", "--porcelain")
    assert straying.call("code.fix")["data"]["findings"] == []
    assert {sheet.read_text() for sheet in sheets} == {FIXED}
