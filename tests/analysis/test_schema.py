"""The JSON Schema of a declaration."""

from typing import Any

import pytest

from storyd.analysis.schema import json_schema


def has_empty_schema(value):
    if isinstance(value, dict):
        return not value or any(map(has_empty_schema, value.values()))
    return isinstance(value, list) and any(map(has_empty_schema, value))


@pytest.mark.parametrize(
    "declaration", [Any, list[Any], list[Any] | str, dict[str, Any], dict[str, list[Any]]], ids=str
)
def test_free_form_json_gives_no_empty_schema_which_some_mcp_clients_refuse(declaration):
    assert not has_empty_schema(json_schema(declaration))
