"""The body of GitHub's "create a review" call."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.finding import Severity
from ecreview.report.changes_markdown import summary_markdown
from ecreview.report.comments import Comment, place_comments
from ecreview.report.markdown import block, sentence
from ecreview.report.marker import identify, marker, whole, with_summary
from ecreview.report.report import Report, counted, gravity
from ecreview.report.suggestions import as_diff
from ecreview.report.summary import fix_advice, listing, notes, rule_link, rule_pages, tally
from ecreview.report.terminal import defused_json

# GitHub takes 65,536 characters.
LONGEST_BODY = 60_000
LONGEST_SUMMARY = 22_000
_LONGEST_LISTING = 25_000
_LONGEST_PAGES = 6_000
_MOST_PLACES = 8
_ABOUT_RULES = (
    " `ecreview rules ID` explains a rule. Where one is wrong about your file, `# ecreview: ignore[ID]` on that line"
    " turns it off."
)
_SEE_COMMAND = "The command in the review mends this."


def render(report: Report) -> str:
    return defused_json(compose(report, report.diagnostics), indent=2)


def compose(report: Report, new: Sequence[Diagnostic], *, inline: bool = True, is_first: bool = True) -> dict[str, Any]:
    """`new` are the findings that no earlier review has mentioned. Only the first review has the summary."""
    comments = place_comments(report, new) if inline else []
    # A message may quote much of a file, and one comment that is too long would sink them all.
    comments = [one for one in comments if len(_comment(report, one, 0)["body"]) <= LONGEST_BODY]
    placed = {(one.path, one.fingerprint) for comment in comments for one in comment.diagnostics}
    rest = [one for one in new if (one.path, one.fingerprint) not in placed]
    repeats = Counter(one.rule for one in rest if one.severity is not Severity.HINT)
    last_of_rule = {one.rule: comment for comment in comments for one in comment.diagnostics}
    commit = report.change and report.change.head()
    return {
        **({"commit_id": commit} if commit else {}),
        "event": "COMMENT",
        "body": with_summary(
            summary_markdown(report, LONGEST_SUMMARY) if is_first else "", _body(report, new, comments, rest)
        ),
        "comments": [
            _comment(report, comment, sum(repeats[rule] for rule, last in last_of_rule.items() if last is comment))
            for comment in comments
        ],
    }


def _body(report: Report, new: Sequence[Diagnostic], comments: Sequence[Comment], rest: Sequence[Diagnostic]) -> str:
    every = whole(identify(report, one) for one in report.diagnostics)
    opening = [_greeting(report, new, comments), *notes(report), *fix_advice(report)]
    name = f"[ecreview]({report.home.url})" if report.home else "ecreview"
    closing = [
        f"<sub>This is an automatic review by {name}.{_ABOUT_RULES if new else ''}</sub>",
        marker([every, *(identify(report, one) for one in sorted(new, key=gravity))]),
    ]
    # The summary may grow when it is brought up to date.
    room = LONGEST_BODY - LONGEST_SUMMARY - sum(len(one) + 2 for one in [*opening, *closing])
    pages = rule_pages(report, new, min(room // 4, _LONGEST_PAGES))
    room = min(room - sum(map(len, pages)), _LONGEST_LISTING)
    shown = {one.severity for comment in comments for one in comment.diagnostics}
    return "\n\n".join([*opening, *listing(report, rest, room, _MOST_PLACES, shown), *pages, *closing])


def _greeting(report: Report, new: Sequence[Diagnostic], comments: Sequence[Comment]) -> str:
    checked = f"I checked {counted(report.file_count, 'file')}"
    if not report.diagnostics:
        return f"Thank you! {checked} and have nothing to remark."
    earlier = len(report.diagnostics) - len(new)
    if earlier:
        still = f"{counted(earlier, 'earlier remark')} still {'applies' if earlier == 1 else 'apply'}"
        text = f"Thanks for the update! New since my last review: {tally(new) or 'nothing'}. {still}."
    else:
        text = f"Thanks for your contribution! {checked} and found {tally(new)}."
    meanings = {
        Severity.ERROR: "Errors are likely to fail the tests or the build.",
        Severity.WARNING: "Warnings are what maintainers usually ask to change.",
        Severity.HINT: "Hints are worth a look, and the choice is yours.",
    }
    present = {one.severity for one in new}
    parts = [meaning for severity, meaning in meanings.items() if severity in present and not earlier]
    suggestions = sum(comment.suggestion is not None for comment in comments)
    if suggestions:
        have = "One comment below has" if suggestions == 1 else f"{suggestions} comments below have"
        parts.append(f"{have} a suggestion that you can commit with a click.")
    return "\n\n".join(filter(None, [text, " ".join(parts)]))


def _comment(report: Report, comment: Comment, repeats: int) -> dict[str, Any]:
    paragraphs = []
    for one in comment.diagnostics:
        paragraphs.append(f"**{one.severity.value.capitalize()}:** {sentence(one.message)}")
        if one.fix and not comment.suggestion:
            diff = as_diff(comment.source, one.fix.edits) if one.fix.edits else ""
            diff = diff if diff and report.mends([one], one.fix.edits or ()) else ""
            paragraphs.append(f"This would mend it:\n\n{block(diff, 'diff')}" if diff else _SEE_COMMAND)
    if comment.suggestion:
        paragraphs.append(block("".join(f"{line}\n" for line in comment.suggestion.replacement), "suggestion"))
    remarks = []
    if any(one.fix and not one.fix.is_safe for one in comment.diagnostics):
        remarks.append("This changes what the file says, so please check that it is what you mean.")
    if repeats:
        remarks.append(f"The review lists {repeats:,} more like this.")
    rules = ", ".join(dict.fromkeys(rule_link(report, one.rule) for one in comment.diagnostics))
    paragraphs += [" ".join(remarks), f"<sub>{rules}</sub>"]
    paragraphs.append(marker([identify(report, one) for one in comment.diagnostics]))
    first, last = comment.lines[0], comment.lines[-1]
    return {
        "path": report.from_top(comment.diagnostics[0].path),
        **({"start_line": first, "start_side": "RIGHT"} if first < last else {}),
        "line": last,
        "side": "RIGHT",
        "body": "\n\n".join(dict.fromkeys(filter(None, paragraphs))),
    }
