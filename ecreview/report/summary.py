"""Findings as Markdown of a bounded size: the body of a review, and a job's summary."""

from __future__ import annotations

import os
import re
import shlex
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate
from urllib.parse import quote

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.finding import Severity
from ecreview.engine.spelling import listed
from ecreview.report.markdown import block, code, collapsed, sentence
from ecreview.report.report import Report, counted

_MOST_OPEN = {Severity.ERROR: 10, Severity.WARNING: 5}
_MOST_OPEN_HINTS = 6
_MOST_LINKS = 50
_MOST_NOTES = 5


def tally(diagnostics: Sequence[Diagnostic]) -> str:
    counts = Counter(one.severity for one in diagnostics)
    return listed([f"**{counted(counts[severity], severity.value)}**" for severity in Severity if counts[severity]])


def fix_advice(report: Report) -> list[str]:
    """Paragraphs with the one command that mends all that can be mended."""
    fixes = [one.fix for one in report.diagnostics if one.fix]
    if not fixes:
        return []
    unsafe, total = sum(not fix.is_safe for fix in fixes), len(report.diagnostics)
    command = shlex.join(["ecreview", "check", *report.arguments, "--fix", *(["--unsafe-fixes"] if unsafe else [])])
    if len(fixes) < total:
        share = f"{len(fixes):,} of the {total:,}"
    else:
        share = "this" if total == 1 else "both" if total == 2 else f"all {total:,}"
    paragraphs = [
        f"To mend {share} in one go, run this in your branch:",
        block(f"{command}\n", "sh"),
        _installing(report),
    ]
    if unsafe:
        which = "That fix" if len(fixes) == 1 else f"{unsafe:,} of these fixes"
        paragraphs.append(f"{which} can change what a file says, so please look over `git diff` afterwards.")
    return paragraphs


def _installing(report: Report) -> str:
    source = shlex.quote(report.home.requirement) if report.home else "PATH_OR_GIT_URL"
    command = code(f"python3 -I -m pip install {source}")
    where = "" if report.home else ", with the place of its source: it is not on PyPI"
    return f"If you do not have ecreview, install it in a virtual environment: {command}{where}."


def rule_link(report: Report, rule_id: str) -> str:
    page = _page_of(report, rule_id)
    return f"[{code(rule_id)}]({page})" if page else code(rule_id)


def _page_of(report: Report, rule_id: str) -> str | None:
    return report.home.page_of(report.rules[rule_id]) if report.home and rule_id in report.rules else None


def rule_pages(report: Report, diagnostics: Sequence[Diagnostic], room: int) -> list[str]:
    """The rules that have no page to link to, such as a plug-in's, are explained in place."""
    ids = [one for one in dict.fromkeys(one.rule for one in diagnostics) if not _page_of(report, one)]
    rules = [report.rules[one] for one in ids if one in report.rules]
    texts = [f"**{code(rule.id)}**: {rule.summary}\n\n{_unwrapped(rule.explanation)}" for rule in rules]
    fitting = [text for text, size in zip(texts, accumulate(len(text) + 2 for text in texts)) if size < room]
    return [collapsed("About these rules", "\n\n".join(fitting))] if fitting else []


def _unwrapped(markdown: str) -> str:
    """In a comment, GitHub keeps every line break."""
    return re.sub(r"(?<=[^\n|`])\n(?=[^\n|*\s-])", " ", markdown)


def notes(report: Report) -> list[str]:
    every = list(report.change.notes) if report.change else []
    if len(every) > _MOST_NOTES:
        every[_MOST_NOTES:] = [f"The job's log has {len(every) - _MOST_NOTES:,} more such notes."]
    return ["> [!NOTE]\n" + "\n>\n".join(f"> {sentence(note[:500])}" for note in every)] if every else []


def listing(
    report: Report, diagnostics: Sequence[Diagnostic], room: int, places: int, shown: Collection[Severity] = ()
) -> list[str]:
    """A section for each severity: `room` characters in all, and `places` places for one message.

    Long lists are collapsed, and all hints but the few that a maintainer would want to hear. Of the severities in
    `shown`, the reader sees other findings elsewhere.
    """
    lister = _Lister(report, diagnostics, places)
    errors, warnings, hints = ([one for one in diagnostics if one.severity is severity] for severity in Severity)
    in_view, out_of_view = _split_hints(hints)
    groups = [group for group in (errors, warnings, in_view, out_of_view) if group]
    sections: list[str] = []
    for group in groups:
        text = lister.bullets(group, (room - sum(map(len, sections))) // (len(groups) - len(sections)) - 200)
        severity = group[0].severity
        is_more = severity in shown or (group is out_of_view and bool(in_view))
        title = counted(len(group), f"more {severity.value}" if is_more else severity.value)
        if group is out_of_view:
            sections.append(collapsed(f"{title}, to take or leave", text))
        elif group is in_view or len(group) <= _MOST_OPEN[severity]:
            sections.append(f"**{title}**\n\n{text}")
        else:
            sections.append(collapsed(f"<b>{title}</b>", text))
    return sections


def _split_hints(hints: Sequence[Diagnostic]) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """Those to show and the rest. Each rule gets a message in view before any gets a second."""
    turns: Counter[str] = Counter()
    turn_of: dict[tuple[str, str], int] = {}
    for remark in dict.fromkeys((one.rule, one.message) for one in hints if not one.is_taste):
        turns[remark[0]] += 1
        turn_of[remark] = turns[remark[0]]
    chosen = set(sorted(turn_of, key=turn_of.__getitem__)[:_MOST_OPEN_HINTS])
    return (
        [one for one in hints if (one.rule, one.message) in chosen],
        [one for one in hints if (one.rule, one.message) not in chosen],
    )


class _Lister:
    def __init__(self, report: Report, diagnostics: Sequence[Diagnostic], places: int) -> None:
        self._report = report
        self._places = places
        self._names = Counter(map(os.path.basename, {one.path for one in report.diagnostics}))
        self._web_url = report.change.web_url if report.change and len(diagnostics) <= _MOST_LINKS else None

    def bullets(self, diagnostics: Sequence[Diagnostic], room: int) -> str:
        """By rule, and each message once. Every rule gets its share of the room."""
        rules: dict[str, dict[str, list[Diagnostic]]] = {}
        for one in diagnostics:
            rules.setdefault(one.rule, {}).setdefault(one.message, []).append(one)
        lines: list[str] = []
        left = len(diagnostics)
        for number, (rule, messages) in enumerate(rules.items()):
            own = [f"- {rule_link(self._report, rule)}"]
            share, unlisted = room // (len(rules) - number) - len(own[0]) - 40, sum(map(len, messages.values()))
            if share < 0:
                break
            left -= unlisted
            for message, alike in messages.items():
                line = f"  - {self._where(alike)}: {sentence(message)}"
                share -= len(line) + 1
                if share < 0:
                    own.append(f"  - {unlisted:,}{' more' if len(own) > 1 else ''} not listed here")
                    break
                own.append(line)
                unlisted -= len(alike)
            lines += own
            room -= sum(len(line) + 1 for line in own)
        return "\n".join([*lines, *([f"- {left:,} more not listed here"] if left else [])])

    def _where(self, alike: Sequence[Diagnostic]) -> str:
        more = len(alike) - self._places
        return listed(
            [*dict.fromkeys(map(self._place, alike[: self._places])), *([f"{more:,} more"] if more > 0 else [])]
        )

    def _place(self, diagnostic: Diagnostic) -> str:
        path = self._report.from_top(diagnostic.path)
        name = os.path.basename(path)
        label = code(f"{name if self._names[name] == 1 else path}:{diagnostic.line}")
        if self._web_url is None:
            return label
        return f"[{label}]({self._web_url}{quote(path, errors='replace')}#L{diagnostic.line})"
