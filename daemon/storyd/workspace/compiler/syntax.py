"""The compiler's verdict on a file's syntax."""

from storyd.analysis.diagnostics import Diagnostic, Position, Span
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.errors import StorydError


@query
def syntax_errors(snapshot: Snapshot, path: str) -> tuple[Diagnostic, ...] | None:
    """None if the compiler is not to be had."""
    # Story files written as .js often hold JSX or types; Storybook's parser takes both.
    return syntax_errors_in(snapshot, path, disk.text_or_empty(snapshot, path), has_jsx=not path.endswith("ts"))


def syntax_errors_in(snapshot: Snapshot, path: str, text: str, *, has_jsx: bool) -> tuple[Diagnostic, ...] | None:
    options = {"fileName": "file.tsx" if has_jsx else "file.ts", "reportDiagnostics": True}
    try:
        result = snapshot.workspace.compiler.run(
            lambda session: session.call("transpileModule", input=text, options=options), snapshot.caller
        )
    except StorydError:
        snapshot.do_not_keep()
        return None
    lines = text.split("\n")

    def position(found: dict[str, int]) -> Position:
        line = lines[min(found["line"], len(lines) - 1)]
        return Position(
            found["line"], len(line.encode("utf-16-le")[: found["character"] * 2].decode("utf-16-le", "ignore"))
        )

    # The errors after the first are mostly its echoes.
    return tuple(
        Diagnostic(
            path, Span(position(item["startPosition"]), position(item["endPosition"])), "syntax-error", item["text"]
        )
        for item in result.get("diagnostics", ())
        if "startPosition" in item
    )[:1]
