"""Does a person's steps on a drawn page, before its picture is taken."""

import contextlib
from functools import reduce
from typing import Any

from attrs import Factory, define
from playwright.async_api import Error, Locator, Page

from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.steps import Step
from storyd.analysis.wording import shortened

_ROLES: tuple[Any, ...] = ("option", "menuitem", "menuitemcheckbox", "menuitemradio", "button", "link", "tab")
_ROLES += ("checkbox", "radio", "switch", "combobox", "textbox", "searchbox", "treeitem")
# What is open lies over the rest.
_LAYERS = ("[role=listbox], [role=menu]", "dialog[open], [role=dialog], [role=alertdialog]", "body")
_FIELD = ":is(input, textarea, select, [contenteditable])"
# What a step has opened may come in with a transition.
_APPEARING_MS = 1500
_ACTING_MS = 5000
_LONGEST_NAMES = 600
_TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
_SHOWN_PAGE = "import('/__storyd/main.js').then((frame) => frame.shownPage())"
_NAMES = """(all) => [...new Set(all.map((control) =>
    (control.ariaLabel || control.labels?.[0]?.innerText || control.placeholder || control.innerText || '').trim()))]"""
# A styled checkbox or list hides its input under a box of its own, which is what a person clicks.
_IS_UNDER_ITS_OWN_BOX = """(field) => {
    if (field.localName !== 'input') return false;
    field.scrollIntoView({ block: 'nearest' });
    const { x, y, width, height } = field.getBoundingClientRect();
    const top = document.elementFromPoint(x + width / 2, y + height / 2);
    if (!top || top === field || top.contains(document.body)) return false;
    return top.contains(field) || [field.parentElement, ...field.labels].some((box) => box.contains(top));
}"""


@define
class Trial:
    """How the steps went: the `page` that they led to, why one could not be done, and what was in doubt."""

    page: str | None = None
    failure: str | None = None
    notes: list[str] = Factory(list)


class Trials:
    """`act` is for the drawing engine, which may draw a page more than once for one picture."""

    def __init__(self, steps: list[Step]) -> None:
        self._steps = steps
        self.by_width: dict[int, Trial] = {}

    async def act(self, page: Page) -> None:
        trial = self.by_width[await page.evaluate("innerWidth")] = Trial()
        for number, step in enumerate(self._steps, 1):
            if reason := await _do(page, step, trial, f"Step {number}, {step},"):
                trial.failure = f"Step {number}, {step}, could not be done. {reason}"
                break
            await page.evaluate(_TWO_FRAMES)
        trial.page = await page.evaluate(_SHOWN_PAGE)


def _candidates(page: Page, step: Step, *, exact: bool) -> list[Locator]:
    """Gives the ways to read a step's name, the likeliest first."""
    name, found = step.target, []
    for layer in (page.locator(selector).filter(visible=True) for selector in _LAYERS):
        fields = layer.get_by_label(name, exact=exact).or_(layer.get_by_placeholder(name, exact=exact))
        if step.action == "type":
            found.append(fields.and_(page.locator(_FIELD)))
        else:
            controls = reduce(Locator.or_, (layer.get_by_role(role, name=name, exact=exact) for role in _ROLES))
            found += [controls, layer.get_by_text(name, exact=exact), fields]
    return [locator.filter(visible=True) for locator in found]


async def _find(page: Page, step: Step) -> Locator | None:
    exact = _candidates(page, step, exact=True)
    with contextlib.suppress(Error):
        await reduce(Locator.or_, exact[-3:]).first.wait_for(timeout=_APPEARING_MS)
    for locator in [*exact, *_candidates(page, step, exact=False)]:
        if await locator.count() >= (step.nth or 1):
            return locator
    return None


async def _do(page: Page, step: Step, trial: Trial, label: str) -> str | None:
    """Gives the reason if the step cannot be done."""
    try:
        if step.action == "press":
            await page.keyboard.press(step.target)
            return None
        found = await _find(page, step)
        if found is None:
            return await _absence(page, step)
        if step.nth is None and (count := await found.count()) > 1:
            trial.notes.append(f"{label} took the first of {count} matches. Choose another with `nth`.")
        return await _act_on(found.nth((step.nth or 1) - 1), step)
    except Error as error:
        if "intercepts pointer events" in error.message:
            return "Something else lies over it."
        return error.message.partition("\n")[0].partition(": ")[2]


async def _act_on(target: Locator, step: Step) -> str | None:
    if step.action == "hover":
        await target.hover(timeout=_ACTING_MS)
    elif await target.is_disabled(timeout=_ACTING_MS):
        return "It is disabled."
    elif step.action == "click":
        await target.click(timeout=_ACTING_MS, force=await target.evaluate(_IS_UNDER_ITS_OWN_BOX))
    elif await target.evaluate("(field) => field.localName === 'select'"):
        await target.select_option(step.type, timeout=_ACTING_MS)
    elif not await target.is_editable():
        return "It is read-only. To choose from its list, click it and then the option."
    else:
        await target.fill(step.type or "", timeout=_ACTING_MS)
    return None


async def _absence(page: Page, step: Step) -> str:
    others = "" if step.action == "type" else ", button, a[href], summary, [role=option], [role=menuitem], [role=tab]"
    names = await page.locator(_FIELD + others).filter(visible=True).evaluate_all(_NAMES)
    listed = shortened(", ".join(quote(name) for name in names if name), _LONGEST_NAMES) or "none"
    kind = "fields" if step.action == "type" else "controls"
    lack = "Nothing on show has that name" if step.nth is None else f"There are fewer than {step.nth} of that name"
    return f"{lack}. The page's {kind}: {listed}."
