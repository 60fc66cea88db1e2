"""What a port has done and what is left: as text, as JSON, or as a patch."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ecreview.model.easyconfig.dependency import DEPENDENCY_PARAMETERS
from ecreview.porting.placing import shown
from ecreview.porting.plan import Missing, NewFile, Plan
from ecreview.report import text
from ecreview.report.diff import displayed, new_file_lines
from ecreview.report.json import findings_of
from ecreview.report.report import Report, counted, top_of
from ecreview.report.terminal import BOND, defused, defused_json, printable, styled, wrapped
from ecreview.storage.paths import absolute, ancestors, is_within

_LISTS = (*DEPENDENCY_PARAMETERS, "easyconfigs")


def as_text(plan: Plan, findings: Report, *, is_written: bool) -> str:
    colour, lines = findings.colour, []
    for file in plan.files:
        lines += [*_file_lines(file, "Wrote" if is_written else "Would write", colour), ""]
    if plan.existing:
        lines += [*(printable(f"{shown(one.path)} exists already.") for one in plan.existing), ""]
    if plan.missing:
        lines.append(styled("Missing, in build order:", "bold", colour))
        for number, missing in enumerate(plan.missing, 1):
            lines += wrapped(printable(f"{number}. {_missing_words(missing)}"), "  ")
        if any(not one.obstacle for one in plan.missing):
            lines.append("Run it again with --recursive to port these, or with --with if open work has them.")
        lines.append("")
    opening = defused("".join(f"{line}\n" for line in lines))
    return opening + text.render(findings) + _closing(plan, colour) if plan.files else opening.removesuffix("\n")


def _file_lines(file: NewFile, verb: str, colour: bool) -> Iterator[str]:
    purpose = f", for {file.needed_by}" if file.needed_by else ""
    yield styled(printable(f"{verb} {file.target.shown}"), "bold", colour)
    is_beside = os.path.dirname(file.original.path) == os.path.dirname(file.target.path)
    yield from wrapped(
        printable(f"from {file.original.name if is_beside else shown(file.original.path)}{purpose}"), "  "
    )
    moved = [one for one in file.differences if one.parameter in _LISTS and one.name and one.old and one.new]
    if versions := dict.fromkeys(f"{one.name} {one.old} → {one.new}" for one in moved if not one.part):
        bound = (printable(one).replace(" ", BOND) for one in versions)
        yield from (styled(one, "dim", colour) for one in wrapped(", ".join(bound), "  "))
    if file.companions:
        yield from wrapped(printable(f"with {', '.join(map(os.path.basename, file.companions))}"), "  ")
    for reason in file.reasons:
        yield from wrapped(printable(f"- {reason}"), "  ")
    for task in file.tasks:
        yield from (styled(one, "warning", colour) for one in wrapped(printable(f"To do: {task}"), "  "))


def _missing_words(missing: Missing) -> str:
    start = f": start from {shown(missing.start)}" if missing.start and not missing.obstacle else ""
    return f"{missing.file_name or missing.name}, for {missing.needed_by}{start}" + (
        f". {missing.obstacle}" if missing.obstacle else ""
    )


def _closing(plan: Plan, colour: bool) -> str:
    tasks = sum(len(one.tasks) for one in plan.files)
    left = [f"{counted(tasks, 'thing')} to do"] if tasks else []
    left += (
        [f"{len(plan.missing):,} missing {'dependencies' if plan.missing[1:] else 'dependency'}"]
        if plan.missing
        else []
    )
    return styled(f"Left by hand: {' and '.join(left)}.", "bold", colour) + "\n" if left else ""


def as_json(plan: Plan, findings: Report, *, is_written: bool) -> str:
    """Other tools are written against this: add fields, never change one."""
    content = {
        "version": 1,
        "written": is_written and bool(plan.files),
        "files": [
            {
                "path": one.target.shown,
                "from": shown(one.original.path),
                "needed_by": one.needed_by,
                "copies": list(map(shown, one.companions)),
                "differences": [difference._asdict() for difference in one.differences],
                "reasons": one.reasons,
                "to_do": one.tasks,
            }
            for one in plan.files
        ],
        "existing": [{"path": shown(one.path), "from": shown(one.original)} for one in plan.existing],
        "missing": [
            {
                "name": one.name,
                "file_name": one.file_name,
                "needed_by": one.needed_by,
                "from": one.start and shown(one.start),
                "obstacle": one.obstacle or None,
            }
            for one in plan.missing
        ],
        "findings": findings_of(findings),
    }
    return defused_json(content if is_written else {**content, "diff": _patch(plan)})


def as_diff(plan: Plan, *, is_terminal: bool, colour: bool) -> bytes:
    return displayed(_patch(plan), is_terminal=is_terminal, colour=colour)


def top_of_patch(plan: Plan) -> str:
    """Where it applies: at the top of the work tree, as git wants, or else in a folder that holds all its files."""
    folders = [os.path.dirname(path) for path in plan.contents] or [os.getcwd()]
    shared = next(filter(os.path.isdir, ancestors(os.path.commonpath(folders))))
    here = absolute(top_of(os.getcwd()))
    top = here if is_within(shared, here) else absolute(top_of(shared))
    return top if is_within(shared, top) else shared


def _patch(plan: Plan) -> str:
    """A file whose original lies in that tree is shown as a copy of it."""
    top = top_of_patch(plan)

    def name(path: str) -> str:
        return os.path.relpath(path, top)

    by_path = {one.target.path: one for one in plan.files}
    lines: list[str] = []
    for path, content in plan.contents.items():
        old = by_path[path].original if path in by_path else None
        is_at_hand = old and is_within(old.path, top) and os.path.isfile(old.path) and not os.path.islink(old.path)
        is_copy = old and is_at_hand and not old.mode & 0o111
        lines += new_file_lines(name(path), content, (name(old.path), old.content) if old and is_copy else None)
    return "".join(lines)
