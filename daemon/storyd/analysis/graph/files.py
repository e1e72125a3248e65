"""The outline of any file, by its kind."""

import json
import posixpath
import re

from attrs import evolve

from storyd.analysis.graph.fingerprint import code_digest, digest
from storyd.analysis.graph.model import DEFAULT_VALUE, Fingerprint, Load, Outline, Request, Unit, Use
from storyd.analysis.graph.requests import scan_requests
from storyd.analysis.graph.script import outline_script, script_requests, surely_loaded
from storyd.analysis.graph.styles import STYLE_EXTENSIONS, outline_style, style_requests
from storyd.analysis.js.module import SCRIPT_EXTENSIONS, Module, parse_module

COMPONENT_EXTENSIONS = (".vue", ".svelte")
IMPORTING_EXTENSIONS = (*SCRIPT_EXTENSIONS, *STYLE_EXTENSIONS, *COMPONENT_EXTENSIONS, ".mdx")
READABLE_EXTENSIONS = (*IMPORTING_EXTENSIONS, ".json")

ASSET = Outline((Unit((DEFAULT_VALUE,), is_solid=True),), exports={"default": DEFAULT_VALUE}, is_opaque=True)

_OPENING = re.compile(r"""<!--(?!\s*+@)|<(script|style)((?:\s(?:"[^"]*+"|'[^']*+'|(?!/>)[^<>"'])*+)?)(/?)>""")
_CLOSINGS = {None: re.compile("-->"), "script": re.compile(r"</script\s*+>"), "style": re.compile(r"</style\s*+>")}
_SOURCE_ATTRIBUTE = re.compile(r"""(?<![:\w-])(?:src|poster|srcset)\s*=\s*["']([.@~][^"'{}\s]*)""")
_TEMPLATE_REQUEST = re.compile(r"""\b(?:import|require)\(\s*(["'`])[^"'`\n]+\1\s*\)""")
_LANGUAGE = re.compile(r"""\blang\s*=\s*["']?(\w+)""")
_FENCED = re.compile(r"^[ \t>]*+(`{3,}+|~{3,}+)[^`\n]*+\n[\s\S]*?(?:^[ \t>]*+\1[`~]*+[ \t]*+$|\Z)", re.M)
_MDX_ESM = re.compile(r"^(?:import|export) .*(?:\n.*\S.*)*", re.M)


def read_outline(path: str, text: str, *, drops_imports: bool = False, fingerprints: bool = False) -> Outline:
    """Fingerprints cost a walk of the whole file, and only comparing two versions needs them."""
    extension = posixpath.splitext(path)[1]
    if extension in SCRIPT_EXTENSIONS:
        return outline_script(parse_module(path, text), drops_imports=drops_imports, fingerprints=fingerprints)
    if extension in STYLE_EXTENSIONS:
        return outline_style(extension, text)
    if extension in COMPONENT_EXTENSIONS:
        return _component(extension, text, fingerprints)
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
    return script_requests(parse_module(path, text)) if scanned is None else scanned


def real_requests(path: str, text: str, scanned: tuple[Request, ...], *, drops_imports: bool) -> tuple[Request, ...]:
    """Those of `scanned` that the file's outline has. Mostly that shows without making the outline."""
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
    named = (Unit((key,), frozenset({Use(DEFAULT_VALUE, key, depth=1)}), fingerprint=Fingerprint("")) for key in names)
    return Outline((whole, *named), exports={"default": DEFAULT_VALUE, **{key: key for key in names}}, is_opaque=True)


def _split_blocks(text: str) -> tuple[list[tuple[str, str, str]], str]:
    """Each script and style as its tag, attributes and body; and all that is neither such a block nor a comment."""
    blocks, rest, closings = [], [], dict(_CLOSINGS)
    kept_from = offset = 0
    while opening := _OPENING.search(text, offset):
        tag, attributes, is_empty = opening.groups()
        offset = body_end = opening.end()
        if not is_empty:
            closing = closings[tag].search(text, offset) if tag in closings else None
            if closing is None:
                # It is only text then, and so is every later one of its kind.
                closings.pop(tag, None)
                continue
            body_end, offset = closing.span()
        blocks += [(tag, attributes, text[opening.end() : body_end])] if tag else []
        rest.append(text[kept_from : opening.start()])
        kept_from = offset
    return blocks, "".join([*rest, text[kept_from:]]).strip()


def _component(extension: str, text: str, fingerprints: bool) -> Outline:
    scripts, prints = [], []
    loads: list[Request] = []
    runs_on_load = False
    blocks, template = _split_blocks(text)
    for tag, attributes, body in blocks:
        language = match[1] if (match := _LANGUAGE.search(attributes)) else "css"
        loads += [Request(source, "style") for source in _SOURCE_ATTRIBUTE.findall(attributes)]
        if tag == "script":
            scripts.append(body)
            runs_on_load |= "setup" not in attributes if extension == ".vue" else "module" in attributes
            prints += [attributes, str(len(scripts))]
        elif tag == "style":
            sheet = outline_style(f".{language}", body)
            loads += sheet.requests
            prints += [attributes, repr(sheet.units[0].fingerprint)]
    loads += [Request(source, "asset") for source in _SOURCE_ATTRIBUTE.findall(template)]
    calls = [f"() => {match[0]};" for match in _TEMPLATE_REQUEST.finditer(template)]
    script = Module("\n".join([*scripts, *calls]), jsx=re.search(r"""lang=["']?[jt]sx""", text) is not None)
    # Vue compiles the types of props, imported ones too, into checks and casts.
    keep_types = re.search(r"\bdefine(?:Props|Emits|Model)\s*<", text) is not None
    if fingerprints:
        prints += [code_digest(Module(body, jsx=False).root, keep_types=keep_types) for body in scripts]
    outline = _as_one_unit(script, digest(template, *prints), tuple(loads), runs_on_load=runs_on_load)
    types = {origin.specifier for origin in script.imports.values() if keep_types and origin.type_only}
    typed = Unit((DEFAULT_VALUE,), requests=tuple(Request(name, "module", True) for name in sorted(types)))
    return evolve(outline, units=(*outline.units, typed))


def _as_one_unit(script: Module, code: str, loads: tuple[Request, ...], *, runs_on_load: bool) -> Outline:
    """For a file whose markup may use any name of its script, and whose edits cannot be told apart."""
    inner = outline_script(script, drops_imports=False, fingerprints=False)
    uses = frozenset(Use(name) for name in (*inner.imports, *script.bindings))
    whole = Unit((DEFAULT_VALUE,), uses, is_solid=True, fingerprint=Fingerprint(code))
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
