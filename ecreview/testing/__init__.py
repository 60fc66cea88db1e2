"""Testing rules, with any test runner. Like `ecreview.api`, what is named here keeps working in every later release.

With pytest, this is the whole test file of a plug-in:

    from pathlib import Path

    import pytest

    from ecreview.testing import cases


    @pytest.mark.parametrize("case", cases("site_rules", Path(__file__).parent / "fixtures"), ids=str)
    def test_rule(case):
        case.run()
"""

from ecreview.testing.snippets import completed
from ecreview.testing.suite import Case, cases
from ecreview.testing.texts import Found, check, fix

__all__ = ["Case", "Found", "cases", "check", "completed", "fix"]
