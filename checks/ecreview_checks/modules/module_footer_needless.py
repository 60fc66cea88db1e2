"""The part of module-footer about footers that `modextravars` and `modextrapaths` can replace."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecreview.api import (
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Footer,
    FooterCall,
    Severity,
    Span,
    footers_of,
    root_variable,
)

from .module_footer import module_footer

_ROOT = "%(installdir)s"


class _Entry(NamedTuple):
    parameter: str
    variable: str
    text: str


@module_footer.also(Severity.HINT, notable=True, mentions=["footer"])
def needless_footer(easyconfig: Easyconfig) -> Iterator[Finding]:
    footers = footers_of(easyconfig)
    if not footers or len(footers) < len(easyconfig.find("modluafooter", "modtclfooter")):
        return
    found = [[_entry(easyconfig, call) for call in footer.statements] for footer in footers]
    entries = list(filter(None, found[0]))
    if not entries or any(one != entries for one in found):
        return
    parameters = " and ".join(f"`{name}`" for name in dict.fromkeys(one.parameter for one in entries))
    first, others = entries[0], " and the like" * (len(entries) > 1)
    reach = f"reaches only {footers[0].language} modules" if len(footers) == 1 else "must be written twice"
    message = f"A footer {reach}. Write `'{first.variable}': '{first.text}'`{others} in {parameters} instead"
    can_move = all(one.setting.can_remove and not one.has_comments for one in footers) and _fit(easyconfig, entries)
    fix = Fix.unsafe(f"Use {parameters}", lambda: _moved(easyconfig, footers, entries)) if can_move else None
    yield Finding(footers[0].setting, message, fix=fix)


def _entry(easyconfig: Easyconfig, call: FooterCall | None) -> _Entry | None:
    if call is None or len(call.arguments) != 2:
        return None
    variable, text = call.arguments
    if not variable or text is None or "$" in variable:
        return None
    text = text.replace(f"${{{root_variable(easyconfig.name or '')}}}", _ROOT)
    if "$" in text:
        return None
    if call.name == "setenv":
        return _Entry("modextravars", variable, text)
    is_installed = f"{text}/".startswith(f"{_ROOT}/") and not any(sign in text for sign in ":;?*")
    if call.name in ("prepend_path", "prepend-path") and is_installed and variable.isupper():
        return _Entry("modextrapaths", variable, text.removeprefix(_ROOT).lstrip("/"))
    return None


def _fit(easyconfig: Easyconfig, entries: list[_Entry]) -> bool:
    """Whether each is a new key, in a dict that is new or written out."""
    present = [(value, one.variable) for one in entries if (value := easyconfig.get(one.parameter))]
    is_free = all(value.is_literal and value.entries and not value.get(variable) for value, variable in present)
    return is_free and len({one.variable for one in entries}) == len(entries)


def _moved(easyconfig: Easyconfig, footers: Sequence[Footer], entries: list[_Entry]) -> list[Edit]:
    quote, edits, statements = easyconfig.source.quote, [], []
    for parameter in ("modextrapaths", "modextravars"):
        items = [f"{quote(one.variable)}: {quote(one.text)}" for one in entries if one.parameter == parameter]
        if items and (present := easyconfig.get(parameter)):
            indentation = easyconfig.source.indentation(present.entries[-1][0].span.start)
            edits += present.insert((f",\n{indentation}" if indentation else ", ").join(items))
        elif items:
            body = items[0] if len(items) == 1 else "\n" + "".join(f"    {item},\n" for item in items)
            statements.append(f"{parameter} = {{{body}}}")
    if not statements:
        return [*edits, *_removed(easyconfig, footers)]
    place = easyconfig.source.span_of(footers[0].setting.assignments[0].statement)
    return [*edits, Edit(place, "\n\n".join(statements)), *_removed(easyconfig, footers[1:])]


def _removed(easyconfig: Easyconfig, footers: Sequence[Footer]) -> list[Edit]:
    removals, text = sorted(edit for footer in footers for edit in footer.setting.remove()), easyconfig.source.text
    if len(removals) != 2 or removals[0].span.end < removals[1].span.start:
        return removals
    # Neighbours go as one paragraph.
    start, end = removals[0].span.start, removals[1].span.end
    return [Edit(Span(start, end + (text.endswith("\n\n", 0, start) and text.startswith("\n", end))))]
