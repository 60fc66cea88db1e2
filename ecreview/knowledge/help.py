"""EasyBuild's own words on its parameters, templates and constants. Each is empty if it has none."""

from __future__ import annotations

from typing import Literal

from ecreview.knowledge.facts import Easyblock, Knowledge


def help_on(knowledge: Knowledge, kind: Literal["template", "constant", "module class", "option"], name: str) -> str:
    """An option is a toolchain's."""
    return str(knowledge._facts["help"].get(f"{kind} {name}", ""))


def help_on_parameter(knowledge: Knowledge, name: str, easyblock: Easyblock | None) -> str:
    owners = [*(easyblock.ancestors if easyblock else ()), "parameter"]
    return str(next(filter(None, (knowledge._facts["help"].get(f"{owner} {name}") for owner in owners)), ""))
