"""The steps of a try-out as a story's play function."""

from collections.abc import Callable, Iterator

from storyd.analysis.examples.snippet import indent
from storyd.analysis.spec.steps import Step
from storyd.analysis.tsx.layout import group, string

_FINDER = """\
/** Waits for the field or control that has this name, or else for that text. An open dialog comes first. */
function {find}(name: string, {{ nth = 1, isField = false }} = {{}}) {{
  const roles = ['button', 'link', 'tab', 'option', 'menuitem', 'checkbox', 'radio', 'switch', 'combobox', 'textbox'];
  const matches = (root: HTMLElement, exact: boolean) => {{
    const page = {within}(root);
    const fits = (text: string) => (exact ? text === name : text.toLowerCase().includes(name.toLowerCase()));
    const named = isField
      ? page.queryAllByLabelText(fits).filter((element) => element.matches('input, textarea, [contenteditable]'))
      : roles.flatMap((role) => page.queryAllByRole(role, {{ name: fits }}));
    const others = isField ? page.queryAllByPlaceholderText(fits) : page.queryAllByText(fits);
    return (named.length ? named : others).filter((element) => element.getClientRects().length);
  }};
  return {waitFor}(() => {{
    const roots = [...{within}(document.body).queryAllByRole('dialog').reverse(), document.body];
    const lists = [true, false].flatMap((exact) => roots.map((root) => matches(root, exact)));
    const found = lists.find((list) => list.length)?.[nth - 1];
    if (!found) throw new Error(`Nothing on the page is named "${{name}}".`);
    return found;
  }});
}}"""


def _typed(text: str) -> str:
    """To user-event, a bracket starts the name of a key."""
    return text.replace("{", "{{").replace("[", "[[")


def _pressed(keys: str) -> str:
    """Writes a key such as `Enter` or `Control+a` as user-event names it."""
    *held, key = keys.split("+") if not keys.endswith("+") else [*keys[:-1].split("+")[:-1], "+"]
    last = " " if key == "Space" else _typed(key) if len(key) == 1 else f"{{{key}}}"
    return "".join([*(f"{{{name}>}}" for name in held), last, *(f"{{/{name}}}" for name in reversed(held))])


def _calls(step: Step, find: str) -> Iterator[str]:
    options = [*([f"nth: {step.nth}"] if step.nth else []), *(["isField: true"] if step.action == "type" else [])]
    arguments = [string(step.target), *([group("{", options, "}")] if options else [])]
    found = f"await {find}({', '.join(arguments)})"
    if step.action == "press":
        yield f"keyboard({string(_pressed(step.target))})"
    elif step.action != "type":
        yield f"{step.action}({found})"
    else:
        # It leaves the focus in the field, whose placeholder may be gone by then.
        yield f"clear({found})"
        if step.type:
            yield f"keyboard({string(_typed(step.type))})"


def play_function(steps: list[Step], find: str, imported: Callable[[str], str]) -> tuple[str, str]:
    """Gives the helper `find`, if it is needed, and the function. `imported` names an export of Storybook's tests."""
    user = imported("userEvent")
    lines = [f"await {user}.{call};" for step in steps for call in _calls(step, find)]
    finds = any(step.action != "press" for step in steps)
    helper = _FINDER.format(find=find, within=imported("within"), waitFor=imported("waitFor")) if finds else ""
    return helper, indent("\n".join(["async () => {", *lines])) + "\n}"
