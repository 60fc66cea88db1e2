"""A report promises no more of a fix than the run has worked out."""

from ecreview.engine.diagnostic import Remedy
from ecreview.report import text
from tests.git_repository import easyconfig
from tests.test_review import finding, report_of


def test_a_fix_that_is_not_worked_out_is_not_promised(ecreview, tmp_path):
    (tmp_path / "a.eb").write_text(easyconfig(extra="patches = []"))
    listed, worked_out = (
        ecreview("check", "--select", "empty-parameter", "--format", name).stdout.splitlines()[-1]
        for name in ("concise", "github")
    )
    assert (listed, worked_out) == ("--fix mends up to 1.", "--fix mends 1.")


def test_a_fix_that_is_not_proved_says_why():
    found = finding(1)._replace(fix=Remedy("Remove it", False, ()), obstacle="it changes `parallel`")
    assert "= unsafe fix: Remove it (it changes `parallel`)\n" in text.render(report_of([found]))
