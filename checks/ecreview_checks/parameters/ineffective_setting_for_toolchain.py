"""The part of ineffective-setting about what the toolchain does with `toolchainopts` and `unwanted_env_vars`."""

from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, root_variable

from .ineffective_setting import ineffective_setting


@ineffective_setting.also(Severity.WARNING, site=True, mentions=["toolchainopts", "toolchain_opts"])
def _toolchain_options(easyconfig: Easyconfig) -> Iterator[Finding]:
    toolchain, knowledge = easyconfig.toolchain, easyconfig.knowledge
    facts = toolchain and knowledge.toolchain_workings(toolchain.name)
    if toolchain is None or not facts:
        return
    for setting in easyconfig.find("toolchainopts"):
        if setting.section is not easyconfig and setting.value.entries:
            message = f"The toolchain is set up once, so `{setting.spelling}` only counts at the top level"
            yield Finding(setting.name_span, f"{message}. Move it there, or set the flags in `prebuildopts`")
    entries = easyconfig.entries("toolchainopts")
    chosen = {key.text: key for key, value in entries if key.text and value.is_known and value.plain}
    for group in facts.exclusive_options:
        rivals = [name for name in group if name in chosen]
        for name in rivals[1:]:
            yield Finding(chosen[name], f"`{rivals[0]}` outranks `{name}`, which then gives no flag. Keep one of them")
    for name in (name for name in chosen if name in facts.idle_options):
        workings = [knowledge.workings(one.easyblock) for one in (easyconfig, *easyconfig.components)]
        if not any(one and one.reads_toolchain_option(name) for one in workings):
            flags = facts.idle_options[name]
            advice = f"Put `{flags}` in `extra_cflags`, `extra_cxxflags` or `extra_fflags`" if flags else "Remove it"
            yield Finding(chosen[name], f"`{toolchain.name}` accepts `{name}`, but adds no flag for it. {advice}")


@ineffective_setting.also(Severity.WARNING, site=True, mentions=["unwanted_env"])
def _unwanted_variables(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    for setting in easyconfig.find("unwanted_env_vars"):
        for item in setting.value.items:
            if not (name := item.text):
                continue
            if setting.section is not easyconfig:
                fault = f"`{setting.spelling}` is only read at the top level, so `${name}` stays"
            elif setter := _setter(name, easyconfig, repository):
                fault = f"EasyBuild unsets `${name}` before it loads {setter}, which sets it again"
            else:
                continue
            yield Finding(item, f"{fault}. Put `unset {name} && ` in `preconfigopts` or `prebuildopts`")


def _setter(variable: str, easyconfig: Easyconfig, repository: Repository) -> str | None:
    knowledge, toolchain = easyconfig.knowledge, easyconfig.toolchain
    facts = toolchain and knowledge.toolchain_workings(toolchain.name)
    # Which of the search paths for headers is set depends on the site's configuration.
    if facts and variable in facts.variables and not variable.endswith("INCLUDE_PATH"):
        return f"`{toolchain}`"
    loaded, easyblocks = repository.build_modules(easyconfig), knowledge.module_variables.get(variable, ())
    if variable in ("PATH", "LD_LIBRARY_PATH") and toolchain and not toolchain.is_system:
        return f"`{toolchain}`"
    setters = [one for one in loaded if one.easyblock_name in easyblocks or root_variable(one.name) == variable]
    return min((one.name for one in setters or repository.setters(variable, loaded)), default=None)
