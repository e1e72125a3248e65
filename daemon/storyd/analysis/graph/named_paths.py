"""Finds the paths that a config writes as plain strings, since its tools may read those files with no import."""

import re
from collections.abc import Iterator

from attrs import evolve, frozen
from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.js.nodes import field, is_a, parts, text

# These settings name what stories import anyway, what only a production build uses, or what a tool writes.
_NOT_INPUTS = re.compile(
    r"alias(es)?|stories|refs|content|purge|include|exclude|ignored?|entry|entries|entryRoot|input|external|root"
    r"|build|coverage|optimizeDeps|server|staticDirs|publicDir|configDir|cacheDir|out(put)?(Dir|File|Path)?|dts"
    r"|modules|loadPaths|includePaths|extensions|previewAnnotations|managerEntries",
    re.IGNORECASE,
)
_NAMES_A_PROGRAM = re.compile(r"config|plugin|preset|addon|loader|extends|tailwind|globalSetup", re.IGNORECASE)
_READING_FUNCTION = re.compile(r"read(File|Json|JSON|dir)(Sync)?|glob(by)?(Sync)?|fg")
_READING_CALL = re.compile(rf"\b(?:{_READING_FUNCTION.pattern})\b")
_COMPUTED_LOAD = re.compile(r"""\b(?:require|import|jiti)\(\s*[^'"`\s/)]""")
_PATH_FUNCTIONS = ("join", "resolve")
_PATH = re.compile(r"[^\0\n:<>|\"]{1,300}")
_PATH_IN_TEXT = re.compile(r"""["']([^"'\n]{1,300})["']|([\w@.~/*-]{1,300})""")


@frozen
class NamedPath:
    """A path as it is written, with a star for each computed part. It may well name nothing.

    `is_read` is true inside a call such as `readFileSync()`, `is_for_a_plugin` inside a list of plug-ins,
    `is_program` under a setting that takes another config, and `is_for_the_browser` under Vitest's `setupFiles`.
    """

    written: str = ""
    is_read: bool = False
    is_for_a_plugin: bool = False
    is_program: bool = False
    is_for_the_browser: bool = False


def reads_files(source: str) -> bool:
    """Tells whether a script seems to read files or folders by itself."""
    return _READING_CALL.search(source) is not None


def loads_computed_paths(source: str) -> bool:
    """Tells whether a script loads a module by a computed path, which may be any that it names."""
    return _COMPUTED_LOAD.search(source) is not None


def paths_in_text(content: str) -> list[str]:
    """Lists the words of a JSON, YAML or HTML file that look like paths."""
    words = (quoted or bare for quoted, bare in _PATH_IN_TEXT.findall(content))
    return list(dict.fromkeys(word for word in words if re.search(r"\w[./]\w|^\.\.?/", word) and _PATH.fullmatch(word)))


def paths_in_script(module: Module) -> list[NamedPath]:
    found: dict[NamedPath, None] = {}
    pending = [(module.root, NamedPath())]
    while pending:
        node, context = pending.pop()
        written = _written_path(node)
        if written.strip("*/") and _PATH.fullmatch(written):
            found[evolve(context, written=written)] = None
        if not is_a(node, "string") and not _is_left_to_imports(node):
            pending += _inner_parts(node, context)
    return list(found)


def _is_left_to_imports(node: Node) -> bool:
    """Tells whether the node's strings name modules, which the module graph follows."""
    if node.type == "import_statement" or field(node, "source") is not None:
        return True
    if node.type != "call_expression":
        return False
    callee = text(field(node, "function"))
    if callee in ("require.resolve", "import.meta.resolve"):
        # Storybook's own template finds an addon by its package.json in this way.
        return "package.json" in text(node)
    return callee in ("require", "import") and is_a(nodes.first_argument(node), "string")


def _inner_parts(node: Node, context: NamedPath) -> Iterator[tuple[Node, NamedPath]]:
    setting = _setting_name(node)
    if _NOT_INPUTS.fullmatch(setting):
        return
    if setting and setting not in _PATH_FUNCTIONS:
        context = NamedPath(
            is_read=context.is_read or _READING_FUNCTION.fullmatch(setting) is not None,
            is_for_a_plugin=context.is_for_a_plugin or setting == "plugins",
            is_for_the_browser=context.is_for_the_browser or setting == "setupFiles",
            is_program=_names_a_program(node, setting, context),
        )
    is_joined = nodes.called_name(node) in _PATH_FUNCTIONS
    for part in nodes.arguments(node) if is_joined else parts(node):
        # The strings of `join('a', 'b')` are one path, which the call itself has given.
        if not (is_joined and is_a(part, "string")):
            yield part, context


def _names_a_program(node: Node, setting: str, context: NamedPath) -> bool:
    if setting == "fileURLToPath":
        return context.is_program
    # `defineConfig()` and `const config` hold every setting, and so say nothing of one.
    is_whole_config = node.type != "pair" and "config" in setting.lower()
    return not is_whole_config and _NAMES_A_PROGRAM.search(setting) is not None


def _setting_name(node: Node) -> str:
    """Gives the key, variable or function that the values inside the node are given to."""
    if node.type == "pair":
        return nodes.key_name(field(node, "key")) or ""
    if node.type == "variable_declarator":
        return nodes.identifier(field(node, "name")) or ""
    if node.type == "assignment_expression":
        target = field(node, "left")
        names = nodes.dotted_name(field(target, "object") if is_a(target, "subscript_expression") else target)
        return names[-1] if names else ""
    return nodes.called_name(node) or ""


def _written_path(node: Node) -> str:
    """Gives the path that an expression spells out after its computed start, such as `__dirname`."""
    if node.type == "string":
        return nodes.string_value(node) or ""
    if node.type == "template_string":
        pieces = ("*" if is_a(part, "template_substitution") else text(part) for part in parts(node))
        return "".join(pieces).removeprefix("*/")
    if nodes.called_name(node) in _PATH_FUNCTIONS:
        joined = "/".join(nodes.string_value(argument) or "*" for argument in nodes.arguments(node))
        known = re.sub(r"^(\*(/|$))+", "", joined)
        return f"./{known}" if known and not known.startswith(".") else known
    return ""
