"""The part of clobbered-flags about MPI's compilers, for which the toolchain has an option."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, Finding, Severity
from ecreview_checks.build._tools import own_arguments
from ecreview_checks.build.clobbered_flags import clobbered_flags

_HANDED_OVER = r"(?:-DCMAKE_(?:C|CXX|Fortran)_COMPILER|CC|CXX|FC|F77|F90)=\$\{?MPI(?:CC|CXX|FC|F77|F90)\}?"


@clobbered_flags.also(Severity.HINT, notable=True, mentions=["$MPI", "${MPI"])
def mpi_compiler(command: Command) -> Iterator[Finding]:
    setting, own = command.setting, command.step_call
    if not setting or setting.section.kind != "top" or command.parameter != "configopts":
        return
    # One build of several may be meant to differ.
    if setting.value.type is not str or not own or own.program not in ("cmake", "configure"):
        return
    if flag := next((word for word in own_arguments(command) if re.fullmatch(_HANDED_OVER, word)), None):
        options = setting.section.get("toolchainopts")
        is_on = options and (usempi := options.get("usempi")) and usempi.plain is True
        advice = "Remove it" if is_on else "Set that in place of naming MPI's compilers"
        message = f"With `'usempi': True` in `toolchainopts`, the build takes `{flag.argument}` by itself. {advice}"
        yield Finding(flag, message, notable=not is_on, yields_to="unset-toolchain-variable")
