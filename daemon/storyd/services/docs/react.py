"""A React component's props: what the compiler found, joined with what only the source says."""

from typing import Any

from attrs import Factory, frozen

from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.react.prop_types import PropType
from storyd.services.docs.declaration import Declaration, WrittenProps, declaration, written_props
from storyd.services.docs.prop_json import SYNTAX_NOTE, import_problem, package_path, with_tags
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.compiler.props import compiled_props
from storyd.workspace.compiler.syntax import syntax_errors
from storyd.workspace.compiler.variants import MAX_VARIANTS
from storyd.workspace.resolve import is_installed
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.errors import StorydError

_TYPE_TAGS = ("param", "type")
_UNTYPED_PROP = {"required": False, "type": {"name": "any"}, "description": ""}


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

    written = written_props(snapshot, target)
    # Where JavaScript has no JSDoc types, what the compiler infers is only what the source shows anyway.
    is_untyped = (source.path or "").endswith((".js", ".jsx", ".mjs")) and source.doc.tags.keys().isdisjoint(_TYPE_TAGS)
    is_untyped &= not compiled["hiddenProps"] and all(_is_inferred(prop) for prop in compiled["props"].values())
    props = {name: _prop(snapshot, prop, written, is_untyped) for name, prop in compiled["props"].items()}
    has_no_types = not props and not compiled["hiddenProps"]
    if is_untyped or has_no_types:
        for name in written.read:
            props.setdefault(name, with_tags({"name": name, **_UNTYPED_PROP}, Doc(), written.defaults.get(name)))
        for name, declared in source.prop_types.items():
            props[name] = _from_prop_type(name, declared, written, props.get(name))
    meta = {"source": "storyd", "exportName": ".".join(target.names), "props": props}
    if source.path:
        meta["filePath"] = shown_path(snapshot, source.path)
    hidden = [item | {"fileName": package_path(snapshot, item["fileName"])} for item in compiled["hiddenProps"]]
    added = {
        "hiddenProps": hidden,
        **{key: compiled[key] for key in ("typeParams", "combinations", "types", "indexSignatures")},
    }
    gaps = _gaps(snapshot, compiled, source, has_prop_types=is_untyped and bool(source.prop_types))
    is_open = compiled["problem"] == "untyped" or written.hands_on or (written.read and not is_untyped)
    if not gaps and not source.prop_types and (is_untyped or has_no_types) and is_open:
        gaps.append("The props are unknown beyond those that its code reads: it has neither types nor PropTypes.")
    unresolved = [import_problem(snapshot, item) for item in compiled["missingImports"] if not item["losesProps"]]
    doc = Doc(compiled.get("description", ""), compiled.get("tags", {}))
    return ComponentProps(
        meta | {key: value for key, value in added.items() if value} | ({"incomplete": True} if gaps else {}),
        source.doc if source.path else doc,
        tuple(dict.fromkeys((*compiled["members"], *(source.members if compiled["problem"] == "untyped" else ())))),
        (*gaps, *(f"Some types are unresolved. {problem}" for problem in unresolved)),
        is_complete=not gaps,
    )


def _is_inferred(prop: dict[str, Any]) -> bool:
    return prop.get("parent") is None and not is_installed(prop.get("file", ""))


def _gaps(snapshot: Snapshot, compiled: dict[str, Any], source: Declaration, *, has_prop_types: bool) -> list[str]:
    """Every reason why props may be missing."""
    lost = [] if has_prop_types else [item for item in compiled["missingImports"] if item["losesProps"]]
    gaps = [f"The props are incomplete. {import_problem(snapshot, item)}" for item in lost]
    gaps += [
        f"The props are incomplete: `{spread}` in its PropTypes could not be read."
        for spread in source.unread_prop_types
    ]
    if compiled["isCut"]:
        gaps.append(f"The props are incomplete: their type has more than the limit of {MAX_VARIANTS} alternatives.")
    if compiled["problem"] == "not-callable" and not gaps:
        gaps.append("The props are unknown: this is not a function or class component.")
    for path in dict.fromkeys(
        filter(None, (source.path, *(prop["file"] for prop in compiled["props"].values() if "position" in prop)))
    ):
        if disk.module_at(snapshot, path).syntax_error(path):
            gaps += [
                SYNTAX_NOTE.format(shown_path(snapshot, path), item.span.start.line + 1)
                for item in syntax_errors(snapshot, path) or ()
            ]
    return gaps


def _prop(snapshot: Snapshot, compiled: dict[str, Any], written: WrittenProps, is_untyped: bool) -> dict[str, Any]:
    name, doc = compiled["name"], Doc(compiled["description"], compiled["tags"])
    default = written.defaults.get(name)
    prop = {key: compiled[key] for key in ("name", "required", "type", "description")}
    if is_untyped and compiled["type"]["name"] == "any":
        # The compiler takes every destructured name for required; the source says no such thing.
        prop["required"] = False
    if "file" in compiled:
        file = package_path(snapshot, compiled["file"])
        prop["declarations"] = [{"name": compiled["parent"] or "TypeLiteral", "fileName": file}]
        prop |= {"parent": prop["declarations"][0]} if compiled["parent"] else {}
    if "position" in compiled:
        line, column = compiled["position"]
        prop["location"] = {"file": shown_path(snapshot, compiled["file"]), "line": line + 1, "column": column + 1}
    return with_tags(prop, doc, default)


def _from_prop_type(
    name: str, declared: PropType, written: WrittenProps, inferred: dict[str, Any] | None
) -> dict[str, Any]:
    text = " | ".join(declared.members)
    described: dict[str, Any] = {"name": text} if text else {"name": "unknown", "unresolved": True}
    if declared.is_choice:
        described = {"name": "enum", "raw": text, "value": [{"value": member} for member in declared.members]}
    description = declared.doc.description or (inferred or {}).get("description", "")
    prop = {"name": name, "required": declared.required, "type": described, "description": description}
    return with_tags(prop, declared.doc, written.defaults.get(name))
