"""What `--version` prints."""

from __future__ import annotations

from ecreview import UserError, __version__
from ecreview.knowledge.installation import find_installation
from ecreview.report.terminal import printable


def version_text() -> str:
    try:
        framework = find_installation().framework
        easybuild = f"EasyBuild {framework.version} in {framework.folder}"
    except UserError as error:
        easybuild = str(error)
    return f"ecreview {__version__}\n{printable(easybuild)}"
