from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Edit, Finding, Fix, Section, Setting, Severity, Span, rule
from ecreview_checks.build._flags import Flag, flags_in, once_each

_INSTALLDIR = "%(installdir)s"
_TRUE = ("ON", "TRUE", "YES", "1")
# The flag, the easyblock that controls it, its parameter there, and the value that it has unless that is set.
_PARAMETERS = {
    "-DCMAKE_BUILD_TYPE": ("CMakeMake", "build_type", "Release"),
    "-DCMAKE_INSTALL_LIBDIR": ("CMakeMake", "install_libdir", "lib"),
    "--buildtype": ("MesonNinja", "build_type", None),
    "-Dbuildtype": ("MesonNinja", "build_type", None),
}
# What CMakeMake passes when it has the dependency.
_FOR_DEPENDENCY = {
    "-DBOOST_ROOT=$EBROOTBOOST": "Boost",
    "-DBoost_NO_SYSTEM_PATHS=ON": "Boost",
    "-DCMAKE_CUDA_ARCHITECTURES=%(cuda_cc_cmake)s": "CUDA",
    "-DCMAKE_CUDA_COMPILER=$EBROOTCUDA/bin/nvcc": "CUDA",
    "-DPYTHON_EXECUTABLE=$EBROOTPYTHON/bin/python": "Python",
    "-DPython_EXECUTABLE=$EBROOTPYTHON/bin/python": "Python",
    "-DPython3_EXECUTABLE=$EBROOTPYTHON/bin/python": "Python",
    "-DPython3_EXECUTABLE=$EBROOTPYTHON/bin/python3": "Python",
}


@rule(Severity.ERROR, when_touched=True)
def managed_option(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A flag is passed by hand, although a parameter controls it or the easyblock passes it anyway.

    Upstream's CI rejects CMake's build type and library folder, and Meson's build type, in `configopts`: use
    `build_type` and `install_libdir`, and leave the build type out if it should follow `toolchainopts`. In a component
    or an extension the same is a warning, as is the installation prefix, which the easyblock always passes.

    As hints: what the generic easyblocks pass for a dependency, for `pip` or for parallel builds, and
    position-independent code, which `toolchainopts = {'pic': True}` turns on for all compilers.

    The fix removes the flag and sets the parameter where one is needed. It is unsafe, since the command changes.

    Bad:
        easyblock = 'CMakeMake'

        configopts = '-DCMAKE_BUILD_TYPE=RelWithDebInfo -DWITH_TESTS=OFF'
    Good:
        easyblock = 'CMakeMake'

        build_type = 'RelWithDebInfo'

        configopts = '-DWITH_TESTS=OFF'
    """
    text = easyconfig.source.text
    if "-DCMAKE_" in text or "buildtype" in text or "--prefix" in text:
        yield from once_each(one for setting in easyconfig.find("configopts") for one in _check_configopts(setting))


@managed_option.also(Severity.HINT)
def passed_anyway(easyconfig: Easyconfig) -> Iterator[Finding]:
    settings = easyconfig.find("configopts", "buildopts", "installopts")
    yield from once_each(finding for setting in settings for finding in _check_for_hints(setting))


def _check_configopts(setting: Setting) -> Iterator[Finding]:
    section, rejected = setting.section, _rejected_by_upstream(setting)
    easyblock = section.easyblock
    if easyblock is None:
        return
    unreported = dict(rejected)
    for flag in flags_in(setting):
        if flag.name in _PARAMETERS and easyblock.is_a(_PARAMETERS[flag.name][0]):
            if flag.name in rejected or not _has_own_command(section):
                yield _for_parameter(flag, Severity.ERROR if flag.name in rejected else Severity.WARNING)
                unreported.pop(flag.name, None)
        elif flag.name == _prefix_flag(section) and flag.argument.rstrip("/") == _INSTALLDIR:
            yield _redundant(flag, Severity.WARNING)
    # What is left is inside another word, or under an easyblock that lacks the parameter.
    for name, span in unreported.items():
        owner, parameter, _ = _PARAMETERS[name]
        yield Finding(span, f"Upstream's CI rejects `{name}` in `configopts`. Use `{parameter}`, of {owner}")


def _rejected_by_upstream(setting: Setting) -> dict[str, Span]:
    """By the conditions of upstream's tests, which read only the top level."""
    easyconfig = setting.section.easyconfig
    if setting.section is not easyconfig:
        return {}
    patterns = {"-DCMAKE_BUILD_TYPE": "", "-DCMAKE_INSTALL_LIBDIR": r"(?::PATH)?=\S"}
    if easyconfig.easyblock_name == "MesonNinja" and setting.value.type is str:
        patterns["--buildtype"] = "[ =]"
    return {
        name: value.locate(name)
        for name, ending in patterns.items()
        for value, text in reversed(setting.value.strings())
        if name in text and re.search(name + ending, text)
    }


def _has_own_command(section: Section) -> bool:
    """CMakeMake adds nothing to a configure command other than its own."""
    own, easyblock = section.get("configure_cmd"), section.easyblock
    return own is not None and easyblock is not None and own.plain != easyblock.options.get("configure_cmd")


def _prefix_flag(section: Section) -> str | None:
    easyblock = section.easyblock
    if easyblock is None or not easyblock.is_generic:
        return None
    if easyblock.is_a("CMakeMake"):
        return None if _has_own_command(section) or section.get("install_target_subdir") else "-DCMAKE_INSTALL_PREFIX"
    if section.get("prefix_opt") or section.get("configure_without_installdir"):
        return None
    return "--prefix" if easyblock.name in ("ConfigureMake", "MakeCp", "MesonNinja") else None


def _redundant(flag: Flag, severity: Severity, reason: str = "anyway") -> Finding:
    easyblock = flag.setting.section.easyblock
    message = f"The {easyblock and easyblock.name} easyblock passes `{flag.word.text}` {reason}. Remove it"
    return Finding(flag, message, fix=Fix.unsafe("Remove the flag", flag.remove), severity=severity)


def _for_parameter(flag: Flag, severity: Severity) -> Finding:
    _, parameter, default = _PARAMETERS[flag.name]
    section, wanted = flag.setting.section, flag.argument.removeprefix(f"{_INSTALLDIR}/")
    if wanted == default and section.get(parameter) is None and not _has_own_command(section):
        return _redundant(flag, severity, f"by default, under the control of `{parameter}`")
    if not re.fullmatch(r"[\w./-]+", wanted):
        return Finding(flag, f"Set `{parameter}` in place of `{flag.name}`", severity=severity)
    code = section.easyconfig.source.quote(wanted)
    return Finding(
        flag,
        f"Set `{parameter}` to `{code}` in place of `{flag.word.text}`",
        fix=Fix.unsafe(f"Set `{parameter}`", lambda: _move_to_parameter(flag, parameter, code)),
        severity=severity,
    )


def _move_to_parameter(flag: Flag, parameter: str, code: str) -> list[Edit]:
    setting, section = flag.setting, flag.setting.section
    easyconfig = section.easyconfig
    if section.get(parameter) or _has_own_command(section) or setting.value.items or not flag.is_written_in_setting:
        return []
    if flag.is_whole_setting and not easyconfig.is_read(setting.spelling):
        return [*setting.rename(parameter), *setting.value.replace(code)]
    if section is not easyconfig or not (removal := flag.remove()):
        return []
    addition = easyconfig.add_setting(parameter, code)
    collides = any(old.span.start <= new.span.start < old.span.end for old in removal for new in addition)
    return [] if collides else [*removal, *addition]


def _check_for_hints(setting: Setting) -> Iterator[Finding]:
    section, easyblock = setting.section, setting.section.easyblock
    if easyblock is None or not easyblock.is_generic:
        return
    if setting.name == "configopts" and easyblock.is_a("CMakeMake") and not _has_own_command(section):
        yield from filter(None, map(_cmake_hint, flags_in(setting)))
        return
    passed: tuple[str, ...] = ()
    if setting.name == "configopts" and easyblock.name == "MesonNinja":
        passed = ("-Dlibdir=lib", "--libdir=lib")
    elif setting.name == "buildopts" and easyblock.name in ("ConfigureMake", "MakeCp", "CMakeMake"):
        # A later command or an inner `make` has to be told by itself.
        if not any(re.search(r"[&;|]|make ", text) for _, text in setting.value.strings()):
            passed = ("-j%(parallel)s", "-j %(parallel)s")
    elif setting.name == "installopts" and easyblock.name in ("PythonPackage", "CargoPythonPackage"):
        switches = ("use_pip", "use_pip_for_deps", "pip_no_build_isolation", "pip_ignore_installed")
        if not section.easyconfig.find(*switches):
            passed = ("--no-deps", "--no-build-isolation", "--ignore-installed")
    yield from (_redundant(flag, Severity.HINT) for flag in flags_in(setting) if flag.word.text in passed)


def _cmake_hint(flag: Flag) -> Finding | None:
    easyconfig, is_on = flag.setting.section.easyconfig, flag.argument.upper() in _TRUE
    if flag.name == "-DCMAKE_VERBOSE_MAKEFILE" and is_on:
        return _redundant(flag, Severity.HINT)
    if flag.name == "-DCMAKE_POSITION_INDEPENDENT_CODE" and is_on:
        options = easyconfig.get("toolchainopts")
        if options and (pic := options.get("pic")) and pic.plain is True:
            return _redundant(flag, Severity.HINT, "because of `pic` in `toolchainopts`")
        # One build of several, or one component, may be meant to differ.
        is_for_all = flag.setting.section is easyconfig and all(flag.name in t for _, t in flag.setting.value.strings())
        if is_for_all and easyconfig.toolchain and not easyconfig.toolchain.is_system:
            return Finding(flag, f"Set `'pic': True` in `toolchainopts` in place of `{flag.word.text}`")
        return None
    needed = _FOR_DEPENDENCY.get(f"{flag.name}={re.sub('[{}]', '', flag.argument)}")
    if needed and easyconfig.dependency(needed) and not flag.setting.section.get("allow_system_boost"):
        return _redundant(flag, Severity.HINT, f"anyway, since {needed} is a dependency")
    return None
