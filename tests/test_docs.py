"""The docs describe the product as it is."""

import re
from collections import Counter

from ecreview.engine.discovery import import_rules
from ecreview.engine.settings import Settings
from ecreview.report.manual import markdown_pages
from tests.support import PROJECT

DOCS = PROJECT / "docs"


def test_the_rule_reference_is_generated_from_the_rules(expect):
    pages = markdown_pages(import_rules(["ecreview_checks"]).values())
    for name, text in pages.items():
        expect(DOCS / "rules" / name, text.encode())
    assert {path.name for path in (DOCS / "rules").iterdir()} == set(pages)


def test_the_readme_shows_real_output(ecreview):
    output = ecreview("check", cwd=PROJECT / "fixtures" / "sample").stdout
    assert f"$ ecreview check\n{output}```" in (PROJECT / "README.md").read_text()


def test_every_setting_is_documented():
    page = (DOCS / "settings.md").read_text()
    assert [name for name in Settings._fields if f"`{name.replace('_', '-')}`" not in page] == ["folder"]


def test_links_lead_somewhere():
    broken = []
    for page in [PROJECT / "README.md", *DOCS.rglob("*.md")]:
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if target.is_file() else []
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            anchors += [f"{name}-{number}" for name, count in Counter(anchors).items() for number in range(1, count)]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append((page.name, path, anchor))
    assert broken == []
