"""The rules' manual pages: for a terminal, and as Markdown."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable

from ecreview.engine.rule import Example, Rule
from ecreview.engine.selection import runs_under
from ecreview.engine.settings import PROFILES
from ecreview.report.terminal import highlighted, styled


def _severities(rule: Rule) -> str:
    return ", ".join(severity.value for severity in rule.severities)


def _profiles(rule: Rule) -> list[str]:
    return [name for name in PROFILES if any(runs_under(name, one) for one in rule.checks)]


def _facts(rule: Rule) -> str:
    return f"Severity: {_severities(rule)}. Profiles: {', '.join(_profiles(rule))}."


def _label(example: Example) -> str:
    return ("Bad" if example.is_bad else "Good") + (f" ({example.file_name})" if example.file_name else "") + ":"


def _language(example: Example) -> str:
    if example.code.startswith("$ "):
        return "console"
    suffix = (example.file_name or "").rpartition(".")[2]
    return {"patch": "diff", "diff": "diff", "yml": "yaml", "yaml": "yaml"}.get(suffix, "python")


def by_family(rules: Iterable[Rule]) -> dict[str, list[Rule]]:
    families: dict[str, list[Rule]] = {}
    for rule in sorted(rules, key=lambda rule: (rule.family, rule.id)):
        families.setdefault(rule.family, []).append(rule)
    return families


def rule_list(rules: Iterable[Rule], colour: bool) -> str:
    families = by_family(rules)
    widest = max(len(rule.id) for members in families.values() for rule in members)
    lines = []
    for family, members in families.items():
        lines.append(styled(family, "bold", colour))
        for rule in members:
            severity = rule.severities[0].value
            lines.append(f"  {rule.id:<{widest}}  {styled(f'{severity:<7}', severity, colour)}  {rule.summary}")
    return "".join(f"{line}\n" for line in lines)


def rule_page(rule: Rule, colour: bool) -> str:
    parts = [f"{styled(rule.id, 'bold', colour)} ({rule.family})\n{_facts(rule)}", rule.summary, rule.explanation]
    for example in rule.examples:
        lines = example.code.splitlines()
        code = "\n".join(highlighted(lines, _language(example)) if colour else lines)
        parts.append(f"{styled(_label(example), 'bold', colour)}\n{textwrap.indent(code, '    ')}")
    return "\n\n".join(filter(None, parts)) + "\n"


def markdown_pages(rules: Iterable[Rule]) -> dict[str, str]:
    """The rule reference: an index and a page for each family, by file name."""
    notice = "<!-- Generated from the rules' docstrings by `pytest --update`. -->"
    index = [
        f"{notice}\n\n# Rules\n\n`ecreview rules ID` prints the same pages. Each profile includes those before it:"
    ]
    index[0] += " `site`, `upstream`, `strict`."
    pages = {}
    for family, members in by_family(rules).items():
        rows = [
            f"| [{rule.id}]({family}.md#{rule.id}) | {_severities(rule)} | {_profiles(rule)[0]} | {rule.summary} |"
            for rule in members
        ]
        index.append(
            "\n".join([f"## {family}\n", "| Rule | Severity | From profile | Finds |", "|---|---|---|---|", *rows])
        )
        parts = [notice, f"# Rules: {family}"]
        for rule in members:
            parts += [f"## {rule.id}", rule.summary, _facts(rule), rule.explanation]
            parts += [f"{_label(one)}\n\n```{_language(one)}\n{one.code}```" for one in rule.examples]
        pages[f"{family}.md"] = "\n\n".join(filter(None, parts)) + "\n"
    return {"README.md": "\n\n".join(index) + "\n", **pages}
