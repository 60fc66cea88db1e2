"""A quick, seeded run of benchmarks/fuzz.py."""

import pytest

from benchmarks.fuzz import Fuzzer


@pytest.mark.parametrize(
    ("kind", "seeds", "counted"),
    [
        ("evaluator", 100, "values compared"),
        ("proof", 80, "changes proved"),
        ("fix_loop", 40, "programs fixed"),
        ("damage", 60, "damaged files fixed"),
    ],
)
def test_random_files(knowledge, kind, seeds, counted):
    fuzzer = Fuzzer(knowledge)
    faults = [fault for seed in range(seeds) for fault in getattr(fuzzer, kind)(seed)]
    assert not faults, faults[0]
    assert fuzzer.counts[counted] > 5
