"""A project on disk, and the ways to ask storyd about it."""

import contextlib
import json
import os
import shutil
import subprocess
import sysconfig
import textwrap
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters
from pytest_lsp import ClientServerConfig

from storyd_client import lifecycle
from storyd_client.connection import request
from storyd_client.project import find_project
from storyd_client.runtime import Runtime
from storyd_shared.errors import StorydError
from support.packages import copy_packages, run_tool

STORYD = os.environ.get("STORYD_COMMAND") or shutil.which("storyd", path=sysconfig.get_path("scripts"))

MAIN = """export default {
  framework: '@storybook/react-vite',
  stories: ['../src/**/*.mdx', '../src/**/*.stories.@(js|jsx|ts|tsx)'],
  addons: ['@storybook/addon-docs'],
};
"""


def story_file(title, *names):
    return f"export default {{ title: {json.dumps(title)} }};\n" + "".join(f"export const {n} = {{}};\n" for n in names)


class Project:
    def __init__(self, root):
        self.root = Path(root)

    def __truediv__(self, path):
        return self.root / path

    def write(self, files):
        """Takes {path: text, bytes or JSON data}. Text loses its common indentation."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            path.write_bytes(content if isinstance(content, bytes) else json.dumps(content, indent=2).encode())
        return self

    def replace(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text, f"{name} does not hold {old!r}"
        (self.root / name).write_text(text.replace(old, new))

    def git(self, *words):
        return run_tool("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *words, cwd=self.root)

    def commit(self, message="Commit"):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def run(self, *words, **options):
        """The real `storyd` command."""
        return subprocess.run(
            [STORYD, *map(str, words)], capture_output=True, encoding="utf-8", **{"cwd": self.root} | options
        )

    def text(self, *words, exit_code=0):
        result = self.run(*words)
        assert result.returncode == exit_code, result.stdout + result.stderr
        return result.stdout

    def json(self, *words, exit_code=0):
        return json.loads(self.text(*words, "--json", exit_code=exit_code))

    @property
    def runtime(self):
        return Runtime(find_project(str(self.root)))

    def request(self, method, params=None):
        """One JSON-RPC request to the daemon, without the cost of a process."""
        return request(self.runtime, method, params or {}, lambda message: None)

    def call(self, tool, **arguments):
        """A tool such as "docs.show": its ok, data, markdown and telemetry."""
        return self.request("storyd/call", {"tool": tool, "input": arguments})

    def entries(self):
        return self.request("storyd/index")["entries"]

    def diagnostics(self):
        return self.request("storyd/check")["diagnostics"]

    def status(self):
        return self.request("storyd/status")

    def mcp(self, *flags, **options):
        """The official SDK's client on `storyd mcp`. Use it with `async with`."""
        server = StdioServerParameters(command=STORYD, args=["mcp", *flags], cwd=self.root, env=dict(os.environ))
        return Client(server, **options)

    def lsp_config(self):
        return ClientServerConfig(server_command=[STORYD, "lsp"])

    def kill_daemon(self):
        daemon = psutil.Process(self.status()["pid"])
        daemon.kill()
        wait_for_exit(daemon)

    def stop(self):
        if self.root.is_dir():
            with contextlib.suppress(StorydError):
                lifecycle.stop(self.runtime)

    def copy_to(self, root):
        shutil.copytree(
            self.root, root, symlinks=True, ignore=lambda folder, _: ["node_modules"] * (folder == str(self.root))
        )
        if (self.root / "node_modules").exists():
            copy_packages(self.root / "node_modules", Path(root, "node_modules"))
        return Project(root)


def wait_for_exit(process, seconds=30):
    """Also for a process that is not our child, and that nobody reaps."""
    with contextlib.suppress(psutil.NoSuchProcess):
        for _ in range(seconds * 20):
            if process.status() == psutil.STATUS_ZOMBIE:
                return
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(0.05)
                return
        raise AssertionError(f"{process} is still running")
