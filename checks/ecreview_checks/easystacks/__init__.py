"""Easystack files."""
