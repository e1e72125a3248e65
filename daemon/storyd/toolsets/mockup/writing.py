"""The tools that change a spec."""

import os
from typing import Any

from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.schema import param
from storyd.analysis.spec.document import MAX_BYTES, Document, plain, too_large
from storyd.analysis.spec.issues import Issue
from storyd.analysis.spec.patch import Unresolvable, apply_patch
from storyd.analysis.wording import counted
from storyd.services.mockup import files
from storyd.services.mockup.service import MockupService
from storyd.services.mockup.versions import Cause
from storyd.services.mockup.writes import Draft
from storyd.toolsets.declare import JSON_TEXT, Context, Outcome
from storyd.toolsets.mockup.answers import MOCKUP, by_severity, issue_counts, issue_lines
from storyd.toolsets.viewer.links import link_to
from storyd.workspace.settings import settings
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath
from storyd_shared.errors import StorydError

_DIGEST = "The last digest you got, to refuse a stale write."


@frozen
class WriteInput:
    mockup: str = param('Its name, such as "account-settings".')
    spec: dict[str, Any] | str = param("{version: 1, pages: [{id, title, tree: [nodes]}]}", **JSON_TEXT)
    digest: str | None = param(_DIGEST, default=None)


@frozen
class PatchInput:
    mockup: str = param(MOCKUP)
    patch: list[dict[str, Any]] | str = param(
        "RFC 6902: [{op, path, value}]. A path may start at a node: #id/options/size.", **JSON_TEXT
    )
    digest: str | None = param(_DIGEST, default=None)


@frozen
class RestoreInput:
    mockup: str = param(MOCKUP)
    version: int = param("A number from the history.", minimum=1)
    digest: str | None = param(_DIGEST, default=None)


def _given(value: Any, ctx: Context) -> Document:
    """Reads JSON that is given as a value, as text or, on the command line, as @FILE. Raises a SourceError."""
    if not isinstance(value, str):
        return Document(plain(value))
    if ctx.consumer != "cli" or not value.startswith("@"):
        return files.parse_bytes(value.encode(errors="surrogatepass"))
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
    return files.parse_bytes(content)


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


def _write(name: str, draft: Draft, cause: Cause, digest: str | None, ctx: Context) -> Outcome:
    written = ctx.service(MockupService).write(name, draft, ctx.client.caller, cause=cause, digest=digest)
    issues = [*written.issues, *(_lint_issues(name, ctx) if written.ok and cause is Cause.WRITE else ())]
    data: dict[str, Any] = {"ok": written.ok, **by_severity(issues), "digest": written.digest}
    if written.ok:
        lines = [f"Saved {name} (digest {written.digest})."]
    else:
        lines = [f"{name} was not changed: {counted(len(data['errors']), 'error')}."]
    if written.ok and cause is Cause.WRITE and (url := link_to(ctx, f"/mockup/{name}")):
        data["url"] = url
        lines.append(f"See it at {url}")
    # The issues come last, where the size limit cuts.
    if issues:
        lines += ["", *issue_lines(data)]
    return Outcome(written.ok, data, "\n".join(lines), issue_counts(data))


def write_spec(given: WriteInput, ctx: Context) -> Outcome:
    name = files.parse_name(given.mockup)
    return _write(name, lambda snapshot, old: _given(given.spec, ctx), Cause.WRITE, given.digest, ctx)


def patch_spec(given: PatchInput, ctx: Context) -> Outcome:
    name = files.parse_name(given.mockup)
    try:
        patch = _given(given.patch, ctx)
    except SourceError as error:
        raise StorydError("patch-failed", f"The patch cannot be read. {error.message}") from None
    if patch.duplicates:
        duplicate = patch.duplicates[0]
        raise StorydError("patch-failed", f"Operation {duplicate.path[0]} cannot be read. {duplicate.message}")
    operations = patch.value if isinstance(patch.value, list) else [patch.value]

    def draft(snapshot: Snapshot, old: bytes | None) -> Document:
        present = files.present_document(snapshot, name, old)
        try:
            # Rewriting a file with a repeated key would drop one of its values unseen, so those stay errors.
            return Document(apply_patch(present.value, operations), present.duplicates)
        except Unresolvable as error:
            raise StorydError("patch-failed", str(error)) from None

    return _write(name, draft, Cause.PATCH, given.digest, ctx)


def restore(given: RestoreInput, ctx: Context) -> Outcome:
    name = files.parse_name(given.mockup)
    content = ctx.service(MockupService).history(name, ctx.client.caller).numbered(given.version)
    return _write(name, lambda snapshot, old: files.parse_bytes(content), Cause.RESTORE, given.digest, ctx)
