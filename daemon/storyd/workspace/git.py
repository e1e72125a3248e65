"""What differs from a commit, according to git. Git runs again only when something that it read has changed."""

import os
import re
import time
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress

from attrs import frozen

from storyd.workspace import disk
from storyd.workspace.child import last_words, run_child
from storyd.workspace.environment import daemons_git_settings, git_settings, project_environment
from storyd.workspace.facts import PathReader
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.spelling import listed_path
from storyd.workspace.system import changed_at_ns
from storyd_shared import filepath
from storyd_shared.errors import StorydError

_SECONDS = 120
_MOST_ARGUMENTS = 500
_UNSETTLED_NS = 2_100_000_000
_REF_PLACES = ("{}", "refs/{}", "refs/tags/{}", "refs/heads/{}", "refs/remotes/{}", "refs/remotes/{}/HEAD")
_SHARED_FILES = ("packed-refs", "shallow", "config", "info/exclude", "info/attributes", "reftable/tables.list")
_OWN_FILES = ("reftable/tables.list", "config.worktree")
_LINK_MODES = (b"120000", b"160000")
_MOST_SYMBOLIC_REFS = 5
# Settings whose value is a file that git reads.
_FILE_SETTINGS = re.compile(r"core\.(excludesfile|attributesfile)|include(if\..*)?\.path")
# A row of `git ls-files -v --stage` whose tag is S, for skip-worktree, or in lower case, for assume-unchanged.
_UNEXAMINED_ROW = re.compile(rb"\0(?P<tag>[Sa-z]) (?P<mode>\d+) (?P<blob>\w+) \d\t(?P<name>[^\0]+)")


@frozen(cache_hash=True)
class Repository:
    top: str
    git_dir: str
    common_dir: str


@frozen
class Status:
    """Absolute paths. A folder stands for all that is in it."""

    changed: frozenset[str]
    ignored: frozenset[str]

    def ignores(self, path: str) -> bool:
        return not self.ignored.isdisjoint(disk.ancestors(path))


@frozen
class _IndexEntry:
    blob: bytes
    may_be_absent: bool


@frozen
class OldFile:
    """`content` is None if it was not asked for, or is too large. A link is a symbolic one or a submodule."""

    content: bytes | None
    is_link: bool


def _repository_at(snapshot: Snapshot, top: str) -> Repository | None:
    git_dir = filepath.join(top, ".git")
    if disk.kind(snapshot, git_dir) == "file":
        git_dir = disk.resolved(top, disk.text_or_empty(snapshot, git_dir).removeprefix("gitdir:").strip())
    if not disk.is_file(snapshot, f"{git_dir}/HEAD"):
        return None
    common = disk.text_or_empty(snapshot, f"{git_dir}/commondir").strip()
    return Repository(top, git_dir, disk.resolved(git_dir, common))


@query
def repository(snapshot: Snapshot) -> Repository:
    for top in disk.ancestors(snapshot.root):
        if found := _repository_at(snapshot, top):
            return found
    message = f"{snapshot.root} is not in a git repository, so there is nothing to compare it with."
    raise StorydError(
        "git-missing", f"{message} Run `git init` and commit, or ask about a file with find-by-component."
    )


def run_git(snapshot: Snapshot, *words: str, may_fail: bool = False, index: str | None = None) -> bytes:
    """Gives what a git command prints. With `may_fail`, exit code 1 is an answer too. `index` replaces git's own."""
    if not snapshot.caller.trusted:
        snapshot.do_not_keep()
        raise StorydError("workspace-untrusted", "The workspace is not trusted, and git would run its filters.")
    command = ["git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", *words]
    top = repository(snapshot).top
    settings = git_settings()
    if settings != daemons_git_settings():
        # What one client's own settings give must not be served to another.
        snapshot.do_not_keep()
    variables = project_environment() | settings | ({"GIT_INDEX_FILE": index} if index else {})
    result = run_child(command, snapshot.caller, cwd=top, seconds=_SECONDS, env=variables)
    if result.returncode != 0 and not (may_fail and result.returncode == 1):
        snapshot.do_not_keep()
        raise StorydError("git-failed", f"`git {words[0]}` failed: {last_words(result)}")
    return result.stdout


def _path(snapshot: Snapshot, name: bytes) -> str:
    """Git stores UTF-8 as a rule, and may spell a name otherwise than the disk does. Any name must fit in JSON."""
    return listed_path(snapshot, disk.resolved(repository(snapshot).top, name.decode(errors="replace")))


def _track_ref(snapshot: Snapshot, found: Repository, name: str, depth: int = 0) -> None:
    for folder in {found.git_dir, found.common_dir}:
        content = disk.text_or_empty(snapshot, disk.resolved(folder, name))
        if content.startswith("ref:") and depth < _MOST_SYMBOLIC_REFS:
            _track_ref(snapshot, found, content.removeprefix("ref:").strip(), depth + 1)


def _track_repository(snapshot: Snapshot, found: Repository) -> None:
    _track_ref(snapshot, found, "HEAD")
    for name in _OWN_FILES:
        disk.digest(snapshot, f"{found.git_dir}/{name}")
    for name in _SHARED_FILES:
        disk.digest(snapshot, f"{found.common_dir}/{name}")


def track_head(snapshot: Snapshot) -> None:
    """Makes the running query depend on all that decides which commit HEAD is."""
    _track_repository(snapshot, repository(snapshot))


def head_moved_at_ns(snapshot: Snapshot) -> int:
    """Gives the time of the last commit, checkout or reset. It is not tracked, so ask it beside `head_commit`."""
    found = repository(snapshot)
    ref = disk.text_or_empty(snapshot, f"{found.git_dir}/HEAD").removeprefix("ref:").strip()
    for path in (f"{found.git_dir}/logs/HEAD", f"{found.common_dir}/{ref}", f"{found.git_dir}/HEAD"):
        with suppress(OSError, ValueError):
            return os.stat(path).st_mtime_ns
    return 0


@query
def _settings_digests(snapshot: Snapshot) -> dict[str, str | None]:
    """Gives a digest of each file that configures git, or would if it existed, such as a list of ignored names."""
    top, settings = repository(snapshot).top, git_settings()
    folder = filepath.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    paths = [f"{folder}/{name}" for name in ("config", "ignore", "attributes")]
    paths.append(settings.get("GIT_CONFIG_GLOBAL", os.path.expanduser("~/.gitconfig")))
    paths.append(settings.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig"))
    with snapshot.foreign_read():
        track_head(snapshot)
        fields = os.fsdecode(run_git(snapshot, "config", "--list", "--show-origin", "-z")).split("\0")
        for origin, setting in zip(fields[::2], fields[1::2], strict=False):
            key, _, value = setting.partition("\n")
            file = origin.removeprefix("file:")
            if origin.startswith("file:"):
                paths.append(file)
            if value and _FILE_SETTINGS.fullmatch(key):
                start = os.path.dirname(file) if key.startswith("include") else top
                paths.append(filepath.join(start, os.path.expanduser(value)))
        return {path: disk.digest(snapshot, disk.resolved(top, path)) for path in paths}


def _commit(snapshot: Snapshot, revision: str) -> str | None:
    words = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    return run_git(snapshot, *words, may_fail=True).decode().strip() or None


@query
def head_commit(snapshot: Snapshot) -> str | None:
    """None before the first commit."""
    with snapshot.foreign_read():
        track_head(snapshot)
        return _commit(snapshot, "HEAD")


@query
def base_commit(snapshot: Snapshot, since: str | None) -> str | None:
    """HEAD, or where it and `since` parted."""
    head = head_commit(snapshot)
    if since is None:
        return head
    if re.search(r"[\0-\x1f]", since):
        raise StorydError("git-ref-unknown", "A git ref cannot hold control characters.")
    with snapshot.foreign_read():
        track_head(snapshot)
        if re.search(r"@\{|:|\.\.|^/", since):
            # What these mean depends on logs, the clock or every ref.
            snapshot.do_not_keep()
        else:
            for place in _REF_PLACES:
                _track_ref(snapshot, repository(snapshot), place.format(re.split(r"[~^]", since)[0]))
        commit = _commit(snapshot, since)
        base = commit and head and run_git(snapshot, "merge-base", commit, head, may_fail=True).decode().strip()
    if base:
        return base
    is_shallow = disk.is_file(snapshot, f"{repository(snapshot).common_dir}/shallow")
    remedy = "This clone is shallow: run `git fetch --unshallow`, and fetch that ref." if is_shallow else ""
    if commit is None:
        raise StorydError("git-ref-unknown", f'Git knows no commit "{since}". {remedy or "Check it, or fetch it."}')
    raise StorydError("git-ref-unknown", f'"{since}" and HEAD share no commit. {remedy or "Name a ref that does."}')


def _read_stamp(path: str) -> Hashable:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    # File times are coarse, so just after a write an equal stamp proves nothing.
    if time.time_ns() - changed_at_ns(status) < _UNSETTLED_NS:
        return object()
    return status.st_ino, status.st_size, status.st_mtime_ns, changed_at_ns(status)


_STAMP = PathReader(_read_stamp)


@query
def _stamps(snapshot: Snapshot, folder: str, ignored: frozenset[str]) -> tuple[Hashable, ...]:
    paths = (f"{folder}/{name}" for name in disk.listing(snapshot, folder).files)
    return tuple((path, snapshot.read(_STAMP, path)) for path in paths if path not in ignored)


def _track_work_tree(snapshot: Snapshot, ignored: frozenset[str]) -> None:
    pending = [repository(snapshot).top]
    while pending:
        folder = pending.pop()
        _stamps(snapshot, folder, ignored)
        listing = disk.listing(snapshot, folder)
        # A submodule can move to another commit with no change to its files.
        if ".git" in listing.files + listing.folders and (nested := _repository_at(snapshot, folder)):
            _track_repository(snapshot, nested)
            disk.digest(snapshot, f"{nested.git_dir}/index")
        names = (name for name in listing.folders if name not in (".git", "node_modules"))
        pending += [path for name in names if (path := f"{folder}/{name}") not in ignored]


@query
def work_tree_status(snapshot: Snapshot) -> Status:
    """What is staged, unstaged or untracked. A rename is a deletion and an addition."""
    found = repository(snapshot)
    with snapshot.foreign_read():
        track_head(snapshot)
        disk.digest(snapshot, f"{found.git_dir}/index")
        _settings_digests(snapshot)
        flags = ("--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames")
        rows = run_git(snapshot, "status", *flags, "--ignore-submodules=none").split(b"\0")[:-1]
        listed = [(row.startswith(b"!!"), _path(snapshot, row[3:])) for row in rows]
        ignored = frozenset(path for is_ignored, path in listed if is_ignored)
        if not ignored.isdisjoint(disk.ancestors(snapshot.root)):
            message = f"The repository at {found.top} ignores {snapshot.root}, so there is nothing to compare it with."
            raise StorydError("git-missing", f"{message} Run `git init` there, and commit.")
        _track_work_tree(snapshot, ignored)
        changed = {path for is_ignored, path in listed if not is_ignored} | _changed_unexamined(snapshot)
    return Status(frozenset(changed), ignored)


@query
def _unexamined(snapshot: Snapshot) -> dict[str, _IndexEntry]:
    """Gives the files that `git status` was told not to look at, by a sparse checkout or by `git update-index`."""
    found = repository(snapshot)
    with snapshot.foreign_read():
        disk.digest(snapshot, f"{found.git_dir}/index")
        rows = _UNEXAMINED_ROW.finditer(b"\0" + run_git(snapshot, "ls-files", "-v", "--stage", "-z"))
    return {
        _path(snapshot, row["name"]): _IndexEntry(row["blob"], may_be_absent=row["tag"] in (b"S", b"s"))
        for row in rows
        if row["mode"] not in _LINK_MODES
    }


def _is_present(snapshot: Snapshot, path: str) -> bool:
    """Goes by the folder's listing, since a sparse checkout may leave out very many files."""
    folder, name = os.path.split(path)
    return name in disk.listing(snapshot, folder).files


@query
def not_checked_out(snapshot: Snapshot) -> frozenset[str]:
    """Gives the files that a sparse checkout leaves off the disk. They are absent, but were not deleted."""
    entries = _unexamined(snapshot).items()
    return frozenset(path for path, entry in entries if entry.may_be_absent and not _is_present(snapshot, path))


def _changed_unexamined(snapshot: Snapshot) -> set[str]:
    entries = _unexamined(snapshot)
    expected = entries.keys() - not_checked_out(snapshot)
    present = sorted(path for path in expected if disk.is_file(snapshot, path))
    changed = expected.difference(present)
    for batch in _batches(present):
        blobs = run_git(snapshot, "hash-object", "--", *batch).split()
        changed.update(path for path, blob in zip(batch, blobs, strict=True) if blob != entries[path].blob)
    return changed


@query
def committed_changes(snapshot: Snapshot, base: str, head: str) -> frozenset[str]:
    flags = ("-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none")
    names = run_git(snapshot, "diff-tree", *flags, base, head).split(b"\0")[:-1]
    return frozenset(_path(snapshot, name) for name in names)


def _batches(words: Sequence[str]) -> Iterator[Sequence[str]]:
    return (words[start : start + _MOST_ARGUMENTS] for start in range(0, len(words), _MOST_ARGUMENTS))


@query
def old_files(snapshot: Snapshot, commit: str, paths: tuple[str, ...], wanted: tuple[str, ...]) -> dict[str, OldFile]:
    return read_old_files(snapshot, commit, paths, wanted)


def read_old_files(
    snapshot: Snapshot, commit: str, paths: Sequence[str], wanted: tuple[str, ...]
) -> dict[str, OldFile]:
    """Gives the commit's files at or below `paths`, with their content if they end in one of `wanted`."""
    top = repository(snapshot).top
    rows: dict[str, tuple[bool, str]] = {}
    sizes: dict[str, int] = {}
    for batch in _batches([filepath.relpath(path, top) for path in paths]):
        for row in run_git(snapshot, "ls-tree", "-r", "-l", "-z", commit, "--", *batch).split(b"\0")[:-1]:
            details, _, name = row.partition(b"\t")
            mode, _, blob, size = details.split()
            path = _path(snapshot, name)
            rows[path] = (mode in _LINK_MODES, blob.decode())
            if path.endswith(wanted) and mode not in _LINK_MODES and int(size) <= disk.MAX_FILE_BYTES:
                sizes[blob.decode()] = int(size)
    contents = {}
    for batch in _batches(list(sizes)):
        # Git prints blobs one after the other, with nothing between them.
        output, offset = run_git(snapshot, "show", *batch), 0
        for id in batch:
            contents[id] = output[offset : offset + sizes[id]]
            offset += sizes[id]
    return {path: OldFile(contents.get(id), is_link) for path, (is_link, id) in rows.items()}
