"""The CSS that an element is given by its own `style`, and by classes of CSS modules."""

import re

from storyd.analysis.js.module import SCRIPT_EXTENSIONS, parse_module
from storyd.analysis.lint.declarations import file_styles
from storyd.analysis.tokens.sheets import SHEET_EXTENSIONS
from storyd.analysis.usage.model import Element, Extent, FileUses
from storyd.services.docs.exports import resolve_source
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query

_MEMBER = re.compile(r"""([\w$]+)(?:\.|\[["'])([\w-]+)""")


def style_of(snapshot: Snapshot, path: str, text: str, uses: FileUses, element: Element) -> dict[str, str]:
    style: dict[str, str] = {}
    if (classes := element.attribute("className")) and path.endswith(SCRIPT_EXTENSIONS):
        imports = parse_module(path, text).imports
        for owner, name in _MEMBER.findall(text, *classes.extent):
            is_sheet = owner in imports and imports[owner].specifier.endswith(SHEET_EXTENSIONS)
            if is_sheet and (sheet := resolve_source(snapshot, path, imports[owner].specifier)):
                style |= _styles_by_selector(snapshot, sheet).get(f".{name}", {})
    if inline := element.attribute("style"):
        style |= {item.property: str(item.value) for item in uses.styles if inline.extent.holds(item.extent.start)}
    return style


@query
def _styles_by_selector(snapshot: Snapshot, sheet: str) -> dict[str, dict[str, str]]:
    text = disk.text_or_empty(snapshot, sheet)
    found: dict[str, dict[str, str]] = {}
    for declaration in file_styles(sheet, text, FileUses(sheets=(Extent(0, len(text)),))).declarations:
        for selector in declaration.context.split(","):
            found.setdefault(selector.strip(), {})[declaration.property] = declaration.value.strip()
    return found
