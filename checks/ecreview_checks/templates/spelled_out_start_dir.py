from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate, islice

from ecreview.api import CommandLine, Easyconfig, Finding, Severity, commands_of, rule

from ._folding import Occurrence, folded

_STEPS = ("preconfigopts", "prebuildopts", "pretestopts", "preinstallopts")
_IN_BUILDDIR = re.compile(r"""%\(builddir\)s/[^\s'";:&|\\]+""")


@rule(Severity.HINT, mentions=["%(builddir)s/", "cd "])
def spelled_out_start_dir(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A command spells out the folder in which the build starts.

    `%(start_dir)s` is the unpacked source, or the folder that `start_dir` names, whatever the next archive calls it.
    And where every step begins with the same `cd`, setting `start_dir` says so once.

    The rule is silent in bundles, where the template changes with each part. The fix is unsafe: the
    name of the unpacked folder is inferred, and the template may end in a slash.

    Bad:
        sources = [SOURCE_TAR_GZ]
        postinstallcmds = ['cp -a %(builddir)s/%(name)s-%(version)s/examples %(installdir)s']
    Good:
        sources = [SOURCE_TAR_GZ]
        postinstallcmds = ['cp -a %(start_dir)s/examples %(installdir)s']
    """
    if "exts_list" in easyconfig.settings or "components" in easyconfig.settings or not easyconfig.sources:
        return
    yield from _repeated_cd(easyconfig)
    if "%(builddir)s/" not in easyconfig.source.text or easyconfig.get("unpack_options") is not None:
        return
    folders, found = _start_folders(easyconfig), []
    for command in commands_of(easyconfig):
        # The template has no value until the sources are unpacked.
        if command.parameter == "extract_cmd" or not any(folder in easyconfig.fill(command.text) for folder in folders):
            continue
        for path in (
            one for word in command.words for one in _IN_BUILDDIR.finditer(command.text, word.start, word.end)
        ):
            prefixes = islice(accumulate(path[0].split("/"), "{}/{}".format), 8)
            written = next((one for one in prefixes if easyconfig.fill(one) in folders), "")
            if edits := command.placed.replace(path.start(), path.start() + len(written), "%(start_dir)s"):
                message = f"`{written}` is the folder in which the build starts. Write `%(start_dir)s`"
                found.append(Occurrence(edits[0].span, message, edits, is_safe=False))
    yield from folded(easyconfig.source, found, "Use `%(start_dir)s`")


def _start_folders(easyconfig: Easyconfig) -> set[str]:
    """What the start folder may be called, going by the archive's name and by custom."""
    archive = re.fullmatch(r"(.+?)\.(tar(\.\w+)?|t[gbx]z2?|zip)", easyconfig.sources[0].filename or "")
    below = easyconfig.text("start_dir") if easyconfig.get("start_dir") else ""
    easyblock = easyconfig.easyblock
    is_left_packed = easyblock is not None and easyblock.name == "Binary" and not easyconfig.get("extract_sources")
    if archive is None or below is None or is_left_packed:
        return set()
    names = {archive[1]}
    if len(easyconfig.sources) == 1 or archive[1].lstrip("v") == easyconfig.version:
        names |= {easyconfig.fill("%(name)s-%(version)s"), easyconfig.fill("%(namelower)s-%(version)s")}
    return {f"%(builddir)s/{name}/{below}".rstrip("/") for name in names}


def _repeated_cd(easyconfig: Easyconfig) -> Iterator[Finding]:
    easyblock = easyconfig.easyblock
    if easyblock is None or easyblock.name not in ("ConfigureMake", "PythonPackage") or easyconfig.get("start_dir"):
        return
    needed = ["preinstallopts"] if easyblock.name == "PythonPackage" else ["prebuildopts", "preinstallopts"]
    if easyblock.name == "ConfigureMake" and "configure" not in [one.text for one in easyconfig.items("skipsteps")]:
        needed.insert(0, "preconfigopts")
    steps = [name for name in _STEPS if name in needed or name in easyconfig.settings]
    texts = {name: easyconfig.text(name) or "" for name in steps}
    if not all("cd " in text for text in texts.values()):
        return
    folders = {_first_folder(CommandLine(text, name)) for name, text in texts.items()}
    if len(folders) == 1 and (folder := folders.pop()):
        yield Finding(
            easyconfig.settings[steps[0]].value,
            f"Every step begins with `cd {folder}`. Write `start_dir = '{folder}'` instead",
        )


def _first_folder(line: CommandLine) -> str | None:
    """The plain, relative folder of a leading `cd`."""
    words = line.calls[0].words if line.calls and list(line.operators[:1]) == ["&&"] else ()
    return words[1] if len(words) == 2 and words[0] == "cd" and re.fullmatch(r"\w[\w./-]*", words[1]) else None
