from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import Easyconfig, Edit, Finding, Fix, Setting, Severity, Span, Value, nearest, rule

from . import _easyblock_shapes, _shapes, _truths
from ._names import PROBABLE_LIKENESS, is_meant_as_parameter
from ._shapes import TABLE, kind

_TYPES = {name: one for one in (str, list, dict, object) for name in TABLE["types"][one.__name__]}
_MISSPELT_LISTS = ("checksums", "patches", "source_urls")


@rule(Severity.ERROR, site=True, when_touched=True)
def wrong_type(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A value has the wrong type or shape, or Python cannot compute it.

    EasyBuild checks the types of a dozen parameters as it loads a file. The others fail during the build or, worse, do
    not: a string is taken for a list of its letters, `'False'` for true and `1.10` for `1.1`, and a set loads its
    dependencies in a new order each time. The rule also knows the shapes of toolchains, dependencies, extensions,
    components, sources, patches, crates, `files_to_copy` and `cmds_map`, and that the lists of an iterated build must
    be equally long; that an `extract_cmd` has one `%s`; and which names Python, Perl, R and Julia can import.

    Hints: a list of one `modulename`, `'True'` where it does what `True` does, and a helper with a version as a number.
    The fixes are unsafe, except for quotes that change nothing.

    Bad:
        source_urls = 'https://example.org/downloads'
        dependencies = [('Java', '17', SYSTEM)]
    Good:
        source_urls = ['https://example.org/downloads']
        dependencies = [('Java', '17', '', SYSTEM)]
    """
    for problem in easyconfig.problems:
        if problem.kind == "other":
            yield _python_error(easyconfig, problem.node, problem.message)
    defaults = easyconfig.knowledge.parameters
    for name, settings in easyconfig.all_settings.items():
        is_known = name in _TYPES or name in defaults or name in easyconfig.knowledge.extension_keys
        declared = _TYPES.get(name) or type(defaults.get(name))
        for setting in settings:
            expected, actual = declared if is_known else _type_of_option(setting), setting.value.type
            if actual is not expected and expected in (list, str, dict) and not _is_accepted(setting):
                yield from _mismatch(easyconfig, setting, expected)
            elif actual is str and _truths.truth_of(setting.value) and _truths.is_switch(setting):
                yield _truths.quoted_truth(setting.value, name)
    for key, value in easyconfig.entries("toolchainopts"):
        if _truths.truth_of(value) and key.text:
            yield _truths.quoted_truth(value, key.text)
    if (toolchain := easyconfig.get("toolchain")) is not None:
        yield from _shapes.toolchain_findings(toolchain, is_pin=False)
    yield from _iterations(easyconfig)
    for find in (
        _shapes.dependency_findings,
        _shapes.part_findings,
        _shapes.download_findings,
        _easyblock_shapes.findings,
    ):
        for finding in find(easyconfig):
            finding.yields_to = finding.yields_to or "missing-comma"  # `('zlib' '1.3.1')` is malformed too
            yield finding


@wrong_type.also(Severity.ERROR, site=True, notable=True, mentions=["modulename"])
def _module_names(easyconfig: Easyconfig) -> Iterator[Finding]:
    options = easyconfig.get("options")
    for value in [options and options.get("modulename"), *(one.value for one in easyconfig.find("modulename"))]:
        if value is not None and value.type is list and len(value.items) == 1:
            message = f"One `modulename` needs no list. Write {value.items[0].brief}"
            yield Finding(value, message, fix=_unwrap(easyconfig, value), severity=Severity.HINT, site=False)
        elif value is not None and value.text == "False":
            fix = Fix.unsafe("Drop the quotes", value.replace("False"))
            yield Finding(value, "This imports a module named `False`. Write `False` without quotes", fix=fix)


def _python_error(easyconfig: Easyconfig, node: ast.expr, message: str) -> Finding:
    is_item = isinstance(easyconfig.parent(node), (ast.List, ast.Tuple, ast.Set))
    if is_item and isinstance(node, ast.Call) and isinstance(node.func, ast.Tuple):
        item = easyconfig.source.span_of(node.func)
        fix = Fix.unsafe("Add the comma", [Edit.insert(item.end, ",")])
        return Finding(item, "A comma is missing after this item, so Python takes the next one for a call", fix=fix)
    return Finding(easyconfig.source.span_of(node), f"Python cannot compute this: {message}")


def _type_of_option(setting: Setting) -> type | None:
    """Of an easyblock's own parameter, where its code leaves no doubt; or of the one that a misspelt key means."""
    section, easyblock = setting.section, setting.section.easyblock
    knowledge, value = section.easyconfig.knowledge, setting.value
    if easyblock is None or (setting.name in easyblock.options and value.type is str):
        return None
    if section.parameter_names is None:
        return None
    if setting.name not in section.parameter_names:
        if value.type is not str or knowledge.easyblocks_with(setting.name):
            return None
        is_key = section.kind != "top" or is_meant_as_parameter(section.easyconfig, setting.name)
        meant = nearest(setting.name, section.parameter_names, PROBABLE_LIKENESS) if is_key else None
        return list if meant in _MISSPELT_LISTS else None
    if setting.name not in easyblock.options:
        return None
    workings = knowledge.workings(easyblock)
    uses = set(workings.uses(setting.name)) - {"tested"} if workings else None
    is_text = isinstance(easyblock.options[setting.name], str) or easyblock.is_generic
    return str if uses == {"pasted"} and is_text and value.type in (bool, list, tuple, dict) else None


def _unwrap(easyconfig: Easyconfig, value: Value) -> Fix | None:
    if len(value.items) != 1 or not value.is_literal or easyconfig.source.comments_in(value.span):
        return None
    code = value.items[0].code
    return None if "\n" in code else Fix.unsafe("Take it out of the list", value.replace(code))


def _is_accepted(setting: Setting) -> bool:
    """Where EasyBuild takes a second type. An empty value of any type does nothing: empty-parameter reports it."""
    name, actual, section = setting.name, setting.value.type, setting.section
    if actual is None or not (setting.value.plain or name in TABLE["converted_to_string"]):
        return True
    if name in section.easyconfig.knowledge.iterated_parameters and name not in TABLE["dependency_lists"]:
        return actual in (list, tuple)
    if name in TABLE["iterated_by_some_easyblocks"]:
        return actual in (list, tuple) and not (section.easyblock and section.easyblock.is_generic)
    return actual.__name__ in TABLE["second_types"][section.kind].get(name, ())


def _mismatch(easyconfig: Easyconfig, setting: Setting, expected: type) -> Iterator[Finding]:
    name, value, actual = setting.name, setting.value, setting.value.type
    if expected is str and actual in (int, float):
        yield _shapes.number_for_string(
            easyconfig, value, f"`{name}`", is_converted=name in TABLE["converted_to_string"]
        )
    elif expected is list and actual is str:
        is_known = name in _TYPES or name in easyconfig.knowledge.parameters
        meant = None if is_known else nearest(name, _MISSPELT_LISTS, PROBABLE_LIKENESS)
        finding = _shapes.string_for_list(value, meant or setting.spelling)
        # A component's steps are looked up with `in`, which works on a string too.
        finding.site = name != "skipsteps" or setting.section is easyconfig
        yield finding
    elif expected is list and actual is set:
        yield _set_for_list(setting)
    elif not (expected is list and actual is tuple):
        message = f"`{setting.spelling}` takes {kind(expected)}, but {value.brief} is {kind(actual)}"
        is_prose = name in TABLE["only_printed"]
        fix = _unwrap(easyconfig, value) if expected is str else None
        yield Finding(value, message, fix=fix, severity=Severity.WARNING if is_prose else None, site=not is_prose)


def _set_for_list(setting: Setting) -> Finding:
    written = setting.value.origin
    start, end = written.span
    edits = [Edit(Span(start, start + 1), "["), Edit(Span(end - 1, end), "]")] if written.is_literal else []
    message = f"`{setting.spelling}` is a set, so its order changes from run to run. Write a list, in `[` and `]`"
    matters = len(written.items) > 1 and setting.name not in TABLE["dependency_lists"]
    return Finding(setting.name_span, message, fix=Fix.unsafe("Write a list", edits), site=matters)


def _iterations(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Each list with more than one item gives the number of builds."""
    counts = []
    builds = easyconfig.items("builddependencies")
    is_iterated = bool(builds) and all(one.type is list for one in builds)
    for name, versions in easyconfig.entries("multi_deps"):
        if versions.type in (list, tuple):
            counts.append((f"multi_deps[{name.code}]", versions, True))
        elif versions.type is not None:
            yield Finding(versions, f"`multi_deps` takes a list of versions for each name, not {versions.brief}")
    if counts and is_iterated:
        message = "`multi_deps` cannot be combined with lists in `builddependencies`. Keep one of the two"
        yield Finding(builds[0], message)
        return
    for parameter in easyconfig.knowledge.iterated_parameters:
        setting = easyconfig.settings.get(parameter)
        if setting and len(setting.value.items) > 1 and (is_iterated or parameter != "builddependencies"):
            counts.append((parameter, setting.value, False))
    for index, (label, value, is_multiple) in enumerate(counts):
        earlier = [one for one in counts[:index] if is_multiple or len(one[1].items) > 1]
        if earlier and (size := len(earlier[0][1].items)) != len(value.items):
            message = f"`{earlier[0][0]}` has a length of {size} and `{label}` of {len(value.items)}"
            yield Finding(value, f"{message}. Each item is one build, so make them equally long")
