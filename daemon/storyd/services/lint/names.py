"""Whether a CSS variable surely does not exist, and which classes the style sheets define."""

import re
from collections import Counter

from attrs import frozen

from storyd.analysis.lint.tokens import VARIABLE_READ, Absence
from storyd.analysis.suggest import closest
from storyd.services.code.files import repository_files
from storyd.services.tokens.service import token_catalog
from storyd.services.tokens.styles import style_tokens
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query, saved_query

# Any mention that is no read may set the variable. One that ends in a substitution sets a whole family.
_MENTION = re.compile(r"(var\(\s*)?(?<![\w-])(--[a-zA-Z_][\w-]*)([$#@]\{|['\"]\s*\+)?")
_CLASS_SELECTOR = re.compile(r"\.([a-zA-Z][\w-]*)([#@]\{|\s*\{[^{}]*&-)?")
_STYLED_FILES = ("css", ".sass", ".less", ".vue", ".svelte", ".html", ".astro")
_CSS_IN_SCRIPT = re.compile(r"<style|(?:css|createGlobalStyle)`|styled[.(]")
# A misspelling is rare. Beyond these, the variables come from somewhere that was not read, such as a CDN.
_MOST_FILES_WITH_A_MISTAKE = 2
_MOST_MISTAKES_ANYWAY = 3
_LONGEST_NAMESPACE = 3
_LARGEST_SHARE_OF_MISTAKES = 0.1


@frozen
class DeclaredNames:
    """`prefixes` are the beginnings of names whose ends are computed."""

    names: frozenset[str] = frozenset()
    prefixes: tuple[str, ...] = ()

    def may_have(self, name: str) -> bool:
        return name in self.names or name.startswith(self.prefixes)


def _joined(parts: list[DeclaredNames]) -> DeclaredNames:
    prefixes = {prefix for part in parts for prefix in part.prefixes}
    return DeclaredNames(frozenset(name for part in parts for name in part.names), tuple(sorted(prefixes)))


def variables_set_in(text: str) -> DeclaredNames:
    found = [(name, computed) for read, name, computed in _MENTION.findall(text) if not read]
    return DeclaredNames(frozenset(name for name, _ in found), tuple(name for name, computed in found if computed))


def classes_defined_in(path: str, text: str) -> DeclaredNames:
    found = _CLASS_SELECTOR.findall(text) if path.endswith(_STYLED_FILES) or _CSS_IN_SCRIPT.search(text) else []
    return DeclaredNames(frozenset(name for name, _ in found), tuple(name for name, computed in found if computed))


@saved_query
def _variables_of(snapshot: Snapshot, path: str) -> tuple[DeclaredNames, frozenset[str]]:
    """Gives the variables that a file may set, and those that it needs."""
    text = disk.text_or_empty(snapshot, path)
    return variables_set_in(text), frozenset(name for name, end in VARIABLE_READ.findall(text) if end == ")")


@saved_query
def _classes_of(snapshot: Snapshot, path: str) -> DeclaredNames:
    return classes_defined_in(path, disk.text_or_empty(snapshot, path))


@query
def defined_classes(snapshot: Snapshot) -> DeclaredNames:
    return _joined(
        [_classes_of(snapshot, path) for path in {*repository_files(snapshot), *style_tokens(snapshot).imported}]
    )


@query
def _variables(snapshot: Snapshot) -> tuple[DeclaredNames, Counter[str]]:
    """Gives what the repository may set, and the number of files that need each variable."""
    found = [_variables_of(snapshot, path) for path in repository_files(snapshot) if not path.endswith(".mdx")]
    declared = _joined([DeclaredNames(token_catalog(snapshot).variables), *(names for names, _ in found)])
    return declared, Counter(name for _, needed in found for name in needed)


def _family(name: str) -> str:
    return f"--{name.removeprefix('--').partition('-')[0]}-"


@query
def variable_absence(snapshot: Snapshot, name: str) -> Absence | None:
    """A library may set any variable while the page runs, so only a name among the tokens' own is judged."""
    catalog, family = token_catalog(snapshot), _family(name)
    siblings = [other for other in catalog.variables if _family(other) == family and catalog.of_variable(other)]
    if catalog.problems or not siblings:
        return None
    declared, readers = _variables(snapshot)
    if declared.may_have(name) or readers[name] > _MOST_FILES_WITH_A_MISTAKE:
        return None
    needed = [other for other in readers if _family(other) == family]
    missing = sum(not declared.may_have(other) for other in needed)
    if missing > max(_MOST_MISTAKES_ANYWAY, len(needed) * _LARGEST_SHARE_OF_MISTAKES):
        return None
    ending = closest(name.removeprefix(family), sorted(other.removeprefix(family) for other in siblings))
    # A project that sets some of a library's `--lib-` variables may read any other.
    group = family + name.removeprefix(family).partition("-")[0]
    is_of_library = len(family.strip("-")) <= _LONGEST_NAMESPACE and name.count("-") > family.count("-")
    if is_of_library and not ending and not any(other.startswith(group) for other in siblings):
        return None
    return Absence(ending and family + ending)
