"""The format of `custom-elements.json`, as typed records. A part that is missing or malformed counts as empty.

A manifest may be megabytes long, so only the names in it are indexed. A declaration is read when it is asked for.
"""

from collections.abc import Callable
from typing import TypeVar, get_args, get_origin

import attrs
from attrs import Factory, frozen
from cattrs import Converter
from cattrs.gen import make_dict_structure_fn, override

from storyd.analysis.js.jsdoc import Doc

_Record = TypeVar("_Record")


@frozen
class TypeText:
    text: str = ""


@frozen
class Reference:
    name: str = ""
    package: str = ""
    module: str = ""


@frozen
class Parameter:
    name: str = ""
    optional: bool = False
    type: TypeText = TypeText()


@frozen
class Result:
    type: TypeText = TypeText()


@frozen
class Described:
    """`deprecated` is true, or a reason."""

    name: str = ""
    description: str = ""
    summary: str = ""
    deprecated: object = None

    @property
    def doc(self) -> Doc:
        reason = self.deprecated.strip() if isinstance(self.deprecated, str) else ""
        is_deprecated = bool(self.deprecated) and reason != "false"
        return Doc(self.description or self.summary, {"deprecated": [reason]} if is_deprecated else {})


@frozen
class ListedMember(Described):
    """A field, method, attribute, event, slot or the like. Each kind uses some of these keys."""

    kind: str = ""
    type: TypeText = TypeText()
    syntax: str = ""
    default: str = ""
    attribute: str = ""
    field_name: str = ""
    privacy: str = ""
    static: bool = False
    readonly: bool = False
    parameters: tuple[Parameter, ...] = ()
    result: Result = Result()


@frozen
class ListedClass(Described):
    """`properties` is what the format before version 1 has in place of `members`."""

    superclass: Reference = Reference()
    mixins: tuple[Reference, ...] = ()
    members: tuple[ListedMember, ...] = ()
    properties: tuple[ListedMember, ...] = ()
    attributes: tuple[ListedMember, ...] = ()
    events: tuple[ListedMember, ...] = ()
    slots: tuple[ListedMember, ...] = ()
    css_properties: tuple[ListedMember, ...] = ()
    css_parts: tuple[ListedMember, ...] = ()
    css_states: tuple[ListedMember, ...] = ()


@frozen
class _Names:
    name: str = ""
    tag_name: str = ""


@frozen
class _Export:
    kind: str = ""
    name: str = ""
    declaration: Reference = Reference()


@frozen
class _Module:
    path: str = ""
    declarations: tuple[object, ...] = ()
    exports: tuple[_Export, ...] = ()


@frozen
class _Manifest:
    """`tags` is the format before version 1, which web-component-analyzer writes."""

    modules: tuple[_Module, ...] = ()
    tags: tuple[object, ...] = ()


_KEYS = {
    "field_name": "fieldName",
    "tag_name": "tagName",
    "result": "return",
    "css_properties": "cssProperties",
    "css_parts": "cssParts",
    "css_states": "cssStates",
}
_converter = Converter(detailed_validation=False)


def _record_reader(kind: type[_Record]) -> Callable[[object, object], _Record]:
    renamed = {name: override(rename=key) for name, key in _KEYS.items() if hasattr(kind, name)}
    read = make_dict_structure_fn(kind, _converter, **renamed)  # type: ignore[arg-type]

    def read_leniently(value: object, _: object) -> _Record:
        if kind is TypeText and isinstance(value, str):
            value = {"text": value}
        return read(value if isinstance(value, dict) else {}, kind)

    return read_leniently


def _is_list(kind: object) -> bool:
    return get_origin(kind) is tuple


def _read_list(value: object, kind: object) -> tuple[object, ...]:
    read, item_kind = _converter.get_structure_hook(get_args(kind)[0]), get_args(kind)[0]
    return tuple(read(item, item_kind) for item in value if isinstance(item, dict)) if isinstance(value, list) else ()


_converter.register_structure_hook_func(lambda kind: kind is object, lambda value, _: value)
_converter.register_structure_hook(str, lambda value, _: value.strip() if isinstance(value, str) else "")
_converter.register_structure_hook(bool, lambda value, _: value is True)
_converter.register_structure_hook_func(_is_list, _read_list)
_converter.register_structure_hook_factory(attrs.has, _record_reader)


@frozen(eq=False)
class IndexedClass:
    """A declaration that has not been read yet, and the path of its module."""

    name: str
    module: str
    _json: object

    def read(self) -> ListedClass:
        return _converter.structure(self._json, ListedClass)


@frozen(eq=False)
class ElementsManifest:
    """Each declaration by its name, and each element by its tag. `definers` has the module that registers a tag."""

    classes: dict[str, list[IndexedClass]] = Factory(dict)
    tags: dict[str, IndexedClass] = Factory(dict)
    definers: dict[str, str] = Factory(dict)

    def find(self, reference: Reference) -> IndexedClass | None:
        """The declaration that a reference names, unless that is in another package."""
        candidates = self.classes.get(reference.name, []) if reference.name and not reference.package else []
        stem = reference.module.lstrip("./").rpartition(".")[0]
        in_module = (candidate for candidate in candidates if candidate.module.startswith(f"{stem}."))
        return next(in_module, next(iter(candidates), None))


def index_manifest(json: object) -> ElementsManifest:
    manifest, found = _converter.structure(json, _Manifest), ElementsManifest()
    for module in manifest.modules:
        for declaration in module.declarations:
            names = _converter.structure(declaration, _Names)
            indexed = IndexedClass(names.name, module.path, declaration)
            found.classes.setdefault(names.name, []).append(indexed)
            found.tags[names.tag_name] = indexed
    for module in manifest.modules:
        for export in module.exports:
            if export.kind == "custom-element-definition" and (defined := found.find(export.declaration)):
                found.tags.setdefault(export.name, defined)
                found.definers.setdefault(export.name, module.path)
    for element in manifest.tags:
        tag = _converter.structure(element, _Names).name
        found.tags[tag] = IndexedClass(tag, "", element)
    found.tags.pop("", None)
    return found
