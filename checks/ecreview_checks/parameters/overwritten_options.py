from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import (
    ACCUMULATING_PARAMETERS,
    ITERATED_OPTIONS,
    Assignment,
    CommandLine,
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Section,
    Setting,
    Severity,
    Span,
    default_of,
    literals_in,
    rule,
)


@rule(Severity.ERROR, site=True, when_touched=True)
def overwritten_options(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A parameter that accumulates, such as `configopts`, is assigned again and loses its value.

    That also happens through an alias, such as `configure_opts`. An assignment after a read of the old value, or in
    another branch, is taken to be deliberate. As a hint, the rule reports an extension or component whose options
    replace, and do not add to, those that its bundle gives to all.

    The fix, which is unsafe, writes `+=` with the right separator.

    In a hook or an easyblock, assigning such a parameter without first reading it is a warning. There the fix adds to
    the easyconfig's value in the way that its type and the hook need. If the code is only for software that it names,
    and no easyconfig of that sets the parameter, nothing is lost yet: the site profile is silent, and for a parameter
    of the module file it is a hint.

    Bad:
        configopts = '--enable-shared'
        configopts = '--with-pic'
    Good:
        configopts = '--enable-shared'
        configopts += ' --with-pic'
    """
    aliases = easyconfig.knowledge.parameter_aliases
    history: dict[str, list[Assignment]] = {}
    for later in easyconfig.reassignments:
        name = aliases.get(later.name, later.name)
        if name not in ACCUMULATING_PARAMETERS:
            continue
        earlier = history.setdefault(name, [])
        if not later.is_augmented:
            if later.is_nested:
                earlier[:] = [one for one in earlier if _comes_before_in_block(easyconfig, one, later)]
            lost = [one.value.plain for one in earlier]
            if any(lost) and lost != [later.value.plain] and not easyconfig.reads_between(earlier[-1], later):
                yield _finding(easyconfig, name, earlier, later)
            earlier.clear()
        earlier.append(later)


def _comes_before_in_block(easyconfig: Easyconfig, first: Assignment, second: Assignment) -> bool:
    holder = easyconfig.parent(second.statement)
    blocks = (getattr(holder, "body", ()), getattr(holder, "orelse", ()))
    is_in_order = first.statement.lineno < second.statement.lineno
    return is_in_order and any(first.statement in block and second.statement in block for block in blocks)


def _finding(easyconfig: Easyconfig, name: str, earlier: list[Assignment], later: Assignment) -> Finding:
    first = earlier[0]
    alias = f", another name for `{first.name}`," if first.name != later.name else ""
    advice = "Merge the two" if later.value.type is dict else "Add to it with `+=`, or delete the one that is not meant"
    return Finding(
        easyconfig.source.span_of(later.target),
        f"`{later.name}`{alias} is set again, so its value from line {first.statement.lineno} is lost. {advice}",
        fix=Fix.unsafe("Add to the value with `+=`", _addition(easyconfig, name, earlier, later)),
        site=any(one.value.text is None or one.value.text.strip() for one in earlier),
    )


def _addition(easyconfig: Easyconfig, name: str, earlier: list[Assignment], later: Assignment) -> list[Edit]:
    source, new = easyconfig.source, later.value
    if not later.stands_alone or earlier[0].is_nested or earlier[-1].value.type is not new.type:
        return []
    start = source.span_of(later.statement).start
    edits = [Edit(Span(start, source.text.index("=", start) + 1), f"{earlier[0].name} +=")]
    if new.text is None:
        return edits if new.type is list and name not in ITERATED_OPTIONS else []
    separator = _separator(name, "".join(one.value.text or "" for one in earlier), new.text)
    if not separator:
        return edits
    for literal in () if isinstance(new.node, ast.Call) else literals_in(source, new.span):
        if literal.span.start == new.span.start and (code := literal.escape(separator)):
            return [*edits, Edit.insert(literal.inside.start, code)]
    return [*edits, Edit.insert(new.span.start, f"{source.quote(separator)} + ")]


def _separator(name: str, old: str, new: str) -> str:
    if name.startswith("mod"):
        return "" if old.endswith("\n") or new.startswith("\n") else "\n"
    line = CommandLine(old, name)
    if line.role == "prefix" and not (line.open_call and line.open_call.is_easybuilds):
        return "&& " if old.endswith(" ") else " && "
    return "" if old[-1:].isspace() or new[:1].isspace() else " "


@overwritten_options.also(Severity.ERROR, site=True, mentions=["exts_list", "extensions", "components"])
def _aliases_among_options(easyconfig: Easyconfig) -> Iterator[Finding]:
    aliases = easyconfig.knowledge.parameter_aliases
    for part in (*easyconfig.extensions, *easyconfig.components):
        entries = part.options_value.entries if part.options_value else ()
        for key in [key.text for key, _ in entries if key.text] if len(entries) > len(part.settings) else ():
            setting = part.settings[aliases.get(key, key)]
            if setting.spelling != key and setting.name in ACCUMULATING_PARAMETERS:
                message = f"`{setting.spelling}` is another name for `{key}`, whose value is lost. Merge the two"
                yield Finding(setting.name_span, message)


@overwritten_options.also(Severity.HINT, notable=True, mentions=["exts_list", "components"])
def _replaced_defaults(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find(*sorted(ACCUMULATING_PARAMETERS)):
        name, own = setting.name, setting.value.text
        inherited = _given_to_all(setting) if own and setting.section is not easyconfig else None
        shared = (inherited.value.text or "").strip() if inherited else ""
        if not (inherited and own and shared) or f" {shared} " in f" {own} ":
            continue
        if _is_built_differently(setting.section):
            continue
        if not set(CommandLine(shared, name).words) <= set(CommandLine(own, name).words):
            holders = {"extension": "in `exts_default_options`", "component": "in `default_component_specs`"}
            fault = f"This replaces the `{name}` {holders.get(inherited.section.kind, 'of the top level')}"
            effect = f"{setting.section.name} is built without `{shared}`"
            yield Finding(setting.name_span, f"{fault}, so {effect}. Repeat that here if it is needed")


def _is_built_differently(part: Section) -> bool:
    """Options for the build system of the others may be refused by its own."""
    others = (one for one in part.easyconfig.sections if one.kind == part.kind)
    return "easyblock" in part.settings and any(one.easyblock != part.easyblock for one in others)


def _given_to_all(setting: Setting) -> Setting | None:
    """A bundle builds nothing itself, so the options at its top level can only be meant for its parts."""
    section, easyblock = setting.section, setting.section.easyconfig.easyblock
    if section.defaults is not None and setting.name in section.defaults.settings:
        return section.defaults.settings[setting.name]
    is_handed_down = easyblock and easyblock.is_a("Bundle") and setting.name in section.easyconfig.settings
    default = default_of(section, setting.name) if is_handed_down and section in section.members else None
    return default.setting if default else None
