"""The part of faulty-option about the parameters that come before the easyblock's command."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Call, Command, Finding, Severity
from ecreview_checks.build._tools import STEPS, tool_of
from ecreview_checks.build._wording import brief
from ecreview_checks.build.faulty_option import faulty_option

# About what `make` builds.
_SAYS_NOTHING = r"-j.*|\d+|%\(parallel\)s|\$\(nproc\)|all|(?:PREFIX|prefix)=.*"


@faulty_option.also(Severity.WARNING, site=True, mentions=["configure", "make", "meson", "ninja", "pip"])
def run_twice(command: Command) -> Iterator[Finding]:
    options = command.parameter.removeprefix("pre")
    if command.role != "prefix" or options not in STEPS:
        return
    own = command.step_call
    if not command.setting or not own or not (tool := tool_of(own)) or command.setting.section.skips(STEPS[options]):
        return
    for call in reversed(command.calls):
        if not _leaves_the_result(call, tool):
            return
        if call.is_top_level and tool_of(call) == tool and _does_the_same(tool, call, own):
            message = (
                f"`{command.parameter}` runs `{brief(command.text[call.start : call.end])}`, and then the easyblock "
                f"runs `{' '.join(own.words)}` itself. Drop it here, and put its options in `{options}`"
            )
            yield Finding(call, message, yields_to="glued-options")
            return


def _leaves_the_result(call: Call, tool: str) -> bool:
    """If a later call may move it away or configure anew, the software is built twice on purpose."""
    if call.is_nested or call.program in (None, "export"):
        return True
    others = ("make", "ninja") if tool in ("make", "ninja") else (tool, "make", "ninja")
    return tool_of(call) in others and not any(word.endswith("clean") for word in call.arguments)


def _does_the_same(tool: str, call: Call, own: Call) -> bool:
    if tool in ("make", "ninja"):  # with variables, it is one of several builds
        targets = [[word for word in one.arguments if not re.fullmatch(_SAYS_NOTHING, word)] for one in (call, own)]
        return targets[0] == targets[1]
    if tool == "pip":
        return "install" in call.arguments and "." in call.arguments
    return tool != "configure" or call.words[0] == own.words[0]
