"""`docs show` in other frameworks than React, beside Storybook 11.1.2 with TypeScript 6. Storybook's figures are
single runs. The edit is to a prop's comment, which for `openbridge` is in its `custom-elements.json`.
"""

from functools import partial

from benchmarks.bench_cold import EMPTY_GOAL, FILLED_GOAL, empty_cache
from benchmarks.bench_warm import edit_until_seen
from benchmarks.harness import median_ms
from benchmarks.subjects import Edit
from support.framework_corpus import with_storybook
from support.storybook import dev_server, storybook
from support.wire import McpPipe

# library: (framework, component, the file with the comment, the comment)
SUBJECTS = {
    "synapse": (
        "Vue",
        "composants-structure-headerbar",
        "src/components/HeaderBar/HeaderBar.vue",
        "Keep the header visible",
    ),
    "ons-svelte": ("Svelte", "form-elements-button", "dist/components/Button/Button.svelte", "Style variant of button"),
    "openbridge": ("Lit", "ui-components-buttons-button", "custom-elements.json", "Expands the button to fill"),
    "coreui": ("Angular", "c12-alertcomponent", "src/lib/alert/alert.component.ts", "Sets the color context"),
}
WARM, EDITED = "warm, over MCP", "after an edit"


def warm(project, call_tool, id, edit, runs):
    show = partial(call_tool, "docs-show", {"id": id})
    show()
    figures = {WARM: median_ms(show, 20), EDITED: median_ms(partial(edit_until_seen, edit.maker(project), show), runs)}
    project.git("checkout", "-q", ".")
    return figures


def compare(table, label, project, id, edit):
    words = ("tools", "docs", "show", "--id", id)
    their_cold = median_ms(partial(storybook, project, *words, "--no-attach"), 1)
    show = partial(project.text, *words)
    table.add(
        f"{label}: no daemon, empty cache",
        median_ms(show, 3, before=partial(empty_cache, project)),
        their_cold,
        EMPTY_GOAL,
    )
    table.add(f"{label}: no daemon, cache filled", median_ms(show, 3, before=project.stop), their_cold, FILLED_GOAL)
    project.stop()
    theirs = {}
    with table.attempt(f"Storybook on {label}"), dev_server(project) as server:
        theirs = warm(project, server.call_tool, id, edit, 1)
    with McpPipe(project) as agent:
        for name, ours in warm(project, agent.call_tool, id, edit, 5).items():
            table.add(f"{label}: {name}", ours, theirs.get(name), 10)


def run(table, scratch):
    for name, (framework, id, path, comment) in SUBJECTS.items():
        if not table.wants(name):
            continue
        with table.attempt(name):
            project = with_storybook(name, scratch)
            try:
                compare(table, f"{framework}, `{name}`", project, id, Edit(path, comment, comment + " {}"))
            finally:
                project.stop()
