"""The options of the installed `eb`. Apart from the main harvest, since only easystacks need them."""

from __future__ import annotations


def harvest() -> dict[str, str]:
    """From each name, without dashes, to whether a value is `required`, `optional` or `refused`."""
    from easybuild.tools.options import EasyBuildOptions

    parser = EasyBuildOptions(go_args=[], go_useconfigfiles=False).parser
    found = {}
    for flag, option in {**parser._short_opt, **parser._long_opt}.items():
        # EasyBuild turns its "store or use the default" actions into callbacks.
        value = "optional" if option.action == "callback" else "required" if option.takes_value() else "refused"
        found[flag.lstrip("-")] = value
    return found
