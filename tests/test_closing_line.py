"""The closing line promises no more than the run has worked out."""

from tests.git_repository import easyconfig


def test_a_fix_that_is_not_worked_out_is_not_promised(ecreview, tmp_path):
    (tmp_path / "a.eb").write_text(easyconfig(extra="patches = []"))
    listed, worked_out = (
        ecreview("check", "--select", "empty-parameter", "--format", name).stdout.splitlines()[-1]
        for name in ("concise", "github")
    )
    assert (listed, worked_out) == ("--fix mends up to 1.", "--fix mends 1.")
