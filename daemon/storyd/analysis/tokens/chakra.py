"""The tokens of a Chakra UI system, over the default theme of the installed version."""

import re
from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.evaluation.evaluate import exported
from storyd.analysis.evaluation.values import File
from storyd.analysis.tokens.model import BASE, Definition
from storyd.analysis.tokens.token_files import token_value
from storyd.analysis.tokens.trees import Keys, ThemeTree, script_tree

_SECTIONS = ("tokens", "semanticTokens", "breakpoints")
# In version 2 the scales are members of the theme itself, and a value needs no `value` around it.
_SCALES_OF_VERSION_2 = (
    *("colors", "space", "sizes", "radii", "shadows", "zIndices"),
    *("fonts", "fontSizes", "fontWeights", "lineHeights", "letterSpacings"),
)
_BASE_CONDITIONS = ("base", "default")


def chakra_defaults(index: File) -> ThemeTree:
    """`index` is the library's `theme/index.js`."""
    return ThemeTree(members={name: script_tree(exported(index, name)) for name in _SECTIONS})


def chakra_tokens(config: ThemeTree, defaults: ThemeTree) -> Iterator[Definition]:
    prefix = config.at("cssVarsPrefix").text or "chakra"
    for theme in (defaults, config.at("theme")):
        for section in ("tokens", "semanticTokens"):
            yield from _tokens(theme.at(section), (), prefix)
        for name, width in theme.at("breakpoints").members.items():
            yield width.definition(f"breakpoints.{name}", name)
    for scale in _SCALES_OF_VERSION_2:
        for keys, leaf in config.members.get(scale, ThemeTree()).leaves((scale,)):
            yield _token(keys, leaf, prefix)
    for keys, leaf in config.members.get("semanticTokens", ThemeTree()).leaves():
        has_condition = keys[-1:] and (keys[-1] in _BASE_CONDITIONS or keys[-1].startswith("_"))
        if keys and re.fullmatch(r"[a-zA-Z]+\.\w+", leaf.text or ""):
            leaf = evolve(leaf, text=f"{{{keys[0]}.{leaf.text}}}")
        yield from [_token(keys[:-1], leaf, prefix, keys[-1])] if has_condition else [_token(keys, leaf, prefix)]


def _tokens(node: ThemeTree, keys: Keys, prefix: str) -> Iterator[Definition]:
    value = token_value(node)
    if value is None:
        for key, member in node.members.items():
            yield from _tokens(member, keys if key == "DEFAULT" else (*keys, key), prefix)
        if node.code is not None and keys:
            yield _token(keys, node, prefix)
        return
    versions = value.members if value.members and not value.is_list else {BASE: value}
    for condition, version in versions.items():
        description = node.at("description").text or node.description
        leaf = evolve(version.joined(), path=node.path, span=node.span, description=description)
        is_deprecated = node.at("deprecated").text not in (None, "false")
        yield _token(keys, evolve(leaf, deprecated="") if is_deprecated else leaf, prefix, condition)


def _token(keys: Keys, leaf: ThemeTree, prefix: str, condition: str = BASE) -> Definition:
    name = ".".join(keys)
    dashed = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", "-".join((prefix, *keys))).lower()
    variable = re.sub(r"[./]", r"\\\g<0>", dashed)
    found = leaf.definition(name, ".".join(keys[1:]) or name, f"{{{name}}}", f"var(--{variable})")
    # `{colors.gray.900/10}` is that colour at 10%.
    text = re.sub(
        r"\{(?:colors\.)?((?!sizes)[\w.]+)/(\d+)\}", r"color-mix(in srgb, {colors.\1} \2%, transparent)", found.text
    )
    return evolve(found, text=text, mode=BASE if condition in _BASE_CONDITIONS else condition.removeprefix("_"))
