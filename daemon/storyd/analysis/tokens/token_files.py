"""Reads the token files of the Design Tokens Community Group (DTCG) and of Style Dictionary."""

import posixpath
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from attrs import evolve, frozen

from storyd.analysis.diagnostics import Diagnostic, SourceError
from storyd.analysis.tokens.model import BASE, LENGTH_TYPES, MODE_JOINER, Definition, Strength, TokenReading, TokenType
from storyd.analysis.tokens.naming import mode_of_file, type_by_name
from storyd.analysis.tokens.trees import Keys, ThemeTree, merged_trees

_TYPES = {
    "color": TokenType.COLOR,
    "fontFamily": TokenType.FONT_FAMILY,
    "fontWeight": TokenType.FONT_WEIGHT,
    "duration": TokenType.DURATION,
    "cubicBezier": TokenType.EASING,
    "shadow": TokenType.SHADOW,
    "boxShadow": TokenType.SHADOW,
    "border": TokenType.BORDER,
    "gradient": TokenType.GRADIENT,
    "typography": TokenType.TYPOGRAPHY,
    "spacing": TokenType.SPACING,
    "borderRadius": TokenType.RADIUS,
}
_COLOR_FUNCTIONS = ("hsl", "hwb", "lab", "lch", "oklab", "oklch")
_FULL_CHANNEL = 255
_MOST_REFERENCES = 16
_MOST_TOKENS = 50_000


@frozen
class _Inherited:
    """What a group passes on to its tokens."""

    type: str | None = None
    deprecated: str | None = None

    def within(self, node: ThemeTree) -> "_Inherited":
        flag = _property(node, "deprecated")
        reasons: dict[str | None, str | None] = {None: node.deprecated or self.deprecated, "true": "", "false": None}
        return _Inherited(_property(node, "type") or self.type, reasons.get(flag, flag))


def _property(node: ThemeTree, name: str) -> str | None:
    own = node.members.get(f"${name}") or node.members.get(name)
    return own.text if own else None


def token_value(node: ThemeTree) -> ThemeTree | None:
    """The value of a token. None for a group, also one that has a token named "value"."""
    if "$ref" in node.members and "$value" not in node.members:
        return node
    value = node.members.get("$value") or node.members.get("value")
    if value is None or "$value" in value.members:
        return None
    return None if "value" in value.members and "unit" not in value.members else value


def read_token_file(document: ThemeTree) -> list[Definition]:
    if "$metadata" not in document.members and "$themes" not in document.members:
        return read_token_tree(document, mode_of_file(document.path))
    # Tokens Studio puts several sets into one file, and a set's name is no part of a token's.
    sets = {name: tree for name, tree in document.members.items() if not name.startswith("$")}
    return [item for name, tree in sets.items() for item in read_token_tree(tree, mode_of_file(name))]


def read_token_tree(document: ThemeTree, mode: str = BASE) -> list[Definition]:
    """Raises a SourceError if there are too many tokens."""
    found: list[Definition] = []
    pending: list[tuple[Keys, ThemeTree, _Inherited]] = [((), document, _Inherited())]
    for _ in range(_MOST_TOKENS):
        if not pending:
            return found
        keys, node, outer = pending.pop()
        node = _extended(node, document)
        inherited, value = outer.within(node), token_value(node)
        if value is not None and keys:
            found += _definitions(keys, node, value, inherited, document, mode)
        elif not node.is_list and len(keys) < _MOST_REFERENCES:
            children = [item for item in node.members.items() if item[0] == "$root" or not item[0].startswith("$")]
            pending += [((*keys, key), child, inherited) for key, child in reversed(children) if child.members]
    raise SourceError("limit-exceeded", f"The file has more than {_MOST_TOKENS:,} tokens and groups, and was skipped.")


def _definitions(
    keys: Keys, node: ThemeTree, value: ThemeTree, inherited: _Inherited, document: ThemeTree, mode: str
) -> Iterator[Definition]:
    name, text = ".".join(keys), _css_text(value, inherited.type, document)
    definition = Definition(
        name,
        (value.code or "...") if text is None else text,
        node.path,
        node.span,
        mode,
        uses=(f"{{{name}}}",),
        is_known=text is not None,
        type=_type_of(name, inherited.type),
        description=_property(node, "description") or _property(node, "comment") or node.description,
        deprecated=inherited.deprecated,
    )
    yield definition
    # These are the two usual ways to put modes into one file.
    variants = node.at("$extensions", "mode").members | {"dark": node.at("darkValue")}
    for other_mode, variant in variants.items():
        if variant.is_given and (other := _css_text(variant, inherited.type, document)) is not None:
            yield evolve(definition, text=other, mode=other_mode, is_known=True)


def _type_of(name: str, declared: str | None) -> TokenType | None:
    if declared != "dimension":
        return _TYPES.get(declared or "")
    named = type_by_name(name)
    return named if named in LENGTH_TYPES else TokenType.DIMENSION


def _extended(group: ThemeTree, document: ThemeTree) -> ThemeTree:
    extension = group.members.get("$extends")
    for _ in range(_MOST_REFERENCES):
        if extension is None or extension.text is None:
            break
        base = document.at(*_keys_of(extension.text))
        group, extension = group.over(base), base.members.get("$extends")
    return group


def _keys_of(reference: str) -> Keys:
    """For `{a.b}`, and for a JSON pointer such as `#/a/b`."""
    if reference.startswith("{"):
        return tuple(reference.strip("{}").split("."))
    steps = unquote(reference.partition("#")[2]).split("/")[1:]
    return tuple(step.replace("~1", "/").replace("~0", "~") for step in steps)


def _css_text(value: ThemeTree, kind: str | None, document: ThemeTree, depth: int = 0) -> str | None:
    """A token's value as CSS would write it."""
    if depth > _MOST_REFERENCES:
        return None
    if pointer := value.at("$ref").text:
        keys = _keys_of(pointer)
        if "$value" not in keys[:-1]:
            return "{" + ".".join(key for key in keys if key != "$value") + "}"
        return _css_text(document.at(*keys), None, document, depth + 1)
    if not value.members:
        return value.text
    found = {key: _css_text(member, None, document, depth + 1) for key, member in value.members.items()}
    parts = {key: text for key, text in found.items() if text is not None}
    if len(parts) < len(found):
        return None
    return _list_text(list(parts.values()), kind) if value.is_list else _object_text(parts)


def _list_text(items: list[str], kind: str | None) -> str:
    if kind == "fontFamily":
        items = [f'"{item}"' if " " in item and item[0] not in "\"'" else item for item in items]
    function = {"cubicBezier": "cubic-bezier", "gradient": "linear-gradient"}.get(kind or "")
    return f"{function}({', '.join(items)})" if function else ", ".join(items)


def _object_text(parts: dict[str, str]) -> str:
    def spaced(*keys: str) -> str:
        return " ".join(parts[key] for key in keys if key in parts)

    match parts:
        case {"colorSpace": space, "components": components}:
            return _color_text(space, components.split(", "), parts.get("alpha", "1"))
        case {"value": amount, "unit": unit}:
            return amount + unit
        case {"offsetX": _} | {"x": _, "y": _}:
            is_inset = parts.get("inset") == "true" or parts.get("type") == "innerShadow"
            return ("inset " if is_inset else "") + spaced("offsetX", "x", "offsetY", "y", "blur", "spread", "color")
        case {"fontFamily": family, "fontSize": size}:
            height = f"/{parts['lineHeight']}" if "lineHeight" in parts else ""
            return f"{spaced('fontWeight')} {size}{height} {family}".strip()
        case {"color": color, "position": position}:
            return f"{color} calc({position} * 100%)"
        case {"width": _, "color": _} | {"timingFunction": _}:
            return spaced("width", "style", "color", "duration", "timingFunction", "delay")
    return "; ".join(f"{key}: {text}" for key, text in parts.items())


def _color_text(space: str, components: list[str], alpha: str) -> str:
    opacity = "" if alpha in ("1", "1.0") else f" / {alpha}"
    if space == "srgb" and not opacity and all(item.replace(".", "", 1).isdecimal() for item in components):
        return "#" + "".join(f"{round(min(float(item), 1) * _FULL_CHANNEL):02x}" for item in components)
    if space in ("hsl", "hwb"):
        components = [components[0], *(item if item == "none" else f"{item}%" for item in components[1:])]
    channels = " ".join(components) + opacity
    return f"{space}({channels})" if space in _COLOR_FUNCTIONS else f"color({space} {channels})"


def is_from_token_file(definition: Definition) -> bool:
    return definition.uses == (f"{{{definition.name}}}",)


def is_resolver(document: ThemeTree) -> bool:
    return "resolutionOrder" in document.members


def read_resolver(document: ThemeTree, load: Callable[[str], ThemeTree | None]) -> TokenReading:
    """Reads a DTCG resolver file. Each context of a modifier is a mode, and the default ones make the base."""
    problems: list[Diagnostic] = []

    def sources(listed: ThemeTree, depth: int = 0) -> Iterator[ThemeTree]:
        for source in listed.members.values():
            target = followed(source)
            if "sources" in target.members and depth < _MOST_REFERENCES:
                yield from sources(target.at("sources"), depth + 1)
            else:
                yield target

    def followed(node: ThemeTree) -> ThemeTree:
        reference = node.at("$ref").text
        if reference is None:
            return node
        file = unquote(reference.partition("#")[0])
        holder = load(posixpath.normpath(posixpath.join(posixpath.dirname(document.path), file))) if file else document
        target = (holder or ThemeTree()).at(*_keys_of(reference))
        if holder is None or (not target.is_given and "#" in reference):
            message = f'Tokens are missing, since "{reference}" cannot be read.'
            problems.append(Diagnostic(node.path, node.span, "tokens-unreadable", message, "warning"))
        return target

    steps = [followed(step) for step in document.at("resolutionOrder").members.values()]
    return TokenReading(tuple(_resolved_steps(steps, sources)), tuple(dict.fromkeys(problems)))


def _resolved_steps(
    steps: list[ThemeTree], sources: Callable[[ThemeTree], Iterator[ThemeTree]]
) -> Iterator[Definition]:
    def tokens_with(modifier: ThemeTree | None, context: str) -> list[Definition]:
        chosen: list[ThemeTree] = []
        for step in steps:
            contexts = step.at("contexts").members
            name = context if step is modifier else step.at("default").text or next(iter(contexts), "")
            chosen += sources(contexts.get(name, step.at("sources")))
        return read_token_tree(_replacing_tokens(chosen))

    base = tokens_with(None, BASE)
    yield from (evolve(item, strength=Strength.SPECIFIC) for item in base)
    usual = {item.name: item.text for item in base}
    for modifier in steps:
        versions = {name: tokens_with(modifier, name) for name in modifier.at("contexts").members}
        varying = {item.name for found in versions.values() for item in found if usual.get(item.name) != item.text}
        for name, found in versions.items():
            mode = name.replace(MODE_JOINER, " ")
            yield from (evolve(item, mode=mode) for item in found if item.name in varying)


def _replacing_tokens(documents: list[ThemeTree]) -> ThemeTree:
    """Merges groups. A later token replaces the whole value of an earlier one."""

    def sealed(node: ThemeTree) -> ThemeTree:
        if "$value" in node.members:
            return evolve(node, is_list=True)
        return evolve(node, members={key: sealed(member) for key, member in node.members.items()})

    return merged_trees([sealed(document) for document in documents])
