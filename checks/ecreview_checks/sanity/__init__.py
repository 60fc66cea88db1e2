"""Sanity checks and the generated module."""
