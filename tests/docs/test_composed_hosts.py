"""Composed Storybooks on hosts that behave as real ones do."""

import contextlib
import gzip
import http.server
import json
import threading

import pytest

from storyd.workspace.download import DownloadFailed, download
from support.project import MAIN

COMPONENTS = json.dumps({"v": 0, "components": {"chip": {"id": "chip", "name": "Chip"}}}).encode()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        status, headers, body = self.answer(self.path.removeprefix(self.server.address).split("/")[1])
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def answer(self, site):
        redirects = {
            "moved": self.server.address.replace("//", "//user:secret@") + self.path.replace("moved", "s3"),
            "loop": self.path,
            "local": "file:///components.json",
        }
        if site in redirects:
            return 302, {"Location": redirects[site], "Set-Cookie": "session=1; Path=/"}, b""
        if site == "bomb":
            return 200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(3 << 20))
        if site == "private" or (site == "cloudflare" and "python" in self.headers["User-Agent"].lower()):
            return 403, {}, b""
        if self.path.endswith("/components.json"):
            return 200, {}, COMPONENTS
        return {"s3": 403, "failing": 500}.get(site, 404), {}, b""

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.address, server.requests = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def host():
    with serving() as server:
        yield server


@pytest.fixture(scope="module")
def project(host, make_shared_project):
    refs = {site: {"url": f"{host.address}/{site}"} for site in ("cloudflare", "s3", "failing", "moved", "private")}
    refs["DesignSystem"] = {"url": f"{host.address}/plain"}
    return make_shared_project(
        {".storybook/main.js": MAIN.replace("export default {", f"export default {{ refs: {refs},")}
    )


def get(url):
    return download(url, {}, most_bytes=1 << 20, seconds=20)


@pytest.mark.parametrize("source", ["cloudflare", "s3", "failing", "moved", "designsystem"])
def test_a_source_with_readable_components_answers(project, source):
    assert "- Chip (chip)" in project.call("docs.list", storybookId=source)["markdown"]


def test_a_source_that_refuses_its_components_is_said_to(project):
    error = project.json("docs", "show", "chip", "--storybook-id", "private", exit_code=1)["error"]
    assert "403" in error["message"] and "login" in error["message"]


def test_no_cookie_or_password_is_sent_after_a_redirect(host):
    assert get(f"{host.address}/moved/components.json").body == COMPONENTS
    assert not [path for path, headers in host.requests if "Cookie" in headers or "Authorization" in headers]


@pytest.mark.parametrize(
    ("site", "cause"), [("loop", "redirects more than"), ("local", "cannot be reached"), ("bomb", "limit of 1 MiB")]
)
def test_a_download_has_limits(host, site, cause):
    with pytest.raises(DownloadFailed, match=cause):
        get(f"{host.address}/{site}/components.json")


def test_the_proxy_settings_are_followed(host, monkeypatch):
    url = f"{host.address}/plain/components.json"
    with serving() as proxy:
        monkeypatch.setenv("http_proxy", proxy.address)
        monkeypatch.setenv("all_proxy", proxy.address.replace("http", "socks5"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        get(url)
        assert proxy.requests == []
        monkeypatch.setenv("no_proxy", "")
        assert get(url).body == COMPONENTS
        assert [path for path, _ in proxy.requests] == [url]
