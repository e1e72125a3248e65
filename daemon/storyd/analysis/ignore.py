""".gitignore rules."""

from functools import lru_cache

from attrs import frozen
from pathspec import GitIgnoreSpec


@frozen
class IgnoreRules:
    """The .gitignore files that govern one folder, outermost first."""

    files: tuple[tuple[str, GitIgnoreSpec], ...] = ()

    def within(self, folder: str, gitignore: str | None) -> "IgnoreRules":
        return IgnoreRules((*self.files, (folder.rstrip("/") + "/", _compile(gitignore)))) if gitignore else self

    def ignores(self, path: str, *, is_folder: bool) -> bool:
        for base, rules in reversed(self.files):
            verdict = rules.check_file(path.removeprefix(base) + ("/" if is_folder else "")).include
            if verdict is not None:
                return verdict
        return False


@lru_cache(maxsize=256)
def _compile(gitignore: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(filter(_is_pattern, gitignore.splitlines()), backend="simple")


def _is_pattern(line: str) -> bool:
    """Git skips a malformed line, where pathspec would refuse the whole file."""
    try:
        GitIgnoreSpec.from_lines([line], backend="simple")
    except ValueError:
        return False
    return True
