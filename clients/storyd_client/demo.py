"""`storyd demo`: real answers about a sample project."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from storyd_shared.errors import StorydError

SAMPLE = Path(__file__).with_name("sample")
SHOWCASE = Path(__file__).with_name("showcase.json")

_MISTAKE = '"variant": "primary"', '"variant": "primray"'


def copy_sample(folder: Path) -> None:
    shutil.copytree(SAMPLE, folder, dirs_exist_ok=True)
    # Under its own name, this file would also govern what goes into storyd's wheel.
    (folder / "gitignore").rename(folder / ".gitignore")


def run_demo(chosen: str | None) -> bool:
    npm = shutil.which("npm")
    if npm is None:
        raise StorydError("program-missing", "The demo installs the sample's packages with npm. Install Node.js first.")
    if chosen is not None and os.path.exists(chosen) and (not os.path.isdir(chosen) or os.listdir(chosen)):
        raise StorydError("usage", f"{chosen} is not an empty folder. Name a new one.")
    folder = Path(chosen or tempfile.mkdtemp(prefix="storyd-demo-"))
    copy_sample(folder)
    (folder / "mockups/greenhouse").mkdir()
    shutil.copyfile(SHOWCASE, folder / "mockups/greenhouse/spec.json")
    print(f"Copied a sample design system to {folder}. Installing its packages...", flush=True)
    install = [
        npm,
        "install",
        "--ignore-scripts",
        "--no-audit",
        "--no-fund",
        "--no-update-notifier",
        "--loglevel=error",
    ]
    if subprocess.run(install, cwd=folder, stdout=subprocess.DEVNULL, check=False).returncode:
        raise StorydError("program-missing", f"`npm install` failed in {folder}; its output is above.")

    def show(*words: str) -> bool:
        print(f"\n$ storyd {shlex.join(words)}", flush=True)
        return (
            subprocess.run([sys.executable, "-m", "storyd_client", "--cwd", folder, *words], check=False).returncode
            == 0
        )

    answered = all(
        [show("docs", "list"), show("docs", "search", "confirm", "--limit", "3"), show("docs", "show", "button")]
    )
    spec = folder / "mockups/sign-in/spec.json"
    clean = spec.read_text(encoding="utf-8")
    print(f"\nNow a typo goes into {spec.relative_to(folder)}, a screen drafted with those components.")
    spec.write_text(clean.replace(*_MISTAKE), encoding="utf-8")
    caught = not show("check")
    spec.write_text(clean, encoding="utf-8")
    print(f"\nThe typo is undone. To go on: storyd --cwd {shlex.quote(str(folder))} docs show card")
    print("Open this last address to see a mockup drawn with those components, and to leave a note on it.")
    return show("open", "greenhouse", "--print") and answered and caught
