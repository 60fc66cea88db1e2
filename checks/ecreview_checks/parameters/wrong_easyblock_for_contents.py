"""The part of wrong-easyblock about easyblocks that do not fit the sources and extensions of the file."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Edit, Finding, Fix, Severity, Value, table

from ._wording import other_easyblock
from .wrong_easyblock import wrong_easyblock

_FACTS = table("easyblocks")
_ARCHIVE = r"\.(tar(\.\w+)?|tgz|tbz2?|txz|zip)$"
_SOURCE_CODE = r"(?i)\.(c|cc|cpp|cxx|f|f90|go)$"
_MAY_UNPACK = ("extract_sources", "install_cmd", "install_cmds", "postinstallcmds", "exts_list")


@wrong_easyblock.also(Severity.ERROR, site=True, notable=True, when_touched=True, mentions=["exts_list", "extensions"])
def _package_with_only_extensions(easyconfig: Easyconfig) -> Iterator[Finding]:
    written = easyconfig.get("easyblock")
    if written is None or (bundle := _FACTS["bundle_by_package"].get(written.text)) is None:
        return
    # The first crate may be the package itself.
    crate = [easyconfig.resolved(name) for one in easyconfig.items("crates")[:1] for name in one.items[:1]]
    if (
        not easyconfig.extensions
        or easyconfig.name in crate
        or any(map(easyconfig.plain, ("sources", "dummy_package")))
    ):
        return
    fault = f"`{written.text}` installs one package from `sources`, and this file has only extensions"
    if bundle == "Bundle":
        yield _plain_bundle(easyconfig, written, fault)
        return
    finding = other_easyblock(written, bundle, fault)
    # Without a build script it does nothing, and goes on to the extensions.
    if written.text == "PerlModule" and easyconfig.get("exts_defaultclass"):
        finding.severity = Severity.HINT
    yield finding


def _plain_bundle(easyconfig: Easyconfig, written: Value, fault: str) -> Finding:
    """R and Ruby have no bundle easyblock, so the file itself must say what one would."""
    package, quote = written.text or "", easyconfig.source.quote
    paths = f"{{{quote(_FACTS['library_path_by_package'][package])}: {quote('')}}}"
    needed = {"exts_defaultclass": quote(package), "modextrapaths": paths}
    absent = {name: code for name, code in needed.items() if name not in easyconfig.settings}

    def edits() -> list[Edit]:
        added = [edit for name, code in absent.items() for edit in easyconfig.add_setting(name, code)]
        return [*written.replace_with_string("Bundle"), *added]

    settings = " and ".join(f"`{name} = {code}`" for name, code in absent.items())
    advice = f"Use `Bundle`, with {settings}" if settings else "Use `Bundle`"
    return Finding(written, f"{fault}. {advice}", fix=Fix.unsafe("Write `Bundle`", edits))


@wrong_easyblock.also(Severity.ERROR, site=True, when_touched=True)
def _unpacking(easyconfig: Easyconfig) -> Iterator[Finding]:
    easyblock, written, sources = easyconfig.easyblock, easyconfig.get("easyblock"), easyconfig.sources
    if easyblock is None or written is None or not easyblock.is_generic:
        return
    if easyconfig.skips("extract"):
        return
    for source in sources:
        name = source.filename
        if not name or "%(" in name or source.value.items or source.value.get("extract_cmd"):
            continue
        if easyblock.is_a(*_FACTS["unpack_all_sources"]) and not easyblock.is_a("PythonPackage"):
            if not name.lower().endswith(tuple(easyconfig.knowledge.archive_endings)):
                fault = f"`{easyblock.name}` unpacks its sources, and `{name}` is no archive that EasyBuild knows"
                yield Finding(source.value, f"{fault}. {_advice_for_file(easyconfig, name)}", yields_to="malformed-url")
        elif easyblock.name in ("Binary", "JAR") and len(sources) == 1 and _stays_packed(easyconfig, name):
            message = f"`{easyblock.name}` copies `{name}` without unpacking it"
            advice = "Use `Tarball`, or set `extract_sources = True`"
            if command := _opening_command(name):
                advice = f"Use `PackedBinary`, and give the source `'extract_cmd': '{command}'`"
            yield Finding(written, f"{message}. {advice}", severity=Severity.WARNING)


def _opening_command(name: str) -> str | None:
    """For the package of a Linux distribution, which is of no use as it is."""
    command: str | None = _FACTS["extract_cmd_by_ending"].get(name.rpartition(".")[2])
    return command


def _advice_for_file(easyconfig: Easyconfig, name: str) -> str:
    if command := _opening_command(name):
        return f"Give it an `extract_cmd`, such as `'{command}'`"
    other = "PythonPackage" if name.endswith(".whl") else "Binary"
    is_alone = len(easyconfig.sources) == 1 and not re.search(_SOURCE_CODE, name)
    start = f"Use `{other}` to install it as it is, or give" if is_alone else "Give"
    return f"{start} it an `extract_cmd`, such as `'cp %s .'`"


def _stays_packed(easyconfig: Easyconfig, name: str) -> bool:
    """An archive that nothing unpacks, and that the sanity check does not expect as it is."""
    if not (re.search(_ARCHIVE, name) or _opening_command(name)) or any(map(easyconfig.get, _MAY_UNPACK)):
        return False
    checked = (one.text for one in easyconfig.strings if one.setting.name == "sanity_check_paths")
    return name not in map(easyconfig.fill, checked)
