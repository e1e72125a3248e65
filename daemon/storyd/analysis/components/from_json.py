"""Reads a manifest from elsewhere into the model, and refuses one that has the wrong shape."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import attrs
import cattrs
from attrs import Factory, evolve, frozen
from cattrs.gen import make_dict_structure_fn

from storyd.analysis.components.documents import ComponentDocs, ForeignJson
from storyd.analysis.components.json_names import json_names
from storyd.analysis.components.model import (
    AliasType,
    Choice,
    Combination,
    Component,
    EnumType,
    FoldedProps,
    Framework,
    Gap,
    GapKind,
    InterfaceType,
    NamedType,
    Prop,
    PropGroup,
    PropType,
    Section,
)
from storyd.analysis.components.react_docgen import printed_value, tree_text
from storyd.analysis.js.jsdoc import Doc

T = TypeVar("T")

_REACT_DOCGEN = "reactDocgen"
_DOCGEN_KEYS = (_REACT_DOCGEN, "reactDocgenTypescript", "reactComponentMeta")
# Storybook writes none of these on a component.
_OUR_KEYS = ("api", "sourcePath", "componentImport", "problems")


class InvalidManifest(Exception):
    """The message says where the first thing that does not fit is."""


def from_json(data: object, declaration: type[T]) -> T:
    """Builds `declaration` from a part of a manifest, or raises InvalidManifest. A null counts as left out."""
    try:
        return _converter().structure(data, declaration)
    except (cattrs.BaseValidationError, TypeError, AttributeError) as error:
        raise InvalidManifest(cattrs.transform_error(error)[0]) from None


@frozen
class _ListedProp:
    """A prop, as any of Storybook's three engines for React lists it."""

    required: object = None
    description: str | None = None
    type: ForeignJson = Factory(dict)
    ts_type: ForeignJson = Factory(dict)
    default_value: ForeignJson = Factory(dict)
    deprecated: object = None
    partly_deprecated: str | None = None
    group: PropGroup | None = None
    private: bool = False


@frozen
class _Docgen:
    props: dict[str, _ListedProp] = Factory(dict)
    tags: ForeignJson = Factory(dict)
    source: object = None
    type_params: str = ""
    hidden_props: tuple[FoldedProps, ...] = ()
    index_signatures: dict[str, str] = Factory(dict)
    combinations: tuple[Combination, ...] = ()
    types: dict[str, NamedType] = Factory(dict)
    incomplete: bool = False


@cache
def _converter() -> cattrs.Converter:
    converter = cattrs.Converter()
    converter.register_structure_hook_factory(attrs.has, _reader_of)
    converter.register_structure_hook_func(lambda declared: declared is object, lambda value, _: value)
    converter.register_structure_hook(str, _exactly)
    converter.register_structure_hook_func(lambda declared: declared == NamedType, _named_type)
    return converter


def _exactly(value: object, expected: type[T]) -> T:
    """Refuses what cattrs would convert, such as a number in place of a string."""
    if not isinstance(value, expected):
        raise TypeError(f"expected {expected.__name__}")
    return value


def _named_type(data: ForeignJson, _: object) -> NamedType:
    if "enum" in data:
        return EnumType(_exactly(data["enum"], dict))
    if "members" in data:
        return _converter().structure(data, InterfaceType)
    return _converter().structure(data, AliasType)


def _reader_of(cls: type[Any], converter: cattrs.Converter) -> Callable[[object, type[Any]], object]:
    names: Any = json_names(cls)
    read_fields = make_dict_structure_fn(cls, converter, **names)

    def read(data: object, _: type[Any]) -> object:
        given = _exactly(data, dict)
        value = read_fields({key: item for key, item in given.items() if item is not None}, cls)
        if isinstance(value, ComponentDocs):
            value = _with_component(value, given)
        return evolve(value, original=given) if "original" in names else value

    return read


def _with_component(docs: ComponentDocs, given: ForeignJson) -> ComponentDocs:
    """Adds the props from whichever engine made the manifest."""
    is_ours = any(key in given for key in _OUR_KEYS)
    engine = next((key for key in _DOCGEN_KEYS if given.get(key) is not None), None)
    if engine is None:
        return evolve(docs, is_verbatim=not is_ours)
    docgen = _converter().structure(given[engine], _Docgen)
    if engine == _REACT_DOCGEN:
        props = {name: _react_docgen_prop(name, listed) for name, listed in docgen.props.items()}
        return evolve(docs, component=Component(Framework.REACT, sections={Section.PROPS: props}), is_verbatim=True)
    component = Component(
        Framework.REACT,
        sections={Section.PROPS: {name: _typed_prop(name, listed, docgen) for name, listed in docgen.props.items()}},
        type_parameters=docgen.type_params,
        folded_props=docgen.hidden_props,
        index_signatures=docgen.index_signatures,
        combinations=docgen.combinations,
        named_types=docgen.types,
        gaps=(Gap(GapKind.UNREAD_CODE, "Its manifest says that props may be missing."),) if docgen.incomplete else (),
    )
    tags = docs.js_doc_tags or {name: _tag_values(value) for name, value in docgen.tags.items()}
    return evolve(docs, component=component, js_doc_tags=tags, is_verbatim=docgen.source != "storyd")


def _tag_values(value: object) -> list[str]:
    if isinstance(value, list):
        return [text for item in value for text in _tag_values(item)]
    return ["" if value is None else printed_value(value)]


def _prop(name: str, listed: _ListedProp, type_: PropType) -> Prop:
    default = printed_value(listed.default_value["value"]) if "value" in listed.default_value else None
    return Prop(name, type_, listed.required is not False, default, Doc(listed.description or ""))


def _react_docgen_prop(name: str, listed: _ListedProp) -> Prop:
    type_ = PropType(tree_text(listed.ts_type or listed.type, "any"))
    return evolve(_prop(name, listed, type_), has_empty_comment=listed.description == "")


def _typed_prop(name: str, listed: _ListedProp, docgen: _Docgen) -> Prop:
    prop = _prop(name, listed, _prop_type(listed.type, is_generic=bool(docgen.type_params)))
    reasons = {"deprecated": listed.deprecated, "partlyDeprecated": listed.partly_deprecated}
    tags = {tag: [printed_value(reason)] for tag, reason in reasons.items() if reason is not None}
    if listed.private:
        tags["private"] = [""]
    return evolve(prop, doc=Doc(prop.doc.description, tags), group=listed.group)


def _prop_type(described: ForeignJson, *, is_generic: bool) -> PropType:
    is_unresolved = bool(described.get("unresolved"))
    if is_generic and described.get("declared"):
        return PropType(printed_value(described["declared"]), is_unresolved=is_unresolved)
    listed = described["value"] if isinstance(described.get("value"), list) else []
    choices = (
        Choice(printed_value(item.get("member") or item.get("value"))) for item in listed if isinstance(item, dict)
    )
    text, short = printed_value(described.get("raw") or described.get("name") or "any"), described.get("abbreviation")
    return PropType(text, tuple(choices), is_unresolved, printed_value(short) if short else None)
