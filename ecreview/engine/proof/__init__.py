"""Proving that a safe fix changes nothing that is built."""
