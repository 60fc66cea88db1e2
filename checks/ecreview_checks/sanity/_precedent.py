"""What the software's other easyconfigs say about a sanity check."""

from __future__ import annotations

import re

from ecreview.api import Command, Easyconfig, Repository, Setting

from ._programs import calls_by_name, checked_programs, name_of, runs_test_suite, sanity_commands

_NAME = "sanity_check_commands"


def commands_to_copy(easyconfig: Easyconfig, repository: Repository) -> Setting | None:
    """The nearest sibling's commands: if they run a program that is checked here, or if all siblings have some."""
    programs = {name_of(one) for one in checked_programs(easyconfig)}
    having = []
    for entry in repository.siblings(easyconfig):
        if f"\n{_NAME}".encode() in (repository.read(entry.path) or b""):
            having.append(entry)
        elif not programs:
            return None
    other = repository.load(having[0]) if having else None
    setting = other.settings.get(_NAME) if other else None
    if other is None or setting is None or not setting.value.items:
        return None
    if programs:
        return setting if any(call.program in programs for call in calls_by_name(other)) else None
    return None if all(_adds_nothing(easyconfig, one) for one in sanity_commands(other)) else setting


def _adds_nothing(easyconfig: Easyconfig, command: Command) -> bool:
    """A test suite belongs in the test step, and the easyblocks for Python import their packages anyway."""
    imports = easyconfig.easyblock is not None and easyconfig.easyblock.is_a("PythonPackage", "PythonBundle")
    return all(
        runs_test_suite(call) or (imports and re.fullmatch(r"python (-s )?-c import \w+", " ".join(call.words)))
        for call in command.calls
    )
