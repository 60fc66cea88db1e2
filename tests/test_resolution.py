"""A small sample of benchmarks/resolution.py: the real eb is the oracle."""

from benchmarks.resolution import compare_together, sample
from tests.support import NEEDS_LMOD


@NEEDS_LMOD
def test_closures_are_those_of_a_dry_run():
    # Files of one generation share most of what they need, which keeps eb quick.
    paths = [*sample(2, 1, "*-GCCcore-14.2.0.eb"), *sample(1, 1, "*-gompi-2025a.eb")]
    comparisons = compare_together(paths)
    assert len(comparisons) == len(paths) + 1
    for what, ours, theirs in comparisons:
        assert len(theirs) > 1, what
        assert ours == theirs, what
