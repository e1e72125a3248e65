"""The tools that read mockups."""

from itertools import groupby
from typing import Any, Literal

import orjson
from attrs import asdict, frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.json_text import pointer
from storyd.analysis.markdown import as_text, fenced
from storyd.analysis.schema import param
from storyd.analysis.spec.differences import sentences
from storyd.analysis.spec.document import digest_of
from storyd.analysis.spec.outline import nodes_of, pages_of
from storyd.analysis.spec.patch import Unresolvable, absolute, node_path, resolve
from storyd.analysis.wording import counted, shortened
from storyd.services.messages import timestamp
from storyd.services.mockup import files
from storyd.services.mockup.checking import saved_report
from storyd.services.mockup.hand_edits import changes_since
from storyd.services.mockup.history import History
from storyd.services.mockup.service import MockupService
from storyd.toolsets.budget import LEFT_OUT
from storyd.toolsets.declare import Context, NoInput, Outcome
from storyd.toolsets.mockup.answers import (
    FOR_ALL,
    MOCKUP,
    ROOM,
    by_severity,
    is_data_limited,
    issue_counts,
    issue_lines,
    json_size,
    text_size,
    tool_name,
)
from storyd.toolsets.mockup.parts import parts_of
from storyd.workspace import disk
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

# In a limited list, so that one mockup's problems do not crowd out the other mockups.
_MOST_ISSUES_LISTED = 3
_LONGEST_TITLE = 200
# A value of this many bytes fits in an answer however many issues come with it.
_LARGEST_PART = 18_000
_PLACES_OF_CHANGE = {"viewer": "In the viewer:", "edit": "In the file:", "restore": "By a restore:"}


@frozen
class HistoryInput:
    mockup: str = param(MOCKUP)
    since: str | None = param("A digest, to get what people changed after it.", default=None)


@frozen
class ReadInput:
    mockup: str = param(MOCKUP)
    form: Literal["json", "tsx"] = param("`tsx` is React code, with each node's id as data-node.", default="json")
    pointer: str = param('A JSON pointer such as "/pages/0".', default="")
    node: str | None = param("A node's id, in place of a pointer.", default=None)
    version: int | None = param("A number from the history.", default=None, minimum=1)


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
        **({} if files.is_valid_name(name) else {"nameError": files.UNREACHABLE}),
        **by_severity(saved_report(snapshot, name).issues),
    }


def list_mockups(_: NoInput, ctx: Context) -> Outcome:
    service = ctx.service(MockupService)
    mockups = ctx.read(lambda snapshot: [summary(snapshot, service, name) for name in files.mockup_names(snapshot)])
    data: dict[str, object] = {"mockups": mockups}
    if is_data_limited(ctx) and json_size(data) > ROOM:
        left_out = f"all but {_MOST_ISSUES_LISTED} errors and warnings of each mockup"
        remedy = f"{tool_name(ctx, 'read-spec')} gives one mockup's. {FOR_ALL}"
        data = {"mockups": list(map(_with_few_issues, mockups)), LEFT_OUT: f"Left out: {left_out}. {remedy}"}
    empty = f"There are no mockups yet. {tool_name(ctx, 'blocks')} says how to write one."
    return Outcome(True, data, "\n".join(map(_summary_line, mockups)) or empty, {"mockupCount": len(mockups)})


def _with_few_issues(mockup: dict[str, Any]) -> dict[str, Any]:
    few = {key: mockup[key][:_MOST_ISSUES_LISTED] for key in ("errors", "warnings")}
    return mockup | few | issue_counts(mockup)


def _summary_line(mockup: dict[str, Any]) -> str:
    counts = {"error": len(mockup["errors"]), "warning": len(mockup["warnings"])}
    counts["open note"] = mockup.get("openAnnotations", 0)
    facts = [counted(count, noun) for noun, count in counts.items() if count]
    if "annotationsError" in mockup:
        facts.append("its annotations.json cannot be read")
    if "nameError" in mockup:
        facts.append("its folder must be renamed before the tools can reach it")
    title = f" ({as_text(shortened(str(mockup['title']), _LONGEST_TITLE))})" if mockup["title"] else ""
    pages = ", ".join(as_text(page["id"]) for page in mockup["pages"]) or "none"
    return "; ".join([f"- {as_text(mockup['name'])}{title}: pages {pages}", *facts])


def _part(spec: Any, given: ReadInput) -> dict[str, Any]:
    try:
        path = absolute(spec, given.pointer)
        if given.node is not None:
            path = pointer(node_path(spec, given.node)) + path
        return {"pointer": path, "value": resolve(spec, path)}
    except Unresolvable as error:
        raise StorydError("pointer-unknown", str(error)) from None


def _as_tsx(spec: Any, at: str) -> str:
    from storyd.analysis.tsx.drafts import print_draft, print_node

    found = next(((path, node) for path, node, _ in nodes_of(spec) if pointer(path) == at), None) if at else None
    if not isinstance(spec, dict) or (at and found is None):
        raise StorydError("pointer-unknown", "Only a whole spec or one node can be read as TSX. Read this as JSON.")
    try:
        return print_draft(spec) if found is None else print_node(spec, *found)
    except SourceError as error:
        raise StorydError(error.code, error.message) from None


def read_spec(given: ReadInput, ctx: Context) -> Outcome:
    name, service = files.parse_name(given.mockup), ctx.service(MockupService)
    earlier = given.version and service.history(name, ctx.client.caller).numbered(given.version)

    def read(snapshot: Snapshot) -> dict[str, Any]:
        content = earlier if isinstance(earlier, bytes) else files.existing_spec(snapshot, name)
        issues = saved_report(snapshot, name).issues if given.version is None else []
        data = {"mockup": name, "digest": digest_of(content), **by_severity(issues)}
        try:
            spec = files.parse_bytes(content).value
        except SourceError:
            last_good = service.last_good(snapshot, name) if given.version is None else None
            return {"ok": False, **data, "text": disk.decode(content), "lastGood": last_good}
        part = _part(spec, given)
        return {"ok": True, **data, **part, **({"tsx": _as_tsx(spec, part["pointer"])} if given.form == "tsx" else {})}

    data = ctx.read(read)
    if data["ok"]:
        return _spec_outcome(data, ctx)
    headline = f"{name} is not valid JSON (digest {data['digest']})."
    markdown = "\n".join([headline, *issue_lines(data), "", fenced(data["text"], "json")])
    return Outcome(False, data, markdown, issue_counts(data))


def _spec_outcome(data: dict[str, Any], ctx: Context) -> Outcome:
    """Gives the value whole or else lists its parts, since a cut value might be written back in place of all."""
    head = [f"{as_text(data['mockup'] + data['pointer'])} (digest {data['digest']})", *issue_lines(data)]
    value, form = (data.pop("value"), "tsx") if "tsx" in data else (data["value"], "json")
    text = data.get("tsx") or orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()
    if form == "json" and ctx.is_limited and text_size("\n".join([*head, text])) > ROOM:
        text = orjson.dumps(value).decode()
    size = json_size(data) if ctx.format == "json" else text_size("\n".join([*head, text]))
    if not ctx.is_limited or size <= ROOM:
        return Outcome(True, data, "\n".join([*head, "", fenced(text.rstrip(), form)]), issue_counts(data))
    if (json_size(value) if form == "json" else text_size(text)) <= _LARGEST_PART:
        # It is the issues that are too many. They come last, where the general limit cuts them.
        return Outcome(
            True, data, "\n".join([head[0], "", fenced(text.rstrip(), form), "", *head[1:]]), issue_counts(data)
        )
    parts = parts_of(value, data["pointer"], _LARGEST_PART)
    note = f"Left out: the value, whose {text_size(text) // 1000} kB would pass the limit of 40 kB."
    note += f" Read its parts by `pointer`. {FOR_ALL}"
    lines = [f"- {as_text(part.pointer)}: {as_text(part.label)}, {counted(part.size, 'byte')}" for part in parts]
    markdown = "\n".join([head[0], "", note, "", *lines, "", *head[1:]])
    if is_data_limited(ctx):
        data = {key: value for key, value in data.items() if key not in ("value", "tsx")}
        data |= {"parts": list(map(asdict, parts)), LEFT_OUT: note}
    return Outcome(True, data, markdown, issue_counts(data))


def _changes(name: str, kept: History, since: str) -> Outcome:
    changes = [
        {"source": run.source, "text": sentence.text, "path": pointer(sentence.path)}
        for run in changes_since(kept, since)
        for sentence in sentences(run.changes)
    ]
    digest = kept.versions[0].digest
    lines = [f"{name} is now at digest {digest}." + ("" if changes else " No person has changed it since yours.")]
    for source, group in groupby(changes, key=lambda change: change["source"]):
        lines.append(_PLACES_OF_CHANGE[source])
        lines += [
            f"- {as_text(item['text'])}" + (f" ({as_text(item['path'])})" if item["path"] else "") for item in group
        ]
    return Outcome(True, {"mockup": name, "digest": digest, "changes": changes}, "\n".join(lines))


def history(given: HistoryInput, ctx: Context) -> Outcome:
    name = files.parse_name(given.mockup)
    kept = ctx.service(MockupService).history(name, ctx.client.caller)
    if given.since is not None:
        return _changes(name, kept, given.since)
    found = kept.versions
    versions = [
        {"version": item.number, "savedAt": timestamp(item.seconds), "source": item.source, "digest": item.digest}
        for item in found
    ]
    lines = ["- {version}: {savedAt}, {source}, digest {digest}".format_map(item) for item in versions]
    hint = f"Read one with {tool_name(ctx, 'read-spec')}, or bring it back with {tool_name(ctx, 'restore')}."
    text = "\n".join([f"{name} has {counted(len(lines), 'version')}, newest first.", "", *lines, "", hint])
    return Outcome(True, {"mockup": name, "versions": versions}, text, {"versionCount": len(versions)})
