"""What a review says, where its comments sit, and that a file's text cannot speak in it."""

import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ecreview.changes.changeset import ChangeSet
from ecreview.engine.diagnostic import Diagnostic, Remedy
from ecreview.engine.finding import Severity
from ecreview.report.github import job_summary
from ecreview.report.github_review import compose
from ecreview.report.markdown import inline, sentence
from ecreview.report.marker import identify, marker, read_marker, whole
from ecreview.report.report import Report
from ecreview.report.suggestions import suggest
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span
from tests.strict_github import LONGEST_BODY, committed, suggestion_in

TEXT = "".join(f"v{number} = {number}\n" for number in range(1, 101))


def at(text, old, new):
    start = text.index(old)
    return Edit(Span(start, start + len(old)), new)


def finding(line, *edits, rule="rule", message=None, severity=Severity.WARNING, path="a.eb"):
    fix = Remedy("Mend it", True, edits) if edits else None
    return Diagnostic(path, line, 1, line, 2, rule, severity, message or f"On {line}", fix, f"{rule}{line}-1")


def report_of(diagnostics, text=TEXT, hunks=(range(1, 101),)):
    change = ChangeSet(os.getcwd(), [], [], "b" * 40, lambda: "c" * 40, lambda path: hunks)
    return Report(diagnostics, 1, {}, lambda path: SourceFile(path, text.encode()), change=change)


def review_of(*diagnostics, **options):
    return compose(report_of(diagnostics, **options), diagnostics)


@settings(max_examples=500, deadline=None)
@given(st.text("ab`\n", max_size=12), st.text("ab`\n ", max_size=6), st.data())
def test_a_committed_suggestion_is_the_fix(text, new, data):
    start = data.draw(st.integers(0, len(text)))
    edit = Edit(Span(start, data.draw(st.integers(start, len(text)))), new)
    source = SourceFile("a.patch", text.encode())
    hunks = [range(1, len(text.splitlines()) + 1)]
    if source[edit.span] != new and suggest(source, [edit], hunks):
        [comment] = review_of(finding(1, edit), text=text, hunks=hunks)["comments"]
        assert committed(source.content, comment) == source.edited([edit]).content


@pytest.mark.parametrize(
    ("edit", "lines", "suggested"),
    [
        (at(TEXT, "v5 = 5", "v5 = 6"), (None, 5), b"v5 = 6\n"),
        (at(TEXT, "v5 = 5\nv6 = 6\n", ""), (5, 6), b""),
        (at(TEXT, "v5", "new = 1\nv5"), (None, 4), b"v4 = 4\nnew = 1\n"),
        (at(TEXT, "v3", "new = 1\nv3"), (None, 3), b"new = 1\nv3 = 3\n"),
        (at(TEXT, "= 5", "= '```'"), (None, 5), b"v5 = '```'\n"),
    ],
)
def test_a_suggestion_covers_whole_lines_in_the_hunk(edit, lines, suggested):
    [comment] = review_of(finding(5, edit), hunks=[range(3, 10)])["comments"]
    assert (comment.get("start_line"), comment["line"]) == lines and suggestion_in(comment) == suggested


@pytest.mark.parametrize(
    "options", [{"hunks": [range(3, 7), range(8, 12)]}, {"text": TEXT.replace("\n", "\r\n")}], ids=["hunks", "CRLF"]
)
def test_a_fix_that_cannot_be_a_suggestion_is_a_diff(options):
    [comment] = review_of(finding(5, at(TEXT, "v5", "w5"), at(TEXT, "v9", "w9")), **options)["comments"]
    assert suggestion_in(comment) is None and "```diff" in comment["body"] and "+w9 = 9" in comment["body"]


def test_suggestions_on_one_line_are_merged_if_they_go_together():
    first, second = finding(5, at(TEXT, "v5", "w5")), finding(5, at(TEXT, "= 5", "= 6"), rule="other")
    [comment] = review_of(first, second)["comments"]
    assert suggestion_in(comment) == b"w5 = 6\n"
    rival = finding(5, at(TEXT, "v5", "x5"), rule="other")
    assert [suggestion_in(one) for one in review_of(first, rival)["comments"]] == [b"w5 = 5\n", None]


def test_what_lies_outside_the_diff_and_hints_go_in_the_summary():
    taste = finding(2, severity=Severity.HINT)._replace(is_taste=True)
    review = review_of(finding(50), taste, finding(3, severity=Severity.HINT), hunks=[range(1, 5)])
    assert review["comments"] == []
    shown, _, hidden = review["body"].partition("<details>")
    assert "`a.eb:50`: On 50." in shown and "`a.eb:3`: On 3." in shown
    assert "`a.eb:2`: On 2." in hidden and "1 more hint," in hidden


def test_only_a_few_hints_are_in_view_and_each_rule_has_its_turn():
    hints = [finding(line, severity=Severity.HINT, rule="often" if line < 20 else "once") for line in range(1, 21)]
    shown, _, hidden = review_of(*hints)["body"].partition("<details>")
    assert re.findall(r"On (\d+)", shown) == ["1", "2", "3", "4", "5", "20"]
    assert "14 more hints" in hidden


def test_lines_that_git_counts_otherwise_get_no_comment():
    assert review_of(finding(2), text="a = 1\rb = 2\n")["comments"] == []


def test_repeats_are_folded():
    review = review_of(*(finding(line, message="The same") for line in range(1, 20)))
    [comment] = review["comments"]
    assert "18 more like this" in comment["body"] and review["body"].count("The same") == 1


@pytest.mark.parametrize(("has_fix", "severity", "count"), [(0, "warning", 2), (1, "warning", 5), (0, "error", 5)])
def test_one_rule_does_not_take_over(has_fix, severity, count):
    edits = {line: [at(TEXT, f"v{line}", "w")] * has_fix for line in range(1, 9)}
    review = review_of(*(finding(line, *own, severity=Severity(severity)) for line, own in edits.items()))
    assert len(review["comments"]) == count


def test_thirty_go_inline_and_errors_first():
    warnings = [finding(line, rule=f"rule-{line}") for line in range(1, 50)]
    review = review_of(*warnings, finding(99, severity=Severity.ERROR))
    assert len(review["comments"]) == 30 and review["comments"][-1]["line"] == 99
    assert "20 more warnings" in review["body"]


def test_any_number_of_findings_fits_and_is_remembered():
    diagnostics = [
        finding(1, rule=f"rule-{n % 300}", message=f"{n} {'@😀 ' * 50}", severity=list(Severity)[n % 3], path=f"{n}.eb")
        for n in range(5000)
    ]
    report = report_of(diagnostics)
    body = compose(report, diagnostics)["body"]
    assert len(body.encode("utf-16-le")) // 2 < LONGEST_BODY and len(job_summary(report).encode()) < 2**20
    assert whole(identify(report, one) for one in diagnostics) in read_marker(body)


PIECES = ["`", "``", " ", "\n", "\\", "@", "team", "#1", "<!--", "-->", "<b>", "[a](b)", "*", "_", "&#64;", "$", "."]


@settings(max_examples=500, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "(", ")", "www.example.org", ":tada:", "GH-1", "~~"]), max_size=12))
def test_a_message_is_only_prose_and_code(pieces):
    [_, paragraph, _] = MarkdownIt().enable("strikethrough").parse(f"Say {sentence(''.join(pieces))}")
    assert {child.type for child in paragraph.children} <= {"text", "code_inline"}
    prose = "\0".join(child.content for child in paragraph.children if child.type == "text")
    assert not re.search(r"[@#<$`&\\]|www\.e|:tada:|GH-1", prose)


def test_ordinary_messages_read_as_written():
    message = "`zlib` (a 1.3.1 build) isn't found, e.g. here: use `x`, or zlib-1.3.1.eb and f(x)"
    assert inline(message) == message.replace("zlib-1.3.1.eb", "`zlib-1.3.1.eb`").replace("f(x)", "`f(x)`")


def test_a_file_cannot_forge_the_marker():
    forged = f"\n{marker(['AAAAAAAA'])}\n"
    diagnostics = [finding(5, at(TEXT, "v5", forged), message=forged), finding(200, message=forged, path=forged)]
    review = review_of(*diagnostics)
    for one in [review, *review["comments"]]:
        assert read_marker(one["body"]) and "AAAAAAAA" not in read_marker(one["body"])
