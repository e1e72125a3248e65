"""The model as JSON, in the shapes of Storybook's manifests. docs/storybook.md lists the fields that storyd adds."""

from collections.abc import Callable
from functools import cache
from typing import Any

import attrs
import cattrs
from cattrs.gen import make_dict_unstructure_fn

from storyd.analysis.components.documents import ComponentDocs, DocsListing
from storyd.analysis.components.json_names import json_names
from storyd.analysis.components.model import Component, Framework, GapKind, Prop, PropType, Section
from storyd.analysis.components.type_markdown import spelt_out

JsonObject = dict[str, object]

_VUE_SECTIONS = (Section.PROPS, Section.EVENTS, Section.SLOTS, Section.EXPOSED)


def to_json(value: attrs.AttrsInstance) -> JsonObject:
    """Writes a value of the model. A field that has its default is left out."""
    written: JsonObject = _converter().unstructure(value)
    return written


@cache
def _converter() -> cattrs.Converter:
    converter = cattrs.Converter(unstruct_collection_overrides={tuple: list})
    converter.register_unstructure_hook_factory(attrs.has, _writer_of)
    converter.register_unstructure_hook(PropType, _type_json)
    converter.register_unstructure_hook(DocsListing, _listing_json)
    return converter


def _writer_of(cls: type[Any], converter: cattrs.Converter) -> Callable[[Any], JsonObject]:
    names: Any = json_names(cls)
    write_fields = make_dict_unstructure_fn(cls, converter, _cattrs_omit_if_default=True, **names)

    def write(value: Any) -> JsonObject:
        original: JsonObject | None = getattr(value, "original", None)
        if original is not None:
            return original
        if isinstance(value, ComponentDocs) and value.component and value.component.framework:
            return write_fields(value) | _PAYLOADS[value.component.framework](value.name, value.component)
        return write_fields(value)

    return write


def _present(**fields: object) -> JsonObject:
    return {key: value for key, value in fields.items() if value}


def _listing_json(listing: DocsListing) -> JsonObject:
    components = {id: to_json(row) for id, row in listing.components.items()}
    manifests: JsonObject = {"componentManifest": listing.components_header | {"components": components}}
    if listing.pages is not None:
        pages = {id: to_json(page) for id, page in listing.pages.items()}
        manifests["docsManifest"] = listing.pages_header | {"docs": pages}
    return manifests


def _type_json(type_: PropType) -> JsonObject:
    written: JsonObject = {"name": type_.text}
    if type_.choices:
        written = {"name": "enum", "raw": type_.text, "value": [to_json(choice) for choice in type_.choices]}
    return written | _present(unresolved=type_.is_unresolved, abbreviation=type_.abbreviation)


def _member_json(member: Prop) -> JsonObject:
    """Writes what a member has in every framework."""
    written: JsonObject = {
        "name": member.name,
        "required": member.required,
        "type": to_json(member.type),
        "description": member.doc.description,
        "defaultValue": {"value": member.default} if member.default else None,
    }
    deprecations = {"deprecated": member.deprecated, "partlyDeprecated": member.partly_deprecated}
    return written | {key: reason for key, reason in deprecations.items() if reason is not None}


def _set_json(component: Component) -> JsonObject:
    """Writes what is known of the props as a whole."""
    return _present(
        hiddenProps=[to_json(group) for group in component.folded_props],
        typeParams=component.type_parameters,
        combinations=[
            {name: form and to_json(form) for name, form in combination.items()}
            for combination in component.combinations
        ],
        types={name: to_json(shape) for name, shape in component.named_types.items()},
        indexSignatures=component.index_signatures,
        incomplete=not component.is_complete,
    )


def _react_prop_json(prop: Prop) -> JsonObject:
    written = _member_json(prop) | _present(group=prop.group and to_json(prop.group), private=prop.is_private)
    if prop.source is None:
        return written
    declaration = {"name": prop.source.type_name or "TypeLiteral", "fileName": prop.source.file}
    written["declarations"] = [declaration]
    if prop.source.type_name:
        written["parent"] = declaration
    if position := prop.source.position:
        written["location"] = {"file": prop.source.file, "line": position.line + 1, "column": position.column + 1}
    return written


def _react_payload(name: str, component: Component) -> JsonObject:
    if any(gap.kind is GapKind.NO_COMPILER for gap in component.gaps):
        return {}
    props = {key: _react_prop_json(prop) for key, prop in component.props.items()}
    meta: JsonObject = {"displayName": name, "source": "storyd", "exportName": component.export_name, "props": props}
    return {"reactComponentMeta": meta | _present(filePath=component.path) | _set_json(component)}


def _api_member_json(member: Prop) -> JsonObject:
    added = _present(
        tags=member.other_tags, usage=member.usage, property=member.class_property, readonly=member.is_readonly
    )
    return _member_json(member) | added


def _api_payload(name: str, component: Component) -> JsonObject:
    sections: JsonObject = {
        section.value: {key: _api_member_json(member) for key, member in component.members(section).items()}
        for section in Section
    }
    api = _present(**sections, selector=component.selector) | _set_json(component)
    return {"renderer": str(component.framework), **_present(api=api)}


def _vue_member_json(member: Prop) -> JsonObject:
    """Writes a member as vue-component-meta lists it."""
    written = {"name": member.name, "description": member.doc.description, "required": member.required}
    return {**written, "type": spelt_out(member.type), **_present(default=member.default)}


def _vue_payload(name: str, component: Component) -> JsonObject:
    sections = {
        section.value: list(map(_vue_member_json, component.members(section).values())) for section in _VUE_SECTIONS
    }
    return _api_payload(name, component) | {"vueComponentMeta": {"displayName": name, **sections}}


# The keys under which a manifest holds each framework's components.
_PAYLOADS: dict[Framework, Callable[[str, Component], JsonObject]] = {
    Framework.REACT: _react_payload,
    Framework.VUE: _vue_payload,
    Framework.SVELTE: _api_payload,
    Framework.WEB_COMPONENTS: _api_payload,
    Framework.ANGULAR: _api_payload,
}
