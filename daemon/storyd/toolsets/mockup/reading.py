"""The tools that read mockups."""

import os
from typing import Any

import orjson
from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.json_text import pointer
from storyd.analysis.schema import param
from storyd.analysis.spec.check import check_spec
from storyd.analysis.spec.document import digest_of
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.outline import nodes_of, pages_of
from storyd.analysis.spec.patch import Unresolvable, resolve
from storyd.analysis.suggest import closest, did_you_mean
from storyd.analysis.wording import counted
from storyd.services.messages import timestamp
from storyd.services.mockup import files
from storyd.services.mockup.blocks import catalog
from storyd.services.mockup.checking import saved_report
from storyd.services.mockup.export import Form, export_page
from storyd.services.mockup.service import MockupService
from storyd.toolsets.declare import Context, NoInput, Outcome
from storyd.toolsets.mockup.answers import MOCKUP, by_severity, issue_counts, issue_lines, tool_name
from storyd.workspace import disk
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

# With any other error the page is unsafe, or is not all there.
_EXPORTABLE_ERRORS = frozenset(
    {"option-unknown", "option-invalid", "option-missing", "children-invalid", "slot-unknown", "type-unknown"}
)


@frozen
class MockupInput:
    mockup: str = param(MOCKUP)


@frozen
class ReadInput:
    mockup: str = param(MOCKUP)
    pointer: str = param('A JSON pointer such as "/pages/0".', default="")
    node: str | None = param("A node's id, in place of a pointer.", default=None)
    version: int | None = param("A number from the history.", default=None, minimum=1)


@frozen
class ExportInput:
    mockup: str = param(MOCKUP)
    page: str | None = param("A page id. By default, the first.", default=None)
    form: Form = param("What to generate.", default="component")
    destination: str | None = param(
        "The file that relative imports start from.",
        default=None,
    )


def summary(snapshot: Snapshot, service: MockupService, name: str) -> dict[str, Any]:
    spec, notes = service.last_good(snapshot, name) or {}, files.saved_notes(snapshot, name)
    try:
        digest = digest_of(files.read_file(snapshot, name) or b"")
    except SourceError:
        digest = None
    if isinstance(notes, SourceError):
        annotations: dict[str, Any] = {"annotationsError": notes.message}
    else:
        annotations = {"openAnnotations": sum(note.get("status", "open") == "open" for note in notes)}
    return {
        "name": name,
        "title": spec.get("title"),
        "file": shown_path(snapshot, files.file_path(snapshot, name)),
        "digest": digest,
        "pages": [{"id": page.get("id"), "title": page.get("title")} for _, page in pages_of(spec)],
        **annotations,
        **by_severity(saved_report(snapshot, name).issues),
    }


def list_mockups(_: NoInput, ctx: Context) -> Outcome:
    service = ctx.service(MockupService)
    mockups = ctx.read(lambda snapshot: [summary(snapshot, service, name) for name in files.mockup_names(snapshot)])
    lines = []
    for mockup in mockups:
        counts = {"error": len(mockup["errors"]), "warning": len(mockup["warnings"])}
        counts["open note"] = mockup.get("openAnnotations", 0)
        facts = [counted(count, noun) for noun, count in counts.items() if count]
        facts += ["its annotations.json cannot be read"] if "annotationsError" in mockup else []
        title = f" ({mockup['title']})" if mockup["title"] else ""
        pages = ", ".join(str(page["id"]) for page in mockup["pages"]) or "none"
        lines.append("; ".join([f"- {mockup['name']}{title}: pages {pages}", *facts]))
    empty = f"There are no mockups yet. {tool_name(ctx, 'blocks')} says how to write one."
    return Outcome(True, {"mockups": mockups}, "\n".join(lines) or empty, {"mockupCount": len(mockups)})


def _part(spec: Any, given: ReadInput) -> dict[str, Any]:
    path = given.pointer
    if given.node is not None:
        paths = {id: path for path, node, _ in nodes_of(spec) if isinstance(id := node.get("id"), str)}
        if given.node not in paths:
            hint = did_you_mean(closest(given.node, paths))
            raise StorydError("pointer-unknown", f"No node has the id {quote(given.node)}.{hint}")
        path = pointer(paths[given.node]) + path
    try:
        return {"pointer": path, "value": resolve(spec, path)}
    except Unresolvable as error:
        raise StorydError("pointer-unknown", str(error)) from None


def read_spec(given: ReadInput, ctx: Context) -> Outcome:
    name, service = files.parse_name(given.mockup), ctx.service(MockupService)
    earlier = given.version and service.history(name, ctx.client.caller).numbered(given.version)

    def read(snapshot: Snapshot) -> dict[str, Any]:
        content = earlier if isinstance(earlier, bytes) else files.existing_spec(snapshot, name)
        issues = saved_report(snapshot, name).issues if given.version is None else []
        data = {"mockup": name, "digest": digest_of(content), **by_severity(issues)}
        try:
            return {"ok": True, **data, **_part(files.parse_bytes(content).value, given)}
        except SourceError:
            last_good = service.last_good(snapshot, name) if given.version is None else None
            return {"ok": False, **data, "text": disk.decode(content), "lastGood": last_good}

    data = ctx.read(read)
    if data["ok"]:
        headline = f"{name}{data['pointer']} (digest {data['digest']})"
        text = orjson.dumps(data["value"], option=orjson.OPT_INDENT_2).decode()
    else:
        headline, text = f"{name} is not valid JSON (digest {data['digest']}).", data["text"]
    markdown = "\n".join([headline, *issue_lines(data), "", "```json", text, "```"])
    return Outcome(data["ok"], data, markdown, issue_counts(data))


def history(given: MockupInput, ctx: Context) -> Outcome:
    name = files.parse_name(given.mockup)
    found = ctx.service(MockupService).history(name, ctx.client.caller).versions
    versions = [
        {"version": item.number, "savedAt": timestamp(item.seconds), "source": item.source, "digest": item.digest}
        for item in found
    ]
    lines = ["- {version}: {savedAt}, {source}, digest {digest}".format_map(item) for item in versions]
    hint = f"Read one with {tool_name(ctx, 'read-spec')}, or bring it back with {tool_name(ctx, 'restore')}."
    text = "\n".join([f"{name} has {counted(len(lines), 'version')}, newest first.", "", *lines, "", hint])
    return Outcome(True, {"mockup": name, "versions": versions}, text, {"versionCount": len(versions)})


def export(given: ExportInput, ctx: Context) -> Outcome:
    name = files.parse_name(given.mockup)

    def read(snapshot: Snapshot) -> dict[str, Any]:
        try:
            spec = files.parse_bytes(files.existing_spec(snapshot, name)).value
        except SourceError as error:
            raise files.refusal(snapshot, name, files.SPEC_FILE, error, files.REWRITE) from None
        checked, paths = check_spec(spec, catalog(snapshot)), [path for path, _ in pages_of(spec)]
        ids = [page.id for page in checked.pages]
        if given.page not in (None, *ids) or not (ids or checked.issues):
            listed = ", ".join(ids) or "none"
            raise StorydError("page-unknown", f"{name} has no page {quote(given.page or '')}. Its pages: {listed}.")
        index = ids.index(given.page) if given.page is not None else 0
        others = {path for path in paths if path != paths[index]}
        issues = [issue for issue in checked.issues if issue.path[:2] not in others]
        errors = {issue.code for issue in issues if issue.severity == "error"}
        data = {"ok": not errors, "mockup": name, "page": ids[index] if ids else None, **by_severity(issues)}
        if not errors <= _EXPORTABLE_ERRORS:
            return data | {"code": None, "notes": []}
        destination = given.destination and os.path.normpath(os.path.join(snapshot.root, given.destination))
        try:
            exported = export_page(
                snapshot,
                checked.pages[index],
                form=given.form,
                mockup_title=spec.get("title") or name,
                destination=destination,
            )
        except SourceError as error:
            raise StorydError(error.code, error.message) from None
        return data | {"code": exported.code, "notes": list(exported.notes)}

    data = ctx.read(read)
    telemetry = {"form": given.form} | issue_counts(data)
    if data["errors"]:
        text = "\n".join(["The page has errors. Mend them first.", "", *issue_lines(data)])
        return Outcome(False, data, text, telemetry)
    # Just the code, so that it can go straight into a file.
    notes = "".join(f"// {' '.join(note.split())}\n" for note in data["notes"])
    return Outcome(True, data, notes + data["code"], telemetry)
