"""The command that an easyblock runs in a step, around which `preconfigopts`, `configopts` and their kin are put."""

from __future__ import annotations

from ecreview.knowledge.facts import Easyblock
from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.defaults import effective_value
from ecreview.model.easyconfig.sections import Section, Setting

_TABLE = table("step_commands")
_STEP_OF = {name: step for step, names in _TABLE["parameters_by_step"].items() for name in names}


def step_command(setting: Setting) -> str | None:
    """None if it cannot be told. For defaults, it is what all the members that take them have in common."""
    step, section = _STEP_OF.get(setting.name), setting.section
    if step is None:
        return None
    users = (one for one in section.members if one is section or setting.name not in one.settings)
    texts = {_command(one, step, setting.name) for one in users}
    return texts.pop() if len(texts) == 1 else None


def _command(section: Section, step: str, parameter: str) -> str | None:
    easyblock = section.easyblock
    if easyblock is None:
        return None
    known = _TABLE["commands_by_easyblock"].get(easyblock.name, {})
    if step not in known and not (step == "configure" and _configures_like_its_parent(section, easyblock)):
        return None
    if step == "configure" and easyblock.name == "MakeCp" and not section.plain("with_configure"):
        return None
    if step == "install" and "use_pip" in easyblock.options and section.plain("use_pip") is False:
        return None
    name = f"{step}_cmd"
    is_chosen = name in easyblock.options and easyblock.name not in _TABLE["ignore_their_cmd_parameters"]
    text = (effective_value(section, name) if is_chosen else None) or known.get(step)
    if step == "test" and parameter != "runtest":
        runtest = section.plain("runtest")
        if runtest is True and easyblock.is_a("CMakeMake") and not effective_value(section, name):
            return "ctest"
        if isinstance(runtest, str) and isinstance(text, str):
            return f"{text} {runtest}"
    return text if isinstance(text, str) else None


def _configures_like_its_parent(section: Section, easyblock: Easyblock) -> bool:
    """Some easyblocks for one program do so only for its newer versions, which then depend on the tool."""
    parents = _TABLE["tool_by_parent_easyblock"]
    return any(easyblock.is_a(parent) and section.easyconfig.dependency(tool) for parent, tool in parents.items())
