"""The names that a spec declares, and those that its pages get as functions."""

import re
from collections.abc import Container, Iterable

from storyd.analysis.spec.declarations import names_in, setter_of
from storyd.analysis.spec.outline import expressions_of, nodes_of, roots_of
from storyd.analysis.spec.parsing import parse_expression, parse_type_declaration
from storyd.analysis.tsx.layout import pascal_case

Scope = frozenset[str]

_PAGE = "Page"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_LONGEST_ID = 56
_REACT_TYPE = re.compile(
    r"\b(?:React(?=\.)|React(?:Node|Element)|CSSProperties|Component(?:Props(?:WithoutRef|WithRef)?|Type)|ElementType"
    r"|PropsWithChildren|Dispatch|SetStateAction|FC|JSX(?=\.)|[A-Za-z]*HTMLAttributes|SVGProps"
    r"|(?:Change|Form|Mouse|Keyboard|Focus|Pointer|Drag|Clipboard|Synthetic)Event(?:Handler)?)\b"
)
_QUOTED = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|\.\w+""")


def pattern_names(text: object) -> Scope:
    return frozenset(name.name for name in names_in(text))


def declared_by(declaration: object) -> Scope:
    if not isinstance(declaration, dict):
        return frozenset()
    if isinstance(state := declaration.get("state"), str):
        return frozenset({state, setter_of(declaration) or state})
    return pattern_names(declaration.get("const"))


def type_names(text: object) -> Scope:
    """Gives the names that an entry of `types` declares."""
    names = parse_type_declaration(text).tree if isinstance(text, str) else None
    return frozenset(name.name for name in names or ())


def declared_anywhere(spec: dict[str, object]) -> set[str]:
    """Gives each name of the spec that would hide an import of that name."""
    types = spec.get("types")
    names: set[str] = set().union(*map(type_names, types if isinstance(types, list) else ()))
    for (key, name), root in roots_of(spec):
        names |= declared_by(root) | pattern_names(root.get("params")) | ({str(name)} if key == "parts" else set())
        if isinstance(declarations := root.get("locals"), list):
            names.update(*map(declared_by, declarations))
    for _, expression, _ in expressions_of(spec):
        if isinstance(text := expression["$"], str):
            names.update(*(mention.scope for mention in parse_expression(text).mentions))
    return names


def bare_components(spec: dict[str, object]) -> set[str]:
    """Gives each name that the spec uses for a component with no import."""
    names = {str(node.get("type")).partition(".")[0] for _, node, _ in nodes_of(spec)}
    for _, expression, _ in expressions_of(spec):
        names.update(mention.name for mention in parse_expression(str(expression["$"])).mentions)
    return names


def words_in(texts: Iterable[str]) -> set[str]:
    """Gives the words of code that are neither in quotes nor the keys of members."""
    return set(re.findall(r"[\w$]+", _QUOTED.sub(" ", "\n".join(texts))))


def react_types(texts: Iterable[str]) -> set[str]:
    """Gives the types of React that code names. A spec uses those without an import."""
    return set(_REACT_TYPE.findall(_QUOTED.sub(".", "\n".join(texts))))


def unused(wanted: str, taken: Container[str], separator: str = "") -> str:
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}{separator}{number}"
    return name


def function_name(page_id: str, taken: Container[str]) -> str:
    plain = pascal_case(page_id, _PAGE)
    return next((name for name in (plain + _PAGE, plain) if name not in taken), unused(plain + _PAGE, taken))


def hyphenated(name: str) -> str:
    return "-".join(_WORD.findall(name)).lower()[:_LONGEST_ID]


def page_id(function: str) -> str:
    return hyphenated(function.removesuffix(_PAGE)) or "page"


def page_title(id: str) -> str:
    return id.replace("-", " ").capitalize()
