"""A React component's props: what the compiler found, joined with what only the source says."""

from attrs import evolve

from storyd.analysis.components.model import Component, Framework, Gap, GapKind, Prop, PropType, Section
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.markdown import inline_code
from storyd.analysis.react.prop_types import Validator
from storyd.services.docs.declaration import declaration
from storyd.services.docs.gaps import import_gap, syntax_gaps, with_default
from storyd.services.docs.react.defaults import WrittenDefault
from storyd.services.docs.react.source import WrittenProps, written_props
from storyd.services.docs.reader import Declaration
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.compiler.props import Compiled, compiled_props
from storyd.workspace.compiler.syntax import syntax_errors
from storyd.workspace.compiler.variants import MAX_VARIANTS, TypeProblem
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

JAVASCRIPT = (".js", ".jsx", ".mjs")

_TYPE_TAGS = ("param", "type")
_ANY = PropType("any")
_NO_TYPES = Gap(
    GapKind.UNTYPED, "The props are unknown beyond those that its code reads: it has neither types nor PropTypes."
)
_NOT_A_COMPONENT = Gap(GapKind.NOT_A_COMPONENT, "The props are unknown: this is not a function or class component.")
_TOO_LARGE = Gap(
    GapKind.TOO_LARGE, f"The props are incomplete: their type has more than the limit of {MAX_VARIANTS} alternatives."
)


def read_component(snapshot: Snapshot, target: Target) -> Component:
    source = declaration(snapshot, target)
    known = Component(
        Framework.REACT,
        export_name=".".join(target.names),
        path=shown_path(snapshot, source.path) if source.path else None,
        doc=source.doc,
        parts=source.parts,
        is_namespace=source.is_namespace,
    )
    if source.is_namespace and source.parts:
        return known
    try:
        compiled = _compiled(snapshot, target)
    except StorydError as error:
        snapshot.do_not_keep()
        return evolve(known, gaps=(Gap(GapKind.NO_COMPILER, f"Props are missing. {error.message}"),))
    if compiled.problem is TypeProblem.NOT_CALLABLE and compiled.parts:
        return evolve(known, parts=tuple(compiled.parts), is_namespace=True)
    written = written_props(snapshot, target)
    compiled = _without_wrapper_props(compiled, written)
    props = _joined_props(compiled.component, source, written)
    props = {name: _with_default(snapshot, prop, written.defaults.get(name)) for name, prop in props.items()}
    unseen_parts = source.parts if compiled.problem is TypeProblem.UNTYPED else ()
    return evolve(
        compiled.component,
        framework=known.framework,
        export_name=known.export_name,
        path=known.path,
        doc=source.doc if source.path else compiled.component.doc,
        sections={Section.PROPS: props},
        parts=tuple(dict.fromkeys((*compiled.parts, *unseen_parts))),
        gaps=_gaps(snapshot, compiled, source, written),
    )


def _with_default(snapshot: Snapshot, prop: Prop, written: WrittenDefault | None) -> Prop:
    """Gives a prop its default. A `@default` tag holds only where the code is not known to set another."""
    tagged = with_default(prop, None)
    if written is None or (not written.is_own and tagged.default is None):
        return tagged
    if written.code is not None:
        return with_default(prop, written.code)
    is_tag_right = prop.source is None or written.is_described_in(disk.resolved(snapshot.root, prop.source.file))
    return tagged if is_tag_right else prop


def _without_wrapper_props(compiled: Compiled, written: WrittenProps) -> Compiled:
    """Drops what `connect` adds around a component that has no types, which would pass for its types."""
    props = compiled.component.props
    own = {name: prop for name, prop in props.items() if not prop.source or prop.source.package != "react-redux"}
    if len(own) == len(props) or (own and not written.prop_types.validators):
        return compiled
    return evolve(compiled, component=evolve(compiled.component, sections={Section.PROPS: own}, combinations=()))


def _compiled(snapshot: Snapshot, target: Target) -> Compiled:
    """Compiles a component. A compound's parts come with their owner, which spares a program for each."""
    if len(target.names) > 1:
        owner = _compiled(snapshot, evolve(target, names=target.names[:-1]))
        part = owner.parts.get(target.names[-1])
        if part is not None and not part.component.type_parameters and not part.problem and not owner.missing_imports:
            return part
    return compiled_props(snapshot, target)


def _is_only_inferred(source: Declaration, typed: Component) -> bool:
    """Whether this is JavaScript with no JSDoc types, of which the compiler knows only what the source shows."""
    if not (source.path or "").endswith(JAVASCRIPT) or not source.doc.tags.keys().isdisjoint(_TYPE_TAGS):
        return False
    sources = (prop.source for prop in typed.props.values() if prop.source)
    return not typed.folded_props and not any(source.type_name or source.package for source in sources)


def _has_no_types(typed: Component) -> bool:
    return not typed.props and not typed.folded_props


def _joined_props(typed: Component, source: Declaration, written: WrittenProps) -> dict[str, Prop]:
    validators = written.prop_types.validators
    if _is_only_inferred(source, typed) or _has_no_types(typed):
        props = _untyped_props(typed, written)
    elif (source.path or "").endswith(JAVASCRIPT):
        # JSDoc types say more than PropTypes do, but may leave props out.
        props = {name: _also_validated(prop, validators.get(name)) for name, prop in typed.props.items()}
        props |= {name: _validated_prop(name, validators[name], None) for name in validators if name not in props}
    else:
        return typed.props
    return {name: prop for name, prop in props.items() if name not in (written.provided or ())}


def _untyped_props(inferred: Component, written: WrittenProps) -> dict[str, Prop]:
    # The compiler takes every destructured name for required; the source says no such thing.
    props = {name: evolve(prop, required=False) if prop.type == _ANY else prop for name, prop in inferred.props.items()}
    for name in written.read:
        props.setdefault(name, Prop(name, _ANY))
    for name, validator in written.prop_types.validators.items():
        props[name] = _validated_prop(name, validator, props.get(name))
    return props


def _also_validated(typed: Prop, validator: Validator | None) -> Prop:
    if validator is None:
        return typed
    type_ = validator.type if typed.type == _ANY else typed.type
    return evolve(typed, type=type_, required=typed.required or validator.required, doc=typed.doc.over(validator.doc))


def _validated_prop(name: str, validator: Validator, inferred: Prop | None) -> Prop:
    doc = validator.doc.over(Doc(inferred.doc.description)) if inferred else validator.doc
    return Prop(name, validator.type, validator.required, doc=doc)


def _gaps(snapshot: Snapshot, compiled: Compiled, source: Declaration, written: WrittenProps) -> tuple[Gap, ...]:
    """Lists every reason why props may be missing, and then the types that are unresolved."""
    is_inferred = _is_only_inferred(source, compiled.component)
    of_imports = [import_gap(snapshot, missing) for missing in compiled.missing_imports]
    has_only_prop_types = is_inferred and bool(written.prop_types.validators)
    gaps = [] if has_only_prop_types else [gap for gap in of_imports if gap.loses_props]
    gaps += _prop_types_gaps(written)
    if compiled.is_cut:
        gaps.append(_TOO_LARGE)
    if compiled.problem is TypeProblem.NOT_CALLABLE and not gaps:
        gaps.append(_NOT_A_COMPONENT)
    gaps += _syntax_gaps(snapshot, compiled.component, source)
    if not gaps and _may_take_more(compiled, written, is_inferred=is_inferred):
        gaps.append(_NO_TYPES)
    return (*gaps, *(gap for gap in of_imports if not gap.loses_props))


def _prop_types_gaps(written: WrittenProps) -> list[Gap]:
    gaps = [
        Gap(GapKind.UNREAD_CODE, f"The props are incomplete: {inline_code(spread)} in its PropTypes could not be read.")
        for spread in written.prop_types.unread
    ]
    if written.provided is None and written.prop_types.validators:
        gaps.append(Gap(GapKind.REMARK, "Some of these props come from the store, through `connect`."))
    return gaps


def _may_take_more(compiled: Compiled, written: WrittenProps, *, is_inferred: bool) -> bool:
    """Whether a component that declares its props nowhere may take some that are not listed."""
    if written.prop_types.validators or not (is_inferred or _has_no_types(compiled.component)):
        return False
    reads_undeclared_props = bool(written.read) and not is_inferred
    return compiled.problem is TypeProblem.UNTYPED or written.hands_on or reads_undeclared_props


def _syntax_gaps(snapshot: Snapshot, typed: Component, source: Declaration) -> list[Gap]:
    """Looks for syntax errors in the project's files that declare the component or one of its props."""
    files = dict.fromkeys(prop.source.file for prop in typed.props.values() if prop.source and prop.source.position)
    paths = dict.fromkeys(filter(None, (source.path, *(disk.resolved(snapshot.root, file) for file in files))))
    suspected = (path for path in paths if disk.module_at(snapshot, path).syntax_error(path))
    return [gap for path in suspected for gap in syntax_gaps(snapshot, syntax_errors(snapshot, path))]
