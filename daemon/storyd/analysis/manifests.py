"""The shape that a manifest from elsewhere must have before its contents are trusted to format."""

from typing import Any

DOCGEN_KEYS = ("reactDocgen", "reactDocgenTypescript", "reactComponentMeta")

# A key that ends in "?" is optional, "*" stands for every key, and a tuple lists alternatives.
_REFERENCE = {"$ref": str}
_TEXTS = dict.fromkeys(("description?", "summary?", "import?", "deprecated?"), str)
_STORY = {"name": str, "id?": str, "snippet?": str, "note?": str, **_TEXTS}
_DOC = {"id": str, "name": str, "title?": str, "content?": str, "summary?": str, "mdx?": _REFERENCE}
_PROP = {"description?": str, "type?": dict, "tsType?": dict, "defaultValue?": dict}
_DOCGEN = {"props?": {"*": _PROP}}
_API = {
    "name": str,
    **_TEXTS,
    "jsDocTags?": {"*": [str]},
    "apiDescription?": str,
    "problems?": [str],
    "error?": {"name": str, "message": str},
    **{f"{key}?": _DOCGEN for key in DOCGEN_KEYS},
}
COMPONENT = {
    **_API,
    "id": str,
    "stories?": ([_STORY], _REFERENCE),
    "docgen?": _REFERENCE,
    "docs?": {"*": _DOC},
    "subcomponents?": {"*": _API},
}
DOC = _DOC
COMPONENT_LIST = {"v": int, "components": {"*": COMPONENT}}
DOC_LIST = {"v": int, "docs": {"*": _DOC}}


def misfit(value: Any, shape: Any, path: str = "") -> str | None:
    """The JSON pointer of the first thing that does not fit, or None."""
    if isinstance(shape, tuple):
        found = [misfit(value, option, path) for option in shape]
        return None if None in found else found[0]
    expected: Any = shape if isinstance(shape, type) else type(shape)
    if not isinstance(value, expected):
        return path or "/"
    if isinstance(shape, type):
        return None
    if isinstance(shape, list) or "*" in shape:
        inner = shape[0] if isinstance(shape, list) else shape["*"]
        items = enumerate(value) if isinstance(value, list) else value.items()
        checks = [(item, inner, key) for key, item in items]
    else:
        checks = [
            (value.get(name), inner, name)
            for key, inner in shape.items()
            if value.get(name := key.rstrip("?")) is not None or key == name
        ]
    return next(filter(None, (misfit(item, inner, f"{path}/{key}") for item, inner, key in checks)), None)
