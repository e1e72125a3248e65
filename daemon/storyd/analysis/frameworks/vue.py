"""A Vue component: `<script setup>`, `defineComponent` or the options API."""

import re
from collections.abc import Iterator

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.components.defaults import default_of
from storyd.analysis.components.model import GapKind, Section
from storyd.analysis.diagnostics import Span
from storyd.analysis.evaluation.evaluate import call as result_of
from storyd.analysis.evaluation.evaluate import elements, evaluate, origin_of, record, string, trail
from storyd.analysis.evaluation.origins import Origin
from storyd.analysis.evaluation.values import UNDEFINED, UNKNOWN, Expr, File, Record, Value, is_function, member_doc
from storyd.analysis.frameworks.api import (
    Api,
    Member,
    Place,
    Question,
    argument,
    camel_case,
    first_type_argument,
    quoted,
    signature_text,
    statement_doc,
    type_arguments,
    type_text,
    with_type,
    with_type_of,
)
from storyd.analysis.frameworks.classes import base_of, class_place
from storyd.analysis.frameworks.spelled import spelled_members
from storyd.analysis.frameworks.vue_class import class_options, read_decorated_members, read_props_class
from storyd.analysis.frameworks.vue_props import PLAIN_MODEL_USAGE, made_default, read_emits, read_props, runtime_prop
from storyd.analysis.frameworks.vue_template import read_code, read_template
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.nodes import field, is_a, text
from storyd.analysis.markup import comments_before
from storyd.analysis.single_file import single_file

_TYPED_MACROS: dict[str | None, Section] = {
    "defineProps": Section.PROPS,
    "defineEmits": Section.EVENTS,
    "defineSlots": Section.SLOTS,
}
# A comment above any other first statement is about that statement alone.
_OPENS_SCRIPT = re.compile(r"import\b|(?:export )?(?:interface|type) \w*Props\b|[^;\n]*\bdefineProps\b")
_PLAIN_TYPE = re.compile(r"""\b(?:string|number|boolean|Date)\b|["'\[{]""")
_WRAPPERS = ("assign", "defineCustomElement", "toNative")
_OTHER_ROOT_CLASSES = (Origin("vue"), Origin("vue-facing-decorator", "Base"))
_MOST_ANCESTORS = 40


def definition(component: Value) -> Expr | None:
    """The options object, function, class or file behind a component, through wrappers such as `withInstall`."""
    for _ in range(_MOST_ANCESTORS):
        steps = [item.origin if isinstance(item, Record) else item for item in trail(component)]
        found = [item for item in steps if isinstance(item, Expr)]
        wrapper = next((item for item in found if _is_wrapper(item)), None)
        if wrapper is None:
            return found[-1] if found and _is_definition(found[-1]) else None
        component = wrapper.arguments[0]
    return None


def _is_definition(code: Expr) -> bool:
    if code.node.type in ("object", "program", *nodes.CLASSES, *nodes.FUNCTIONS):
        return True
    return code.file.path.endswith(".vue") or _extending_call(code) is not None


def _is_wrapper(call: Expr) -> bool:
    name = nodes.called_name(call.node) or ""
    if name == "defineComponent":
        return len(call.arguments) > 1
    return bool(call.arguments) and (name in _WRAPPERS or re.match(r"with\w", name) is not None)


def _extending_call(code: Expr) -> str | None:
    """Which way of building on other components a call is: `mixins(A, B)`, `A.extend({})` or `A.with(Props)`."""
    name = (nodes.called_name(code.node) or "").lower()
    return name if name in ("mixins", "extend", "with") else None


def _is_root_class(base: Value) -> bool:
    origin = origin_of(base)
    return origin is not None and (origin.name == "Vue" or origin in _OTHER_ROOT_CLASSES)


def place_of(component: Value) -> Place | None:
    found = definition(component)
    if found is None:
        return None
    file = found.file
    doc = class_place(found).doc if found.node.type in nodes.CLASSES else statement_doc(found.node)
    if not file.path.endswith(".vue"):
        return Place(file.path, file.module.span(found.node), doc)
    return Place(file.path, Span(), doc.over(_file_doc(file)))


def _file_doc(file: File) -> Doc:
    """A comment above `defineOptions`, one that opens the script, or one before the first block."""
    for call in _macros(file):
        if nodes.called_name(call) == "defineOptions" and (comment := nodes.doc_comment(call.parent)):
            return parse_doc(comment)
    first = nodes.first_part(file.module.root)
    if _OPENS_SCRIPT.match(text(first)) and (comment := nodes.doc_comment(first)):
        return parse_doc(comment)
    source = file.files.text(file.path)
    blocks = single_file(file.path, source)
    start = min((block.tag.start for block in (*blocks.scripts, blocks.template) if block), default=0)
    written = [comment for comment in comments_before(source, start) if comment.startswith("@component")]
    return Doc(written[0].removeprefix("@component").strip()) if written else Doc()


def _macros(file: File) -> Iterator[Node]:
    """The calls at the top of a script, and those that are their first arguments."""
    for statement in nodes.parts(file.module.root):
        is_declaration = is_a(statement, "lexical_declaration", "variable_declaration")
        for part in nodes.parts(statement) if is_declaration or statement.type == "expression_statement" else ():
            call = nodes.unwrap(field(part, "value") if is_declaration else part)
            while call is not None and call.type == "call_expression":
                yield call
                call = nodes.unwrap(nodes.first_argument(call))


def read_component(component: Value) -> Api | None:
    """None if the source does not show what the component is."""
    if definition(component) is None:
        return None
    api = Api()
    _Reader(api).read(component)
    props, events = api.members(Section.PROPS), set(map(camel_case, api.members(Section.EVENTS)))
    for name, prop in props.items():
        if f"update:{name}" in events:
            props[name] = evolve(prop, usage=model_usage(name))
    return api


def model_usage(prop: str) -> str:
    return PLAIN_MODEL_USAGE if prop == "modelValue" else f'v-model:{prop}="..."'


class _Reader:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._seen: set[Node] = set()

    def read(self, component: Value) -> None:
        if _is_root_class(component):
            return
        found = definition(component)
        if found is None or len(self._seen) > _MOST_ANCESTORS:
            self._api.cannot_read("the mixin or base", component)
            return
        if found.node in self._seen:
            return
        self._seen.add(found.node)
        if is_function(found):
            self._function(found, component)
        elif found.node.type == "object":
            self._options(record(found))
            read_code(self._api, found.file, found.node)
        elif found.node.type in nodes.CLASSES:
            self._class(found)
        elif kind := _extending_call(found):
            self._extension(kind, found)
        elif found.node.type != "program":
            self._api.cannot_read("the definition", found)
        if found.file.path.endswith(".vue"):
            self._single_file(found.file)

    def _class(self, cls: Expr) -> None:
        base = base_of(cls)
        # vue-facing-decorator's `TSX<Props>()(Base)` only adds types.
        if isinstance(base, Expr) and nodes.called_name(field(base.node, "function")) == "TSX":
            base = argument(base, 0)
        if base is not UNDEFINED:
            self.read(base)
        self._options(class_options(cls))
        read_decorated_members(self._api, cls)
        read_code(self._api, cls.file, cls.node)

    def _extension(self, kind: str, call: Expr) -> None:
        if kind != "mixins":
            self.read(call.at(nodes.receiver(call.node)))
        for given in call.arguments:
            if kind == "with":
                read_props_class(self._api, given)
            else:
                self.read(given)

    def _options(self, options: Record) -> None:
        mixins = elements(options.get("mixins"))
        for base in (options.get("extends"), *(mixins if mixins is not None else [options.get("mixins")])):
            if base is not UNDEFINED:
                self.read(base)
        for spread in options.unread:
            self._api.cannot_read("the spread of", spread)
        read_props(self._api, options.get("props"))
        read_emits(self._api, options.get("emits"))
        read_template(self._api, string(options.get("template")) or "")
        for name in map(string, elements(options.get("expose")) or ()):
            self._expose(name or "", record(options.get("methods")).get(name or ""))
        slots = options.get("slots")
        if isinstance(slots, Expr) and is_a(slots.node, "as_expression"):
            self._ask(Section.SLOTS, slots.file, first_type_argument(nodes.parts(slots.node)[-1]))
        model = record(options.get("model"))
        if prop := model.members and self._api.members(Section.PROPS).get(string(model.get("prop")) or "value"):
            self._api.add(Section.PROPS, evolve(prop, usage=PLAIN_MODEL_USAGE))

    def _function(self, function: Expr, component: Value) -> None:
        """A functional component, or the setup function that `defineComponent` takes before its options."""
        written = field(nodes.first_part(field(function.node, "parameters")), "type")
        written = written or first_type_argument(nodes.first_part(field(function.node.parent, "type")))
        self._ask(Section.PROPS, function.file, written, type_text(field(function.node, "type_parameters"))[1:-1])
        given = evaluate(component)
        options = record(given.arguments[1]) if isinstance(given, Expr) and len(given.arguments) > 1 else given
        if isinstance(options, Record):
            self._options(options)
        elif written is None and nodes.parameters(function.node):
            self._api.add_gap(
                GapKind.UNTYPED, "The props are unknown: this function declares neither their type nor `props`."
            )
        read_code(self._api, function.file, function.node)

    def _single_file(self, file: File) -> None:
        blocks = single_file(file.path, file.files.text(file.path))
        if blocks.problem:
            self._api.add_gap(
                GapKind.SYNTAX_ERROR, f"The props may be incomplete, since the file is broken. {blocks.problem}"
            )
        if source := blocks.script_attribute("src"):
            script = file.imported(source)
            default = script.module.exports.get("default") if script else None
            self.read(script.at(default.value) if script and default else source)
        generics = blocks.script_attribute("generic")
        self._api.generics = generics
        # `withDefaults` comes before the `defineProps` inside it, and adds to what that declares.
        for call in sorted(_macros(file), key=lambda call: nodes.called_name(call) == "withDefaults"):
            self._macro(Expr(file, call), generics)
        if any(block.attribute("setup") is not None for block in blocks.scripts):
            read_code(self._api, file, file.module.root)
        if template := blocks.template:
            path = file.files.resolve(file.path, template.attribute("src") or "") if template.attribute("src") else None
            markup = file.files.text(path) if path else blocks.text[template.tag.end : template.end]
            read_template(self._api, markup, template.attribute("lang"))

    def _macro(self, call: Expr, generics: str) -> None:
        name, given = nodes.called_name(call.node), argument(call, 0)
        if name in _TYPED_MACROS and (written := first_type_argument(call.node)):
            self._ask(_TYPED_MACROS[name], call.file, written, generics)
        elif name == "defineProps":
            read_props(self._api, given, generics)
        elif name == "defineEmits":
            read_emits(self._api, given)
        elif name == "defineOptions":
            self._options(record(given))
        elif name == "defineModel":
            self._model(call, generics)
        elif name == "defineExpose":
            for key, value in record(given).named.items():
                self._expose(key, value)
        elif name == "withDefaults":
            self._given_defaults(record(argument(call, 1)))
        if name == "defineProps":
            self._destructured_defaults(call)

    def _given_defaults(self, defaults: Record) -> None:
        for key, value in defaults.named.items():
            self._default(key, made_default(value) if self._is_factory(key, value) else default_of(value))
        for item in defaults.unread:
            self._api.remark(f"Some defaults come from {quoted(item)}.")

    def _destructured_defaults(self, call: Expr) -> None:
        for part in nodes.parts(field(call.node.parent, "name")):
            pattern = field(part, "value") or part
            if (fallback := field(pattern, "right")) is not None:
                prop = nodes.key_name(field(part, "key") or field(part, "left"))
                self._default(prop or "", default_of(call.at(fallback)))

    def _is_factory(self, name: str, default: Value) -> bool:
        """Vue calls a function for the default unless the prop is one itself, as a named type may well be."""
        written = self._api.members(Section.PROPS).get(name, Member(name)).type
        if not is_function(evaluate(default)) or "=>" in written or written == "Function":
            return False
        return _PLAIN_TYPE.search(written) is not None or isinstance(
            evaluate(result_of(default, [UNKNOWN])), list | Record
        )

    def _default(self, name: str, default: str | None) -> None:
        prop = self._api.members(Section.PROPS).get(name, Member(name, is_guess=True))
        self._api.add(Section.PROPS, evolve(prop, default=default))

    def _ask(self, section: Section, file: File, written: Node | None, generics: str = "") -> None:
        if written is None:
            return
        written = nodes.first_part(written) if written.type == "type_annotation" else written
        self._api.questions.append(
            Question(file.path, text(written), section, generics=generics, about=type_text(written))
        )
        for member in spelled_members(file, written):
            self._api.mention(section, evolve(member, type="") if section == Section.SLOTS else member)

    def _model(self, call: Expr, generics: str) -> None:
        name = string(argument(call, 0))
        plain = Member(name or "modelValue", doc=statement_doc(call.node))
        options = record(argument(call, 1) if name else argument(call, 0))
        prop = runtime_prop(plain, Record(options.named), generics) or plain
        if written := type_arguments(call.node):
            prop = with_type(prop, call.file, type_text(written[0]), generics=generics)
        elif options.get("type") is UNDEFINED and options.get("default") is not UNDEFINED:
            prop = with_type_of(prop, options.get("default"))
        self._api.add(Section.PROPS, prop)
        self._api.add(
            Section.EVENTS, Member(f"update:{prop.name}", prop.type, question=prop.question, form="[value: {}]")
        )

    def _expose(self, name: str, value: Value) -> None:
        found, member = evaluate(value), Member(name, doc=member_doc(value))
        if isinstance(found, Expr):
            member = evolve(member, doc=member.doc.over(statement_doc(found.node)))
            written = type_text(first_type_argument(found.node))
            if is_function(found):
                member = evolve(member, type=signature_text(found.node))
            elif nodes.called_name(found.node) in ("ref", "shallowRef", "computed"):
                member = evolve(member, type=written)
        self._api.add(Section.EXPOSED, member)
