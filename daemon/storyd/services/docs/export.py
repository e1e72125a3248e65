"""Version 1 manifests, laid out as `storybook build` writes them."""

from urllib.parse import quote

import orjson
from attrs import evolve, frozen

from storyd.analysis.components.documents import ComponentDocs, DocsPage
from storyd.analysis.components.model import Framework
from storyd.analysis.components.to_json import JsonObject, to_json
from storyd.analysis.json_text import pointer
from storyd.services.docs.catalog import docs_pages, storied_components
from storyd.services.docs.documents import component_docs, page_docs
from storyd.services.docs.framework import project_framework
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath
from storyd_shared.output import write_output

_DOCGEN, _STORIES, _MDX = "services/core/docgen", "services/core/story-docs", "services/addon-docs/mdx"

# Storybook names the format of each framework's payload after the tool that it reads components with.
_ENGINES: dict[Framework | None, str] = {
    Framework.REACT: "react-component-meta",
    Framework.VUE: "vue-component-meta",
    Framework.SVELTE: "svelte2tsx",
    Framework.WEB_COMPONENTS: "custom-elements-manifest",
    Framework.ANGULAR: "angular-component-meta",
}


@frozen
class ManifestFiles:
    files: dict[str, JsonObject]
    components: int
    docs: int
    warnings: tuple[str, ...]


class _PayloadFiles:
    """Gathers the files that the rows of the two manifests refer to."""

    def __init__(self) -> None:
        self.files: dict[str, JsonObject] = {}

    def component_row(self, docs: ComponentDocs) -> JsonObject:
        """Stores a component's props, stories and pages, and gives the row that refers to them."""
        stories = to_json(ComponentDocs(id=docs.id, name=docs.name, path=docs.path, imports=docs.imports or ""))
        stories["stories"] = {story.id: to_json(story) for story in docs.stories or ()}
        row = to_json(docs.brief())
        row["docgen"] = self._stored(_DOCGEN, docs.id, to_json(evolve(docs, imports=None, stories=None, docs={})))
        row["stories"] = self._stored(_STORIES, docs.id, stories)
        if docs.docs:
            row["docs"] = self.page_rows(docs.id, docs.name, docs.docs)
        return row

    def page_rows(self, id: str, name: str, pages: dict[str, DocsPage]) -> JsonObject:
        payload = to_json(ComponentDocs(id=id, name=name, docs=pages))
        return {
            key: to_json(page.brief()) | {"mdx": self._stored(_MDX, id, payload, "docs", key)}
            for key, page in pages.items()
        }

    def _stored(self, service: str, id: str, payload: JsonObject, *inside: str) -> JsonObject:
        # An id may come from `parameters.__id`, and so hold anything.
        path = f"{service}/{id.replace('/', '_')}.json"
        self.files[path] = {"components": {id: payload}}
        fragment = pointer(("components", id, *inside))
        return {"$ref": f"../{quote(path) if '#' in path or '%' in path else path}#{fragment}"}


def manifest_files(snapshot: Snapshot) -> ManifestFiles:
    payloads = _PayloadFiles()
    rows, warnings = {}, []
    for entry in storied_components(snapshot):
        docs = component_docs(snapshot, entry.id)
        assert docs is not None, "the entry was just listed"
        rows[entry.id] = payloads.component_row(docs)
        if entry.target:
            warnings += [f"{entry.id}: {problem}" for problem in docs.problems]
    pages: JsonObject = {}
    for page in docs_pages(snapshot):
        if "unattached-mdx" in page.tags:
            pages |= payloads.page_rows(page.id, page.name, {page.id: page_docs(snapshot, page)})
    # Storybook refuses a manifest that names no engine.
    engine = _ENGINES.get(project_framework(snapshot).known, _ENGINES[Framework.REACT])
    # These two are written last, so that a reader never finds a reference before its target.
    files = payloads.files | {"manifests/docs.json": {"v": 1, "docs": pages}}
    files["manifests/components.json"] = {"v": 1, "meta": {"docgen": engine}, "components": rows}
    return ManifestFiles(files, len(rows), len(pages), tuple(warnings))


def write_manifests(folder: str, files: dict[str, JsonObject]) -> None:
    for name, content in files.items():
        body = orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
        write_output(filepath.join(folder, name), body)
