"""The rules, and what they find."""

from enum import StrEnum

from attrs import evolve, frozen

from storyd.analysis.diagnostics import Diagnostic, Severity, Span
from storyd.analysis.usage.model import Extent


class Rule(StrEnum):
    COMPONENT_DEPRECATED = "component-deprecated"
    PROP_DEPRECATED = "prop-deprecated"
    TOKEN_DEPRECATED = "token-deprecated"
    PROP_UNKNOWN = "prop-unknown"
    PROP_INVALID = "prop-invalid"
    ELEMENT_RAW = "element-raw"
    COMPONENT_WRAPPED = "component-wrapped"
    COLOR_LITERAL = "color-literal"
    LENGTH_LITERAL = "length-literal"
    VARIABLE_UNKNOWN = "variable-unknown"
    CLASS_UNKNOWN = "class-unknown"


SUMMARIES = {
    Rule.COMPONENT_DEPRECATED: "A deprecated component is used.",
    Rule.PROP_DEPRECATED: "A deprecated prop is set.",
    Rule.TOKEN_DEPRECATED: "A deprecated token is used.",
    Rule.PROP_UNKNOWN: "A component is given a prop that it does not take.",
    Rule.PROP_INVALID: "A prop is given a value that it does not take.",
    Rule.ELEMENT_RAW: "A raw element is used where the project has a component for it.",
    Rule.COMPONENT_WRAPPED: "A library's component is used where the project has its own.",
    Rule.COLOR_LITERAL: "A literal colour is equal or near to a token.",
    Rule.LENGTH_LITERAL: "A literal length is equal or near to a token.",
    Rule.VARIABLE_UNKNOWN: "A CSS variable is declared nowhere.",
    Rule.CLASS_UNKNOWN: "Tailwind makes no such class.",
}
DEPRECATIONS = frozenset({Rule.COMPONENT_DEPRECATED, Rule.PROP_DEPRECATED, Rule.TOKEN_DEPRECATED})
# What these find does not work. What the others find works, but strays from the design system.
ERRORS = frozenset({Rule.PROP_UNKNOWN, Rule.PROP_INVALID, Rule.VARIABLE_UNKNOWN, Rule.CLASS_UNKNOWN})


@frozen
class Replacement:
    """Text to stand in place of `extent`. One that `is_certain` needs no one's judgement, so `code fix` applies it."""

    extent: Extent
    text: str
    is_certain: bool = False


@frozen
class Violation:
    """What a rule found in one text. `suggestion` names the better choice.

    `is_reported_elsewhere` if an editor hears the same from TypeScript's own server, or from the checker of specs.
    """

    code: Rule
    extent: Extent
    message: str
    suggestion: str | None = None
    replacement: Replacement | None = None
    is_reported_elsewhere: bool = False
    # The prop, and the id of the component, that it is about.
    prop: str | None = None
    component: str | None = None

    def with_doubt(self) -> "Violation":
        """Gives the same violation, with a fix that is only offered."""
        return evolve(self, replacement=self.replacement and evolve(self.replacement, is_certain=False))


@frozen
class Fix:
    span: Span
    text: str
    is_certain: bool


@frozen
class LintFinding:
    """A violation with its place in a file. `marked` is the text that it is about, and `line_text` its whole line."""

    path: str
    span: Span
    code: Rule
    severity: Severity
    message: str
    marked: str
    line_text: str
    suggestion: str | None = None
    fix: Fix | None = None
    is_reported_elsewhere: bool = False
    component: str | None = None

    @property
    def certain_fix(self) -> Fix | None:
        return self.fix if self.fix is not None and self.fix.is_certain else None

    @property
    def diagnostic(self) -> Diagnostic:
        return Diagnostic(self.path, self.span, self.code.value, self.message, self.severity)
