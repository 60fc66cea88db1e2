"""What upstream's checks of Python packages have in common."""

GENERIC_PYTHON_EASYBLOCKS = ("CargoPythonBundle", "CargoPythonPackage", "PythonBundle", "PythonPackage")
"""Those that upstream's `test_pr_python_packages` singles out, by name and not by ancestry."""
