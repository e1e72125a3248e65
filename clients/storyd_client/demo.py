"""`storyd demo`: real answers about a sample project."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from storyd_shared.errors import StorydError

SAMPLE = Path(__file__).with_name("sample")
SHOWCASE = Path(__file__).with_name("showcase.json")

_SPEC = "mockups/sign-in/spec.json"
_BUTTON = "src/components/Button/Button.tsx"
_BUTTON_STYLES = "src/components/Button/button.css"
_INSTALL = ("install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error")
_COMMITTER = ("-c", "user.name=storyd", "-c", "user.email=demo@example.invalid")


def copy_sample(folder: Path) -> None:
    shutil.copytree(SAMPLE, folder, dirs_exist_ok=True)
    # Under its own name, this file would also govern what goes into storyd's wheel.
    (folder / "gitignore").rename(folder / ".gitignore")


def run_demo(chosen: str | None) -> bool:
    folder = _set_up(chosen)

    def show(*words: str) -> bool:
        print(f"\n$ storyd {shlex.join(words)}", flush=True)
        command = [sys.executable, "-m", "storyd_client", "--cwd", str(folder), *words]
        return subprocess.run(command, check=False).returncode == 0

    answers = [
        show("docs", "search", "confirm", "--limit", "3"),
        show("docs", "show", "button"),
        show("docs", "tokens", "brand"),
        show("code", "usages", "Button.variant"),
        show("code", "lint"),
        show("mockup", "read-spec", "sign-in", "--form", "tsx"),
    ]
    print(f"\nThat screen is drafted with the sample's components, and stored as {_SPEC}. Now a typo goes into it.")
    with _edited(folder / _SPEC, '"variant": "primary"', '"variant": "primray"'):
        answers.append(not show("check"))
    print("\nThe typo is undone. Now Button's variant `danger` is renamed.")
    with _edited(folder / _BUTTON, "danger: ", "destructive: "):
        show("code", "api-changes")
    print("\nThat is undone too. One edit stays, which gives Button rounder corners.")
    _replace(folder / _BUTTON_STYLES, "border-radius: 6px", "border-radius: 16px")
    answers.append(show("stories", "changed"))
    print(f"\nTo see what it looks like, before and after: storyd --cwd {shlex.quote(str(folder))} stories diff")
    print("Open this last address to try a mockup, edit it by hand and leave a note on it.")
    return show("open", "greenhouse", "--print") and all(answers)


def _set_up(chosen: str | None) -> Path:
    npm, git = shutil.which("npm"), shutil.which("git")
    if npm is None or git is None:
        raise StorydError("program-missing", "The demo needs npm and git. Install Node.js and git first.")
    if chosen is not None and os.path.exists(chosen) and (not os.path.isdir(chosen) or os.listdir(chosen)):
        raise StorydError("usage", f"{chosen} is not an empty folder. Name a new one.")
    folder = Path(chosen or tempfile.mkdtemp(prefix="storyd-demo-"))
    copy_sample(folder)
    (folder / "mockups/greenhouse").mkdir()
    shutil.copyfile(SHOWCASE, folder / "mockups/greenhouse/spec.json")
    print(f"Copied a sample design system to {folder}. Installing its packages...", flush=True)
    commit = [git, *_COMMITTER, "commit", "--no-verify", "--no-gpg-sign", "--message", "Add the sample"]
    for command in ([npm, *_INSTALL], [git, "init", "--quiet"], [git, "add", "--all"], commit):
        if subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=False).returncode:
            raise StorydError("program-missing", f"`{shlex.join(command)}` failed in {folder}; its output is above.")
    return folder


def _replace(path: Path, old: str, new: str) -> None:
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


@contextlib.contextmanager
def _edited(path: Path, old: str, new: str) -> Iterator[None]:
    _replace(path, old, new)
    yield
    _replace(path, new, old)
