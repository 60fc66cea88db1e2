"""Which of the things that a file's siblings have, and it lacks, are worth a remark."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from ecreview.api import (
    CUSTOMARY_ORDER,
    ITERATED_OPTIONS,
    Easyconfig,
    Finding,
    Fix,
    Repository,
    Span,
    Trait,
    add_dependency,
    default_of,
    lost_traits,
    table,
)

from ._listings import lost_modulename
from ._wording import some_of

_COME_AND_GO = table("dependency_customs")["come_and_go"]
_PLURALS = {"patch": "patches", "dependency": "dependencies", "build dependency": "build dependencies"}
_CHECKS = ("runtest", "sanity_check_commands")


def _keep(names: Sequence[str], kind: str = "", place: str = "") -> str:
    """The end of a sentence about what is lost, and the advice."""
    is_one = len(names) == 1
    noun = f"the {kind if is_one else _PLURALS[kind]} " if kind else ""
    advice = "it, or say in a comment why it is" if is_one else "them, or say in a comment why they are"
    return f"{noun}{some_of(names)}{f' in `{place}`' if place else ''}. Keep {advice} not needed"


def subject(siblings: Sequence[Easyconfig], singular: str, plural: str) -> str:
    """The start of a sentence about them."""
    name, others = siblings[0].source.name, len(siblings) - 1
    return f"{name} and {others} more before it {plural}" if others else f"{name} {singular}"


def losses(easyconfig: Easyconfig, siblings: Sequence[Easyconfig], repository: Repository) -> Iterator[Finding]:
    comments = " ".join(comment.text for comment in easyconfig.source.comments).lower()
    lost = [trait for trait in lost_traits(easyconfig, siblings) if trait.name.lower().lstrip("-") not in comments]
    has, is_same_version = subject(siblings, "has", "have"), siblings[0].version == easyconfig.version
    yield from lost_modulenames(siblings, lost)
    if is_same_version:
        yield from _patches(easyconfig, siblings[0], [one for one in lost if one.kind == "patch"], has)
    lost = [trait for trait in lost if trait.section is easyconfig]
    yield from _dependencies(easyconfig, siblings, [one for one in lost if one.kind == "dependency"], repository)
    if is_same_version or len(siblings) > 1:
        yield from _parameters(easyconfig, siblings, [one for one in lost if one.kind == "parameter"])
        yield from _options(easyconfig, siblings, lost)


def lost_modulenames(siblings: Sequence[Easyconfig], lost: list[Trait]) -> Iterator[Finding]:
    for trait in lost:
        if (trait.kind, trait.name) == ("parameter", "modulename"):
            yield from lost_modulename(trait.section, trait.value, siblings[0], subject(siblings, "has", "have"))


def _patches(easyconfig: Easyconfig, sibling: Easyconfig, lost: list[Trait], has: str) -> Iterator[Finding]:
    """Unless as many others have taken their place."""
    count = {one: sum(len(part.patches) for part in one.sections) for one in (easyconfig, sibling)}
    if count[easyconfig] >= count[sibling]:
        return
    for section in dict.fromkeys(trait.section for trait in lost):
        if section.version in {part.version for part in sibling.sections if part.name == section.name}:
            names = [f"`{trait.name}`" for trait in lost if trait.section is section]
            yield Finding(section.settings.get("patches") or section, f"{has} {_keep(names, 'patch')}")


def _dependencies(
    easyconfig: Easyconfig, siblings: Sequence[Easyconfig], lost: list[Trait], repository: Repository
) -> Iterator[Finding]:
    text, is_same_version = easyconfig.source.text.lower(), siblings[0].version == easyconfig.version
    lost = [one for one in lost if one.name not in _COME_AND_GO and one.name.lower() not in text]
    if not lost:
        return
    loaded = repository.build_modules(easyconfig)
    had = {one.name for sibling in siblings for one in sibling.all_dependencies}
    for parameter in ("builddependencies", "dependencies"):
        missing = [one for one in lost if one.parameter == parameter and not repository.providers(one.name, loaded)]
        added = {one.name for one in easyconfig.all_dependencies if one.parameter == parameter} - had
        if not missing or added.difference(_COME_AND_GO):  # it may have been replaced
            continue
        is_run_time, names = parameter == "dependencies", [f"`{one.name}`" for one in missing]
        kind = "dependency" if is_run_time else "build dependency"
        is_certain = is_same_version and len(missing) == 1
        yield Finding(
            (easyconfig.settings.get(parameter) or easyconfig) if is_run_time else _place(easyconfig, parameter),
            f"{subject(siblings, 'has', 'have')} {_keep(names, kind)}",
            fix=_restoring(easyconfig, siblings[0], missing[0], repository) if is_certain else None,
            notable=is_same_version or (is_run_time and len(siblings) > 1),
        )


def _restoring(easyconfig: Easyconfig, sibling: Easyconfig, trait: Trait, repository: Repository) -> Fix | None:
    old, toolchain = sibling.dependency(trait.name), easyconfig.toolchain
    if old is None or old.requirement is None or toolchain is None or repository.toolchain_doubt(easyconfig):
        return None
    choice = repository.choose(old.requirement, toolchain, easyconfig.source.name)
    if choice is None:
        return None
    add = partial(add_dependency, easyconfig, choice.requirement)
    return Fix.unsafe(f"Add {trait.name}", add() if trait.parameter in easyconfig.settings else add)


def _parameters(easyconfig: Easyconfig, siblings: Sequence[Easyconfig], lost: list[Trait]) -> Iterator[Finding]:
    sets, is_same_version = subject(siblings, "sets", "set"), siblings[0].version == easyconfig.version
    lost = [trait for trait in lost if trait.value.plain and not _is_default(easyconfig, trait)]
    options = [f"`{trait.name}`" for trait in lost if trait.name in (*ITERATED_OPTIONS, "runtest")]
    if options and not easyconfig.find(*ITERATED_OPTIONS, "runtest"):
        message = f"{sets} {some_of(options)}. Check that this file can do without"
        yield Finding(easyconfig, message, notable=is_same_version or "`runtest`" in options)
        lost = [trait for trait in lost if trait.name != "runtest"]
    for trait in lost:
        if trait.name in _CHECKS and not easyconfig.find(trait.name):
            message = f"{sets} `{trait.name}` to {trait.value.brief}. Keep the check, or say in a comment why not"
            if trait.name == "runtest":
                yield Finding(_place(easyconfig, trait.name), message)
            else:
                place = easyconfig.settings.get("sanity_check_paths") or easyconfig.settings.get("moduleclass")
                yield Finding(place or easyconfig, message, yields_to="missing-sanity-commands")


def _is_default(easyconfig: Easyconfig, trait: Trait) -> bool:
    default = default_of(easyconfig, trait.name)
    return default is not None and trait.value.equals(default.data)


def _options(easyconfig: Easyconfig, siblings: Sequence[Easyconfig], lost: list[Trait]) -> Iterator[Finding]:
    has, toolchain = subject(siblings, "has", "have"), easyconfig.toolchain
    known = toolchain and easyconfig.knowledge.toolchain(toolchain.name)
    defaults = known.options if known else {}
    flags = [one for one in lost if one.kind == "toolchain option" and one.name in defaults]
    flags = [one for one in flags if bool(one.value.plain) != bool(defaults[one.name])]
    if flags and not (easyconfig.easyblock and easyconfig.easyblock.is_a("PythonBundle", "PythonPackage")):
        entries = [f"`'{one.name}': {one.value.code}`" for one in flags]
        yield Finding(_place(easyconfig, "toolchainopts"), f"{has} {_keep(entries, place='toolchainopts')}")
    setting, text = easyconfig.settings.get("configopts"), easyconfig.source.text
    options = [f"`{one.name}`" for one in lost if one.kind == "option" and one.name.removeprefix("-D") not in text]
    if setting and options and not any(one.kind == "option" for one in lost_traits(siblings[0], [easyconfig])):
        yield Finding(setting, f"{has} {_keep(options, place='configopts')}")


def _place(easyconfig: Easyconfig, parameter: str) -> Span:
    """The setting, or else the one after which it would go."""
    upwards = CUSTOMARY_ORDER[CUSTOMARY_ORDER.index(parameter) :: -1]
    return next((easyconfig.settings[name].span for name in upwards if name in easyconfig.settings), easyconfig.span)
