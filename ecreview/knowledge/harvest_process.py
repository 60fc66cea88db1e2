"""Running a harvest in a process that sees one EasyBuild, and nothing of the user's modules or configuration."""

from __future__ import annotations

import importlib
import json
import os
import subprocess
import sys

from ecreview import UserError
from ecreview.knowledge.installation import Installation

_USERS_OWN = ("EASYBUILD_", "FANCYLOG", "EBPYTHONPREFIXES", "PYTHONWARNINGS", "PYTHONOPTIMIZE")


class Harvest:
    """Starts at once. `module` is one of this package's, with a function `harvest`."""

    def __init__(self, module: str, installation: Installation) -> None:
        self._framework = installation.framework
        top = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
        environment = {name: value for name, value in os.environ.items() if not name.startswith(_USERS_OWN)}
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, module, *installation.package_folders],
            cwd=top,  # or `-m` would import from the tree under review
            env={**environment, "PYTHONPATH": top},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        )

    def result(self) -> str:
        """As JSON."""
        output, errors = self._process.communicate()
        if self._process.returncode:
            cause = errors.strip().rpartition("\n")[2]
            raise UserError(f"{self._framework} cannot be read ({cause}). Reinstall ecreview in a fresh environment.")
        return output.rpartition("\n")[2]


def _main(module: str, *folders: str) -> None:
    # EasyBuild gathers toolchains and easyblocks from every `easybuild` folder on the path, whatever its release.
    others = [entry for entry in sys.path if not os.path.isdir(os.path.join(entry, "easybuild"))]
    sys.path[:] = [*others, *map(os.path.dirname, folders)]
    facts = importlib.import_module(f"ecreview.knowledge.{module}").harvest()
    sys.stdout.write(f"\n{json.dumps(facts)}")  # below whatever EasyBuild has printed


if __name__ == "__main__":
    _main(*sys.argv[1:])
