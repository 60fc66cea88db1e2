from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ecreview.api import Call, Command, Edit, Finding, Fix, Severity, Word, rule
from ecreview_checks.build._signs import PROGRAMS, STANDALONE
from ecreview_checks.build._tools import STEPS, own_arguments, tool_of
from ecreview_checks.build._wording import brief


@rule(Severity.ERROR, site=True)
def faulty_option(command: Command) -> Iterator[Finding]:
    """An option does not reach the build tool as it is meant.

    The build then stops, or goes on without the option. These are errors:

    - A whole command in `configopts`, `buildopts`, `installopts` or, for `make` and `ninja`, `runtest`. They are
      appended to the easyblock's command, so `runtest = 'make check'` runs `make make check`.
    - An option of another build system, such as `--enable-x` for CMake, or `-DX=ON` for `make` or `pip`. A `configure`
      script may be written by hand and take anything, so there it is a warning.
    - An option that the easyblock's command cannot use, such as `--release` for Cargo or `-o` for `go install`.
    - A dash or a space too many or too few, as in `WITH_X=ON`, `-DDWITH_X=ON` or `-DWITH_X = ON`.
    - What comes along from a web page: long dashes, curly quotes, or a placeholder such as `/path/to/zlib`.

    These are warnings:

    - `preconfigopts` or one of its kin runs the easyblock's own command, which then runs again without the options. A
      build in another folder or of another target is fine.
    - `/usr/local/cuda` is named, although CUDA is a dependency.
    - An option is given twice and the first value is lost, as with `--enable-x --disable-x`. The same value twice is a
      hint. It is fine to override shared options for one build of several, or under a condition.

    The fixes drop what is repeated, or write the option as the tool expects it. They are unsafe: the command changes.

    Bad:
        runtest = 'make check'
    Bad:
        configopts = '--enable-shared --with-pic --disable-shared'
    Bad:
        easyblock = 'CMakeMake'

        configopts = '--enable-shared DWITH_TIFF=ON'
    Good:
        easyblock = 'CMakeMake'

        configopts = '-DBUILD_SHARED_LIBS=ON -DWITH_TIFF=ON'
        runtest = 'check'
    """
    arguments = own_arguments(command)
    if not arguments or arguments[0].startswith("-"):
        return
    words = next((arguments[index:] for index, word in enumerate(arguments) if not word.is_assignment), ())
    if not words or words[0].startswith("-") or (own := command.step_call) is None:
        return
    if repeated := _repeated(own, words, command.parameter):
        yield _repetition(command, own, repeated, is_first=words[0] is arguments[0])
    elif _is_program(words) and (tool_of(own) or own.program in ("ctest", "scons")):
        yield Finding(words[0], f"{_result(command, own)}. {_advice(command, words[0])}")


def _result(command: Command, own: Call) -> str:
    runs = brief(" ".join([*own.words, *own_arguments(command)]))
    return f"`{command.parameter}` is appended to the easyblock's command, which gives `{runs}`"


def _repeated(own: Call, words: Sequence[Word], parameter: str) -> Sequence[Word]:
    """The leading words that the easyblock's command has already."""
    names = [word.rpartition("/")[2] for word in own.words]
    if own.program == "pip" and re.fullmatch(r"python3?", words[0]) and list(words[1:3]) == ["-m", "pip"]:
        names = [words[0], "-m", *names]
    first = words[0].rpartition("/")[2]
    if own.program == "meson":
        names = ["setup"] if first == "setup" else ["meson", "setup"]
    elif own.program == "pip":
        names.append(".")
    elif own.program == "ninja" and parameter == "installopts":
        names.append("install")
    if first not in (names[0], f"{names[0]}3", f"g{names[0]}"):
        return words[:1] if own.program == "pip" and first == "install" else ()
    rest = (index for index, word in enumerate(words) if index and names[index : index + 1] != [word])
    return words[: next(rest, len(words))]


def _repetition(command: Command, own: Call, repeated: Sequence[Word], *, is_first: bool) -> Finding:
    start, end = repeated[0].start, repeated[-1].end
    written, rest = command.text[start:end], command.text[end:].lstrip(" ")
    advice = f"Drop `{written}`" if rest or not is_first else f"Remove `{command.parameter}`"
    if not rest and command.parameter == "runtest":
        advice = "Name only the target, such as `check`"

    def edits() -> list[Edit]:
        if not rest and is_first and command.setting and command.setting.value is command.value:
            return command.setting.remove()
        return command.placed.replace(start, len(command.text) - len(rest), "")

    message = f"{_result(command, own)}. {advice}"
    # Without a target, `runtest` would run no tests at all.
    is_fixable = bool(rest) or command.parameter != "runtest"
    return Finding(command.locate(start, end), message, fix=Fix.unsafe(advice, edits) if is_fixable else None)


def _is_program(words: Sequence[Word]) -> bool:
    """`python` alone may well be a target for `make`."""
    first, following = words[0], words[1] if len(words) > 1 else None
    if first in PROGRAMS["never_a_target"] or re.fullmatch(r"\.\.?/(\S+\.(sh|py)|configure|bootstrap)", first):
        return True
    if following is None:
        return False
    return first in STANDALONE or (
        first in PROGRAMS["run_their_argument"] and bool(re.search(r"^-[cmn]|[./]", following))
    )


def _advice(command: Command, program: Word) -> str:
    easyblock = command.setting and command.setting.section.easyblock
    step = STEPS.get(command.parameter, "test")
    before = "pretestopts" if step == "test" else f"pre{command.parameter}"
    if program in STANDALONE or (step == "configure" and re.search("autogen|bootstrap", program)):
        return f"What has to run first belongs in `{before}`"
    if step == "test" and program == "ctest" and easyblock and easyblock.name in ("CMakeMake", "CMakeMakeCp"):
        return "For `ctest`, write `runtest = True` and put its options in `testopts`"
    if step == "configure" and (other := {"cmake": "CMakeMake", "meson": "MesonNinja"}.get(program)):
        return f"Use the {other} easyblock, and keep only the options here"
    is_default = program in (
        ("python", "python3") if easyblock and easyblock.is_a("PythonPackage") else ("cmake", "meson", "make", "ninja")
    )
    if is_default and step != "test":
        return "The easyblock does this step by itself, so keep only the options that it lacks"
    if easyblock and f"{step}_cmd" in easyblock.options:
        return f"To run `{program}` instead, put the command in `{step}_cmd`"
    return f"To run `{program}` first, put the command in `{before}`"
