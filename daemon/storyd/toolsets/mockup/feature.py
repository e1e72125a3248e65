"""Registers the mockup service, its tools and `storyd schema`."""

from typing import Any

from attrs import evolve

from storyd.services.mockup.schema import spec_schema
from storyd.services.mockup.service import MockupService, require_react
from storyd.toolsets.declare import Command, Context, NoInput, Outcome, Printed, Tool, Toolset
from storyd.toolsets.mockup import catalog, notes, reading, writing
from storyd.toolsets.registry import Registry
from storyd.toolsets.viewer.screenshots import MOCKUP_SCREENSHOT

_VERDICT = (
    "It is saved only if it has no errors; otherwise `ok` is false, nothing changes, and `errors` lists every problem "
    "with a JSON pointer and, where there is one, a suggestion."
)

_MOCKUP = Toolset(
    "mockup",
    "Screens drafted as JSON from the project's own components.",
    (
        Tool(
            "list",
            "List mockups",
            "Lists the mockups, with their pages, problems and number of open notes.",
            "read",
            NoInput,
            reading.list_mockups,
        ),
        Tool(
            "blocks",
            "Learn the format and the blocks",
            "Start here to draft a screen. With no input, gives the spec format in brief and every block that a page "
            "can use. With `types` or `query`, gives those blocks' options, slots and stories.",
            "read",
            catalog.BlocksInput,
            catalog.blocks,
            positional="query",
        ),
        Tool(
            "read-spec",
            "Read a spec, or a part of it",
            "Gives a spec as it is on disk, or the part at a pointer or node id, with its digest and problems.",
            "read",
            reading.ReadInput,
            reading.read_spec,
            positional="mockup",
        ),
        Tool(
            "write-spec",
            "Create or replace a mockup",
            "Checks a whole spec against the project's real components. The blocks tool gives the format. " + _VERDICT,
            "builder",
            writing.WriteInput,
            writing.write_spec,
            positional="mockup",
        ),
        Tool(
            "patch-spec",
            "Change a part of a mockup",
            "Applies a JSON Patch to the spec as it is on disk: every operation or none. The result is checked. "
            + _VERDICT,
            "builder",
            writing.PatchInput,
            writing.patch_spec,
            positional="mockup",
        ),
        Tool(
            "history",
            "List a mockup's versions",
            "Lists the last 50 versions of a spec, newest first, with those that people edited by hand.",
            "read",
            reading.MockupInput,
            reading.history,
            positional="mockup",
        ),
        Tool(
            "restore",
            "Bring back a version",
            "Writes an earlier version of a spec as its newest. It is checked against today's components. " + _VERDICT,
            "builder",
            writing.RestoreInput,
            writing.restore,
            positional="mockup",
        ),
        Tool(
            "export",
            "Export a page as TSX",
            "Gives one page as the code of a React component or a story, with its imports. It writes no file.",
            "read",
            reading.ExportInput,
            reading.export,
            positional="mockup",
        ),
        MOCKUP_SCREENSHOT,
        Tool(
            "annotations",
            "Read the notes on a mockup",
            "Gives the notes that people left on a mockup, each with the node that it is about and that node's "
            "present JSON pointer, or `orphaned` if the node is gone. It can wait for a new note.",
            "read",
            notes.AnnotationsInput,
            notes.annotations,
            positional="mockup",
        ),
        Tool(
            "reply",
            "Reply to a note",
            "Adds a reply to a note and leaves it open, as to ask what was meant.",
            "builder",
            notes.ReplyInput,
            notes.reply,
            positional="mockup",
        ),
        Tool(
            "resolve-annotation",
            "Resolve a note",
            "Marks a note as resolved once you have acted on it, with an optional reply. The spec is not touched.",
            "builder",
            notes.ResolveInput,
            notes.resolve_annotation,
            positional="mockup",
        ),
    ),
    mcp_separator="_",
    is_structured=True,
)


def _for_react(tool: Tool) -> Tool:
    def handler(given: Any, ctx: Context) -> Outcome:
        ctx.read(require_react)
        return tool.handler(given, ctx)

    return evolve(tool, handler=handler)


MOCKUP = evolve(_MOCKUP, tools=tuple(map(_for_react, _MOCKUP.tools)))


def _schema(_: NoInput, ctx: Context) -> Printed:
    return Printed(ctx.read(spec_schema))


def register_mockups(registry: Registry) -> None:
    if registry.wants("mockup"):
        registry.register_service(MockupService)
        registry.register_toolset(MOCKUP)
        description = "Prints the JSON Schema of spec.json for this project's components."
        registry.register_command(Command("schema", description, NoInput, _schema))
