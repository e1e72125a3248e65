"""What a person does on a drawn page, for a screenshot or a story's play function."""

import json
from typing import Literal

from attrs import frozen

from storyd.analysis.schema import param

MOST_STEPS = 50

Action = Literal["click", "hover", "type", "press"]


@frozen
class Step:
    click: str | None = param("A control's name, or a text.", default=None)
    hover: str | None = param("The same.", default=None)
    type: str | None = param("Replaces the text of the field `into`.", default=None)
    into: str | None = param("A label or placeholder.", default=None)
    press: str | None = param("A key, such as Enter.", default=None)
    nth: int | None = param("Which match, from 1.", default=None, minimum=1)

    @property
    def action(self) -> Action | None:
        """None unless the step says exactly one thing to do, and all that this needs."""
        given: dict[Action, str | None] = {
            "click": self.click,
            "hover": self.hover,
            "type": self.type,
            "press": self.press,
        }
        actions = [action for action, value in given.items() if value is not None]
        if len(actions) != 1 or (self.type is None) != (self.into is None) or not self.target.strip():
            return None
        return actions[0]

    @property
    def target(self) -> str:
        """The name of what it acts on, or of the key."""
        return self.click or self.hover or self.into or self.press or ""

    def __str__(self) -> str:
        typed = "" if self.type is None else f"{json.dumps(self.type, ensure_ascii=False)} into "
        return f"{self.action} {typed}{json.dumps(self.target, ensure_ascii=False)}"


def steps_problem(steps: list[Step]) -> str | None:
    if len(steps) > MOST_STEPS:
        return f"There are more than the limit of {MOST_STEPS} steps."
    for number, step in enumerate(steps, 1):
        if step.action is None:
            return f"Step {number} must be one of {{click}}, {{hover}}, {{type, into}} and {{press}}."
    return None
