"""What the fields of the model are called in a manifest."""

import attrs
from cattrs.gen import override

from storyd.analysis.schema import camel_case

_RENAMED = {"imports": "import", "reference": "$ref"}
# A component is spread over several keys, and the other two are no part of a manifest.
_NOT_FIELDS = ("component", "is_verbatim", "original")


def json_names(cls: type) -> dict[str, object]:
    """Gives cattrs the name of each field of an attrs class."""
    return {
        field.name: override(rename=_RENAMED.get(field.name, camel_case(field.name)), omit=field.name in _NOT_FIELDS)
        for field in attrs.fields(attrs.resolve_types(cls))
    }
