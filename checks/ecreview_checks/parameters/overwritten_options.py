from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ecreview.api import ACCUMULATING_PARAMETERS, Assignment, Easyconfig, Edit, Finding, Fix, Severity, Span, rule

_VARIABLES_ONLY = re.compile(r"""(\s*\w+=(?:"[^"]*"|'[^']*'|[^\s"'])*)*\s*""")


@rule(Severity.ERROR, site=True, when_touched=True)
def overwritten_options(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A parameter that accumulates, such as `configopts`, is assigned again and loses its value.

    That also happens through an alias, such as `configure_opts`. An assignment after a read of the old value, or inside
    an `if` or a loop, is taken to be deliberate. As a hint, the rule reports an extension or component whose options
    replace, and do not add to, those in `exts_default_options` or `default_component_specs`.

    The fix, which is unsafe, writes `+=` with the right separator.

    In a hook or an easyblock, assigning such a parameter without first reading it is a warning. There the fix adds to
    the easyconfig's value in the way that its type and the hook need.

    Bad:
        configopts = '--enable-shared'
        configopts = '--with-pic'
    Good:
        configopts = '--enable-shared'
        configopts += ' --with-pic'
    """
    aliases = easyconfig.knowledge.parameter_aliases
    history: dict[str, list[Assignment]] = {}
    for later in easyconfig.assignments:
        name = aliases.get(later.name, later.name)
        if name not in ACCUMULATING_PARAMETERS:
            continue
        earlier = history.setdefault(name, [])
        if earlier and not later.is_augmented:
            if not later.is_nested and _loses_value(easyconfig, earlier, later):
                yield _finding(easyconfig, name, earlier, later)
            earlier.clear()
        earlier.append(later)


def _loses_value(easyconfig: Easyconfig, earlier: list[Assignment], later: Assignment) -> bool:
    if not any(one.value.plain for one in earlier) or [one.value.plain for one in earlier] == [later.value.plain]:
        return False
    since = [one for one in easyconfig.tree.body if earlier[-1].statement.lineno < one.lineno <= later.statement.lineno]
    return not any(
        isinstance(node, ast.Name) and node.id == earlier[-1].name and isinstance(node.ctx, ast.Load)
        for statement in since
        if not isinstance(statement, ast.Expr)  # `patches.append(...)` adds to the value, and keeps no copy
        for node in ast.walk(statement)
    )


def _finding(easyconfig: Easyconfig, name: str, earlier: list[Assignment], later: Assignment) -> Finding:
    first = earlier[0]
    alias = f", another name for `{first.name}`," if first.name != later.name else ""
    advice = "Merge the two" if later.value.type is dict else "Add to it with `+=`, or delete the one that is not meant"
    return Finding(
        easyconfig.source.span_of(later.target),
        f"`{later.name}`{alias} is set again, so its value from line {first.statement.lineno} is lost. {advice}",
        fix=Fix.unsafe("Add to the value with `+=`", _addition(easyconfig, name, earlier, later)),
        site=not all(one.value.text is not None and not one.value.text.strip() for one in earlier),
    )


def _addition(easyconfig: Easyconfig, name: str, earlier: list[Assignment], later: Assignment) -> list[Edit]:
    source, old, new = easyconfig.source, earlier[-1].value, later.value
    target = source.span_of(later.target)
    operator = re.compile(r"\s*=").match(source.text, target.end)
    is_simple = isinstance(later.statement, ast.Assign) and len(later.statement.targets) == 1
    if not operator or not is_simple or earlier[0].is_nested or old.type is not new.type:
        return []
    edits = [Edit(Span(target.start, operator.end()), f"{earlier[0].name} +=")]
    if new.type is list:
        return [] if name in easyconfig.knowledge.iterated_parameters and name.endswith("opts") else edits
    if new.text is None:
        return []
    separator = _separator(name, "".join(one.value.text or "" for one in earlier), new.text)
    if not separator:
        return edits
    opening = re.compile(r"""[fF]?('''|\"\"\"|'|")""").match(source.text, new.span.start)
    if opening and not isinstance(new.node, ast.Call):
        return [*edits, Edit.insert(opening.end(), repr(separator)[1:-1])]
    return [*edits, Edit.insert(new.span.start, f"{source.quote(separator)} + ")]


def _separator(name: str, old: str, new: str) -> str:
    if name.startswith("mod"):
        return "" if old.endswith("\n") or new.startswith("\n") else "\n"
    last_command = re.split(r"&&|;", old)[-1]
    if name.startswith("pre") and not _VARIABLES_ONLY.fullmatch(last_command):
        return "&& " if old.endswith(" ") else " && "
    return "" if old[-1:].isspace() or new[:1].isspace() else " "


@overwritten_options.also(Severity.ERROR, site=True)
def aliases_among_options(easyconfig: Easyconfig) -> Iterator[Finding]:
    aliases = easyconfig.knowledge.parameter_aliases
    for part in (*easyconfig.extensions, *easyconfig.components):
        entries = part.options_value.entries if part.options_value else ()
        if len(entries) == len(part.settings):
            continue
        for key, _ in entries:
            setting = part.settings.get(aliases.get(key.text or "", key.text or ""))
            if setting and setting.spelling != key.text and setting.name in ACCUMULATING_PARAMETERS:
                message = f"`{setting.spelling}` is another name for `{key.text}`, whose value is lost. Merge the two"
                yield Finding(setting.name_span, message)


@overwritten_options.also(Severity.HINT)
def replaced_defaults(easyconfig: Easyconfig) -> Iterator[Finding]:
    for defaults, parts in (
        (easyconfig.extension_defaults, easyconfig.extensions),
        (easyconfig.component_defaults, easyconfig.components),
    ):
        for name in sorted(ACCUMULATING_PARAMETERS.intersection(defaults.settings)) if defaults else ():
            assert defaults is not None
            default = defaults.settings[name].value.text
            for setting in (part.settings[name] for part in parts if name in part.settings):
                own = setting.value.text
                if default and own and not set(default.split()) <= set(own.split()):
                    yield Finding(
                        setting.name_span,
                        f"This replaces the `{name}` in `{defaults.setting.spelling}`, so {setting.section.name} is "
                        f"built without `{default.strip()}`. Repeat that here if it is needed",
                    )
