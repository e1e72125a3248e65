"""What there is to draw: which subjects a change reaches, and the order for each in one workspace."""

import hashlib
from collections.abc import Iterable, Iterator

from storyd.analysis.diff.model import DEFAULT_WIDTH, LEAST_SIZE, MOST_SIZE, Subject, Variant
from storyd.analysis.index.model import Entry
from storyd.analysis.spec.drawing import DrawnPage
from storyd.services.diff.takes import Order
from storyd.services.index.service import story_index
from storyd.services.mockup import files
from storyd.services.mockup.changes import files_in_mockups
from storyd.services.mockup.drawing import Drawing, saved_drawing
from storyd.services.mockup.policy import loading_policy
from storyd.services.stories.graph import graph_with
from storyd.services.stories.restarts import build_stamp
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query

MOCKUP = "mockup:"


def story_order(entry: Entry) -> Order:
    return Order(Subject(entry.id, entry.title, entry.name))


def mockup_job(drawing: Drawing, page: DrawnPage) -> dict[str, object]:
    return {"page": page, "components": drawing.components, "globals": page["globals"]}


def page_order(snapshot: Snapshot, name: str, drawing: Drawing, page: DrawnPage) -> Order:
    subject = Subject(f"{MOCKUP}{name}/{page['id']}", name, page["id"], "mockup")
    usual = Variant(min(max(page["width"] or DEFAULT_WIDTH, LEAST_SIZE), MOST_SIZE), globals=dict(page["globals"]))
    return Order(subject, usual, mockup_job(drawing, page), loading_policy(snapshot))


def _mockup_orders(snapshot: Snapshot, id: str) -> Iterator[Order]:
    name, _, page_id = id.removeprefix(MOCKUP).partition("/")
    if name not in files.mockup_names(snapshot):
        return
    drawing = saved_drawing(snapshot, name)
    if drawing.pages is None:
        error = next((issue.message for issue in drawing.issues if issue.severity == "error"), "")
        yield Order(Subject(id, name, page_id or name, "mockup"), problem=f"Its spec has errors. {error}")
    for page in drawing.pages or ():
        if page_id in ("", page["id"]):
            yield page_order(snapshot, name, drawing, page)


def orders_for(snapshot: Snapshot, ids: Iterable[str]) -> list[Order]:
    """Gives those that exist, with the stories of one file together. An id may be that of a whole mockup."""
    wanted = set(ids)
    entries = [entry for entry in story_index(snapshot).entries.values() if entry.id in wanted]
    orders = [story_order(entry) for entry in sorted(entries, key=lambda entry: entry.import_path)]
    return orders + [order for id in sorted(wanted) if id.startswith(MOCKUP) for order in _mockup_orders(snapshot, id)]


@query
def sources_stamp(snapshot: Snapshot) -> str:
    """Changes with any file that a page of Storybook may have loaded."""
    build = build_stamp(snapshot)
    paths = sorted({*graph_with(snapshot, files_in_mockups(snapshot)).targets, *build.static_files})
    digests = [(path, disk.digest(snapshot, path)) for path in paths]
    return hashlib.sha256(ascii((digests, build.digests, build.layout)).encode()).hexdigest()
