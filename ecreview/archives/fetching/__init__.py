"""Downloading from addresses that a stranger may have written."""
