"""Links to the viewer, and `storyd open`."""

from attrs import frozen

from storyd.analysis.schema import param
from storyd.toolsets.declare import Command, Context, Printed
from storyd_shared.errors import StorydError


@frozen
class OpenInput:
    mockup: str | None = param("A mockup's name. Without it, the list of mockups.", default=None)
    review: bool = param("Opens the review.", default=False)
    audit: bool = param("Opens the audit of the code.", default=False)


def link_to(ctx: Context, path: str) -> str | None:
    """Gives a link into the viewer. None under --no-attach, and for an untrusted caller, as it runs project code."""
    return ctx.host.web.link(path) if ctx.host.web and ctx.client.caller.trusted else None


def _open(given: OpenInput, ctx: Context) -> Printed:
    from storyd.services.mockup import files

    if [given.review, given.audit, given.mockup is not None].count(True) > 1:
        raise StorydError("usage", "Give only one of a mockup, --review and --audit.")
    toolset, path = "mockup", "/mockup"
    if given.review:
        toolset, path = "review", "/review"
    elif given.audit:
        toolset, path = "code", "/audit"
    registry = ctx.host.registry(ctx.client.caller)
    if toolset not in registry.toolsets:
        raise StorydError("tool-unknown", f'The toolset "{toolset}" is not available. {registry.absent[toolset]}')
    if given.mockup is not None:
        name = files.parse_name(given.mockup)
        ctx.read(lambda snapshot: files.existing_spec(snapshot, name))
        path += f"/{name}"
    url = link_to(ctx, path)
    if url is None:
        raise StorydError("workspace-untrusted", "The viewer runs the project's code, which is not trusted.")
    return Printed({"url": url}, url)


OPEN = Command("open", "Prints the viewer's address.", OpenInput, _open, positional="mockup")
