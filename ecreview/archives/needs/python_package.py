"""What a Python package requires, from the files that say so without being run."""

from __future__ import annotations

import configparser
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from email.message import Message
from email.parser import HeaderParser
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import tomli
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ecreview.archives.needs.need import Metadata, Need, Purpose, metadata_text
from ecreview.archives.needs.setup_script import SetupScript
from ecreview.archives.patching.tree import Tree, joined
from ecreview.knowledge.tables import table
from ecreview.syntax.lazy import lazy

_FACTS = table("package_needs")
_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "PKG-INFO")
_LONGEST_REQUIREMENT = 500
_MOST_REQUIREMENTS = 2000
_MOST_EXTRAS = 30


class Interpreter(NamedTuple):
    version: str
    arch: str
    extras: Collection[str] = ()

    def meets(self, requirement: Requirement, extra: str = "") -> bool:
        """False also where that depends on the kernel."""
        if requirement.marker is None:
            return True
        if re.search(r"platform_(release|version)", str(requirement.marker)):
            return False
        environment = {
            **dict.fromkeys(("python_full_version", "implementation_version"), self.version),
            "python_version": ".".join(self.version.split(".")[:2]),
            "implementation_name": "cpython",
            "platform_python_implementation": "CPython",
            "os_name": "posix",
            "sys_platform": "linux",
            "platform_system": "Linux",
            "platform_machine": self.arch,
            "extra": extra,
        }
        try:
            return requirement.marker.evaluate(environment)
        except (ValueError, KeyError):
            return False


def read_wheel(text: str, python: Interpreter) -> Metadata:
    record = HeaderParser().parsestr(text)
    needs = [
        *_python_itself(record["Requires-Python"]),
        *_at_run_time(record["Name"], record.get_all("Requires-Dist", []), {}, python),
    ]
    return Metadata(record["Name"], record["Version"], needs)


def _parsed(lines: Iterable[object]) -> Iterator[Requirement]:
    for line in list(lines)[:_MOST_REQUIREMENTS]:
        text = re.sub(r"(^|\s)#.*", "", line) if isinstance(line, str) and len(line) < _LONGEST_REQUIREMENT else ""
        try:
            yield Requirement(text.strip())
        except (ValueError, RecursionError):
            continue


def _need(purpose: Purpose, requirement: Requirement) -> Need:
    return Need("Python", purpose, requirement.name, ",".join(sorted(map(str, requirement.specifier), reverse=True)))


def _python_itself(versions: object) -> list[Need]:
    return [_need("run", one) for one in _parsed([f"Python{versions}"]) if one.name == "Python" and one.specifier]


def _at_run_time(
    name: object, lines: Iterable[object], optional: Mapping[str, Any], python: Interpreter
) -> Iterator[Need]:
    listed = list(_parsed(lines))
    yield from (_need("run", one) for one in listed if python.meets(one))
    by_extra = {canonicalize_name(extra): own for extra, own in optional.items() if isinstance(own, list)}
    extras = list(dict.fromkeys(map(canonicalize_name, python.extras)))
    for extra in itertools.islice(extras, _MOST_EXTRAS):  # it grows where one extra names others, as `all` does
        recorded = (one for one in listed if not python.meets(one) and python.meets(one, extra))
        for one in (*recorded, *filter(python.meets, _parsed(by_extra.get(extra, ())))):
            if canonicalize_name(one.name) == canonicalize_name(str(name)):
                extras += sorted(set(map(canonicalize_name, one.extras)).difference(extras))
            else:
                yield _need("extra", one)


def _at(data: Any, keys: str, kind: type) -> Any:
    """An empty one if it is absent, or of another type."""
    for key in keys.split("."):
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, kind) else kind()


class SourceTree:
    """Any of its methods may raise `Unknown`."""

    def __init__(self, tree: Tree, folder: str) -> None:
        self._tree, self._folder = tree, folder
        tree.prepare(joined(folder, name) for name in _FILES)

    def _text(self, name: str) -> str:
        return metadata_text(self._tree.read(joined(self._folder, name)))

    @lazy
    def _pyproject(self) -> Mapping[str, Any]:
        try:
            return tomli.loads(self._text("pyproject.toml"))
        except (ValueError, RecursionError):
            return {}

    @lazy
    def _backend(self) -> str:
        module = re.split("[.:]", _at(self._pyproject, "build-system.build-backend", str))[0] or "setuptools"
        return canonicalize_name(_FACTS["package_of_backend"].get(module, module))

    @lazy
    def _setup(self) -> SetupScript:
        """Other backends ignore it."""
        is_run = self._backend == "setuptools" or _at(self._pyproject, "build-system.backend-path", list)
        return SetupScript(self._text("setup.py") if is_run else "")

    @lazy
    def _record(self) -> Message:
        return HeaderParser().parsestr(self._text("PKG-INFO"))

    def metadata(self, python: Interpreter) -> Metadata:
        project = _at(self._pyproject, "project", dict)
        versions = project.get("requires-python") or (None if self._is_edited else self._record["Requires-Python"])
        name, version = (_at(project, key.lower(), str) or self._record[key] for key in ("Name", "Version"))
        optional = _at(project, "optional-dependencies", dict)
        needs = [
            *self._for_build(python),
            *_python_itself(versions),
            *_at_run_time(name, self._lines(), optional, python),
        ]
        return Metadata(name, version, needs)

    @property
    def _is_edited(self) -> bool:
        """Whether a patch may have outdated what was recorded when the archive was made."""
        return any(re.search(r"pyproject|setup\.|require|\.(txt|in|toml)$", path) for path in self._tree.patched)

    def _lines(self) -> Sequence[object]:
        project, poetry = _at(self._pyproject, "project", dict), _at(self._pyproject, "tool.poetry.dependencies", dict)
        is_poetry = self._backend == "poetry-core" and poetry
        if project and not is_poetry and "dependencies" not in _at(project, "dynamic", list):
            return list(_at(project, "dependencies", list))
        if files := _at(self._pyproject, "tool.setuptools.dynamic.dependencies", dict).get("file"):
            return self._lines_of(files if isinstance(files, list) else [files])
        if (
            self._backend == "setuptools"
            and self._setup.leaves_alone("install_requires")
            and (own := self._configured())
        ):
            return own
        if self._record["Name"] and not self._is_edited:
            return self._recorded()
        return [_of_poetry(*pair) for pair in poetry.items()] if is_poetry and "dependencies" not in project else ()

    def _lines_of(self, files: Iterable[object]) -> list[str]:
        return [line for name in list(files)[:10] for line in self._text(str(name).strip()).splitlines()]

    def _configured(self) -> list[str]:
        settings = configparser.RawConfigParser(strict=False)
        try:
            settings.read_string(self._text("setup.cfg"))
            written = settings.get("options", "install_requires")
        except configparser.Error:
            return []
        if written.startswith("file:"):
            return self._lines_of(written.removeprefix("file:").split(","))
        return written.splitlines() if "\n" in written else written.split(";")

    def _recorded(self) -> Sequence[str]:
        """PKG-INFO has what `setup.py` gave on the author's machine, which counts if it gives the same on any."""
        is_dynamic = "requires-dist" in (str(one).lower() for one in self._record.get_all("Dynamic", []))
        is_promised = str(self._record["Metadata-Version"]) >= "2.2"
        is_fixed = not is_dynamic and (is_promised or self._setup.leaves_alone("install_requires"))
        if not (is_fixed or self._setup.spells_out("install_requires")):
            return ()
        return self._record.get_all("Requires-Dist", [])

    def _for_build(self, python: Interpreter) -> Iterator[Need]:
        """pip checks none of these without build isolation, so only what the build is likely to use counts."""
        for requirement in filter(python.meets, _parsed(_at(self._pyproject, "build-system.requires", list))):
            key = canonicalize_name(requirement.name)
            name, key = (_FACTS["stands_for"].get(key, one) for one in (requirement.name, key))
            module = key.replace("-", "_")
            if key == self._backend:
                yield Need("Python", "backend", name)
            elif any(self._tree.is_file(joined(self._folder, f"{module}{end}")) for end in (".py", "/__init__.py")):
                continue  # it brings a copy
            elif module in self._setup.certain_imports:
                yield Need("Python", "setup", name)
            elif self._is_likely_used(key, module):
                yield Need("Python", "build", name)

    def _is_likely_used(self, key: str, module: str) -> bool:
        if module in self._setup.text.lower().replace("-", "_") or _is_among("idle_in_a_build", key):
            return False  # a script that names it under a condition may well cope without
        # Helpers of its own cannot be followed: h5py's import pkgconfig only if HDF5_DIR is not set.
        return _is_among("used_by_a_build", key) or set(self._setup.certain_imports) <= {"setuptools"}


def _is_among(patterns: str, key: str) -> bool:
    return any(fnmatchcase(key, pattern) for pattern in _FACTS[patterns])


def _of_poetry(name: str, wanted: object) -> str | None:
    """Only the lower bound of a caret or a tilde. None for what holds under a condition."""
    if isinstance(wanted, dict) and wanted.keys() <= {"version", "extras"}:
        wanted = wanted.get("version")
    if not isinstance(wanted, str) or name == "python":
        return None
    return (
        name
        if wanted == "*" or "|" in wanted
        else name + re.sub(r"^(\^|~(?!=))", ">=", re.sub(r"^(?=\d)", "==", wanted))
    )
