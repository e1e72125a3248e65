"""Registers the mockup service, its tools, `storyd schema` and `storyd share`."""

from typing import Any

from attrs import evolve

from storyd.services.mockup.schema import spec_schema
from storyd.services.mockup.service import MockupService, require_react
from storyd.toolsets.declare import Command, Context, NoInput, Outcome, Printed, Tool, Toolset
from storyd.toolsets.mockup import catalog, exporting, notes, reading, writing
from storyd.toolsets.mockup.screenshot import MOCKUP_SCREENSHOT
from storyd.toolsets.mockup.sharing import SHARE
from storyd.toolsets.registry import Registry

_VERDICT = "If `ok` is false, nothing is saved and `errors` says what to fix."


_MOCKUP = Toolset(
    "mockup",
    "Screens drafted in TSX from the project's own components.",
    (
        Tool(
            "list",
            "List mockups",
            "Lists the mockups, with their pages, problems and open notes.",
            "read",
            NoInput,
            reading.list_mockups,
        ),
        Tool(
            "blocks",
            "List blocks",
            "Start here to draft a screen. With no input, gives how to write one in TSX, and every block. "
            "With `types` or `query`, gives those blocks' options.",
            "read",
            catalog.BlocksInput,
            catalog.blocks,
            positional="query",
            narrowing="Ask for fewer `types`.",
        ),
        Tool(
            "read-spec",
            "Read a spec",
            "Gives a mockup as TSX or JSON, or a part of it, with its digest and problems.",
            "read",
            reading.ReadInput,
            reading.read_spec,
            positional="mockup",
            narrowing="Read one part with `node` or `pointer`.",
            uncuttable=("value", "tsx", "text", "lastGood"),
        ),
        Tool(
            "write-spec",
            "Write a spec",
            "Creates or changes a mockup from React code, checked against the real components. " + _VERDICT,
            "builder",
            writing.WriteInput,
            writing.write_spec,
            positional="mockup",
        ),
        Tool(
            "patch-spec",
            "Patch a spec",
            "Changes a part of a mockup, and checks the result. " + _VERDICT,
            "builder",
            writing.PatchInput,
            writing.patch_spec,
            positional="mockup",
        ),
        Tool(
            "history",
            "List versions",
            "Lists a mockup's versions, or what people changed by hand.",
            "read",
            reading.HistoryInput,
            reading.history,
            positional="mockup",
        ),
        Tool(
            "restore",
            "Restore a version",
            "Makes a mockup's earlier version its newest, if that still has no errors.",
            "builder",
            writing.RestoreInput,
            writing.restore,
            positional="mockup",
        ),
        Tool(
            "export",
            "Export a page as TSX",
            "Gives a mockup's page as React code, with imports. It writes no file.",
            "read",
            exporting.ExportInput,
            exporting.export,
            positional="mockup",
            narrowing="On the command line, `-o FILE` writes all of it.",
            uncuttable=("code",),
            prints_source=True,
        ),
        MOCKUP_SCREENSHOT,
        Tool(
            "annotations",
            "Read notes",
            "Gives people's notes on a mockup, each with its node and JSON pointer, or `orphaned` if that is gone.",
            "read",
            notes.AnnotationsInput,
            notes.annotations,
            positional="mockup",
            narrowing="Narrow it with `status`, `page` or `offset`.",
        ),
        Tool(
            "reply",
            "Reply to a note",
            "Replies to a note on a mockup, and leaves it open.",
            "builder",
            notes.ReplyInput,
            notes.reply,
            positional="mockup",
        ),
        Tool(
            "resolve-annotation",
            "Resolve a note",
            "Closes a note on a mockup, once you have acted on it.",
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
        registry.register_command(SHARE)
