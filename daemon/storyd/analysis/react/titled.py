"""The component of a story file whose meta names none, and leaves it to the title."""

import re

from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module

_TAG = re.compile(rb"<([A-Za-z_$][\w$]*)(?=[\s/>.<])")
_META_TYPE = re.compile(rb"\bMeta<\s*typeof\s+([\w$.]+)\s*>")


def titled_name(module: Module, title_name: str) -> tuple[str, ...]:
    """Gives the dotted name, in a story file, of the imported component or namespace that its stories are about.

    That is the one that is named like the title and rendered, or else the one in the meta's type if the title holds its name.
    """
    wanted = title_name.casefold()
    rendered = {name.decode() for name in _TAG.findall(module.source)}
    # As in `const Label = LabelPrimitive.Root`.
    aliases = {name: nodes.dotted_name(nodes.unwrap(binding.value)) for name, binding in module.bindings.items()}
    rendered |= {names[0] for alias, names in aliases.items() if names and alias in rendered}
    imports = {local: origin for local, origin in module.imports.items() if local in rendered}
    by_local = (local for local in imports if local.casefold() == wanted)
    by_export = (local for local, origin in imports.items() if origin.name.rpartition("_")[2].casefold() == wanted)
    if local := next(by_local, None) or next(by_export, None):
        return (local,)
    for local in imports:
        # The title "RovingFocusGroup" is about `RovingFocus.Root`.
        if wanted.startswith(local.casefold()) and f"<{local}.Root".encode() in module.source:
            return (local,)
    typed = _META_TYPE.search(module.source)
    names = tuple(typed[1].decode().split(".")) if typed else ()
    return names if names and names[0] in module.imports and names[0].casefold() in wanted else ()
