"""The code that puts an icon on a screen: its import, and the markup that uses it."""

import html
import os
import re

from attrs import frozen

from storyd.analysis.components.model import Framework
from storyd.analysis.examples.snippet import SIDE_EFFECT
from storyd.analysis.icons.drawings import component_name, file_stem
from storyd.analysis.icons.folding import name_words
from storyd.analysis.icons.model import Icon, IconForm
from storyd.analysis.js.module import Import
from storyd.analysis.specifiers import split_package
from storyd.analysis.suggest import letters_and_digits
from storyd.services.docs.framework import project_framework
from storyd.services.docs.icons.habits import imports_one_by_one
from storyd.services.docs.icons.own import own_files
from storyd.services.docs.icons.packages import package_icons
from storyd.services.docs.imports import portable_import
from storyd.workspace import disk
from storyd.workspace.packages import enclosing_package, package_folder, package_scopes
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.type_files import types_of_entry
from storyd_shared import filepath

_LARGE_ENTRY = 5000
_SERVED_FOLDERS = ("public", "static")
# The bundlers' plug-ins that make a component of an SVG file, and what an import must end in for that.
_SVG_LOADERS = {"vite-plugin-svgr": "?react", "vite-svg-loader": "?component", "@svgr/webpack": ""}
_BINDINGS: dict[Framework | None, str] = {
    Framework.VUE: ':{attribute}="{value}"',
    Framework.ANGULAR: '[attr.{attribute}]="{value}"',
    Framework.WEB_COMPONENTS: "{attribute}=${{{value}}}",
}
_COMPONENT_FILE = re.compile(r"\.(?:[jt]sx|vue|svelte|component\.ts)$")
_DRAWER_NAMES = ("icon", "svgicon", "baseicon", "appicon")
_NAME_PROP = re.compile(r"\bname\b")
_ANGULAR_COMPONENT = re.compile(r"""\bselector:\s*["']([\w-]+)["'].*?export class (\w+)""", re.S)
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
    single = icon_module(snapshot, icon) if not icon.is_own and _prefers_modules(snapshot, icon.source) else None
    origin = single or _import_of(snapshot, icon.source, local, icon.reference.partition(".")[0])
    return IconCode({local: origin}, f"<{icon.name} />" if icon.form is IconForm.COMPONENT else None)


def _import_of(snapshot: Snapshot, source: str, local: str, exported: str) -> Import:
    if not filepath.isabs(source):
        return Import(source, exported)
    return portable_import(snapshot, source, local, Import(f"./{os.path.basename(source)}", exported))


@query
def _prefers_modules(snapshot: Snapshot, entry: str) -> bool:
    """Whether to import a module for each icon, as `@mui/icons-material/Delete`, and not the entry that lists them.

    That follows the project. One with no habit yet does so where the entry is large enough to slow a bundler down.
    """
    found = package_icons(snapshot, split_package(entry)[0])
    icons = [icon for icon in (found.icons() if found else ()) if icon.source == entry and icon.alias_of is None]
    if not icons or icon_module(snapshot, icons[len(icons) // 2]) is None:
        return False
    habit = imports_one_by_one(snapshot, entry)
    return len(icons) > _LARGE_ENTRY if habit is None else habit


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
    """Writes an SVG file as a component if a bundler's plug-in makes one. Otherwise, and for a symbol, by address."""
    name, framework = component_name(icon.name), project_framework(snapshot).known
    fragment = f"#{icon.reference}" if icon.form is IconForm.SYMBOL else ""
    element, attribute = ("<svg><use {} /></svg>", "href") if fragment else ('<img {} alt="" />', "src")
    if address := _served_at(snapshot, icon.source, framework):
        return IconCode({}, element.format(f'{attribute}="{html.escape(address + fragment)}"'))
    file = _import_of(snapshot, icon.source, name, "default")
    if not fragment and (suffix := _component_suffix(snapshot)) is not None:
        local = name if "Icon" in name else f"{name}Icon"
        return IconCode({local: Import(file.specifier + suffix, "default")}, f"<{local} />")
    local = "spriteUrl" if fragment else f"{name[0].lower()}{name[1:]}Url"
    value = f"{local} + {fragment!r}" if fragment else local
    bound = _BINDINGS.get(framework, "{attribute}={{{value}}}").format(attribute=attribute, value=value)
    return IconCode({local: file}, element.format(bound))


def _served_at(snapshot: Snapshot, path: str, framework: Framework | None) -> str | None:
    for folder in (f"{snapshot.root}/{name}" for name in _SERVED_FOLDERS):
        if path.startswith(f"{folder}/"):
            return path.removeprefix(folder)
    _, assets, below = path.removeprefix(snapshot.root).partition("/src/assets/")
    return f"assets/{below}" if assets and framework is Framework.ANGULAR else None


def _component_suffix(snapshot: Snapshot) -> str | None:
    package = enclosing_package(snapshot, snapshot.root)
    return next((suffix for name, suffix in _SVG_LOADERS.items() if package and name in package.dependencies), None)


def _through_component(snapshot: Snapshot, icon: Icon) -> IconCode | None:
    """Uses the project's component that draws such icons by their name, if it has one."""
    path = _drawer(snapshot, os.path.dirname(icon.source), icon.form) if icon.is_own else None
    if path is None:
        return None
    source = disk.text_or_empty(snapshot, path)
    prefix = _ID_PREFIX.search(source) if icon.form is IconForm.SYMBOL else None
    name = html.escape(icon.name.removeprefix(prefix[1] if prefix else ""))
    if angular := _ANGULAR_COMPONENT.search(source):
        tag, local = angular.groups()
        return IconCode({local: _import_of(snapshot, path, local, local)}, f'<{tag} name="{name}" />')
    local = component_name(file_stem(path))
    exported = local if path.endswith("sx") and local in disk.module_at(snapshot, path).exports else "default"
    return IconCode({local: _import_of(snapshot, path, local, exported)}, f'<{local} name="{name}" />')


@query
def _drawer(snapshot: Snapshot, folder: str, form: IconForm) -> str | None:
    """Finds the component that takes the `name` of one of a folder's icons, in the same package."""
    scopes = package_scopes(snapshot, folder)
    top = scopes[0] if scopes else snapshot.root
    # `flag-icon.component.ts` draws the folder `flag-icons`.
    singular = letters_and_digits(os.path.basename(folder)).removesuffix("s")
    for path in filter(_COMPONENT_FILE.search, own_files(snapshot, top)):
        stem = letters_and_digits(file_stem(path))
        if stem == singular or stem in _DRAWER_NAMES:
            source = disk.text_or_empty(snapshot, path)
            if form is IconForm.SYMBOL:
                draws = "<use" in source
            else:
                draws = f"{os.path.basename(folder)}/" in source and ".svg" in source
                draws |= stem == singular and "svg" in source and "@Component(" in source
            if draws and _NAME_PROP.search(source):
                return path
    return None
