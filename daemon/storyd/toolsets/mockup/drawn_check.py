"""`storyd check --draw`: opens each page of each mockup."""

from storyd.analysis.diagnostics import Diagnostic
from storyd.analysis.json_text import Locator
from storyd.services.diff.service import DiffService
from storyd.services.diff.subjects import page_order
from storyd.services.mockup import files
from storyd.services.mockup.drawing import Failure, failure_issues, saved_drawing
from storyd.services.mockup.service import MockupService
from storyd.services.stories.service import StoriesService
from storyd.toolsets.declare import Context


def drawing_diagnostics(ctx: Context) -> list[Diagnostic]:
    """Gives an error for whatever fails. A spec that cannot be drawn at all has its errors already."""
    if "mockup" not in ctx.host.registry(ctx.client.caller).toolsets:
        return []
    return [
        item for name in ctx.read(files.mockup_names) if files.is_valid_name(name) for item in _of_mockup(ctx, name)
    ]


def _of_mockup(ctx: Context, name: str) -> list[Diagnostic]:
    drawing, caller = ctx.read(lambda snapshot: saved_drawing(snapshot, name)), ctx.client.caller
    if not drawing.pages:
        return []
    pages = drawing.pages
    orders = ctx.read(lambda snapshot: [page_order(snapshot, name, drawing, page) for page in pages])
    ctx.service(MockupService).before_drawing(name, caller)
    wanted = [(order, order.usual) for order in orders]
    failures: dict[Failure, None] = {}
    for page, take in zip(
        pages, ctx.service(DiffService).screenshots(ctx.service(StoriesService), wanted, caller), strict=True
    ):
        failures |= dict.fromkeys([Failure(page["path"], take.fatal)] if take.fatal else take.failures)
    path, locator = (
        ctx.read(lambda snapshot: files.file_path(snapshot, name)),
        Locator(drawing.content.decode("utf-8-sig")),
    )
    return [issue.diagnostic(path, locator) for issue in failure_issues(list(failures), "error")]
