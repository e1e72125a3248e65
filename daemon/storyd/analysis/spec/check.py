"""The checker: compiles a spec against the project's blocks, and reports every problem."""

from collections.abc import Hashable

import orjson
from attrs import Factory, define, evolve, frozen

from storyd.analysis.json_text import JsonPath, pointer
from storyd.analysis.spec import envelope
from storyd.analysis.spec.envelope import KEY, MAX_NODES, MAX_PAGES, NAME, NODE_KEYS, declared_issues, unknown_key
from storyd.analysis.spec.issues import Issue, quote
from storyd.analysis.spec.nodes import Declaration, Node, Page, Part, Slot, SlotConflict
from storyd.analysis.spec.options import Options, refused_slot
from storyd.analysis.spec.outline import pages_of
from storyd.analysis.spec.props import PropsChecker, WrittenNode
from storyd.analysis.spec.shapes import ANYTHING, Block, Catalog, Miss, Record
from storyd.analysis.spec.sketch import css_refusals, html_refusals
from storyd.analysis.spec.tags import ALLOWED_TAGS
from storyd.analysis.spec.urls import UrlPolicy

SKETCH = Block("sketch", "sketch", description="Free HTML and CSS, for what the design system does not have yet.")

_NODE_FORM = 'A node is a string, or an object with exactly one of "type" and "story".'
_NODE_TYPES = {"type": str, "story": str, "id": str, "slot": str, "options": dict, "children": list}
_TYPE_NAMES = {str: "a string", dict: "an object", list: "a list"}
# A tag with no options is right whatever React's types say, so it needs no compiler.
_BARE_TAGS = {name: Block(name, "tag", (Record({"children": ANYTHING}),)) for name in ALLOWED_TAGS}


@frozen
class Checked:
    """A compiled spec. `is_computed` says that it holds JavaScript or parts, which only the compiler can judge."""

    issues: tuple[Issue, ...]
    pages: list[Page] = Factory(list)
    parts: dict[str, Part] = Factory(dict)
    data: list[Declaration] = Factory(list)
    types: list[str] = Factory(list)
    imports: dict[str, str] = Factory(dict)
    is_computed: bool = False


@define
class Memory:
    """The nodes that were faultless in the last spec with no errors, by all that their verdict rested on.

    Its use hides from a query what was read, so it is for writes alone, one at a time.
    """

    faultless: dict[Hashable, set[Hashable]] = Factory(dict)
    style: Record | None = None


def check_spec(spec: object, catalog: Catalog, memory: Memory | None = None) -> Checked:
    """Gives a spec's issues and compiled pages. With `memory`, unchanged nodes are passed over, and no pages given."""
    if not isinstance(spec, dict):
        return Checked((Issue((), "spec-invalid", 'A spec is an object with "version": 1 and a list of "pages".'),))
    nodes = _first_nodes(spec)
    if limit := _limit_issue(spec, nodes):
        return Checked((limit,))
    catalog.expect({name for node in nodes if isinstance(node, dict) and isinstance(name := node.get("type"), str)})
    if memory is None:
        checker = _Checker(catalog, spec, None)
        pages = checker.pages()
        return Checked(tuple(checker.issues), pages)
    if memory.style is not None and memory.style is not catalog.style():
        memory.faultless, memory.style = {}, None

    def style() -> Record:
        memory.style = catalog.style()
        return memory.style

    checker = _Checker(evolve(catalog, style=style), spec, memory)
    checker.pages()
    # A fixture's problem is reported at its first use only, which makes its other users look faultless.
    if not any(issue.severity == "error" or issue.code == "fixture-nested" for issue in checker.issues):
        memory.faultless = checker.faultless
    return Checked(tuple(checker.issues))


def _first_nodes(spec: dict[str, object]) -> list[object]:
    """Lists the nodes and texts of all pages. It stops once they are past the limit."""
    nodes: list[object] = []
    pending = [page.get("tree") for _, page in pages_of(spec)]
    while pending and len(nodes) <= MAX_NODES:
        children = _items(pending.pop())
        nodes += children
        pending += [node["children"] for node in children if isinstance(node, dict) and "children" in node]
    return nodes


def _limit_issue(spec: dict[str, object], nodes: list[object]) -> Issue | None:
    if len(_items(spec.get("pages"))) > MAX_PAGES:
        return Issue(("pages",), "limit-exceeded", f"There are more than the limit of {MAX_PAGES} pages.", on_key=True)
    if len(nodes) > MAX_NODES:
        message = f"There are more than the limit of {MAX_NODES:,} nodes, texts included. Split the mockup."
        return Issue(("pages",), "limit-exceeded", message, on_key=True)
    return None


def _object(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def _items(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _identity(block: Block | None, raw: dict[str, object], slots: dict[str, Slot]) -> Hashable:
    """All of a node that its own verdict rests on. None if that also rests on other blocks, or on other nodes."""
    if block is None or block.gap or block.element_props:
        return None
    parts: list[object] = [raw.get("options")]
    for name, slot in slots.items():
        parts += name, [child if isinstance(child, str) else None for child in slot.children]
    return block, orjson.dumps(parts)


class _Checker:
    def __init__(self, catalog: Catalog, spec: dict[str, object], memory: Memory | None) -> None:
        self.issues: list[Issue] = []
        self.faultless: dict[Hashable, set[Hashable]] = {}
        self._memory = memory
        # Both for the page in hand.
        self._was_faultless: set[Hashable] = set()
        self._is_faultless: set[Hashable] = set()
        self._catalog = catalog
        self._spec = spec
        self._props = PropsChecker(catalog)
        self._sketch_policy = UrlPolicy(catalog.remote_origins, allows_local=False)
        self._page_ids = [id for _, page in pages_of(spec) if isinstance(id := page.get("id"), str)]
        self._first_uses: dict[tuple[str, str], JsonPath] = {}
        self._blocks: dict[tuple[str, str], Block | Miss] = {}
        self._read_sketches: set[tuple[str, str]] = set()

    def pages(self) -> list[Page]:
        spec = {key: value for key, value in self._spec.items() if key != "$schema"}
        self.issues += declared_issues(spec, envelope.Envelope, (), "A spec")
        if not isinstance(self._spec.get("$schema", ""), str):
            self.issues.append(Issue(("$schema",), "spec-invalid", '"$schema" must be a string.'))
        pages = []
        for index, page in enumerate(_items(spec.get("pages"))):
            if isinstance(page, dict):
                pages.append(self._page(page, ("pages", index)))
            else:
                message = 'A page is an object with an "id", a "title" and a "tree".'
                self.issues.append(Issue(("pages", index), "spec-invalid", message))
        return pages

    def _page(self, page: dict[str, object], path: JsonPath) -> Page:
        self.issues += declared_issues(page, envelope.PageEnvelope, path, "A page")
        if isinstance(id := page.get("id"), str):
            self._id("page", id, (*path, "id"))
        chosen = _object(page.get("options"))
        if chosen:
            self.issues += declared_issues(chosen, envelope.PageOptions, (*path, "options"), 'A page\'s "options"')
        options = self._options_for(_object(page.get("fixtures")), (*path, "fixtures"))
        page_globals = self._globals(chosen, (*path, "options"))
        slots = self._children(page.get("tree"), (*path, "tree"), options)
        for name, slot in slots.items():
            if name != "children":
                message = "A node at the top of a page has no parent, and so no slot."
                self.issues.append(Issue((*slot.path, "slot"), "slot-unknown", message))
        width = chosen.get("width")
        return Page(
            id=str(id),
            title=str(page.get("title")),
            globals=page_globals,
            tree=slots["children"].children if "children" in slots else [],
            path=path,
            width=width if isinstance(width, int) else None,
            padding=chosen.get("padding") is not False,
        )

    def _options_for(self, fixtures: dict[str, object], path: JsonPath) -> Options:
        """Checks a page's fixtures, and gives the reader for the options of its nodes."""
        for key in fixtures:
            if not KEY.fullmatch(key):
                message = f"A fixture's key is made of {envelope.KEY_RULE}."
                self.issues.append(Issue((*path, key), "id-invalid", message, on_key=True))
        if self._memory is not None:
            context = orjson.dumps([fixtures, self._page_ids, self._catalog.remote_origins])
            self._was_faultless = self._memory.faultless.get(context, set())
            self._is_faultless = self.faultless.setdefault(context, set())
        return Options(fixtures, self._page_ids, self._catalog.remote_origins)

    def _globals(self, chosen: dict[str, object], path: JsonPath) -> dict[str, object]:
        """Gives a page's globals. They are checked as props are, since decorators pass them on."""
        given = {key: chosen[key] for key in ("theme", "locale", "globals") if chosen.get(key) is not None}
        _, findings = Options({}, (), self._catalog.remote_origins).expand(given)
        self.issues += [Issue((*path, *item.path), item.code, item.message) for item in findings]
        named = _object(given.pop("globals", None))
        return given | named

    def _id(self, kind: str, id: str, path: JsonPath) -> None:
        pattern, rule = (NAME, envelope.NAME_RULE) if kind == "page" else (KEY, envelope.KEY_RULE)
        first = self._first_uses.setdefault((kind, id), path)
        if not pattern.fullmatch(id):
            self.issues.append(Issue(path, "id-invalid", f"A {kind}'s id is made of {rule}."))
        elif first != path:
            message = f"The {kind} id {quote(id)} is already used at {pointer(first[:-1])}."
            self.issues.append(Issue(path, "id-duplicate", message))

    def _children(self, children: object, path: JsonPath, options: Options) -> dict[str, Slot]:
        """Checks a list of children, and groups them by the prop that receives them."""
        slots: dict[str, Slot] = {}
        texts: list[str] = []
        for index, raw in enumerate(_items(children)):
            name = raw.get("slot") if isinstance(raw, dict) else None
            name = name if isinstance(name, str) else "children"
            if name not in slots:
                slots[name] = Slot((*path, index))
            if isinstance(raw, str):
                texts.append(raw)
                continue
            if texts and name == "children":
                slots[name].children.append("".join(texts))
                texts = []
            slots[name].children.append(self._node(raw, (*path, index), options))
        if texts:
            slots["children"].children.append("".join(texts))
        return slots

    def _node(self, raw: object, path: JsonPath, options: Options) -> Node:
        if not isinstance(raw, dict):
            hint = " Put a number in quotes." if type(raw) in (int, float) else ""
            self.issues.append(Issue(path, "spec-invalid", _NODE_FORM + hint))
            return Node("", None)
        self._node_keys(raw, path)
        key = "type" if "type" in raw else "story"
        is_named = isinstance(raw.get(key), str) and not ("type" in raw and "story" in raw)
        block = self._block(key, raw[key], raw, path) if is_named else None
        # The node's own issues go before its children's, though they can be known only afterwards.
        position = len(self.issues)
        slots = self._children(raw["children"], (*path, "children"), options) if "children" in raw else {}
        node = Node(raw[key] if is_named else "", block, path=path, id=raw.get("id"))
        if is_named:
            identity = None if self._memory is None else _identity(block, raw, slots)
            found = () if identity in self._was_faultless else self._fill(node, WrittenNode(path, raw), slots, options)
            self.issues[position:position] = found
            if identity is not None and not found:
                self._is_faultless.add(identity)
        return node

    def _node_keys(self, raw: dict[str, object], path: JsonPath) -> None:
        for key, value in raw.items():
            expected = _NODE_TYPES.get(key)
            if expected is None:
                issue = unknown_key((*path, key), "A node", list(NODE_KEYS))
                self.issues.append(evolve(issue, message=f'{issue.message} Props go in "options".'))
            elif not isinstance(value, expected):
                self.issues.append(Issue((*path, key), "spec-invalid", f'"{key}" must be {_TYPE_NAMES[expected]}.'))
        if ("type" in raw) == ("story" in raw):
            self.issues.append(Issue(path, "spec-invalid", _NODE_FORM))
        if isinstance(id := raw.get("id"), str):
            self._id("node", id, (*path, "id"))

    def _block(self, key: str, name: str, raw: dict[str, object], path: JsonPath) -> Block | None:
        if key == "type" and name == SKETCH.name:
            return SKETCH
        if key == "type" and name in ALLOWED_TAGS:
            has_slots = any(isinstance(child, dict) and "slot" in child for child in _items(raw.get("children")))
            return self._catalog.tag(name) if raw.get("options") or has_slots else _BARE_TAGS[name]
        if (key, name) not in self._blocks:
            self._blocks[key, name] = self._catalog.component(name) if key == "type" else self._catalog.story(name)
        found = self._blocks[key, name]
        if isinstance(found, Miss):
            self.issues.append(Issue((*path, key), found.code, found.message, suggestion=found.suggestion))
            return None
        return found

    def _fill(self, node: Node, written: WrittenNode, slots: dict[str, Slot], options: Options) -> list[Issue]:
        """Gives a node its props, from its options and children, and returns what is wrong with them."""
        given = _object(written.raw.get("options"))
        if node.block is SKETCH:
            return self._sketch(node, given, written, options)
        issues: list[Issue] = []
        if given:
            node.props, findings = options.expand(given, node.block.name if node.block else "")
            if findings:
                issues += map(written.option_issue, findings)
                written = evolve(written, refused=frozenset(f.path for f in findings if f.severity == "error"))
        for name, slot in slots.items():
            place = slot.path[:-1] if name == "children" else (*slot.path, "slot")
            if name != "children" and (refusal := refused_slot(name)):
                issues.append(Issue(place, *refusal))
                continue
            try:
                node.fill(name, slot)
            except SlotConflict as conflict:
                issues.append(Issue(place, "slot-conflict", f"The slot {quote(name)} cannot be filled. {conflict}"))
        if node.block is not None:
            issues += self._props.check(node, node.block, written)
        return issues

    def _sketch(self, node: Node, given: dict[str, object], written: WrittenNode, options: Options) -> list[Issue]:
        node.props, findings = options.fill_fixtures(given)
        declared = list(declared_issues(node.props, envelope.Sketch, (), "A sketch"))
        issues = [written.option_issue(issue) for issue in (*findings, *declared)]
        for key, refusals in (("html", html_refusals), ("css", css_refusals)):
            text = node.props.get(key)
            is_refused = any(issue.path == (key,) for issue in declared)
            if isinstance(text, str) and not is_refused and (key, text) not in self._read_sketches:
                found = refusals(text, self._sketch_policy)
                issues += [written.option_issue(Issue((key,), *refusal)) for refusal in found]
                # The spec is refused either way, so a fixture that many sketches share is read once.
                if not found or given[key] is not text:
                    self._read_sketches.add((key, text))
        if written.raw.get("children"):
            issues.append(Issue((*written.path, "children"), "children-invalid", "A sketch takes no children."))
        return issues
