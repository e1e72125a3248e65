"""`storyd share`."""

from functools import partial

from attrs import Factory, frozen

from storyd.analysis.schema import as_json, param
from storyd.analysis.wording import counted
from storyd.services.mockup import files
from storyd.services.mockup.drawing import saved_drawing
from storyd.services.mockup.service import MockupService, require_react
from storyd.toolsets.declare import Command, Context, Printed
from storyd_shared import filepath
from storyd_shared.errors import StorydError

_USAGE = "Give a mockup and a folder, as in `storyd share NAME -o DIR`, or else `storyd share --notes FILE`."


@frozen
class ShareInput:
    mockup: str | None = param("The mockup's name. With --notes, needed only if it was renamed.", default=None)
    with_notes: bool = param("Lets visitors read the mockup's open notes.", default=False)
    env: list[str] = param("Environment variables that the built code may hold.", default=Factory(list))
    notes: str | None = param("A visitor's file of notes, to merge.", default=None)


def _share(given: ShareInput, ctx: Context) -> Printed:
    ctx.read(require_react)
    if given.notes is not None and not (ctx.client.output or given.with_notes or given.env):
        return _merge(filepath.join(ctx.client.cwd or ctx.host.workspace.root, given.notes), given.mockup, ctx)
    if given.notes is not None or given.mockup is None or ctx.client.output is None:
        raise StorydError("usage", _USAGE)
    return _write(files.parse_name(given.mockup), given, ctx.client.output, ctx)


def _write(name: str, given: ShareInput, folder: str, ctx: Context) -> Printed:
    from storyd.services.mockup.checking import saved_report
    from storyd.services.share.copy import PAGE, Sharing, check_folder, make_copy, write_copy

    assert ctx.host.web is not None, "every adapter gives one"
    service, caller = ctx.service(MockupService), ctx.client.caller
    check_folder(folder)
    drawing = ctx.read(lambda snapshot: saved_drawing(snapshot, name))
    errors = [
        item for item in ctx.read(lambda snapshot: saved_report(snapshot, name)).diagnostics if item.severity == "error"
    ]
    if errors or not drawing.pages:
        reason = f"It has {counted(len(errors), 'error')}, which `storyd check` lists." if errors else "It has no page."
        raise StorydError("spec-unreadable", f"{name} cannot be shared. {reason}")
    # Notes will point into this version, so the history must have it.
    service.history(name, caller)
    notes = ctx.read(lambda snapshot: service.annotations(snapshot, name)) if given.with_notes else []
    notes = [note for note in notes if note["status"] == "open" and "orphaned" not in note]
    make_page = partial(ctx.host.web.static_page, "shared", drawing.title or name)
    copy = make_copy(ctx.host.workspace, Sharing(name, drawing, notes, tuple(given.env)), make_page, caller)
    write_copy(copy, folder)
    size = sum(map(len, copy.files.values()))
    held = counted(len(drawing.pages), "page") + (f" and {counted(len(notes), 'note')}" if given.with_notes else "")
    lines = [
        f"Wrote {name}, with {held}, to {folder} ({counted(len(copy.files), 'file')}, {size / 1e6:.1f} MB).",
        "Put that folder on any static host. To take in a visitor's notes: storyd share --notes FILE",
    ]
    warnings = tuple(f"The value of {secret} was in the built code, and was taken out." for secret in copy.secrets)
    data = {"mockup": name, "page": f"{folder}/{PAGE}", "files": len(copy.files), "bytes": size, "notes": len(notes)}
    return Printed(data | {"removedSecrets": copy.secrets}, "\n".join(lines), warnings=warnings, wrote_output=True)


def _merge(path: str, chosen: str | None, ctx: Context) -> Printed:
    from storyd.services.share.visitors import merge_notes, read_visitor_notes

    given = read_visitor_notes(path)
    name = files.parse_name(chosen or given.mockup)
    if name != given.mockup and given.mockup in ctx.read(files.mockup_names):
        raise StorydError("input-invalid", f"These notes were left on {given.mockup}, and not on {name}.")
    ctx.client.before_effect()
    merged = merge_notes(ctx.host.workspace, name, given, ctx.client.caller)
    lines = [
        f"Added {counted(len(merged.notes), 'note')} and {counted(len(merged.replies), 'reply', 'replies')} to {name}."
    ]
    if merged.repeated:
        lines.append(f"Passed over {len(merged.repeated)} that had been merged before.")
    if merged.unplaced:
        lines.append(f"{counted(len(merged.unplaced), 'note')} went to a page, since the pinned node is gone.")
    if merged.unanswered:
        lines.append(f"Left out {counted(len(merged.unanswered), 'reply', 'replies')} to notes that are gone.")
    lines.append(f"To read them: storyd mockup annotations {name}")
    return Printed({"mockup": name} | as_json(merged), "\n".join(lines))


SHARE = Command(
    "share",
    "Writes a mockup as static files into the folder that -o names. With --notes, merges a visitor's notes.",
    ShareInput,
    _share,
    positional="mockup",
)
