"""Icons in the answers of the docs tools."""

from attrs import frozen

from storyd.analysis.components.model import Component, Prop
from storyd.analysis.components.to_json import JsonObject
from storyd.analysis.components.type_markdown import type_text
from storyd.analysis.icons.model import FoundIcon, Icon, IconForm
from storyd.analysis.markdown import fenced, inline_code
from storyd.analysis.summary import one_line
from storyd.services.docs.declaration import component_of
from storyd.services.docs.icons.catalog import find_icon, icon_id, icon_sets
from storyd.services.docs.icons.search import IconHit, search_icons
from storyd.services.docs.icons.writing import icon_code
from storyd.services.docs.imports import import_lines
from storyd.toolsets.docs.icon_sets import set_problems
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot

_MOST_VARIANTS_IN_ROW = 5
_MOST_PROPS = 16
_LONGEST_TYPE = 160


@frozen
class IconRow:
    """One result of a search, as JSON and as a line."""

    score: float
    data: JsonObject
    line: str


@frozen
class IconResults:
    """`problems` name the sets that could not be read whole."""

    rows: list[IconRow]
    total: int
    problems: list[str]


def icon_results(snapshot: Snapshot, query: str, limit: int, *, only_icons: bool) -> IconResults:
    hits = search_icons(snapshot, query, limit, only_icons=only_icons)
    problems = [problem for icon_set in icon_sets(snapshot) for problem in set_problems(snapshot, icon_set)]
    return IconResults([_row(snapshot, hit) for hit in hits.best], hits.total, problems)


def _variants(found: FoundIcon) -> list[Icon]:
    """Lists the other members of a family, those from the same entry first."""
    others = (icon for icon in found.family.members if icon != found.icon)
    return sorted(others, key=lambda icon: icon.source != found.icon.source)


def _worth_naming(found: FoundIcon) -> list[Icon]:
    """Leaves out deprecated names, and aliases such as `LucideTrash` and `TrashIcon` that only respell another name."""
    names = {icon.name for icon in found.family.members}

    def respells(name: str) -> bool:
        return any(name == f"{other}Icon" or name.endswith(other) for other in names - {name})

    return [icon for icon in _variants(found) if not icon.is_deprecated and not (icon.alias_of and respells(icon.name))]


def _variant_name(snapshot: Snapshot, icon: Icon, shown: Icon) -> str:
    """A variant from another entry goes by its id, since its name alone does not say how to import it."""
    return icon.name if icon.source == shown.source else icon_id(snapshot, icon)


def _brief(snapshot: Snapshot, found: FoundIcon) -> JsonObject:
    icon, code = found.icon, icon_code(snapshot, found.icon)
    data: JsonObject = {"id": icon_id(snapshot, icon), "name": icon.name, "set": found.icon_set.name}
    if code.imports:
        data["import"] = import_lines(code.imports)
    if code.markup is not None:
        data["usage"] = code.markup
    if icon.is_deprecated:
        data["deprecated"] = ""
    return data


def _row(snapshot: Snapshot, hit: IconHit) -> IconRow:
    icon, brief = hit.found.icon, _brief(snapshot, hit.found)
    variants = [_variant_name(snapshot, other, icon) for other in _variants(hit.found)]
    code = [brief.get("import"), None if icon.form is IconForm.COMPONENT else brief.get("usage")]
    line = f"- {icon.name} ({brief['id']}): {'deprecated ' if icon.is_deprecated else ''}icon, "
    line += " ".join(inline_code(str(part)) for part in code if part)
    if named := [_variant_name(snapshot, other, icon) for other in _worth_naming(hit.found)]:
        more = len(named) - _MOST_VARIANTS_IN_ROW
        line += f" Also {', '.join(named[:_MOST_VARIANTS_IN_ROW])}{f' and {more} more' if more > 0 else ''}."
    data = {"kind": "icon", **brief, "variants": variants, "matched": list(map(str, hit.matched))}
    return IconRow(hit.score, data, one_line(line))


def show_icon(snapshot: Snapshot, wanted: str) -> tuple[JsonObject, str] | None:
    """Gives the entry and the Markdown for the icon that an id or a name means, or None if it means none."""
    found = find_icon(snapshot, wanted)
    if found is None:
        return None
    icon, data = found.icon, _brief(snapshot, found)
    version = f" {found.icon_set.version}" if found.icon_set.version else ""
    lines = [f"# {icon.name}", "", f"ID: {data['id']}", "", f"An icon of {found.icon_set.name}{version}."]
    if icon.is_deprecated:
        lines[-1] += " This name is deprecated."
    if icon.form is IconForm.DATA:
        lines[-1] += " It is not a component: pass it to the component that draws this set's icons."
    lines += ["", fenced("\n\n".join(str(data[part]) for part in ("import", "usage") if part in data))]
    variants = _variants(found)
    data["variants"] = [_variant_json(snapshot, other) for other in variants]
    lines += _variant_lines(snapshot, variants, icon)
    if found.family.tags:
        data["tags"] = found.family.tags
        lines += ["", f"Keywords: {one_line(found.family.tags)}"]
    if (component := _component(snapshot, icon)) is not None:
        data["props"] = [_prop_json(prop) for prop in _shown_props(component)]
        data["problems"] = [gap.message for gap in component.gaps]
        lines += _props_lines(component)
    return {"kind": "icon", "icon": data}, "\n".join(lines)


def _variant_json(snapshot: Snapshot, icon: Icon) -> JsonObject:
    data: JsonObject = {"id": icon_id(snapshot, icon), "name": icon.name}
    if icon.alias_of is not None:
        data["aliasOf"] = icon.alias_of
    if icon.is_deprecated:
        data["deprecated"] = ""
    return data


def _variant_lines(snapshot: Snapshot, variants: list[Icon], shown: Icon) -> list[str]:
    drawing = shown.alias_of or shown.name
    groups: dict[str, list[str]] = {}
    for icon in variants:
        is_same = icon.source == shown.source and (icon.alias_of or icon.name) == drawing
        label = "Deprecated names" if icon.is_deprecated else "Other names" if is_same else "Variants"
        groups.setdefault(label, []).append(_variant_name(snapshot, icon, shown))
    return [line for label, names in groups.items() for line in ("", f"{label}: {', '.join(names)}")]


def _component(snapshot: Snapshot, icon: Icon) -> Component | None:
    if icon.form is not IconForm.COMPONENT:
        return None
    names = tuple(icon.reference.split("."))
    if icon.is_own:
        return component_of(snapshot, Target.exported(icon.source, *names))
    return component_of(snapshot, Target(f"{snapshot.root}/index.ts", icon.source, names))


def _shown_props(component: Component) -> list[Prop]:
    return [prop for prop in component.props.values() if prop.deprecated is None and not prop.name.startswith("_")]


def _prop_json(prop: Prop) -> JsonObject:
    data: JsonObject = {"name": prop.name, "type": prop.type.text, "required": prop.required}
    if prop.default is not None:
        data["default"] = prop.default
    return data


def _prop_line(prop: Prop) -> str:
    written = one_line(type_text(prop.type))
    written = written if len(written) <= _LONGEST_TYPE else f"{written[:_LONGEST_TYPE]}…"
    default = "" if prop.default is None else f" = {prop.default}"
    return f"{prop.name}{'' if prop.required else '?'}: {written}{default};"


def _props_lines(component: Component) -> list[str]:
    props = _shown_props(component)
    lines = [fenced("\n".join(map(_prop_line, props[:_MOST_PROPS])))] if props else []
    if len(props) > _MOST_PROPS:
        lines.append(f"It has {len(props) - _MOST_PROPS} more, which the JSON lists.")
    if folded := [name for group in component.folded_props for name in group.types]:
        lines.append(f"It takes the props of {', '.join(folded)}{' too' if props else ''}.")
    lines += [f"> {gap.message}" for gap in component.gaps]
    return ["", "## Props", "", "\n\n".join(lines or ["It declares no props."])]
