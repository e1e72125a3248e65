"""Takes an expression one step at a time to its value, within the limits of a reading.

Evaluation is lazy: the members of an object and the items of a list stay expressions until someone asks.
"""

from collections.abc import Callable, Iterator

from storyd.analysis.evaluation.values import (
    UNDEFINED,
    UNKNOWN,
    Expr,
    Value,
    truth_of,
)

MOST_LINKS = 64
# How to take a step, by the type of a syntax node. The rules evaluate in turn, so `evaluate.py` fills this in.
RULES: dict[str, Callable[[Expr], Value]] = {}


def evaluate(value: Value) -> Value:
    """What a value comes to. An expression that cannot be followed any further is its own result."""
    return list(trail(value))[-1] if isinstance(value, Expr) else value


def trail(value: Value) -> Iterator[Value]:
    """The value, and each one that it leads to."""
    yield value
    for _ in range(MOST_LINKS):
        if not isinstance(value, Expr) or (value := step(value)) is UNKNOWN:
            return
        yield value


def step(expr: Expr) -> Value:
    """The next thing that an expression stands for, or UNKNOWN."""
    files, rule = expr.file.files, RULES.get(expr.node.type)
    if rule is None:
        return UNKNOWN
    files.steps -= 1
    if files.depth > files.MOST_DEPTH or files.steps < 0:
        files.cutoffs += 1
        return UNKNOWN
    known, key = expr.file.evaluated, (expr.node, id(expr.scope) if expr.scope else 0)
    if key in known:
        return known[key][1]
    known[key] = expr, UNKNOWN  # What a circular definition sees.
    cutoffs = files.cutoffs
    files.depth += 1
    try:
        found = rule(expr)
    finally:
        files.depth -= 1
        del known[key]
    if files.cutoffs == cutoffs:
        known[key] = expr, found
    return found


def string(value: Value) -> str | None:
    found = evaluate(value)
    return found if isinstance(found, str) else None


def elements(value: Value) -> list[Value] | None:
    found = evaluate(value)
    if found is UNDEFINED:
        return []
    return found if isinstance(found, list) else None


def truth(value: Value) -> bool | None:
    return truth_of(evaluate(value))
