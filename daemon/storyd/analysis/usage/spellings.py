"""The names under which a file may hand a component on. A file that spells none of them cannot use it."""

import posixpath
import re

from storyd.analysis.specifiers import quoted_specifiers
from storyd.analysis.usage.model import Reference

# In front of a name that counts only as the last part of an import.
FILE_MARK = "/"

_NAME = r"([\w$]+)"
# Prose such as "Note: draws the button as a link" would give names that most files spell.
_COMMENT_LINE = re.compile(r"\n[ \t]*(?://|/?\*+ (?!.*\*/)).*")
_REST_OF_BRACES = r"""(?=(?:[\w$\s,]|"[^"\n]*"|'[^'\n]*'|//.*|/\*[\s\S]*?\*/)*+\})"""
# A pattern that starts with plain text is searched for several times as quickly as one that starts with `\b`.
_RENAMINGS = (
    r"{0}(?<!\w{0})\s+as\s+" + _NAME + _REST_OF_BRACES,
    # `Fancy = styled(Button)`, `Menu.Item = MenuItem` and `{ Item: MenuItem }`.
    r"\b([A-Z][\w$]*)\s*(?::[^=;\n]*=|[=:])\s*(?:[\w$.\s]|\([^()]*\)|<[^<>=]*>|\()*?\b{0}\b",
    r"""(?:default\s+as|import)\s+(?!type\b)""" + _NAME + r"""[^;"']*["'][^"']*/{0}(?:/index)?(?:\.\w+)?["']""",
)
_DEFAULT_EXPORT = r"export\s+default\b(?:[^;\n]|(?<=[(,])\n)*?\b{0}\b"
_DEFAULT_PASSED_ON = r"""default\s*[,}}][^;"']*["'][^"']*/{0}(?:/index)?(?:\.\w+)?["']"""


def import_word(path: str) -> str:
    """Gives the word by which an import names a file: its own name, or for an index its folder's."""
    folder, name = posixpath.split(path.rstrip("/"))
    stem = name.partition(".")[0]
    return posixpath.basename(folder) if stem == "index" else stem


def file_name(path: str) -> str:
    """Gives a file's word as a name to look for. One such as `button` is also in tags, classes and prose."""
    word = import_word(path)
    return FILE_MARK + word if word.islower() else word


def reference_words(tag: str, reference: Reference) -> set[str]:
    """Gives the names that an element goes by: its own, its export's and its file's."""
    return {tag.rpartition(".")[2], *reference.names[-1:], import_word(reference.specifier or "")}


def other_names(path: str, text: str, name: str) -> frozenset[str] | None:
    """Gives the new names that a text may give to a name, which may be too many. None if it does not spell it."""
    word = re.escape(name.removeprefix(FILE_MARK))
    if not re.search(rf"{word}(?![\w$])(?<![\w$]{word})", text):
        return None
    if name.startswith(FILE_MARK) and name not in map(file_name, quoted_specifiers(text)):
        return None
    code = _COMMENT_LINE.sub("", f"\n{text}")
    found = {new for pattern in _RENAMINGS for new in re.findall(pattern.replace("{0}", word), code)}
    if "default" in found or any(re.search(item.format(word), code) for item in (_DEFAULT_EXPORT, _DEFAULT_PASSED_ON)):
        found.add(file_name(path))
    return frozenset(found - {"default"})
