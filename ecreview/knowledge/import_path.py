"""Where Python looks for packages, on a cluster whose modules fill `PYTHONPATH`."""

from __future__ import annotations

import os
import sys

# `-I` hides `PYTHONPATH` from pip, which otherwise takes what it finds there as installed and leaves it out.
REINSTALL = (
    "Install ecreview again with `python -I -m pip install`. For a pre-commit hook, add `--ignore-installed` to its "
    "`additional_dependencies`."
)
WHY_MISSING = "pip leaves out what a module, such as EasyBuild's, has put on PYTHONPATH when ecreview is installed."


def own_folders_first() -> list[str]:
    """`sys.path`, with `PYTHONPATH` after what was installed with ecreview.

    So a module's old click cannot stand in for ours, while plug-ins and whatever we lack are still found there.
    """
    if not os.environ.get("PYTHONPATH"):
        return list(sys.path)
    inherited = {os.path.abspath(entry) for entry in os.environ["PYTHONPATH"].split(os.pathsep)}
    own = [entry for entry in sys.path if _is_own(entry)]
    borrowed = [entry for entry in sys.path if entry in inherited and entry not in own]
    kept = [entry for entry in sys.path if entry not in borrowed]
    end = max((place for place, entry in enumerate(kept, 1) if entry in own), default=len(kept))
    return [*kept[:end], *borrowed, *kept[end:]]


def _is_own(folder: str) -> bool:
    in_venv = sys.prefix != sys.base_prefix and folder.startswith(os.path.join(sys.prefix, "lib"))
    return in_venv or any(os.path.isdir(os.path.join(folder, name)) for name in ("ecreview", "ecreview_checks"))


def missing_library(error: BaseException) -> str | None:
    """What to tell the user, if ecreview failed for lack of a library."""
    if not isinstance(error, ModuleNotFoundError) or not error.name or error.name.startswith("ecreview"):
        return None
    return f"The Python package {error.name} is not installed. {WHY_MISSING} {REINSTALL}"
