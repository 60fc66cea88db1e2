"""Changes to an easyconfig's dependencies. Each gives no edits where it cannot keep the file intact."""

from __future__ import annotations

from ecreview.model.easyconfig.dependency import Dependency, Requirement
from ecreview.model.easyconfig.sections import Easyconfig, Setting
from ecreview.syntax.span import Edit


def dependency_code(easyconfig: Easyconfig, requirement: Requirement) -> str:
    """The tuple that lists it, in the file's quotes: `('CUDA', '12.6.0', '', SYSTEM)`."""
    quote, pin = easyconfig.source.quote, requirement.toolchain
    fields = [quote(requirement.name), quote(requirement.version)]
    if requirement.versionsuffix or pin:
        fields.append(quote(requirement.versionsuffix))
    if pin:
        fields.append("SYSTEM" if pin.is_system else f"({quote(pin.name)}, {quote(pin.version)})")
    return f"({', '.join(fields)})"


def switch_version(easyconfig: Easyconfig, dependency: Dependency, version: str, versionsuffix: str) -> list[Edit]:
    """Ask for another version or suffix. No edits unless both can be written, for this dependency alone."""
    quote, steps = easyconfig.source.quote, []
    if sum(one.value.origin.node is dependency.value.origin.node for one in easyconfig.all_dependencies) > 1:
        return []  # a loop or a helper makes several of them
    if version != dependency.version:
        steps.append(dependency.version_value.replace(quote(version)) if dependency.version_value else [])
    if versionsuffix != dependency.versionsuffix:
        code = "versionsuffix" if _is_own_suffix(easyconfig, dependency, versionsuffix) else quote(versionsuffix)
        is_tuple = dependency.parameter != "multi_deps"
        steps.append(dependency.set_versionsuffix(code if versionsuffix else None) if is_tuple else [])
    return [edit for step in steps for edit in step] if all(steps) else []


def _is_own_suffix(easyconfig: Easyconfig, dependency: Dependency, versionsuffix: str) -> bool:
    setting = easyconfig.settings.get("versionsuffix")
    is_above = setting is not None and setting.spelling == "versionsuffix" and setting.span.end < dependency.span.start
    return is_above and easyconfig.fill(versionsuffix) == easyconfig.versionsuffix


def remove_dependency(easyconfig: Easyconfig, dependency: Dependency) -> list[Edit]:
    """The last one takes the parameter with it. None goes that has a comment. May build the CST."""
    setting = easyconfig.settings[dependency.parameter]
    if easyconfig.source.comments_about(dependency.span) or _is_shared(easyconfig, setting):
        return []
    if not setting.span.contains(dependency.span) or dependency.iteration is not None:
        return []
    if len(setting.value.items) == 1 and not easyconfig.source.comments_about(setting.span):
        return setting.remove()
    return dependency.value.remove()


def add_dependency(easyconfig: Easyconfig, requirement: Requirement, index: int | None = None) -> list[Edit]:
    """Into the list that `requirement.parameter` names, before the item at `index` or at the end. May build the CST."""
    parameter, code = requirement.parameter, dependency_code(easyconfig, requirement)
    setting = easyconfig.settings.get(parameter)
    if setting is None:
        return easyconfig.add_setting(parameter, f"[\n    {code},\n]")
    is_iterated = any(one.parameter == parameter and one.iteration is not None for one in easyconfig.all_dependencies)
    if is_iterated or not setting.value.is_literal or _is_shared(easyconfig, setting):
        return []
    return setting.value.insert(code, index)


def _is_shared(easyconfig: Easyconfig, setting: Setting) -> bool:
    """Whether a change to the list would reach another name too."""
    is_chained = any(len(getattr(one.statement, "targets", ())) > 1 for one in setting.assignments)
    return is_chained or easyconfig.is_read(setting.spelling)
