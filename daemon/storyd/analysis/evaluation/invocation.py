"""What a built-in function is given."""

from collections.abc import Callable

from attrs import frozen

from storyd.analysis.evaluation.values import UNDEFINED, Expr, Record, Value


@frozen
class Invocation:
    """A call, its arguments as they are written, and the evaluator's means of looking into them."""

    expr: Expr
    arguments: list[Value]
    evaluate: Callable[[Value], Value]
    record: Callable[[Value], Record]
    call: Callable[[Value, list[Value]], Value]

    @property
    def first(self) -> Value:
        return self.arguments[0] if self.arguments else UNDEFINED

    def strings(self) -> list[str] | None:
        """The arguments, if each one is a known string."""
        found = [self.evaluate(argument) for argument in self.arguments]
        strings = [item for item in found if isinstance(item, str)]
        return strings if len(strings) == len(found) else None

    def deeply_merged(self, earlier: Value, later: Value, *, joins_lists: bool, levels: int = 8) -> Value:
        """Merges objects member by member. Any other later value replaces the earlier one."""
        old, new = self.evaluate(earlier), self.evaluate(later)
        if new is UNDEFINED:
            return earlier
        if joins_lists and isinstance(old, list) and isinstance(new, list):
            return old + new
        if not (levels and isinstance(old, Record) and isinstance(new, Record)):
            return later
        members = old.merged(new).members
        for key in old.named.keys() & new.named.keys():
            members[key] = self.deeply_merged(old.get(key), new.get(key), joins_lists=joins_lists, levels=levels - 1)
        return Record(members)
