"""The checker: compiles a spec against the project's blocks, and reports every problem."""

from collections.abc import Hashable
from functools import partial

import orjson
from attrs import Factory, define, evolve, frozen

from storyd.analysis.json_text import JsonPath, pointer
from storyd.analysis.spec import envelope
from storyd.analysis.spec.declarations import Declarations, cycle_issues
from storyd.analysis.spec.envelope import KEY, NAME, NODE_KEYS, NODE_KEYS_2, declared_issues, unknown_key
from storyd.analysis.spec.issues import Issue, quote
from storyd.analysis.spec.limits import children_of, limit_issue
from storyd.analysis.spec.nodes import Child, Declaration, Node, Page, Part, Reference, Slot, SlotConflict
from storyd.analysis.spec.options import Options, refused_slot
from storyd.analysis.spec.outline import is_computed, is_expression, is_version_2, needed_version, pages_of
from storyd.analysis.spec.parsing import parse_expression
from storyd.analysis.spec.props import PropsChecker, WrittenNode
from storyd.analysis.spec.scopes import Binder, Scope
from storyd.analysis.spec.shapes import ANYTHING, Block, Catalog, Miss, Record
from storyd.analysis.spec.sketch import css_refusals, html_refusals
from storyd.analysis.spec.syntax import dotted
from storyd.analysis.spec.tags import ALLOWED_TAGS
from storyd.analysis.spec.urls import UrlPolicy
from storyd.analysis.suggest import closest, did_you_mean

SKETCH = Block("sketch", "sketch", description="Free HTML and CSS, for what the design system does not have yet.")
FRAGMENT = Block("fragment", "fragment", description="Groups children, as under a `key`, and draws nothing itself.")

_NODE_FORM = 'A node is a string, or an object with exactly one of "type" and "story".'
_NODE_TYPES: dict[str, type] = {"type": str, "story": str, "id": str, "slot": str, "options": dict, "children": list}
_NODE_TYPES_2 = _NODE_TYPES | {"key": object, "spread": object}
_TYPE_NAMES: dict[type, str] = {str: "a string", dict: "an object", list: "a list"}
# A tag with no options is right whatever React's types say, so it needs no compiler.
_BARE_TAGS = {name: Block(name, "tag", (Record({"children": ANYTHING}),)) for name in ALLOWED_TAGS}


@frozen
class Checked:
    """A compiled spec. `is_computed` says that it holds JavaScript or parts, which only the compiler can judge.

    `nodes` has every node, wherever it stands. `component_values` are the components that its JavaScript names, each
    with the path of the text.
    """

    issues: tuple[Issue, ...]
    pages: list[Page] = Factory(list)
    parts: dict[str, Part] = Factory(dict)
    data: list[Declaration] = Factory(list)
    types: list[str] = Factory(list)
    imports: dict[str, str] = Factory(dict)
    is_computed: bool = False
    nodes: list[Node] = Factory(list)
    component_values: list[tuple[JsonPath, Reference]] = Factory(list)


@define
class Memory:
    """The nodes that were faultless in the last spec with no errors, by all that their verdict rested on.

    Its use hides from a query what was read, so it is for writes alone, one at a time.
    """

    faultless: dict[Hashable, set[Hashable]] = Factory(dict)
    style: Record | None = None


def check_spec(spec: object, catalog: Catalog, memory: Memory | None = None) -> Checked:
    """Gives a spec's issues and compiled pages. It does not judge what expressions give.

    With `memory`, the unchanged nodes of a spec that computes nothing are passed over, and no pages are given.
    """
    if not isinstance(spec, dict):
        return Checked((Issue((), "spec-invalid", 'A spec is an object with "version": 1 and a list of "pages".'),))
    computes = is_computed(spec)
    nodes = children_of(spec, computes=computes)
    if limit := limit_issue(spec, nodes):
        return Checked((limit,))
    names = {name for node in nodes if isinstance(node, dict) and isinstance(name := node.get("type"), str)}
    catalog.expect(names - {FRAGMENT.name, *_object(spec.get("parts"))})
    if memory is None or computes:
        return _Checker(catalog, spec, None, computes=computes).check()
    if memory.style is not None and memory.style is not catalog.style():
        memory.faultless, memory.style = {}, None

    def style() -> Record:
        memory.style = catalog.style()
        return memory.style

    checker = _Checker(evolve(catalog, style=style), spec, memory, computes=False)
    checker.check()
    # A fixture's problem is reported at its first use only, which makes its other users look faultless.
    if not any(issue.severity == "error" or issue.code == "fixture-nested" for issue in checker.issues):
        memory.faultless = checker.faultless
    return Checked(tuple(checker.issues))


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


def _own_block(name: str, scope: Scope) -> Block | None:
    """Gives what a `type` means within the spec. As in JSX, a bare name with no capital is never one in scope."""
    head, dot, _ = name.partition(".")
    if name == FRAGMENT.name:
        return FRAGMENT
    if head not in scope or not (dot or head[0].isupper()):
        return None
    if scope[head] == "part":
        return None if dot else Block(name, "part")
    parsed = parse_expression(name)
    is_plain = parsed.tree is not None and not parsed.problems and ".".join(dotted(parsed.tree)) == name
    return Block(name, "local") if is_plain else None


class _Checker:
    def __init__(self, catalog: Catalog, spec: dict[str, object], memory: Memory | None, *, computes: bool) -> None:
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
        self._nodes: list[Node] = []
        self._computes = computes
        self._is_version_2 = is_version_2(spec)
        self._node_types = _NODE_TYPES_2 if self._is_version_2 else _NODE_TYPES
        # The page in hand has its own, with its fixtures.
        self._options = Options({}, self._page_ids, catalog.remote_origins)
        self._imports = {name: id for name, id in _object(spec.get("imports")).items() if isinstance(id, str)}
        self._binder = Binder(self.issues, self._page_ids, self._imports, partial(self._named, "type"), self._tree)
        self._declarations = Declarations(self.issues, self._binder)

    def check(self) -> Checked:
        spec = {key: value for key, value in self._spec.items() if key != "$schema"}
        self.issues += declared_issues(
            spec, envelope.Envelope2 if self._is_version_2 else envelope.Envelope, (), "A spec"
        )
        if not isinstance(self._spec.get("$schema", ""), str):
            self.issues.append(Issue(("$schema",), "spec-invalid", '"$schema" must be a string.'))
        shared, scope = self._shared() if self._computes else (Checked(()), {})
        pages = []
        for index, page in enumerate(_items(spec.get("pages"))):
            if isinstance(page, dict):
                pages.append(self._page(page, ("pages", index), scope))
            else:
                message = 'A page is an object with an "id", a "title" and a "tree".'
                self.issues.append(Issue(("pages", index), "spec-invalid", message))
        has_errors = any(issue.severity == "error" for issue in self.issues)
        if has_errors and spec.get("version") == 1 and needed_version(spec) > 1:
            message = 'Expressions, state, data and parts need "version": 2.'
            self.issues.insert(0, Issue(("version",), "version-low", message, "warning"))
        return evolve(
            shared,
            issues=tuple(self.issues),
            pages=pages,
            nodes=self._nodes,
            component_values=self._binder.component_values,
        )

    def _shared(self) -> tuple[Checked, Scope]:
        """Checks what all pages share, and gives the names that it declares."""
        spec = self._spec
        types = self._declarations.types(_items(spec.get("types")))
        for name, id in _object(spec.get("imports")).items():
            found = self._named("type", id) if isinstance(id, str) else Miss("spec-invalid", "This must be a string.")
            if isinstance(found, Miss):
                self.issues.append(Issue(("imports", name), found.code, found.message, suggestion=found.suggestion))
        scope = self._declarations.shared_scope(spec)
        data = self._declarations.read(spec.get("data"), ("data",), scope)
        parts = {}
        for name, part in _object(spec.get("parts")).items():
            if isinstance(part, dict):
                parts[name] = self._part(name, part, scope)
            else:
                self.issues.append(Issue(("parts", name), "spec-invalid", 'A part is an object with a "tree".'))
        self.issues += cycle_issues(parts)
        return Checked((), parts=parts, data=data, types=types, imports=self._imports, is_computed=True), scope

    def _part(self, name: str, part: dict[str, object], outer: Scope) -> Part:
        path = ("parts", name)
        self.issues += declared_issues(part, envelope.PartEnvelope, path, "A part")
        scope, text = self._declarations.own_scope(part, path, outer), part.get("params")
        params = self._binder.binding(text, (*path, "params"), scope) if isinstance(text, str) else None
        declared = self._declarations.read(part.get("locals"), (*path, "locals"), scope)
        return Part(name, path, params, declared, self._tree(part.get("tree"), (*path, "tree"), scope))

    def _page(self, page: dict[str, object], path: JsonPath, scope: Scope) -> Page:
        form = envelope.PageEnvelope2 if self._is_version_2 else envelope.PageEnvelope
        self.issues += declared_issues(page, form, path, "A page")
        if isinstance(id := page.get("id"), str):
            self._id("page", id, (*path, "id"))
        chosen = _object(page.get("options"))
        if chosen:
            self.issues += declared_issues(chosen, envelope.PageOptions, (*path, "options"), 'A page\'s "options"')
        self._options = self._options_for(_object(page.get("fixtures")), (*path, "fixtures"))
        page_globals = self._globals(chosen, (*path, "options"))
        declared = []
        if self._computes:
            scope = self._declarations.own_scope(page, path, scope)
            declared = self._declarations.read(page.get("locals"), (*path, "locals"), scope)
        width = chosen.get("width")
        return Page(
            id=str(id),
            title=str(page.get("title")),
            globals=page_globals,
            tree=self._tree(page.get("tree"), (*path, "tree"), scope),
            path=path,
            width=width if isinstance(width, int) else None,
            padding=chosen.get("padding") is not False,
            locals=declared,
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

    def _tree(self, children: object, path: JsonPath, scope: Scope) -> list[Child]:
        """Checks the children of a page, a part or an expression."""
        slots = self._children(children, path, scope)
        for name, slot in slots.items():
            if name != "children":
                top = "an expression" if path[-1] != "tree" else "a page" if path[0] == "pages" else "a part"
                message = f"A node at the top of {top} has no parent, and so no slot."
                self.issues.append(Issue((*slot.path, "slot"), "slot-unknown", message))
        return slots["children"].children if "children" in slots else []

    def _children(self, children: object, path: JsonPath, scope: Scope) -> dict[str, Slot]:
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
            if self._computes and is_expression(raw):
                slots[name].children.append(self._binder.expression(raw, (*path, index), scope))
            else:
                slots[name].children.append(self._node(raw, (*path, index), scope))
        if texts:
            slots["children"].children.append("".join(texts))
        return slots

    def _node(self, raw: object, path: JsonPath, scope: Scope) -> Node:
        if not isinstance(raw, dict):
            hint = " Put a number in quotes." if type(raw) in (int, float) else ""
            self.issues.append(Issue(path, "spec-invalid", _NODE_FORM + hint))
            return Node("", None)
        self._node_keys(raw, path)
        key = "type" if "type" in raw else "story"
        is_named = isinstance(raw.get(key), str) and not ("type" in raw and "story" in raw)
        block = self._block(key, raw[key], raw, path, scope) if is_named else None
        # The node's own issues go before its children's, though they can be known only afterwards.
        position = len(self.issues)
        slots = self._children(raw["children"], (*path, "children"), scope) if "children" in raw else {}
        node = Node(raw[key] if is_named else "", block, path=path, id=raw.get("id"))
        self._nodes.append(node)
        given = _object(raw.get("options"))
        if self._is_version_2:
            given = self._computed(node, raw, scope)
        if is_named:
            identity = None if self._memory is None else _identity(block, raw, slots)
            found = () if identity in self._was_faultless else self._fill(node, WrittenNode(path, raw), given, slots)
            self.issues[position:position] = found
            if identity is not None and not found:
                self._is_faultless.add(identity)
        return node

    def _computed(self, node: Node, raw: dict[str, object], scope: Scope) -> dict[str, object]:
        """Reads a node's `key` and `spread`, and gives its options with their expressions read."""
        key, spread, given = raw.get("key"), raw.get("spread"), _object(raw.get("options"))
        if is_expression(key):
            node.key = self._binder.expression(key, (*node.path, "key"), scope)
        elif isinstance(key, str | int | float) and not isinstance(key, bool):
            node.key = key
        elif "key" in raw:
            message = '"key" must be a string, a number or an expression.'
            self.issues.append(Issue((*node.path, "key"), "spec-invalid", message))
        if is_expression(spread) and node.block not in (SKETCH, FRAGMENT):
            node.spread = self._binder.expression(spread, (*node.path, "spread"), scope)
            self.issues += self._options.spread_issues(node.spread, node.block.name if node.block else "")
        elif "spread" in raw:
            message = '"spread" must be an expression, on a component, a part or a tag.'
            self.issues.append(Issue((*node.path, "spread"), "spec-invalid", message))
        if "$" in given:
            message = 'The options as a whole cannot be an expression. Put that under "spread".'
            self.issues.append(Issue((*node.path, "options"), "spec-invalid", message, on_key=True))
            return {}
        is_read = self._computes and node.block is not SKETCH
        return self._binder.members(given, (*node.path, "options"), scope) if is_read else given

    def _node_keys(self, raw: dict[str, object], path: JsonPath) -> None:
        for key, value in raw.items():
            expected = self._node_types.get(key)
            if expected is None:
                issue = unknown_key((*path, key), "A node", list(NODE_KEYS_2 if self._is_version_2 else NODE_KEYS))
                self.issues.append(evolve(issue, message=f'{issue.message} Props go in "options".'))
            elif not isinstance(value, expected):
                self.issues.append(Issue((*path, key), "spec-invalid", f'"{key}" must be {_TYPE_NAMES[expected]}.'))
        if ("type" in raw) == ("story" in raw):
            self.issues.append(Issue(path, "spec-invalid", _NODE_FORM))
        if isinstance(id := raw.get("id"), str):
            self._id("node", id, (*path, "id"))

    def _block(self, key: str, name: str, raw: dict[str, object], path: JsonPath, scope: Scope) -> Block | None:
        if key == "type" and self._is_version_2 and (own := _own_block(name, scope)):
            return own
        if key == "type" and name == SKETCH.name:
            return SKETCH
        if key == "type" and name in ALLOWED_TAGS:
            has_slots = any(isinstance(child, dict) and "slot" in child for child in _items(raw.get("children")))
            return self._catalog.tag(name) if raw.get("options") or has_slots else _BARE_TAGS[name]
        found = self._named(key, name)
        if isinstance(found, Miss):
            if found.code == "type-unknown" and (near := closest(name, _object(self._spec.get("parts")))):
                found = Miss(found.code, f"There is no part or component {quote(name)}.{did_you_mean(near)}", near)
            self.issues.append(Issue((*path, key), found.code, found.message, suggestion=found.suggestion))
            return None
        return found

    def _named(self, key: str, name: str) -> Block | Miss:
        if (key, name) not in self._blocks:
            self._blocks[key, name] = self._catalog.component(name) if key == "type" else self._catalog.story(name)
        return self._blocks[key, name]

    def _fill(self, node: Node, written: WrittenNode, given: dict[str, object], slots: dict[str, Slot]) -> list[Issue]:
        """Gives a node its props, from its options and children, and returns what is wrong with them."""
        if node.block is SKETCH:
            return self._sketch(node, given, written)
        issues: list[Issue] = []
        if given:
            node.props, findings = self._options.expand(given, node.block.name if node.block else "")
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
        if node.block is FRAGMENT and (given or slots.keys() - {"children"}):
            issues.append(written.issue("option-unknown", "A fragment takes only a key and children."))
        elif node.block is not None and node.block.kind in ("component", "story", "tag"):
            issues += self._props.check(node, node.block, written)
        return issues

    def _sketch(self, node: Node, given: dict[str, object], written: WrittenNode) -> list[Issue]:
        node.props, findings = self._options.fill_fixtures(given)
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
