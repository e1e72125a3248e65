"""Windows, as far as Linux can give it: Wine 10 in a Debian 13 folder, with Windows builds of Python and Node."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.packages import built_once, run_tool
from support.programs import conda_environment, install_from_debian

REPOSITORY = Path(__file__).parents[2]
PYTHON_VERSION = "3.11.16"
_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


def _debian_with_wine():
    def install(folder):
        install_from_debian("debootstrap")
        sources = run_tool("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)", cwd="/").split()
        mirror = next(source for source in sources if "security" not in source)
        packages = "--include=wine,wine64"
        run_tool("debootstrap", "--variant=minbase", packages, "trixie", folder / "root", mirror, cwd=folder)

    return built_once("wine", "trixie", install) / "root"


def _windows_programs():
    """Python with the wheels that storyd and its tests need, and Node with npm."""
    exported = run_tool("uv", "export", "--no-hashes", "--no-emit-project", "--no-header", "--quiet", cwd=REPOSITORY)

    def install(folder):
        packages = (f"python={PYTHON_VERSION}", "nodejs=22")
        shutil.copytree(conda_environment("windows", *packages, platform="win-64"), folder / "programs")
        (folder / "requirements.txt").write_text(exported)
        target = ["--target", folder / "programs/Lib/site-packages", "--python-platform", "windows"]
        run_tool(
            "uv", "pip", "install", *target, "--python-version", PYTHON_VERSION, "-r", "requirements.txt", cwd=folder
        )

    return built_once("windows-programs", exported, install) / "programs"


def run_under_wine(*python_commands):
    """Installs storyd's wheel, and runs each list of Python's arguments in a copy of the tests. Gives the exit code.

    Call it as root, in a mount namespace of its own.
    """
    root, programs = _debian_with_wine(), _windows_programs()
    drive = root / "root/.wine/drive_c"
    with tempfile.TemporaryDirectory() as work:
        run_tool("uv", "build", "--wheel", "--quiet", "--out-dir", work, cwd=REPOSITORY)
        shutil.copytree(REPOSITORY / "tests", f"{work}/tests", ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(REPOSITORY / "pyproject.toml", work)
        shutil.copy(_CERTIFICATES, f"{work}/certificates.crt")
        for name in ("resolv.conf", "hosts"):
            shutil.copy(f"/etc/{name}", root / "etc")
        for system in ("dev", "proc"):
            run_tool("mount", "--rbind", f"/{system}", root / system, cwd="/")

        def wine(*words, program="wine"):
            environment = {
                "PATH": os.defpath,
                "HOME": "/root",
                "LANG": "C.UTF-8",
                "WINEDEBUG": "-all",
                "WINEDLLOVERRIDES": "mscoree,mshtml=",
                "WINEPATH": r"C:\programs;C:\programs\Scripts;C:\programs\Library\bin",
                "NODE_EXTRA_CA_CERTS": r"C:\work\certificates.crt",
            }
            command = [shutil.which("chroot"), root, "env", "-C", "/root/.wine/drive_c/work", program, *words]
            return subprocess.run(command, env=environment, stdin=subprocess.DEVNULL).returncode

        for source, name in ((programs, "programs"), (work, "work")):
            (drive / name).mkdir(parents=True, exist_ok=True)
            run_tool("mount", "--bind", source, drive / name, cwd="/")
        wheel = next(Path(work).glob("*.whl")).name
        setup = [
            ["-m", "ensurepip"],
            ["-m", "pip", "install", "-q", "--no-deps", "--no-index", "--force-reinstall", wheel],
        ]
        try:
            return next(filter(None, (wine("python", *words) for words in (*setup, *python_commands))), 0)
        finally:
            # This ends every program of this one Wine folder.
            wine("-k", program="wineserver")
