"""What a section of an easyconfig installs: for which language, and under which names it is imported."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.sections import Easyconfig, Extension, Section

_LANGUAGES: dict[str, str] = table("dependency_customs")["language_of_easyblock"]
# A command that does no more than import something. One that goes on may import what it needs for a test.
_BARE_IMPORT = r"""python[\w.)%]{0,20} (?:-s )?-c \\?['"](?:import ([\w.]+)|from ([\w.]+) import [\w*, ]+);?\\?['"]"""


class Package(NamedTuple):
    """Something that an easyconfig installs."""

    kind: Literal["module", "extension", "component"]
    """Whether it is the easyconfig's own software, or a part of it."""
    name: str
    """As that easyconfig spells it."""
    version: str | None
    """None for an extension that is only named."""
    language: str | None
    """`Python`, `R` or `Perl`, if it is installed as a package for one of them."""
    import_names: Sequence[str]
    """What the file or its easyblock gives as `modulename`. Empty where that is left to follow from the name."""


def language_of(section: Section) -> str | None:
    """`Python`, `R` or `Perl`, if its easyblock installs packages for one of them."""
    if easyblock := section.easyblock:
        for base, name in _LANGUAGES.items():
            if base in easyblock.ancestors:
                return name
    return None


def package_of(section: Section) -> Package:
    """What the top level, an extension or a component installs, as `Entry.packages` has it for other files."""
    details = section.name or "", section.version, language_of(section), import_names_of(section)
    return Package("module" if section.kind == "top" else section.kind, *details)


def import_names_of(section: Section) -> list[str]:
    easyblock = section.easyblock
    if easyblock and isinstance(forced := easyblock.assigned.get("modulename"), str):
        return [forced]
    if isinstance(section, Extension):
        written = section.get("modulename")
    else:
        options = section.get("options")
        written = options and options.get("modulename")
    if written is None:
        return []
    # The text is pasted after `import`, so it may name several modules, or go on with other statements.
    texts = [section.fill(text).partition(";")[0] for _, text in written.strings()]
    return [name for text in texts for one in text.split(",") if re.fullmatch(r"[\w.:-]+", name := one.strip())]


def checked_imports_of(easyconfig: Easyconfig) -> list[str]:
    """What its sanity check imports. That may be its own binding, or one of its dependencies."""
    commands = [one for one in easyconfig.items("sanity_check_commands") if "import " in (one.text or "")]
    # Those that a loop makes go through the dependencies.
    texts = [one.text or "" for one in commands if one.is_literal]
    return bare_imports(" ".join(map(easyconfig.fill, texts)))


def bare_imports(text: str) -> list[str]:
    return sorted({"".join(names) for names in re.findall(_BARE_IMPORT, text)}) if text else []
