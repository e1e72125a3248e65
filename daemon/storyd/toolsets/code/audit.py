"""`code audit`."""

from storyd.analysis.components.to_json import JsonObject
from storyd.analysis.markdown import as_text
from storyd.analysis.usage.model import FileKind
from storyd.analysis.wording import counted, first_few
from storyd.services.code.audit import ComponentUse, component_uses
from storyd.services.code.index import usage_index
from storyd.services.lint.service import project_findings
from storyd.toolsets.code.findings import counts_by_rule
from storyd.toolsets.code.wording import counts_json, unseen_json, unseen_lines
from storyd.toolsets.declare import Outcome
from storyd.workspace.snapshot import Snapshot

_MOST_LISTED = 60
_MOST_PACKAGES = 12
_MOST_OF_A_PACKAGE = 15
_MOST_WITH_PROPS = 30
_MOST_PROPS_EACH = 8


def fresh_audit(snapshot: Snapshot) -> Outcome:
    index, uses = usage_index(snapshot), component_uses(snapshot)
    findings = counts_by_rule(project_findings(snapshot).findings)
    unused = [use for use in uses if use.is_unused]
    data = {
        "components": list(map(_component_json, uses)),
        "unused": [{"id": use.id, "name": use.name} for use in unused],
        "findings": findings,
        "fileCount": index.file_count,
    } | unseen_json(snapshot, index)
    own = [use for use in uses if use.is_own and use.count]
    lines = [
        f"# Use of components in {counted(index.file_count, 'file')}",
        "",
        "Each count is of uses in the app. Stories, tests and mockups are not counted.",
        *_section("The project's own", [first_few(map(_counted, own), _MOST_LISTED)] if own else []),
        *_section("Installed", _package_lines(uses)),
        *_section("Unused", [first_few(map(_named, unused), _MOST_LISTED)] if unused else []),
        *_section("Props that the app never sets", _prop_lines(uses)),
        *_section("Findings of lint", [f"- {code}: {count}" for code, count in findings.items()]),
        *unseen_lines(snapshot, index),
    ]
    telemetry = {"componentCount": len(uses), "unusedCount": len(unused), "fileCount": index.file_count}
    return Outcome(True, data, "\n".join(lines), telemetry)


def _component_json(use: ComponentUse) -> JsonObject:
    row = {"id": use.id, "name": use.name, "count": use.count, "counts": counts_json(use.counts)}
    row |= {"fileCount": use.file_count, "isOwn": use.is_own}
    return row | ({} if use.never_set is None else {"propsNeverSet": list(use.never_set)})


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", f"## {title}", *lines] if lines else []


def _counted(use: ComponentUse) -> str:
    return f"{as_text(use.name)} {use.count}"


def _named(use: ComponentUse) -> str:
    return as_text(use.name) + (" (in a mockup)" if use.counts[FileKind.MOCKUP] else "")


def _package_lines(uses: tuple[ComponentUse, ...]) -> list[str]:
    packages: dict[str, list[ComponentUse]] = {}
    for use in uses:
        if not use.is_own and use.count:
            packages.setdefault(use.id.partition("#")[0], []).append(use)
    ordered = sorted(packages, key=lambda name: -sum(use.count for use in packages[name]))
    lines = [f"- {as_text(name)}: {first_few(map(_counted, packages[name]), _MOST_OF_A_PACKAGE)}" for name in ordered]
    return _cut(lines, _MOST_PACKAGES)


def _prop_lines(uses: tuple[ComponentUse, ...]) -> list[str]:
    lines = [
        f"- {as_text(use.name)}: {first_few(map(as_text, use.never_set), _MOST_PROPS_EACH)}"
        for use in uses
        if use.never_set
    ]
    return _cut(lines, _MOST_WITH_PROPS)


def _cut(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"- and {len(lines) - most} more, in the JSON answer"]
