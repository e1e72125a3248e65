"""Packs one of the viewer's scripts, with all that it imports, into a page that opens from disk."""

import base64
import html
import json
import re
from pathlib import Path

_ASSETS = Path(__file__).with_name("viewer")
_IMPORT = re.compile(r'(?<=from ")\./([\w.-]+)(?=";)')
_STYLES = {"report": ("base.css", "comparison.css"), "shared": ("base.css", "mockup.css", "shared.css")}
_POLICY = (
    "default-src 'none'; img-src 'self' file: data:; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; "
    "frame-src 'self'"
)
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="storyd {name}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title}</title>
<link rel="icon" href="{icon}">
<style>{styles}</style>
<script type="application/json" id="data">{data}</script>
<script type="importmap">{imports}</script>
<script type="module">import "{name}.js";</script>
</head>
<body class="static">
<main id="main"><p class="hint">This page needs its scripts. If this text stays, download its folder and open it from disk.</p></main>
</body>
</html>
"""  # noqa: E501


def static_page(name: str, title: str, data: object) -> str:
    return _PAGE.format(
        name=name,
        policy=_POLICY,
        title=html.escape(title),
        icon=_data_url("image/svg+xml", _asset("icon.svg")),
        styles="".join(map(_asset, _STYLES[name])),
        data=json.dumps(data).replace("<", "\\u003c"),
        imports=json.dumps({"imports": _modules(f"{name}.js")}),
    )


def _modules(entry: str) -> dict[str, str]:
    """A browser loads no module from a file, so each becomes a data address, and is imported by its bare name."""
    addresses: dict[str, str] = {}
    waiting = [entry]
    while waiting:
        name = waiting.pop()
        if name not in addresses:
            source = _asset(name)
            addresses[name] = _data_url("text/javascript", _IMPORT.sub(r"\1", source))
            waiting += _IMPORT.findall(source)
    return addresses


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _data_url(media_type: str, text: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(text.encode()).decode()}"
