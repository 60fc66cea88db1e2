"""The strings in which EasyBuild fills in templates."""

from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, String


def is_template(easyconfig: Easyconfig, name: str) -> bool:
    return name in easyconfig.knowledge.templates or name in easyconfig.knowledge.template_aliases


def parameter_strings(easyconfig: Easyconfig) -> Iterator[String]:
    """Without the record of an earlier build, and without helpers that lack their prefix."""
    known, easyblock = easyconfig.knowledge.parameters, easyconfig.easyblock
    for string in easyconfig.strings:
        name = string.setting.name
        is_parameter = name in known or (easyblock is not None and name in easyblock.options)
        if name != "buildstats" and (is_parameter or string.setting.section is not easyconfig):
            yield string
