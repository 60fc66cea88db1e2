"""The order of parameters: a partial one, which over 97% of merged easyconfigs obey in full.

Taken from the files on upstream's develop branch in July 2026. Pairs on which they disagree are left free, such as
`sources` against `dependencies`, or `options` against `sanity_check_paths`.
"""

from __future__ import annotations

from functools import cache

_BUILD = "preconfigopts configopts prebuildopts buildopts preinstallopts installopts"
_SANITY = "sanity_check_paths sanity_check_commands"
_LATE = f"runtest options files_to_copy postinstallcmds {_SANITY} modextrapaths modextravars"

# In each chain, the names of a group stand anywhere above those of the next.
_CHAINS = (
    ("easyblock", "name", "version", "versionsuffix", "homepage", "description", "toolchain", "toolchainopts"),
    ("toolchainopts", "source_urls", "sources", "patches", "checksums"),
    ("toolchainopts", "builddependencies", "dependencies"),
    ("dependencies patches", f"{_BUILD} {_LATE}"),
    ("preconfigopts", "configopts"),
    ("prebuildopts", "buildopts"),
    ("preinstallopts", "installopts"),
    ("dependencies", "pretestopts testopts exts_list"),
    (f"{_BUILD} files_to_copy postinstallcmds exts_list", _SANITY),
)

# One full order that agrees with the chains: where a statement goes that has to be placed.
CUSTOMARY_ORDER = tuple(
    """easyblock name version versionsuffix homepage description toolchain toolchainopts github_account source_urls
    sources download_instructions patches checksums builddependencies dependencies cuda_compute_capabilities start_dir
    preconfigopts configopts prebuildopts buildopts pretestopts runtest testopts preinstallopts installopts
    files_to_copy exts_defaultclass exts_default_options exts_list postinstallcmds sanity_check_paths options
    sanity_check_commands modextrapaths modextravars moduleclass""".split()  # noqa: SIM905
)


@cache
def parameters_below(name: str) -> frozenset[str]:
    """Those that must stand below `name`. `moduleclass` is last of all."""
    below = set() if name == "moduleclass" else {"moduleclass"}
    for chain in _CHAINS:
        for upper, lower in zip(chain, chain[1:]):
            if name in upper.split():
                below.update(*({one, *parameters_below(one)} for one in lower.split()))
    return frozenset(below)
