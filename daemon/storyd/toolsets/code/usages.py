"""`code usages`."""

from collections import Counter
from collections.abc import Iterable

from attrs import frozen

from storyd.analysis.components.to_json import JsonObject
from storyd.analysis.markdown import as_text, inline_code
from storyd.analysis.suggest import closest, did_you_mean
from storyd.analysis.tokens.model import Token
from storyd.analysis.usage.model import Attribute, Element, FileKind, Form
from storyd.analysis.wording import counted, first_few, shortened
from storyd.services.code.index import Usage, usage_index
from storyd.services.code.props import PropUse, given_attributes, is_same_prop, prop_uses, sets_prop, shown_name
from storyd.services.code.subjects import Subject, find_subjects, own_subjects, used_installed, with_parts
from storyd.services.code.tokens import token_usages
from storyd.services.docs.declaration import search_terms
from storyd.services.tokens.service import token_catalog
from storyd.toolsets.code.wording import counts_json, counts_text, place_json, unseen_json, unseen_lines
from storyd.toolsets.declare import Outcome
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query

_MOST_FILES = 30
_MOST_LINES_EACH = 12
_MOST_PROPS = 15
_MOST_VALUES = 6
_MOST_VALUES_OF_ONE_PROP = 30
_LONGEST_VALUE = 32
_HEADINGS = {FileKind.APP: "App", FileKind.MOCKUP: "Mockups", FileKind.STORY: "Stories", FileKind.TEST: "Tests"}


@frozen
class _Row:
    """One use, as the Markdown lists it."""

    kind: FileKind
    path: str
    line: int
    remark: str = ""


@query
def usages_outcome(snapshot: Snapshot, wanted: str, search_tool: str) -> Outcome:
    found = find_subjects(snapshot, wanted)
    if isinstance(found, Token):
        return _of_token(snapshot, wanted, found)
    if len(found) != 1:
        return _miss(snapshot, wanted, found, search_tool)
    return _of_component(snapshot, wanted, found[0])


def _miss(snapshot: Snapshot, wanted: str, candidates: list[Subject], search_tool: str) -> Outcome:
    if candidates:
        lines = [f"{inline_code(wanted)} fits several components. Ask for one by its id:"]
        lines += [f"- {inline_code(subject.id)}" for subject in candidates]
        suggestions = [subject.id for subject in candidates]
    else:
        names = [subject.name for subject in (*own_subjects(snapshot).values(), *used_installed(snapshot))]
        near = closest(wanted, [*names, *(token.name for token in token_catalog(snapshot).tokens)])
        near = near or closest(wanted.partition(".")[0], names)
        lines = [f"No component or token is called {inline_code(wanted)}.{did_you_mean(near)} Try {search_tool}."]
        suggestions = [near] if near else []
    return Outcome(False, {"of": wanted, "usages": [], "suggestions": suggestions}, "\n".join(lines), {"found": False})


def _of_token(snapshot: Snapshot, wanted: str, token: Token) -> Outcome:
    usages = token_usages(snapshot, token)
    counts, spellings = Counter(usage.kind for usage in usages), Counter(usage.written for usage in usages)
    data = {
        "of": wanted,
        "token": token.name,
        "counts": counts_json(counts),
        "values": [{"value": written, "count": count} for written, count in spellings.most_common()],
        "usages": [
            place_json(snapshot, usage.path, usage.position)
            | {"kind": str(usage.kind), "props": {}, "written": usage.written}
            for usage in usages
        ],
    }
    lines = [f"# {inline_code(token.name)}: {counts_text(counts)}"]
    if spellings:
        written = (f"{inline_code(text)} {count}" for text, count in spellings.most_common())
        lines += ["", f"Written as {first_few(written, _MOST_VALUES_OF_ONE_PROP)}."]
    lines += _listing(snapshot, [_Row(usage.kind, usage.path, usage.position.line) for usage in usages])
    return Outcome(True, data, "\n".join(lines), {"found": True, "subject": "token", "usageCount": len(usages)})


@frozen
class _Selection:
    """Of `every` use, `usages` are those asked for, and `unsure` those with a spread that may hide something."""

    every: list[Usage]
    usages: list[Usage]
    unsure: list[Usage]
    props: dict[str, PropUse]

    @property
    def counts(self) -> Counter[FileKind]:
        return Counter(usage.kind for usage in self.usages)


def _select(snapshot: Snapshot, subject: Subject) -> _Selection:
    by_component, prop = usage_index(snapshot).by_component, subject.prop
    every = [usage for id in with_parts(snapshot, subject) for usage in by_component.get(id, ())]
    spread = [usage for usage in every if usage.element.spreads]
    props = prop_uses(usage.element for usage in every)
    if prop is None:
        return _Selection(every, every, spread, props)
    return _Selection(
        every,
        [usage for usage in every if sets_prop(usage.element, prop)],
        [usage for usage in spread if not sets_prop(usage.element, prop)],
        {name: use for name, use in props.items() if _is_named(name, prop)},
    )


def _of_component(snapshot: Snapshot, wanted: str, subject: Subject) -> Outcome:
    found = _select(snapshot, subject)
    data: JsonObject = {
        "of": wanted,
        "component": {"id": subject.id, "name": subject.name},
        "counts": counts_json(found.counts),
        "props": {name: _prop_json(use) for name, use in found.props.items()},
        "usages": [_usage_json(snapshot, usage) for usage in found.usages],
    }
    if subject.prop is not None:
        data |= {"prop": subject.prop, "mayAlsoSet": [_usage_json(snapshot, usage) for usage in found.unsure]}
    data |= unseen_json(snapshot, usage_index(snapshot))
    telemetry = {"found": True, "subject": "prop" if subject.prop else "component", "usageCount": len(found.usages)}
    return Outcome(True, data, _markdown(snapshot, subject, found), telemetry)


def _markdown(snapshot: Snapshot, subject: Subject, found: _Selection) -> str:
    prop = subject.prop
    title = inline_code(f"{subject.name}.{prop}" if prop else subject.name)
    lines = [f"# {title} ({as_text(subject.id)}): {counts_text(found.counts)}"]
    if prop is not None and not found.usages:
        hint = _other_prop(snapshot, subject, found.every)
        lines += ["", f"None of its {counted(len(found.every), 'use')} sets it.{hint}"]
    lines += _prop_lines(found.props, _MOST_VALUES_OF_ONE_PROP if prop else _MOST_VALUES)
    rows = [_Row(usage.kind, usage.path, usage.position.line, _remark(usage, prop)) for usage in found.usages]
    lines += _listing(snapshot, rows) + _spread_lines(snapshot, found.unsure, prop)
    return "\n".join(lines + unseen_lines(snapshot, usage_index(snapshot)))


def _is_named(shown: str, prop: str) -> bool:
    return is_same_prop(shown.removeprefix("@"), prop.removeprefix("@"))


def _other_prop(snapshot: Snapshot, subject: Subject, usages: list[Usage]) -> str:
    declared = search_terms(snapshot, subject.entry.target) if subject.entry and subject.entry.target else ()
    known = [*declared, *prop_uses(usage.element for usage in usages)]
    return "" if subject.prop in known else did_you_mean(closest(subject.prop or "", known))


def _value_json(attribute: Attribute) -> object:
    if constant := attribute.constant:
        return constant.value
    return {"code": attribute.code} | (
        {"oneOf": [item.value for item in attribute.constants]} if attribute.constants else {}
    )


def _usage_json(snapshot: Snapshot, usage: Usage) -> JsonObject:
    element = usage.element
    props = {shown_name(item): _value_json(item) for item in given_attributes(element)}
    row = place_json(snapshot, usage.path, usage.position)
    row |= {"kind": str(usage.kind), "props": props, "form": str(element.form), "name": element.name}
    return row | ({"spreads": [spread.code for spread in element.spreads]} if element.spreads else {})


def _prop_json(use: PropUse) -> JsonObject:
    values = [{"value": use.constants[code], "count": count} for code, count in use.values.most_common()]
    return {"count": use.count, "values": values, "computed": use.computed}


def _prop_lines(props: dict[str, PropUse], most_values: int) -> list[str]:
    lines = []
    for name, use in list(props.items())[:_MOST_PROPS]:
        values = [f"{inline_code(shortened(code, _LONGEST_VALUE))} {count}" for code, count in use.values.most_common()]
        # Labels and the like are all different, and a few of them say nothing.
        is_free_text = len(values) > most_values and use.values.total() == len(values)
        parts = [f"{len(values)} different values" if is_free_text else first_few(values, most_values)]
        parts += [f"computed {use.computed}"] if use.computed and values else []
        lines.append(f"- {as_text(name)} {use.count}" + (f": {', '.join(parts)}" if values else ""))
    if others := list(props)[_MOST_PROPS:]:
        lines.append(f"- and {first_few(map(as_text, others), _MOST_PROPS)}")
    return ["", "Times set:", *lines] if lines else []


def _remark(usage: Usage, prop: str | None) -> str:
    element = usage.element
    if prop is None:
        return "(passed on)" if element.form is Form.VALUE else ""
    attribute = _attribute(element, prop)
    constant = attribute.constant if attribute else None
    code = str(constant.value) if constant and isinstance(constant.value, str) else attribute.code if attribute else ""
    return inline_code(shortened(code, _LONGEST_VALUE)) if code else ""


def _attribute(element: Element, prop: str) -> Attribute | None:
    return next((item for item in given_attributes(element) if _is_named(item.name, prop)), None)


def _listing(snapshot: Snapshot, rows: Iterable[_Row]) -> list[str]:
    """Gives one line for each file, with the app's first."""
    files: dict[tuple[FileKind, str], list[str]] = {}
    for row in rows:
        files.setdefault((row.kind, row.path), []).append(f"{row.line + 1} {row.remark}".rstrip())
    kinds = list(_HEADINGS)
    ordered = sorted(files, key=lambda file: kinds.index(file[0]))
    lines, heading = [], None
    for kind, path in ordered[:_MOST_FILES]:
        if kind is not heading:
            lines += ["", f"## {_HEADINGS[kind]}"]
            heading = kind
        lines.append(f"- {as_text(shown_path(snapshot, path))}:{first_few(files[kind, path], _MOST_LINES_EACH)}")
    if len(ordered) > _MOST_FILES:
        lines += ["", f"{counted(len(ordered) - _MOST_FILES, 'more file')} left out. The JSON answer has every use."]
    return lines


def _spread_lines(snapshot: Snapshot, usages: list[Usage], prop: str | None) -> list[str]:
    places = first_few(f"{as_text(shown_path(snapshot, item.path))}:{item.position.line + 1}" for item in usages)
    effect = "may also set it" if prop else "may set more"
    return ["", f"A spread that is not constant {effect} at {places}."] if usages else []
