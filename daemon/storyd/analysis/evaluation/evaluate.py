"""The evaluator as its users see it. It follows constants, imports, spreads and plain helper functions."""

from storyd.analysis.evaluation.expressions import EXPRESSION_RULES, template_pieces
from storyd.analysis.evaluation.functions import bind, call, callable_behind, constants, expression_at, with_parameters
from storyd.analysis.evaluation.names import exported, top_level
from storyd.analysis.evaluation.objects import is_enum_member, member, record
from storyd.analysis.evaluation.origins import origin_of
from storyd.analysis.evaluation.steps import RULES, elements, evaluate, step, string, trail, truth

__all__ = [
    "bind",
    "call",
    "callable_behind",
    "constants",
    "elements",
    "evaluate",
    "exported",
    "expression_at",
    "is_enum_member",
    "member",
    "origin_of",
    "record",
    "step",
    "string",
    "template_pieces",
    "top_level",
    "trail",
    "truth",
    "with_parameters",
]

RULES.update(EXPRESSION_RULES)
