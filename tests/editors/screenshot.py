"""Takes docs/editor.png in a real VS Code: uv run --directory tests python -m editors.screenshot"""

from pathlib import Path

from playwright.sync_api import expect

from editors.samples import NOTES, SPEC, notes
from editors.vscode import code_server, window_on
from storyd_client.demo import copy_sample
from support.environment import isolated
from support.packages import sample_packages
from support.project import Project

PICTURE = Path(__file__).parents[2] / "docs/editor.png"
LOOK = {"editor.hover.above": False, "breadcrumbs.enabled": False, "chat.disableAIFeatures": True}
TEXT = """{
  "version": 1,
  "title": "Sign in",
  "pages": [
    {
      "id": "sign-in",
      "title": "Sign in",
      "tree": [
        {
          "type": "Card",
          "children": [
            { "type": "CardHeader", "options": { "title": "Welcome back" } },
            {
              "id": "email",
              "type": "Input",
              "options": { "label": "Email", "type": "email" }
            },
            {
              "type": "Button",
              "options": { "variant": "primry" },
              "children": ["Sign in"]
            }
          ]
        }
      ]
    }
  ]
}
"""


def main():
    with isolated() as home:
        project = Project(home / "acme-ui")
        copy_sample(project.root)
        (project / "node_modules").symlink_to(sample_packages())
        listed = notes({"block": "email"})
        listed["annotations"][0]["text"] = "Ask for a work address"
        project.write({SPEC: TEXT, NOTES: listed})
        size = {"viewport": {"width": 1180, "height": 720}, "device_scale_factor": 1.5}
        try:
            with code_server(home / "code", LOOK) as address, window_on(address, project.root, **size) as window:
                expect(window.status).to_contain_text("1 open note")
                window.status.click()
                window.row("Actions/Button").locator(".monaco-tl-twistie").click()
                window.open(SPEC)
                expect(window.errors).to_have_count(1)
                window.command("Notifications: Clear All Notifications")
                window.select("primry")
                window.page.keyboard.press("ArrowLeft")
                window.command("Show or Focus Hover")
                expect(window.page.locator(".monaco-hover .monaco-tokenized-source")).to_be_visible()
                expect(window.page.locator(".monaco-hover").get_by_text("Quick Fix...")).to_be_visible()
                window.page.screenshot(path=PICTURE)
        finally:
            project.stop()


if __name__ == "__main__":
    main()
