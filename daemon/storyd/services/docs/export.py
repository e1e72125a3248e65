"""Version 1 manifests, laid out as `storybook build` writes them."""

from pathlib import Path
from urllib.parse import quote

import orjson
from attrs import frozen

from storyd.analysis.json_text import pointer
from storyd.services.docs.catalog import docs_pages, storied_components
from storyd.services.docs.manifest import Manifest, component_manifest, doc_manifest, pick
from storyd.services.docs.renderer import renderer
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

_DOCGEN, _STORIES, _MDX = "services/core/docgen", "services/core/story-docs", "services/addon-docs/mdx"

# Storybook names the format of each framework's payload after the tool that it reads components with.
_ENGINES = {
    "vue": "vue-component-meta",
    "svelte": "svelte2tsx",
    "web-components": "custom-elements-manifest",
    "angular": "angular-component-meta",
}


@frozen
class ManifestFiles:
    files: dict[str, Manifest]
    components: int
    docs: int
    warnings: tuple[str, ...]


def manifest_files(snapshot: Snapshot) -> ManifestFiles:
    files: dict[str, Manifest] = {}

    def stored(service: str, id: str, payload: Manifest, *inside: str) -> Manifest:
        # An id may come from `parameters.__id`, and so hold anything.
        path = f"{service}/{id.replace('/', '_')}.json"
        files[path] = {"components": {id: payload}}
        fragment = pointer(("components", id, *inside))
        return {"$ref": f"../{quote(path) if '#' in path or '%' in path else path}#{fragment}"}

    def page_rows(id: str, name: str, pages: Manifest) -> Manifest:
        payload = {"id": id, "name": name, "docs": pages}
        return {
            key: pick(page, "id", "name", "title", "summary") | {"mdx": stored(_MDX, id, payload, "docs", key)}
            for key, page in pages.items()
        }

    rows, warnings = {}, []
    for component in storied_components(snapshot):
        id, docgen = component.id, dict(component_manifest(snapshot, component.id) or {})
        warnings += [f"{id}: {problem}" for problem in docgen.get("problems", ()) if component.target]
        stories = pick(docgen, "id", "name", "path") | {"import": docgen.pop("import", "")}
        stories["stories"] = {story["id"]: story for story in docgen.pop("stories")}
        pages = docgen.pop("docs", {})
        rows[id] = pick(docgen, "id", "name", "description", "summary")
        rows[id] |= {"docgen": stored(_DOCGEN, id, docgen), "stories": stored(_STORIES, id, stories)}
        rows[id] |= {"docs": page_rows(id, component.name, pages)} if pages else {}
    docs: Manifest = {}
    for entry in docs_pages(snapshot):
        if "unattached-mdx" in entry.tags:
            docs |= page_rows(entry.id, entry.name, {entry.id: doc_manifest(snapshot, entry)})
    files["manifests/docs.json"] = {"v": 1, "docs": docs}
    engine = _ENGINES.get(renderer(snapshot), "react-component-meta")
    # Written last, so that a reader never finds a reference before its target.
    files["manifests/components.json"] = {"v": 1, "meta": {"docgen": engine}, "components": rows}
    return ManifestFiles(files, len(rows), len(docs), tuple(warnings))


def write_manifests(folder: str, files: dict[str, Manifest]) -> None:
    try:
        for name, content in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    except OSError as error:
        raise StorydError("write-failed", f"{error.filename} cannot be written: {error.strerror}.") from None
