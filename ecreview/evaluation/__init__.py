"""The interpreter: what a file's names come to, found without running it."""
