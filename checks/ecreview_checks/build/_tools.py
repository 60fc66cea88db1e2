"""Which build tool gets the words of a command."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecreview.api import Call, Command, Word, table

STEPS = {"configopts": "configure", "buildopts": "build", "installopts": "install", "testopts": "test"}
SYSTEMS = table("build_systems")
TOOLS = SYSTEMS["tools"]
_TOOL_OF = {program: name for name, tool in TOOLS.items() for program in tool["programs"]}


class Invocation(NamedTuple):
    tool: str
    """A key of `TOOLS`."""
    arguments: Sequence[Word]
    """Up to a `--`, after which they are for another program."""


def own_arguments(command: Command) -> Sequence[Word]:
    """The words that are appended to the easyblock's own command."""
    call = command.open_call if command.role == "arguments" else None
    return call.arguments if call and call.is_easybuilds else ()


def invocations(command: Command) -> Iterator[Invocation]:
    """The easyblock's own, and those that the command spells out."""
    calls: list[tuple[Call, Sequence[Word]]] = [(call, call.arguments) for call in command.calls if call.program]
    if (arguments := own_arguments(command)) and command.step_call:
        calls.insert(0, (command.step_call, arguments))
    for call, arguments in calls:
        if tool := tool_of(call):
            yield Invocation(tool, arguments[: arguments.index("--")] if "--" in arguments else arguments)


def tool_of(call: Call) -> str | None:
    """None too if the tool does another job here than its main one, as in `cmake --build`."""
    is_module = (call.program or "").startswith(("python", "%(python)s")) and call.arguments[:2] == ("-m", "pip")
    name = "pip" if is_module else _TOOL_OF.get(call.program or "")
    return None if name is None or not set(TOOLS[name]["other_modes"]).isdisjoint(call.arguments) else name
