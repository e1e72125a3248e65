"""The names under which a file may hand a component on. A file that spells none of them cannot use it."""

import posixpath
import re

from storyd.analysis.usage.model import Reference

_NAME = r"([\w$]+)"
# A pattern that starts with plain text is searched for several times as quickly as one that starts with `\b`.
_RENAMINGS = (
    r"{0}(?<!\w{0})\s+as\s+" + _NAME,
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


def reference_words(tag: str, reference: Reference) -> set[str]:
    """Gives the names that an element goes by: its own, its export's and its file's."""
    return {tag.rpartition(".")[2], *reference.names[-1:], import_word(reference.specifier or "")}


def other_names(path: str, text: str, name: str) -> frozenset[str] | None:
    """Gives the new names that a text may give to a name, which may be too many. None if it does not spell it."""
    word = re.escape(name)
    if not re.search(rf"{word}(?![\w$])(?<![\w$]{word})", text):
        return None
    found = {new for pattern in _RENAMINGS for new in re.findall(pattern.replace("{0}", word), text)}
    if "default" in found or any(re.search(item.format(word), text) for item in (_DEFAULT_EXPORT, _DEFAULT_PASSED_ON)):
        found.add(import_word(path))
    return frozenset(found - {"default"})
