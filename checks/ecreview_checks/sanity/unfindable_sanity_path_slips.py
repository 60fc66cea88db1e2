"""unfindable-sanity-path, for a path that is at odds with the rest of the file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ecreview.api import Easyconfig, Finding, InstalledPath, Section, Severity, checked_paths

from ._programs import calls_by_name, checked_programs, folder_of, name_of
from .unfindable_sanity_path import LIBRARY, rewriting, unfindable_sanity_path

_SHORTEST_SLIP = 5


@unfindable_sanity_path.also(Severity.WARNING, site=True, notable=True, mentions=["sanity_check_paths"])
def _wrong_folder(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("sanity_check_paths"):
        entries = checked_paths(setting.section)
        needed = [one for one in entries if one.path.startswith("lib") and not one.is_alternative]
        found = [_other_python(setting.section, one) or _without_folder(one, entries) for one in needed]
        yield from {finding.span: finding for finding in reversed(found) if finding}.values()


def _other_python(section: Section, entry: InstalledPath) -> Finding | None:
    wanted = section.templates.get("pyshortver")
    match = re.match(r"lib(?:64)?/(python(\d\.[\d.]+))(?:/|$)", entry.path) if wanted else None
    if match is None or match[2] == wanted:
        return None
    message = f"`{entry.path}` is not where Python {wanted} installs. Write `python%(pyshortver)s`"
    written = "python%(pyver)s" if "python%(pyver)s" in (entry.value.text or "") else match[1]
    return Finding(entry.value, message, fix=rewriting(entry, written, "python%(pyshortver)s"))


def _without_folder(entry: InstalledPath, entries: Sequence[InstalledPath]) -> Finding | None:
    if entry.key != "files" or "/" in entry.path or not re.fullmatch(LIBRARY, entry.path):
        return None
    folders = {folder_of(one) for one in entries if re.fullmatch(LIBRARY, name_of(one))} & {"lib", "lib64"}
    if not folders:
        return None
    folder = min(folders)
    message = f"`{entry.path}` is looked for at the top, but other libraries in `{folder}`. Write `{folder}/` before it"
    return Finding(entry.value, message, fix=rewriting(entry, "lib", f"{folder}/lib"), severity=Severity.HINT)


@unfindable_sanity_path.also(Severity.HINT, notable=True, mentions=["sanity_check_commands"])
def _misspelt_program(easyconfig: Easyconfig) -> Iterator[Finding]:
    checked = {name_of(one): one for one in checked_programs(easyconfig) if folder_of(one) == "bin"}
    run = {call.program or "" for call in calls_by_name(easyconfig)} if checked else set()
    for program in sorted(run - set(checked)):
        for name in sorted(set(checked) - run):
            # Short names are often alike, unless all that is checked is not the program that the file is about.
            shortest = 2 if len(checked) == 1 and program == (easyconfig.name or "").lower() else _SHORTEST_SLIP
            if _differ_by_a_slip(program, name, shortest) and not checked[name].is_alternative:
                message = (
                    f"`bin/{name}` is looked for, but a command runs `{program}`. If one is a slip, make them agree"
                )
                yield Finding(checked[name].value, message)


def _differ_by_a_slip(one: str, other: str, shortest: int) -> bool:
    """Case, one letter, or two that are swapped. Digits, and what is only added at an end, tell real programs apart."""
    if one.lower().replace("_", "-") == other.lower().replace("_", "-"):
        return True
    short, long = sorted((one, other), key=len)
    if len(short) < shortest or re.sub(r"\d", "", one) == re.sub(r"\d", "", other) or short in long:
        return False
    at = next(index for index, pair in enumerate(zip(short, long)) if pair[0] != pair[1])
    if len(short) < len(long):
        return short[at:] == long[at + 1 :]
    return (at > 0 or shortest < _SHORTEST_SLIP) and (
        short[at + 1 :] == long[at + 1 :] or short[at:] == long[at : at + 2][::-1] + long[at + 2 :]
    )
