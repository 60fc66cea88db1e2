"""The metadata of what a section installs, from its archive."""

from __future__ import annotations

import re

from ecreview.archives.needs.need import Metadata, metadata_text
from ecreview.archives.patching.build import Supply, build_of
from ecreview.archives.patching.tree import Unknown, joined
from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.defaults import effective_value
from ecreview.model.easyconfig.downloads import downloads_of
from ecreview.model.easyconfig.sections import Section
from ecreview.repository.packages import language_of

_PLAIN = table("package_needs")["plain_python_easyblocks"]
_OWN_WAYS = ("install_src", "buildcmd", "use_pip_requirement", "dummy_package")


def option_of(section: Section, name: str) -> object:
    """None for one that its easyblock does not have, as in an older EasyBuild."""
    return effective_value(section, name) if section.easyblock and name in section.easyblock.options else None


def metadata_of(section: Section, supply: Supply, python: str | None) -> Metadata | None:
    """None if the archive is not at hand, or something else may be installed than it says."""
    language = language_of(section)
    try:
        if language == "R":
            return _of_r(section, supply)
        is_plain = section.easyblock and section.easyblock.name in _PLAIN
        if python and is_plain and not any(option_of(section, name) not in (None, False, "") for name in _OWN_WAYS):
            return _of_python(section, supply, python)
    except Unknown:
        pass
    return None


def _of_r(section: Section, supply: Supply) -> Metadata | None:
    from ecreview.archives.needs.r_package import read_description

    build = build_of(section, supply)
    content = build.tree.read(joined(build.start, "DESCRIPTION")) if build and build.start is not None else None
    return read_description(metadata_text(content)) if content else None


def _of_python(section: Section, supply: Supply, version: str) -> Metadata | None:
    from ecreview.archives.needs.python_package import Interpreter, SourceTree, read_wheel

    extras = effective_value(section, "use_pip_extras")
    python = Interpreter(
        version, section.easyconfig.arch, re.findall(r"[\w.-]+", extras) if isinstance(extras, str) else ()
    )
    first = next((one for one in downloads_of(section) if one.kind == "source"), None)
    if first and (first.name or "").endswith(".whl"):
        wheel = supply.archive(first)
        paths = [one for one in (wheel.names() if wheel else ()) if re.fullmatch(r"[^/]+\.dist-info/METADATA", one)]
        content = wheel.read(paths[0]) if wheel and len(paths) == 1 else None
        # A patch can change a wheel's metadata only once it is installed.
        return read_wheel(metadata_text(content), python) if content and not section.patches else None
    build = build_of(section, supply)
    if build is None or build.start is None:
        return None
    return None if section.items("postinstallpatches") else SourceTree(build.tree, build.start).metadata(python)
