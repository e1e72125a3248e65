"""Projects that npm, pnpm, Yarn with Plug'n'Play, and Bun install."""

import base64
import hashlib
import http.server
import io
import json
import re
import shutil
import tarfile
import threading
from urllib.parse import unquote

import pytest

from faults.trouble import props_of
from storyd.workspace.caller import Caller
from storyd.workspace.compiler.supply import VERSION, find_compiler
from storyd_client.demo import copy_sample
from storyd_shared.errors import StorydError
from support.packages import FULL, npm_packages, run_tool
from support.project import MAIN, Project

MANAGERS = ("npm", "pnpm", "yarn", "bun")
TOKEN = "the-teams-token"


@pytest.fixture
def only_manager(tmp_path, monkeypatch):
    """Leaves Node, git and one package manager on the PATH, with its caches in a folder of the test's."""

    def choose(manager):
        packages = npm_packages("managers", {"pnpm": "12.31.0", "@yarnpkg/cli-dist": "4.19.0", "bun": "1.5.0"})
        programs = {name: shutil.which(name) for name in ("node", "git", "sh", "npm")}
        programs["pnpm"] = next(packages.glob("@pnpm/exe.*/pnpm"))
        programs["yarn"] = packages / ".bin/yarn"
        programs["bun"] = next(packages.glob("@oven/*/bin/bun"))
        folder = tmp_path / "bin"
        folder.mkdir()
        for name in ("node", "git", "sh", manager):
            (folder / name).symlink_to(programs[name])
        monkeypatch.setenv("PATH", str(folder))
        for name in (
            "npm_config_cache",
            "XDG_DATA_HOME",
            "XDG_CACHE_HOME",
            "YARN_GLOBAL_FOLDER",
            "BUN_INSTALL_CACHE_DIR",
        ):
            monkeypatch.setenv(name, str(tmp_path / "caches" / name))
        monkeypatch.setenv("YARN_ENABLE_TELEMETRY", "0")
        monkeypatch.setenv("YARN_ENABLE_IMMUTABLE_INSTALLS", "0")
        monkeypatch.setenv("DO_NOT_TRACK", "1")
        return folder / manager

    return choose


def changed_ids(project):
    return {row["storyId"] for row in project.call("stories.changed")["data"]["stories"]}


def tarball(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def base_package(prop):
    manifest = json.dumps({"name": "base", "version": "1.0.0"})
    return tarball({"package.json": manifest.encode(), "index.d.ts": b"export interface Base { %s: 1 }" % prop})


def app(name, version):
    return {
        f"apps/{name}/package.json": {
            "name": name,
            "version": "1.0.0",
            "type": "module",
            "dependencies": {"@ws/kit": version, "base": "file:../../base-1.0.0.tgz"},
        },
        f"apps/{name}/.storybook/main.js": MAIN,
        f"apps/{name}/src/Thing.tsx": f"""
            import {{ {name}, type Shared }} from '@ws/kit';
            import type {{ Base }} from 'base';
            export const Thing = (p: Shared & Base & {{ {name}: 1 }}) => {name};
        """,
        f"apps/{name}/src/Thing.stories.tsx": f"import {{ Thing }} from './Thing'; export default {{ title: '{name}', component: Thing }}; export const A = {{}};",
    }


@pytest.mark.parametrize("manager", MANAGERS)
def test_a_monorepo_gives_the_same_answers_with_each_manager(tmp_path, only_manager, manager):
    program = only_manager(manager)
    top, version = Project(tmp_path / "work space"), "*" if manager == "npm" else "workspace:*"
    top.write(app("shop", version) | app("blog", version)).write(
        {
            "package.json": {"private": True, "workspaces": ["apps/*", "kit"]},
            "pnpm-workspace.yaml": "packages: ['apps/*', 'kit']\nupdateNotifier: false\nfrozenLockfile: false\n",
            ".gitignore": "node_modules\n.pnp.*\n.yarn\n",
            "kit/package.json": {"name": "@ws/kit", "version": "1.0.0", "type": "module", "exports": "./index.ts"},
            "kit/index.ts": "export interface Shared { before: 1 }\nexport const shop = 1;\nexport const blog = 2;\n",
            "base-1.0.0.tgz": base_package(b"base"),
            "base-2.0.0.tgz": base_package(b"newer"),
        }
    )
    run_tool(program, "install", cwd=top.root)
    assert (top / ".pnp.cjs").exists() == (manager == "yarn")
    top.commit()
    shop, blog = Project(top / "apps/shop"), Project(top / "apps/blog")
    try:
        assert props_of(shop, "shop") == {"before", "base", "shop"}
        assert "base: 1;" in shop.text("docs", "show", "shop")
        assert changed_ids(shop) == changed_ids(blog) == set()
        top.replace("kit/index.ts", "before: 1 }\nexport const shop = 1", "after: 1 }\nexport const shop = 3")
        assert props_of(shop, "shop") == {"after", "base", "shop"}
        assert props_of(blog, "blog") == {"after", "base", "blog"}
        assert (changed_ids(shop), changed_ids(blog)) == ({"shop--a"}, set())
        assert list(top.json("index", "--cwd", "apps/blog/src")["entries"]) == ["blog--a"]
        assert list(top.json("index", "-c", "apps/shop/.storybook")["entries"]) == ["shop--a"]
        error = top.json("index", exit_code=1)["error"]
        assert error["code"] == "project-missing"
        assert "apps/blog, apps/shop" in error["message"]

        for folder in (top, shop, blog):
            shutil.rmtree(folder / "node_modules", ignore_errors=True)
        (top / ".pnp.cjs").unlink(missing_ok=True)
        assert '"@ws/kit"' in shop.text("docs", "show", "shop")
        shop.replace("package.json", "base-1.0.0", "base-2.0.0")
        run_tool(program, "install", cwd=top.root)
        assert props_of(shop, "shop") == {"after", "newer", "shop"}
        assert props_of(blog, "blog") == {"after", "base", "blog"}
    finally:
        shop.stop()
        blog.stop()


@pytest.fixture(scope="module")
def team_registry(tmp_path_factory):
    """The address of a registry that serves the compiler, to those who have the team's token."""
    library = find_compiler(str(tmp_path_factory.mktemp("empty")), Caller()).parent
    manifest = {"name": f"@typescript/typescript-{library.name.split('-', 2)[2]}", "version": VERSION}
    files = {f"lib/{file.name}": file.read_bytes() for file in library.iterdir()}
    archive = tarball(files | {"package.json": json.dumps(manifest).encode()})
    integrity = f"sha512-{base64.b64encode(hashlib.sha512(archive).digest()).decode()}"

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            dist = {"tarball": f"{address}/compiler.tgz", "integrity": integrity}
            listing = {
                "name": manifest["name"],
                "dist-tags": {"latest": VERSION},
                "versions": {VERSION: manifest | {"dist": dist}},
            }
            listing["time"] = {VERSION: "2026-01-01T00:00:00Z"}
            body = {"/compiler.tgz": archive, f"/{manifest['name']}": json.dumps(listing).encode()}.get(
                unquote(self.path)
            )
            is_allowed = self.headers["Authorization"] == f"Bearer {TOKEN}"
            self.send_response(401 if not is_allowed else 200 if body else 404)
            body = body if is_allowed and body else b"{}"
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield address
        server.shutdown()


def registry_settings(manager, address):
    if manager == "yarn":
        settings = f"npmRegistryServer: {address}\nnpmAuthToken: ${{TEAM_TOKEN}}\nnpmAlwaysAuth: true\n"
        return {".yarnrc.yml": settings + "unsafeHttpWhitelist: ['127.0.0.1']\nplugins: [{path: absent.cjs}]\n"}
    if manager == "bun":
        return {"bunfig.toml": f'[install]\nregistry = {{ url = "{address}", token = "$TEAM_TOKEN" }}\n'}
    token = "${TEAM_TOKEN}" if manager == "npm" else TOKEN
    return {".npmrc": f"registry={address}\n{address.removeprefix('http:')}/:_authToken={token}\n"}


@pytest.mark.parametrize("manager", MANAGERS)
def test_the_compiler_comes_through_the_teams_registry(tmp_path, monkeypatch, team_registry, only_manager, manager):
    only_manager(manager)
    monkeypatch.setenv("STORYD_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TEAM_TOKEN", TOKEN)
    engines = {"packageManager": {"name": "pnpm", "onFail": "error"}}
    top = Project(tmp_path / "top").write({".git/HEAD": "", "apps/web/package.json": {"devEngines": engines}})
    top.write({name: text.replace("oken", "ox") for name, text in registry_settings(manager, team_registry).items()})
    if manager == "npm":
        with pytest.raises(StorydError, match=r"npm said: .*401.* To supply it offline"):
            find_compiler(str(top / "apps/web"), Caller())
    top.write(registry_settings(manager, team_registry))
    assert find_compiler(str(top / "apps/web"), Caller()).is_relative_to(tmp_path / "cache")
    assert [path.name for path in (tmp_path / "cache").iterdir() if not path.name.startswith("typescript-")] == []


if FULL:

    def test_storybook_and_vitest_run_under_plug_n_play(tmp_path, monkeypatch, only_manager):
        monkeypatch.setenv(
            "YARN_NPM_REGISTRY_SERVER", run_tool("npm", "config", "get", "registry", cwd=tmp_path).strip()
        )
        yarn, project = only_manager("yarn"), Project(tmp_path / "acme ui")
        copy_sample(project.root)
        (project / "package-lock.json").unlink()
        # Storybook finds an addon in a zip file only by its whole path, which is what `storybook init` writes there.
        main = (project / ".storybook/main.ts").read_text()
        helper = "const at = (name: string) => dirname(fileURLToPath(import.meta.resolve(`${name}/package.json`)));"
        imports = "import { dirname } from 'node:path';\nimport { fileURLToPath } from 'node:url';"
        main = re.sub(r"(?<!from )('@storybook/[\w-]+')", r"at(\1)", main)
        project.write({".storybook/main.ts": f"{imports}\n{helper}\n{main}", "yarn.lock": ""})
        run_tool(yarn, "install", cwd=project.root, env={"YARN_ENABLE_SCRIPTS": "0"})
        try:
            assert "(290 props)" in project.text("docs", "show", "button")
            assert project.text("check") == "No problems.\n"
            assert project.call("mockup.screenshot", mockup="sign-in")["ok"]
            assert "1 passed" in project.text("test", "run", "--stories", "actions-button--primary")
        finally:
            project.stop()
