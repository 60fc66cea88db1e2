"""`modluafooter` and `modtclfooter`, read as the code that they are."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ecreview.evaluation.placing import placed_text
from ecreview.model.easyconfig.sections import Easyconfig, Setting
from ecreview.storage.memory import remembered
from ecreview.syntax.module_code import FooterCall, FooterName, Malformed, Reading
from ecreview.syntax.span import Span


class Footer:
    """The code that an easyconfig adds to its module file. If it has a `fault`, the rest covers the text before it."""

    def __init__(self, setting: Setting, reading: Reading, fault: Malformed | None) -> None:
        self.setting = setting
        """`modluafooter` or `modtclfooter`."""
        self.language = "Lua" if setting.name == "modluafooter" else "Tcl"
        """`Lua` or `Tcl`."""
        self.text = reading.text
        """With templates left in. Every `start` and `end` is an offset into it."""
        self.fault: tuple[str, int] | None = (fault.reason, fault.start) if fault else None
        """Why it does not parse, and where."""
        self.calls: Sequence[FooterCall] = reading.calls
        """All that have a name, also within conditions and arguments."""
        self.statements: Sequence[FooterCall | None] = reading.statements
        """Those of its top level. None for a statement that is no call."""
        self.undefined: Sequence[FooterName] = [one for one in reading.variables if one.name not in reading.defined]
        """Where it reads a variable of its own language that it sets nowhere."""
        self.defined: Collection[str] = reading.defined
        """The functions and variables that it may define."""
        self.environment: Sequence[FooterName] = reading.environment
        """Where it reads the environment and gives no default."""
        self.unexpanded: Sequence[FooterName] = reading.unexpanded
        """Each `$NAME` in a string of Lua's, where it stands for itself."""
        self.has_comments = reading.has_comments
        """Whether there is a comment in the code."""

    def locate(self, start: int, end: int) -> Span:
        """Where a part of the text is written in the file."""
        return placed_text(self.setting.value).locate(start, end)


@remembered
def footers_of(easyconfig: Easyconfig) -> Sequence[Footer]:
    """Those of the top level whose text is known."""
    footers = []
    for setting in filter(None, map(easyconfig.settings.get, ("modluafooter", "modtclfooter"))):
        if setting.value.text and (footer := _read(setting, setting.value.text)):
            footers.append(footer)
    return footers


def _read(setting: Setting, text: str) -> Footer | None:
    from ecreview.syntax.lua import LuaReading
    from ecreview.syntax.tcl import TclReading

    reading = LuaReading(text) if setting.name == "modluafooter" else TclReading(text)
    try:
        reading.read()
    except Malformed as fault:
        return Footer(setting, reading, fault)
    except RecursionError:
        return None
    return Footer(setting, reading, None)
