"""The docs tools."""

from typing import Any

from attrs import frozen

from storyd.analysis.index.ids import component_id
from storyd.analysis.schema import param
from storyd.services.docs.fetch import SourceUnavailable
from storyd.services.docs.manifest import Manifest
from storyd.services.docs.sources import LOCAL
from storyd.toolsets.declare import Context, Outcome, Tool, Toolset
from storyd.toolsets.docs import markdown
from storyd.toolsets.docs.listing import STORYBOOK_ID, ListInput, list_docs
from storyd.toolsets.docs.lookup import Lookup, tool_name
from storyd.toolsets.reports import estimate_tokens
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError


@frozen
class ShowInput:
    id: str = param('An id such as "actions-button", or a name such as "Button".')
    storybook_id: str | None = param(STORYBOOK_ID, default=None)


@frozen
class ShowStoryInput:
    story_id: str | None = param('Such as "actions-button--primary".', default=None)
    component_id: str | None = param("With storyName, in place of storyId.", default=None)
    story_name: str | None = param("The story's display name.", default=None)
    storybook_id: str | None = param(STORYBOOK_ID, default=None)


@frozen
class SearchInput:
    query: str = param('What you need, such as "date picker".', minLength=1)
    limit: int = param("The most results.", default=10, minimum=1)
    storybook_id: str | None = param(STORYBOOK_ID, default=None)


def _sized(ok: bool, data: dict[str, Any], text: str, telemetry: dict[str, Any]) -> Outcome:
    return Outcome(ok, data, text, telemetry | {"resultTokenCount": estimate_tokens(text)})


def _miss(lookup: Lookup, wanted: str, headline: str, data: dict[str, Any], telemetry: dict[str, Any]) -> Outcome:
    suggestions = lookup.suggestions(wanted)
    if lookup.ambiguous:
        headline = f'The name "{wanted}" fits several entries. Ask for one by its id.'
    gap_fields, gap_lines = lookup.gaps()
    near = ["", "Closest matches:", *(f"- {item['name']}: {lookup.show_call(item)}" for item in suggestions)]
    hint = f"Find entries with {tool_name(lookup.ctx, 'search')} or {tool_name(lookup.ctx, 'list')}."
    text = "\n".join([headline, *(near if suggestions else []), *gap_lines, "", hint])
    return _sized(False, data | {"suggestions": suggestions} | gap_fields, text, telemetry)


def _formatted(source_id: str, entry: Manifest, ctx: Context) -> str:
    try:
        if entry["kind"] == "doc":
            return markdown.doc_markdown(entry["doc"])
        return markdown.component_markdown(entry["component"], tool_name(ctx, "show-story"))
    except (KeyError, TypeError, AttributeError) as error:
        if source_id == LOCAL:
            raise
        raise SourceUnavailable(f'The props in the manifest of "{source_id}" are malformed ({error!r}).') from None


def _show(given: ShowInput, ctx: Context) -> Outcome:
    def read(snapshot: Snapshot) -> Outcome:
        lookup = Lookup.begin(snapshot, ctx, given.storybook_id)
        found = lookup.find(given.id, lambda source, id: source.entry(id))
        if found is None:
            headline = f'Component or Docs Entry not found: "{given.id}".'
            return _miss(lookup, given.id, headline, {"id": given.id}, {"found": False, "componentId": given.id})
        fields, preface = lookup.provenance(found)
        text = preface + _formatted(found.source.id, found.value, ctx)
        telemetry = {"found": True, "componentId": found.value[found.value["kind"]].get("id")}
        return _sized(True, {"id": given.id, **fields, "entry": found.value}, text, telemetry)

    return ctx.read(read)


def _show_story(given: ShowStoryInput, ctx: Context) -> Outcome:
    if given.story_id is not None:
        owner, key, wanted = component_id(given.story_id), "id", given.story_id
    elif given.component_id is not None and given.story_name is not None:
        owner, key, wanted = given.component_id, "name", given.story_name
    else:
        raise StorydError("input-invalid", "Give either storyId, or both componentId and storyName.")
    asked = {"storyId": given.story_id, "componentId": given.component_id, "storyName": given.story_name}
    request = {name: value for name, value in asked.items() if value is not None}
    telemetry = {"found": False, "storyId": given.story_id, "lookup": "storyId" if key == "id" else "name"}

    def read(snapshot: Snapshot) -> Outcome:
        lookup = Lookup.begin(snapshot, ctx, given.storybook_id)
        found = lookup.find(owner, lambda source, id: source.stories(id))
        if found is None:
            headline = f'Story not found: "{wanted}".' if key == "id" else f'Component not found: "{owner}".'
            return _miss(lookup, owner, headline, request, telemetry)
        fields, preface = lookup.provenance(found)
        component = found.value
        story = next((item for item in component["stories"] if item.get(key) == wanted), None)
        if story is None:
            available = ", ".join(map(markdown.story_label, component["stories"])) or "none"
            text = f'Story not found: "{wanted}" for component "{component["id"]}". Available stories: {available}'
            return _sized(
                False, request | fields | {"entry": {"kind": "component", "component": component}}, text, telemetry
            )
        only = component | {"stories": [story]} | ({"import": story["import"]} if "import" in story else {})
        data = request | fields | {"entry": {"kind": "component", "component": only}}
        text = preface + markdown.story_markdown(component, story)
        return _sized(True, data, text, telemetry | {"found": True, "storyId": story.get("id")})

    return ctx.read(read)


def _search(given: SearchInput, ctx: Context) -> Outcome:
    def read(snapshot: Snapshot) -> Outcome:
        lookup = Lookup.begin(snapshot, ctx, given.storybook_id)
        hits = lookup.search(given.query)
        results = [
            row | ({"storybookId": source.id} if lookup.is_composed else {}) for source, row in hits[: given.limit]
        ]
        lines = [
            " ".join((markdown.doc_line(row) if row["kind"] == "doc" else markdown.component_line(row)).split())
            + (f" [in {row['storybookId']}]" if lookup.is_composed else "")
            for row in results
        ]
        if results:
            lines = [
                f"# {len(results)} of {len(hits)} matches, best first",
                "",
                *lines,
                "",
                f"Read one with {tool_name(ctx, 'show')}.",
            ]
        else:
            lines = [f'Nothing matches "{given.query}". Try other words, or {tool_name(ctx, "list")}.']
        gap_fields, gap_lines = lookup.gaps()
        if partly := [source.id for source in lookup.scope if source.is_searched_in_part]:
            gap_fields["searchedInPart"] = partly
            gap_lines += ["", f"Props and story names were not searched in: {', '.join(partly)}."]
        data = {"query": given.query, "results": results, "total": len(hits)} | gap_fields
        return Outcome(True, data, "\n".join(lines + gap_lines), {"resultCount": len(results)})

    return ctx.read(read)


DOCS = Toolset(
    "docs",
    "Components, their props and examples, and docs pages.",
    (
        Tool(
            "list",
            "List components and docs",
            "Lists the components that have stories, and docs pages, with ids and summaries. "
            "To find one thing, search is shorter.",
            "read",
            ListInput,
            list_docs,
            positional="filter",
        ),
        Tool(
            "search",
            "Search components and docs",
            "Ranks components, also those with no story, and docs pages by name, description, props and story names.",
            "read",
            SearchInput,
            _search,
            positional="query",
        ),
        Tool(
            "show",
            "Show a component or page",
            "Gives a component's exact props, examples, story ids and docs; or a docs page. "
            "Read it before you use a component.",
            "read",
            ShowInput,
            _show,
            positional="id",
        ),
        Tool(
            "show-story",
            "Show one story's code",
            "Gives the code of one story, with its imports.",
            "read",
            ShowStoryInput,
            _show_story,
            positional="storyId",
        ),
    ),
)
