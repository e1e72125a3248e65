"""The code that puts an icon on a screen: its import, and the markup that uses it."""

import html
import os
import re

from attrs import frozen

from storyd.analysis.examples.snippet import SIDE_EFFECT
from storyd.analysis.icons.drawings import component_name, file_stem
from storyd.analysis.icons.folding import name_words
from storyd.analysis.icons.model import Icon, IconForm
from storyd.analysis.icons.shapes import ICON_WORD
from storyd.analysis.js.module import Import
from storyd.analysis.specifiers import split_package
from storyd.services.docs.icons.habits import imports_one_by_one
from storyd.services.docs.icons.own import CODE_EXTENSIONS, own_files
from storyd.services.docs.imports import portable_import
from storyd.workspace import disk
from storyd.workspace.packages import package_at, package_folder, package_scopes
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.type_files import types_of_entry

_SERVED_FOLDERS = ("public", "static")
_DRAWER_FILE = re.compile(r"/((?:Svg|Base|App)?Icon|icon)(?:/index)?\.(?:[jt]sx|vue|svelte)$")
_NAME_PROP = re.compile(r"\bname\b")
_DRAWS_BY_NAME = {IconForm.SYMBOL: re.compile(r"<use\b"), IconForm.FILE: re.compile(r"\}\.svg\b")}
# As in href={`#icon-${name}`}.
_ID_PREFIX = re.compile(r"#([\w-]*)\$?\{")


@frozen
class IconCode:
    """`imports` are by local name, and `markup` is None for data, which each set draws in its own way."""

    imports: dict[str, Import]
    markup: str | None


@query
def icon_code(snapshot: Snapshot, icon: Icon) -> IconCode:
    if icon.form in (IconForm.FILE, IconForm.SYMBOL):
        return _through_component(snapshot, icon) or _file_code(snapshot, icon)
    if icon.form is IconForm.ELEMENT:
        is_angular = "@Component(" in disk.text_or_empty(snapshot, icon.source)
        origin = _import_of(snapshot, icon.source, icon.name, icon.name)
        registered = origin if is_angular else Import(origin.specifier, SIDE_EFFECT)
        return IconCode({icon.name: registered}, f"<{icon.reference}></{icon.reference}>")
    local = icon.name.partition(".")[0]
    single = icon_module(snapshot, icon) if not icon.is_own and imports_one_by_one(snapshot, icon.source) else None
    origin = single or _import_of(snapshot, icon.source, local, icon.reference.partition(".")[0])
    return IconCode({local: origin}, f"<{icon.name} />" if icon.form is IconForm.COMPONENT else None)


def _import_of(snapshot: Snapshot, source: str, local: str, exported: str) -> Import:
    if not source.startswith("/"):
        return Import(source, exported)
    return portable_import(snapshot, source, local, Import(f"./{os.path.basename(source)}", exported))


def icon_module(snapshot: Snapshot, icon: Icon) -> Import | None:
    """Gives the import of the module that a package offers for this one icon, if it does."""
    if icon.is_own or icon.form is not IconForm.COMPONENT:
        return None
    package, subpath = split_package(icon.source)
    home = package_folder(snapshot, snapshot.root, package)
    name = icon.alias_of or icon.name
    for module in (name, f"icons/{'-'.join(name_words(name))}"):
        types = types_of_entry(snapshot, home, f"{subpath}/{module}") if home else None
        is_its_own = types is not None and os.path.basename(types).startswith(f"{os.path.basename(module)}.")
        if types and is_its_own and "default" in disk.text_or_empty(snapshot, types):
            return Import(f"{icon.source}/{module}", "default")
    return None


def _file_code(snapshot: Snapshot, icon: Icon) -> IconCode:
    fragment = f"#{icon.reference}" if icon.form is IconForm.SYMBOL else ""
    element = "<svg><use href={} /></svg>" if fragment else '<img src={} alt="" />'
    for folder in (f"{snapshot.root}/{name}" for name in _SERVED_FOLDERS):
        if icon.source.startswith(f"{folder}/"):
            return IconCode({}, element.format(f'"{html.escape(icon.source.removeprefix(folder) + fragment)}"'))
    name = component_name(icon.name)
    local = "spriteUrl" if fragment else f"{name[0].lower()}{name[1:]}Url"
    value = f"{local} + {fragment!r}" if fragment else local
    return IconCode({local: _import_of(snapshot, icon.source, local, "default")}, element.format(f"{{{value}}}"))


def _through_component(snapshot: Snapshot, icon: Icon) -> IconCode | None:
    """Uses the project's component that draws such icons by their name, if it has one."""
    scopes = package_scopes(snapshot, os.path.dirname(icon.source)) if icon.is_own else ()
    top = scopes[0] if scopes and ICON_WORD.search(package_at(snapshot, scopes[0]).name or "") else snapshot.root
    path = _drawer(snapshot, top, icon.form) if icon.is_own else None
    if path is None:
        return None
    prefix = _ID_PREFIX.search(disk.text_or_empty(snapshot, path)) if icon.form is IconForm.SYMBOL else None
    name = icon.name.removeprefix(prefix[1] if prefix else "")
    local = component_name(file_stem(path))
    exported = local if path.endswith("sx") and local in disk.module_at(snapshot, path).exports else "default"
    return IconCode({local: _import_of(snapshot, path, local, exported)}, f'<{local} name="{html.escape(name)}" />')


@query
def _drawer(snapshot: Snapshot, top: str, form: IconForm) -> str | None:
    for path in own_files(snapshot, top):
        if path.endswith(CODE_EXTENSIONS) and _DRAWER_FILE.search(path):
            source = disk.text_or_empty(snapshot, path)
            if _NAME_PROP.search(source) and _DRAWS_BY_NAME[form].search(source):
                return path
    return None
