"""Build options and shell commands."""
