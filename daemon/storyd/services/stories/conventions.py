"""How this project writes its stories."""

import os
import re
from collections import Counter
from typing import Literal

from attrs import frozen

from storyd.services.index.config import storybook_config, storybook_version
from storyd.services.index.service import story_globs, story_index
from storyd.workspace import disk
from storyd.workspace.file_lookup import config_file
from storyd.workspace.packages import package_folder
from storyd.workspace.settings import config_dir, shown_path
from storyd.workspace.snapshot import Snapshot, query

Style = Literal["csf3", "factories", "svelte"]

VITEST_ADDON = "@storybook/addon-vitest"

_LATEST_MAJOR = 11
_BUILDER = re.compile(r"-(vite|webpack5|rsbuild)$")


@frozen
class Conventions:
    """`example` is a story file in the commonest style, and `preview_import` is how that file names the preview."""

    framework: str
    version: str | None
    style: Style
    example: str | None
    globs: tuple[str, ...]
    preview: str
    preview_import: str
    has_vitest: bool
    has_a11y: bool

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0]) if self.version else _LATEST_MAJOR

    @property
    def is_typescript(self) -> bool:
        return (self.example or self.preview).endswith((".ts", ".tsx"))

    @property
    def test_package(self) -> str:
        return "storybook/test" if self.major >= 9 else "@storybook/test"

    @property
    def types_package(self) -> str:
        """Before Storybook 9, types came from the renderer."""
        return self.framework if self.major >= 9 else _BUILDER.sub("", self.framework).replace("nextjs", "react")


def has_vitest_addon(snapshot: Snapshot) -> bool:
    return package_folder(snapshot, snapshot.root, VITEST_ADDON) is not None


def _style(snapshot: Snapshot, path: str) -> Style:
    if path.endswith(".svelte"):
        return "svelte"
    return "factories" if re.search(rb"\.\s*meta\s*\(", disk.bytes_or_empty(snapshot, path)) else "csf3"


@query
def conventions(snapshot: Snapshot) -> Conventions:
    config = storybook_config(snapshot)
    files = dict.fromkeys(entry.path for entry in story_index(snapshot).entries.values() if entry.is_story)
    styles = {path: _style(snapshot, path) for path in files}
    style: Style = Counter(styles.values()).most_common(1)[0][0] if styles else "csf3"
    example = next((path for path in styles if styles[path] == style), None)
    folder = config_dir(snapshot)
    preview = config_file(snapshot, folder, "preview") or f"{folder}/preview{os.path.splitext(config.main)[1]}"
    written = re.search(r"""['"]([^'"\n]*/preview(?:\.\w+)?)['"]""", disk.text_or_empty(snapshot, example or preview))
    return Conventions(
        config.framework or "",
        storybook_version(snapshot),
        style,
        shown_path(snapshot, example) if example else None,
        tuple(story_globs(snapshot)),
        shown_path(snapshot, preview),
        written[1] if written else "../.storybook/preview",
        has_vitest_addon(snapshot),
        any("addon-a11y" in addon for addon in config.addons),
    )
