"""Manifests as Markdown. For a manifest that Storybook wrote, the result is Storybook's to the byte."""

import re

from storyd.analysis.summary import clip, prose_of
from storyd.analysis.type_markdown import as_text
from storyd.services.docs.manifest import Manifest
from storyd.toolsets.docs.props_markdown import docgen_of, props_section

NOTHING_LISTED = "No components or docs entries found. A component is listed here once it has a story."

_STORIES_IN_FULL = 3
# Tags that are shown elsewhere, or that ask not to be.
_NOT_QUOTED = frozenset({"deprecated", "example", "ignore", "desc", "describe", "description", "summary", "import"})


def _paragraph(text: str | None) -> list[str]:
    return [text, ""] if text else []


def _summary(item: Manifest) -> str:
    text = item["summary"] if item.get("summary") is not None else clip(item.get("description") or "")
    return f": {text}" if text else ""


def component_line(row: Manifest) -> str:
    marks = ["no story"] if row.get("hasStories") is False else []
    if row.get("deprecated") is not None:
        marks.append(f"deprecated: {clip(' '.join(row['deprecated'].split()))}".removesuffix(": "))
    return f"- {row['name']} ({row['id']}){''.join(f' [{mark}]' for mark in marks)}{_summary(row)}"


def doc_line(row: Manifest) -> str:
    summary = row["summary"] if row.get("summary") is not None else clip(prose_of(row.get("content") or ""))
    return f"- {row.get('title') or row['name']} ({row['id']}){f': {summary}' if summary else ''}"


def story_label(story: Manifest) -> str:
    return f"{story['name']} ({story['id']})" if story.get("id") else str(story["name"])


def component_lines(row: Manifest, *, with_stories: bool) -> str:
    stories = row["stories"] if with_stories and isinstance(row.get("stories"), list) else []
    return "\n".join([component_line(row), *(f"  - {story_label(story)}" for story in stories)])


def listing_markdown(manifests: Manifest, *, with_stories: bool, is_nested: bool = False) -> str:
    """`is_nested` is for one source among several: its headings go down a level, and empty ones are left out."""
    rows = manifests["componentManifest"]["components"].values()
    sections = {"Components": [component_lines(row, with_stories=with_stories) for row in rows]}
    if "docsManifest" in manifests:
        sections["Docs"] = [doc_line(row) for row in manifests["docsManifest"]["docs"].values()]
    if not any(sections.values()):
        return NOTHING_LISTED
    shown = ((title, lines) for title, lines in sections.items() if lines or not is_nested)
    return "\n".join(
        line for title, lines in shown for line in (f"{'#' * (1 + is_nested)} {title}", "", *lines, "")
    ).strip()


def _tags(component: Manifest) -> dict[str, list[str]]:
    def values(value: object) -> list[str]:
        return (
            [text for item in value for text in values(item)]
            if isinstance(value, list)
            else ["" if value is None else as_text(value)]
        )

    docgen, is_react_docgen = docgen_of(component)
    fallback = {} if is_react_docgen else docgen.get("tags") or {}
    return component.get("jsDocTags") or {name: values(value) for name, value in fallback.items()}


def _quoted(tags: dict[str, list[str]]) -> list[str]:
    lines = []
    for name, values in tags.items():
        label = name[:1].upper() + name[1:]
        for value in [value.strip() for value in values if value.strip()] or [""]:
            first, *rest = value.split("\n")
            lines += [
                f"> **{label}:** {first}" if first else f"> **{label}**",
                *(f"> {line}" if line else ">" for line in rest),
            ]
    return [*lines, ""] if lines else []


def _introduction(component: Manifest, *, with_summary: bool = False) -> list[str]:
    tags = _tags(component)
    return [
        *_quoted({name: values for name, values in tags.items() if name == "deprecated"}),
        *_paragraph(component.get("summary") if with_summary else None),
        *_paragraph(component.get("description")),
        *_quoted({name: values for name, values in tags.items() if name not in _NOT_QUOTED}),
        *(line for code in tags.get("example", ()) for line in ("**Example:**", "```", code, "```", "")),
        *(line for problem in component.get("problems", ()) for line in (f"> **Note:** {problem}", "")),
    ]


def _lowered_headings(markdown: str) -> str:
    lines, in_fence = [], False
    for line in markdown.split("\n"):
        in_fence ^= line.lstrip().startswith(("```", "~~~"))
        lines.append(f"##{line}" if not in_fence and re.match(r"#{1,4} ", line) else line)
    return "\n".join(lines)


def _subcomponent(key: str, part: Manifest) -> list[str]:
    name = part.get("name") or key
    lines = [f"### {name}", "", *_introduction(part, with_summary=True)]
    lines += ["```", part["import"], "```", ""] if part.get("import") else []
    if error := part.get("error"):
        return [*lines, f"Error: {error['name']}", "", "```", error["message"], "```", ""]
    if part.get("apiDescription"):
        return [*lines, _lowered_headings(part["apiDescription"]), ""]
    return lines + props_section(part, "#### Props", re.sub(r"[^A-Za-z0-9_]+", "", name) + "Props")


def _code(story: Manifest, component: Manifest) -> list[str]:
    imports = story.get("import", component.get("import"))
    # Only our own snippets are fenced around their backticks, to stay byte-identical on Storybook's.
    runs = re.findall(r"^\s*(`{3,})", story["snippet"], re.M) if "import" in story else []
    fence = "`" * max((len(run) + 1 for run in runs), default=3)
    return [
        *_paragraph(story.get("description")),
        *_paragraph(story.get("note")),
        fence,
        *_paragraph(imports),
        story["snippet"],
        fence,
    ]


def _id_line(story: Manifest) -> list[str]:
    return _paragraph(f"Story ID: {story['id']}" if story.get("id") else None)


def _stories(component: Manifest, show_story_tool: str) -> list[str]:
    stories = component.get("stories") or []
    # Stories that could be written as plain JSX make the better examples.
    full = sorted((story for story in stories if story.get("snippet")), key=lambda story: "isSource" in story)
    if (
        component.get("apiDescription")
        or docgen_of(component)[0].get("props")
        or any("import" in story for story in full)
    ):
        full = full[:_STORIES_IN_FULL]
    lines = ["## Stories", ""] if stories else []
    for story in full:
        lines += [f"### {story['name']}", "", *_id_line(story), *_code(story, component), ""]
    if rest := [story for story in stories if not any(story is shown for shown in full)]:
        lines += ["### Other Stories", ""] if full else []
        lines += [f"Get the code of one of these stories with the {show_story_tool} tool and its story ID.", ""]
        lines += [
            *(f"- {story_label(story)}{_summary(story | {'summary': story.get('summary') or None})}" for story in rest),
            "",
        ]
    return lines


def component_markdown(component: Manifest, show_story_tool: str) -> str:
    lines = [f"# {component['name']}", "", f"ID: {component['id']}", ""]
    lines += _paragraph(component.get("sourcePath") and f"Source: {component['sourcePath']}")
    lines += _introduction(component)
    if component.get("hasStories") is False:
        lines += ["> **Note:** This component has no story of its own.", ""]
    if component.get("componentImport") and not any(story.get("snippet") for story in component.get("stories") or ()):
        lines += ["```", component["componentImport"], "```", ""]
    lines += _paragraph(component.get("apiDescription")) or props_section(component, "## Props", "Props")
    if parts := component.get("subcomponents"):
        lines += ["## Subcomponents", "", *(line for key, part in parts.items() for line in _subcomponent(key, part))]
    lines += _stories(component, show_story_tool)
    if pages := [page for page in (component.get("docs") or {}).values() if (page.get("content") or "").strip()]:
        lines += ["## Docs", "", *(line for page in pages for line in (f"### {page['name']}", "", page["content"], ""))]
    return "\n".join(lines).strip()


def doc_markdown(page: Manifest) -> str:
    return f"# {page.get('title') or page['name']}\n\n{page.get('content') or ''}"


def story_markdown(component: Manifest, story: Manifest) -> str:
    if story.get("snippet"):
        body = _code(story, component)
    else:
        missing = " ".join(filter(None, ("No code snippet was extracted for this story.", story.get("note"))))
        body = [*_id_line(story), *_paragraph(story.get("description")), missing]
    return "\n".join([f"# {component['name']} - {story['name']}", "", *body]).strip()
