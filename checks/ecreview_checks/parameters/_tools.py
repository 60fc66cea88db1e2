"""The generic easyblocks that someone may mean who writes the name of a build tool or language."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from ecreview.api import Easyblock, Repository, Section

# Tools whose easyblocks do not start with their name.
_STEMS = {
    **dict.fromkeys(("autoconf", "automake", "autotools"), ("Configure",)),
    **dict.fromkeys(("pip", "poetry", "pypi", "setuptools", "wheel"), ("Python",)),
    "make": ("MakeCp", "ConfigureMake"),
    **dict.fromkeys(("gmake", "makefile"), ("MakeCp", "ConfigureMake")),
    "cpan": ("Perl",),
    "cran": ("R",),
    "golang": ("Go",),
    "ninja": ("CMakeNinja", "MesonNinja"),
    "rust": ("Cargo",),
}


def easyblocks_for(tool: str, section: Section, kind: str, repository: Repository) -> Sequence[str]:
    """Narrowed down as far as the file allows. `kind` is that of what the easyblock is to install."""
    easyconfig, knowledge = section.easyconfig, section.easyconfig.knowledge
    stems = "|".join(map(re.escape, _STEMS.get(tool.lower(), (tool,))))
    named = [name for name in knowledge.easyblock_names if re.match(rf"(?i:{stems})([A-Z][a-z]|$)", name)]
    found = [one for name in sorted(named) if (one := knowledge.easyblock(name)) and one.is_generic]
    if kind == "extension":
        found = [one for one in found if one.is_a("Extension")]
    is_own = section.kind == kind
    has_parts = kind == "top" and bool(easyconfig.items("exts_list"))
    own_options = section.settings.keys() - knowledge.parameters.keys() if is_own else set()
    customary = {one.easyblock_name for one in repository.siblings(easyconfig)} if kind == "top" else set()
    preferences: list[Callable[[Easyblock], bool]] = [
        lambda one: own_options <= one.options.keys(),
        lambda one: one.is_a("Bundle") == has_parts,
        lambda one: all(section.get(name) for name in one.mandatory_options),
        lambda one: one.name in customary,
        lambda one: one.name.endswith("MakeCp") == bool(section.get("files_to_copy")),
        lambda one: one.name.startswith("Python") or "Python" not in one.name or bool(easyconfig.dependency("Python")),
        lambda one: one.name.endswith("Ninja") == bool(easyconfig.dependency("Ninja")),
        lambda one: any(one.name.startswith(name) and easyconfig.dependency(name) for name in ("Meson", "CMake")),
        lambda one: "|" not in stems and all(other.is_a(one.name) for other in found),
    ]
    for is_preferred in preferences:
        found = list(filter(is_preferred, found)) or found
    return [one.name for one in found]
