"""The props that a higher-order component gives to the one that it wraps, so that users need not."""

from storyd.analysis.evaluation.evaluate import call, callable_behind, evaluate, origin_of, record
from storyd.analysis.evaluation.values import UNKNOWN, Expr, Record, Value, is_primitive
from storyd.analysis.js import nodes

_GIVEN_BY = {
    "withRouter": ("history", "location", "match", "staticContext", "router"),
    "injectIntl": ("intl",),
    "withTranslation": ("t", "i18n", "tReady"),
    "withTheme": ("theme",),
    "withApollo": ("client",),
}


def given_props(wrapping: Expr) -> frozenset[str] | None:
    """Names the props that a call such as `connect(a, b)(X)` provides. None if it is `connect`, and that is unknown."""
    return _given_by(wrapping.field("function"))


def _given_by(wrapper: Value) -> frozenset[str] | None:
    found = evaluate(wrapper)
    factory = found if isinstance(found, Expr) and found.node.type == "call_expression" else None
    origin = origin_of(factory.field("function") if factory else found)
    name = origin.name if origin else ""
    if factory and name == "connect":
        return _connected(factory.arguments)
    if factory and name == "compose":
        each = [_given_by(argument) for argument in factory.arguments]
        return None if None in each else frozenset(key for given in each for key in given or ())
    return frozenset(_GIVEN_BY.get(name, ()))


def _connected(arguments: list[Value]) -> frozenset[str] | None:
    of_state, of_dispatch, merge, *_ = [*arguments, None, None, None]
    if not is_primitive(evaluate(merge)):
        return None
    given = [_mapped(of_state), _mapped(of_dispatch)]
    if any(members.unread for members in given):
        return None
    return frozenset({"dispatch", *(key for members in given for key in members.named)})


def _mapped(mapping: Value) -> Record:
    """Reads `mapStateToProps` or `mapDispatchToProps`, which is an object or a function that gives one."""
    if callable_behind(mapping):
        mapping = call(mapping, [UNKNOWN, UNKNOWN])
    found = evaluate(mapping)
    if isinstance(found, Expr) and nodes.called_name(found.node) in ("bindActionCreators", "createStructuredSelector"):
        mapping = found.arguments[0] if found.arguments else UNKNOWN
    return record(mapping)
