""".gitignore rules."""

import re
from functools import lru_cache

from attrs import frozen
from pathspec import GitIgnoreSpec
from pathspec.util import normalize_file

_GROUP_NAME = re.compile(r"\(\?P<\w+>")


@frozen
class _Patterns:
    """Most paths match no pattern, which one search for them all tells far sooner than the spec does."""

    spec: GitIgnoreSpec
    any_of_them: re.Pattern[str]


@frozen
class IgnoreRules:
    """The .gitignore files that govern one folder, outermost first."""

    files: tuple[tuple[str, _Patterns], ...] = ()

    def within(self, folder: str, gitignore: str | None) -> "IgnoreRules":
        return IgnoreRules((*self.files, (folder.rstrip("/") + "/", _compile(gitignore)))) if gitignore else self

    def ignores(self, path: str, *, is_folder: bool) -> bool:
        for base, rules in reversed(self.files):
            relative = normalize_file(path.removeprefix(base) + ("/" if is_folder else ""))
            verdict = rules.spec.check_file(relative).include if rules.any_of_them.search(relative) else None
            if verdict is not None:
                return verdict
        return False


@lru_cache(maxsize=256)
def _compile(gitignore: str) -> _Patterns:
    spec = GitIgnoreSpec.from_lines(filter(_is_pattern, gitignore.splitlines()), backend="simple")
    sources = (pattern.regex.pattern for pattern in spec.patterns if pattern.regex)
    return _Patterns(spec, re.compile("|".join(_GROUP_NAME.sub("(?:", str(source)) for source in sources)))


def _is_pattern(line: str) -> bool:
    """Git skips a malformed line, where pathspec would refuse the whole file."""
    try:
        GitIgnoreSpec.from_lines([line], backend="simple")
    except ValueError:
        return False
    return True
