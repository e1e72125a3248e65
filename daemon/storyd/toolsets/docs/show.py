"""`docs show` and `docs show-story`."""

from functools import partial

from attrs import Factory, evolve, frozen

from storyd.analysis.components.documents import ComponentDocs, DocsEntry, DocsPage
from storyd.analysis.components.model import Framework
from storyd.analysis.components.shortening import group_name, is_named
from storyd.analysis.components.to_json import JsonObject, to_json
from storyd.analysis.index.ids import component_id
from storyd.analysis.schema import param
from storyd.analysis.suggest import closest, did_you_mean
from storyd.analysis.summary import one_line
from storyd.services.docs.declaration import component_of
from storyd.services.docs.documents import find_component, stories_docs
from storyd.services.docs.framework import project_framework
from storyd.services.docs.service import DocsService
from storyd.services.docs.sources import LOCAL, LocalSource, Source
from storyd.services.index.service import is_cached
from storyd.toolsets.code.api import with_story_notes
from storyd.toolsets.code.in_docs import usage_section
from storyd.toolsets.declare import Context, Outcome, Tool
from storyd.toolsets.docs import markdown
from storyd.toolsets.docs.listing import STORYBOOK_ID
from storyd.toolsets.docs.lookup import Lookup, tool_name
from storyd.toolsets.reports import estimate_tokens
from storyd.workspace.compiler.setup import load_standard_library
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.errors import StorydError


@frozen
class ShowInput:
    id: str = param('An id such as "actions-button", or a name such as "Button".')
    props: list[str] = param('Props or folded groups to spell out. "on*" is a pattern.', default=Factory(list))
    storybook_id: str | None = param(STORYBOOK_ID, default=None)


@frozen
class ShowStoryInput:
    story_id: str | None = param('Such as "actions-button--primary".', default=None)
    component_id: str | None = param("With storyName, in place of storyId.", default=None)
    story_name: str | None = param("The story's display name.", default=None)
    storybook_id: str | None = param(STORYBOOK_ID, default=None)


@frozen(eq=False)
class _Shown:
    entry: DocsEntry
    markdown: str
    usage: JsonObject


def _sized(ok: bool, data: JsonObject, text: str, telemetry: JsonObject) -> Outcome:
    return Outcome(ok, data, text, telemetry | {"resultTokenCount": estimate_tokens(text)})


def _miss(lookup: Lookup, wanted: str, headline: str, data: JsonObject, telemetry: JsonObject) -> Outcome:
    suggestions = lookup.suggestions(wanted)
    if lookup.ambiguous:
        headline = f'The name "{wanted}" fits several entries. Ask for one by its id.'
    gap_fields, gap_lines = lookup.gaps()
    near = ["", "Closest matches:", *(f"- {item.name}: {lookup.show_call(item)}" for item in suggestions)]
    hint = f"Find entries with {tool_name(lookup.ctx, 'search')} or {tool_name(lookup.ctx, 'list')}."
    text = "\n".join([headline, *(near if suggestions else []), *gap_lines, "", hint])
    return _sized(False, data | {"suggestions": list(map(to_json, suggestions))} | gap_fields, text, telemetry)


def _icon_or_miss(lookup: Lookup, id: str) -> Outcome:
    from storyd.toolsets.docs.icons import show_icon

    if not lookup.ambiguous and lookup.has_local and (icon := show_icon(lookup.snapshot, id)):
        entry, text = icon
        return _sized(True, {"id": id, "entry": entry}, text, {"found": True, "componentId": id})
    headline = f'Component or Docs Entry not found: "{id}".'
    return _miss(lookup, id, headline, {"id": id}, {"found": False, "componentId": id})


def _kind(entry: DocsEntry) -> str:
    return "doc" if isinstance(entry, DocsPage) else "component"


def _entry_json(entry: DocsEntry) -> JsonObject:
    return {"kind": _kind(entry), _kind(entry): to_json(entry)}


def _unknown_props_notes(docs: ComponentDocs, wanted: list[str]) -> str:
    components = [item.component for item in (docs, *docs.subcomponents.values()) if item.component]
    props = [prop for component in components for prop in component.props.values()]
    unknown = [name for name in wanted if not any(is_named(prop, name) for prop in props)]
    known = dict.fromkeys(filter(None, (name for prop in props for name in (prop.name, group_name(prop)))))
    notes = (f'No prop or group "{name}" is known.{did_you_mean(closest(name, known))}' for name in unknown)
    return "".join(f"> **Note:** {one_line(note)}\n\n" for note in notes)


def _entry_markdown(entry: DocsEntry, opened: list[str], uses: str, story_tool: str) -> str:
    if isinstance(entry, DocsPage):
        return markdown.page_markdown(entry)
    notes = _unknown_props_notes(entry, opened) if opened else ""
    return notes + markdown.component_markdown(entry, story_tool, opened, uses)


def _prop_names(given: ShowInput) -> list[str]:
    """Gives the names in `props`, each of whose items may list several with commas."""
    return [name.strip() for names in given.props for name in names.split(",") if name.strip()]


def _read_while_compiler_starts(snapshot: Snapshot, id: str) -> None:
    """Reads the index and a component's examples and uses, which need no compiler, while a new one gets ready."""
    compiler = snapshot.workspace.compiler
    if compiler.is_running:
        return
    # With nothing in the cache, a React component is sure to need the compiler.
    if not compiler.has_run and not is_cached(snapshot) and project_framework(snapshot).known is Framework.REACT:
        with snapshot.meanwhile(load_standard_library):
            find_component(snapshot, id)
    entry = find_component(snapshot, id)
    if entry is not None and (target := entry.target) is not None:
        with snapshot.meanwhile(lambda other: component_of(other, target)):
            stories_docs(snapshot, entry.id)
            usage_section(snapshot, entry.id)


@query
def _shown_locally(snapshot: Snapshot, id: str, opened: tuple[str, ...], story_tool: str) -> _Shown | None:
    _read_while_compiler_starts(snapshot, id)
    entry = LocalSource(snapshot).entry(id)
    if entry is None:
        return None
    if isinstance(entry, ComponentDocs):
        entry = with_story_notes(snapshot, entry)
        if opened:
            from storyd.services.docs.opening import with_opened_props

            entry = with_opened_props(snapshot, entry, opened)
    usage, section = usage_section(snapshot, entry.id)
    return _Shown(entry, _entry_markdown(entry, list(opened), section, story_tool), usage)


def _show(given: ShowInput, ctx: Context) -> Outcome:
    opened, story_tool = _prop_names(given), tool_name(ctx, "show-story")

    def show_from(snapshot: Snapshot, source: Source, id: str) -> _Shown | None:
        if source.id == LOCAL:
            return _shown_locally(snapshot, id, tuple(opened), story_tool)
        entry = source.entry(id)
        return None if entry is None else _Shown(entry, _entry_markdown(entry, opened, "", story_tool), {})

    def read(snapshot: Snapshot) -> Outcome:
        lookup = Lookup.begin(snapshot, ctx, given.storybook_id)
        found = lookup.find(given.id, partial(show_from, snapshot))
        if found is None:
            return _icon_or_miss(lookup, given.id)
        source, shown = found
        if source.id == LOCAL and isinstance(shown.entry, ComponentDocs):
            ctx.service(DocsService).ahead.note_shown(shown.entry.id, ctx.client.caller)
        fields, preface = lookup.provenance(source)
        data: JsonObject = {"id": given.id, **fields, **shown.usage}
        # Only the SDK gets both forms, and the JSON of a library's compound can run to many megabytes.
        if ctx.format == "json" or ctx.consumer == "sdk":
            data["entry"] = _entry_json(shown.entry)
        return _sized(True, data, preface + shown.markdown, {"found": True, "componentId": shown.entry.id})

    return ctx.read(read)


def _show_story(given: ShowStoryInput, ctx: Context) -> Outcome:
    if given.story_id is not None:
        owner, key, wanted = component_id(given.story_id), "id", given.story_id
    elif given.component_id is not None and given.story_name is not None:
        owner, key, wanted = given.component_id, "name", given.story_name
    else:
        raise StorydError("input-invalid", "Give either storyId, or both componentId and storyName.")
    asked = {"storyId": given.story_id, "componentId": given.component_id, "storyName": given.story_name}
    request: JsonObject = {name: value for name, value in asked.items() if value is not None}
    telemetry: JsonObject = {"found": False, "storyId": given.story_id, "lookup": "storyId" if key == "id" else "name"}

    def read(snapshot: Snapshot) -> Outcome:
        lookup = Lookup.begin(snapshot, ctx, given.storybook_id)
        found = lookup.find(owner, lambda source, id: source.stories(id))
        if found is None:
            headline = f'Story not found: "{wanted}".' if key == "id" else f'Component not found: "{owner}".'
            return _miss(lookup, owner, headline, request, telemetry)
        source, component = found
        fields, preface = lookup.provenance(source)
        stories = component.stories or ()
        story = next((item for item in stories if getattr(item, key) == wanted), None)
        if story is None:
            available = ", ".join(map(markdown.story_label, stories)) or "none"
            text = f'Story not found: "{wanted}" for component "{component.id}". Available stories: {available}'
            return _sized(False, request | fields | {"entry": _entry_json(component)}, text, telemetry)
        imports = component.imports if story.imports is None else story.imports
        data = request | fields | {"entry": _entry_json(evolve(component, stories=(story,), imports=imports))}
        text = preface + markdown.story_markdown(component, story)
        return _sized(True, data, text, telemetry | {"found": True, "storyId": story.id})

    return ctx.read(read)


SHOW = Tool(
    "show",
    "Show a component or page",
    "Gives a component's exact props, import and examples; or an icon or docs page. Read it before you use one.",
    "read",
    ShowInput,
    _show,
    positional="id",
    narrowing="Name fewer `props`, or ask for a part by its name.",
)
SHOW_STORY = Tool(
    "show-story",
    "Show one story's code",
    "Gives the code of one story, with its imports.",
    "read",
    ShowStoryInput,
    _show_story,
    positional="storyId",
)
