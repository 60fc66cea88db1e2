import ast
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Section, Setting, Severity, Value, nearest, rule, table

_KEYS = ("files", "dirs")
_ONLY_LOADED = table("sanity_checks")["only_load_extensions"]


@rule(Severity.ERROR, site=True, notable=True, when_touched=True)
def malformed_sanity_paths(easyconfig: Easyconfig) -> Iterator[Finding]:
    """`sanity_check_paths` does not have the shape that EasyBuild expects.

    It must be a dict of exactly `files` and `dirs`, both lists and not both empty. EasyBuild finds out only after the
    installation. With `enhance_sanity_check` it allows a key to be left out, but upstream's CI does not.

    An entry is a path, a tuple of alternatives, or a dict of those by architecture. A list among the entries is a
    hint: EasyBuild reads it as alternatives too, so one of its paths is enough to pass. The strict profile also reports
    `dirs` ahead of `files`.

    Only the fix that swaps the two keys is safe.

    Bad:
        sanity_check_paths = {'files': 'bin/demo'}
    Good:
        sanity_check_paths = {'files': ['bin/demo'], 'dirs': []}
    """
    for setting in easyconfig.find("sanity_check_paths"):
        paths = setting.value
        if paths.type is dict and paths.entries:
            yield from _keys(setting)
            for key in _KEYS:
                if entries := paths.get(key):
                    yield from _entries(setting, key, entries)
        elif paths.type not in (None, dict) and paths.plain:
            yield Finding(paths, "`sanity_check_paths` must be a dict. Write `{'files': [...], 'dirs': [...]}`")


@malformed_sanity_paths.also(Severity.HINT)
def _key_order(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("sanity_check_paths"):
        paths = setting.value
        if [key.text for key, _ in paths.entries] == ["dirs", "files"] and paths.is_literal:
            message = "`dirs` comes before `files`, which is against the custom. Swap them"
            yield Finding(paths.entries[0][0], message, fix=Fix.safe("Swap them", paths.swap_entries(0, 1)))


def _keys(setting: Setting) -> Iterator[Finding]:
    paths, section = setting.value, setting.section
    missing = [key for key in _KEYS if paths.get(key) is None]
    strangers = [key for key, _ in paths.entries if key.text not in _KEYS]
    for key in strangers:
        meant = nearest(key.text or "", missing) or (missing[0] if len(missing) == len(strangers) == 1 else None)
        advice = f"Write `'{meant}'`" if meant else "It takes only `files` and `dirs`"
        fix = Fix.unsafe(f"Write `'{meant}'`", key.replace_with_string(meant)) if meant else None
        yield Finding(key, f"`{key.plain}` is no key of `sanity_check_paths`. {advice}", fix=fix)
    if strangers:
        return
    enhance = section.get("enhance_sanity_check") or section.easyconfig.get("enhance_sanity_check")
    is_enhanced = bool(enhance and enhance.plain)
    if missing and (section.kind == "top" or not is_enhanced):
        edits = paths.origin.insert(f"{section.easyconfig.source.quote(missing[0])}: []", _KEYS.index(missing[0]))
        message = f"`sanity_check_paths` needs both keys. Add `'{missing[0]}': []`"
        yield Finding(setting, message, fix=Fix.unsafe(f"Add `{missing[0]}`", edits), site=not is_enhanced)
    elif section.kind == "top" and all(value.type in (list, tuple) and not value.items for _, value in paths.entries):
        message = "`sanity_check_paths` lists nothing, which fails the check. Name a file or folder that gets installed"
        yield Finding(setting.name_span, message, site=not is_enhanced)


def _entries(setting: Setting, key: str, entries: Value) -> Iterator[Finding]:
    # EasyBuild converts between lists and tuples when it reads the file, but only at the top level.
    is_converted = setting.section.kind == "top"
    if entries.type not in (None, list) and not (is_converted and entries.type is tuple):
        edits = entries.replace(f"[{entries.code}]") if entries.type is str else []
        message = f"`{key}` must be a list. Write it in square brackets"
        yield Finding(entries, message, fix=Fix.unsafe("Make it a list", edits))
        return
    nested = []
    for entry in entries.items:
        if entry.type is str:
            if key == "files" and entry.plain[-1:] in ("", "/"):
                message = f"`'{entry.text}'` is a folder, so the check for a file fails. Move it to `dirs`"
                yield Finding(entry, message)
        elif entry.type is list:
            # `[...] + [[...]]` is a deliberate way to add computed alternatives.
            is_deliberate = any(piece.items == [entry] for piece in entries.pieces()) and len(entries.items) > 1
            nested += [] if is_deliberate and is_converted else [entry]
        elif entry.type not in (None, tuple, dict) and entry.plain is not None:
            yield Finding(entry, f"`{entry.code}` is no path. Write a string, or a tuple of alternatives")
    if nested:
        yield _nested_lists(key, nested, is_fatal=_is_checked_unconverted(setting.section))


def _is_checked_unconverted(section: Section) -> bool:
    """Most generic easyblocks only load an extension, and never look at its paths."""
    is_only_loaded = section.easyblock is not None and section.easyblock.name in _ONLY_LOADED
    is_only_loaded &= not section.get("click_autocomplete_bins")
    return section.kind == "extension" and section.name is not None and not is_only_loaded


def _nested_lists(key: str, lists: list[Value], *, is_fatal: bool) -> Finding:
    effect = "fails the check" if is_fatal else "counts as alternatives, so one of its paths is enough to pass"
    is_flat = all(isinstance(one.node, ast.List) and one.items and "\n" not in one.code for one in lists)
    edits = [edit for one in lists for edit in one.replace(one.code[1:-1].strip(" ,"))] if is_flat else []
    message = f"A list within `{key}` {effect}. Put its paths straight into `{key}`, or write a tuple for alternatives"
    severity = None if is_fatal else Severity.HINT
    return Finding(lists[0], message, fix=Fix.unsafe("Check every path", edits), severity=severity, site=is_fatal)
