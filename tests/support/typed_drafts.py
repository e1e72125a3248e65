"""Seeded drafts that use crew-app's components with computed props. A mutated one has one wrong choice in it."""

HEAD = """import { Avatar, Badge, Group, Menu, Pagination, Select, Table, Tabs, TextInput } from '@mantine/core';
import { Pencil, Trash2, Users, type LucideIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button, Callout, ConfirmDialog, EmptyState, PageHeader, StatCard, StatusBadge, Stepper } from '@/components';

type Tone = 'info' | 'success' | 'warning';
interface Row { name: string; age: number; tone: Tone; on: boolean; icon: LucideIcon; note?: string }
const tones = { a: 'info', b: 'neutral' } as const;
"""
# For each type, what gives it anywhere, in the page, and for a row. <type> stands for a value of that type.
VALUES = {
    "string": (
        ["'plain'", "`${<number>} of ${<string>}`", "String(<number>)", "(<string>).trim()"],
        ["query", "(picked ?? '')", "rows.map((r) => r.name).join(', ')"],
        ["row.name", "(row.note || 'none')", "row.age.toFixed(1)"],
    ),
    "number": (["2", "Math.max(<number>, 1)", "(<number>) * 2", "(<string>).length"], ["count", "rows.length"], ["row.age"]),
    "boolean": (["true", "false"], ["open", "!open", "count > (<number>)", "query === <string>"], ["row.on", "!!row.note"]),
    "tone": (["'info'", "'neutral'", "tones.a"], ["tone", "tones[open ? 'a' : 'b']"], ["row.tone"]),
    "kind": (["'primary'", "'danger'", "undefined"], ["(open ? 'secondary' : undefined)"], []),
    "icon": (["Users", "Pencil", "Trash2"], ["rows[0].icon"], ["row.icon"]),
    "strings": (["['a', <string>]", "Object.keys(tones)"], ["rows.map((r) => r.name)", "query.split(',')"], []),
    "action": (
        ["() => {}"],
        ["() => setOpen(<boolean>)", "() => { setCount((n) => n + <number>); setTone('warning'); }", "() => setQuery(<string>)"],
        ["() => setRows(rows.filter((r) => r !== row))", "() => setRows([...rows, { ...row, age: <number> }])"],
    ),
}  # fmt: skip
ODD_VALUES = [
    "null",
    "undefined",
    "'loud'",
    "{}",
    "[1]",
    "rows",
    "rows[0]",
    "picked",
    "rows[0].note",
    "nowhere",
    "<b />",
]
# A tag, its props with their types, and whether it has children. A prop with a ? may be left out.
ELEMENTS = [
    ("Button", {"kind?": "kind", "icon?": "icon", "loading?": "boolean", "onClick?": "action"}, True),
    ("StatusBadge", {"tone?": "tone", "miw?": "number"}, True),
    ("StatCard", {"label": "string", "value": "string"}, False),
    ("Stepper", {"step": "number", "of": "number"}, False),
    ("EmptyState", {"icon": "icon", "title": "string", "action?": "node"}, False),
    ("PageHeader", {"title": "string", "description?": "string", "actions?": "node"}, False),
    ("ConfirmDialog", {"opened": "boolean", "title": "string", "confirmLabel": "string", "confirmKind?": "kind", "onClose": "action", "onConfirm": "action"}, True),
    ("Callout", {}, True),
    ("Avatar", {"name?": "string", "size?": "number"}, False),
    ("Badge", {"leftSection?": "node", "fullWidth?": "boolean"}, True),
    ("Group", {"gap?": "number", "grow?": "boolean"}, True),
    ("Menu.Item", {"leftSection?": "node", "onClick?": "action"}, True),
    ("Table.Td", {"colSpan?": "number"}, True),
    ("Tabs.Tab", {"value": "string"}, True),
    ("Pagination", {"total": "number", "value?": "number", "onChange?": "setCount"}, False),
    ("Select", {"data?": "strings", "value?": "picked", "onChange?": "setPicked"}, False),
    ("TextInput", {"value?": "string", "error?": "boolean", "onChange?": "(e) => setQuery(e.currentTarget.value)"}, False),
    ("div", {"title?": "string", "hidden?": "boolean", "style?": "{ width: <number>, color: <string> }"}, True),
    ("Line", {"label": "string", "tone?": "tone", "cell?": "(n) => <i>{n.toFixed(<number>)}</i>"}, True),
]  # fmt: skip
PART = """function Line({ label, tone = 'info', cell, children }: {
  label: string; tone?: Tone | 'neutral'; cell?: (n: number) => ReactNode; children?: ReactNode;
}) {
  return <p><StatusBadge tone={tone}>{label}</StatusBadge>{cell?.(1)}{children}</p>;
}"""
STATE = """const [query, setQuery] = useState('');
  const [count, setCount] = useState(1);
  const [open, setOpen] = useState(false);
  const [tone, setTone] = useState<Tone>('info');
  const [picked, setPicked] = useState<string | null>(null);
  const [rows, setRows] = useState(all);"""
ANYWHERE, IN_PAGE, IN_ROW = 1, 2, 3


class _Writer:
    """It goes wrong at the choice with the number `fault`."""

    def __init__(self, chance, fault):
        self.chance, self.fault, self.choices = chance, fault, 0

    def errs(self):
        self.choices += 1
        return self.choices == self.fault

    def value(self, type_, reach, depth=2):
        if self.errs():
            type_ = self.chance.choice([*VALUES, *ODD_VALUES])
        if type_ == "node":
            return self.element(reach, 0)
        forms = [form for listed in VALUES[type_][:reach] for form in listed] if type_ in VALUES else [type_]
        if type_ in VALUES and depth and reach > ANYWHERE and type_ != "action":
            forms.append(f"(<boolean> ? <{type_}> : <{type_}>)")
        code = self.chance.choice([form for form in forms if depth or "<" not in form] or forms)
        for inner in VALUES:
            while f"<{inner}>" in code:
                code = code.replace(f"<{inner}>", self.value(inner, reach, max(depth - 1, 0)), 1)
        return code

    def props(self, props, reach):
        given = {}
        for key, type_ in props.items():
            name = key.removesuffix("?")
            # A required callback may be left out of a mockup, which is a difference by design.
            if type_ != "action" and self.errs():
                name = self.chance.choice([None, f"{name}x"])
            if name and (name == key or self.chance.random() < 0.7):
                given[name] = self.value(type_, reach)
        attributes = [f" {name}={{{code}}}" for name, code in given.items()]
        if given and self.chance.random() < 0.15 and not given.keys() & {"onChange", "cell"}:
            name = next(iter(given))
            attributes[0] = f" {{...{{ {name}: {given[name]} }}}}"
        return "".join(attributes)

    def element(self, reach, depth, key=""):
        tag, props, has_children = self.chance.choice(ELEMENTS)
        opening = f"{tag}{key}{self.props(props, reach)}"
        if has_children == self.errs():
            return f"<{opening} />"
        return f"<{opening}>{''.join(self.child(reach, depth) for _ in range(self.chance.randint(1, 2)))}</{tag}>"

    def child(self, reach, depth):
        form = self.chance.randrange(5 if depth else 2)
        if form < 2:
            return f"{{{self.value(('string', 'number')[form], reach)}}}"
        if form == 2:
            return f"\n{{{self.value('boolean', reach)} && {self.element(reach, depth - 1)}}}"
        if form == 3:
            return f"\n{{rows.map((row) => {self.element(IN_ROW, depth - 1, ' key={row.name}')})}}"
        return f"\n{self.element(reach, depth - 1)}"

    def row(self):
        fields = {"name": "string", "age": "number", "on": "boolean", "icon": "icon"}
        return f"{{ tone: 'info', {', '.join(f'{key}: {self.value(of, ANYWHERE, 0)}' for key, of in fields.items())} }}"

    def draft(self):
        data = f"const all: Row[] = [{self.row()}, {self.row()}];"
        tree = "\n".join(self.element(IN_PAGE, 2) for _ in range(3))
        return f"{HEAD}{data}\n{PART}\nexport function Main() {{\n  {STATE}\n  return <main>{tree}</main>;\n}}\n"


def typed_draft(chance, *, is_mutated=False):
    state, writer = chance.getstate(), _Writer(chance, 0)
    text = writer.draft()
    if not is_mutated:
        return text
    fault = chance.randint(1, writer.choices)
    chance.setstate(state)
    return _Writer(chance, fault).draft()
