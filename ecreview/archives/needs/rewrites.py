"""Which of a package's requirements the easyconfig's own commands may change, as `sed -i` on pyproject.toml does."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from ecreview.archives.needs.need import Need
from ecreview.knowledge.tables import table
from ecreview.model.commands import Command, commands_of
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.storage.memory import remembered
from ecreview.syntax.shell import Call

_HARMLESS = table("package_needs")["programs_that_touch_only_their_arguments"]
_METADATA = re.compile(
    r"pyproject|setup\.|require|PKG-INFO|METADATA|DESCRIPTION|-info|\.(txt|toml|in|cfg|ya?ml)\b|\*|\$\(|`"
)
_INSTALLED = re.compile(r"METADATA|DESCRIPTION|-info|pip3? install")
_STRUCTURE = re.compile(r"depend|requi|dynamic|build|backend|import|linking|project|setup")
_SED_COMMAND = re.compile(r"s(\W)((?:\\.|(?!\1)[^\\])*)\1(?:\\.|(?!\1)[^\\])*\1[gI\d]*|/((?:\\.|[^/\\])*)/ ?d")
_ANY = ""


def is_left_alone(section: Section, need: Need) -> bool:
    owners = (section, section.defaults, section.easyconfig)
    words = [word for owner in owners if owner for word in _words_by_section(section.easyconfig).get(owner, ())]
    return not any(word in _plain(str(need)) or word in _plain(need.language) for word in words)


def _plain(text: str) -> str:
    return text.lower().replace("_", "-")


@remembered
def _words_by_section(easyconfig: Easyconfig) -> Mapping[Section, Sequence[str]]:
    """A line that is changed has one of these."""
    found: dict[Section, list[str]] = {}
    for command in commands_of(easyconfig):
        if command.setting is not None:
            found.setdefault(command.setting.section, []).extend(_words_of(command))
    for setting in easyconfig.find("preconfigopts", "prebuildopts", "preinstallopts", "postinstallcmds"):
        found.setdefault(setting.section, []).extend([] if setting.value.is_known else [_ANY])
    return found


def _words_of(command: Command) -> Iterator[str]:
    if command.parameter == "sanity_check_commands" or "test" in command.parameter:
        return
    if command.parameter == "postinstallcmds" and not _INSTALLED.search(command.text):
        return
    if not command.is_valid:
        yield _ANY
    for call in command.calls:
        targets = [one.target for one in call.redirections]
        if call.program == "sed" and not targets and not call.launchers:
            yield from _words_of_sed(call)
            continue
        is_unknown = call.program and call.program not in _HARMLESS and not call.is_nested
        is_aimed = call.program not in (None, "export") and any(map(_METADATA.search, (*call.arguments, *targets)))
        if is_unknown or is_aimed:
            yield _ANY


def _words_of_sed(call: Call) -> Iterator[str]:
    arguments = [one.unquoted for one in call.arguments]
    scripts = [now for was, now in zip(arguments, arguments[1:]) if re.fullmatch("-[a-zE]*e", was) and was != "-ie"]
    others = [one for one in arguments if not one.startswith("-") and one not in scripts]
    scripts, files = (scripts, others) if scripts else (others[:1], others[1:])
    if files and not any(map(_METADATA.search, files)):
        return
    for script in scripts or [_ANY]:
        patterns = [found[2] or found[3] or "" for found in _SED_COMMAND.finditer(script)]
        if not patterns or _SED_COMMAND.sub("", script).strip("; \n"):
            yield _ANY
        for branch in (branch for pattern in patterns for branch in pattern.split("|")):
            words = re.findall(r"[a-z][a-z\d]+", re.sub(r"\\\w|\[[^]]*\]+|.[?*]", " ", branch.lower()))
            yield from words if words and not _STRUCTURE.search(branch.lower()) else [_ANY]
