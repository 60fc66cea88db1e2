"""Running the real command under the permissions of an ordinary user."""

import os
import subprocess

from tests.support import ECREVIEW


def run_unprivileged(*arguments, cwd):
    """Root keeps its ID, and so its way to the installation, but gives up every right beyond an owner's."""
    prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    return subprocess.run([*prefix, ECREVIEW, *map(str, arguments)], cwd=cwd, capture_output=True, text=True)
