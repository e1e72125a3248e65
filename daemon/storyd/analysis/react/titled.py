"""The component of a story file whose meta names none, and leaves it to the title."""

import re

from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module

_TAG = re.compile(rb"<([A-Za-z_$][\w$]*)(?=[\s/>.<])")
_META_TYPE = re.compile(rb"\bMeta<\s*typeof\s+([\w$.]+)\s*>")


def titled_name(module: Module, title_name: str) -> tuple[str, ...]:
    """Gives the dotted name, in a story file, of the imported component or namespace that its stories are about.

    That is the one that is rendered and named like the title, or else the one in the meta's type.
    """
    wanted = title_name.casefold()
    if local := _named_like(module, _rendered_imports(module), wanted):
        return (local,)
    typed = _META_TYPE.search(module.source)
    names = tuple(typed[1].decode().split(".")) if typed else ()
    # A gallery of icons may take its type from any one of them.
    return names if names and names[0] in module.imports and names[0].casefold() in wanted else ()


def _rendered_imports(module: Module) -> list[str]:
    rendered = {name.decode() for name in _TAG.findall(module.source)}
    for alias in rendered & module.bindings.keys():
        # As in `const Label = LabelPrimitive.Root`.
        rendered.update(nodes.dotted_name(nodes.unwrap(module.bindings[alias].value))[:1])
    return [local for local in module.imports if local in rendered]


def _named_like(module: Module, imported: list[str], wanted: str) -> str | None:
    by_local = [local for local in imported if local.casefold() == wanted]
    by_export = [local for local in imported if module.imports[local].name.rpartition("_")[2].casefold() == wanted]
    # The title "RovingFocusGroup" is about `RovingFocus.Root`.
    with_root = (local for local in imported if f"<{local}.Root".encode() in module.source)
    by_start = [local for local in with_root if wanted.startswith(local.casefold())]
    return next(iter(by_local + by_export + by_start), None)
