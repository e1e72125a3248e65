"""Registers the code service and its tools. Each handler is imported at its first call."""

from attrs import frozen

from storyd.analysis.schema import param
from storyd.services.code.service import CodeService
from storyd.toolsets.code.api import API_CHANGES
from storyd.toolsets.code.lint import FIX, LINT, LINT_COMMAND
from storyd.toolsets.declare import Context, NoInput, Outcome, Tool, Toolset
from storyd.toolsets.registry import Registry


@frozen
class UsagesInput:
    of: str = param('A component, a prop such as "Button.kind", or a token.', minLength=1, examples=["--gap"])


def _usages(given: UsagesInput, ctx: Context) -> Outcome:
    from storyd.toolsets.code.usages import usages_outcome

    return ctx.read(lambda snapshot: usages_outcome(snapshot, given.of.strip(), ctx.spell("docs", "search")))


def _audit(given: NoInput, ctx: Context) -> Outcome:
    from storyd.toolsets.code.kept import audit_outcome

    return ctx.read(audit_outcome)


CODE = Toolset(
    "code",
    "How the repository's code uses the design system.",
    (
        Tool(
            "usages",
            "Find usages",
            "Lists where a component, prop or token is used, with counts of each value.",
            "read",
            UsagesInput,
            _usages,
            positional="of",
        ),
        Tool(
            "audit",
            "Audit the design system's use",
            "Counts each component's uses, names unused components and props, and counts findings.",
            "read",
            NoInput,
            _audit,
        ),
        LINT,
        FIX,
        API_CHANGES,
    ),
)


def register_code(registry: Registry) -> None:
    if registry.wants("code"):
        registry.register_service(CodeService)
        registry.register_toolset(CODE)
        registry.register_command(LINT_COMMAND)
