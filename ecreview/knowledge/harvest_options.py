"""Print the options of the installed `eb`, as JSON. Apart from the main harvest, since only easystacks need them."""

from __future__ import annotations

import json
import os
import sys


def options() -> dict[str, str]:
    """From each name, without dashes, to whether a value is `required`, `optional` or `refused`."""
    from easybuild.tools.options import EasyBuildOptions

    parser = EasyBuildOptions(go_args=[], go_useconfigfiles=False).parser
    found = {}
    for flag, option in {**parser._short_opt, **parser._long_opt}.items():
        # EasyBuild turns its "store or use the default" actions into callbacks.
        value = "optional" if option.action == "callback" else "required" if option.takes_value() else "refused"
        found[flag.lstrip("-")] = value
    return found


def main() -> None:
    # The user's own configuration may be invalid, and results never depend on the host.
    for name in [name for name in os.environ if name.startswith("EASYBUILD_")]:
        del os.environ[name]
    json.dump(options(), sys.stdout)


if __name__ == "__main__":
    main()
