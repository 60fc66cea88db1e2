"""The strings of an easyconfig, and which of them a shell will see."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ecreview.model.section import Setting
from ecreview.model.value import Value

_CONTAINERS_OF_SECTIONS = ("exts_list", "exts_default_options", "components", "default_component_specs")
_SHELL_PARAMETER = re.compile(r"(?!toolchain)\w*opts|\w*_?cmds?|\w+_cmd_prefix|cmds_map|runtest|sanity_check_commands")


class String(NamedTuple):
    """A string anywhere in a parameter's value."""

    setting: Setting
    value: Value
    text: str
    """With templates left in."""


@cache
def is_shell_parameter(name: str) -> bool:
    """Whether the parameter holds shell commands, or parts of one."""
    return bool(_SHELL_PARAMETER.fullmatch(name))


def strings_in(settings: Iterable[Setting]) -> list[String]:
    return [
        String(setting, value, text)
        for setting in settings
        if setting.name not in _CONTAINERS_OF_SECTIONS
        for value, text in setting.value.strings()
    ]
