"""Every built-in rule, with the harness that plug-ins get. `ecreview.testing.cases` describes the fixtures."""

import pytest

from ecreview.testing import cases
from tests.support import FIXTURES


@pytest.mark.parametrize("case", cases("ecreview_checks", FIXTURES), ids=str)
def test_rule(case, request):
    case.run(update=request.config.getoption("--update"))
