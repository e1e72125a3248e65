"""Where docs come from: this project, or another Storybook's manifests in a folder or at an address."""

import posixpath
from abc import ABC, abstractmethod
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from attrs import frozen

from storyd.analysis import manifests
from storyd.analysis.js.values import lookup
from storyd.services.docs import manifest
from storyd.services.docs.catalog import docs_pages
from storyd.services.docs.fetch import (
    MAX_MANIFEST_BYTES,
    QUICK_SECONDS,
    TIMEOUT_SECONDS,
    Fetcher,
    SourceUnavailable,
    parse_manifest,
)
from storyd.services.docs.manifest import Manifest, pick
from storyd.services.docs.search import Searchable, composed_searchable, local_searchable
from storyd.services.index.config import storybook_config
from storyd.workspace import disk
from storyd.workspace.facts import PathReader
from storyd.workspace.settings import config_dir, settings
from storyd.workspace.snapshot import Snapshot, query

LOCAL = "local"

_COMPONENTS, _DOCS = "manifests/components.json", "manifests/docs.json"
_VERSIONS = (0, 1)


@frozen
class Ref:
    id: str
    title: str
    url: str


@query
def composed_refs(snapshot: Snapshot) -> tuple[Ref, ...]:
    """From Storybook's `refs`, and from those in storyd.json, which win."""
    found = {}
    for id, ref in storybook_config(snapshot).refs.items():
        url, title = ref if isinstance(ref, str) else lookup(ref, "url"), lookup(ref, "title")
        if isinstance(url, str) and not lookup(ref, "disable"):
            # Storybook lower-cases the key.
            found[id.lower()] = Ref(id.lower(), title if isinstance(title, str) else id, url)
    for id, own in settings(snapshot).refs.items():
        found[id.lower()] = Ref(id, own.title or id, own.url)
    return tuple(found.values())


class Source(ABC):
    """Serves one request. Its methods raise SourceUnavailable; `needed` makes them wait for a slow server."""

    id: str
    title: str
    url: str | None = None
    needed = False
    is_searched_in_part = False
    # Seconds since the server last confirmed what was read from it, if it did not just now.
    age: float | None = None
    # Why its docs pages could not be read, although its components could.
    docs_problem: str | None = None

    def prefetch(self) -> None:  # noqa: B027 - optional
        """Starts reading the listing, so that several sources load side by side."""

    @abstractmethod
    def listing(self, *, with_stories: bool) -> Manifest: ...

    @abstractmethod
    def entry(self, id: str) -> Manifest | None:
        """{kind: "component", component} or {kind: "doc", doc}."""

    @abstractmethod
    def stories(self, id: str) -> Manifest | None:
        """A component's id, name, import and stories."""

    @abstractmethod
    def searchable(self) -> Searchable: ...

    def as_json(self) -> Manifest:
        return {"id": self.id, "title": self.title} | ({"url": self.url} if self.url else {})


class LocalSource(Source):
    id, title = LOCAL, "Local"

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def listing(self, *, with_stories: bool) -> Manifest:
        return manifest.listing(self._snapshot, with_stories)

    def entry(self, id: str) -> Manifest | None:
        if component := manifest.component_manifest(self._snapshot, id):
            return {"kind": "component", "component": component}
        page = next((entry for entry in docs_pages(self._snapshot) if entry.id == id), None)
        return {"kind": "doc", "doc": manifest.doc_manifest(self._snapshot, page)} if page else None

    def stories(self, id: str) -> Manifest | None:
        return manifest.stories_manifest(self._snapshot, id)

    def searchable(self) -> Searchable:
        return local_searchable(self._snapshot)


def _read_manifest_file(path: str) -> Any:
    """The parsed file, or what is wrong with it as (message, whether it is simply missing)."""
    try:
        with open(path, "rb") as file:
            body = file.read(MAX_MANIFEST_BYTES + 1)
        return (
            (f"{path} is larger than the limit of 64 MiB.", False)
            if len(body) > MAX_MANIFEST_BYTES
            else parse_manifest(path, body)
        )
    except (OSError, ValueError) as error:
        return f"{path} cannot be read: {getattr(error, 'strerror', error)}.", isinstance(error, FileNotFoundError)
    except SourceUnavailable as error:
        return error.message, False


_MANIFEST_FILE = PathReader(_read_manifest_file)


class ComposedSource(Source):
    def __init__(self, snapshot: Snapshot, ref: Ref, fetcher: Fetcher) -> None:
        self.id, self.title = ref.id, ref.title
        self._snapshot = snapshot
        self._fetcher = fetcher
        self._started: set[str] = set()
        self._listed: Manifest | None = None
        try:
            address = urlsplit(ref.url)
        except ValueError:
            # It then fails as a folder, for this source alone.
            address = urlsplit("")
        self._is_remote = address.scheme in ("http", "https")
        if self._is_remote:
            # Credentials and tokens in the address would otherwise reach answers.
            self.url = base = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"
        else:
            self.url = ref.url
            base = unquote(address.path) if address.scheme == "file" else ref.url
        for ending in ("/", "/index.html", "/components.json", "/manifests"):
            base = base.removesuffix(ending)
        self._base = base if self._is_remote else self._folder(base)

    def _folder(self, given: str) -> str:
        candidates = [disk.resolved(home, given) for home in (self._snapshot.root, config_dir(self._snapshot))]
        return next((path for path in candidates if disk.kind(self._snapshot, f"{path}/manifests")), candidates[0])

    def prefetch(self) -> None:
        self._start(_COMPONENTS)
        self._start(_DOCS)

    def listing(self, *, with_stories: bool) -> Manifest:
        self.prefetch()
        components = self._components()
        rows = components["components"]
        if with_stories:
            for row in rows.values():
                if isinstance(row.get("stories"), dict):
                    self._start(self._split(row["stories"]["$ref"])[0])
            components = components | {
                "components": {id: row | {"stories": self._stories(row)["stories"]} for id, row in rows.items()}
            }
        docs = self._docs()
        return {"componentManifest": components} | ({"docsManifest": docs} if docs else {})

    def entry(self, id: str) -> Manifest | None:
        self.prefetch()
        rows = self._components()["components"]
        if id in rows:
            row = rows[id]
            identity = pick(row, "id", "name", "description", "summary", "error")
            component = identity | self._follow(row["docgen"]) | identity if row.get("docgen") else dict(row)
            component.pop("argTypes", None)
            component |= self._stories(row)
            if row.get("docs"):
                component["docs"] = {key: self._page(page) for key, page in row["docs"].items()}
            return {"kind": "component", "component": self._checked(component, manifests.COMPONENT, id)}
        attached = (page for row in rows.values() for key, page in (row.get("docs") or {}).items() if key == id)
        page = (self._docs() or {"docs": {}})["docs"].get(id) or next(attached, None)
        return page and {"kind": "doc", "doc": self._page(page)}

    def stories(self, id: str) -> Manifest | None:
        row = self._components()["components"].get(id)
        return row and {"id": id, "name": row["name"]} | self._stories(row)

    def searchable(self) -> Searchable:
        manifests = self.listing(with_stories=False)
        rows = manifests["componentManifest"]["components"]
        # At an address, props and stories would cost two requests for each component.
        self.is_searched_in_part = self._is_remote and any("docgen" in row for row in rows.values())
        whole = rows.values() if self.is_searched_in_part else [(self.entry(id) or {})["component"] for id in rows]
        return composed_searchable(list(whole), list(manifests.get("docsManifest", {}).get("docs", {}).values()))

    def _components(self) -> Manifest:
        self._listed = self._listed or self._versioned(_COMPONENTS, manifests.COMPONENT_LIST)
        return self._listed

    def _docs(self) -> Manifest | None:
        try:
            return self._versioned(_DOCS, manifests.DOC_LIST)
        except SourceUnavailable as error:
            if not error.is_missing:
                self.docs_problem = f"Its docs pages are left out. {error.message}"
            return None

    def _versioned(self, path: str, shape: object) -> Manifest:
        data = self._read(path)
        if isinstance(data, dict) and data.get("v", 0) not in _VERSIONS:
            raise SourceUnavailable(f"{path} has version {data['v']}; storyd reads versions 0 and 1.")
        return self._checked(data, shape, path)

    def _checked(self, data: Any, shape: object, what: str) -> Manifest:
        if place := manifests.misfit(data, shape):
            raise SourceUnavailable(f"{what} of {self.url} is not a valid manifest: see {place}.")
        checked: Manifest = data
        return checked

    def _stories(self, row: Manifest) -> Manifest:
        payload = self._follow(row["stories"]) if isinstance(row.get("stories"), dict) else row
        stories = payload.get("stories") or []
        found = {"stories": list(stories.values()) if isinstance(stories, dict) else stories}
        found |= {"import": payload["import"]} if payload.get("import") else {}
        self._checked({"id": row["id"], "name": row["name"]} | found, manifests.COMPONENT, row["id"])
        return found

    def _page(self, page: Manifest) -> Manifest:
        if not page.get("mdx"):
            return page
        return self._checked(
            {"id": page["id"], "name": page["name"]} | self._follow(page["mdx"]), manifests.DOC, page["id"]
        )

    def _split(self, reference: str) -> tuple[str, list[str]]:
        file, _, fragment = reference.partition("#")
        # Resolved against a root, so that no reference leads out of the source.
        path = posixpath.normpath(posixpath.join("/manifests", unquote(file))).lstrip("/")
        return path, [step.replace("~1", "/").replace("~0", "~") for step in fragment.split("/") if step]

    def _follow(self, reference: Manifest) -> Manifest:
        path, steps = self._split(reference["$ref"])
        target = self._read(path)
        for step in steps:
            if not isinstance(target, dict) or step not in target:
                raise SourceUnavailable(f'{self.url} has nothing at "{reference["$ref"]}".')
            target = target[step]
        return self._checked({} if target is None else target, dict, path)

    def _start(self, path: str) -> None:
        if self._is_remote and path not in self._started:
            self._started.add(path)
            self._fetcher.start(f"{self._base}/{quote(path)}")

    def _read(self, path: str) -> Any:
        if not self._is_remote:
            data = self._snapshot.read(_MANIFEST_FILE, f"{self._base}/{path}")
            if isinstance(data, tuple):
                hint = (
                    " An address must start with http:// or https://, and be valid." if ":" in (self.url or "") else ""
                )
                raise SourceUnavailable(data[0] + hint, is_missing=data[1])
            return data
        self._start(path)
        patience = TIMEOUT_SECONDS if self.needed else QUICK_SECONDS
        data, age = self._fetcher.wait(f"{self._base}/{quote(path)}", patience, self._snapshot.caller)
        self.age = max(age, self.age or 0) if age is not None else self.age
        return data
