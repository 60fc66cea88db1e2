from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Command, CommandLine, Easyblock, Edit, Finding, Fix, Setting, Severity, rule
from ecreview_checks.build._signs import PROGRAMS

# What goes before each command, and what after it.
_OPTIONS = {
    "configure_cmd": ("preconfigopts", "configopts"),
    "build_cmd": ("prebuildopts", "buildopts"),
    "test_cmd": ("pretestopts", "testopts"),
    "install_cmd": ("preinstallopts", "installopts"),
}
_OTHER_WORDS = {
    "build_cmd": {"CMakeMake": ("cmake", "--build", "."), "MesonNinja": ("meson", "compile")},
    "install_cmd": {"CMakeMake": ("cmake", "--install", "."), "MesonNinja": ("meson", "install")},
}


@rule(Severity.HINT, notable=True, mentions=["_cmd"])
def overridden_command(setting: Setting) -> Iterator[Finding]:
    """A command does by hand what the easyblock has a parameter for.

    `preconfigopts`, `configopts` and their kin add to a command, and are where readers and hooks look. Replacing the
    command can also cost what the easyblock adds: with its own `configure_cmd`, a CMake build gets no installation
    prefix and no build type, and `./configure` gets no build and host type.

    A command that does nothing, such as `true` or `exit`, is better said with `skipsteps`. That has an unsafe fix.
    `MakeCp` runs `./configure` for `with_configure`, which is plainer than a call in `prebuildopts`.

    A really different command or install target is fine, and so is `test_cmd = 'make check'`.

    Bad:
        configure_cmd = './autogen.sh && ./configure --without-x'
    Good:
        preconfigopts = './autogen.sh && '
        configopts = '--without-x'
    """
    if setting.name not in (*_OPTIONS, "configure_cmd_prefix"):
        return
    easyblock, text = setting.section.easyblock, setting.value.text
    if not text or easyblock is None or not easyblock.is_generic or setting.name not in easyblock.options:
        return
    if setting.name in _OPTIONS and _does_nothing(text):
        yield from _skipped_step(setting)
    elif message := _advice(setting, easyblock, text):
        yield Finding(setting.name_span, message, yields_to="change-to-host")


@overridden_command.also(Severity.HINT, notable=True, mentions=["./configure"])
def _configure_in_build_step(command: Command) -> Iterator[Finding]:
    section = command.setting.section if command.setting and command.parameter == "prebuildopts" else None
    if section is None or section.easyblock is None or section.easyblock.name != "MakeCp":
        return
    # After a `cd`, the build would have to change folder too.
    if not section.get("with_configure") and (first := command.calls[0]).words[:1] == ("./configure",):
        advice = "Set `with_configure = True` and put its options in `configopts`"
        message = f"`MakeCp` can run `./configure` in a step of its own. {advice}"
        yield Finding(first, f"{message}; `configure_without_installdir = True` leaves out `--prefix`")


def _does_nothing(text: str) -> bool:
    first, *rest = text.split() or ["#"]
    return first.startswith("#") or (first in PROGRAMS["do_nothing"] and not set("".join(rest)) & set("&;|>$`"))


def _skipped_step(setting: Setting) -> Iterator[Finding]:
    section, step = setting.section, setting.name.removesuffix("_cmd")
    # Then the step is there to run those. Only the top level has `skipsteps` in full.
    if section is not section.easyconfig or any(
        map(section.get, (*_OPTIONS[setting.name], "runtest" if step == "test" else ""))
    ):
        return
    if step == "install" and section.get("postinstallcmds"):  # the step also makes the folder that these fill
        return
    code = section.easyconfig.source.quote(step)

    def edits() -> list[Edit]:
        if steps := section.get("skipsteps"):
            added = steps.insert(code) if step not in [one.text for one in steps.items] else []
            return added and [*setting.remove(), *added]
        return [*setting.rename("skipsteps"), *setting.value.replace(f"[{code}]")]

    message = f"`{setting.spelling}` does nothing. To leave the step out, list `{code}` in `skipsteps`"
    yield Finding(setting, message, fix=Fix.unsafe("Use `skipsteps`", edits) if setting.is_fixed else None)


def _advice(setting: Setting, easyblock: Easyblock, text: str) -> str | None:
    if setting.name == "configure_cmd_prefix":
        line = CommandLine(text, "preconfigopts")
        if line.open_call and line.open_call.is_easybuilds and (line.operators or line.open_call.assignments):
            return f"`{setting.spelling}` is for the path to the script. Put variables and commands in `preconfigopts`"
        return None
    if setting.name == "test_cmd":
        return _test_advice(easyblock, text)
    if advice := _same_in_other_words(setting, easyblock, text):
        return advice
    default = easyblock.options[setting.name]
    if not isinstance(default, str) or not default.strip() or text.strip() == default:
        return None
    moves = _moves(setting.name, default, text)
    return moves and f"`{setting.spelling}` only wraps the default `{default}`. Remove it, and put {moves}"


def _same_in_other_words(setting: Setting, easyblock: Easyblock, text: str) -> str | None:
    calls, options = CommandLine(text).calls, _OPTIONS[setting.name][1]
    starts = [start for name, start in _OTHER_WORDS.get(setting.name, {}).items() if easyblock.is_a(name)]
    if len(calls) != 1 or not starts or calls[0].words[: len(starts[0])] != starts[0]:
        return None
    return f"`{setting.spelling}` does what the easyblock does anyway. Remove it, and put any options in `{options}`"


def _test_advice(easyblock: Easyblock, text: str) -> str | None:
    if easyblock.name not in ("CMakeMake", "CMakeMakeCp", "ConfigureMake", "MakeCp"):
        return None
    if easyblock.is_a("CMakeMake") and (moves := _moves("test_cmd", "ctest", text)) is not None:
        rest = f", and put {moves}" if moves else ""
        return f"The easyblock runs `ctest` for `runtest = True`. Write that in place of `test_cmd`{rest}"
    if len(text.split()) > 2 and _moves("test_cmd", "make", text):
        return "`test_cmd` only wraps `make`. Name the target in `runtest`, and use `pretestopts` and `testopts`"
    return None


def _moves(parameter: str, default: str, text: str) -> str | None:
    """Where each part of the text belongs. None if it does not run the default command once, at its end."""
    program, line = default.split(), CommandLine(text)
    if program[0] not in text or any(operator not in ("&&", ";") for operator in line.operators):
        return None
    calls = [call for call in line.calls if not call.is_nested]
    matching = [
        call for call in calls if call.words[:1] == tuple(program[:1]) and set(program[1:]) <= set(call.arguments)
    ]
    if len(matching) != 1 or not matching[0].is_top_level or set(matching[0].launchers) - {"sh", "bash", "env"}:
        return None
    call, (before, after) = matching[0], _OPTIONS[parameter]
    if call is not calls[-1] and parameter != "install_cmd":
        return None
    moves = []
    if call is not calls[0] or call.assignments:
        moves.append(f"what precedes it in `{before}`")
    if len(call.words) > len(program) or call.redirections:
        moves.append(f"its arguments in `{after}`")
    if call is not calls[-1]:
        moves.append("what follows it in `postinstallcmds`")
    return " and ".join(moves)
