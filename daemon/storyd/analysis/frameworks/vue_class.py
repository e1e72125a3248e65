"""The members of a Vue class component: vue-class-component, vue-property-decorator and vue-facing-decorator."""

import re

from attrs import evolve

from storyd.analysis.components.model import Section
from storyd.analysis.evaluation.evaluate import evaluate, origin_of, record, string
from storyd.analysis.evaluation.origins import Origin
from storyd.analysis.evaluation.values import UNDEFINED, Expr, Record, Value, is_function
from storyd.analysis.frameworks.api import (
    Api,
    Member,
    argument,
    camel_case,
    first_type_argument,
    kebab_case,
    quoted,
    type_text,
    with_type,
)
from storyd.analysis.frameworks.classes import (
    ClassMember,
    class_behind,
    class_decorators,
    class_members,
    imported_name,
    lineage,
)
from storyd.analysis.frameworks.vue_props import PLAIN_MODEL_USAGE, runtime_prop
from storyd.analysis.frameworks.vue_template import mention_event
from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field

_CLASS_DECORATORS = ("Component", "ComponentBase", "Options")


def class_options(cls: Expr) -> Record:
    """The options that a class's decorator is given."""
    for name, decorator in class_decorators(cls).items():
        origin = origin_of(decorator.at(field(decorator.node, "function")))
        if name in _CLASS_DECORATORS or origin == Origin("vue-class-component"):
            given = record(argument(decorator, 0))
            # vue-facing-decorator takes further options under this key.
            return given.merged(record(given.get("options")))
    return Record()


def read_decorated_members(api: Api, cls: Expr) -> None:
    for member in class_members(cls):
        for name, decorator in member.decorators.items():
            if name == "Emit":
                _read_emit(api, member, decorator)
            elif name == "Prop":
                _add_prop(api, member, member.name, argument(decorator, 0))
            elif name == "PropSync":
                prop = _add_prop(api, member, string(argument(decorator, 0)), argument(decorator, 1))
                _add_change_event(api, prop, f"update:{prop.name}")
            elif name in ("Model", "VModel", "ModelSync"):
                _read_model(api, member, name, cls)


def read_props_class(api: Api, given: Value) -> None:
    """The class in `Vue.with(Props)`, each field of which is a prop."""
    cls = class_behind(given)
    if cls is None:
        api.cannot_read("the class of props", given)
        return
    classes, unread = lineage(cls)
    for base in unread:
        api.cannot_read("the base class", base)
    for member in (member for current in classes for member in class_members(current)):
        if member.is_method or member.has("static"):
            continue
        options, written = member.value, member.written_type
        call = field(member.code.node, "value")
        if imported_name(member.code.file, field(call, "function")) == "prop":
            options = member.code.at(nodes.first_argument(call))
            written = written or type_text(first_type_argument(call))
        prop = _add_prop(api, member, member.name, options, re.sub(r"^WithDefault<(.*)>$", r"\1", written))
        if member.value is UNDEFINED:
            api.add(Section.PROPS, evolve(prop, required=not member.has("?")))


def _is_from_facing_decorator(decorator: Expr) -> bool:
    origin = origin_of(decorator.at(field(decorator.node, "function") or decorator.node))
    return origin is not None and origin.package == "vue-facing-decorator"


def _add_prop(api: Api, member: ClassMember, name: str | None, options: Value, written: str | None = None) -> Member:
    """The field gives the type. Its initial value is no default: Vue takes only the one in the options."""
    plain = Member(camel_case(name or member.name), doc=member.doc)
    prop = runtime_prop(plain, options)
    if prop is None:
        prop = plain
        api.remark(f"The default of `{prop.name}` is unknown: {quoted(options)} could not be read.")
    written = member.written_type if written is None else written
    # A validator's list of values says more than `string` does.
    if written and not (written in ("string", "number") and re.match(r'["\d]', prop.type)):
        prop = member.typed(evolve(prop, question=None), written)
    declared = record(options)
    if "=>" in written and "type" not in declared.members and is_function(evaluate(declared.get("default"))):
        # Whether Vue calls this function for the default, or takes it as it is, rests on the build's metadata.
        prop = evolve(prop, default=None)
    api.add(Section.PROPS, prop)
    return prop


def _add_change_event(api: Api, prop: Member, name: str) -> None:
    api.mention(Section.EVENTS, Member(name, prop.type, question=prop.question, form="[value: {}]"))


def _read_model(api: Api, member: ClassMember, kind: str, cls: Expr) -> None:
    """Each library gives these decorators other arguments."""
    decorator = member.decorators[kind]
    first, second, third = (argument(decorator, position) for position in range(3))
    event = None
    if _is_from_facing_decorator(decorator):
        prop = _add_prop(api, member, string(record(first).get("name")) or "modelValue", first)
    elif kind == "VModel":
        prop, event = _add_prop(api, member, "value", first), "input"
    elif kind == "ModelSync":
        prop, event = _add_prop(api, member, string(first), third), string(second) or member.name
    elif "Component" in class_decorators(cls):
        prop, event = _add_prop(api, member, member.name, second), string(first) or member.name
    else:
        # In Vue 3, where a class has `@Options` or no decorator, `@Model` names the prop and not the event.
        prop = _add_prop(api, member, string(first), second)
    _add_change_event(api, prop, event or f"update:{prop.name}")
    if event is not None:
        api.add(Section.PROPS, evolve(prop, usage=PLAIN_MODEL_USAGE))


def _read_emit(api: Api, member: ClassMember, decorator: Expr) -> None:
    """The event carries what the method returns. With vue-property-decorator, the method's arguments follow."""
    is_facing = _is_from_facing_decorator(decorator)
    given = argument(decorator, 0)
    name = string(given)
    if given is UNDEFINED:
        name = member.name if is_facing else kebab_case(member.name)
    if name is None:
        api.remark(f"The events may be incomplete: {quoted(given)} could not be read.")
        return
    method = member.code.node
    returned = re.sub(r"^Promise<(.*)>$", r"\1", member.written_type)
    if not returned and re.search(r"\breturn\b(?!\s*[;}])", nodes.text(field(method, "body"))):
        returned = "any"
    payload = [] if returned in ("", "void") else [f"value: {returned}"]
    for parameter in () if is_facing else nodes.parts(field(method, "parameters")):
        colon = "?:" if parameter.type == "optional_parameter" else ":"
        written = type_text(field(parameter, "type")) or "any"
        payload.append(f"{nodes.identifier(field(parameter, 'pattern')) or 'argument'}{colon} {written}")
    mention_event(api, with_type(Member(name, doc=member.doc), member.code.file, f"[{', '.join(payload)}]"))
