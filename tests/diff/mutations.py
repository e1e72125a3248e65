"""Seeded style edits, each to one component, and an independent way to tell whether they show."""

import re

from attrs import frozen


@frozen
class Mutation:
    """`properties` is a pattern for the right first cause."""

    component: str
    path: str
    start: int
    old: str
    new: str
    properties: str

    def apply(self, project):
        text = (project / self.path).read_text()
        (project / self.path).write_text(text[: self.start] + self.new + text[self.start + len(self.old) :])


# Components that none of the others draws, with the class that they style.
NAVIKT = {
    "ds-react-alert": "alert",
    "ds-react-tag": "tag",
    "ds-react-chips": "chips",
    "ds-react-tabs": "tabs",
    "ds-react-stepper": "stepper",
    "ds-react-select": "select",
    "ds-react-switch": "switch",
    "ds-react-chat": "chat",
    "ds-react-readmore": "read-more",
    "ds-react-togglegroup": "toggle-group",
}
_NEW_VALUES = {
    "color": "#c2185b",
    "background-color": "#ffe082",
    "border-radius": "11px",
    "padding": "13px 21px",
    "gap": "19px",
    "border": "3px dashed #00897b",
    "box-shadow": "0 0 0 3px #8e24aa",
    "min-height": "71px",
    "font-weight": "800",
    "justify-content": "flex-end",
    "align-items": "flex-end",
    "margin-top": "17px",
    "width": "53px",
    "height": "41px",
}
_RULE = re.compile(r"^(\.navds-[\w-]+) \{\n(.*?)^\}", re.M | re.S)
_DECLARATION = re.compile(r"^  ([a-z-]+): ([^;]+);", re.M)


def navikt_mutations(project):
    """Each declaration of the style sheet that can be given a new value."""
    for rule in _RULE.finditer((project / "src/aksel.css").read_text()):
        owner = next((id for id, name in NAVIKT.items() if re.match(rf"\.navds-{name}($|__)", rule[1])), None)
        for found in _DECLARATION.finditer(rule[2]) if owner else ():
            if found[1] in _NEW_VALUES:
                start = rule.start(2) + found.start(2)
                yield Mutation(owner, "src/aksel.css", start, found[2], _NEW_VALUES[found[1]], rf"{found[1]}(-.+)?")


_NEW_CLASSES = {
    r"rounded-\w+": ("rounded-full", "border-radius"),
    r"p[xy]?-\d+": ("p-7", "padding.*"),
    r"gap-\d": ("gap-7", "gap"),
    r"text-(sm|xl|2xl)": ("text-4xl", "font-size"),
    r"font-(medium|semibold)": ("font-light", "font-weight"),
    r"text-(muted|ink|white)": ("text-lime-600", "color"),
    r"bg-[a-z][\w-]+": ("bg-amber-300", "background-color"),
    r"h-\d": ("h-14", "height"),
    r"items-(center|start)": ("items-end", "align-items"),
}
CREW = ("Button", "Callout", "EmptyState", "PageHeader", "StatCard")


def crew_mutations(project):
    """Each Tailwind class of a component that can be swapped for another."""
    for name in CREW:
        path = f"src/components/{name}.tsx"
        for pattern, (new, properties) in _NEW_CLASSES.items():
            for found in re.finditer(rf"(?<=[ '\"]){pattern}(?=[ '\"])", (project / path).read_text()):
                yield Mutation(f"components-{name.lower()}", path, found.start(), found[0], new, properties)


_FINISHED = """new Promise((resolve) => {
    const timer = setInterval(() => window.__STORYBOOK_PREVIEW__?.currentRender?.phase === 'finished' && resolve(clearInterval(timer)), 20);
})"""


def fresh_picture(context, url, id):
    """What plain Playwright sees on a new page, once two pictures in a row agree."""
    with context.new_page() as page:
        page.set_default_timeout(300_000)
        page.goto(f"{url}/iframe.html?id={id}&globals=a11y.manual:!true")
        page.evaluate(_FINISHED)
        last, picture = None, page.screenshot(full_page=True, animations="disabled")
        while picture != last:
            last, picture = picture, page.screenshot(full_page=True, animations="disabled")
        return picture
