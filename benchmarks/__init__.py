"""Measurements that are too slow for the tests. docs/benchmarks.md says how to run each."""
