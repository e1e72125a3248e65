"""The docs keep up with the code."""

import ast
import json
import re
from pathlib import Path

from storyd.adapters.reference import tool_reference
from storyd.analysis.settings import settings_schema

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
CARRY_A_CODE = {"StorydError", "SourceError", "DiagnosedError", "Diagnostic", "Unreadable", "Issue", "__init__"}


def codes_in_source():
    for path in (*ROOT.glob("daemon/**/*.py"), *ROOT.glob("clients/**/*.py")):
        for call in ast.walk(ast.parse(path.read_text())):
            if isinstance(call, ast.Call) and getattr(call.func, "id", getattr(call.func, "attr", "")) in CARRY_A_CODE:
                texts = (item.value for item in call.args if isinstance(item, ast.Constant))
                yield from (text for text in texts if re.fullmatch(r"[a-z]+(-[a-z]+)+", str(text)))


def test_every_code_is_documented():
    manual, codes = "".join(page.read_text() for page in PAGES), set(codes_in_source())
    assert len(codes) > 30
    assert {code for code in codes if f"`{code}`" not in manual} == set()


def test_the_settings_schema_is_current():
    assert json.loads((ROOT / "docs/storyd.schema.json").read_text()) == settings_schema()


def test_the_tool_reference_is_current():
    remedy = "Run: python -m storyd.adapters.reference > docs/tools.md"
    assert (ROOT / "docs/tools.md").read_text() == tool_reference() + "\n", remedy


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {"", *(re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings)}


def test_links_between_pages_lead_somewhere():
    links = [(page, target) for page in PAGES for target in re.findall(r"\]\((?!https?:)([^)]+)", prose_of(page))]
    assert links
    for page, target in links:
        file, _, anchor = target.partition("#")
        path = page.parent / file if file else page
        assert path.exists(), (page.name, target)
        assert not anchor or anchor in anchors_of(path), (page.name, target)


def test_the_architecture_page_names_only_files_that_exist():
    sources = [path.as_posix() for top in ("daemon", "clients", "tests") for path in (ROOT / top).rglob("*")]
    page = (ROOT / "docs/architecture.md").read_text()
    named = re.findall(r"`([\w/]+\.(?:py|js|mjs)|(?:analysis|workspace|services|toolsets|adapters)/[\w/.]+)`", page)
    assert len(named) > 50
    assert [name for name in named if not any(path.endswith("/" + name.rstrip("/")) for path in sources)] == []
