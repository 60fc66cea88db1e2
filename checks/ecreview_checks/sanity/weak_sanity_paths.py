from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Section, Severity, Value, checked_paths, rule, table

_STANDARD_FOLDERS = table("sanity_checks")["standard_folders"]
_LIBRARY = "a library or a subfolder"
_HOLD_THE_SOFTWARE = {"bin": "a program", "include": "a header", "lib": _LIBRARY, "lib64": _LIBRARY}


@rule(Severity.HINT, notable=True, mentions=["sanity_check_paths"])
def weak_sanity_paths(easyconfig: Easyconfig) -> Iterator[Finding]:
    """`sanity_check_paths` lists folders that prove little or nothing.

    A folder passes as soon as anything is in it, so a check of only `bin` and `lib` misses a build that skipped the
    main program: name a few key files. `bin` adds nothing beside `bin/demo`, and `''` or `'.'` always passes.

    Folders alone are fine where they are specific, as for an R or Python package, and where they only add to an
    easyblock's own check. Beside a program or a library, a needless or bare folder does no harm, so only the strict
    profile reports it. The fix drops implied folders. It changes the value, and so counts as unsafe.

    Bad:
        sanity_check_paths = {'files': [], 'dirs': ['bin', 'lib']}
    Bad:
        sanity_check_paths = {'files': ['bin/demo'], 'dirs': ['bin']}
    Good:
        sanity_check_paths = {'files': ['bin/demo'], 'dirs': []}
    """
    for setting in easyconfig.find("sanity_check_paths"):
        files, dirs = setting.value.get("files"), setting.value.get("dirs")
        if files is None or dirs is None or files.type is not list or dirs.type is not list or not dirs.items:
            continue
        if not files.items and setting.section is easyconfig and _are_vague(easyconfig, dirs):
            names = ", ".join(f"`{text}`" if text else "`''`" for _, text in dirs.strings())
            message = f"Only folders are checked ({names}), and any content passes. List a few key files too"
            yield Finding(files if files.is_literal else setting, message)
        elif finding := _implied(setting.section, files, dirs) or _bare(setting.section):
            yield finding


def _path(section: Section, text: str) -> str:
    return section.fill(text).removeprefix("./").rstrip("/")


def _are_vague(easyconfig: Easyconfig, dirs: Value) -> bool:
    if easyconfig.easyblock is None or easyconfig.plain("enhance_sanity_check") or not dirs.is_known:
        return False
    # Packages for a language are also checked by loading them.
    if easyconfig.easyblock.is_a("Extension") or easyconfig.extensions:
        return False
    paths = [_path(easyconfig, text).lower() for _, text in dirs.strings()]
    return bool(paths) and not any(_is_specific(path, (easyconfig.name or "").lower()) for path in paths)


def _is_specific(path: str, software: str) -> bool:
    if path in ("", ".", *_STANDARD_FOLDERS):
        return False
    return "/" in path or software in path or path in software or any(character.isdigit() for character in path)


def _implied(section: Section, files: Value, dirs: Value) -> Finding | None:
    witnesses = {"": "", ".": ""}
    listed = {_path(section, one.text) for one in dirs.items if one.text is not None}
    if listed.isdisjoint([*witnesses, *_STANDARD_FOLDERS]):
        return None
    for entry in (*files.items, *dirs.items):
        # Each of a tuple's alternatives would have to lie in the folder.
        paths = [_path(section, text) for _, text in entry.strings()] if entry.type in (str, tuple, list) else []
        tops = {path.partition("/")[0] if "/" in path else "" for path in paths}
        if len(tops) == 1 and entry.is_known and (top := tops.pop()) in _STANDARD_FOLDERS:
            witnesses.setdefault(top, paths[0])
    implied = [one for one in dirs.items if one.text is not None and _path(section, one.text) in witnesses]
    if not implied:
        return None
    # A folder that only its subfolder implies is the least of them.
    subfolders = {_path(section, text) for _, text in dirs.strings() if "/" in text}
    implied.sort(key=lambda one: witnesses[_path(section, one.text or "")] in subfolders - {""})
    first = implied[0].text or ""
    witness = witnesses[_path(section, first)]
    reason = f"is implied by `{witness}`" if witness else "always passes"
    others = {1: "", 2: f", and `'{implied[-1].text}'` too"}.get(len(implied), f", and {len(implied) - 1} more like it")
    fix = Fix.unsafe("Drop the implied folders", dirs.remove_items(implied))
    message = f"`'{first}'` {reason}. Drop it{others}, or name something more specific"
    return Finding(implied[0], message, fix=fix, notable=False, about=[one.text or "" for one in implied])


def _bare(section: Section) -> Finding | None:
    entries = checked_paths(section)
    bare = [one for one in entries if one.key == "dirs" and one.path in _HOLD_THE_SOFTWARE and not one.is_alternative]
    if not bare:
        return None
    tops = {one.path.partition("/")[0].removesuffix("64") for one in entries if "/" in one.path}
    bare = [one for one in bare if one.path.removesuffix("64") not in tops]
    has_code = any(one.key == "files" and not one.path.startswith(("include/", "share/")) for one in entries)
    # Headers are only copied, so they are there if a library is.
    bare = [one for one in bare if not (has_code and one.path == "include")]
    if not bare or not section.settings["sanity_check_paths"].value.is_known or section.plain("enhance_sanity_check"):
        return None
    message = f"`'{bare[0].path}'` passes with anything in it. Name {_HOLD_THE_SOFTWARE[bare[0].path]} there"
    return Finding(bare[0].value, message, notable=not has_code)
