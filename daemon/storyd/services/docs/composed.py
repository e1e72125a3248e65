"""Another Storybook's manifests, in a folder or at an address."""

import posixpath
from typing import TypeVar
from urllib.parse import quote, unquote, urlsplit

from attrs import Factory, evolve, frozen

from storyd.analysis.components.documents import ComponentDocs, DocsEntry, DocsListing, DocsPage, ForeignJson
from storyd.analysis.components.from_json import InvalidManifest, from_json
from storyd.services.docs.fetch import (
    MAX_MANIFEST_BYTES,
    QUICK_SECONDS,
    TIMEOUT_SECONDS,
    Fetcher,
    SourceUnavailable,
    parse_manifest,
)
from storyd.services.docs.search import Searchable, composed_searchable
from storyd.services.docs.sources import Ref, Source
from storyd.workspace import disk
from storyd.workspace.facts import PathReader
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath

T = TypeVar("T")

_COMPONENTS, _DOCS = "manifests/components.json", "manifests/docs.json"
_VERSIONS = (0, 1)
_IDENTITY = ("id", "name", "description", "summary", "error")


@frozen
class _Pointer:
    """A place in another file of the same source."""

    reference: str


@frozen
class _Row:
    """A row of either manifest. In version 1 it points to most of its contents."""

    id: str
    name: str
    docgen: _Pointer | None = None
    mdx: _Pointer | None = None
    stories: object = None
    docs: dict[str, "_Row"] = Factory(dict)
    original: ForeignJson = Factory(dict)


@frozen
class _ComponentsFile:
    v: int
    components: dict[str, _Row]
    original: ForeignJson = Factory(dict)


@frozen
class _DocsFile:
    v: int
    docs: dict[str, _Row]
    original: ForeignJson = Factory(dict)


@frozen
class _UnreadableFile:
    message: str
    is_missing: bool = False


def _read_manifest_file(path: str) -> object:
    """Gives a file's JSON, or an _UnreadableFile."""
    try:
        with open(path, "rb") as file:
            body = file.read(MAX_MANIFEST_BYTES + 1)
        if len(body) > MAX_MANIFEST_BYTES:
            return _UnreadableFile(f"{path} is larger than the limit of 64 MiB.")
        return parse_manifest(path, body)
    except (OSError, ValueError) as error:
        message = f"{path} cannot be read: {getattr(error, 'strerror', error)}."
        return _UnreadableFile(message, is_missing=isinstance(error, FileNotFoundError))
    except SourceUnavailable as error:
        return _UnreadableFile(error.message)


_MANIFEST_FILE = PathReader(_read_manifest_file)


class ComposedSource(Source):
    def __init__(self, snapshot: Snapshot, ref: Ref, fetcher: Fetcher) -> None:
        self.id, self.title = ref.id, ref.title
        self._snapshot = snapshot
        self._fetcher = fetcher
        self._started: set[str] = set()
        self._listed: _ComponentsFile | None = None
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
            base = filepath.from_url(ref.url) if address.scheme == "file" else ref.url
        for ending in ("/", "/index.html", "/components.json", "/manifests"):
            base = base.removesuffix(ending)
        self._base = base if self._is_remote else self._folder(base)

    def _folder(self, given: str) -> str:
        candidates = [disk.resolved(home, given) for home in (self._snapshot.root, config_dir(self._snapshot))]
        return next((path for path in candidates if disk.kind(self._snapshot, f"{path}/manifests")), candidates[0])

    def prefetch(self) -> None:
        self._start(_COMPONENTS)
        self._start(_DOCS)

    def listing(self, *, with_stories: bool) -> DocsListing:
        self.prefetch()
        listed = self._components()
        for row in listed.components.values():
            if with_stories and isinstance(row.stories, dict):
                self._start(self._split(self._checked(row.stories, _Pointer, row.id))[0])
        components = {
            id: self._listed_component(row, with_stories=with_stories) for id, row in listed.components.items()
        }
        docs = self._docs()
        if docs is None:
            return DocsListing(components, components_header=listed.original)
        pages = {id: self._checked(row.original, DocsPage, _DOCS) for id, row in docs.docs.items()}
        return DocsListing(components, pages, listed.original, docs.original)

    def _listed_component(self, row: _Row, *, with_stories: bool) -> ComponentDocs:
        given = row.original | {"stories": self._stories(row)["stories"]} if with_stories else row.original
        shown = {key: given.get(key) for key in (*_IDENTITY, "deprecated")}
        if isinstance(given.get("stories"), list):
            shown["stories"] = given["stories"]
        return evolve(self._checked(shown, ComponentDocs, _COMPONENTS), original=given)

    def entry(self, id: str) -> DocsEntry | None:
        self.prefetch()
        rows = self._components().components
        if id in rows:
            return self._component(rows[id])
        docs = self._docs()
        page = docs.docs.get(id) if docs else None
        page = page or next((row.docs[id] for row in rows.values() if id in row.docs), None)
        return self._checked(self._page(page), DocsPage, id) if page else None

    def _component(self, row: _Row) -> ComponentDocs:
        component = dict(row.original)
        if row.docgen:
            identity = {key: row.original[key] for key in _IDENTITY if key in row.original}
            component = identity | self._follow(row.docgen) | identity
        component.pop("argTypes", None)
        component |= self._stories(row)
        if row.docs:
            component["docs"] = {key: self._page(page) for key, page in row.docs.items()}
        return self._checked(component, ComponentDocs, row.id)

    def stories(self, id: str) -> ComponentDocs | None:
        row = self._components().components.get(id)
        if row is None:
            return None
        found = self._checked({"id": id, "name": row.name} | self._stories(row), ComponentDocs, id)
        # A caller may keep only some of the stories.
        return evolve(found, original=None)

    def searchable(self) -> Searchable:
        listing, rows = self.listing(with_stories=False), self._components().components.values()
        # At an address, props and stories would cost two requests for each component.
        self.is_searched_in_part = self._is_remote and any(row.docgen for row in rows)
        components = listing.components.values() if self.is_searched_in_part else map(self._component, rows)
        return composed_searchable(components, (listing.pages or {}).values())

    def _components(self) -> _ComponentsFile:
        self._listed = self._listed or self._versioned(_COMPONENTS, _ComponentsFile)
        return self._listed

    def _docs(self) -> _DocsFile | None:
        try:
            return self._versioned(_DOCS, _DocsFile)
        except SourceUnavailable as error:
            # Hosts refuse a file that is not there in many ways, so the components are given in any case.
            self.docs_problem = None if error.is_missing else error.message
            return None

    def _versioned(self, path: str, declaration: type[T]) -> T:
        data = self._read(path)
        if isinstance(data, dict) and data.get("v", 0) not in _VERSIONS:
            raise SourceUnavailable(f"{path} has version {data['v']}; storyd reads versions 0 and 1.")
        return self._checked(data, declaration, path)

    def _checked(self, data: object, declaration: type[T], what: str) -> T:
        try:
            return from_json(data, declaration)
        except InvalidManifest as error:
            raise SourceUnavailable(f"{what} of {self.url} is not a valid manifest: {error}.") from None

    def _stories(self, row: _Row) -> ForeignJson:
        is_pointer = isinstance(row.stories, dict)
        payload = self._follow(self._checked(row.stories, _Pointer, row.id)) if is_pointer else row.original
        stories = payload.get("stories") or []
        found = {"stories": list(stories.values()) if isinstance(stories, dict) else stories}
        return found | {"import": payload["import"]} if payload.get("import") else found

    def _page(self, row: _Row) -> ForeignJson:
        return {"id": row.id, "name": row.name} | self._follow(row.mdx) if row.mdx else row.original

    def _split(self, pointer: _Pointer) -> tuple[str, list[str]]:
        file, _, fragment = pointer.reference.partition("#")
        # Resolved against a root, so that no reference leads out of the source.
        path = posixpath.normpath(posixpath.join("/manifests", unquote(file))).lstrip("/")
        return path, [step.replace("~1", "/").replace("~0", "~") for step in fragment.split("/") if step]

    def _follow(self, pointer: _Pointer) -> ForeignJson:
        path, steps = self._split(pointer)
        target = self._read(path)
        for step in steps:
            if not isinstance(target, dict) or step not in target:
                raise SourceUnavailable(f'{self.url} has nothing at "{pointer.reference}".')
            target = target[step]
        if not isinstance(target, dict | None):
            raise SourceUnavailable(f'{self.url} has no object at "{pointer.reference}".')
        return target or {}

    def _start(self, path: str) -> None:
        if self._is_remote and path not in self._started:
            self._started.add(path)
            self._fetcher.start(f"{self._base}/{quote(path)}")

    def _read(self, path: str) -> object:
        if not self._is_remote:
            data = self._snapshot.read(_MANIFEST_FILE, f"{self._base}/{path}")
            if isinstance(data, _UnreadableFile):
                hint = (
                    " An address must start with http:// or https://, and be valid." if ":" in (self.url or "") else ""
                )
                raise SourceUnavailable(data.message + hint, is_missing=data.is_missing)
            return data
        self._start(path)
        patience = TIMEOUT_SECONDS if self.needed else QUICK_SECONDS
        data, age = self._fetcher.wait(f"{self._base}/{quote(path)}", patience, self._snapshot.caller)
        self.age = max(age, self.age or 0) if age is not None else self.age
        return data
