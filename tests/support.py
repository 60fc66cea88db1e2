import os
import re
import sys
from pathlib import Path

import pytest

from ecreview.repository.trees import installed_easyconfigs

PROJECT = Path(__file__).parent.parent
FIXTURES = PROJECT / "fixtures"
ECREVIEW = str(Path(sys.executable).with_name("ecreview"))
RELEASE = Path(installed_easyconfigs())
LMOD = os.environ.get("LMOD_CMD", "/usr/share/lmod/lmod/libexec/lmod")
NEEDS_LMOD = pytest.mark.skipif(not os.path.exists(LMOD), reason="eb needs Lmod: install it, or set LMOD_CMD")

HEADER = {
    "easyblock": "'ConfigureMake'",
    "name": "'demo'",
    "version": "'1.0'",
    "homepage": "'https://example.org/demo'",
    "description": "'A demonstration.'",
    "toolchain": "{'name': 'GCC', 'version': '13.3.0'}",
}
DEMO = "demo-1.0-GCC-13.3.0.eb"


def completed(snippet):
    """An easyconfig made of the snippet and those mandatory parameters that it does not set."""

    def missing(parameters):
        return "".join(
            f"{name} = {code}\n" for name, code in parameters.items() if not re.search(rf"^{name} =", snippet, re.M)
        )

    return "\n".join(filter(None, [missing(HEADER), snippet, missing({"moduleclass": "'tools'"})]))


def released_easyconfigs():
    return sorted(RELEASE.glob("?/*/*.eb"))


def eb_command(*arguments):
    """The real `eb`, and the environment that it needs."""
    as_root = ["--allow-use-as-root-and-accept-consequences"] if os.geteuid() == 0 else []
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "LMOD_CMD": LMOD, "EB_PYTHON": sys.executable, "PATH": path}
    return [str(Path(sys.executable).with_name("eb")), *as_root, *map(str, arguments)], environment
