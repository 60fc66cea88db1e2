"""What the software's other easyconfigs say about a sanity check."""

from __future__ import annotations

from ecreview.api import Easyconfig, Repository, Setting

from ._programs import calls_by_name, checked_programs, name_of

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
    # Another major version may have other programs.
    return setting if other.templates.get("version_major") == easyconfig.templates.get("version_major") else None
