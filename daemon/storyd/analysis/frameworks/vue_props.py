"""Vue's runtime declarations of props and events."""

import re

from attrs import evolve

from storyd.analysis.components.defaults import default_of
from storyd.analysis.components.model import Section
from storyd.analysis.evaluation.bodies import body_of
from storyd.analysis.evaluation.evaluate import call, elements, evaluate, record, string, trail, truth
from storyd.analysis.evaluation.values import (
    UNDEFINED,
    UNKNOWN,
    Expr,
    Record,
    Value,
    is_function,
    is_primitive,
    literal_code,
    member_doc,
    source_of,
)
from storyd.analysis.frameworks.api import (
    Api,
    Member,
    Question,
    camel_case,
    first_type_argument,
    quoted,
    type_text,
    with_type,
)
from storyd.analysis.frameworks.vue_types import CONSTRUCTOR_TYPES, Validator, read_validator
from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, is_a, text

_PUBLIC_PROPS = "(null! as <P>(given: P) => (props: import('vue').ExtractPublicPropTypes<P>) => void)({})"
_IS_FOUND = re.compile(r"(?:!==?|>)\s*-1$|>=\s*0$")
PLAIN_MODEL_USAGE = 'v-model="..."'


def read_props(api: Api, given: Value, generics: str = "") -> None:
    """`props` of the options API, or the argument of `defineProps`."""
    declared = _entries(given)
    unread = declared.unread
    for name, options in declared.named.items():
        plain = Member(camel_case(name), doc=member_doc(options))
        found = plain if isinstance(evaluate(options), str) else runtime_prop(plain, options, generics)
        if found is None:
            unread.append(options)
            found = evolve(plain, required=source_of(options).endswith(".isRequired"))
        elif not found.type and read_validator(options):
            unread.append(options)
        api.add(Section.PROPS, found)
    if not unread:
        return
    if isinstance(given, Expr) and not given.scope:
        code, about = _PUBLIC_PROPS.format(text(given.node)), source_of(unread[0])
        api.questions.append(Question(given.file.path, code, Section.PROPS, is_value=True, about=about))
    else:
        api.cannot_read("the declaration", unread[0])


def read_emits(api: Api, given: Value) -> None:
    declared = _entries(given)
    for name, validator in declared.named.items():
        event, function = Member(name, doc=member_doc(validator)), evaluate(validator)
        if isinstance(function, Expr) and is_function(function) and field(function.node, "parameters"):
            listed = nodes.parts(field(function.node, "parameters"))
            if all(field(parameter, "type") for parameter in listed):
                event = with_type(event, function.file, f"[{', '.join(map(type_text, listed))}]")
        api.mention(Section.EVENTS, event)
    for item in declared.unread:
        api.remark(f"The events may be incomplete: {quoted(item)} could not be read.")


def _entries(given: Value) -> Record:
    """An object's members, or for a list of names each name."""
    listed = elements(given)
    if listed is None:
        return record(given)
    return Record({string(item) or f"...{source_of(item)}": item for item in listed})


def runtime_prop(prop: Member, given: Value, generics: str = "") -> Member | None:
    """None for a declaration that code builds."""
    if validator := read_validator(given):
        return _validated_prop(prop, validator, generics)
    found = evaluate(given)
    if isinstance(found, Record) and found.unread:
        return None
    options = found if isinstance(found, Record) else Record({"type": given})
    kind = options.get("type")
    names = _constructors(kind)
    if cast := _cast(kind):
        prop = with_type(prop, cast[0].file, cast[1], generics=generics)
    elif names is None:
        return None
    else:
        choices = _choices(options.get("validator")) or _literals(options.get("values"))
        prop = evolve(prop, type=" | ".join(choices or names) or "any")
    default = options.get("default")
    takes_functions = "Function" in (names or source_of(kind))
    is_made = is_function(evaluate(default)) and not takes_functions
    required = truth(options.get("required")) is True
    return evolve(prop, required=required, default=made_default(default) if is_made else default_of(default))


def _validated_prop(prop: Member, validator: Validator, generics: str) -> Member:
    is_made = is_function(evaluate(validator.default)) and validator.name != "func"
    default = made_default(validator.default) if is_made else default_of(validator.default)
    prop = evolve(prop, required=validator.is_required, default=default)
    return with_type(prop, validator.code.file, validator.type, generics=generics)


def made_default(factory: Value) -> str | None:
    """What a function returns as a default, or else the function itself."""
    function, made = evaluate(factory), call(factory, [UNKNOWN])
    # `() => {}` is a common slip for `() => ({})`, and returns nothing.
    is_empty = isinstance(function, Expr) and body_of(function.node) == ([], None)
    if is_empty or evaluate(made) is UNDEFINED:
        return None
    return default_of(made) or default_of(factory)


def _constructors(kind: Value) -> list[str] | None:
    found = evaluate(kind)
    names = []
    for item in map(evaluate, found if isinstance(found, list) else [] if is_primitive(found) else [found]):
        if isinstance(item, Expr) and (name := nodes.identifier(item.node) or text(field(item.node, "name"))):
            if not name[0].isupper():
                return None
            names.append(CONSTRUCTOR_TYPES.get(name, name))
        elif item is None:
            names.append("null")
        elif item is not UNDEFINED:
            return None
    return names


def _cast(kind: Value) -> tuple[Expr, str] | None:
    """The `T` of `as PropType<T>`, `as () => T` or `definePropType<T>(...)`."""
    for value in trail(kind):
        if not isinstance(value, Expr):
            break
        written = nodes.parts(value.node)[-1] if is_a(value.node, "as_expression") else value.node
        inner = field(written, "return_type") if is_a(written, "function_type") else None
        if "PropType" in text(field(written, "name") or field(written, "function")):
            inner = first_type_argument(written)
        if inner is not None:
            return value, type_text(inner)
    return None


def _literals(listed: Value) -> list[str]:
    values = [evaluate(item) for item in elements(listed) or ()]
    return list(dict.fromkeys(literal_code(item, '"') for item in values)) if all(map(is_primitive, values)) else []


def _choices(validator: Value) -> list[str]:
    """The values of a validator that only asks whether a list, or an object's keys, have its argument."""
    function = evaluate(validator)
    if not isinstance(function, Expr) or not is_function(function):
        return []
    parameter = text(next(iter(nodes.parameters(function.node)), None))
    returned = call(function, [UNKNOWN])
    test = nodes.unwrap(body_of(function.node)[1])
    if not isinstance(returned, Expr) or test is None:
        return []
    if text(field(test, "operator")) == "in" and text(field(test, "left")) == parameter:
        owner = record(returned.at(field(test, "right")))
        return [] if owner.unread else _literals([*owner.members])
    lookup = field(test, "left") if _IS_FOUND.search(text(test)) else test
    is_lookup = nodes.called_name(lookup) == ("includes" if lookup == test else "indexOf")
    is_of_parameter = text(nodes.unwrap(nodes.first_argument(lookup))) == parameter
    return _literals(returned.at(nodes.receiver(lookup))) if is_lookup and is_of_parameter else []
