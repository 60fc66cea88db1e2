"""What an installation can hold if its easyblock only copies, as far as the file tells."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from ecreview.api import Command, Easyconfig, Value, commands_of, remembered, table

_ADD_NO_FILES = table("sanity_checks")["add_no_files"]
_OTHER_WAYS = ("exts_list", "components", "postinstallpatches", "buildininstalldir", "with_configure", "module_only")
_NOT_AS_THEY_ARE = ("install_cmd", "install_cmds", "extract_sources", "patches", "start_dir")


class Copy(NamedTuple):
    """A file, or a folder with all that is in it. The name may be a pattern."""

    folder: str
    name: str

    @property
    def path(self) -> str:
        return posixpath.join(self.folder, self.name)


def is_absent(easyconfig: Easyconfig, path: str, *, is_file: bool = False) -> bool:
    """Whether the installation will not have this path."""
    if "%(" in path or path.startswith(("/", "..")) or path.partition("/")[0] in ("", "easybuild"):
        return False
    if (top := top_folder(easyconfig)) and path.partition("/")[0] == top:
        return True
    copies = copies_of(easyconfig)
    return bool(copies) and not any(_can_give(one, path, is_file) for one in copies)


def _can_give(copy: Copy, path: str, is_file: bool) -> bool:
    # EasyBuild links each of `lib` and `lib64` to the other.
    wanted, made = (re.sub(r"^lib64(?=/|$)", "lib", one).split("/") for one in (path, copy.path))
    return all(map(fnmatchcase, wanted, made)) and not (is_file and len(wanted) < len(made))


@remembered
def top_folder(easyconfig: Easyconfig) -> str | None:
    """The folder that a `Tarball`'s archive has by custom, and of which only the content is installed."""
    if easyconfig.easyblock_name != "Tarball" or len(easyconfig.sources) != 1 or not _is_plain(easyconfig):
        return None
    source = easyconfig.sources[0]
    if source.value.get("extract_cmd") or any(map(easyconfig.get, ("start_dir", "unpack_options", "install_type"))):
        return None
    name = source.filename or ""
    stem = min((name.removesuffix(ending) for ending in easyconfig.knowledge.archive_endings), key=len)
    # Without the version, it may as well be a folder within the top one.
    if stem == name or not stem.endswith(f"-{easyconfig.version}"):
        return None
    may_make_it = any(stem in word or "builddir" in word for one in _build_commands(easyconfig) for word in one.words)
    return None if may_make_it else stem


@remembered
def copies_of(easyconfig: Easyconfig) -> Sequence[Copy]:
    """All that gets installed. Empty if that is not known."""
    name, listed = easyconfig.easyblock_name, easyconfig.get("files_to_copy")
    found: list[Copy | None] = []
    if name in ("Binary", "JAR") and not any(map(easyconfig.plain, _NOT_AS_THEY_ARE)):
        found = [Copy("", one.filename) if one.filename else None for one in easyconfig.sources]
    elif name in ("MakeCp", "CmdCp", "CMakeMakeCp") and listed and listed.is_known and listed.type is list:
        found = [copy for item in listed.items for copy in _listed(easyconfig, item)]
    copies = [one for one in found if one and not re.search(r"%\(|[${]|^/|\.\.", one.path)]
    return copies if found and len(copies) == len(found) and _only_copies(easyconfig) else []


def _listed(easyconfig: Easyconfig, item: Value) -> Iterator[Copy | None]:
    """None stands for what is malformed."""
    if item.type is str:
        specs, folder = [item], ""
    elif item.type is tuple and [one.type for one in item.items] == [list, str]:
        specs, folder = list(item.items[0].items), easyconfig.resolved(item.items[1]) or ""
    else:
        yield None
        return
    folder = posixpath.normpath(folder.replace("%(installdir)s", "."))
    for spec in specs:
        # The second of a pair is the new name.
        text = easyconfig.resolved(spec.items[1] if len(spec.items) == 2 else spec)
        name = text if spec.items else text and posixpath.basename(text)
        if name is None or " " in name:
            yield None
        else:
            yield Copy("" if folder == "." else folder, "*" if name in ("", ".") else posixpath.normpath(name))


def _is_plain(easyconfig: Easyconfig) -> bool:
    if not easyconfig.is_complete or any(map(easyconfig.plain, _OTHER_WAYS)) or easyconfig.skips("install"):
        return False
    return all(one.value.is_known for one in easyconfig.settings.values())


def _only_copies(easyconfig: Easyconfig) -> bool:
    if not _is_plain(easyconfig) or "install" in str(easyconfig.plain("build_cmd_targets")):
        return False
    return not any(map(_may_add_files, _build_commands(easyconfig)))


def _build_commands(easyconfig: Easyconfig) -> list[Command]:
    return [one for one in commands_of(easyconfig) if one.parameter != "sanity_check_commands"]


def _may_add_files(command: Command) -> bool:
    if command.parameter == "postinstallcmds":
        return not command.calls or any(one.program not in _ADD_NO_FILES or one.redirections for one in command.calls)
    return re.search("(?i)install|prefix", command.text) is not None
