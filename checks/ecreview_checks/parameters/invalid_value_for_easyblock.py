"""The part of invalid-value about the values that an easyblock or a toolchain accepts for its own options."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Severity, Value, nearest, placed_text, table

from ._wording import unknown_value
from .invalid_value import invalid_value

_BUILD_TYPES = table("parameter_types")["build_types"]
# Flags such as `mavx2` and `xHost` may leave out their dash.
_PROCESSOR = r"-?native|(?!m|a?x(?!86)|tp|[Tt]rue|[Ff]alse)[a-z][\w.-]*"


@invalid_value.also(Severity.ERROR, site=True, when_touched=True)
def _choices(easyconfig: Easyconfig) -> Iterator[Finding]:
    knowledge = easyconfig.knowledge
    own = set(easyconfig.all_settings).difference(knowledge.parameters).difference(knowledge.extension_keys)
    for setting in easyconfig.find(*sorted(own)):
        name, value = setting.name, setting.value
        if not value.text or "%(" in value.text:
            continue
        users = {
            one.name: one for section in setting.section.members if (one := section.easyblock) and name in one.options
        }
        for easyblock in users.values():
            workings = knowledge.workings(easyblock)
            choices = [*workings.choices(name)] if workings else []
            if name == "build_type" and easyblock.is_a("MesonNinja"):
                choices = _BUILD_TYPES["MesonNinja"]
            elif name == "build_type" and easyblock.is_a("CMakeMake"):
                # CMake disregards case, and a project may have types of its own.
                usual = _BUILD_TYPES["CMakeMake"]
                choices = usual if nearest(value.text, usual, 0.85) and not nearest(value.text, usual, 1) else []
            if choices and value.text not in (*choices, easyblock.options[name]):
                finding = unknown_value(value, f"a value that `{easyblock.name}` accepts for `{name}`", choices)
                finding.yields_to = "redundant-default"  # which has `'Release'` removed
                yield finding
                break


@invalid_value.also(Severity.ERROR, site=True, when_touched=True, mentions=["toolchainopts", "toolchain_opts"])
def _toolchain_options(easyconfig: Easyconfig) -> Iterator[Finding]:
    if easyconfig.toolchain is None or easyconfig.toolchain.is_system:
        return
    for key, value in easyconfig.entries("toolchainopts"):
        name, text = key.text or "", value.text
        choices = easyconfig.knowledge.toolchain_option_choices.get(name)
        if text and choices and text not in choices:
            yield unknown_value(value, f"a value of `{name}`", choices)
        elif text and name == "cstd" and (match := re.match(r"-*std=", text)):
            standard = text[match.end() :]
            fix = Fix.unsafe(f"Write `{standard}`", value.replace_with_string(standard))
            yield Finding(value, f"EasyBuild puts `-std=` in front of `cstd`. Write `'{standard}'`", fix=fix)
        elif text and name == "optarch" and re.fullmatch(_PROCESSOR, text):
            fault = f"`optarch` takes a whole flag, so the compiler gets `-{text.lstrip('-')}`"
            advice = "Leave it out: that is the default" if "native" in text else f"Write `'-march={text}'`"
            yield Finding(value, f"{fault}. {advice}")
        elif text and re.fullmatch(r"extra_\w+flags", name) and text[0] not in "-%":
            yield Finding(value, f"EasyBuild refuses `{name}` unless it starts with a dash, and {value.brief} does not")
        elif (
            value.type in (bool, list, tuple)
            and value.plain
            and (name == "cstd" or re.fullmatch(r"extra_\w+flags", name))
        ):
            example = "c++17" if name == "cstd" else "-fcommon"
            yield Finding(value, f"`{name}` takes one string, such as `'{example}'`")


@invalid_value.also(Severity.ERROR, site=True, when_touched=True, mentions=["cmds_map"])
def _command_map(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("cmds_map"):
        for pattern, command in (pair.items for pair in setting.value.items if len(pair.items) == 2):
            if (pattern.text or "").startswith("*"):
                fix = Fix.unsafe("Write `.*`", pattern.replace_with_string(f".{pattern.text}"))
                yield Finding(pattern, f"{pattern.brief} must be a regular expression. Start it with `.*`", fix=fix)
            yield from _percent_signs(command)


def _percent_signs(command: Value) -> Iterator[Finding]:
    """The command is formatted twice: with the templates, and then with `source` and `target`."""
    for match in re.finditer(r"(%+)(\(\w+\)s)?", command.text or ""):
        signs, field = match.groups()
        if field in ("(source)s", "(target)s") and len(signs) == 1:
            fault = f"EasyBuild stops at `%{field}`, which only `CmdCp` can fill in. Write `%%{field}`"
        elif field is None and len(signs) % 2:
            fault = "`CmdCp` formats this command with `%`, and fails at a single one. Write `%%`"
        else:
            continue
        placed = placed_text(command)
        fix = Fix.unsafe("Double the `%`", placed.replace(match.start(), match.start() + 1, "%%"))
        yield Finding(placed.locate(*match.span()), fault, fix=fix)
