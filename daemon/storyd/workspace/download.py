"""One HTTP GET, with limits on its size, time and redirects. It sends no cookie and no credential."""

import time
from contextlib import closing
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from urllib.request import getproxies, proxy_bypass

import httpx2
from attrs import frozen

from storyd_shared import __version__
from storyd_shared.errors import StorydError

_MOST_REDIRECTS = 10
_MOST_SECONDS_FOR_BODY = 300
_MIB = 1024 * 1024
# Hosts behind Cloudflare refuse the names that HTTP libraries give themselves.
_USER_AGENT = f"storyd/{__version__}"


class DownloadFailed(StorydError):
    def __init__(self, message: str) -> None:
        super().__init__("source-unavailable", message)


@frozen
class Download:
    """The server's last answer. Only a successful one has a `body`."""

    status: int
    reason: str
    etag: str | None
    body: bytes


def download(url: str, headers: dict[str, str], *, most_bytes: int, seconds: float) -> Download:
    """Gets `url`, following redirects. `seconds` is how long the server may be silent."""
    try:
        address = httpx2.URL(url)
        for _ in range(_MOST_REDIRECTS):
            # Each step is sent apart: it may need another proxy, and the library would read a redirect's whole body.
            client = _client(_proxy_for(address))
            request = client.build_request("GET", address.copy_with(userinfo=b""), headers=headers, timeout=seconds)
            with closing(client.send(request, stream=True)) as response:
                if response.next_request is None:
                    body = _body(url, response, most_bytes) if response.is_success else b""
                    return Download(response.status_code, response.reason_phrase, response.headers.get("ETag"), body)
                address = response.next_request.url
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, ImportError) as error:
        raise DownloadFailed(f"{url} cannot be reached: {str(error).rstrip('.') or type(error).__name__}.") from None
    raise DownloadFailed(f"{url} redirects more than {_MOST_REDIRECTS} times.")


def _body(url: str, response: httpx2.Response, most_bytes: int) -> bytes:
    body = bytearray()
    deadline = time.monotonic() + _MOST_SECONDS_FOR_BODY
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > most_bytes:
            raise DownloadFailed(f"{url} is larger than the limit of {most_bytes // _MIB} MiB.")
        if time.monotonic() > deadline:
            raise DownloadFailed(f"{url} did not arrive within {_MOST_SECONDS_FOR_BODY} seconds.")
    return bytes(body)


def _proxy_for(address: httpx2.URL) -> str | None:
    """Gives the system's proxy for this scheme. httpx2's own choice fails for every address if ALL_PROXY is SOCKS."""
    proxy = getproxies().get(address.scheme)
    if proxy is None or proxy_bypass(address.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


@cache
def _client(proxy: str | None) -> httpx2.Client:
    no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
    transport = httpx2.HTTPTransport(proxy=proxy)
    return httpx2.Client(transport=transport, cookies=no_cookies, headers={"User-Agent": _USER_AGENT})
