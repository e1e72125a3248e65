"""What a built-in function is given."""

from attrs import frozen

from storyd.analysis.evaluation.steps import evaluate
from storyd.analysis.evaluation.values import UNDEFINED, Expr, Value


@frozen
class Invocation:
    """A call and its arguments, which are not yet evaluated."""

    expr: Expr
    arguments: list[Value]

    @property
    def first(self) -> Value:
        return self.arguments[0] if self.arguments else UNDEFINED

    def strings(self) -> list[str] | None:
        """The arguments, if each one is a known string."""
        found = [evaluate(argument) for argument in self.arguments]
        strings = [item for item in found if isinstance(item, str)]
        return strings if len(strings) == len(found) else None
