"""The gaps and defaults that the readers of every framework word in the same way."""

import re
from collections.abc import Iterable

from attrs import evolve

from storyd.analysis.components.model import Gap, GapKind, MissingImport, Prop
from storyd.analysis.diagnostics import Diagnostic
from storyd.services.docs.packages import linked_package
from storyd.workspace.compiler.paths import package_path
from storyd.workspace.resolve import is_relative
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot


def syntax_gaps(snapshot: Snapshot, errors: Iterable[Diagnostic] | None) -> list[Gap]:
    places = (f"{shown_path(snapshot, error.path)}:{error.span.start.line + 1}" for error in errors or ())
    return [Gap(GapKind.SYNTAX_ERROR, f"{at} has a syntax error, so the props may be incomplete.") for at in places]


def import_gap(snapshot: Snapshot, missing: MissingImport) -> Gap:
    problem = _import_problem(snapshot, missing)
    if missing.loses_props:
        return Gap(GapKind.UNRESOLVED_IMPORT, f"The props are incomplete. {problem}")
    return Gap(GapKind.UNRESOLVED_TYPE, f"Some types are unresolved. {problem}")


def _import_problem(snapshot: Snapshot, missing: MissingImport) -> str:
    specifier, where = missing.specifier, package_path(snapshot, missing.file)
    if specifier is None:
        return f"`{missing.name}` is not defined in {where}."
    remedy = "Install it with its types, or declare the alias in tsconfig.json."
    if is_relative(specifier) or specifier.startswith("#"):
        remedy = "Check the path and the name."
    elif linked_package(snapshot, missing.file, specifier):
        remedy = "Build that workspace package, and check the name."
    return f'`{missing.name}` from "{specifier}" cannot be resolved in {where}. {remedy}'


def with_default(prop: Prop, written: str | None) -> Prop:
    """Gives a prop the default that its code writes, or else the one in its `@default` tag."""
    tagged = " ".join((prop.doc.first("default", "defaultValue") or "").split())
    default = written or re.sub(r"^`([^`]*)`$", r"\1", tagged)
    # `@default primary` means the string.
    if any(choice.value == f'"{default}"' for choice in prop.type.choices):
        default = f'"{default}"'
    return evolve(prop, default=default or None)
