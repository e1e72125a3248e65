"""What the docs tools show: a component with its stories, a docs page, and a listing of both.

The fields are those of Storybook's manifests. One that is None is left out of the JSON.
A value that was read from a manifest keeps that JSON as `original`, and gives it back unchanged.
"""

from typing import Any

from attrs import Factory, field, frozen

from storyd.analysis.components.model import Component

# An object in a manifest that another program wrote, which may hold anything.
ForeignJson = dict[str, Any]


@frozen(kw_only=True)
class StoryDocs:
    """A story as an example. Only storyd's manifests give each story its own `imports`."""

    id: str | None = None
    name: str
    snippet: str | None = None
    description: str | None = None
    summary: str | None = None
    note: str | None = None
    is_source: bool = False
    imports: str | None = None
    original: ForeignJson | None = field(default=None, repr=False)


@frozen(kw_only=True)
class DocsPage:
    id: str
    name: str
    path: str | None = None
    title: str | None = None
    content: str | None = None
    summary: str | None = None
    original: ForeignJson | None = field(default=None, repr=False)

    def brief(self) -> "DocsPage":
        """Keeps what a listing or a search result shows."""
        return DocsPage(id=self.id, name=self.name, title=self.title, summary=self.summary)


@frozen
class DocgenError:
    """Why Storybook could not read a component."""

    name: str
    message: str


@frozen(kw_only=True)
class ComponentDocs:
    """A component or a subcomponent, which has no `id`. A row of a listing has only the fields that are shown there.

    `imports` are those of all its stories, and `component_import` is that of the component alone.
    `part_of` is the id of the entry that a part such as `Knob.Dot` belongs to.
    A library's component has a `package`. `wraps` has the ids of those that one of the project's is built around,
    and `wrapped_by` the reverse.
    `is_verbatim` marks one that Storybook wrote, whose Markdown must stay Storybook's to the byte.
    """

    id: str = ""
    name: str
    path: str | None = None
    description: str | None = None
    summary: str | None = None
    deprecated: str | None = None
    js_doc_tags: dict[str, list[str]] | None = None
    source_path: str | None = None
    component: Component | None = None
    api_description: str | None = None
    error: DocgenError | None = None
    subcomponents: dict[str, "ComponentDocs"] = Factory(dict)
    problems: tuple[str, ...] = ()
    component_import: str | None = None
    imports: str | None = None
    stories: tuple[StoryDocs, ...] | None = None
    has_stories: bool = True
    part_of: str | None = None
    package: str | None = None
    wraps: tuple[str, ...] = ()
    wrapped_by: tuple[str, ...] = ()
    docs: dict[str, DocsPage] = Factory(dict)
    is_verbatim: bool = False
    original: ForeignJson | None = field(default=None, repr=False)

    def brief(self) -> "ComponentDocs":
        """Keeps what a search result shows."""
        return ComponentDocs(
            id=self.id,
            name=self.name,
            description=self.description,
            summary=self.summary,
            deprecated=self.deprecated,
            has_stories=self.has_stories,
            part_of=self.part_of,
            package=self.package,
        )


DocsEntry = ComponentDocs | DocsPage


@frozen
class DocsListing:
    """The entries of one Storybook, by id. `pages` is None if it has no manifest of docs.

    The headers are what its two manifests hold besides their entries.
    """

    components: dict[str, ComponentDocs]
    pages: dict[str, DocsPage] | None = None
    components_header: ForeignJson = Factory(lambda: {"v": 1})
    pages_header: ForeignJson = Factory(lambda: {"v": 1})

    @property
    def entries(self) -> list[DocsEntry]:
        return [*self.components.values(), *(self.pages or {}).values()]
