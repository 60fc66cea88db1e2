from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyblock, Easyconfig, Finding, Severity, Value, nearest, rule, table

_FACTS = table("easyblocks")
# These put files into the installation too.
_OTHER_WAYS = ("exts_list", "components", "postinstallcmds", "postinstallpatches", "buildininstalldir", "patches")
# Without any of these the file may be meant to give an empty module.
_EXPECT_FILES = ("source_urls", "checksums", "sanity_check_paths", "sanity_check_commands")


@rule(Severity.WARNING, site=True)
def nothing_installed(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The easyblock has nothing to work on, or nothing tells the build where to install.

    That is a file without `sources`, a bundle of packages without any, an empty `files_to_copy`, or `skipsteps` with a
    step that the easyblock cannot do without: `install`, or `configure`, which is where the installation folder is
    handed over. The build then fails, or installs into `/usr/local`.

    A component has nothing to work on without a `start_dir`, since it starts above its unpacked source. One that
    `Tarball` or `Binary` copies deletes all that was installed before it.

    A file whose commands speak of installing or of a prefix is left alone.

    Bad:
        sources = [SOURCE_TAR_GZ]
        skipsteps = ['configure']
    Good:
        sources = [SOURCE_TAR_GZ]
        skipsteps = ['configure']
        installopts = 'PREFIX=%(installdir)s'
    """
    easyblock, written = easyconfig.easyblock, easyconfig.get("easyblock")
    if easyblock is None or written is None or not easyblock.is_generic or not easyconfig.is_complete:
        return
    if any(map(easyconfig.get, (*_OTHER_WAYS, "dummy_package", "module_only"))):
        return
    if easyconfig.items("sources") and not (easyconfig.get("files_to_copy") or easyconfig.get("skipsteps")):
        return
    commands = [one for one in easyconfig.commands if one.setting.name != "sanity_check_commands"]
    if not any(map(easyconfig.plain, ("sources", "data_sources", "crates"))):
        # A command may fetch them, which download-in-build-step reports.
        may_fetch = any(one.setting.name.startswith("pre") or "_cmd" in one.setting.name for one in commands)
        if not may_fetch and _expects_files(easyconfig, easyblock):
            yield from _without_sources(easyconfig, easyblock, written)
    elif not any(re.search("install|prefix", one.text, re.IGNORECASE) for one in commands):
        if (files := easyconfig.get("files_to_copy")) and files.is_empty and easyblock.is_a("MakeCp"):
            advice = "List what the build makes, as in `[(['program'], 'bin')]`"
            yield Finding(files, f"`{easyblock.name}` installs only what is in `files_to_copy`. {advice}")
        for step in easyconfig.items("skipsteps"):
            if message := _without_step(step.text, easyblock):
                yield Finding(step, message)
                return


def _expects_files(easyconfig: Easyconfig, easyblock: Easyblock) -> bool:
    is_package = easyblock.name in (*_FACTS["bundle_by_package"], *_FACTS["bundle_by_package"].values())
    if not any(map(easyconfig.get, _EXPECT_FILES)) and not (is_package and easyconfig.get("dependencies")):
        return False
    # unknown-parameter reports a misspelling.
    strays = easyconfig.settings.keys() - {*(easyconfig.parameter_names or ())}
    return "source_tmpl" not in strays and not any(nearest(name, strays, 0.8) for name in ("sources", "exts_list"))


def _without_sources(easyconfig: Easyconfig, easyblock: Easyblock, written: Value) -> Iterator[Finding]:
    if easyblock.name != "Bundle" and easyblock.name in _FACTS["bundle_by_package"].values():
        message = f"`{easyblock.name}` installs the packages in `exts_list`, and there are none. List them there"
        yield Finding(written, message, yields_to="wrong-easyblock")
    elif (
        easyblock.is_a(*_FACTS["need_sources"])
        and not easyblock.is_a("Conda", "Bundle")
        and not easyconfig.get("skipsteps")
    ):
        example = "the file to download" if easyblock.is_a("Binary") else "`SOURCE_TAR_GZ` or another archive"
        advice = f"List {example} there, or use `Bundle` for a bare module"
        # Where missing-source-location speaks of it too.
        setting = easyconfig.settings.get("sources") or easyconfig.settings.get("source_urls")
        place = setting.name_span if setting else easyconfig
        message = f"`{easyblock.name}` has no `sources` to install. {advice}"
        yield Finding(place, message, yields_to="missing-source-location")


def _without_step(step: str | None, easyblock: Easyblock) -> str | None:
    if step == "install" and not easyblock.is_a("SCons"):  # whose build gets the prefix too
        advice = (
            "Use `MakeCp` with `files_to_copy` if there is no `make install`"
            if easyblock.name == "ConfigureMake"
            else "Keep it"
        )
        return f"Without the `install` step nothing reaches the installation folder. {advice}"
    if step == "configure" and easyblock.name == "ConfigureMake":
        fault = "Without the `configure` step `make install` does not know the installation folder"
        return f"{fault}. Pass it, as in `installopts = 'PREFIX=%(installdir)s'`, or use `MakeCp`"
    if step == "configure" and easyblock.is_a("CMakeMake", "MesonNinja"):
        return f"Without the `configure` step `{easyblock.name}` has nothing to build. Keep it, or use `ConfigureMake`"
    return None
