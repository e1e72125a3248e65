"""Node's paths, URLs and `process`, as a config uses them."""

import posixpath
from collections.abc import Callable
from urllib.parse import urljoin

from storyd.analysis.evaluation.invocation import Invocation
from storyd.analysis.evaluation.origins import GLOBAL, Origin
from storyd.analysis.evaluation.steps import evaluate
from storyd.analysis.evaluation.values import UNKNOWN, File, Record, Value
from storyd_shared import filepath

_PATH_PACKAGES = ("path", "path/posix", "pathe", "upath")


def node_constant(name: str, file: File) -> Value:
    """The value of a global such as `__dirname`, or of a member of `import.meta`."""
    if file.files.working_dir is None:
        return UNKNOWN
    match name:
        case "__dirname" | "import.meta.dirname":
            return posixpath.dirname(file.path)
        case "__filename" | "import.meta.filename":
            return file.path
        case "import.meta.url":
            return filepath.to_url(file.path)
    return UNKNOWN


def node_call(origin: Origin, invocation: Invocation) -> Value:
    file = invocation.expr.file
    working_dir = file.files.working_dir
    if working_dir is None:
        return UNKNOWN
    if origin in (Origin(GLOBAL, "process.cwd"), Origin("process", "cwd")):
        return working_dir
    texts = [_text_of(evaluate(argument)) for argument in invocation.arguments]
    strings = [item for item in texts if item is not None]
    if not strings or len(strings) < len(texts):
        return UNKNOWN
    if origin.package in _PATH_PACKAGES:
        return _path_function(origin.name.removeprefix("posix."), strings, working_dir)
    function = _FUNCTIONS.get(origin)
    return function(strings, file) if function else UNKNOWN


def _text_of(value: Value) -> str | None:
    """A string, or a URL as one."""
    found = value.get("href") if isinstance(value, Record) else value
    return found if isinstance(found, str) else None


def _path_function(name: str, paths: list[str], working_dir: str) -> Value:
    match name, paths:
        case (("join" | "normalize"), _):
            return filepath.normpath("/".join(filter(None, paths)))
        case "resolve", _:
            return filepath.normpath(filepath.join(working_dir, *paths))
        case "dirname", [path]:
            return posixpath.dirname(path.rstrip("/")) or ("/" if path.startswith("/") else ".")
        case "basename", [path]:
            return posixpath.basename(path.rstrip("/"))
        case "relative", [start, path]:
            return filepath.relpath(filepath.join(working_dir, path), filepath.join(working_dir, start))
    return UNKNOWN


def _resolved_module(strings: list[str], file: File) -> Value:
    """A package keeps its name, so that a config reads the same whether or not that package is installed."""
    specifier = strings[0]
    return filepath.normpath(filepath.join(file.path, "..", specifier)) if specifier.startswith(".") else specifier


def _url(strings: list[str], file: File) -> Value:
    try:
        address = urljoin(strings[-1], strings[0])
        return Record({"href": address, "pathname": filepath.from_url(address)})
    except ValueError:
        return UNKNOWN


def _url_to_path(strings: list[str], file: File) -> Value:
    return filepath.from_url(strings[0]) if strings[0].startswith("file://") else strings[0]


_FUNCTIONS: dict[Origin, Callable[[list[str], File], Value]] = {
    Origin(GLOBAL, "require.resolve"): _resolved_module,
    Origin(GLOBAL, "import.meta.resolve"): _resolved_module,
    Origin(GLOBAL, "URL"): _url,
    Origin("url", "URL"): _url,
    Origin("url", "fileURLToPath"): _url_to_path,
    Origin("vite", "normalizePath"): lambda strings, file: filepath.normpath(strings[0]),
}
