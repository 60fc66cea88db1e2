"""Findings on what a package lacks, for missing-build-backend and unmet-requirement."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from ecreview.api import (
    Archives,
    Choice,
    Easyconfig,
    Edit,
    Entry,
    Finding,
    Fix,
    Repository,
    Severity,
    Shortfall,
    Span,
    add_dependency,
    dependency_code,
    listed,
    package_key,
    remove_dependency,
)


def about_shortfalls(
    easyconfig: Easyconfig, archives: Archives, repository: Repository, *, is_python_build: bool
) -> Iterator[Finding]:
    for group in _by_cause(easyconfig, archives, repository):
        first = group[0]
        if is_python_build != (first.need.language == "Python" and first.need.is_for_build):
            continue
        severity = None if any(map(_stops_the_build, group)) else Severity.WARNING
        if all(one.need.purpose == "extra" for one in group):  # maintainers merge a file that has only part of one
            severity = Severity.HINT
        if first.kind in ("version", "later"):
            yield Finding(
                _place(first), _on_version(first) if first.kind == "version" else _on_order(first), severity=severity
            )
            continue
        choices = archives.suppliers(easyconfig, first.need)
        advice, fix = _advice(easyconfig, first, choices) if choices else (_without_supplier(first, archives), None)
        fix = None if repository.toolchain_doubt(easyconfig) else fix
        about = sorted({one.need.name for one in group})
        yield Finding(_place(first), f"{_on_absence(group)}. {advice}", fix=fix, severity=severity, about=about)


def _by_cause(easyconfig: Easyconfig, archives: Archives, repository: Repository) -> Collection[Sequence[Shortfall]]:
    """All that one new line would mend is one cause. What is needed to run comes first: it serves a build too."""
    groups: dict[object, list[Shortfall]] = {}
    lacking = [one for one in archives.shortfalls(easyconfig) if one.kind in ("absent", "build only")]
    choices = {one: archives.suppliers(easyconfig, one.need) for one in lacking}
    for one in sorted(lacking, key=lambda one: (len(choices[one]) != 1, one.need.is_for_build)):
        chosen = [
            cause
            for cause, group in groups.items()
            if isinstance(cause, Entry) and (one.need.is_for_build or not group[0].need.is_for_build)
        ]
        fitting = [
            provider.entry
            for provider in repository.providers(one.need.name, chosen)
            if provider.language == one.need.language and one.need.accepts(provider.version)
        ]
        own = [choices[one][0].entry] if len(choices[one]) == 1 else []
        groups.setdefault(next(iter(fitting or own), package_key(one.need.name)), []).append(one)
    return [*groups.values(), *([one] for one in archives.shortfalls(easyconfig) if one not in choices)]


def _stops_the_build(one: Shortfall) -> bool:
    """R checks the version of an import only if it loads that with the package."""
    return one.need.purpose not in ("build", "extra") and (one.need.purpose, one.kind) != ("import", "version")


def _place(one: Shortfall) -> Span:
    section = one.section
    if section is not section.easyconfig:
        return section.span
    names = ("builddependencies", "dependencies") if one.need.is_for_build else ("dependencies",)
    return next((section.settings[name].name_span for name in names if name in section.settings), section.span)


def _asking(one: Shortfall, needs: Sequence[str] = ()) -> str:
    what = listed([f"`{need}`" for need in needs or [str(one.need)]], most=6)
    verbs = {"backend": f"is built with {what}", "setup": f"imports {what} in its setup.py", "link": f"links to {what}"}
    verbs.update(build=f"asks for {what} to be built", extra=f"requires {what} for `use_pip_extras`")
    return f"{one.section.name} {one.section.version} {verbs.get(one.need.purpose, f'requires {what}')}"


def _on_absence(group: Sequence[Shortfall]) -> str:
    first = group[0]
    own = [one for one in group if one.section is first.section and one.need.is_for_build == first.need.is_for_build]
    others = sorted({one.section.name or "" for one in group} - {first.section.name or ""})
    lack = "no dependency provides"
    if isinstance(first.holder, Entry):
        lack = f"only the build has, through {first.holder.name}"
    more = f". So {'do' if others[1:] else 'does'} {listed(others)}" if others else ""
    more = (
        more
        if len({package_key(one.need.name) for one in group}) == 1
        else more and f". {listed(others)} would gain too"
    )
    return f"{_asking(first, list(dict.fromkeys(str(one.need) for one in own)))}, which {lack}{more}"


def _on_version(one: Shortfall) -> str:
    holder, name = one.holder, one.need.name
    if name == one.need.language:
        return f"{_asking(one)}, and this has {name} {one.version}. Take another version or generation"
    if isinstance(holder, Entry):
        where = (
            f"the dependency is {one.version}"
            if package_key(holder.name) == package_key(name)
            else f"{holder.name} has {one.version}"
        )
        return f"{_asking(one)}, and {where}. Take a version of {one.section.name} that fits, or relax the requirement"
    return f"{_asking(one)}, and this file has {one.version}. Change one of the two versions"


def _on_order(one: Shortfall) -> str:
    more = "" if one.need.accepts(one.version) else f", in a version that fits: it is {one.version}"
    return f"{_asking(one)}, which is installed only after it. Move {one.need.name} above {one.section.name}{more}"


def _without_supplier(one: Shortfall, archives: Archives) -> str:
    section = one.section
    place = f"above {section.name} in `exts_list`" if section.kind == "extension" else "as an extension of a bundle"
    holders = archives.holders(section.easyconfig, one.need)
    if not holders:
        return f"The generation has no easyconfig to list for it: add it {place}, or write one"
    holder = next((each for each in holders if one.need.accepts(each.version)), holders[0])
    where = f"{holder.entry.module} has {holder.name} {holder.version}"
    if holder.entry.toolchain != section.easyconfig.toolchain and one.need.accepts(holder.version):
        return f"{where}: take a toolchain and variant that can list that, or add it {place}"
    return f"{where}, which does not fit this file: add another version {place}"


def _advice(easyconfig: Easyconfig, one: Shortfall, choices: Sequence[Choice]) -> tuple[str, Fix | None]:
    parameter = "builddependencies" if one.need.is_for_build else "dependencies"
    codes = [f"`{dependency_code(easyconfig, choice.requirement)}`" for choice in choices]
    if choices[1:]:
        return f"Add one of {listed(codes)} to `{parameter}`", None
    name = choices[0].requirement.name
    edits: Callable[[], list[Edit]] = partial(_listing, easyconfig, choices[0])
    if (line := easyconfig.dependency(name)) is None:
        return f"Add {codes[0]} to `{parameter}`", Fix.unsafe(f"Add {name}", edits)
    if line.is_run_time or one.need.is_for_build:
        return f"It is in {codes[0]}", None
    return f"Move {name} to `dependencies`", Fix.unsafe(f"Move {name}", edits)


def _listing(easyconfig: Easyconfig, choice: Choice) -> list[Edit]:
    added, line = add_dependency(easyconfig, choice.requirement), easyconfig.dependency(choice.requirement.name)
    removed = remove_dependency(easyconfig, line) if line else []
    return added + removed if added and (removed or line is None) else []
