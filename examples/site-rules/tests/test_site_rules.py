"""Run with `pytest`. `ECREVIEW_UPDATE=1 pytest` writes the `.findings` and `.fixed` files anew."""

from pathlib import Path

import pytest
from site_rules.too_many_jobs import too_many_jobs

from ecreview.testing import cases, check, completed, fix


@pytest.mark.parametrize("case", cases("site_rules", Path(__file__).parent / "fixtures"), ids=str)
def test_rule(case):
    case.run()


def test_the_limit_is_lowered_only_on_request():
    text = completed("maxparallel = 17\n")
    assert [found.code for found in check(too_many_jobs, text)] == ["17"]
    assert fix(too_many_jobs, text, unsafe=False) == text
    assert fix(too_many_jobs, text) == completed("maxparallel = 16\n")
