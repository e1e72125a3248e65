"""Docs as Markdown. For a manifest that Storybook wrote, the result is Storybook's to the byte.

In all other answers, users' text is kept from changing the meaning of what follows it.
"""

import re
from collections.abc import Sequence

from attrs import Factory, define, evolve

from storyd.analysis.components.documents import ComponentDocs, DocsEntry, DocsListing, DocsPage, StoryDocs
from storyd.analysis.components.layout import LAYOUTS
from storyd.analysis.components.shortening import ShortProps, short_props
from storyd.analysis.markdown import closed_fences
from storyd.analysis.summary import clip, one_line, prose_of
from storyd.analysis.wording import first_few
from storyd.toolsets.docs.props_markdown import code_block, folded_lines, props_section

NOTHING_LISTED = "No components or docs entries found. A component is listed here once it has a story."

_HOW_TO_OPEN = "Some props are folded or cut short. To see them in full, pass their names or a group's as `props`."
# In bytes, for all but the stories and docs pages. Only what comes from a library is cut to fit.
_ROOM, _LEAST_ROOM, _MARGIN = 7500, 2500, 300
_ROOM_FOR_PART_LINES, _LEAST_PART_ROOM = 2000, 1800
_STORIES_IN_FULL = 3
_MOST_WRAPPERS = 3
# Tags that are shown elsewhere, or that ask not to be.
_NOT_QUOTED = frozenset({"deprecated", "example", "ignore", "desc", "describe", "description", "summary", "import"})
_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})", re.M)


def _paragraph(text: str | None) -> list[str]:
    return [text, ""] if text else []


def _prose(text: str | None, *, is_verbatim: bool) -> list[str]:
    """Gives users' own Markdown as a paragraph."""
    return _paragraph(closed_fences(text) if text and not is_verbatim else text)


def _inline(text: str, *, is_verbatim: bool) -> str:
    """Gives users' text for a heading or a list item, which a line break would end."""
    return text if is_verbatim or "\n" not in text else one_line(text)


def _with_summary(label: str, summary: str) -> str:
    return f"{label}: {summary}" if summary else label


def story_label(story: StoryDocs) -> str:
    return f"{story.name} ({story.id})" if story.id else story.name


def _component_line(row: ComponentDocs) -> str:
    label = f"- {row.name} ({row.id})"
    if row.part_of:
        label += f" [part of {row.part_of}]"
    elif not row.has_stories and not row.package:
        label += " [no story]"
    if row.wraps:
        label += f" [wraps {first_few(row.wraps, _MOST_WRAPPERS)}]"
    if row.wrapped_by:
        label += f" [wrapped by the project's {first_few(row.wrapped_by, _MOST_WRAPPERS)}]"
    if row.deprecated is not None:
        label += f" [{_with_summary('deprecated', clip(one_line(row.deprecated)))}]"
    summary = clip(row.description or "") if row.summary is None else row.summary
    return _inline(_with_summary(label, summary), is_verbatim=row.is_verbatim)


def _page_line(page: DocsPage) -> str:
    summary = clip(prose_of(page.content or "")) if page.summary is None else page.summary
    line = _with_summary(f"- {page.title or page.name} ({page.id})", summary)
    return _inline(line, is_verbatim=page.original is not None)


def entry_lines(entry: DocsEntry, *, with_stories: bool = False) -> str:
    """Gives an entry as an item of a list."""
    if isinstance(entry, DocsPage):
        return _page_line(entry)
    stories = (entry.stories or ()) if with_stories else ()
    labels = (_inline(story_label(story), is_verbatim=entry.is_verbatim) for story in stories)
    return "\n".join([_component_line(entry), *(f"  - {label}" for label in labels)])


def listing_markdown(listing: DocsListing, *, with_stories: bool, is_nested: bool = False) -> str:
    """Lists a source's entries. `is_nested` among several, its headings go down a level and empty ones are left out."""
    if not listing.entries:
        return NOTHING_LISTED
    sections = {"Components": [entry_lines(row, with_stories=with_stories) for row in listing.components.values()]}
    if listing.pages is not None:
        sections["Docs"] = [entry_lines(page) for page in listing.pages.values()]
    lines = []
    for title, items in sections.items():
        if items or not is_nested:
            lines += [f"## {title}" if is_nested else f"# {title}", "", *items, ""]
    return "\n".join(lines).strip()


def _quote(label: str, text: str) -> list[str]:
    first, *rest = text.split("\n")
    opening = f"> **{label}:** {first}" if first else f"> **{label}**"
    return [opening, *(f"> {line}" if line else ">" for line in rest)]


def _quoted_tags(tags: dict[str, list[str]]) -> list[str]:
    lines = []
    for name, values in tags.items():
        for value in [value.strip() for value in values if value.strip()] or [""]:
            lines += _quote(name[:1].upper() + name[1:], value)
    return [*lines, ""] if lines else []


def _example_tag(text: str, *, is_verbatim: bool) -> list[str]:
    """Shows an `@example`. One that has a code fence of its own is Markdown already."""
    is_markdown = not is_verbatim and _FENCE.search(text) is not None
    return ["**Example:**", closed_fences(text) if is_markdown else code_block(text, is_verbatim=is_verbatim), ""]


def _introduction(docs: ComponentDocs, summary: str | None) -> list[str]:
    tags = docs.js_doc_tags or {}
    lines = _quoted_tags({name: values for name, values in tags.items() if name == "deprecated"})
    lines += _prose(summary, is_verbatim=docs.is_verbatim)
    lines += _prose(docs.description, is_verbatim=docs.is_verbatim)
    lines += _quoted_tags({name: values for name, values in tags.items() if name not in _NOT_QUOTED})
    for text in tags.get("example", ()):
        lines += _example_tag(text, is_verbatim=docs.is_verbatim)
    for problem in docs.problems:
        lines += [*_quote("Note", problem), ""]
    return lines


def _lowered_headings(markdown: str, *, is_verbatim: bool) -> str:
    """Moves headings down two levels. Storybook takes any fence to end a code block, even a shorter one."""
    lines, opened = [], ""
    for line in markdown.split("\n"):
        fence = _FENCE.match(line)
        if fence and not opened:
            opened = fence[1]
        elif fence and (is_verbatim or fence[1].startswith(opened)):
            opened = ""
        lines.append(f"##{line}" if not opened and re.match(r"#{1,4} ", line) else line)
    return "\n".join(lines)


def _size(lines: list[str]) -> int:
    return len("\n".join(lines).encode(errors="replace"))


@define
class _ApiWriter:
    """Writes the props of a component and of its parts, and remembers what it has folded and left out."""

    opened: Sequence[str]
    listed: set[str] = Factory(set)
    leaves_out: bool = False

    def props(self, docs: ComponentDocs, room: int, *, is_part: bool) -> list[str]:
        component, is_verbatim = docs.component, docs.is_verbatim
        if component is None or (docs.api_description and docs.original is not None):
            return self._written(docs.api_description, docs, is_part=is_part)
        short = ShortProps(component) if is_verbatim else short_props(component, opened=self.opened, room=room)
        if docs.api_description:
            layout = LAYOUTS.get(component.framework) if short.component != component else None
            text = layout.markdown(docs.name, short.component) if layout else docs.api_description
            lines = self._written(text, docs, is_part=is_part)
        elif is_part:
            type_name = re.sub(r"[^A-Za-z0-9_]+", "", docs.name) + "Props"
            lines = props_section(short, "#### Props", type_name, is_verbatim=is_verbatim)
        else:
            lines = props_section(short, "## Props", "Props", is_verbatim=is_verbatim)
        lines += folded_lines(short, self.listed)
        self.listed.update(prop.name for group in short.groups for prop in group.props)
        self.leaves_out |= short.leaves_out
        return lines

    def _written(self, text: str | None, docs: ComponentDocs, *, is_part: bool) -> list[str]:
        return _paragraph(_lowered_headings(text, is_verbatim=docs.is_verbatim) if text and is_part else text)

    def part(self, part: ComponentDocs, room: int) -> list[str]:
        is_verbatim = part.is_verbatim
        lines = [f"### {_inline(part.name, is_verbatim=is_verbatim)}", "", *_introduction(part, part.summary)]
        if part.imports:
            lines += [code_block(part.imports, is_verbatim=is_verbatim), ""]
        if part.error:
            message = code_block(part.error.message, is_verbatim=is_verbatim)
            return [*lines, f"Error: {part.error.name}", "", message, ""]
        return lines + self.props(part, room, is_part=True)


def _part_line(part: ComponentDocs, longest: int) -> str:
    """Names a library's part with the props that are particular to it, the required ones first."""
    props = [prop for prop in (part.component.props if part.component else {}).values() if not prop.is_private]
    names = [f"{prop.name} (required)" for prop in props if prop.required]
    is_particular = (prop for prop in props if not prop.required and not (prop.group and prop.group.is_shared))
    optional = ", ".join(prop.name for prop in is_particular if prop.deprecated is None)
    if len(optional) > longest:
        optional = f"{optional[:longest].rpartition(', ')[0]}, …".removeprefix(", ")
    label = f"- {part.name} [deprecated]" if "deprecated" in (part.js_doc_tags or ()) else f"- {part.name}"
    return one_line(_with_summary(label, ", ".join(filter(None, [*names, optional]))))


def _api_lines(docs: ComponentDocs, room: int, writer: _ApiWriter) -> list[str]:
    """Gives the props and the parts. Where they do not fit into `room`, the parts give way first."""
    parts = [evolve(part, name=part.name or key) for key, part in docs.subcomponents.items()]
    if not parts:
        return writer.props(docs, room, is_part=False)
    whole = evolve(writer, listed=set())
    lines = [*whole.props(docs, room, is_part=False), "## Subcomponents", ""]
    lines += [line for part in parts for line in whole.part(part, room)]
    if _size(lines) <= room or docs.is_verbatim:
        writer.leaves_out = whole.leaves_out
        return lines
    if docs.package is None:
        lines = [*writer.props(docs, room, is_part=False), "## Subcomponents", ""]
        return lines + [line for part in parts for line in writer.part(part, max(room // len(parts), _LEAST_PART_ROOM))]
    return _library_api_lines(docs, parts, room, writer)


def _library_api_lines(docs: ComponentDocs, parts: list[ComponentDocs], room: int, writer: _ApiWriter) -> list[str]:
    """Spells out only the main component, or a namespace's root. Each other part has an id of its own to ask for."""
    roots = [part for part in parts if docs.component is None and part.name.endswith(".Root")]
    others = [part for part in parts if all(part is not root for root in roots)]
    prefix = docs.id.partition("#")[0]
    listed = [f"Each has more props than are named here. Its id is `{prefix}#` and its name.", ""] if others else []
    listed += [*(_part_line(part, _ROOM_FOR_PART_LINES // len(parts)) for part in others), ""]
    room -= _size(listed)
    lines = [*writer.props(docs, room, is_part=False), "## Subcomponents", "", *listed]
    return lines + [line for root in roots for line in writer.part(root, room)]


def _fitted_api_lines(docs: ComponentDocs, room: int, opened: Sequence[str]) -> list[str]:
    """Tries again with less room for a library's props, since named types and combinations take some too."""
    writer = _ApiWriter(opened)
    lines = _api_lines(docs, room, writer)
    excess = _size(lines) - room
    if excess > 0 and docs.package and not opened:
        writer = _ApiWriter(opened)
        lines = _api_lines(docs, max(room - excess - _MARGIN, _LEAST_ROOM), writer)
    return [*lines, _HOW_TO_OPEN, ""] if writer.leaves_out else lines


def _story_code(story: StoryDocs, owner: ComponentDocs) -> list[str]:
    # Only a story that Storybook wrote has no imports of its own.
    is_verbatim = story.imports is None
    imports = owner.imports if is_verbatim else story.imports
    return [
        *_prose(story.description, is_verbatim=is_verbatim),
        *_paragraph(story.note),
        code_block("\n".join([*_paragraph(imports), story.snippet or ""]), is_verbatim=is_verbatim),
    ]


def _id_line(story: StoryDocs) -> list[str]:
    return _paragraph(f"Story ID: {story.id}" if story.id else None)


def _shown_in_full(docs: ComponentDocs) -> list[StoryDocs]:
    """Picks the examples. Storybook shows them all for a component with no props, and storyd does not."""
    # Stories that could be written as plain code make the better examples.
    written = sorted((story for story in docs.stories or () if story.snippet), key=lambda story: story.is_source)
    has_props = docs.api_description or (docs.component and docs.component.props)
    are_ours = any(story.imports is not None for story in written)
    return written[:_STORIES_IN_FULL] if has_props or are_ours else written


def _stories(docs: ComponentDocs, show_story_tool: str) -> list[str]:
    if not docs.stories:
        return []
    lines, full = ["## Stories", ""], _shown_in_full(docs)
    for story in full:
        heading = f"### {_inline(story.name, is_verbatim=docs.is_verbatim)}"
        lines += [heading, "", *_id_line(story), *_story_code(story, docs), ""]
    rest = [story for story in docs.stories if not any(story is shown for shown in full)]
    if not rest:
        return lines
    if full:
        lines += ["### Other Stories", ""]
    lines += [f"Get the code of one of these stories with the {show_story_tool} tool and its story ID.", ""]
    for story in rest:
        item = _with_summary(story_label(story), story.summary or clip(story.description or ""))
        lines.append(f"- {_inline(item, is_verbatim=docs.is_verbatim)}")
    return [*lines, ""]


def _attached_pages(docs: ComponentDocs) -> list[str]:
    lines = []
    for page in docs.docs.values():
        if page.content and page.content.strip():
            heading = f"### {_inline(page.name, is_verbatim=docs.is_verbatim)}"
            lines += [heading, "", *_prose(page.content, is_verbatim=docs.is_verbatim)]
    return ["## Docs", "", *lines] if lines else []


def component_markdown(docs: ComponentDocs, show_story_tool: str, opened: Sequence[str] = (), ending: str = "") -> str:
    """Writes a component's page. The props and groups in `opened` are spelt out."""
    is_verbatim = docs.is_verbatim
    lines = [f"# {_inline(docs.name, is_verbatim=is_verbatim)}", "", f"ID: {docs.id}", ""]
    if docs.source_path:
        lines += [f"Source: {docs.source_path}", ""]
    lines += _introduction(docs, summary=None)
    if docs.part_of:
        lines += [f"Part of: {docs.part_of}", ""]
    elif not docs.has_stories and not docs.package:
        lines += ["> **Note:** This component has no story of its own.", ""]
    if docs.wraps:
        lines += [f"Wraps: {first_few(docs.wraps, _MOST_WRAPPERS)}", ""]
    if docs.wrapped_by:
        wrappers = first_few(docs.wrapped_by, _MOST_WRAPPERS)
        lines += [f"> **Note:** The project wraps this in {wrappers}. Prefer that where it fits.", ""]
    if docs.component_import and not any(story.snippet for story in docs.stories or ()):
        lines += [code_block(docs.component_import, is_verbatim=is_verbatim), ""]
    lines += _fitted_api_lines(docs, max(_ROOM - _size([*lines, ending]), _LEAST_ROOM), opened)
    return "\n".join([*lines, *_stories(docs, show_story_tool), *_attached_pages(docs)]).strip() + ending


def page_markdown(page: DocsPage) -> str:
    return f"# {page.title or page.name}\n\n{page.content or ''}"


def story_markdown(owner: ComponentDocs, story: StoryDocs) -> str:
    if story.snippet:
        body = _story_code(story, owner)
    else:
        missing = " ".join(filter(None, ("No code snippet was extracted for this story.", story.note)))
        body = [*_id_line(story), *_prose(story.description, is_verbatim=owner.is_verbatim), missing]
    heading = _inline(f"# {owner.name} - {story.name}", is_verbatim=owner.is_verbatim)
    return "\n".join([heading, "", *body]).strip()
