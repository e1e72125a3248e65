"""The tokens of an Ant Design theme: its seeds, and the names of what its algorithm derives from them."""

import re
from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.evaluation.evaluate import exported
from storyd.analysis.evaluation.values import File
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import parse_doc
from storyd.analysis.tokens.model import Definition
from storyd.analysis.tokens.trees import ThemeTree, script_tree

_DERIVED = "derived by the theme's algorithm"
_PIXELS = re.compile(r"Radius|[sS]ize|Width$|controlHeight|^(?:padding|margin|screen)")
# An algorithm other than the default one changes these seeds too.
_ADJUSTED = re.compile(r"color|fontSize|controlHeight|size")


def ant_design_defaults(seed: File, interfaces: list[File]) -> ThemeTree:
    """`interfaces` are the declaration files that name and describe each token."""
    declared: dict[str, ThemeTree] = {}
    for file in interfaces:
        for node in nodes.descendants(file.module.root):
            is_signature = node.type == "property_signature"
            doc = parse_doc(nodes.doc_comment(node) if is_signature else None)
            if is_signature and "internal" not in doc.tags:
                declared[nodes.text(nodes.field(node, "name"))] = ThemeTree(
                    file.path,
                    file.module.span(node),
                    code=_DERIVED,
                    description=doc.first("descEN") or "",
                    deprecated=doc.first("deprecated"),
                )
    # An empty seed is one that the algorithm fills in.
    seeds = {name: value for name, value in script_tree(exported(seed, "default")).members.items() if value.text}
    return ThemeTree(members=seeds).over(ThemeTree(members=declared))


def ant_design_tokens(theme: ThemeTree, defaults: ThemeTree) -> Iterator[Definition]:
    algorithms = [leaf.code or "" for _, leaf in theme.members.get("algorithm", ThemeTree()).leaves()]
    is_adjusted = any(not re.fullmatch(r"[\w.]*defaultAlgorithm", code) for code in algorithms)
    own = theme.at("token")
    for name in defaults.members | own.members:
        leaf = own.at(name).over(defaults.at(name))
        is_seed = defaults.at(name).text is not None
        if is_adjusted and is_seed and _ADJUSTED.match(name) and leaf.text is not None:
            leaf = evolve(leaf, text=None, code=f"{leaf.text}, as the theme's algorithm adjusts it", is_number=False)
        if leaf.text not in ("true", "false"):
            yield leaf.with_unit("px" if _PIXELS.search(name) else "").definition(name, f"token.{name}")
