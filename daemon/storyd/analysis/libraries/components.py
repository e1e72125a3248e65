"""Lists the components that a package's entries export, each under the name that its users write."""

import re
from collections.abc import Iterable, Iterator

from attrs import Factory, evolve, frozen

from storyd.analysis.components.model import Framework
from storyd.analysis.examples.snippet import SIDE_EFFECT
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.module import NAMESPACE, Export, Import
from storyd.analysis.libraries.declarations import Declarations, LibraryName
from storyd.analysis.libraries.kinds import ValueKind, ValueKinds, Verdict

_DEEPEST_PART = 3
_ROOT = "Root"
_COMPONENT_NAME = re.compile(
    r"(?:unstable_|Unstable_|UNSTABLE_)?(?:[A-Z][A-Z0-9]*[a-z][A-Za-z0-9]*|[A-Z][A-Z0-9]{0,4})"
)
_NO_PART = frozenset({"WrappedComponent", "Consumer"})
_SELECTOR = re.compile(r"""ɵɵ(?:Component|Directive)Declaration<[^,<]*(?:<[^"]*>)?,\s*"([^"]+)\"""")
# A list of links and its heading, such as "Demos:", say nothing of the component.
_LINK_LINE = re.compile(r"^(?:[\w ]{1,20}:|\s*[-*] (?:\w+ )?\[[^\]]*\]\([^)]*\))[ \t]*$", re.M)
_LONGEST_DESCRIPTION = 400
_KEPT_TAGS = ("deprecated", "internal", "private", "ignore", "hidden", "summary")


@frozen
class PackageEntry:
    """A specifier that a package can be imported by, and the file that declares what it exports."""

    specifier: str
    path: str


@frozen
class ExportRoute:
    """A way to a component: what is imported from where, and then its members. `name` is what code calls it."""

    specifier: str
    names: tuple[str, ...]
    name: str

    def as_import(self) -> Import:
        """Says how the first part of `name` is imported. A custom element is registered by loading its module."""
        if self.name.count(".") >= len(self.names):
            return Import(self.specifier, NAMESPACE)
        return Import(self.specifier, SIDE_EFFECT if self.names[0].startswith("<") else self.names[0])


@frozen
class LibraryComponent:
    """`routes` has the preferred one first. `doc` holds only what a search needs, and `terms` more words for one.

    `place` is the file and the name of its declaration, where it has one of its own.
    """

    routes: tuple[ExportRoute, ...]
    doc: Doc = Factory(Doc)
    terms: tuple[str, ...] = ()
    place: tuple[str, str] | None = None
    selector: str | None = None
    is_namespace: bool = False

    @property
    def name(self) -> str:
        return self.routes[0].name


def is_exported_component_name(name: str) -> bool:
    """Leaves out constants such as `DEFAULT_THEME`, but not `OTP` or `H1`."""
    return _COMPONENT_NAME.fullmatch(name) is not None


def _label(specifier: str) -> str:
    return specifier.rpartition("/")[2].partition(".")[0]


def _pascal_case(specifier: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split(r"[\W_]+", _label(specifier)))


def brief_doc(doc: Doc) -> Doc:
    """Keeps what a search needs of a comment."""
    description = _LINK_LINE.sub("", doc.description).strip() or doc.first("description") or ""
    return Doc(description[:_LONGEST_DESCRIPTION], {name: doc.tags[name] for name in _KEPT_TAGS if name in doc.tags})


def _prop_names(declared: LibraryName | None, name: str) -> tuple[str, ...]:
    """Lists the keys of the interface that is named after a component, which is enough to search by."""
    types = declared.file.module.types if declared and declared.file.module else {}
    found = types.get(f"{name}OwnProps") or types.get(f"{name}Props")
    members = nodes.parts(nodes.field(found.declaration, "body")) if found else []
    return tuple(filter(None, (nodes.key_name(nodes.field(member, "name")) for member in members)))


def _selector(declared: LibraryName | None) -> str | None:
    binding = declared.file.module.bindings.get(declared.name) if declared and declared.file.module else None
    found = _SELECTOR.search(nodes.text(binding.declaration)) if binding else None
    return found[1] if found else None


def _family(names: Iterable[str], label: str) -> str | None:
    """Gives `Dialog` for a module that has each part under two names, as `Root` and `Dialog` or `DialogTitle`."""
    return max((name for name in names if name != _ROOT and label.endswith(name)), key=len, default=None)


class ComponentLister:
    def __init__(self, declarations: Declarations, framework: Framework) -> None:
        self._declarations = declarations
        self._kinds = ValueKinds(declarations)
        self._framework = framework
        # A template names each component by itself, and has no `Table.Row`.
        self._has_dotted_names = framework in (Framework.REACT, Framework.SVELTE)

    def components(self, entry: PackageEntry) -> Iterator[LibraryComponent]:
        """Gives an entry's components, each before its parts. One that has several names comes once for each."""
        file = self._declarations.open(entry.path)
        label = _pascal_case(entry.specifier)
        is_namespace = self._has_dotted_names and _ROOT in file.exports and not _family(file.exports, label)
        if is_namespace:
            yield from self._read(ExportRoute(entry.specifier, (), label), self._kinds.of(LibraryName(file, NAMESPACE)))
            return
        if file.module is None:
            yield LibraryComponent((ExportRoute(entry.specifier, ("default",), label),), place=(file.path, "default"))
        for name, lister in self._declarations.exported(file):
            if name != "default" and not is_exported_component_name(name):
                continue
            declared = self._declarations.find_export(lister, name, is_value=True)
            local = name if name != "default" else _default_name(declared, label)
            if declared is not None and is_exported_component_name(local):
                doc = _comment_on(lister.exports[name])
                yield from self._read(ExportRoute(entry.specifier, (name,), local), self._kinds.of(declared), doc)

    def _read(self, route: ExportRoute, kind: ValueKind, doc: Doc | None = None) -> Iterator[LibraryComponent]:
        declared, own_name = kind.declared, route.name.rpartition(".")[2]
        is_guess = kind.verdict is Verdict.UNKNOWN and not own_name.isupper() and not own_name.endswith("Context")
        is_component = kind.verdict is Verdict.COMPONENT or is_guess
        selector = _selector(declared) if self._framework is Framework.ANGULAR else None
        if self._framework is Framework.ANGULAR and selector is None:
            return
        parts = list(self._parts(route, kind))
        if is_component or parts:
            yield LibraryComponent(
                (route,),
                brief_doc((doc or Doc()).over(declared.doc if declared else Doc())),
                _prop_names(declared, route.name.replace(".", "")),
                (declared.file.path, declared.name) if declared else None,
                selector,
                is_namespace=not is_component,
            )
            yield from parts

    def _parts(self, route: ExportRoute, kind: ValueKind) -> Iterator[LibraryComponent]:
        if not self._has_dotted_names or route.name.count(".") >= _DEEPEST_PART - 1:
            return
        for name, member in kind.members.items():
            if is_exported_component_name(name) and name not in _NO_PART:
                part = member.kind()
                inner = ExportRoute(route.specifier, (*route.names, name), f"{route.name}.{name}")
                # `Dialog.Root` may be `Dialog` itself, and its parts are not listed again.
                is_owner = part.declared is not None and part.declared == kind.declared
                yield from self._read(inner, evolve(part, members={}) if is_owner else part, member.doc)

    def merged(self, found: Iterable[LibraryComponent]) -> list[LibraryComponent]:
        """Joins the names of one component. Of two that are equally good, the earlier is preferred."""
        listed = list(found)
        by_name = {(item.routes[0].specifier, item.name): item for item in listed}
        twins = _twins(listed)
        copies = _copied_entries(listed)
        merged: dict[object, LibraryComponent] = {}
        # The key of the first component with each name, and of the first at each place.
        firsts: dict[object, object] = {}
        for item in sorted(listed, key=lambda item: (item.routes[0].specifier, item.name) in twins):
            specifier = item.routes[0].specifier
            leader = by_name[specifier, twins.get((specifier, item.name), item.name)]
            key: object = (leader.place, leader.name)
            firsts.setdefault(leader.name, key)
            firsts.setdefault(leader.place, key)
            if specifier in copies:
                key = firsts[leader.name]
            elif leader.routes[0].names == ("default",):
                key = firsts[leader.place]
            merged[key] = _with_routes_of(merged[key], item) if key in merged else item
        return list(merged.values())


def _with_routes_of(first: LibraryComponent, other: LibraryComponent) -> LibraryComponent:
    routes = tuple(dict.fromkeys((*first.routes, *other.routes)))
    doc = Doc(first.doc.description or other.doc.description, first.doc.tags)
    return evolve(first, routes=routes, doc=doc, terms=first.terms or other.terms)


def _copied_entries(listed: list[LibraryComponent]) -> set[str]:
    """Finds the entries that are another build of earlier ones: they have several names, and none is new."""
    by_entry: dict[str, set[str]] = {}
    for item in listed:
        by_entry.setdefault(item.routes[0].specifier, set()).add(item.name)
    copies: set[str] = set()
    known: set[str] = set()
    for specifier, names in by_entry.items():
        if names <= known and len(names) > max(1, len(known) / 2):
            copies.add(specifier)
        known |= names
    return copies


def _twins(listed: list[LibraryComponent]) -> dict[tuple[str, str], str]:
    """Maps each second name in an entry to the first: `TableRow` to `Table.Row`, and `Root` to `Dialog`."""
    modules: dict[tuple[str, str], set[str]] = {}
    for item in listed:
        owner, _, name = item.name.rpartition(".")
        modules.setdefault((item.routes[0].specifier, owner), set()).add(name)
    twins: dict[tuple[str, str], str] = {}
    for (specifier, owner), names in modules.items():
        family = _family(names, owner or _pascal_case(specifier)) if _ROOT in names else None
        for name in sorted(names):
            long = f"{family}{name.removeprefix(_ROOT)}"
            if family and long in names and owner:
                twins[specifier, f"{owner}.{long}"] = f"{owner}.{name}"
            elif family and long in names:
                twins[specifier, name] = long
            if owner and (flat := owner.replace(".", "") + name) in modules.get((specifier, ""), ()):
                twins[specifier, flat] = f"{owner}.{name}"
    # A name that has parts stays, so that they keep their owner.
    return {key: name for key, name in twins.items() if key not in modules}


def _default_name(declared: LibraryName | None, label: str) -> str:
    """Names a default export as it is declared if that agrees with its entry, and else after the entry."""
    own = declared.name if declared else ""
    agrees = label.casefold().endswith(own.casefold()) or own.casefold().endswith(label.casefold())
    if own and agrees:
        return own
    return label


def _comment_on(export: Export) -> Doc:
    """Reads a comment in a barrel, which is where an old name is deprecated."""
    is_alone = export.is_declaration or len(nodes.parts(export.node.parent)) == 1
    doc = parse_doc(nodes.doc_comment(export.node) or (nodes.doc_comment(export.statement) if is_alone else None))
    return doc if export.is_declaration else Doc(tags=doc.tags)
