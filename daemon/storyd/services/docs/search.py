"""Finding a component or a page by words."""

from typing import Any

from attrs import frozen

from storyd.analysis.manifests import DOCGEN_KEYS
from storyd.analysis.ranking import Document, SearchIndex
from storyd.analysis.summary import prose_of
from storyd.services.docs.catalog import Component, docs_pages, storied_components
from storyd.services.docs.declaration import declaration, likely_prop_names
from storyd.services.docs.manifest import Manifest, component_row, doc_manifest, pick
from storyd.services.docs.storyless import storyless_components
from storyd.workspace.snapshot import Snapshot, query

_NO_STORY_BOOST = 0.6
_DEPRECATED_BOOST = 0.8
_PAGE_BOOST = 0.5


@frozen(eq=False)
class Searchable:
    rows: list[dict[str, Any]]
    index: SearchIndex

    def find(self, words: str) -> list[tuple[float, dict[str, Any]]]:
        return [(hit.score, self.rows[hit.index] | {"matched": list(hit.matched)}) for hit in self.index.search(words)]


Item = tuple[dict[str, Any], Document]


def _component_item(row: Manifest, title: str, props: str = "", *, has_stories: bool = True) -> Item:
    stories = row["stories"] if isinstance(row.get("stories"), list) else []
    fields = {
        "name": row["name"],
        "title": title,
        "description": f"{row.get('summary', '')} {row.get('description', '')}",
        "props": props,
        "stories": " ".join(story["name"] for story in stories),
    }
    boost = (1 if has_stories else _NO_STORY_BOOST) * (_DEPRECATED_BOOST if "deprecated" in row else 1)
    shown = pick(row, "id", "name", "description", "summary", "deprecated")
    return {"kind": "component", **shown, "hasStories": has_stories}, Document(fields, boost)


def _page_item(page: Manifest) -> Item:
    title = page.get("title") or page["name"]
    name = title.rpartition("/")[2] + ("" if page["name"] == "Docs" else f" {page['name']}")
    content = prose_of(page.get("content") or "")
    fields = {"name": name, "title": title, "description": page.get("summary") or "", "content": content}
    shown = pick(page, "id", "name", "title", "summary")
    return {"kind": "doc", **shown}, Document(fields, _PAGE_BOOST)


def _searchable(items: list[Item]) -> Searchable:
    return Searchable([row for row, _ in items], SearchIndex([document for _, document in items]))


@query
def _local_items(snapshot: Snapshot) -> list[Item]:
    def item(component: Component) -> Item:
        target = component.target
        names = [*likely_prop_names(snapshot, target), *declaration(snapshot, target).members] if target else []
        names += [part.name for part in component.subcomponents]
        row = component_row(snapshot, component, with_stories=True)
        return _component_item(row, component.title, " ".join(names), has_stories=component.has_stories)

    components = (*storied_components(snapshot), *storyless_components(snapshot))
    return [*map(item, components), *(_page_item(doc_manifest(snapshot, entry)) for entry in docs_pages(snapshot))]


@query
def local_searchable(snapshot: Snapshot) -> Searchable:
    return _searchable(_local_items(snapshot))


def composed_searchable(components: list[Manifest], pages: list[Manifest]) -> Searchable:
    def props(component: Manifest) -> str:
        return " ".join(name for key in DOCGEN_KEYS for name in (component.get(key) or {}).get("props") or ())

    return _searchable([*(_component_item(row, row["id"], props(row)) for row in components), *map(_page_item, pages)])
