"""Finds the paths that a config writes as plain strings, since its tools may read those files with no import."""

import json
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
_NAMES_A_PROGRAM = re.compile(r"config|plugin|preset|addon|loader|extends|tailwind|postcss|globalSetup", re.IGNORECASE)
_READING_FUNCTION = re.compile(r"read(File|Json|JSON|dir)(Sync)?|glob(by)?(Sync)?|fg")
_READS_CONTENT = re.compile(r"read(File|Json|JSON)(Sync)?")
_READING_CALL = re.compile(rf"\b(?:{_READING_FUNCTION.pattern})\b")
_MANIFEST_READ = re.compile(rf"{_READING_CALL.pattern}\([^;\n]{{0,100}}?package\.json")
_IMPORT_LINE = re.compile(r"^import\b[^;\n]*", re.M)
_RUNS_A_COMMAND = re.compile(r"(exec(File)?|spawn|execa)(Sync)?")
_MARKUP_SETTINGS = ("previewHead", "previewBody")
_BROWSER_SETTINGS = ("setupFiles", *_MARKUP_SETTINGS)
_COMPUTED_LOAD = re.compile(
    r"""\b(?:require|import|jiti)\(\s*[^'"`\s/)]"""
    r"|\b(?!require\b)\w+\s*=\s*create(?:Require|Jiti)\(|\bcreateRequire\([^()]*\)\("
)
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


@frozen
class _Place:
    """Where a node stands: what its paths are for, whether they are no inputs, and whether they sit in other text."""

    use: NamedPath = NamedPath()
    is_muted: bool = False
    is_in_text: bool = False


def reads_files(source: str) -> bool:
    """Tells whether a script seems to read files or folders by itself."""
    return _READING_CALL.search(source) is not None


def reads_more_than_manifests(source: str) -> bool:
    """Tells whether a script reads anything but a package.json, as many do only for a version number."""
    rest, manifest_reads = _MANIFEST_READ.subn("", source)
    return reads_files(_IMPORT_LINE.sub("", rest) if manifest_reads else source)


def loads_computed_paths(source: str) -> bool:
    """Tells whether a script loads a module by a computed path, which may be any that it names."""
    return _COMPUTED_LOAD.search(source) is not None


def paths_in_text(content: str) -> list[str]:
    """Lists the words of a JSON, YAML or HTML file that look like paths."""
    words = (quoted or bare for quoted, bare in _PATH_IN_TEXT.findall(content))
    return list(dict.fromkeys(word for word in words if re.search(r"\w[./]\w|^\.\.?/", word) and _PATH.fullmatch(word)))


def paths_in_manifest(content: str) -> list[str]:
    """Lists the paths in the configs of PostCSS and Babel that a package.json may hold."""
    try:
        manifest = json.loads(content)
        return paths_in_text(json.dumps([manifest.get("postcss"), manifest.get("babel")], ensure_ascii=False))
    except (ValueError, AttributeError, RecursionError):
        return []


def paths_in_script(module: Module) -> list[NamedPath]:
    found: dict[NamedPath, None] = {}
    read_variables = _variables_in_reads(module)
    pending = [(module.root, _Place())]
    while pending:
        node, place = pending.pop()
        if not place.is_muted:
            found |= dict.fromkeys(evolve(place.use, written=written) for written in _paths_at(node, place))
        if not is_a(node, "string") and not _is_left_to_imports(node):
            pending += _inner_parts(node, place, read_variables)
    return list(found)


def _variables_in_reads(module: Module) -> set[str]:
    """Lists the variables that say what to read, as `file` does in `readFileSync(file)`."""
    if not reads_files(module.source.decode(errors="replace")):
        return set()
    calls = (node for node in nodes.descendants(module.root) if _READS_CONTENT.fullmatch(_called(node)))
    arguments = filter(None, map(nodes.first_argument, calls))
    return {text(node) for argument in arguments for node in nodes.descendants(argument) if node.type == "identifier"}


def _called(node: Node) -> str:
    return nodes.called_name(node) or ""


def _paths_at(node: Node, place: _Place) -> list[str]:
    written = _written_path(node)
    if place.is_in_text:
        return [word.partition("?")[0] for word in paths_in_text(written)]
    return [written] if written.strip("*/") and _PATH.fullmatch(written) else []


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


def _inner_parts(node: Node, place: _Place, read_variables: set[str]) -> Iterator[tuple[Node, _Place]]:
    inner = _place_within(node, place, read_variables)
    # A setting is what its name says. A variable of the same name, as in `const content = readFileSync()`, need not be.
    if inner.is_muted and node.type != "variable_declarator" and not place.is_muted:
        return
    is_joined = _called(node) in _PATH_FUNCTIONS
    for part in nodes.arguments(node) if is_joined else parts(node):
        if node.type == "pair" and part == field(node, "key"):
            # PostCSS names a plug-in by a key.
            yield part, place
        # The strings of `join('a', 'b')` are one path, which the call itself has given.
        elif not (is_joined and is_a(part, "string")):
            yield part, inner


def _place_within(node: Node, place: _Place, read_variables: set[str]) -> _Place:
    setting, outer = _setting_name(node), place.use
    if not setting or setting in _PATH_FUNCTIONS:
        return place
    is_read_variable = node.type == "variable_declarator" and setting in read_variables
    reads = is_read_variable or _READING_FUNCTION.fullmatch(setting) is not None
    runs = _RUNS_A_COMMAND.fullmatch(setting) is not None
    use = _use_within(node, setting, outer, reads=reads, runs=runs)
    is_input_of_plugin = outer.is_for_a_plugin and setting == "input"
    mutes = _NOT_INPUTS.fullmatch(setting) is not None and not is_input_of_plugin
    return _Place(
        use,
        is_muted=(place.is_muted or mutes) and not (is_read_variable or runs or _READS_CONTENT.fullmatch(setting)),
        is_in_text=(place.is_in_text or runs or setting in _MARKUP_SETTINGS) and not reads,
    )


def _use_within(node: Node, setting: str, outer: NamedPath, *, reads: bool, runs: bool) -> NamedPath:
    return NamedPath(
        is_read=outer.is_read or reads,
        is_for_a_plugin=outer.is_for_a_plugin or setting == "plugins",
        is_for_the_browser=outer.is_for_the_browser or setting in _BROWSER_SETTINGS,
        is_program=runs or _names_a_program(node, setting, outer),
    )


def _names_a_program(node: Node, setting: str, context: NamedPath) -> bool:
    if setting in ("fileURLToPath", "getAbsolutePath", "name"):
        return context.is_program
    # `defineConfig()` and `const config` hold every setting, and so say nothing of one.
    is_whole_config = node.type != "pair" and "config" in setting.lower()
    return not is_whole_config and _NAMES_A_PROGRAM.search(setting) is not None


def _setting_name(node: Node) -> str:
    """Gives the key, variable or function that the values inside the node are given to."""
    if node.type == "pair":
        return nodes.key_name(field(node, "key")) or ""
    if node.type in ("variable_declarator", "method_definition"):
        return text(field(node, "name"))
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
