"""module-path, for a program that loading the module does not make a command."""

import re
from collections.abc import Iterator

from ecreview.api import (
    Easyconfig,
    Finding,
    Fix,
    InstalledPath,
    Severity,
    checked_paths,
    command_folders,
    module_paths,
    table,
)

from ._copies import is_absent
from ._programs import calls_by_name, checked_programs, folder_of, name_of
from .module_path import module_path

_COPYING = table("module_paths")["copying_easyblocks"]


@module_path.also(Severity.WARNING, site=True, notable=True, mentions=["sanity_check_paths"])
def _unreachable_program(easyconfig: Easyconfig) -> Iterator[Finding]:
    programs = checked_programs(easyconfig)
    if all(folder_of(one) == "bin" for one in programs) or (on_path := command_folders(easyconfig)) is None:
        return
    # Commands may link or copy it to `bin`.
    if any(
        re.search(r"\bbin\b", one.text) for one in easyconfig.commands if one.setting.name != "sanity_check_commands"
    ):
        return
    reachable = {name_of(one) for one in programs if folder_of(one) in on_path}
    unreachable = [one for one in programs if name_of(one) not in reachable and not one.is_alternative]
    unreachable = [one for one in unreachable if not is_absent(easyconfig, one.path, is_file=True)]
    # A folder on `PATH` whose content is not listed may have a link to it.
    has_more = any(one.key == "dirs" and one.path.partition("/")[0] in on_path for one in checked_paths(easyconfig))
    run = {call.program for call in calls_by_name(easyconfig)} if unreachable and not has_more else set()
    if entry := next((one for one in unreachable if name_of(one) in run), None):
        advice, fix = _adding_to_path(easyconfig, entry)
        fault = f"A sanity command runs `{name_of(entry)}`, but the folder of `{entry.path}` is not on `PATH`"
        yield Finding(entry.value, f"{fault}. {advice}", fix=fix)
    elif not reachable and (entry := next((one for one in unreachable if _is_main(easyconfig, one)), None)):
        advice, fix = _adding_to_path(easyconfig, entry)
        fault = f"`{entry.path}` lies outside `bin`, so loading the module does not make it a command"
        yield Finding(entry.value, f"{fault}. {advice}", fix=fix, severity=Severity.HINT)


def _is_main(easyconfig: Easyconfig, entry: InstalledPath) -> bool:
    """Whether it is the program for which an archive is unpacked, and users have no other way to it."""
    variables = {one.key for one in module_paths(easyconfig)}
    if easyconfig.easyblock_name not in _COPYING or easyconfig.get("modaliases") or "PATH" in variables:
        return False
    name = (easyconfig.name or "").lower()
    stem, _, ending = name_of(entry).lower().partition(".")
    if ending in ("py", "pl") and variables & {"PYTHONPATH", "PERL5LIB"}:
        return False
    # A script that is handed to its interpreter need not be executable.
    if any(word.endswith(f"/{entry.path}") for call in calls_by_name(easyconfig) for word in call.arguments[:1]):
        return False
    return stem == name or (name in stem and not ending and not folder_of(entry))


def _adding_to_path(easyconfig: Easyconfig, entry: InstalledPath) -> tuple[str, Fix]:
    """The advice and the fix that make a program a command."""
    quote, present = easyconfig.source.quote, easyconfig.get("modextrapaths")
    folder = (entry.value.text or "").removeprefix("%(installdir)s/").rpartition("/")[0]
    item, title = f"{quote('PATH')}: {quote(folder)}", "Add the folder to `PATH`"
    if present is None:
        fix = Fix.unsafe(title, lambda: easyconfig.add_setting("modextrapaths", f"{{{item}}}"))
        return f"Add `modextrapaths = {{'PATH': '{folder}'}}`", fix
    edits = [] if present.get("PATH") else present.insert(item)
    return f"Add `'{folder}'` to `PATH` in `modextrapaths`", Fix.unsafe(title, edits)
