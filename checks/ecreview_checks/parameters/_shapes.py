"""The shapes of dependencies, extensions, components, sources and patches, for wrong-type."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Dependency, Easyconfig, Finding, Fix, Value, table

from ._wording import listed

TABLE = table("parameter_types")
_SEQUENCES = (list, tuple)


def kind(of: type | None) -> str:
    if of and of in (dict, list, set, tuple):
        return f"a {of.__name__}"
    words = {bool: "a truth value", float: "a number", int: "a number", str: "a string", type(None): "`None`"}
    return words.get(of or object, "of another type")


def number_for_string(easyconfig: Easyconfig, value: Value, what: str, *, is_converted: bool = False) -> Finding:
    """With `is_converted`, EasyBuild makes a string of the number itself."""
    written = value.origin
    quoted = easyconfig.source.quote(written.code)
    is_same = written.code == str(written.plain)
    loss = "" if is_same or not written.is_literal else f", which reads as `{written.plain}`"
    advice = f"Write `{quoted}`" if written.is_literal else "Make it a string"
    is_safe = is_converted and is_same and value.is_literal and not easyconfig.is_read(what.strip("`"))
    fix = Fix("Put it in quotes", is_safe, written.replace(quoted) if written.is_literal else [])
    return Finding(value, f"{what} is a number{loss}. {advice}", fix=fix, site=not (is_converted and is_same))


def toolchain_findings(value: Value, *, is_pin: bool) -> Iterator[Finding]:
    if value.type is dict:
        keys = {key.plain for key, _ in value.entries}
        fields = [entry for key, entry in value.entries if key.text != "hidden"]
        is_sound = keys >= {"name", "version"} and (is_pin or keys <= set(TABLE["toolchain_keys"]))
    elif value.type in _SEQUENCES:
        fields = [*value.items]
        is_sound = len(fields) in TABLE["lengths"]["pin" if is_pin else "toolchain"]
    elif is_pin:
        fields, is_sound = [], value.type is None or value.plain is True or value.plain is None
    else:
        fields, is_sound = [], value.type is None or (value.text or "").count(",") in (1, 2)
    if not is_sound:
        form = "('name', 'version')" if is_pin else "{'name': ..., 'version': ...}"
        yield Finding(value, f"{value.brief} is not a toolchain. Write `SYSTEM` or `{form}`")
    for field in fields if is_sound else ():
        if field.type not in (str, None):
            yield Finding(field, f"A toolchain's name and version are strings, but {field.brief} is {kind(field.type)}")


def dependency_findings(easyconfig: Easyconfig) -> Iterator[Finding]:
    unbracketed = set()
    for dependency in easyconfig.all_dependencies:
        value = dependency.value
        if dependency.requirement is not None and len(value.items) == 2:
            continue
        if value.type in _SEQUENCES and value.items:
            yield from _dependency(easyconfig, dependency)
        elif dependency.parameter == "multi_deps":
            if value.type in (int, float):
                yield number_for_string(easyconfig, value, f"This version of `{dependency.name}`")
        elif value.type not in (dict, None) and dependency.parameter not in unbracketed:
            unbracketed.add(dependency.parameter)
            yield Finding(value, f"{value.brief} is not a dependency. Write each as `('name', 'version')`, in a list")


def _dependency(easyconfig: Easyconfig, dependency: Dependency) -> Iterator[Finding]:
    value, version, suffix = dependency.value, dependency.version_value, dependency.versionsuffix_value
    items = value.items
    if items[0].type not in (str, None):
        yield Finding(items[0], f"A dependency starts with its name, but {items[0].brief} is {kind(items[0].type)}")
    elif items[-1].text == "EXTERNAL_MODULE":
        if not dependency.is_external:
            yield Finding(value, "An external module has two items. Write `('name/version', EXTERNAL_MODULE)`")
    elif version is None or version.plain is None:
        message = f"The dependency {items[0].brief} has no version. Write `('name', 'version')`"
        is_glued = len(easyconfig.source.string_tokens(items[0].span)) > 1
        yield Finding(value, message, yields_to=None if is_glued else "unresolved-dependency")  # which names one
    elif version.type in (int, float):
        yield number_for_string(easyconfig, version, f"The version of {items[0].brief}")
    elif version.type is dict:
        if not version.entries or not all((key.text or "").startswith("arch=") for key, _ in version.entries):
            yield Finding(version, "A version by architecture has keys such as `'arch=x86_64'` and `'arch=*'`")
    elif version.type not in (str, None):
        yield Finding(version, f"The version of {items[0].brief} is {kind(version.type)}, and must be a string")
    elif suffix is not None and suffix.type not in (str, None, type(None)):
        empty = easyconfig.source.quote("")
        is_toolchain = len(items) == 3 and suffix.type in (dict, tuple, bool) and bool(suffix.plain)
        advice = f"Put `{empty}` in front of the toolchain" if is_toolchain else "Write a string"
        fix = Fix.unsafe("Add an empty suffix", value.origin.insert(empty, 2) if is_toolchain else [])
        yield Finding(suffix, f"The third item of a dependency is its suffix, not {suffix.brief}. {advice}", fix=fix)
    elif len(items) > 4:
        message = f"A dependency has four items at most, so {items[4].brief} is ignored. Remove it"
        yield Finding(items[4], message, site=False)
    elif dependency.toolchain_value is not None:
        yield from toolchain_findings(dependency.toolchain_value, is_pin=True)


def part_findings(easyconfig: Easyconfig) -> Iterator[Finding]:
    if len(easyconfig.sections) == 1:
        return
    # To Intel's easyblocks, `components` is a list of names.
    is_bundle = easyconfig.easyblock is not None and easyconfig.easyblock.is_a("Bundle")
    for part in (*easyconfig.extensions, *(easyconfig.components if is_bundle else ())):
        value, version, options = part.value, part.version_value, part.options_value
        if value.type in (str, None) or (len(value.items) == 3 and part.is_complete and part.name and part.version):
            continue
        is_sized = value.type in _SEQUENCES and len(value.items) in TABLE["lengths"][part.kind]
        if not is_sized or part.name_value.type not in (str, None):
            yield Finding(value, f"Write this {part.kind} as `('name', 'version', {{options}})`, not as {value.brief}")
        elif options is not None and options.type not in (dict, None):
            yield Finding(options, f"The options of `{part.name}` are {kind(options.type)}, and must be a dict")
        elif version is not None and version.type in (int, float):
            yield number_for_string(easyconfig, version, f"The version of `{part.name}`")
        elif version is not None and version.type in (dict, list, tuple):
            yield Finding(version, f"The version of `{part.name}` is {kind(version.type)}, and must be a string")


def download_findings(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("sources"):
        items = setting.value.items
        if len(items) > 1 and setting.section.kind == "extension" and setting.section.name:
            yield Finding(items[1], f"An extension has one source, but `{setting.section.name}` has {len(items)}")
        for source in items:
            name = source.get("filename") or source
            if name.type not in (str, None) and not (name is source and source.type is dict):
                advice = "Write a file name, or a dict with `filename` and `extract_cmd`"
                yield Finding(name, f"EasyBuild does not accept {kind(name.type)} as a source. {advice}")
            elif (urls := source.get("source_urls")) is not None and urls.text:
                yield string_for_list(urls, "source_urls")
            if (command := source.get("extract_cmd")) and (finding := _without_one_placeholder(command)):
                yield finding
    for setting in easyconfig.find("patches", "postinstallpatches"):
        for patch in setting.value.items:
            if message := _patch_fault(easyconfig, patch):
                yield Finding(patch, message)


def _without_one_placeholder(command: Value) -> Finding | None:
    """EasyBuild fills in the templates, and then computes `command % path`."""
    rest = re.sub(r"%%|%\(\w+\)s", "", command.text or "")
    if command.text and "%" not in rest:
        return Finding(
            command, f"{command.brief} has no `%s`, so EasyBuild crashes. Write it where the file's path goes"
        )
    if rest.count("%s") > 1:
        message = "EasyBuild fills in one `%s` of an `extract_cmd`, and crashes on a second"
        return Finding(command, f"{message}. Start with `file=%s && `, and use `$file`")
    return None


def string_for_list(value: Value, name: str) -> Finding:
    fix = Fix.unsafe("Put it in a list", value.replace(f"[{value.code}]"))
    return Finding(value, f"`{name}` takes a list, not a string. Put {value.brief} in brackets", fix=fix)


def _patch_fault(easyconfig: Easyconfig, patch: Value) -> str | None:
    if patch.type in _SEQUENCES:
        if len(patch.items) == 2 and patch.items[1].type in (int, str, None):
            return None
        return f"{patch.brief} is not a patch. Pair the file name with a level or a folder"
    if patch.type not in (str, dict, None):
        return f"{patch.brief} is not a patch. Write a file name, a pair or a dict"
    if patch.get("copy") is not None:
        is_mixed = patch.get("level") is not None or patch.get("sourcepath") is not None
        return "A file that is copied has no `level` or `sourcepath`. Remove that key, or `copy`" if is_mixed else None
    name, endings = (patch.get("name") or patch).text, tuple(easyconfig.knowledge.patch_endings)
    if name is None or name.endswith(endings) or name.endswith(")s"):
        return None
    return f"A patch must end in {listed(endings)}. Rename `{name}`, or to copy it write `('{name}', '.')`"
