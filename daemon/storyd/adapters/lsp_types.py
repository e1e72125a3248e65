"""Puts off building lsprotocol's 554 attrs classes, which would be half of a daemon's start. Only editors use them."""

import importlib
from functools import cache
from typing import Any

import attrs
import cattrs

# Shared by all connections. Unlike pygls's default, it leaves custom params as plain JSON.
CONVERTER = cattrs.Converter()

_unbuilt: set[type] = set()


def import_lsp_types_unbuilt() -> None:
    """Imports `lsprotocol.types` with its classes as they are written. No other thread may be importing."""
    define = attrs.define
    attrs.define = _put_off  # type: ignore[assignment]
    try:
        importlib.import_module("lsprotocol.types")
    finally:
        attrs.define = define


@cache
def build_lsp_types() -> None:
    """Builds in place each class that has no instance yet, and teaches `CONVERTER` about them."""
    from lsprotocol import converters

    for kind in list(_unbuilt):
        _build(kind)
    converters.get_converter(CONVERTER)


def _put_off(kind: type) -> type:
    kind.__init__ = _build_and_init  # type: ignore[misc]
    _unbuilt.add(kind)
    return kind


def _build_and_init(instance: Any, *arguments: Any, **named: Any) -> None:
    _build(type(instance))
    instance.__init__(*arguments, **named)


def _build(kind: type) -> None:
    _unbuilt.remove(kind)
    delattr(kind, "__init__")
    attrs.define(kind, slots=False)
