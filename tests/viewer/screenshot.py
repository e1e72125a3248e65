"""Takes docs/viewer.png: uv run --directory tests python -m viewer.screenshot"""

import tempfile
from pathlib import Path

from playwright.sync_api import expect

from changes.browser import chromium
from storyd_client.demo import SHOWCASE, copy_sample
from support.environment import isolated
from support.packages import copy_packages, sample_packages
from support.project import Project
from viewer.pages import link, tabs_in

with isolated(), tempfile.TemporaryDirectory() as scratch, chromium() as browser, tabs_in(browser) as open_tab:
    project = Project(Path(scratch, "acme"))
    copy_sample(project.root)
    copy_packages(sample_packages(), project / "node_modules")
    project.write({"mockups/greenhouse/spec.json": SHOWCASE.read_bytes()})
    try:
        project.text("mockup", "screenshot", "greenhouse")
        tab = open_tab(link(project, "greenhouse"))
        for text, remark in (
            ("Water all", "This reads like a label. Make it a button."),
            ("Thirsty", "Show since when."),
        ):
            tab.aim_at(tab.frame.get_by_text(text).first)
            tab.send(remark)
            expect(tab.threads.last).to_contain_text(remark)
        last = project.json("mockup", "annotations", "greenhouse")["annotations"][-1]
        project.call("mockup.reply", mockup="greenhouse", id=last["id"], text="As a date, or as a number of days?")
        expect(tab.threads.last).to_contain_text("As a date")
        tab.choose("Edit")
        tab.drawn.get_by_text("Water all").first.click(position={"x": 4, "y": 8})
        expect(tab.prop("variant")).to_be_visible()
        tab.page.mouse.move(0, 0)
        tab.page.screenshot(path=Path(__file__).parents[2] / "docs/viewer.png")
    finally:
        project.stop()
