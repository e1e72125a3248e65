"""The files of the frame in which a shared copy draws its pages."""

import html
import json
import posixpath
import re
from pathlib import Path

from storyd.analysis.share.addresses import StaticFiles
from storyd.analysis.share.privacy import Scrubber
from storyd.services.diff.relay import SCRIPTS
from storyd.services.mockup.drawing import STORY_ID
from storyd.services.share.blocks import BLOCKS_ID, Blocks
from storyd.workspace.preview_build import BuiltPreview

PAGE = "iframe.html"

_TEXTS = (".js", ".mjs", ".cjs", ".css", ".html", ".json", ".svg", ".txt", ".webmanifest")
# Storybook's own fonts and data, and the code of addons that a preview file imports but a mockup never runs.
_NEEDLESS = re.compile(
    r".*\.map|(project|.*stats)\.json|favicon.*|(sb-|nunito-|services/|manifests/).*|assets/(axe|DocsRenderer)-.*"
)
_HEAD = re.compile(r"<head[^>]*>", re.I)
_OWN_FONT = re.compile(r"@font-face\s*\{[^}]*sb-common-assets[^}]*\}|<link[^>]*sb-common-assets[^>]*>")
_IMPORT = re.compile(r'^import\b[^"]*"\./([\w.-]+)";', re.M)
# A host may drop the query when it redirects, so the page gives itself one.
_START = """<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="robots" content="noindex">
<script>history.replaceState(null, "", "?id={story}&viewMode=story&viewer=" + location.origin);</script>
<script type="module" src="./storyd/main.js"></script>"""


def preview_files(
    built: BuiltPreview, blocks: Blocks, policy: str, static: StaticFiles, scrubber: Scrubber
) -> dict[str, bytes]:
    """Gives them by their paths from the page. `static` already knows which files the mockup itself names."""

    def cleaned(name: str, content: bytes) -> bytes:
        if not name.endswith(_TEXTS):
            return content
        text = scrubber.scrubbed(content.decode(errors="surrogateescape"))
        if name == PAGE:
            start = _START.format(policy=html.escape(policy), story=STORY_ID)
            text = _HEAD.sub(lambda head: head[0] + start, _OWN_FONT.sub("", text), count=1)
        # An address in a script starts from the page.
        folder = posixpath.dirname(name) if name.endswith((".css", ".html", ".svg")) else ""
        return static.relocated(text, folder).encode(errors="surrogateescape")

    kept = {name: content for name, content in built.files.items() if not _NEEDLESS.fullmatch(name)}
    files = {name: cleaned(name, content) for name, content in (kept | {"index.json": _index(built, blocks)}).items()}
    while missing := {name for name in static.needed - files.keys() if not name.endswith(".map")}:
        files |= {name: cleaned(name, built.static_files[name].read_bytes()) for name in missing}
    return files | {f"storyd/{path.name}": path.read_bytes() for path in _scripts(SCRIPTS / "main.js", set())}


def _scripts(entry: Path, found: set[Path]) -> set[Path]:
    if entry not in found:
        found.add(entry)
        for name in _IMPORT.findall(entry.read_text(encoding="utf-8")):
            _scripts(entry.with_name(name), found)
    return found


def _index(built: BuiltPreview, blocks: Blocks) -> bytes:
    """Adds the stories that the built file holds. in_frame/storybook.js reads what follows `#` in their paths."""
    index = json.loads(built.files["index.json"])
    own = index["entries"][BLOCKS_ID]
    index["entries"] = {BLOCKS_ID: own}
    for number, entries in enumerate(blocks.stories):
        for entry in entries:
            names = {"id": entry.id, "title": entry.title, "name": entry.name, "exportName": entry.export_name}
            index["entries"][entry.id] = own | names | {"importPath": f"{own['importPath']}#storyFiles/{number}"}
    return json.dumps(index).encode()
