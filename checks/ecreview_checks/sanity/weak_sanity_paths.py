from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Section, Severity, Value, rule, table

_STANDARD_FOLDERS = table("sanity_checks")["standard_folders"]


@rule(Severity.HINT, mentions=["sanity_check_paths"])
def weak_sanity_paths(easyconfig: Easyconfig) -> Iterator[Finding]:
    """`sanity_check_paths` lists folders that prove little or nothing.

    A folder passes as soon as anything is in it, so a check of only `bin` and `lib` misses a build that skipped the
    main program: name a few key files. `bin` adds nothing beside `bin/demo`, and `''` or `'.'` always passes.

    Folders alone are fine where they are specific, as for an R or Python package, and where they only add to an
    easyblock's own check. The fix drops implied folders. It changes the value, and so counts as unsafe.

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
        elif files.items:
            yield from _implied(setting.section, files, dirs)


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


def _implied(section: Section, files: Value, dirs: Value) -> Iterator[Finding]:
    witnesses = {"": "", ".": ""}
    for entry in files.items:
        # Each of a tuple's alternatives would have to lie in the folder.
        paths = [_path(section, text) for _, text in entry.strings()] if entry.type in (str, tuple, list) else []
        tops = {path.partition("/")[0] if "/" in path else "" for path in paths}
        if len(tops) == 1 and entry.is_known and (top := tops.pop()) in _STANDARD_FOLDERS:
            witnesses.setdefault(top, paths[0])
    implied = [one for one in dirs.items if one.text is not None and _path(section, one.text) in witnesses]
    if not implied:
        return
    first = implied[0].text or ""
    witness = witnesses[_path(section, first)]
    reason = f"is implied by `{witness}`" if witness else "always passes"
    others = {1: "", 2: f", and `'{implied[-1].text}'` too"}.get(len(implied), f", and {len(implied) - 1} more like it")
    fix = Fix.unsafe("Drop the implied folders", dirs.remove_items(implied))
    message = f"`'{first}'` {reason}. Drop it{others}, or name something more specific"
    yield Finding(implied[0], message, fix=fix, about=[one.text or "" for one in implied])
