"""JavaScript's regular expressions."""

import re

_NAMED_GROUP = re.compile(r"\(\?<(?![=!])")


def compile_js_regex(source: str, flags: str = "") -> re.Pattern[str]:
    """Compiles a JavaScript pattern. Raises `re.error` for syntax that Python lacks."""
    case = re.IGNORECASE if "i" in flags else re.NOFLAG
    return re.compile(_NAMED_GROUP.sub("(?P<", source), re.ASCII | case)
