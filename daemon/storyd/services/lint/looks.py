"""The CSS that an element is given by its own `style`, and by classes of CSS modules."""

import re
from collections.abc import Iterator

from storyd.analysis.js.module import SCRIPT_EXTENSIONS, parse_module
from storyd.analysis.lint.declarations import file_styles
from storyd.analysis.tokens.sheets import SHEET_EXTENSIONS
from storyd.analysis.usage.model import Element, Extent, FileUses
from storyd.services.docs.exports import resolve_source
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query

_MEMBER = re.compile(r"""([\w$]+)(?:\.|\[["'])([\w-]+)""")


def style_of(snapshot: Snapshot, path: str, text: str, uses: FileUses, element: Element) -> dict[str, str]:
    classes = element.attribute("className")
    members = _MEMBER.findall(text, *classes.extent) if classes else []
    style: dict[str, str] = {}
    for owner, sheet in _imported_sheets(snapshot, path, text):
        own = {f".{name}" for holder, name in members if holder == owner}
        for selector, declared in _styles_by_selector(snapshot, sheet).items():
            # One with no class is mostly styled through its parent, as by `.search input`.
            if selector in own or (classes is None and selector.endswith(f" {element.name}")):
                # A later class mostly stands for a passing state, such as being open.
                style = declared | style
    if inline := element.attribute("style"):
        style |= {item.property: str(item.value) for item in uses.styles if inline.extent.holds(item.extent.start)}
    return style


def _imported_sheets(snapshot: Snapshot, path: str, text: str) -> Iterator[tuple[str, str]]:
    imports = parse_module(path, text).imports if path.endswith(SCRIPT_EXTENSIONS) else {}
    for name, origin in imports.items():
        if origin.specifier.endswith(SHEET_EXTENSIONS) and (sheet := resolve_source(snapshot, path, origin.specifier)):
            yield name, sheet


@query
def _styles_by_selector(snapshot: Snapshot, sheet: str) -> dict[str, dict[str, str]]:
    text = disk.text_or_empty(snapshot, sheet)
    found: dict[str, dict[str, str]] = {}
    for declaration in file_styles(sheet, text, FileUses(sheets=(Extent(0, len(text)),))).declarations:
        for selector in declaration.context.split(","):
            found.setdefault(selector.strip(), {})[declaration.property] = declaration.value.strip()
    return found
