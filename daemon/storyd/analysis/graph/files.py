"""The outline of any file, by its kind."""

import json
import posixpath
import re
from contextlib import suppress

from attrs import evolve

from storyd.analysis.graph.fingerprint import code_digest, digest
from storyd.analysis.graph.includes import INCLUDING_EXTENSIONS, include_requests
from storyd.analysis.graph.model import DEFAULT_VALUE, Fingerprint, Load, NameUse, Outline, Request, Unit
from storyd.analysis.graph.requests import quoted_requests, scan_requests
from storyd.analysis.graph.script import outline_script, script_requests, surely_loaded
from storyd.analysis.graph.styles import STYLE_EXTENSIONS, outline_style, style_requests
from storyd.analysis.js.module import SCRIPT_EXTENSIONS, Module, parse_module
from storyd.analysis.single_file import EXTENSIONS as COMPONENT_EXTENSIONS
from storyd.analysis.single_file import SingleFile, single_file
from storyd.analysis.specifiers import import_calls

IMPORTING_EXTENSIONS = (*SCRIPT_EXTENSIONS, *STYLE_EXTENSIONS, *COMPONENT_EXTENSIONS, *INCLUDING_EXTENSIONS, ".mdx")
READABLE_EXTENSIONS = (*IMPORTING_EXTENSIONS, ".json")

ASSET = Outline((Unit((DEFAULT_VALUE,), is_solid=True),), exports={"default": DEFAULT_VALUE}, is_opaque=True)

_TOO_DEEP = Request("its computed imports, since its code is nested too deeply to read", "computed")

# A comment that starts with `@` is documentation, which stories may show.
_COMMENT = re.compile(r"<!--(?!\s*+@)[\s\S]*?(-->|\Z)")
_SOURCE_ATTRIBUTE = re.compile(r"""(?<![:\w-])(?:src|poster|srcset)\s*=\s*["']([.@~][^"'{}\s]*)""")
_TYPED_MACRO = re.compile(r"\bdefine(?:Props|Emits|Model)\s*<")
_FENCED = re.compile(r"^[ \t>]*+(`{3,}+|~{3,}+)[^`\n]*+\n[\s\S]*?(?:^[ \t>]*+\1[`~]*+[ \t]*+$|\Z)", re.M)
_MDX_ESM = re.compile(r"^(?:import|export) .*(?:\n.*\S.*)*", re.M)


def read_outline(path: str, text: str, *, drops_imports: bool = False, fingerprints: bool = False) -> Outline:
    """Fingerprints cost a walk of the whole file, and only comparing two versions needs them."""
    try:
        return _outline(path, text, drops_imports=drops_imports, fingerprints=fingerprints)
    except RecursionError:
        return _unparsed(text, (*quoted_requests(text), _TOO_DEEP))


def _unparsed(text: str, requests: tuple[Request, ...]) -> Outline:
    """For a file of which only the requests are known. Any edit of it changes all of it."""
    whole = Unit((DEFAULT_VALUE,), requests=requests, is_solid=True, fingerprint=Fingerprint(digest(text)))
    loads = tuple(Load(request, is_bare=True) for request in requests)
    return Outline((whole,), loads, exports={"default": DEFAULT_VALUE}, is_opaque=True, is_suspect=True)


def _outline(path: str, text: str, *, drops_imports: bool, fingerprints: bool) -> Outline:
    extension = posixpath.splitext(path)[1]
    if extension in SCRIPT_EXTENSIONS:
        return outline_script(parse_module(path, text), drops_imports=drops_imports, fingerprints=fingerprints)
    if extension in STYLE_EXTENSIONS:
        return outline_style(extension, text)
    if extension in COMPONENT_EXTENSIONS:
        return _component(single_file(path, text), fingerprints=fingerprints)
    if extension in INCLUDING_EXTENSIONS:
        return _unparsed(text, include_requests(extension, text))
    if extension == ".mdx":
        script = Module("\n".join(_MDX_ESM.findall(_FENCED.sub("", text))), jsx=True)
        return _as_one_unit(script, digest(text), (), runs_on_load=False)
    return _json(text) if extension == ".json" else ASSET


def read_requests(path: str, text: str) -> tuple[Request, ...]:
    """At least the requests of the file's outline, at a fraction of the cost."""
    if path.endswith(STYLE_EXTENSIONS):
        return style_requests(posixpath.splitext(path)[1], text)
    if not path.endswith(SCRIPT_EXTENSIONS):
        return read_outline(path, text).requests
    scanned = scan_requests(text)
    try:
        return script_requests(parse_module(path, text)) if scanned is None else scanned
    except RecursionError:
        return (*quoted_requests(text), _TOO_DEEP)


def real_requests(path: str, text: str, scanned: tuple[Request, ...], *, drops_imports: bool) -> tuple[Request, ...]:
    """Those of `scanned` that the file's outline has. Mostly that shows without making the outline."""
    with suppress(RecursionError):
        if path.endswith(SCRIPT_EXTENSIONS) and surely_loaded(parse_module(path, text), scanned, drops_imports):
            return scanned
    real = read_outline(path, text, drops_imports=drops_imports).requests
    return tuple(request for request in scanned if request in real)


def _json(text: str) -> Outline:
    try:
        data = json.loads(text)
        code = json.dumps(data)
    except (ValueError, RecursionError):
        return Outline((Unit(fingerprint=Fingerprint(digest(text))),), is_opaque=True, is_suspect=True)
    members = {key: digest(json.dumps(value)) for key, value in data.items()} if isinstance(data, dict) else None
    shape = re.sub(r'("(?:[^"\\]|\\.)*+")(:?)|[\d.]+', lambda match: match[0] if match[2] else "0", code)
    whole = Unit((DEFAULT_VALUE,), is_solid=True, fingerprint=Fingerprint(digest(code), digest(shape), members))
    # Bundlers also export each key by name.
    names = [key for key in members or () if key.isidentifier() and key != "default"]
    named = (
        Unit((key,), frozenset({NameUse(DEFAULT_VALUE, key, depth=1)}), fingerprint=Fingerprint("")) for key in names
    )
    return Outline((whole, *named), exports={"default": DEFAULT_VALUE, **{key: key for key in names}}, is_opaque=True)


def _component(file: SingleFile, *, fingerprints: bool) -> Outline:
    """The outline of a .vue or .svelte file."""
    markup = _COMMENT.sub(lambda comment: "" if comment[1] else comment[0], file.rest).strip()
    sheets = [outline_style(f".{block.attribute('lang') or 'css'}", file.body(block)) for block in file.styles]
    loads = [*_linked_files(file, markup), *(request for sheet in sheets for request in sheet.requests)]
    # Vue compiles the types of props, imported ones too, into checks and casts.
    keep_types = _TYPED_MACRO.search(file.text) is not None
    prints = [repr(sheet.units[0].fingerprint) for sheet in sheets]
    if fingerprints:
        scripts = (Module(file.body(block), jsx=False) for block in file.scripts)
        prints += [code_digest(script.root, keep_types=keep_types) for script in scripts]

    script = _with_calls(file, markup)
    outline = _as_one_unit(script, digest(markup, *prints), tuple(loads), runs_on_load=_runs_on_load(file))
    types = {origin.specifier for origin in script.imports.values() if keep_types and origin.type_only}
    typed = Unit((DEFAULT_VALUE,), requests=tuple(Request(name, is_verbatim=True) for name in sorted(types)))
    return evolve(outline, units=(*outline.units, typed))


def _with_calls(file: SingleFile, markup: str) -> Module:
    """A component's scripts, and after them each `import()` of its markup."""
    calls = [f";() => {call};" for call in import_calls(markup)]
    if not calls:
        return file.module
    has_jsx = file.script_attribute("lang") in ("jsx", "tsx")
    return Module("\n".join([file.module.source.decode(), *calls]), jsx=has_jsx)


def _linked_files(file: SingleFile, markup: str) -> list[Request]:
    """What a component names outside its scripts and styles."""
    blocks = {block.attribute("src") for block in (*file.scripts, *file.styles)}
    requests = [Request(source, "style") for source in sorted(filter(None, blocks))]
    requests += [Request(source, "asset") for source in _SOURCE_ATTRIBUTE.findall(markup) if source not in blocks]
    # Reading stopped at the problem, so a later script is still among the markup.
    return [*requests, *quoted_requests(markup)] if file.problem else requests


def _runs_on_load(file: SingleFile) -> bool:
    """Whether a script runs when the file loads, and not only for each instance."""
    if file.markup is None:
        return any(block.attribute("setup") is None for block in file.scripts)
    return any(
        block.attribute("module") is not None or block.attribute("context") == "module" for block in file.scripts
    )


def _as_one_unit(script: Module, code: str, loads: tuple[Request, ...], *, runs_on_load: bool) -> Outline:
    """For a file whose markup may use any name of its script, and whose edits cannot be told apart."""
    inner = outline_script(script, drops_imports=False, fingerprints=False)
    uses = frozenset(NameUse(name) for name in (*inner.imports, *script.bindings))
    called = tuple(request for unit in inner.units for request in unit.requests)
    whole = Unit((DEFAULT_VALUE,), uses, called, is_solid=True, fingerprint=Fingerprint(code))
    return evolve(
        inner,
        units=(whole, *(evolve(unit, is_effect=unit.is_effect and runs_on_load) for unit in inner.units)),
        loads=(*inner.loads, *(Load(request, is_bare=True) for request in loads)),
        exports=inner.exports | {"default": DEFAULT_VALUE},
        is_opaque=True,
        # No parser here can tell whether an edit left the markup valid.
        is_suspect=True,
        needs_renderer=True,
    )
