"""Linter, reviewer and fixer for EasyBuild. Rules import from `ecreview.api`; all else is internal."""

__version__ = "0.1.0"


class UserError(Exception):
    """Something that the user can put right. The message says how, and the command exits 2."""
