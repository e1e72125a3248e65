"""Seeded drafts in TSX, in the many ways that people write React. Each is valid, and needs nothing but React."""

import re
from typing import NamedTuple

PAGE = "Main"
TEXTS = [
    "Plain",
    "two  spaces",
    "\n      a line\n      and another\n    ",
    " edge ",
    "Tom &amp; Jerry&nbsp;&#33;",
    "R&D",
    'it\'s "quoted"',
    "Größe 设置 🌱",
    "{' '}",
    "{'<b> {}'}",
    "{/* a comment */}",
    "// not a comment",
    "$5 page:main",
]
STRINGS = ["'a'", '"it\'s"', "'b\\n'", "`plain`", "'é🌱'", "'page:nowhere'", "'$row'", "`two\n   lines`", "''"]
ROWS = """[
  { id: 1, name: 'Fern', tags: ['shade'], kind: 'leaf', owner: { name: 'Ann' } },
  // The second row.
  { id: 2, name: "Basil", tags: [], kind: 'herb', },
  { id: -3.5, name: `Mint`, tags: ['wet', 'sun'], 'kind': 'herb' },
]"""
TYPES = [
    "interface Row { id: number; name: string; tags: string[]; kind: 'leaf' | 'herb'; owner?: { name: string } }",
    "export type Row = {\n  id: number // its number\n  name: string\n  tags: string[]\n  kind: 'leaf' | 'herb'\n"
    "  owner?: { name: string }\n};",
]
HELPERS = [
    "const label = (row: Row) => `${row.name} (${row.kind})`;",
    "function label(row: Row): string {\n\tif (row.tags.length > 1) return row.tags.join('+');\n\treturn row.name;\n}",
    "function label({ kind, name }: Row) {\n  switch (kind) {\n    case 'herb': {\n      const loud = name.toUpperCase();\n"
    "      return loud;\n    }\n    default:\n      return name;\n  }\n}",
    "const label = function (row: Row) { let first = row.tags[0]; return first ?? 'none'; };",
]
CARD_PROPS = "{ title: string; children?: ReactNode; extra?: ReactNode; render?: (n: number) => ReactNode }"
CARD_BODY = "<section><h3>{title}{extra}</h3>{render?.(title.length)}{children}</section>"
CARDS = [
    f"function Card({{ title, children, extra, render }}: {CARD_PROPS}) {{\n  return {CARD_BODY};\n}}",
    f"const Card = ({{ title, children, extra = null, render }}: {CARD_PROPS}) => (\n  {CARD_BODY}\n);",
    f"export const Card: FC<{CARD_PROPS}> = memo(({{ title, children, extra, render }}: {CARD_PROPS}) => {CARD_BODY});",
    f"function Card(props: {CARD_PROPS}) {{\n  const {{ title, children, extra, render }} = props\n"
    f"  if (!title) {{\n    return <i>Untitled</i>\n  }}\n  const wide = title.length > 3\n"
    f"  return wide ? {CARD_BODY} : <>{{children}}!</>\n}}",
]
COUNTER = """function Counter({ start = 0 }: { start?: number }) {
  const [own, change] = useState(() => start * 2);
  return <button onClick={() => change((last) => last + 1)}>Own <b>{own}</b></button>;
}"""
CONTROLS = """
      <button onClick={() => setCount(count + 1)}>More</button>
      <button onClick={toggle}>Toggle</button>
      <button onClick={() => {
        // The newest comes first.
        if (rows.length > 5) return;
        setRows([{ ...all[count % 3], id: rows.length + 10 + count * 10 }, ...rows]);
        setCount((n) => n + 1);
      }}>Add</button>
      <button onClick={() => setRows((old) => old.slice(1))}>Drop</button>
      <input aria-label="Query" value={query} onChange={({ target }) => setQuery(target.value)} />"""
TOGGLES = [
    "const toggle = () => setOpen(!open);",
    "function toggle() { setOpen((was) => !was) }",
    "const toggle = useCallback(() => { setOpen(!open); }, [open]);",
]
FILTERS = [
    "rows.filter((row) => row.name.toLowerCase().includes(query))",
    "useMemo(() => rows.filter((row) => row.name.includes(query)), [rows, query])",
    "useMemo(() => {\n    const sorted = [...rows].sort((a, b) => a.id - b.id);\n    return sorted;\n  }, [rows])",
    "rows\n    .filter((row) => row.kind !== query) // by kind\n    .slice(0, 4)",
]


class Draft(NamedTuple):
    """`steps` are as `mockup screenshot` takes them, and can be done in that order."""

    text: str
    steps: list[dict]


class _Writer:
    def __init__(self, chance):
        self.chance = chance

    def pick(self, *forms):
        form = self.chance.choice(forms)
        return form() if callable(form) else form

    def number(self, row):
        simple = self.pick("count", "found.length", "2", "-1", "1e2", "query.length", *([f"{row}.id"] if row else []))
        return self.pick(simple, simple, f"({simple} + count) * 2", f"Math.max({simple}, 1)", f"({simple} % 2)")

    def string(self, row):
        of_row = [f"{row}.name", f"label({row})", f"({row}.owner?.name ?? 'nobody')", f"tones[{row}.kind]"]
        return self.pick(
            self.pick(*STRINGS),
            "query",
            lambda: f"`${{{self.number(row)}}} of\\t${{query}}`",
            lambda: f"({self.test(row)} ? 'yes' : 'no')",
            *(of_row if row else []),
        )

    def test(self, row):
        return self.pick(
            "open", "!open", lambda: f"{self.number(row)} > 1", "query !== ''", "found.some((r) => r.id < 0)"
        )

    def attributes(self, row):
        forms = [
            lambda: f"title={{{self.string(row)}}}",
            lambda: self.pick('className="a b"', "className='it&apos;s \\ \"x\"'", 'className="page:nowhere"'),
            lambda: (
                f"style={{{{ opacity: 0.5, 'width': {self.number(row)}, color: {self.pick('`red`', 'undefined')} }}}}"
            ),
            lambda: self.pick("hidden={false}", "data-on", "data-$={null}", "tabIndex={-1}"),
            lambda: self.pick("{...shared}", "{...(open ? shared : {})}"),
        ]
        chosen = self.chance.sample(forms, self.chance.randrange(3))
        return "".join(self.pick(" ", "\n        ") + form() for form in chosen)

    def element(self, depth, row, key=""):
        tag = self.pick("div", "span", "b", "section")
        return self.pick(
            lambda: f"<{tag}{key}{self.attributes(row)}>{self.children(depth, row)}</{tag}>",
            lambda: f"<{tag}{key}{self.attributes(row)}>{self.children(depth, row)}</{tag}>",
            lambda: (
                f"<Card{key} title={{{self.string(row)}}}{self.card_props(depth, row)}>{self.children(depth, row)}</Card>"
            ),
            lambda: f"<Fragment{key}>{self.children(depth, row)}</Fragment>",
            lambda: f"<Counter{key} start={{{self.number(row)}}} />",
            lambda: f"<hr{key}/>" if key else f"<>{self.children(depth, row)}</>",
        )

    def card_props(self, depth, row):
        if depth <= 0:
            return ""
        return self.pick(
            "",
            lambda: f" extra={{{self.element(depth - 1, row)}}}",
            lambda: f" extra={{open && {self.element(depth - 1, row)}}}",
            lambda: f" render={{(n) => <u>{{n}}{self.children(depth - 1, row)}</u>}}",
        )

    def listed(self, depth):
        row = f"row{depth}"
        element = self.element(depth, row, f" key={{{row}.id}}")
        return self.pick(
            f"{{found.map(({row}) => {element})}}",
            f"{{found.map({row} => (\n        {element}\n      ))}}",
            f"{{found.map(function ({row}) {{\n        if ({row}.id < 0) return null;\n        return({element});\n      }})}}",
        )

    def child(self, depth, row):
        leaves = [self.pick(*TEXTS), lambda: f"{{{self.string(row)}}}", lambda: f"{{{self.number(row)}}}"]
        if depth <= 0:
            return self.pick(*leaves)
        return self.pick(
            *leaves,
            lambda: self.element(depth - 1, row),
            lambda: self.element(depth - 1, row),
            lambda: self.listed(depth - 1),
            lambda: f"{{{self.test(row)} && (\n        {self.element(depth - 1, row)}\n      )}}",
            lambda: (
                f"{{{self.test(row)}\n        ? {self.element(depth - 1, row)}\n        : {self.pick('null', 'note')}}}"
            ),
        )

    def children(self, depth, row):
        gaps = ["", " ", "\n      "]
        return "".join(self.pick(*gaps) + self.child(depth, row) for _ in range(self.chance.randrange(4)))

    def draft(self):
        body = f"""{{
  const [count, setCount] = useState(0);
  const [open, setOpen] = {self.pick("useState(false)", "React.useState<boolean>(true)")};
  const [query, setQuery] = useState(''), [rows, setRows] = useState<Row[]>(all);
  const found = {self.pick(*FILTERS)};
  {self.pick(*TOGGLES)}
  const note = <em>{{count}} notes</em>;
  {self.pick("", "", "if (count > 99) return <p>Too many</p>;")}
  return (
    <main>{CONTROLS}
      {"".join(self.child(3, None) for _ in range(4))}
    </main>
  );
}}"""
        page = self.pick(f"export function {PAGE}() {body}", f"export const {PAGE} = () => {body};")
        declarations = [self.pick(*TYPES), self.pick(*HELPERS), self.pick(*CARDS), COUNTER, page]
        self.chance.shuffle(declarations)
        imports = (
            "import React, { Fragment, memo, useCallback, useMemo, useState, type FC, type ReactNode } from 'react';"
        )
        data = [
            f"const all: Row[] = {ROWS};",
            "const tones = { leaf: 'green', herb: 'fresh' } as const;",
            "const shared = { lang: 'en', 'data-shared': 1 };",
        ]
        return "\n\n".join([imports, *data, *declarations]) + "\n"


def random_draft(chance):
    """Its one page is the exported function PAGE."""
    clicks = [{"click": name} for name in ("More", "Toggle", "Add", "Drop")]
    typing = [{"type": text, "into": "Query"} for text in ("n", "herb")]
    return Draft(_Writer(chance).draft(), chance.choices(clicks + typing, k=4))


_TOKEN = re.compile(r"\w+|\s+|.", re.S)
_INSERTED = [
    "<",
    ">",
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "`",
    "'",
    '"',
    "/",
    ";",
    ",",
    ".",
    "?",
    ":",
    "=",
    "=>",
    "...",
    "&",
    "\\",
    "$",
    "$row",
    "</>",
    "<>",
    "{}",
    "null",
    "0x1g",
    "1e999",
    "\\u{110000}",
    "&#xD800;",
    "async",
    "await",
    "useState",
    "useEffect()",
    "useMemo",
    "function",
    "class",
    "this",
    "switch",
    "case",
    "default:",
    "return",
    "export",
    "import",
    "let",
    "enum",
    "data-node",
    "key",
    "__proto__",
    "constructor",
    "window",
    "/*",
    "//",
    "\x00",
    "\u2028",
    "\ufeff",
    "\r",
    "🌱",
]


def damaged(chance, text):
    """The text with a few tokens dropped, doubled, swapped or added. It may be anything but valid."""
    tokens = _TOKEN.findall(text)
    for _ in range(chance.randrange(1, 4)):
        at, other = chance.randrange(len(tokens)), chance.choice(tokens)
        forms = [[], [other], [chance.choice(_INSERTED)], [tokens[at], chance.choice(_INSERTED)], [tokens[at]] * 2]
        tokens[at : at + 1] = chance.choice(forms)
    return "".join(tokens)
