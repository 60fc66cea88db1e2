"""Dependencies, in every form that EasyBuild accepts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.toolchain import Toolchain, toolchain_from
from ecreview.syntax.span import Edit, Span

DEPENDENCY_PARAMETERS = ("dependencies", "builddependencies", "hiddendependencies", "multi_deps", "source_deps")


class Requirement(NamedTuple):
    """What a dependency asks for, with templates filled in."""

    name: str
    """Of the software."""
    version: str
    """For the architecture at hand, where it is given for several."""
    versionsuffix: str = ""
    """Empty if there is none."""
    toolchain: Toolchain | None = None
    """The pin, if there is one."""
    parameter: str = "dependencies"
    """The list that it is in, such as `builddependencies`."""

    @property
    def is_run_time(self) -> bool:
        """Whether the installed module loads it: it is under `dependencies` or `hiddendependencies`."""
        return self.parameter in ("dependencies", "hiddendependencies")

    def unpinned(self) -> Requirement:
        """The same, to be looked for in the file's own toolchain and those below it."""
        return self._replace(toolchain=None)

    def __str__(self) -> str:
        """As in a message: `HDF5 1.14.5-serial`."""
        return f"{self.name} {self.version}{self.versionsuffix}"


class Dependency:
    """One dependency as written. `name`, `version` and `versionsuffix` have templates filled in, or are None."""

    def __init__(self, parameter: str, value: Value, arch: str, iteration: int | None = None) -> None:
        self.parameter = parameter
        """The list that it is in, such as `builddependencies`."""
        self.value = value
        """The whole item. Under `multi_deps`, the version."""
        self.iteration = iteration
        """Which build it is for, under `multi_deps` or in a list of lists."""
        fields: list[Value | None] = [*value.items]
        if value.type is dict:
            fields = [value.get(key) for key in ("name", "version", "versionsuffix")]
            fields.append(value.get("toolchain") or value.get("system"))
        self.is_external = len(fields) == 2 and fields[1] is not None and fields[1].text == "EXTERNAL_MODULE"
        """Whether it is an `EXTERNAL_MODULE`, which has no easyconfig and no version of its own."""
        name, version, suffix, pin = [*fields, None, None, None, None][:4]
        self.name_value = name
        """The name as it is written."""
        self.version_value = None if self.is_external else _for_architecture(version, arch)
        """The version as it is written: of a dict by architecture, the entry that applies."""
        self.versionsuffix_value = suffix
        """The suffix as it is written, if there is one."""
        self.toolchain_value = pin
        """The pin as it is written, if there is one."""
        self.name = self.name_value.text if self.name_value else None
        """Of the software, or the whole name of an external module. None if it is unknown."""
        self.version = self.version_value.text if self.version_value else None
        """None if it is unknown, and for an external module."""
        self.versionsuffix = self.versionsuffix_value.text if self.versionsuffix_value else ""
        """Empty if there is none, None if it is unknown."""
        self.toolchain = toolchain_from(self.toolchain_value) if self.toolchain_value else None
        """The pin, if there is one."""
        self.requirement: Requirement | None = None
        """None for an external module, and if anything is unknown or malformed."""

    def _fill_templates(self, fill: Callable[[str], str]) -> None:
        self.name = name = self.name and fill(self.name)
        self.version = version = self.version and fill(self.version)
        self.versionsuffix = suffix = self.versionsuffix and fill(self.versionsuffix)
        if self.toolchain is not None:
            self.toolchain = Toolchain(*map(fill, self.toolchain))
        elif self.toolchain_value is not None and self.toolchain_value.plain is not None:
            return
        if name and version and suffix is not None:
            self.requirement = Requirement(name, version, suffix, self.toolchain, self.parameter)

    @property
    def open_requirement(self) -> Requirement | None:
        """What it asks for if its version is still to be filled in: empty, `None` or left out. The version is `''`."""
        written = self.version_value
        if written is None:
            is_open = self.value.type in (tuple, list) and len(self.value.items) == 1
        else:
            is_open = written.is_known and written.plain in ("", None)
        if not (is_open and self.name) or self.versionsuffix is None or (self.toolchain_value and not self.toolchain):
            return None
        return Requirement(self.name, "", self.versionsuffix, self.toolchain, self.parameter)

    @property
    def span(self) -> Span:
        """The whole item."""
        return self.value.span

    @property
    def is_run_time(self) -> bool:
        """Whether the installed module loads it: it is under `dependencies` or `hiddendependencies`."""
        return self.parameter in ("dependencies", "hiddendependencies")

    def remove_toolchain(self) -> list[Edit]:
        """Drop the pin, and an empty suffix with it."""
        written = self.value.origin
        if self.toolchain_value is None or not written.is_literal:
            return []
        if written.type is dict:
            return self.toolchain_value.remove()
        suffix = self.versionsuffix_value
        length = 2 if suffix is not None and suffix.is_literal and suffix.text == "" else 3
        return written._truncate(length)

    def set_versionsuffix(self, code: str | None) -> list[Edit]:
        """Write `code` as the suffix; None for no suffix."""
        written, suffix = self.value.origin, self.versionsuffix_value
        if not written.is_literal or written.type is dict:
            return []
        if suffix is None:
            return written.insert(code) if code else []
        if code is None and self.toolchain_value is None:
            return written._truncate(2)
        return suffix.replace(code or written._file.source.quote(""))


def _for_architecture(version: Value | None, arch: str) -> Value | None:
    if version is None or version.type is not dict:
        return version
    return version.get(f"arch={arch}") or version.get("arch=*") or version


def _holds_only_sequences(item: Value) -> bool:
    return {item.type, *[one.type for one in item.items]} <= {list, tuple}


def read_dependencies(parameter: str, value: Value, arch: str) -> Iterator[Dependency]:
    """Those that are switched off for this architecture are left out."""
    if parameter == "multi_deps":
        for name, versions in value.entries:
            for iteration, version in enumerate(versions.items):
                dependency = Dependency(parameter, version, arch, iteration)
                dependency.name_value, dependency.version_value = name, version
                dependency.name, dependency.version = name.text, version.text
                yield dependency
        return
    items = value.items
    is_iterated = parameter != "dependencies" and all(map(_holds_only_sequences, items))
    for index, item in enumerate(items):
        for written in item.items if is_iterated else (item,):
            dependency = Dependency(parameter, written, arch, index if is_iterated else None)
            if dependency.version_value is None or dependency.version_value._data is not False:
                yield dependency
