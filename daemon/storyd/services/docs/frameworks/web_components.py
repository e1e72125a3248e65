"""The reader of custom elements: from the project's `custom-elements.json`, and from their classes."""

import json
import os
import re
from collections.abc import Iterator

from attrs import evolve, frozen
from tree_sitter import Node

from storyd.analysis.components.layout import WEB_COMPONENTS
from storyd.analysis.components.model import Framework, GapKind, Section
from storyd.analysis.diagnostics import Span
from storyd.analysis.evaluation.data import lookup
from storyd.analysis.evaluation.evaluate import string
from storyd.analysis.evaluation.values import Expr
from storyd.analysis.examples.snippet import SIDE_EFFECT, Snippet
from storyd.analysis.frameworks.api import Api, Place, Question
from storyd.analysis.frameworks.classes import class_behind, class_name, class_place, exported_classes
from storyd.analysis.frameworks.custom_elements import completed, read_declaration
from storyd.analysis.frameworks.elements_manifest import ElementsManifest, ListedClass
from storyd.analysis.frameworks.examples.story import ComponentStory
from storyd.analysis.frameworks.examples.web_components import element_example
from storyd.analysis.frameworks.lit import MEMBER_TAGS, NAME_TAGS, defined_tags, read_element
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.services.docs.element_manifests import MANIFEST, manifest_in, read_manifest
from storyd.services.docs.exports import source_of_import
from storyd.services.docs.frameworks.reader import SourceReader
from storyd.services.docs.frameworks.scripts import imported_specifiers, value_of
from storyd.services.docs.imports import portable_import
from storyd.services.docs.reader import Named
from storyd.services.docs.scripts import project_files
from storyd.workspace import disk
from storyd.workspace.compiler.paths import package_path
from storyd.workspace.compiler.probe import Target
from storyd.workspace.packages import package_folder, package_scopes
from storyd.workspace.resolve import (
    config_file,
    evaluate_config,
    is_relative,
    resolve_import,
    split_package,
)
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot, query, saved_query
from storyd.workspace.walk import source_files

_MAY_DEFINE = re.compile(rb"ustomElement|\b(?:define(?!Propert)|register)\w*\(|@Component\(|@(?:tag|tagname|element)\b")
_TAG = re.compile(r"""(?:<|createElement\(['"])([a-z][\w.]*-[\w.-]*)""")
_NO_ELEMENTS = re.compile(r"lit(?:-html)?(?:/|$)|@?storybook\b|.*\.(?:s?css|less|json|mdx?|svg|png)(?:\?|$)")
_MOST_BARRELS = 3
# Naming the module brings in its declaration of the tag. What Lit gives every element is left out, and so are methods.
_OWN_PROPERTIES = (
    "[typeof import({module}), HTMLElementTagNameMap[{tag}]] extends [unknown, infer E] ? {{ [K in keyof E as K extends"
    " keyof HTMLElement | 'renderOptions' | 'renderRoot' | 'isUpdatePending' | 'hasUpdated' | 'updateComplete'"
    " | `_${{string}}` ? never : E[K] extends Function ? never : K]: E[K] }} : any"
)


@frozen
class _ManifestEntry:
    """An element as the manifest at `path` lists it."""

    path: str
    manifest: ElementsManifest
    declaration: ListedClass


class _ElementReader(SourceReader):
    """A meta names an element by its tag. Its target is the tag in angle brackets, as seen from the story file."""

    framework = Framework.WEB_COMPONENTS
    layout = WEB_COMPONENTS

    def named_by(self, snapshot: Snapshot, path: str, value: Node) -> Named | None:
        tag = string(project_files(snapshot).open(path).at(value))
        return Named(tag, Target(path, None, (f"<{tag}>",))) if tag else None

    def place(self, snapshot: Snapshot, target: Target) -> Place | None:
        if target.is_library_element:
            return None
        tag, place = _tag_and_place(snapshot, target)
        entry = _manifest_entry(snapshot, target.file, tag) if tag else None
        if place is None and entry is not None:
            place = Place(entry.path, Span(), Doc())
        if place is None:
            return None
        tags = {name: values for name, values in place.doc.tags.items() if name not in (*MEMBER_TAGS, *NAME_TAGS)}
        doc = Doc(place.doc.description, tags)
        return evolve(place, doc=entry.declaration.doc.over(doc) if entry else doc)

    def read(self, snapshot: Snapshot, target: Target) -> Api:
        if target.is_library_element:
            return _of_library(snapshot, target)
        tag, cls = _element(snapshot, target)
        entry = _manifest_entry(snapshot, target.file, tag) if tag else None
        api = _from_source(snapshot, cls) if cls else None
        if entry is not None:
            listed = read_declaration(entry.manifest, entry.declaration)
            api = completed(listed, api, package_path(snapshot, entry.path)) if api else listed
        elif api is None:
            wanted = f"defines `{tag}`" if tag else "is behind the meta's component"
            api = Api()
            api.add_gap(
                GapKind.NOT_A_COMPONENT,
                f"Its attributes are unknown: no class in the project {wanted}, and no {MANIFEST} lists it.",
            )
        broken = (path for path in _manifest_paths(snapshot, target.file) if read_manifest(snapshot, path) is None)
        for path in broken:
            api.remark(f"{package_path(snapshot, path)} cannot be read as JSON, and was left out.")
        api.selector = tag
        return api

    def example(self, snapshot: Snapshot, story: ComponentStory) -> Snippet:
        return element_example(story, lambda code: _definers(snapshot, story.file.path, code))

    def components_in(self, snapshot: Snapshot, path: str) -> Iterator[Named]:
        return (Named(tag, Target(path, None, (f"<{tag}>",))) for tag in _tags_defined(snapshot, path))

    def own_import(self, snapshot: Snapshot, path: str, name: str) -> dict[str, Import] | None:
        return _definers(snapshot, path, f"<{name}") if "-" in name else None


def _of_library(snapshot: Snapshot, target: Target) -> Api:
    """Reads an element from its package's manifest. With none, its type still has its properties."""
    tag, specifier = target.names[0][1:-1], target.specifier or ""
    path = _package_manifest(snapshot, target.file, specifier)
    manifest = read_manifest(snapshot, path) if path else None
    if manifest is not None and tag in manifest.tags:
        api = read_declaration(manifest, manifest.tags[tag].read())
    else:
        code = _OWN_PROPERTIES.format(module=json.dumps(specifier), tag=json.dumps(tag))
        api = Api(questions=[Question(target.file, code, Section.PROPERTIES, about=tag)])
        api.remark(f"Its package has no {MANIFEST}, so its attributes, events and slots are not shown.")
    api.selector = tag
    return api


@saved_query
def _tags_defined(snapshot: Snapshot, path: str) -> tuple[str, ...]:
    may_define = _MAY_DEFINE.search(disk.bytes_or_empty(snapshot, path))
    return tuple(defined_tags(project_files(snapshot).open(path))) if may_define else ()


@query
def _imported_sources(snapshot: Snapshot, path: str) -> tuple[str, ...]:
    module = disk.module_at(snapshot, path)
    specifiers = (*imported_specifiers(module), *module.star_exports)
    forwarded = (export.origin.specifier for export in module.exports.values() if export.origin)
    return tuple(
        filter(None, (source_of_import(snapshot, path, item) for item in dict.fromkeys((*specifiers, *forwarded))))
    )


def _definer_near(snapshot: Snapshot, path: str, tag: str) -> str | None:
    """The file that registers a tag, among those that `path` imports, directly or through a few others."""
    level, seen = [path], {path}
    for depth in range(_MOST_BARRELS + 1):
        # A file that spells the tag is the likely one, and finding it first spares parsing the others.
        spelling = [item for item in level if tag.encode() in disk.bytes_or_empty(snapshot, item)]
        candidates = (*spelling, *(level if depth <= 1 else ()))
        if found := next((item for item in candidates if tag in _tags_defined(snapshot, item)), None):
            return found
        inner = (other for item in level if depth < _MOST_BARRELS for other in _imported_sources(snapshot, item))
        level = [item for item in dict.fromkeys(inner) if item not in seen]
        seen.update(level)
    return None


@query
def _definer(snapshot: Snapshot, path: str, tag: str) -> str | None:
    """The preview may register every element, so that a story file imports none."""
    if found := _definer_near(snapshot, path, tag):
        return found
    files = source_files(snapshot, _package_around(snapshot, path))
    own = (item for item in files if not re.search(r"/dist/|\.(?:d|test|spec|stories)\.", item[len(snapshot.root) :]))
    spelling = (item for item in own if tag.encode() in disk.bytes_or_empty(snapshot, item))
    return next((item for item in spelling if tag in _tags_defined(snapshot, item)), None)


def _package_around(snapshot: Snapshot, path: str) -> str:
    return next(iter(package_scopes(snapshot, os.path.dirname(path))), snapshot.root)


def _element(snapshot: Snapshot, target: Target) -> tuple[str | None, Expr | None]:
    """The tag and the class, as far as each is known."""
    files = project_files(snapshot)
    if target.names and target.names[0].startswith("<"):
        tag = target.names[0][1:-1]
        path = _definer(snapshot, target.file, tag)
        return tag, defined_tags(files.open(path)).get(tag) if path else None
    cls = class_behind(value_of(files, target))
    if cls is None:
        return None, None
    own = (tag for tag, other in defined_tags(cls.file).items() if other.node == cls.node)
    manifests = filter(None, (read_manifest(snapshot, path) for path in _manifest_paths(snapshot, target.file)))
    listed = (tag for found in manifests for tag, item in found.tags.items() if item.name == class_name(cls))
    return next(own, None) or next(listed, None), cls


@query
def _tag_and_place(snapshot: Snapshot, target: Target) -> tuple[str | None, Place | None]:
    """Kept by itself, so that a new manifest has no class parsed again."""
    tag, cls = _element(snapshot, target)
    return tag, class_place(cls) if cls else None


def _from_source(snapshot: Snapshot, cls: Expr) -> Api:
    api, unread = read_element(cls)
    for base in unread:
        inherited = _listed_base(snapshot, base)
        if inherited is None:
            api.cannot_read("the base class or mixin", base)
            continue
        for section, members in inherited.sections.items():
            for member in members.values():
                api.mention(section, member)
    return api


def _listed_base(snapshot: Snapshot, base: Expr) -> Api | None:
    """A base class from a package, as that package's manifest lists it."""
    local = nodes.text(base.node)
    origin = base.file.module.imports.get(local)
    path = _package_manifest(snapshot, base.file.path, origin.specifier) if origin else None
    manifest = read_manifest(snapshot, path) if path else None
    if origin is None or manifest is None:
        return None
    listed = manifest.classes.get(local if origin.name == "default" else origin.name)
    return read_declaration(manifest, listed[0].read()) if listed else None


def _package_manifest(snapshot: Snapshot, importer: str, specifier: str) -> str | None:
    is_package = not is_relative(specifier) and not _NO_ELEMENTS.match(specifier)
    home = package_folder(snapshot, os.path.dirname(importer), split_package(specifier)[0]) if is_package else None
    return manifest_in(snapshot, home) if home else None


@query
def _configured_manifests(snapshot: Snapshot) -> tuple[str, ...]:
    """From the framework's options, or else as the preview hands them to Storybook."""
    folder = config_dir(snapshot)
    main, preview = config_file(snapshot, folder, "main"), config_file(snapshot, folder, "preview")
    given = lookup(evaluate_config(snapshot, main), "framework", "options", "customElementsManifest") if main else None
    paths = [
        disk.resolved(folder, item) for item in (given if isinstance(given, list) else [given]) if isinstance(item, str)
    ]
    if preview is not None:
        module = disk.module_at(snapshot, preview)
        calls = (
            mention.parent
            for name in ("setCustomElementsManifest", "setCustomElements")
            for mention in module.mentions(name)
        )
        origins = filter(None, (module.imports.get(nodes.text(nodes.first_argument(call))) for call in calls))
        paths += filter(None, (resolve_import(snapshot, preview, origin.specifier) for origin in origins))
        paths += filter(None, (_package_manifest(snapshot, preview, item) for item in imported_specifiers(module)))
    return tuple(path for path in paths if disk.is_file(snapshot, path))


@query
def _manifest_paths(snapshot: Snapshot, path: str) -> tuple[str, ...]:
    """Those that a file may draw on: the configured ones, its package's, the project's, and those of its imports."""
    folders = (_package_around(snapshot, path), snapshot.root)
    imported = (_package_manifest(snapshot, path, item) for item in imported_specifiers(disk.module_at(snapshot, path)))
    own = filter(None, (manifest_in(snapshot, folder) for folder in folders))
    return tuple(dict.fromkeys((*_configured_manifests(snapshot), *own, *filter(None, imported))))


def _manifest_entry(snapshot: Snapshot, path: str, tag: str) -> _ManifestEntry | None:
    for manifest_path in _manifest_paths(snapshot, path):
        manifest = read_manifest(snapshot, manifest_path)
        if manifest is not None and tag in manifest.tags:
            return _ManifestEntry(manifest_path, manifest, manifest.tags[tag].read())
    return None


def _definers(snapshot: Snapshot, path: str, code: str) -> dict[str, Import]:
    """The imports that register the elements in some code. For a foreign one, the story file's own are kept."""
    found = {tag: _registration(snapshot, path, tag) for tag in dict.fromkeys(_TAG.findall(code))}
    specifiers = list(filter(None, found.values()))
    if None in found.values():
        module = disk.module_at(snapshot, path)
        named = {origin.specifier for origin in module.imports.values()}
        for specifier in imported_specifiers(module):
            source = source_of_import(snapshot, path, specifier)
            if (
                specifier not in named
                and not _NO_ELEMENTS.match(specifier)
                and not (source and _tags_defined(snapshot, source))
            ):
                specifiers.append(portable_import(snapshot, path, "", Import(specifier, NAMESPACE)).specifier)
    return {specifier: Import(specifier, SIDE_EFFECT) for specifier in specifiers}


@query
def _registration(snapshot: Snapshot, path: str, tag: str) -> str | None:
    """What a user imports to register a tag: the entry that offers its class, or else its file."""
    definer = _definer(snapshot, path, tag)
    if definer is None:
        return None
    file = project_files(snapshot).open(definer)
    cls = defined_tags(file).get(tag)
    name = next((name for name, other in exported_classes(file) if cls and other.node == cls.node), NAMESPACE)
    local = class_name(cls) if cls else ""
    return portable_import(snapshot, definer, local, Import(f"./{os.path.basename(definer)}", name)).specifier


READER = _ElementReader()
