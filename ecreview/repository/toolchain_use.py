"""What a build takes from its toolchain, as far as the easyconfig and its patches show."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.knowledge.facts import Easyblock
from ecreview.knowledge.tables import table
from ecreview.model.commands import commands_of
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.repository.entry import package_key
from ecreview.repository.local_files import path_for
from ecreview.repository.repository import Repository
from ecreview.storage.memory import remembered

_PARTS = table("toolchain_parts")
_BUILT_ON_LIBRARIES = {name for names in _PARTS["packages_built_on"].values() for name in names}
_NOT_ABOUT_THE_BUILD = {
    *table("parameter_customs")["prose"],
    *("builddependencies", "checksums", "crates", "dependencies", "source_urls", "toolchain", "toolchainopts"),
}
_SWITCHED_OFF = r"--(?:disable|without|no)-[\w-]+|[\w:-]+=['\"]?(?:0|false|no|off)\b|\bno[-_]?mpi"
_DENIAL = r"\b(?:no|not|without|disabled?)\b|n't"
_COMPILER = r"\$\{?(?:CC|CXX|FC|F77|F90)\b|EBROOTGCC|\b(?:c?make|gcc|gfortran|configure)\b|g\+\+"
_COMPILED_LANGUAGE = r"\b(?:C|Cython|Fortran|Rust)\b"


@remembered
def toolchain_use(easyconfig: Easyconfig, repository: Repository) -> frozenset[str] | None:
    """Which of `compiler`, `MPI` and `BLAS` the build itself shows signs of using. Its dependencies do not count.

    `BLAS` stands for LAPACK and FFTW too. A Python or Perl package is taken to compile nothing unless a
    dependency, a command, a toolchain option or its description says so. None if an easyblock may use anything
    without a sign.
    """
    known = use_by_parts(easyconfig, repository)
    if known is None:
        return None
    used = set(known)
    texts = [*_settings(easyconfig), *_patched_lines(easyconfig, repository), *_remarks(easyconfig)]
    used.update(_kinds("signs_in_settings", re.sub(_SWITCHED_OFF, "", "\n".join(dict.fromkeys(texts)).lower())))
    if "compiler" in used and not _is_script(easyconfig.easyblock):
        # A build system finds the libraries without being told, so what the software is for counts too.
        used.update(_kinds("signs_in_description", (easyconfig.text("description") or "").lower()))
    return frozenset(used)


@remembered
def use_by_parts(easyconfig: Easyconfig, repository: Repository) -> frozenset[str] | None:
    """As `toolchain_use`, without searching the texts for libraries. On the compiler, the two agree."""
    sections = [easyconfig, *easyconfig.components, *easyconfig.extensions]
    keys = [package_key(section.name or "") for section in sections]
    used = {kind for kind, names in _PARTS["packages_built_on"].items() if any(map(keys.__contains__, names))}
    if not all(key in _BUILT_ON_LIBRARIES or _is_plain(section) for key, section in zip(keys, sections)):
        return None
    return frozenset([*used, "compiler"] if used or _compiles(easyconfig, sections, repository) else ())


def is_prebuilt(easyconfig: Easyconfig) -> bool:
    name = easyconfig.easyblock_name
    return name in _PARTS["unpacking_easyblocks"] and not (easyconfig.extensions or easyconfig.components)


def _kinds(signs: str, text: str) -> list[str]:
    return [kind for kind, pattern in _PARTS[signs].items() if re.search(pattern, text)]


def _is_script(easyblock: Easyblock | None) -> bool:
    return easyblock is not None and easyblock.is_a(*_PARTS["script_easyblocks"])


def _is_plain(section: Section) -> bool:
    """Whether its easyblock leaves the libraries to the file: a generic one, or PythonPackage with no more to set."""
    easyblock, python = section.easyblock, section.easyconfig.knowledge.easyblock("PythonPackage")
    if easyblock is None or python is None or not section.is_complete:
        return False
    return easyblock.is_generic or (easyblock.is_a(python.name) and easyblock.options.keys() <= python.options.keys())


def _compiles(easyconfig: Easyconfig, sections: list[Section], repository: Repository) -> bool:
    text = easyconfig.source.text
    if "header" in text.lower() and re.search(r"(?i)header[- ]only|single[- ](?:file )?header", text):
        return False
    if not is_prebuilt(easyconfig) and any(not _is_script(one.easyblock) and one.sources for one in sections):
        return True
    if any(re.search(_COMPILER, command.text) for command in commands_of(easyconfig)):
        return True
    if is_prebuilt(easyconfig):
        return False
    if re.search(_COMPILED_LANGUAGE, easyconfig.text("description") or ""):
        return True
    if any(one.easyblock and one.easyblock.is_a("Cargo") for one in sections):
        return True
    if any(key.text != "pic" for key, _ in easyconfig.entries("toolchainopts")):
        return True
    if easyconfig.dependency(*_PARTS["signs_of_compiling"]):
        return True
    scripts = ("Bundle", *_PARTS["script_easyblocks"], *_PARTS["unpacking_easyblocks"])
    return any(  # a library to link to
        entry.easyblock_name not in scripts and entry.name not in _PARTS["interpreters"]
        for entry in repository.direct_dependencies(easyconfig, run_time_only=True)
        if entry.toolchain.name in ("GCC", "GCCcore")
    )


def _settings(easyconfig: Easyconfig) -> Iterator[str]:
    """The names of the parts and of the switches that are on, and all text that goes into the build."""
    yield from (text for setting, _, text in easyconfig.strings if setting.name not in _NOT_ABOUT_THE_BUILD)
    yield from (key.text or "" for key, value in easyconfig.entries("toolchainopts") if value.plain)
    for section in easyconfig.sections:
        yield section.name or ""
        yield from (name for name, setting in section.settings.items() if setting.value.plain is True)


def _patched_lines(easyconfig: Easyconfig, repository: Repository) -> Iterator[str]:
    for name in {patch.filename for section in easyconfig.sections for patch in section.patches if patch.filename}:
        path = path_for(repository, easyconfig, name)
        lines = ((path and repository.read(path)) or b"").decode(errors="replace").splitlines()
        yield from (line for line in lines if line.startswith(("+", " ")))


def _remarks(easyconfig: Easyconfig) -> Iterator[str]:
    """A comment may state what the file cannot show, by the library's own name."""
    for comment in easyconfig.source.comments:
        names = re.findall(r"\b(?:MPI|BLAS|LAPACK|FFTW)\b", comment.text)
        yield from names if names and not re.search(_DENIAL, comment.text.lower()) else ()
