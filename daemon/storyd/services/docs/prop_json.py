"""What the props of every framework share in a manifest, and the notes on them."""

import re
from typing import Any

from storyd.analysis.js.jsdoc import Doc
from storyd.services.docs.packages import linked_package
from storyd.workspace.resolve import is_relative
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot

SYNTAX_NOTE = "{}:{} has a syntax error, so the props may be incomplete."


def package_path(snapshot: Snapshot, path: str) -> str:
    _, installed, inside = path.rpartition("/node_modules/")
    return f"node_modules/{inside}" if installed else shown_path(snapshot, path)


def import_problem(snapshot: Snapshot, missing: dict[str, Any]) -> str:
    specifier, where = missing["specifier"], package_path(snapshot, missing["file"])
    if specifier is None:
        return f"`{missing['name']}` is not defined in {where}."
    remedy = "Install it with its types, or declare the alias in tsconfig.json."
    if is_relative(specifier) or specifier.startswith("#"):
        remedy = "Check the path and the name."
    elif linked_package(snapshot, missing["file"], specifier):
        remedy = "Build that workspace package, and check the name."
    return f'`{missing["name"]}` from "{specifier}" cannot be resolved in {where}. {remedy}'


def with_tags(prop: dict[str, Any], doc: Doc, default: str | None) -> dict[str, Any]:
    default = default or re.sub(r"^`([^`]*)`$", r"\1", " ".join((doc.first("default", "defaultValue") or "").split()))
    # `@default primary` means the string.
    if any(member["value"] == f'"{default}"' for member in prop["type"].get("value", ())):
        default = f'"{default}"'
    prop["defaultValue"] = {"value": default} if default else None
    return prop | {tag: doc.first(tag) for tag in ("deprecated", "partlyDeprecated") if tag in doc.tags}
