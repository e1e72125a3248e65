"""The tools that change a spec."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from attrs import Factory, define, evolve, frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.schema import param
from storyd.analysis.spec.document import MAX_BYTES, Document, digest_of, plain, too_large
from storyd.analysis.spec.issues import Issue
from storyd.analysis.spec.patch import Unresolvable, apply_patch
from storyd.analysis.tsx.edits import Edit, apply_edits
from storyd.analysis.wording import counted
from storyd.services.mockup import files
from storyd.services.mockup.sent import Sent
from storyd.services.mockup.service import MockupService
from storyd.services.mockup.versions import Cause
from storyd.services.mockup.writes import Draft
from storyd.toolsets.declare import JSON_TEXT, Context, Outcome
from storyd.toolsets.mockup.answers import MOCKUP, by_severity, issue_counts, issue_lines, tool_name
from storyd.toolsets.viewer.links import link_to
from storyd.workspace import disk
from storyd.workspace.settings import settings
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath
from storyd_shared.errors import StorydError

_DIGEST = "The last digest you got, to refuse a stale write."


@frozen
class WriteInput:
    mockup: str = param('Its name, such as "account-settings".')
    tsx: str | None = param("The whole mockup as React code, or with `node` the JSX of that node.", default=None)
    node: str | None = param("The id of the one node that `tsx` replaces.", default=None)
    edits: list[Edit] = param(
        "In place of `tsx`: changes to the TSX last sent or read. `old` must occur once.",
        default=Factory(list),
    )
    spec: dict[str, Any] | str | None = param("In place of `tsx`: spec.json itself.", default=None, **JSON_TEXT)
    digest: str | None = param(_DIGEST, default=None)


@frozen
class PatchInput:
    mockup: str = param(MOCKUP)
    patch: list[dict[str, Any]] | str = param(
        "RFC 6902: [{op, path, value}]. A path may start at a node: #id/options/size.", **JSON_TEXT
    )
    refused: bool = param("Patch the `spec` that was last refused, and not the saved one.", default=False)
    digest: str | None = param(_DIGEST, default=None)


@frozen
class RestoreInput:
    mockup: str = param(MOCKUP)
    version: int = param("A number from the history.", minimum=1)
    digest: str | None = param(_DIGEST, default=None)


@define
class _Attempt:
    """What a write has read by the time it is judged: the draft, and how to find an issue's place in that."""

    sent: Sent | None = None
    placed: Callable[[list[Issue]], list[Issue]] = list


def _given(value: Any, ctx: Context) -> Document:
    """Reads JSON that is given as a value or as text. Raises a SourceError."""
    return files.parse_bytes(_content(value, ctx)) if isinstance(value, str) else Document(plain(value))


def _content(value: str, ctx: Context) -> bytes:
    """Gives a text, which on the command line may be @FILE. Raises a SourceError."""
    if ctx.consumer != "cli" or not value.startswith("@"):
        return value.encode(errors="surrogatepass")
    path = filepath.join(ctx.client.cwd or ctx.host.workspace.root, value[1:])
    # The daemon opens it, so a pipe or /dev/stdin would not be the caller's.
    if not os.path.isfile(path):
        raise StorydError("usage", f"There is no file {value[1:]}.")
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise StorydError("usage", f"{value[1:]} cannot be read: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise too_large()
    return content


def _lint_issues(name: str, ctx: Context) -> list[Issue]:
    """It reads the whole spec, so a patch, which must stay quick, goes without."""
    from storyd.services.lint.service import saved_spec_issues

    try:
        return ctx.read(
            lambda snapshot: saved_spec_issues(snapshot, name) if settings(snapshot).enables("code") else []
        )
    except StorydError as error:
        # The spec is saved by now, so the answer must not be a failure.
        return [Issue((), error.code, f"The spec was not linted. {error.message}", "warning")]


def _mending(sent: Sent, ctx: Context) -> str:
    if sent.form == "tsx":
        return "The draft is kept. To mend it, call again with only `mockup` and `edits`: [{old, new}]."
    return f"The spec is kept. To mend it, call {tool_name(ctx, 'patch-spec')} with `refused`."


def _write(name: str, draft: Draft, cause: Cause, digest: str | None, ctx: Context, attempt: _Attempt) -> Outcome:
    service = ctx.service(MockupService)
    written = service.write(name, draft, ctx.client.caller, cause=cause, digest=digest)
    issues = attempt.placed(
        [*written.issues, *(_lint_issues(name, ctx) if written.ok and cause is Cause.WRITE else ())]
    )
    data: dict[str, Any] = {"ok": written.ok, **by_severity(issues), "digest": written.digest}
    if written.ok:
        service.sent.note_saved(name, written.digest, attempt.sent)
        lines = [f"Saved {name} (digest {written.digest})."]
    else:
        lines = [f"{name} was not changed: {counted(len(data['errors']), 'error')}."]
        if attempt.sent is not None and service.sent.note_refused(name, evolve(attempt.sent, digest=digest)):
            data["next"] = _mending(attempt.sent, ctx)
            lines.append(data["next"])
    if written.ok and cause is Cause.WRITE and (url := link_to(ctx, f"/mockup/{name}")):
        data["url"] = url
        lines.append(f"See it at {url}")
    # The issues come last, where the size limit cuts.
    if issues:
        lines += ["", *issue_lines(data)]
    return Outcome(written.ok, data, "\n".join(lines), issue_counts(data))


def write_spec(given: WriteInput, ctx: Context) -> Outcome:
    name, attempt = files.parse_name(given.mockup), _Attempt()
    if (given.tsx is not None) + (given.spec is not None) + bool(given.edits) != 1:
        raise StorydError("usage", "Give exactly one of `tsx`, `edits` and `spec`.")
    if given.node is not None and given.spec is not None:
        raise StorydError("usage", f"`node` goes with `tsx`. For JSON, use {tool_name(ctx, 'patch-spec')}.")

    refused = ctx.service(MockupService).sent.refused(name, "tsx") if given.edits else None

    def from_json(snapshot: Snapshot, old: bytes | None) -> Document:
        return _remembered(_given(given.spec, ctx), attempt)

    def from_tsx(snapshot: Snapshot, old: bytes | None) -> Document:
        from storyd.services.mockup.drafting import compile_draft

        accepted = ctx.service(MockupService).sent.accepted(name, None if old is None else digest_of(old))
        saved = partial(_sound_spec, snapshot, name, old)
        if given.tsx is None:
            sent = _edited(given.edits, refused, accepted, saved)
            content = sent.draft.encode(errors="surrogatepass")
        else:
            sent, content = Sent("", "tsx", given.node), _content(given.tsx, ctx)
        attempt.sent = sent = evolve(sent, draft=disk.decode(content, strict=True))
        present = files.usable_spec(old or b"") if sent.node is None else saved()
        is_from_tsx = accepted is not None and accepted.is_all_there_is
        compiled = compile_draft(snapshot, name, sent.draft, present, node=sent.node, is_old_from_tsx=is_from_tsx)
        attempt.sent, attempt.placed = evolve(sent, is_all_there_is=compiled.is_all_read), compiled.placed
        return evolve(compiled.document, content=old if compiled.document.value is present else None)

    digest = given.digest or (refused.digest if refused else None)
    return _write(name, from_tsx if given.spec is None else from_json, Cause.WRITE, digest, ctx, attempt)


def _sound_spec(snapshot: Snapshot, name: str, old: bytes | None) -> Any:
    """Gives the saved spec, for a change to a part of it. A repeated key would lose one of its values unseen."""
    document = files.present_document(snapshot, name, old)
    if document.duplicates or not isinstance(document.value, dict):
        reason = document.duplicates[0].message if document.duplicates else "It is no object."
        raise files.refusal(snapshot, name, files.SPEC_FILE, SourceError("spec-invalid", reason), files.REWRITE)
    return document.value


def _remembered(document: Document, attempt: _Attempt) -> Document:
    # A repeated key has lost one of its values by now.
    if not document.duplicates:
        attempt.sent = Sent(document.value, "json")
    return document


def _edited(edits: list[Edit], refused: Sent | None, accepted: Sent | None, present: Callable[[], Any]) -> Sent:
    """Applies edits to the refused draft. With none, it tries the one that was saved, and then the spec's own."""
    from storyd.analysis.tsx.drafts import print_draft

    def drafts() -> Iterator[Sent]:
        if refused is not None:
            yield refused
            return
        if accepted is not None:
            yield accepted
        yield Sent(print_draft(present()), "tsx")

    failures = []
    for sent in drafts():
        try:
            return Sent(apply_edits(sent.draft, edits, MAX_BYTES), "tsx", sent.node)
        except Unresolvable as error:
            failures.append(str(error))
    raise StorydError("edit-failed", failures[0] + (" It was tried on the draft that was refused." if refused else ""))


def patch_spec(given: PatchInput, ctx: Context) -> Outcome:
    name, attempt = files.parse_name(given.mockup), _Attempt()
    try:
        patch = _given(given.patch, ctx)
    except SourceError as error:
        raise StorydError("patch-failed", f"The patch cannot be read. {error.message}") from None
    if patch.duplicates:
        duplicate = patch.duplicates[0]
        raise StorydError("patch-failed", f"Operation {duplicate.path[0]} cannot be read. {duplicate.message}")
    operations = patch.value if isinstance(patch.value, list) else [patch.value]

    refused = ctx.service(MockupService).sent.refused(name, "json") if given.refused else None
    if given.refused and refused is None:
        remedy = f"A draft in TSX is mended with `edits` in {tool_name(ctx, 'write-spec')}."
        raise StorydError("patch-failed", f"{name} has no refused `spec`. {remedy}")

    def draft(snapshot: Snapshot, old: bytes | None) -> Document:
        present = Document(plain(refused.draft)) if refused else files.present_document(snapshot, name, old)
        try:
            # Rewriting a file with a repeated key would drop one of its values unseen, so those stay errors.
            patched = Document(apply_patch(present.value, operations), present.duplicates)
        except Unresolvable as error:
            raise StorydError("patch-failed", str(error)) from None
        return _remembered(patched, attempt) if given.refused else patched

    digest = given.digest or (refused.digest if refused else None)
    return _write(name, draft, Cause.WRITE if refused else Cause.PATCH, digest, ctx, attempt)


def restore(given: RestoreInput, ctx: Context) -> Outcome:
    name = files.parse_name(given.mockup)
    content = ctx.service(MockupService).history(name, ctx.client.caller).numbered(given.version)
    return _write(name, lambda snapshot, old: files.parse_bytes(content), Cause.RESTORE, given.digest, ctx, _Attempt())
