"""Which props go together, where a component takes a union of prop sets."""

from storyd.analysis.components.model import Combination, PropForm
from storyd.workspace.compiler.program import Program, Symbol, Type, TypeFlag, has, is_optional, symbol_id
from storyd.workspace.compiler.type_text import join_union, written
from storyd.workspace.compiler.variants import Variant

_MOST_LITERALS_LISTED = 8
_ANY_LITERAL = TypeFlag.LITERAL | TypeFlag.BOOLEAN_LITERAL | TypeFlag.NULL


def combinations(
    program: Program, variants: list[Variant], names: list[str], types: dict[int, Type]
) -> tuple[Combination, ...]:
    """Lists, for each variant, the props of `names` in which the variants differ. `types` is keyed by symbol id."""
    if len(variants) < 2:
        return ()
    differing = {}
    for name in names:
        forms = [_form(program, variant.props.get(name), types) for variant in variants]
        if len(set(forms)) > 1:
            differing[name] = forms
    is_any_required = any(form and form.required for forms in differing.values() for form in forms)
    # One optional prop that some variants lack rules nothing out.
    if len(differing) == 1 and not is_any_required:
        return ()
    rows = dict.fromkeys(zip(*differing.values(), strict=True))
    return tuple(dict(zip(differing, row, strict=True)) for row in rows)


def _form(program: Program, symbol: Symbol | None, types: dict[int, Type]) -> PropForm | None:
    if symbol is None:
        return None
    type_ = types[symbol_id(symbol)]
    options = sorted(program.alternatives(type_), key=lambda option: has(option, TypeFlag.NULL))
    if not options:
        return None
    are_literal = len(options) <= _MOST_LITERALS_LISTED and all(has(option, _ANY_LITERAL) for option in options)
    text = join_union(program.printed(options)) if are_literal else written(program, [type_])
    return PropForm(text, required=not is_optional(symbol))
