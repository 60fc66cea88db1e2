from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ecreview.api import Easyblock, Easyconfig, Finding, Fix, Setting, Severity, rule

_STEP_BY_PARAMETER = {
    **dict.fromkeys(("preconfigopts", "configopts", "configure_cmd"), "configure"),
    **dict.fromkeys(("prebuildopts", "buildopts", "build_cmd"), "build"),
    **dict.fromkeys(("pretestopts", "testopts", "test_cmd", "runtest"), "test"),
    **dict.fromkeys(("preinstallopts", "installopts", "install_cmd"), "install"),
}
_COPYING = ("Binary", "JAR", "PackedBinary")


@rule(Severity.WARNING, site=True, mentions=["opts", "_cmd", "runtest"])
def ineffective_setting(easyconfig: Easyconfig) -> Iterator[Finding]:
    """EasyBuild accepts a setting, and then does nothing with it.

    The build goes on without a word, and without what the setting asks for. That is so for:

    - options and commands that a generic easyblock never reads, such as `configopts` under `PythonPackage` or
      `installopts` under `MakeCp`, and those of a step that is skipped;
    - a toolchain option that gives no flag, such as GCC's `lto`, or that another one outranks, as `lowopt` does `opt`;
    - a variable in `unwanted_env_vars` that the toolchain sets again straight afterwards;
    - what an extension or component sets for the module, such as `modextravars` or a footer: there is one module for
      the whole file, which takes only the `modextrapaths` of components. Nor are a component's `postinstallcmds` run,
      or a part's own dependencies loaded;
    - a command in `cmds_map` after one that takes the same sources, since only the first match runs;
    - a step in `skipsteps` that cannot be skipped.

    Only the last has a fix, which is unsafe: the others were meant to do something.

    It is a hint if the sanity check of a part is not run. That of a component needs `sanity_check_components`, and for
    an extension the generic easyblocks only try to load it.

    Bad:
        easyblock = 'PythonPackage'
        configopts = '--config-settings=setup-args=-Dblas=flexiblas'
    Good:
        easyblock = 'PythonPackage'
        installopts = '--config-settings=setup-args=-Dblas=flexiblas'
    """
    for setting in easyconfig.find(*_STEP_BY_PARAMETER):
        section, easyblock = setting.section, setting.section.easyblock
        # Parts inherit from the top level, and their easyblocks may read it.
        is_inherited = section is easyconfig and (easyconfig.get("exts_list") or easyconfig.get("components"))
        if easyblock is None or not easyblock.is_generic or is_inherited or not setting.value.plain:
            continue
        if (message := _why_unread(setting, easyblock)) and setting.name in (section.parameter_names or ()):
            yield Finding(setting.name_span, message)


def _why_unread(setting: Setting, easyblock: Easyblock) -> str | None:
    section, name, step = setting.section, setting.spelling, _STEP_BY_PARAMETER[setting.name]
    if (workings := section.easyconfig.knowledge.workings(easyblock)) is None:
        return None
    is_unconfigured = easyblock.name in ("MakeCp", "CmdCp") and section.plain("with_configure") in (None, False)
    if not workings.uses(setting.name):
        fault = f"`{easyblock.name}` never reads `{name}`"
    elif step == "configure" and is_unconfigured:
        fault = f"`{easyblock.name}` only reads `{name}` if `with_configure` is `True`"
    elif (
        step == "install" and easyblock.name in _COPYING and not any(map(section.get, ("install_cmd", "install_cmds")))
    ):
        fault = f"Without an `install_cmd`, `{easyblock.name}` only copies the files"
        return f"{fault} and never reads `{name}`. Add one, or remove it"
    elif section.kind != "extension" and step != "test" and section.skips(step):
        return f"The `{step}` step is skipped, so `{name}` is never used. Move it to a step that runs, or remove it"
    else:
        return None
    if step == "test":
        has_switch = "enable_tests" in easyblock.options and setting.name == "runtest"
        return f"{fault}. Remove it" + (": the tests run unless `enable_tests` is `False`" if has_switch else "")
    prefix = "pre" if setting.name.startswith("pre") else ""
    others = [prefix + one for one in ("buildopts", "installopts") if workings.uses(prefix + one)]
    if step == "install" or not others:
        others = ["cmds_map" if easyblock.is_a("CmdCp") and step != "install" else "postinstallcmds"]
    # pip builds as it installs.
    other = others[-1] if easyblock.is_a("PythonPackage") else others[0]
    return f"{fault}. Move what is needed to `{other}`, or remove it"


@ineffective_setting.also(Severity.WARNING, site=True, mentions=["skipsteps", "skip_steps"])
def _steps_that_always_run(easyconfig: Easyconfig) -> Iterator[Finding]:
    knowledge, setting = easyconfig.knowledge, easyconfig.settings.get("skipsteps")
    if setting is None or easyconfig.easyblock is None or not easyconfig.easyblock.is_generic:
        return
    for step in setting.value.items:
        if step.text in knowledge.steps and step.text not in knowledge.skippable_steps:
            fix = Fix.unsafe(f"Remove `{step.text}`", partial(setting.remove_member, step))
            message = f"EasyBuild runs the `{step.text}` step whatever `skipsteps` says. Remove it"
            yield Finding(step, message, fix=fix, yields_to="invalid-value")


@ineffective_setting.also(Severity.WARNING, site=True, mentions=["cmds_map"])
def _shadowed_commands(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("cmds_map"):
        pairs = [one for one in setting.value.items if len(one.items) == 2 and one.items[0].text is not None]
        patterns = [one.items[0].text for one in pairs]
        for index, pair in enumerate(pairs):
            if {".*", ".+", "", patterns[index]} & {*patterns[:index]}:
                fault = "`CmdCp` runs only the first command whose pattern matches a source, so never this one"
                yield Finding(pair, f"{fault}. Join the commands with `&&`")
                break
