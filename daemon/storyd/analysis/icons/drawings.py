"""Finds the icons that a project's own file draws."""

import posixpath
import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from storyd.analysis.icons.folding import name_words
from storyd.analysis.icons.model import Icon, IconForm
from storyd.analysis.icons.shapes import HELPER_NAME, ICON_AFFIX
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Export, Import, Module

_DRAWS = re.compile(r"<(?:svg|Svg|path|Path|circle|rect|polygon|polyline|line)\b|\bcreate\w*Icon\w*\(|\bviewBox\b")
# A component that only has an icon in it.
_DOES_MORE = re.compile(
    r"<(?:button|Button|input|a|label|p|h[1-6]|li|slot|ng-content)[\s>/]|\{\s*(?:props\.)?children\s*\}"
)
_TEXT_VALUE = re.compile(r"""\s*(?:svg|html)?["'`]""")
_TAG = re.compile(r"""(?:customElement\(|customElements\.define\(|\bselector:|\btag:)\s*["']([a-z]\w*-[\w-]+)["']""")
_SYMBOL = re.compile(r"""<symbol\b[^<>]*?\sid=["']([^"']+)["']""")
_VIEW_BOX = re.compile(r"""viewBox=["'][-\d.]+[ ,]+[-\d.]+[ ,]+(\d+)(?:\.\d+)?[ ,]+(\d+)""")
_CAPITALISED = re.compile(r"\b[A-Z]\w*")
_LONGEST_WRAPPER = 300
_LARGEST_ICON = 48
_COLLECTION_NAME = re.compile(r"\w*[iI]cons")


def file_stem(path: str) -> str:
    """Gives a file's name without its extensions, or its folder's name if it is an index."""
    folder, file = posixpath.split(path)
    stem = file.partition(".")[0]
    return posixpath.basename(folder) if stem == "index" else stem


def component_name(stem: str) -> str:
    """Gives the name under which to import a file, such as `TrashCan` for `trash-can`."""
    if stem.isidentifier() and stem[0].isupper():
        return stem
    name = "".join(word.capitalize() for word in name_words(stem))
    return name if name.isidentifier() else f"Icon{name}"


def is_icon_sized(svg: str) -> bool:
    box = _VIEW_BOX.search(svg)
    return (
        box is not None and box[1] == box[2] and len(box[1]) <= len(str(_LARGEST_ICON)) and int(box[1]) <= _LARGEST_ICON
    )


def symbol_ids(svg: str) -> list[str]:
    return list(dict.fromkeys(_SYMBOL.findall(svg)))


def _draws_only(code: str) -> bool:
    return bool(_DRAWS.search(code)) and not _DOES_MORE.search(code)


def single_file_icons(path: str, source: str) -> list[Icon]:
    """Gives the icon that a Vue or Svelte file is, if it is one."""
    name = component_name(file_stem(path))
    return [Icon(path, name, "default")] if _draws_only(source) and not HELPER_NAME.fullmatch(name) else []


def script_icons(path: str, module: Module, is_packaged: Callable[[Import], bool]) -> list[Icon]:
    """`is_packaged` says whether an import is an icon from a package, which the file may pass on or wrap."""
    icons: dict[str, Icon] = {}
    # A default export comes last, so that a named one of the same drawing is kept.
    for exported, export in sorted(module.exports.items(), key=lambda pair: pair[0] == "default"):
        if not export.type_only:
            for icon in _exported_icons(path, module, exported, export, is_packaged):
                icons.setdefault(icon.name, icon)
    return [icon for icon in icons.values() if not HELPER_NAME.fullmatch(icon.name)]


def _exported_icons(
    path: str, module: Module, exported: str, export: Export, is_packaged: Callable[[Import], bool]
) -> Iterator[Icon]:
    local = export.local or _wrapped_name(export)
    name = exported if exported != "default" else local or component_name(file_stem(path))
    declared = module.bindings.get(local or "") or export
    value, code = module.value_of(declared.value), nodes.text(declared.statement)
    if origin := export.origin or module.import_of(local) or module.import_of(nodes.identifier(value)):
        if form := _imported_form(name, origin, is_packaged):
            yield Icon(path, name, exported, form)
    elif nodes.is_a(value, "object") and _COLLECTION_NAME.fullmatch(name):
        for key, form in _collected(module, value):
            yield Icon(path, f"{name}.{key}", f"{exported}.{key}", form)
    elif _draws_only(code):
        yield from _drawn(Icon(path, name, exported), code, value)
    elif _wraps_one_icon(module, name, code, is_packaged):
        yield Icon(path, name, exported)


def _drawn(icon: Icon, code: str, value: Node | None) -> Iterator[Icon]:
    """Gives a declaration that holds a drawing its form, unless it is only a helper function."""
    if tag := _TAG.search(code):
        yield icon._replace(reference=tag[1], form=IconForm.ELEMENT)
    elif _TEXT_VALUE.match(nodes.text(value)) or nodes.is_a(value, "object", "jsx_element"):
        yield icon._replace(form=IconForm.DATA)
    elif icon.name[0].isupper():
        yield icon


def _imported_form(name: str, origin: Import, is_packaged: Callable[[Import], bool]) -> IconForm | None:
    file, _, loader = origin.specifier.partition("?")
    if not file.endswith(".svg") and not is_packaged(origin):
        return None
    return IconForm.COMPONENT if name[0].isupper() and loader not in ("url", "raw") else IconForm.DATA


def _collected(module: Module, collection: Node | None) -> Iterator[tuple[str, IconForm]]:
    """Gives the icons in an object such as `Icons = { trash: Trash, logo: () => <svg /> }`."""
    for key, member in nodes.properties(collection).items():
        drawn = module.value_of(member)
        is_imported = (nodes.identifier(drawn) or "")[:1].isupper()
        if key.isidentifier() and (is_imported or _draws_only(nodes.text(drawn))):
            is_component = is_imported or nodes.is_a(drawn, *nodes.FUNCTIONS, "call_expression")
            yield key, IconForm.COMPONENT if is_component else IconForm.DATA


def _wraps_one_icon(module: Module, name: str, code: str, is_packaged: Callable[[Import], bool]) -> bool:
    if not ICON_AFFIX.fullmatch(name) or len(code) > _LONGEST_WRAPPER or _DOES_MORE.search(code):
        return False
    origins = filter(None, map(module.import_of, set(_CAPITALISED.findall(code))))
    return sum(1 for origin in origins if origin.specifier.endswith((".svg", ".svg?react")) or is_packaged(origin)) == 1


def _wrapped_name(export: Export) -> str | None:
    """Gives the name in `export default Name`, or in `export default memo(Name)`."""
    value = nodes.unwrap(export.value)
    return nodes.identifier(value) or nodes.identifier(nodes.first_argument(value))
