"""Inputs of unusual shape, each at one size and at ten times that. Times are the daemon's processor time."""

import psutil

from benchmarks.harness import settle, shown, verdict
from support.project import MAIN, Project
from support.wire import LspPipe

COLUMNS = ("Measure", "At a tenth", "At full size", "Growth", "Goal")
MOST_GROWTH = 12


def cpu_ms(project, action):
    daemon = psutil.Process(project.runtime.recorded_pid())
    before = sum(daemon.cpu_times()[:2])
    action()
    return max((sum(daemon.cpu_times()[:2]) - before) * 1000, 1)


def peak_megabytes(project):
    with open(f"/proc/{project.runtime.recorded_pid()}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1000


def barrel(project, count):
    """One edit to a component, which its story takes from a barrel of `count` exports."""
    source = "export const Part{} = (props: {{ label{}?: string }}) => <i />;\n"
    project.write({f"src/parts/Part{n}.tsx": source.format(n, "") for n in range(count)})
    project.write({"src/index.ts": "".join(f"export * from './parts/Part{n}';\n" for n in range(count))})
    story = "import {{ Part{0} }} from '.';\nexport default {{ title: 'p{0}', component: Part{0} }};\nexport const A = {{}};"
    project.write({f"src/Part{n}.stories.tsx": story.format(n) for n in range(0, count, 10)})
    project.commit()
    figures = {}
    for tool, arguments in (("stories.changed", {}), ("docs.show", {"id": "p0"})):

        def edit_and_ask(times, tool=tool, arguments=arguments):
            for number in range(times):
                project.write({"src/parts/Part0.tsx": source.format(0, f"{times}_{number}")})
                assert project.call(tool, **arguments)["ok"]

        edit_and_ask(2)
        figures[f"An edit behind a barrel of 5,000 exports, then `{tool}`"] = (
            cpu_ms(project, lambda: edit_and_ask(5)) / 5
        )
    return figures


def side_bar(project, count):
    """What an editor's side bar asks for, with a story file for every other one of `count`."""
    source = "export const Part{} = () => <i />;\n"
    story = "import {{ Part{0} }} from './Part{0}';\nexport default {{ component: Part{0} }};\nexport const A = {{}};"
    for number in range(0, count, 2):
        files = {f"src/Part{number}.tsx": source, f"src/Part{number}.stories.tsx": story}
        project.write({path: text.format(number) for path, text in files.items()})
    with LspPipe(project) as editor:

        def ask(times):
            for _ in range(times):
                assert len(editor.ask("storyd/overview", {})["result"]["components"]) == count // 2

        ask(1)
        settle(project.runtime.recorded_pid())
        return {"The side bar of 2,500 components": cpu_ms(project, lambda: ask(50)) / 50}


def misspelt(project, count):
    """A mockup with `count` misspelt names, in a project with as many components."""
    source = "".join(f"export const Widget{n} = () => <i />;\n" for n in range(count))
    project.write({"src/widgets.tsx": source})
    nodes = [{"id": f"n{n}", "type": f"Widgte{n}"} for n in range(count)]
    spec = {"version": 1, "title": "Wrong", "pages": [{"id": "main", "title": "Main", "tree": nodes}]}
    project.call("mockup.blocks")

    def write():
        assert "Did you mean" in project.call("mockup.writeSpec", mockup="wrong", spec=spec)["markdown"]

    return {"A mockup with 5,000 misspelt components": cpu_ms(project, write)}


def large_file(project, count):
    """One story file, which at full size has 7.7 MiB."""
    story = "export const Story{0} = {{ args: {{ label: 'Number {0}', size: {0}, items: [1, 2, 3] }} }};\n"
    stories = "".join(story.format(n) for n in range(count * 17))
    head = "import { Big } from './Big';\nexport default { title: 'Big', component: Big };\n"
    project.write({"src/Big.tsx": "export const Big = (props: { label: string; size: number }) => null;"})
    project.status()
    project.write({"src/Big.stories.tsx": head + stories})
    took = cpu_ms(project, lambda: project.call("docs.list"))
    return {"A story file of 7.7 MiB, `docs list`": took, "The same, the daemon's peak in MB": peak_megabytes(project)}


def run(table, scratch):
    for case in (side_bar, barrel, misspelt, large_file):
        figures = []
        for count in (500, 5000):
            project = Project(scratch / f"{case.__name__}-{count}")
            project.write({".storybook/main.js": MAIN, "package.json": {"private": True}})
            try:
                figures.append(case(project, count))
            finally:
                project.stop()
        for name, large in figures[1].items():
            unit, growth = "MB" if name.endswith("MB") else "ms", large / figures[0][name]
            goal = verdict(f"at most {MOST_GROWTH}x", growth <= MOST_GROWTH)
            table.row(COLUMNS, name, shown(figures[0][name], unit), shown(large, unit), f"{growth:.1f}x", goal)
