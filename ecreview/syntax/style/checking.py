"""The verdict of pycodestyle and pyflakes on many files at once.

ruff's versions of pycodestyle's checks differ from the originals in many corners, and upstream runs the originals.
So pycodestyle decides what is wrong under its codes, and ruff supplies edits for those, and the checks of pyflakes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from ecreview.syntax.source import SourceFile
from ecreview.syntax.style.excuses import NOQA, flake8_excuses
from ecreview.syntax.style.fault import StyleFault
from ecreview.syntax.style.screening import Screen

_MENDED_BY_RUFF = ("E20", "E21", "E22", "E23", "E25", "E27", "E30", "E401", "E502", "E703", "E71", "E731", "W605")


def style_faults(sources: Sequence[SourceFile], builtins: Iterable[str] = ()) -> list[list[StyleFault]]:
    """For each file, what `eb --check-style` and flake8 reject, but for long lines and white space at a line's end.

    The files must parse. `builtins` are names that need no definition. Pass many files at once: ruff runs only once.
    """
    screen = Screen()
    found: dict[SourceFile, list[StyleFault]] = {source: [] for source in sources}
    for_ruff = []
    for source in found:
        statements, needs_pyflakes = screen.doubts(source.text)
        if statements:
            from ecreview.syntax.style.by_pycodestyle import complaints_about

            if complaints := complaints_about(source, statements):
                from ecreview.syntax.style.mending import with_own_edits

                found[source] = with_own_edits(source, complaints)
            # A bad escape that a comment hides from pycodestyle may still count for flake8.
            needs_pyflakes |= "\\" in source.text and re.search(NOQA, source.text) is not None
        if needs_pyflakes or any(map(_waits_for_ruff, found[source])):
            for_ruff.append(source)
    if for_ruff:
        from ecreview.syntax.style.by_ruff import run_ruff

        for source, by_ruff in zip(for_ruff, run_ruff(for_ruff, ("F", *_MENDED_BY_RUFF), builtins)):
            found[source] = _merged(source, found[source], by_ruff)
    return [found[source] for source in sources]


def _waits_for_ruff(fault: StyleFault) -> bool:
    return not fault.edits and fault.code.startswith(_MENDED_BY_RUFF)


def _merged(source: SourceFile, by_pycodestyle: list[StyleFault], by_ruff: list[StyleFault]) -> list[StyleFault]:
    """pycodestyle's faults with ruff's edits, and then those that only flake8 finds."""
    faults = []
    alike: dict[tuple[int, str], list[StyleFault]] = {}
    for fault in by_ruff:
        alike.setdefault((source.line_of(fault.span.start), fault.code[:3]), []).append(fault)
    for fault in by_pycodestyle:
        near = alike.get((source.line_of(fault.span.start), fault.code[:3]))
        if near and _waits_for_ruff(fault):
            nearest = min((abs(one.span.start - fault.span.start), index) for index, one in enumerate(near))[1]
            fault = near[nearest]._replace(span=fault.span, code=fault.code, text=fault.text)
        faults.append(fault)
    escapes = {source.line_of(fault.span.start) for fault in by_pycodestyle if fault.code == "W605"}
    for fault in by_ruff:
        line = source.line_of(fault.span.start)
        is_new = fault.code.startswith("F") or (fault.code == "W605" and line not in escapes)
        if is_new and not flake8_excuses(source, line, fault.code):
            faults.append(fault)
    return faults
