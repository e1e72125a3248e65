"""A React component's props: what the compiler found, joined with what only the source says."""

import re
from typing import Any

from attrs import Factory, frozen

from storyd.analysis.diagnostics import Position
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.react.component import variant_default
from storyd.analysis.react.prop_types import PropType
from storyd.services.docs.declaration import Declaration, declaration
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.compiler.props import compiled_props
from storyd.workspace.compiler.syntax import syntax_errors
from storyd.workspace.compiler.variants import MAX_VARIANTS
from storyd.workspace.resolve import is_relative
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query
from storyd_client.errors import StorydError

_SYNTAX_NOTE = "{}:{} has a syntax error, so the props may be incomplete."


@frozen
class ComponentProps:
    """`meta` is a manifest's `reactComponentMeta`. `is_complete` is false if props may be missing from it."""

    meta: dict[str, Any] | None
    doc: Doc = Factory(Doc)
    members: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    is_complete: bool = False


def _compiled(snapshot: Snapshot, target: Target) -> dict[str, Any]:
    """A compound's members come with their owner, which spares a program for each."""
    if len(target.names) > 1:
        owner = compiled_props(snapshot, Target(target.file, target.specifier, target.names[:-1]))
        member: dict[str, Any] | None = owner["members"].get(target.names[-1])
        if member is not None and not member["typeParams"] and not member["problem"] and not owner["missingImports"]:
            return {"members": {}, "missingImports": []} | member
    return compiled_props(snapshot, target)


@query
def component_props(snapshot: Snapshot, target: Target) -> ComponentProps:
    source = declaration(snapshot, target)
    try:
        compiled = _compiled(snapshot, target)
    except StorydError as error:
        snapshot.do_not_keep()
        return ComponentProps(None, source.doc, source.members, (f"Props are missing. {error.message}",))

    is_javascript = (source.path or "").endswith((".js", ".jsx", ".mjs"))
    props = {name: _prop(snapshot, prop, source, is_javascript) for name, prop in compiled["props"].items()}
    for name, declared in source.prop_types.items():
        if is_javascript or not compiled["props"]:
            props[name] = _from_prop_type(name, declared, source, props.get(name))
    meta = {"source": "storyd", "exportName": ".".join(target.names), "props": props}
    if source.path:
        meta["filePath"] = shown_path(snapshot, source.path)
    hidden = [item | {"fileName": _package_path(snapshot, item["fileName"])} for item in compiled["hiddenProps"]]
    added = {"hiddenProps": hidden, **{key: compiled[key] for key in ("typeParams", "combinations", "types")}}
    gaps = _gaps(snapshot, compiled, source, has_prop_types=is_javascript and bool(source.prop_types))
    unresolved = [_import_problem(snapshot, item) for item in compiled["missingImports"] if not item["losesProps"]]
    has_unresolved_prop = any(prop["type"].get("unresolved") for prop in props.values()) or compiled["types"]
    doc = Doc(compiled.get("description", ""), compiled.get("tags", {}))
    return ComponentProps(
        meta | {key: value for key, value in added.items() if value} | ({"incomplete": True} if gaps else {}),
        source.doc if source.path else doc,
        tuple(dict.fromkeys((*compiled["members"], *(source.members if compiled["problem"] == "untyped" else ())))),
        (*gaps, *(f"Some types are unresolved. {problem}" for problem in unresolved if has_unresolved_prop)),
        is_complete=not gaps,
    )


def _package_path(snapshot: Snapshot, path: str) -> str:
    _, installed, inside = path.rpartition("/node_modules/")
    return f"node_modules/{inside}" if installed else shown_path(snapshot, path)


def _import_problem(snapshot: Snapshot, missing: dict[str, Any]) -> str:
    remedy = "Check the path and the name." if is_relative(missing["specifier"]) else "Install it with its types."
    where = shown_path(snapshot, missing["file"])
    return f'`{missing["name"]}` from "{missing["specifier"]}" cannot be resolved in {where}. {remedy}'


def _gaps(snapshot: Snapshot, compiled: dict[str, Any], source: Declaration, *, has_prop_types: bool) -> list[str]:
    """Every reason why props may be missing."""
    lost = [] if has_prop_types else [item for item in compiled["missingImports"] if item["losesProps"]]
    gaps = [f"The props are incomplete. {_import_problem(snapshot, item)}" for item in lost]
    gaps += [
        f"The props are incomplete: `{spread}` in its PropTypes could not be read."
        for spread in source.unread_prop_types
    ]
    if compiled["isCut"]:
        gaps.append(f"The props are incomplete: their type has more than the limit of {MAX_VARIANTS} alternatives.")
    if compiled["problem"] == "untyped" and not gaps and not source.prop_types:
        gaps.append("The props are unknown: their type is `any`, and there are no PropTypes.")
    if compiled["problem"] == "not-callable" and not gaps:
        gaps.append("The props are unknown: this is not a function or class component.")
    for path in dict.fromkeys(
        filter(None, (source.path, *(prop["file"] for prop in compiled["props"].values() if "position" in prop)))
    ):
        if disk.module_at(snapshot, path).syntax_error(path):
            gaps += [
                _SYNTAX_NOTE.format(shown_path(snapshot, path), item.span.start.line + 1)
                for item in syntax_errors(snapshot, path) or ()
            ]
    return gaps


def _prop(snapshot: Snapshot, compiled: dict[str, Any], source: Declaration, is_javascript: bool) -> dict[str, Any]:
    name, doc = compiled["name"], Doc(compiled["description"], compiled["tags"])
    default = source.defaults.get(name)
    prop = {key: compiled[key] for key in ("name", "required", "type", "description")}
    if is_javascript and compiled["type"]["name"] == "any":
        # The compiler takes every destructured name for required; the source says no such thing.
        prop["required"] = False
    if "file" in compiled:
        file = _package_path(snapshot, compiled["file"])
        prop["declarations"] = [{"name": compiled["parent"] or "TypeLiteral", "fileName": file}]
        prop |= {"parent": prop["declarations"][0]} if compiled["parent"] else {}
    if "position" in compiled:
        line, column = compiled["position"]
        prop["location"] = {"file": shown_path(snapshot, compiled["file"]), "line": line + 1, "column": column + 1}
        module = disk.module_at(snapshot, compiled["file"])
        if default is None and b"defaultVariants" in module.source:
            node = module.node_at(Position(line, column))
            default = node and variant_default(module, node, name)
    return _with_tags(prop, doc, default)


def _from_prop_type(
    name: str, declared: PropType, source: Declaration, inferred: dict[str, Any] | None
) -> dict[str, Any]:
    text = " | ".join(declared.members)
    described: dict[str, Any] = {"name": text} if text else {"name": "unknown", "unresolved": True}
    if declared.is_choice:
        described = {"name": "enum", "raw": text, "value": [{"value": member} for member in declared.members]}
    description = declared.doc.description or (inferred or {}).get("description", "")
    prop = {"name": name, "required": declared.required, "type": described, "description": description}
    return _with_tags(prop, declared.doc, source.defaults.get(name))


def _with_tags(prop: dict[str, Any], doc: Doc, default: str | None) -> dict[str, Any]:
    default = default or re.sub(r"^`([^`]*)`$", r"\1", " ".join((doc.first("default", "defaultValue") or "").split()))
    # `@default primary` means the string.
    if any(member["value"] == f'"{default}"' for member in prop["type"].get("value", ())):
        default = f'"{default}"'
    prop["defaultValue"] = {"value": default} if default else None
    return prop | {tag: doc.first(tag) for tag in ("deprecated", "partlyDeprecated") if tag in doc.tags}
