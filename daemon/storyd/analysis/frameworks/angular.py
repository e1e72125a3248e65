"""An Angular component or directive: its selector, inputs, outputs and projected content."""

import re
from collections.abc import Callable

from attrs import evolve, frozen
from tree_sitter import Node

from storyd.analysis.components.defaults import default_of
from storyd.analysis.components.model import Section
from storyd.analysis.evaluation.evaluate import elements, evaluate, record, string, truth
from storyd.analysis.evaluation.values import UNDEFINED, Expr, Record, Value, is_function, source_of
from storyd.analysis.frameworks.api import (
    Api,
    Member,
    argument,
    first_type_argument,
    type_arguments,
    type_text,
)
from storyd.analysis.frameworks.classes import (
    ClassMember,
    class_behind,
    class_decorators,
    class_members,
    class_name,
    imported_name,
    lineage,
)
from storyd.analysis.frameworks.initial_values import InitialValues, held_value
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.nodes import field, parts, text
from storyd.analysis.markup import comments_before, tags_of

Beyond = Callable[[Expr], Value]

_BINDINGS: dict[str, Section] = {"inputs": Section.PROPS, "outputs": Section.EVENTS}
_TRANSFORMS = {
    **dict.fromkeys(("booleanAttribute", "coerceBooleanProperty"), "boolean"),
    **dict.fromkeys(("numberAttribute", "coerceNumberProperty"), "number"),
}
_WRAPPER_TYPE = re.compile(
    r"(?:InputSignal\w*|ModelSignal|EventEmitter|OutputEmitterRef|OutputRef|Observable|\w*Subject)$"
)
_RECORDED = ("class", "selector", "exportAs", "inputs", "outputs", "queries", "slots", "standalone")
_MOST_HOSTS = 4


def metadata(cls: Expr) -> Record | None:
    """The argument of `@Component` or `@Directive`. None for a class with neither."""
    decorators = class_decorators(cls)
    decorator = decorators.get("Component") or decorators.get("Directive")
    return record(argument(decorator, 0)) if decorator else None


@frozen
class _BuildRecord:
    """What the build of a library recorded of a class in its types, as the arguments of `ɵcmp` or `ɵdir`."""

    selector: str | None
    bindings: dict[Section, list[Node]]
    is_standalone: bool | None


def _build_record(cls: Expr) -> _BuildRecord | None:
    member = next((member for member in class_members(cls) if member.name in ("ɵcmp", "ɵdir")), None)
    if member is None:
        return None
    given = dict(zip(_RECORDED, type_arguments(nodes.first_part(field(member.code.node, "type"))), strict=False))
    return _BuildRecord(
        selector=nodes.string_value(nodes.first_part(given.get("selector"))),
        bindings={section: parts(given.get(key)) for key, section in _BINDINGS.items()},
        is_standalone=text(given["standalone"]) == "true" if "standalone" in given else None,
    )


def read_directive(cls: Expr, beyond: Beyond, *, is_standalone: bool, depth: int = 0) -> Api:
    """`is_standalone` is what holds for a class that does not say."""
    api = Api(is_standalone=is_standalone, generics=type_text(field(cls.node, "type_parameters"))[1:-1])
    classes, unread = lineage(cls, beyond)
    for base in unread:
        api.cannot_read("the base class", base)
    for current in classes:
        _ClassReader(api, current).read()
    initial = InitialValues(classes)
    for prop in list(api.members(Section.PROPS).values()):
        api.add(Section.PROPS, initial.with_default(prop, held_value(initial.value(prop.property or ""))))
    for current in classes if depth < _MOST_HOSTS else ():
        for host in elements((metadata(current) or Record()).get("hostDirectives")) or ():
            _read_host(api, host, _given_by_host(classes, initial, host), beyond, depth)
    _read_settings(api, cls)
    for name, prop in api.members(Section.PROPS).items():
        if f"{name}Change" in api.members(Section.EVENTS):
            api.add(Section.PROPS, evolve(prop, usage=f"two-way: [({name})]"))
    return api


def _read_settings(api: Api, cls: Expr) -> None:
    """The selector, whether the class is standalone, and its slots."""
    own, built = metadata(cls), _build_record(cls)
    selector = None
    if own is not None:
        selector = string(own.get("selector"))
        if "standalone" in own.members:
            api.is_standalone = bool(truth(own.get("standalone")))
        _read_projection(api, cls, own)
    elif built is not None:
        selector = built.selector
        if built.is_standalone is not None:
            api.is_standalone = built.is_standalone
    else:
        api.remark(f"{class_name(cls)} has neither `@Component` nor `@Directive`.")
    api.selector = " ".join(selector.split()) if selector else None


def _renaming(entry: Value) -> tuple[str, str, bool]:
    """The name, the alias and whether it is required, from `'name: alias'` or an object."""
    if (written := string(entry)) is not None:
        name, _, alias = written.partition(":")
        return name.strip(), (alias or name).strip(), False
    options = record(entry)
    name = string(options.get("name")) or ""
    return name, string(options.get("alias")) or name, bool(truth(options.get("required")))


def _given_by_host(classes: list[Expr], initial: InitialValues, host: Value) -> dict[str, Value]:
    """What a host's constructor assigns to the properties of a directive that it injects."""
    directive = re.escape(source_of(record(host).get("directive")))
    code = "\n".join(text(cls.node) for cls in classes)
    given = {}
    for (owner, name), value in initial.given_to_others.items():
        declaration = rf"{re.escape(owner.removeprefix('this.'))}[?!]?\s*[:=][^;,]*\b{directive}\b"
        if re.search(rf"\b{directive}\b", owner) or re.search(declaration, code):
            given[name] = value
    return given


def _read_host(api: Api, host: Value, given_by_host: dict[str, Value], beyond: Beyond, depth: int) -> None:
    """Of a host directive, users get only the bindings that the host lists."""
    options = evaluate(host)
    if not isinstance(options, Record):
        return
    given = evaluate(options.get("directive"))
    cls = class_behind(given) or (class_behind(beyond(given)) if isinstance(given, Expr) else None)
    inner = read_directive(cls, beyond, is_standalone=True, depth=depth + 1) if cls else Api()
    for key, section in _BINDINGS.items():
        for name, alias, _ in map(_renaming, elements(options.get(key)) or ()):
            member = inner.members(section).get(name, Member(name))
            if member.property in given_by_host:
                member = evolve(member, default=default_of(given_by_host[member.property]))
            api.mention(section, evolve(member, name=alias, usage=""))


def _read_projection(api: Api, cls: Expr, own: Record) -> None:
    url, files = string(own.get("templateUrl")), cls.file.files
    path = files.resolve(cls.file.path, url if url.startswith(".") else f"./{url}") if url else None
    template = files.text(path) if path else string(own.get("template")) or ""
    if url and path is None:
        api.remark(f'Its slots are unknown: the template "{url}" was not found.')
    for tag in tags_of(template) if "<ng-content" in template else ():
        if tag.name == "ng-content" and not tag.is_closing:
            selected = tag.attributes["select"].value if "select" in tag.attributes else None
            doc = Doc("".join(comments_before(template, tag.start)[-1:]))
            api.mention(Section.SLOTS, Member(" ".join((selected or "default").split()), doc=doc))


class _ClassReader:
    def __init__(self, api: Api, cls: Expr) -> None:
        self._api = api
        self._cls = cls
        self._members = [member for member in class_members(cls) if not member.has("static")]

    def read(self) -> None:
        own = metadata(self._cls) or Record()
        for spread in own.unread:
            self._api.cannot_read("the spread of", spread)
        for key, section in _BINDINGS.items():
            listed = elements(own.get(key))
            if listed is None:
                self._api.cannot_read(f"the list of {key}", own.get(key))
            for name, alias, is_required in map(_renaming, listed or ()):
                self._bind(section, name, alias, is_required)
        if built := _build_record(self._cls):
            self._read_build_record(built)
        # A getter may come before the setter that has the decorator.
        for member in sorted(self._members, key=lambda member: member.has("get") and not member.decorators):
            self._read_member(member)

    def _read_build_record(self, built: _BuildRecord) -> None:
        for section, bindings in built.bindings.items():
            for binding in bindings:
                alias = re.search(r'"([^"]*)"(?!\s*:)(?=\s*[;}]|$)', type_text(field(binding, "type")))
                name = nodes.key_name(field(binding, "name")) or ""
                is_required = '"required": true' in text(binding)
                self._bind(section, name, alias[1] if alias else name, is_required)

    def _bind(self, section: Section, name: str, alias: str, is_required: bool) -> None:
        if name:
            self._add(section, Member(alias, required=is_required, property=name))

    def _known(self, section: Section, name: str) -> Member | None:
        return next((item for item in self._api.members(section).values() if item.property == name), None)

    def _add(self, section: Section, member: Member) -> None:
        """A class may declare again what it inherits, under another alias too."""
        known = self._known(section, member.property or "")
        if known is not None and known.name != member.name:
            del self._api.sections[section][known.name]
        self._api.add(section, member)
        if known is not None:
            self._api.mention(section, evolve(known, name=member.name))

    def _read_member(self, member: ClassMember) -> None:
        plain = Member(member.name, doc=member.doc, property=member.name)
        call = nodes.unwrap(field(member.code.node, "value"))
        signal = imported_name(member.code.file, field(call, "function"))
        if call is not None and signal in ("input", "input.required", "model", "model.required"):
            self._read_signal(member, plain, evolve(member.code, node=call), signal)
        elif call is not None and signal in ("output", "outputFromObservable"):
            self._read_output_function(member, plain, evolve(member.code, node=call), signal)
        elif decorator := member.decorators.get("Input"):
            given = argument(decorator, 0)
            options = Record() if string(given) is not None else record(given)
            prop = evolve(plain, name=string(given) or member.name)
            self._add(Section.PROPS, self._input(member, prop, options, member.written_type, member.value))
        elif decorator := member.decorators.get("Output"):
            alias = string(argument(decorator, 0))
            self._add(Section.EVENTS, self._event(member, evolve(plain, name=alias or member.name)))
        elif known := self._known(Section.PROPS, member.name):
            self._update_input(member, known)
        elif known := self._known(Section.EVENTS, member.name):
            self._api.mention(Section.EVENTS, self._event(member, evolve(plain, name=known.name)))

    def _read_output_function(self, member: ClassMember, plain: Member, call: Expr, function: str) -> None:
        if function == "output":
            options, fallback = argument(call, 0), "void"
        else:
            options, fallback = argument(call, 1), ""
        event = evolve(plain, name=string(record(options).get("alias")) or member.name)
        self._add(Section.EVENTS, self._event(member, event, fallback))

    def _update_input(self, member: ClassMember, known: Member) -> None:
        """The other half of an accessor, a field that a list names, or an inherited input that is declared again."""
        written = _inner_type(member) or member.written_type
        typed = member.typed(Member(known.name, doc=member.doc), written)
        self._api.mention(Section.PROPS, typed)
        if f"{known.name}Change" in self._api.members(Section.EVENTS) and "ModelSignal" in member.written_type:
            self._api.mention(Section.EVENTS, evolve(typed, name=f"{known.name}Change"))

    def _read_signal(self, member: ClassMember, plain: Member, call: Expr, signal: str) -> None:
        is_required = signal.endswith(".required")
        first, options = (UNDEFINED, argument(call, 0)) if is_required else (argument(call, 0), argument(call, 1))
        written = type_text(first_type_argument(call.node)) or _inner_type(member)
        prop = evolve(plain, required=is_required)
        prop = self._input(member, prop, record(options), written, first)
        self._add(Section.PROPS, prop)
        if signal.startswith("model"):
            self._api.add(Section.EVENTS, Member(f"{prop.name}Change", prop.type, question=prop.question))

    def _input(self, member: ClassMember, prop: Member, options: Record, written: str, value: Value) -> Member:
        """With a transform, the type that users give is that of its parameter."""
        transform = options.get("transform")
        function = evaluate(transform)
        if isinstance(function, Expr) and is_function(function) and function.file is member.code.file:
            accepted = type_text(field(nodes.first_part(field(function.node, "parameters")), "type"))
            written = accepted if accepted not in ("", "unknown", "any") else written
        written = written or _TRANSFORMS.get(source_of(transform), "")
        is_required = prop.required or bool(truth(options.get("required")))
        named = evolve(prop, name=string(options.get("alias")) or prop.name, required=is_required)
        return member.typed(named, written, value)

    def _event(self, member: ClassMember, event: Member, fallback: str = "") -> Member:
        created = type_text(first_type_argument(nodes.unwrap(field(member.code.node, "value"))))
        written = _inner_type(member) or created or fallback
        return member.typed(event, written) if written else event


def _inner_type(member: ClassMember) -> str:
    """The `T` of a member that is declared as a signal or an emitter of `T`."""
    written = nodes.first_part(field(member.code.node, "type"))
    is_wrapper = _WRAPPER_TYPE.search(text(field(written, "name")))
    return type_text(first_type_argument(written)) if is_wrapper else ""
