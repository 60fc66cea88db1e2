"""Changes to an easyconfig's dependencies. Each gives no edits where it cannot keep the file intact."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.dependency import Dependency, Requirement
from ecreview.model.easyconfig.item_comments import remove_with_comments
from ecreview.model.easyconfig.sections import Easyconfig, Extension, Setting
from ecreview.storage.memory import remembered
from ecreview.syntax.edit_effects import lines_fit
from ecreview.syntax.items import remove_items, spread_items
from ecreview.syntax.span import INDENT, Edit


def dependency_code(easyconfig: Easyconfig, requirement: Requirement) -> str:
    """The tuple that lists it, in the file's quotes: `('CUDA', '12.6.0', '', SYSTEM)`."""
    quote, pin = easyconfig.source.quote, requirement.toolchain
    fields = [quote(requirement.name), quote(requirement.version)]
    if requirement.versionsuffix or pin:
        fields.append(quote(requirement.versionsuffix))
    if pin:
        fields.append("SYSTEM" if pin.is_system else f"({quote(pin.name)}, {quote(pin.version)})")
    return f"({', '.join(fields)})"


def switch_version(easyconfig: Easyconfig, dependency: Dependency, version: str, versionsuffix: str) -> list[Edit]:
    """Ask for another version or suffix. No edits unless both can be written, for this dependency alone."""
    quote, steps = easyconfig.source.quote, []
    if _times_listed(easyconfig)[dependency.value.origin.node] > 1:
        return []  # a loop or a helper makes several of them
    if dependency.version_value is None and dependency.open_requirement:
        is_plain = dependency.value.is_literal and not versionsuffix
        return dependency.value.replace(f"({quote(dependency.name or '')}, {quote(version)})") if is_plain else []
    if version != dependency.version:
        steps.append(_write_version(easyconfig, dependency.version_value, version) if dependency.version_value else [])
    if easyconfig.fill(versionsuffix) != dependency.versionsuffix:
        code = "versionsuffix" if _is_own_suffix(easyconfig, dependency, versionsuffix) else quote(versionsuffix)
        is_tuple = dependency.parameter != "multi_deps"
        steps.append(dependency.set_versionsuffix(code if versionsuffix else None) if is_tuple else [])
    return [edit for step in steps for edit in step] if all(steps) else []


@remembered
def _times_listed(easyconfig: Easyconfig) -> Mapping[ast.expr, int]:
    return Counter(one.value.origin.node for one in easyconfig.all_dependencies)


def _write_version(easyconfig: Easyconfig, value: Value, version: str) -> list[Edit]:
    """Into the helper that holds it, if it serves nothing else. One that does would be left with the old version."""
    node = value.node
    if not isinstance(node, ast.Name) or node.id in easyconfig.settings:
        return value.replace_with_string(version)
    assignments = easyconfig.assignments_to(node.id)
    if len(assignments) != 1 or len(easyconfig.occurrences(node.id)) != 2 or easyconfig.is_read_indirectly(node.id):
        return []
    return assignments[0].value.replace_with_string(version) if assignments[0].value.is_literal else []


def _is_own_suffix(easyconfig: Easyconfig, dependency: Dependency, versionsuffix: str) -> bool:
    setting = easyconfig.settings.get("versionsuffix")
    is_above = setting is not None and setting.spelling == "versionsuffix" and setting.span.end < dependency.span.start
    return is_above and easyconfig.fill(versionsuffix) == easyconfig.versionsuffix


def remove_dependency(
    easyconfig: Easyconfig, dependency: Dependency, *more: Dependency, with_comments: bool = False, tidy: bool = True
) -> list[Edit]:
    """Remove one, or several of one list. None goes that has a comment, unless it is one and `with_comments` is given.

    Then its own comments go too, and no others. The last one takes the parameter with it, which builds the CST.
    With `tidy=False` an empty list stays: that is cheap, and gives edits whenever the whole removal would.
    """
    setting, source, going = easyconfig.settings[dependency.parameter], easyconfig.source, (dependency, *more)
    if _is_shared(easyconfig, setting.name) or not all(_stands_alone(easyconfig, setting, one) for one in going):
        return []
    if with_comments and not more:
        edits = remove_with_comments(dependency.value, dependency.name or "", _names(easyconfig, setting.name))
    else:
        edits = remove_items(dependency.value._file, [one.value.node for one in going])
        if any(source.comments_in(edit.span) for edit in edits) or _is_commented(easyconfig, going):
            return []
    if edits and tidy and len(setting.value.items) == len(going):
        return _remove_emptied(setting, edits, with_comments) or edits
    return edits


def _is_commented(easyconfig: Easyconfig, going: Sequence[Dependency]) -> bool:
    """A comment on a line that keeps other dependencies is not about these alone."""
    source, listed = easyconfig.source, _listed_by_line(easyconfig)
    lines = Counter(source.line_of(one.span.start) for one in going)
    emptied = {line for line, count in lines.items() if count == listed[line]}
    return any(source.comments_about(one.span) for one in going if source.line_of(one.span.start) in emptied)


@remembered
def _listed_by_line(easyconfig: Easyconfig) -> Mapping[int, int]:
    return Counter(easyconfig.source.line_of(one.span.start) for one in easyconfig.all_dependencies)


def remove_extension(extension: Extension) -> list[Edit]:
    """Remove it with its own comments, and no others."""
    easyconfig = extension.easyconfig
    if _times_written(easyconfig)[extension.value.node] > 1:
        return []
    return remove_with_comments(extension.value, extension.name or "", _names(easyconfig, "exts_list"))


@remembered
def _names(easyconfig: Easyconfig, parameter: str) -> Collection[str | None]:
    items: Sequence[Extension | Dependency]
    items = easyconfig.extensions if parameter == "exts_list" else easyconfig.all_dependencies
    return {one.name for one in items}


def _stands_alone(easyconfig: Easyconfig, setting: Setting, dependency: Dependency) -> bool:
    """Whether it is written for itself in a statement of the setting, which is not one that only adds it."""
    if dependency.iteration is not None or not dependency.value._is_written_here:
        return False
    if _times_written(easyconfig)[dependency.value.node] > 1:
        return False
    display = easyconfig.parent(dependency.value.node)
    statement = display and easyconfig.parent(display)
    if isinstance(statement, ast.AugAssign) and getattr(statement.target, "id", None) == setting.spelling:
        return len(getattr(display, "elts", ())) > 1
    return setting.span.contains(dependency.span)


@remembered
def _times_written(easyconfig: Easyconfig) -> Mapping[ast.expr, int]:
    return Counter(one.value.node for items in (easyconfig.all_dependencies, easyconfig.extensions) for one in items)


def _remove_emptied(setting: Setting, emptying: Sequence[Edit], with_comments: bool) -> list[Edit]:
    """The whole statement, unless a comment would go that is not an item's."""
    source = setting.section.easyconfig.source
    own = {comment for edit in emptying for comment in source.comments_in(edit.span)}
    if with_comments and "\n" not in source[setting.span]:
        own.update(one for one in source.comments_in(source.whole_lines(setting.span)) if "ecreview" not in one.text)
    return setting.remove() if own.issuperset(source.comments_about(setting.span)) else []


def add_dependency(easyconfig: Easyconfig, requirement: Requirement, index: int | None = None) -> list[Edit]:
    """Into the list that `requirement.parameter` names, before the item at `index` or at the end. May build the CST."""
    parameter, code = requirement.parameter, dependency_code(easyconfig, requirement)
    setting = easyconfig.settings.get(parameter)
    if setting is None:
        return easyconfig.add_setting(parameter, f"[\n    {code},\n]")
    is_iterated = any(one.parameter == parameter and one.iteration is not None for one in easyconfig.all_dependencies)
    return [] if is_iterated or _is_shared(easyconfig, parameter) else insert_into(setting, code, index)


def insert_into(setting: Setting, code: str, index: int | None) -> list[Edit]:
    """Add an item to a list that is written out."""
    if not setting.value.is_literal:
        return []
    edits = setting.value.insert(code, index)
    return edits if lines_fit(setting.section.easyconfig.source, edits) else _insert_spread(setting, code, index)


def _insert_spread(setting: Setting, code: str, index: int | None) -> list[Edit]:
    """Into a list on one line that has no room for it."""
    source = setting.section.easyconfig.source
    spread = [] if "\n" in setting.value.code else spread_items(source, setting.value.node)
    if not spread:
        return []
    opening, *items, closing = spread[0].text.split("\n")
    items.insert(len(items) if index is None else index, f"{closing}{' ' * INDENT}{code},")
    return [spread[0]._replace(text="\n".join([opening, *items, closing]))]


@remembered
def _is_shared(easyconfig: Easyconfig, parameter: str) -> bool:
    """Whether a change to the list would reach another name too."""
    setting = easyconfig.settings[parameter]
    is_chained = any(len(getattr(one.statement, "targets", ())) > 1 for one in setting.assignments)
    return is_chained or easyconfig.is_read(setting.spelling)
