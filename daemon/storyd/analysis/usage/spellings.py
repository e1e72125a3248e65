"""The names under which a file may hand a component on. A file that spells none of them cannot use it."""

import posixpath
import re

_NAME = r"([\w$]+)"
_RENAMINGS = (
    r"\b{0}\s+as\s+" + _NAME,
    # `Fancy = styled(Button)`, `Menu.Item = MenuItem` and `{ Item: MenuItem }`.
    r"\b([A-Z][\w$]*)\s*(?::[^=;\n]*=|[=:])\s*(?:[\w$.\s]|\([^()]*\)|<[^<>=]*>|\()*?\b{0}\b",
    r"""\b(?:default\s+as|import)\s+(?!type\b)""" + _NAME + r"""[^;"']*["'][^"']*/{0}(?:/index)?(?:\.\w+)?["']""",
)
_DEFAULT_EXPORT = r"\bexport\s+default\b(?:[^;\n]|(?<=[(,])\n)*?\b{0}\b|\b{0}\s+as\s+default\b"
_DEFAULT_PASSED_ON = r"""\bdefault\s*[,}}][^;"']*["'][^"']*/{0}(?:/index)?(?:\.\w+)?["']"""


def import_word(path: str) -> str:
    """Gives the word by which an import names a file: its own name, or for an index its folder's."""
    folder, name = posixpath.split(path.rstrip("/"))
    stem = name.partition(".")[0]
    return posixpath.basename(folder) if stem == "index" else stem


def other_names(path: str, text: str, name: str) -> frozenset[str] | None:
    """Gives the new names that a text may give to a name, which may be too many. None if it does not spell it."""
    word = re.escape(name)
    if not re.search(rf"{word}(?![\w$])(?<![\w$]{word})", text):
        return None
    found = {new for pattern in _RENAMINGS for new in re.findall(pattern.replace("{0}", word), text)} - {"default"}
    if re.search(_DEFAULT_EXPORT.format(word), text) or re.search(_DEFAULT_PASSED_ON.format(word), text):
        found.add(import_word(path))
    return frozenset(found)
