"""URLs as a browser reads them, in attributes and in CSS."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

import tinycss2

from storyd.analysis.spec.issues import quote

_IGNORED = re.compile(r"[\t\n\r]|^[\x00-\x20]+")
_SCRIPT = re.compile(r"javascript:|vbscript:|data:\s*(?:text|application)/[\w+.-]*(?:html|xml|script)", re.I)
# A browser finds a host after these schemes with any number of slashes, and takes a backslash for a slash.
_REMOTE = re.compile(
    r"(?:(?P<web>https?|wss?|ftp|file):/*|(?P<other>[a-z][a-z0-9+.-]*):/{2,}|/{2,})(?P<rest>.*)", re.I | re.S
)
_DEFAULT_PORTS = {"http": 80, "https": 443}
_AT_RULES = frozenset(
    {"container", "font-face", "keyframes", "-webkit-keyframes", "layer", "media", "property", "scope", "supports"}
)
# A string in any other function is taken for a URL, as it is in url(), src() and image-set().
_TEXT_FUNCTIONS = frozenset(
    {"attr", "counter", "counters", "format", "has", "is", "lang", "local", "not", "path", "type", "var", "where"}
)
_URL_FUNCTIONS = frozenset({"url", "src", "image", "image-set", "-webkit-image-set"})
_SUBSTITUTIONS = frozenset({"var", "attr", "env", "if", "inherit"})

Refusal = tuple[str, str]


def _cleaned(url: str) -> str:
    return _IGNORED.sub("", url).replace("\\", "/")


def is_script(url: str) -> bool:
    return _SCRIPT.match(_cleaned(url)) is not None


def remote_origin(url: str) -> str | None:
    """Gives the origin that a URL loads from. None if it stays on the page's own server, or needs none."""
    found = _REMOTE.match(_cleaned(url))
    if found is None:
        return None
    scheme = (found["web"] or found["other"] or "http").lower()
    try:
        parts = urlsplit(f"//{found['rest'].strip()}")
        port = "" if parts.port in (None, _DEFAULT_PORTS.get(scheme)) else f":{parts.port}"
    except ValueError:
        return f"{scheme}://"
    host = parts.hostname or ""
    return f"{scheme}://{f'[{host}]' if ':' in host else host}{port}"


def source_set(value: str) -> list[str]:
    """Splits a srcset into words, among which are all its URLs."""
    return [word for word in re.split(r"[\s,]+", value) if word]


def _call_refusals(name: str, outer_function: str | None) -> Iterator[Refusal]:
    if name == "expression":
        yield "unsafe-css", "expression() is not allowed in CSS."
    elif outer_function in _URL_FUNCTIONS and (name in _SUBSTITUTIONS or name.startswith("--")):
        yield "unsafe-css", f"{outer_function}() must name its URL directly, and not through {name}()."


class UrlPolicy:
    """Decides which URLs a mockup may load. Each method gives the code and the reason of what it refuses."""

    def __init__(self, remote_origins: Iterable[str], *, allows_local: bool) -> None:
        self._origins = {remote_origin(origin) for origin in remote_origins}
        self._allows_local = allows_local

    def loading(self, url: str) -> Iterator[Refusal]:
        """Checks a URL that the browser would fetch unasked."""
        origin = remote_origin(url)
        if is_script(url):
            yield "unsafe-url", f"{quote(url)} would run as code."
        elif origin is not None and origin not in self._origins:
            remedy = f"Use a data:image/ URL, or have {quote(origin)} added to `remoteOrigins` in storyd.json."
            yield "remote-url", f"{quote(url)} would be loaded from another server. {remedy}"
        elif origin is None and not (self._allows_local or _cleaned(url).lower().startswith(("#", "data:image/"))):
            yield "unsafe-url", f"{quote(url)} is not allowed in a sketch. Use #anchor or a data:image/ URL."

    def css(self, text: str) -> Iterator[Refusal]:
        """Checks a stylesheet, declarations or one value. The tokenizer decodes escapes."""
        pending: list[tuple[Any, str | None]] = [(token, None) for token in tinycss2.parse_component_value_list(text)]
        pending.reverse()
        while pending:
            token, function = pending.pop()
            if token.type == "url" or (token.type == "string" and function and function not in _TEXT_FUNCTIONS):
                yield from self.loading(token.value)
            elif token.type == "at-keyword" and token.lower_value not in _AT_RULES:
                yield "unsafe-css", f"{quote('@' + token.value)} is not allowed in CSS."
            elif token.type == "error" and token.kind == "bad-url":
                yield "unsafe-css", "A url() is malformed. Put the URL in quotes."
            elif token.type == "function":
                yield from _call_refusals(token.lower_name, function)
                pending += [(inner, token.lower_name) for inner in reversed(token.arguments)]
            elif token.type.endswith("block"):
                pending += [(inner, function) for inner in reversed(token.content)]
