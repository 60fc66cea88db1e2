"""Versions sort as EasyBuild's `LooseVersion` sorts them."""

import operator

import pytest
from easybuild.tools import LooseVersion
from hypothesis import given, settings
from hypothesis import strategies as st

from ecreview.api import release_key, version_key

PIECES = st.sampled_from(
    ["0", "00", "1", "2", "9", "10", "011", "2024", "a", "b", "rc", "R", ".", ".", ".", "-", "_", "+"]
)
PARTS = st.lists(PIECES, min_size=1, max_size=4).map("".join).filter(lambda text: text.strip("."))
COMPARISONS = (operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt)


@settings(max_examples=1000)
@given(st.just("") | PARTS.map("{}.".format), PARTS, PARTS)
def test_every_comparison_is_that_of_easybuild(start, one, other):
    """A shared start lets the comparison get past the first part."""
    one, other = start + one, start + other
    for compare in COMPARISONS:
        assert compare(version_key(one), version_key(other)) == compare(LooseVersion(one), LooseVersion(other))


@given(PARTS, st.sampled_from([".0", ".00", ".0.0", "."]))
def test_equal_versions_are_one_key(version, nothing):
    assert len({version_key(version), version_key(version + nothing)}) == 1


@pytest.mark.parametrize("word", ["system", "default", ""])
def test_a_version_with_no_number_comes_before_every_release(word):
    assert sorted(["1.10", word, "0", "1.9"], key=release_key) == [word, "0", "1.9", "1.10"]


@pytest.mark.parametrize(("one", "other"), [("1.2", "1.2.0"), ("1.2", "1.2a"), ("1.2", "1.2-1"), ("1.0.1", "1.a")])
def test_plain_numbers_compare_with_other_versions_from_either_side(one, other):
    for compare in COMPARISONS:
        for pair in ((one, other), (other, one)):
            assert compare(*map(version_key, pair)) == compare(*map(LooseVersion, pair))
