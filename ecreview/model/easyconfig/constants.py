"""Which of EasyBuild's constants a file name or URL spells out."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.sections import Easyconfig, Setting
from ecreview.model.easyconfig.template_scope import has_own_templates
from ecreview.storage.memory import remembered


class Constant(NamedTuple):
    """One of EasyBuild's constants that can stand for a file name or URL."""

    name: str
    """Such as `SOURCE_TAR_GZ`."""
    is_exact: bool
    """Whether it expands to the very same text. Otherwise it is another address of the same folder."""
    github_account: str | None = None
    """What `github_account` must be set to for it."""


@remembered
def _ending_in(easyconfig: Easyconfig, ending: str) -> Sequence[tuple[str, str]]:
    """The file names with these last letters, or for `/` the URLs."""
    constants = easyconfig.knowledge.constants.items()
    if ending == "/":
        return [(name, one) for name, one in constants if type(one) is str and "://" in one]
    alike = [(name, one) for name, one in constants if type(one) is str and one[-3:] == ending]
    return [(name, one) for name, one in alike if "%(" in one and "://" not in one]


@remembered
def _speaks_of_account(easyconfig: Easyconfig) -> bool:
    return "github_account" in easyconfig.source.text or "GITHUB_" in easyconfig.source.text


def constant_for(setting: Setting, value: Value, but: Collection[str] = ()) -> Constant | None:
    """The constant that means the same as a file name or URL in this setting, if there is one that is not in `but`."""
    text, section = value.text, setting.section
    if not text:
        return None
    candidates = _ending_in(section.easyconfig, "/" if "://" in text else text[-3:])
    if but:
        candidates = [one for one in candidates if one[0] not in but]
    for name, constant in candidates:
        if constant == text:
            return Constant(name, True)
    filled = section.fill(text) if candidates else ""
    candidates = [one for one in candidates if filled.startswith(one[1].partition("%")[0])]
    if not candidates or not has_own_templates(setting):
        return None
    # Where the name is in lower case anyway, two constants fit: follow the author's choice.
    candidates = sorted(candidates, key=lambda one: ("namelower" in one[1]) != ("namelower" in text))
    easyconfig = section.easyconfig
    if section is not easyconfig:  # the account is the bundle's there
        candidates = [one for one in candidates if "_account)s" not in one[1]]
    folder = re.sub(r"/refs/tags$(?<=/archive/refs/tags)", "", filled.rstrip("/"))
    for name, constant in candidates:
        expansion = section.fill(constant)
        if expansion == filled:
            return Constant(name, True)
        if "%(" in constant and expansion.rstrip("/") == folder:
            return Constant(name, False)
    account = re.match(r"https://github\.com/([\w-]+)/", folder) if candidates else None
    if account is None or _speaks_of_account(easyconfig):
        return None
    for name, constant in candidates:
        if section.fill(constant.replace("%(github_account)s", account[1])) == folder:
            return Constant(name, False, account[1])
    return None
