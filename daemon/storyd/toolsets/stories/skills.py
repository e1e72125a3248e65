"""Guidance for agents, fitted to the project and to the tools that the caller really has."""

from collections.abc import Callable, Iterator
from typing import Literal

from attrs import evolve, frozen

from storyd.analysis.schema import param
from storyd.analysis.wording import filled_in
from storyd.services.stories.conventions import Conventions, conventions
from storyd.toolsets.declare import Consumer, Context, Outcome, Printed

SkillId = Literal["component-docs", "write-stories", "test-stories", "ui-review", "mockups", "setup"]


@frozen
class InstructionsInput:
    topic: SkillId | None = param("By default, all but `setup`.", default=None)


@frozen
class SkillsInput:
    id: SkillId | None = param("The skill to print. Without it, they are listed.", default=None)
    all: bool = param("Print every skill.", default=False)
    mcp: bool = param("Name tools as an MCP client knows them.", default=False)


@frozen
class _Audience:
    project: Conventions
    tools: dict[str, str]

    def steps(self, *sentences: str) -> Iterator[str]:
        """Fills in each `{toolset tool}`, and leaves out a sentence about a tool that is not there."""
        return (f"- {sentence}" for sentence in filled_in(sentences, self.tools))


def _component_docs(audience: _Audience) -> Iterator[str]:
    yield from audience.steps(
        "Look here first, not in node_modules or on the web: {docs search} finds the project's components, those of "
        "its installed libraries, and icons, by name or purpose. Prefer the project's wrapper to what it wraps.",
        "{docs list} lists the project's own components, and names its libraries and icon sets.",
        "Read {docs show} before you use a component. Pass only the props that it lists, and heed deprecations. "
        "Its `props` input spells out a folded prop or group, with the types that a prop uses.",
        "Write a token in place of a raw color or size: {docs tokens} finds one by words, or by the nearest `value`.",
        "Start from an example: {docs show-story} gives a story's code with its imports.",
        "Before you change a shared component or token, see who uses it with {stories find-by-component}.",
    )


def _story_example(project: Conventions) -> str:
    if project.style == "svelte":
        source = project.framework if project.major >= 11 else "@storybook/addon-svelte-csf"
        return (
            f"<script module>\n  import {{ defineMeta }} from '{source}';\n"
            "  import Tag from './Tag.svelte';\n\n  const { Story } = defineMeta({ component: Tag });\n</script>\n\n"
            '<Story name="Removable" args={{ removable: true }} />'
        )
    component = "import Tag from './Tag.vue';" if "vue" in project.framework else "import { Tag } from './Tag';"
    subject = "Tag"
    if "web-components" in project.framework:
        component, subject = "import './tag';", "'my-tag'"
    args = "{ args: { removable: true } }"
    if project.style == "factories":
        return (
            f"import preview from '{project.preview_import}';\n{component}\n\n"
            f"const meta = preview.meta({{ component: {subject} }});\n\nexport const Removable = meta.story({args});"
        )
    if not project.is_typescript:
        return f"{component}\n\nexport default {{ component: {subject} }};\n\nexport const Removable = {args};"
    is_inferred = not any(name in project.framework for name in ("angular", "web-components", "html"))
    own = "<Tag>" if "angular" in project.framework else ""
    meta = "const meta = { component: Tag } satisfies Meta<typeof Tag>;" if is_inferred else ""
    return (
        f"import type {{ Meta, StoryObj }} from '{project.types_package}';\n{component}\n\n"
        f"{meta or f'const meta: Meta{own} = {{ component: {subject} }};'}\nexport default meta;\n\n"
        f"export const Removable: StoryObj{'<typeof meta>' if is_inferred else own} = {args};"
    )


def _write_stories(audience: _Audience) -> Iterator[str]:
    project = audience.project
    style = {"csf3": "CSF 3", "factories": "CSF factories", "svelte": "Svelte CSF"}[project.style]
    version = f"Storybook {project.version}" if project.version else "Storybook"
    framework = f" with `{project.framework}`" if project.framework else ""
    yield f"This project uses {version}{framework}, mostly in {style}."
    yield ""
    if project.example:
        yield f"- Put a story file beside its component, named like `{project.example}`. Keep a file's style."
    yield f"- Only files that match {', '.join(f'`{glob}`' for glob in project.globs) or '`stories`'} are indexed."
    yield "- Write one story for each state that a user can meet: empty, loading, failed, disabled, long text."
    yield "- Say what differs through `args`. Write `render` only for what args cannot express."
    yield "- Give a story fixed data. It should not depend on the network, the clock or another story."
    canvas = "`canvas` and `userEvent` from its context" if project.major >= 9 else "`within(canvasElement)`"
    yield f"- Test behaviour in `play`, with {canvas}. Import `fn` and `expect` from `{project.test_package}`."
    yield f"\n```{'svelte' if project.style == 'svelte' else 'ts' if project.is_typescript else 'js'}"
    yield f"{_story_example(project)}\n```"


def _test_stories(audience: _Audience) -> Iterator[str]:
    if "test run" not in audience.tools:
        return
    yield from audience.steps(
        "After an edit, run {test run} with `changed`. It runs the stories that the edit can reach, in a browser.",
        "A commit empties the changes. To test a whole branch, give `changed` the ref that it started from.",
        "While you fix a failure, run that story alone. Fix the cause; never weaken an assertion to make it pass.",
        "Say which tests ran and how they ended. A run in which nothing was selected proves nothing.",
    )
    if audience.project.has_a11y:
        yield "- Fix accessibility findings that you caused, and report the rest. Ask before you change a design."


def _ui_review(audience: _Audience) -> Iterator[str]:
    if "stories changed" not in audience.tools:
        return
    yield from audience.steps(
        "When you are done, {stories changed} lists the stories that your work reaches, and why.",
        "Read its notes: a changed file that no story imports needs a story, and an unresolved import may hide one.",
        "{stories diff} says how they look different, or shows that a refactor changed nothing.",
        "Look at the result yourself with {stories screenshot}.",
        "For a change to many stories, group them by what the reader should check, and pass them to {review create}.",
        "Later, {review show} gives what the reader approved or commented on.",
        "End with links from {stories preview} to the few stories that show the change best. Copy them exactly.",
    )


def _mockups(audience: _Audience) -> Iterator[str]:
    yield from audience.steps(
        "A mockup is a `spec.json` that arranges the project's real components. {mockup list} lists those that exist.",
        "{mockup blocks} says what a draft may hold. Prefer a component to markup that imitates one. "
        "Installed components and icons need no story.",
        "Write it as React code, with {mockup write-spec}. A draft that does not fit the props is refused.",
        "To mend or change one, send only `edits`. {mockup read-spec} gives it back with `form` set to tsx.",
        "Look at the result with {mockup screenshot}, and give the user the `url` that the write answered with.",
        "Read feedback with {mockup annotations}, which waits for a new note if you give it `waitSeconds`.",
        "Close each point with {mockup resolve-annotation}.",
    )


def _setup(audience: _Audience) -> Iterator[str]:
    yield "- Run `storyd check`, and fix what it reports. `storyd status` shows the config and globs that were read."
    yield f"- Load global styles, fonts and providers once, in `{audience.project.preview}`, as the app's entry does."
    yield "- Start with the simplest shared components, and make each render before you write the next."
    if not audience.project.has_vitest:
        yield "- To run stories as tests, add the addon: `npx storybook add @storybook/addon-vitest`."
    if not audience.project.has_a11y:
        yield "- To check accessibility, add the addon: `npx storybook add @storybook/addon-a11y`."


_SKILLS: dict[SkillId, tuple[str, Callable[[_Audience], Iterator[str]]]] = {
    "component-docs": ("Build UI from the design system", _component_docs),
    "write-stories": ("Write stories", _write_stories),
    "test-stories": ("Test stories", _test_stories),
    "ui-review": ("Show a change for review", _ui_review),
    "mockups": ("Make mockups", _mockups),
    "setup": ("Set Storybook up", _setup),
}


def written_skills(ctx: Context, consumer: Consumer) -> dict[SkillId, dict[str, str]]:
    client = evolve(ctx.client, consumer=consumer)
    tools = {
        f"{toolset.id} {tool.name}": f"`{client.spell(toolset.id, tool.name, toolset.mcp_separator)}`"
        for toolset, tool in ctx.host.tools(client)
    }
    audience = _Audience(ctx.read(conventions), tools)
    written = ((id, title, "\n".join(write(audience))) for id, (title, write) in _SKILLS.items())
    return {id: {"id": id, "title": title, "markdown": f"# {title}\n\n{body}"} for id, title, body in written if body}


def _chosen(skills: dict[SkillId, dict[str, str]], ids: list[SkillId]) -> Outcome:
    if missing := [id for id in ids if id not in skills]:
        text = f'The tools that "{missing[0]}" is about are not available here. There are: {", ".join(skills)}.'
        return Outcome(False, {"skills": [], "available": list(skills)}, text, {"skillCount": 0})
    text = "\n\n".join(skills[id]["markdown"] for id in ids)
    return Outcome(True, {"skills": [skills[id] for id in ids]}, text, {"skillCount": len(ids)})


def instructions(given: InstructionsInput, ctx: Context) -> Outcome:
    skills = written_skills(ctx, ctx.consumer)
    return _chosen(skills, [given.topic] if given.topic else [id for id in skills if id != "setup"])


def print_skills(given: SkillsInput, ctx: Context) -> Printed:
    skills = written_skills(ctx, "mcp" if given.mcp else "cli")
    if given.id or given.all:
        outcome = _chosen(skills, [given.id] if given.id else list(skills))
        return Printed(outcome.data, outcome.markdown, outcome.ok)
    rows = [{"id": id, "title": skill["title"]} for id, skill in skills.items()]
    lines = (f"{row['id']:<16}{row['title']}" for row in rows)
    return Printed({"skills": rows}, "\n".join([*lines, "", "`storyd skills ID` prints one, and --all prints all."]))
