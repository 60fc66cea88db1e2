"""What the easyblocks for single programs import in their sanity checks, as OpenCV's does `cv2`."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence

from ecreview.knowledge.installation import find_installation
from ecreview.repository.lookup import Lookup
from ecreview.repository.packages import bare_imports
from ecreview.storage.memory import remembered

_SANITY_CHECK = r"(?ms)^    def sanity_check_step\(.*?(?=^    def |\Z)"
_MODULENAME = r"""options\[['"]modulename['"]\] = ['"]([\w.]+)['"]"""


@remembered
def easyblock_imports(lookup: Lookup) -> Mapping[str, Sequence[str]]:
    """By the name of the class. Like all knowledge, the installed easyblocks do not change during a run."""
    found = {name: names for name, code in _installed_classes() if (names := _imports_in(code))}
    for name in lookup.knowledge.easyblock_names:
        easyblock = lookup.knowledge.easyblock(name) if name.startswith("EB_") else None
        if easyblock and isinstance(forced := easyblock.assigned.get("modulename"), str):
            found.setdefault(name, []).append(forced)
    return found


def _installed_classes() -> Iterator[tuple[str, str]]:
    """Each name with its code, as text."""
    folder = glob.escape(find_installation().easyblocks.folder)
    for path in sorted(glob.glob(os.path.join(folder, "easyblocks", "?", "*.py"))):
        with open(path, encoding="utf-8", errors="replace") as stream:
            for code in stream.read().split("\nclass ")[1:]:
                yield code.partition("(")[0], code


def _imports_in(code: str) -> list[str]:
    step = re.search(_SANITY_CHECK, code) if "import " in code else None
    return [*bare_imports(step[0]), *re.findall(_MODULENAME, step[0])] if step else []
