"""Which of the checked paths are programs, and what the sanity check runs."""

import re
from collections.abc import Iterator

from ecreview.api import Call, Command, Easyconfig, InstalledPath, Word, checked_paths, commands_of, remembered, table

_TABLE = table("sanity_checks")
_DATA_ENDINGS, _DOCUMENT_STARTS = tuple(_TABLE["data_endings"]), tuple(_TABLE["document_starts"])
_SUITES = tuple(f"{one} " for one in _TABLE["test_suites"])


@remembered
def checked_programs(easyconfig: Easyconfig) -> list[InstalledPath]:
    return [one for one in checked_paths(easyconfig) if one.key == "files" and _is_program(one.path)]


def _is_program(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    if folder.endswith("bin"):
        return not name.endswith(_DATA_ENDINGS)
    # Other folders hold all sorts of files.
    match = re.fullmatch(r"[\w+-]+(\.\w+)?", name)
    is_runnable = match is not None and match[1] in (None, *_TABLE["script_endings"])
    return is_runnable and not name.startswith(_DOCUMENT_STARTS)


def folder_of(entry: InstalledPath) -> str:
    return entry.path.rpartition("/")[0]


def name_of(entry: InstalledPath) -> str:
    return entry.path.rpartition("/")[2]


@remembered
def sanity_commands(easyconfig: Easyconfig) -> list[Command]:
    """Of all sections, in order."""
    return [one for one in commands_of(easyconfig) if one.parameter == "sanity_check_commands"]


def calls_by_name(easyconfig: Easyconfig) -> Iterator[Call]:
    """Those whose program is looked up on `PATH`, as the module leaves it."""
    for command in sanity_commands(easyconfig):
        if command.role == "whole" and not re.search(r"PATH=|(^|[\s;])(source|\.|cd) ", command.text):
            yield from (call for call in command.calls if call.program and "/" not in call.words[0])


def jars_of(call: Call) -> list[Word]:
    return [word for option, word in zip(call.words, call.words[1:]) if option == "-jar"]


def runs_test_suite(call: Call) -> bool:
    text = " ".join([call.program or "", *call.arguments, ""])
    if not text.startswith(_SUITES):
        return False
    suite = next(filter(text.startswith, _SUITES))
    # These ask for something else, or choose some of the tests.
    return not re.search(r" (-h|--help|-V|--version|-k) | \S+\.py[ :]", text[len(suite) - 1 :])
