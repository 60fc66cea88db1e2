"""Which EasyBuild is in use. Nothing of it is imported here.

It is the one that was installed with ecreview, so that a commit gets the same findings whatever modules are loaded. One
on `PYTHONPATH` serves only where there is none. Its three parts are always of one release.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecreview import UserError
from ecreview.knowledge.import_path import REINSTALL, WHY_MISSING, own_folders_first

OLDEST_RELEASE = (5, 1)
_VERSION_FILES = {"framework": "tools/version.py", "easyblocks": "easyblocks/__init__.py"}
_VERSION = re.compile(rb"""(?m)^VERSION = (?:LooseVersion\()?['"](\d+\.\d+[\w.]*)""")
_EASYCONFIGS_RECORD = re.compile(r"easybuild_easyconfigs-(\d+\.\d+[\w.]*).*\.(?:dist|egg)-info")


class Part(NamedTuple):
    name: str
    version: str
    folder: str
    """The `easybuild` folder that holds it."""

    def __str__(self) -> str:
        return f"easybuild-{self.name} {self.version} in {self.folder}"

    def goes_with(self, other: Part) -> bool:
        """A checkout of `develop` belongs to no release, and is taken with whatever its owner has put beside it."""
        return self.version == other.version or "dev" in self.version + other.version


class Installation(NamedTuple):
    framework: Part
    easyblocks: Part
    easyconfigs: Part | None

    @property
    def package_folders(self) -> list[str]:
        return list(dict.fromkeys([self.framework.folder, self.easyblocks.folder]))

    def state(self) -> list[object]:
        """Changes when it is installed anew."""
        files = [os.path.join(part.folder, _VERSION_FILES[part.name]) for part in (self.framework, self.easyblocks)]
        return [*self, *(os.stat(path).st_mtime_ns for path in files)]


def find_installation() -> Installation:
    found: list[Part] = []
    usable: list[Part] = []
    for entry in filter(None, own_folders_first()):
        parts = list(_parts_in(os.path.abspath(entry)))
        found += parts
        if all(_is_supported(part) and part.goes_with(parts[0]) for part in parts):
            usable += parts
        if (whole := _first_release(usable)) and whole.easyconfigs:
            return whole
    # A checkout of upstream's repository needs no installed easyconfigs.
    if (whole := _first_release(usable)) and not any(part.name == "easyconfigs" for part in found):
        return whole
    raise UserError(_why_none(found))


def installed_easyconfigs() -> str | None:
    """The folder of the easybuild-easyconfigs package."""
    part = find_installation().easyconfigs
    return os.path.join(part.folder, "easyconfigs") if part else None


def _parts_in(entry: str) -> Iterator[Part]:
    package = os.path.join(entry, "easybuild")
    for name, file in _VERSION_FILES.items():
        try:
            with open(os.path.join(package, file), "rb") as stream:
                match = _VERSION.search(stream.read())
        except OSError:
            continue
        if match:
            yield Part(name, match[1].decode(), package)
    # The easyconfigs are data, which lies in the prefix, and only pip's record has their version.
    beside = os.path.normpath(os.path.join(entry, "..", "..", "..", "easybuild"))
    for folder in [one for one in (beside, package) if os.path.isdir(os.path.join(one, "easyconfigs"))][:1]:
        for name in sorted(os.listdir(entry)) if os.path.isdir(entry) else ():
            if record := _EASYCONFIGS_RECORD.fullmatch(name):
                yield Part("easyconfigs", record[1], folder)


def _is_supported(part: Part) -> bool:
    return tuple(map(int, re.findall(r"\d+", part.version)[:2])) >= OLDEST_RELEASE


def _first_release(parts: Sequence[Part]) -> Installation | None:
    """One with easyconfigs, if there is one."""
    releases = []
    for framework in (part for part in parts if part.name == "framework"):
        fitting = {part.name: part for part in reversed(parts) if part.goes_with(framework)}
        if "easyblocks" in fitting:
            releases.append(Installation(framework, fitting["easyblocks"], fitting.get("easyconfigs")))
    return min(releases, key=lambda release: release.easyconfigs is None, default=None)


def _why_none(found: Sequence[Part]) -> str:
    if not found:
        return f"EasyBuild is not installed beside ecreview. {WHY_MISSING} {REINSTALL}"
    needed = f"ecreview needs the three parts of one EasyBuild release, {'.'.join(map(str, OLDEST_RELEASE))} or later"
    return f"{needed}, and finds only {'; '.join(map(str, found))}. {WHY_MISSING} {REINSTALL}"
