from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, islice

from ecreview.api import (
    Call,
    Command,
    CommandLine,
    Easyconfig,
    Finding,
    Fix,
    Severity,
    Value,
    commands_of,
    remembered,
    rule,
    table,
)

from ._folding import Occurrence, folded

_TEMPLATE = "%(start_dir)s"
_FOLDERS = table("step_folders")
_MAY_CHANGE_FOLDER = ("cd", "pushd", "popd", "source", ".", "eval")
_STEPS = ("preconfigopts", "prebuildopts", "pretestopts", "preinstallopts")
_IN_BUILDDIR = re.compile(r"""%\(builddir\)s/[^\s'";:&|\\]+""")


@rule(Severity.HINT, mentions=["%(builddir)s/", "cd "])
def spelled_out_start_dir(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A command spells out the folder in which the build starts.

    `%(start_dir)s` is the unpacked source, or the folder that `start_dir` names, whatever the next archive calls it.
    And where every step begins with the same `cd`, setting `start_dir` says so once. A `cd` into the folder in
    which the step begins anyway can go. CMake's and Meson's steps and the sanity check begin elsewhere, and need it.

    The rule is silent in bundles, where the template changes with each part. The fixes are unsafe: the name of the
    unpacked folder is inferred, and the template may end in a slash.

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
    is_spelled_out = "%(builddir)s/" in easyconfig.source.text and easyconfig.get("unpack_options") is None
    folders = _start_folders(easyconfig) if is_spelled_out else set()
    found: list[Occurrence] = []
    for command in commands_of(easyconfig):
        # The template has no value until the sources are unpacked.
        text = easyconfig.fill(command.text) if command.parameter != "extract_cmd" else ""
        if not any(folder in text for folder in (*folders, f"cd {_TEMPLATE}", f'cd "{_TEMPLATE}')):
            continue
        entering = _first_cd(command, {*folders, _TEMPLATE})
        begins_there = _begins_in_start_dir(easyconfig, command) if entering else False
        if entering and begins_there:
            message = f"`{command.text[entering.start : entering.end]}` does nothing: the step begins there. Drop it"
            yield Finding(entering, message, fix=Fix.unsafe("Drop the `cd`", partial(command.remove_call, entering)))
        # With the template, a `cd` that may do nothing would be no better.
        found += _paths(easyconfig, command, folders, None if begins_there is False else entering)
    yield from folded(easyconfig.source, found, "Use `%(start_dir)s`")


def _paths(easyconfig: Easyconfig, command: Command, folders: set[str], but: Call | None) -> Iterator[Occurrence]:
    words = (word for word in command.words if but is None or not but.start <= word.start < but.end)
    for path in (one for word in words for one in _IN_BUILDDIR.finditer(command.text, word.start, word.end)):
        prefixes = islice(accumulate(path[0].split("/"), "{}/{}".format), 8)
        written = next((one for one in prefixes if easyconfig.fill(one) in folders), "")
        if edits := command.placed.replace(path.start(), path.start() + len(written), _TEMPLATE):
            message = f"`{written}` is the folder in which the build starts. Write `{_TEMPLATE}`"
            yield Occurrence(edits[0].span, message, edits, is_safe=False)


def _first_cd(command: Command, folders: set[str]) -> Call | None:
    """The first call that changes folder, if it is a `cd` into one of these and no loop comes back to it."""
    call = next((call for call in command.calls if call.program in _MAY_CHANGE_FOLDER), None)
    if call is None or call.program != "cd" or len(call.arguments) != 1:
        return None
    is_repeated = not call.is_top_level and re.search(r"\b(?:for|while|until) ", command.text[: call.start])
    return call if posixpath.normpath(call.arguments[0]) in folders and not is_repeated else None


def _begins_in_start_dir(easyconfig: Easyconfig, command: Command) -> bool | None:
    """None if it cannot be told."""
    step = next((names for names in _FOLDERS["parameters_by_step"] if command.parameter in names), None)
    if step is None:
        return False if command.parameter == "sanity_check_commands" else None
    earlier = [easyconfig.get(name) for name in step[: step.index(command.parameter)]]
    if not all(value.is_known and not _may_change_folder(easyconfig, value) for value in earlier if value):
        return False
    name = easyconfig.easyblock and easyconfig.easyblock.name
    if name in _FOLDERS["leave_for_a_separate_build_dir"]:
        separate = easyconfig.get("separate_build_dir")
        is_separate = separate is None or bool(separate.plain)
        # The one that copies files goes back for that.
        return None if name == "CMakeMakeCp" and step == ["postinstallcmds"] else not is_separate
    return True if name in _FOLDERS["stay_in_start_dir"] else None


@remembered
def _may_change_folder(_: Easyconfig, value: Value) -> bool:
    lines = (CommandLine(text, "prebuildopts") for _, text in value.strings())
    return any(call.program in _MAY_CHANGE_FOLDER for line in lines for call in line.calls)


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
    if easyblock.name == "ConfigureMake" and not easyconfig.skips("configure"):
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
