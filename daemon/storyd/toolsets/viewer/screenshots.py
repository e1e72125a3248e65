"""What the screenshots of stories and of mockups share."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import evolve, frozen

from storyd.analysis.diff.model import LEAST_SIZE, MOST_SIZE, Variant
from storyd.analysis.markdown import closed_fences
from storyd.services.diff.service import DiffService
from storyd.services.stories.service import StoriesService
from storyd.toolsets.declare import Context, Outcome
from storyd_shared import filepath
from storyd_shared.errors import StorydError
from storyd_shared.output import write_output

if TYPE_CHECKING:
    from storyd.services.diff.takes import Order, Take

SIZE_LIMITS = {"minimum": LEAST_SIZE, "maximum": MOST_SIZE}
GLOBALS_HELP = "Storybook globals, such as a theme."
HEIGHT_HELP = "The window's. A taller page is shown whole."
_MOST_AT_ONCE = 50
_MOST_FOR_A_MODEL = 10


@frozen
class Shot:
    """A take, and what its tool says of it: a name, more of the JSON, and lines on what went wrong."""

    take: "Take"
    what: str
    data: dict[str, Any]
    problems: list[str]
    ok: bool = True


def listed_names(given: str | list[str]) -> list[str]:
    """The command line joins bare words with a space."""
    return list(dict.fromkeys(given.split() or [given] if isinstance(given, str) else given))


def checked_widths(given: int | list[int] | None) -> tuple[int, ...]:
    widths = tuple(dict.fromkeys([given] if isinstance(given, int) else given or ()))
    if not all(LEAST_SIZE <= width <= MOST_SIZE for width in widths):
        raise StorydError("input-invalid", f"A width must be from {LEAST_SIZE} to {MOST_SIZE} pixels.")
    return widths


def take_shots(
    ctx: Context, orders: list["Order"], width: int | list[int] | None, height: int, chosen: dict[str, Any]
) -> list["Take"]:
    """Draws each order at each width. A single one that cannot be drawn is an error."""
    wanted = [
        (order, Variant(size, height, order.usual.globals | chosen))
        for order in orders
        for size in checked_widths(width) or [order.usual.width]
    ]
    most = _MOST_FOR_A_MODEL if ctx.consumer == "mcp" else _MOST_AT_ONCE
    if not 1 <= len(wanted) <= most:
        raise StorydError("input-invalid", f"Ask for 1 to {most} screenshots at once, not {len(wanted)}.")
    takes = ctx.service(DiffService).screenshots(ctx.service(StoriesService), wanted, ctx.client.caller)
    if len(takes) == 1 and takes[0].fatal:
        raise StorydError("draw-failed", " ".join([f"Storybook could not draw it: {takes[0].fatal}", *takes[0].notes]))
    return takes


def _outcome(ctx: Context, shot: Shot, output: str | None) -> Outcome:
    take, picture = shot.take, shot.take.picture
    if picture is None:
        error = {"code": "draw-failed", "message": take.fatal}
        return Outcome(False, shot.data | {"error": error}, closed_fences(f"{shot.what} failed: {take.fatal}"))
    png = Path(picture.path).read_bytes()
    data = shot.data | {"width": picture.width, "height": picture.height, "consoleErrors": list(take.errors)}
    lines = [f"{shot.what}, {picture.width} by {picture.height} pixels."]
    if ctx.consumer != "mcp":
        if output:
            write_output(output, png)
        data["path"] = output or picture.path
        lines.append(f"Saved as {data['path']}")
    data["notes"] = list(take.notes)
    lines += map(closed_fences, [*take.notes, *shot.problems])
    lines.append("Console errors:" if take.errors else "No console errors.")
    lines += ["- " + "\n  ".join(error.splitlines()) for error in take.errors]
    return Outcome(shot.ok, data, "\n".join(lines), images=(png,))


def _file_name(take: "Take") -> str:
    return re.sub(r"[:/]", "-", f"{take.subject.id.removeprefix('mockup:')}-{take.variant.width}.png")


def shots_outcome(ctx: Context, shots: list[Shot]) -> Outcome:
    """For several, `-o` names a folder."""
    output, telemetry = ctx.client.output, {"consoleErrorCount": sum(len(shot.take.errors) for shot in shots)}
    if len(shots) == 1:
        return evolve(_outcome(ctx, shots[0], output), telemetry=telemetry)
    parts = [_outcome(ctx, shot, output and filepath.join(output, _file_name(shot.take))) for shot in shots]
    ok, images = all(part.ok for part in parts), tuple(image for part in parts for image in part.images)
    data = {"ok": ok, "screenshots": [part.data for part in parts]}
    return Outcome(ok, data, "\n\n".join(part.markdown for part in parts), telemetry, images)
