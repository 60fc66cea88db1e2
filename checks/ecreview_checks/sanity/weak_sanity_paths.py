from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Edit, Finding, Fix, Setting, Severity, Span, Value, rule

_STANDARD_FOLDERS = ("bin", "sbin", "lib", "lib64", "include", "share", "man", "etc")


@rule(Severity.HINT)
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
        if not files.items and _are_vague(setting, dirs):
            names = ", ".join(f"`{text}`" if text else "`''`" for _, text in dirs.strings())
            message = f"Only folders are checked ({names}), and any content passes. List a few key files too"
            yield Finding(files if files.is_literal else setting, message)
        elif files.items:
            yield from _implied(setting, files, dirs)


def _path(setting: Setting, text: str) -> str:
    return setting.section.fill(text).removeprefix("./").rstrip("/")


def _are_vague(setting: Setting, dirs: Value) -> bool:
    section = setting.section
    easyblock, enhance = section.easyblock, section.get("enhance_sanity_check")
    if section is not section.easyconfig or easyblock is None or (enhance and enhance.plain) or not dirs.is_known:
        return False
    paths = [_path(setting, text) for _, text in dirs.strings()]
    # Packages for a language are also checked by loading them.
    if easyblock.is_a("Extension") or section.easyconfig.extensions:
        return False
    own = (section.name or "").lower()
    return bool(paths) and not any(_is_specific(path.lower(), own) for path in paths)


def _is_specific(path: str, software: str) -> bool:
    if path in ("", ".", *_STANDARD_FOLDERS):
        return False
    return "/" in path or software in path or path in software or any(character.isdigit() for character in path)


def _implied(setting: Setting, files: Value, dirs: Value) -> Iterator[Finding]:
    witnesses = {"": "", ".": ""}
    for entry in files.items:
        # Each of a tuple's alternatives would have to lie in the folder.
        paths = [_path(setting, text) for _, text in entry.strings()] if entry.type in (str, tuple, list) else []
        tops = {path.partition("/")[0] if "/" in path else "" for path in paths}
        if len(tops) == 1 and entry.is_known and (top := tops.pop()) in _STANDARD_FOLDERS:
            witnesses.setdefault(top, paths[0])
    implied = [one for one in dirs.items if one.text is not None and _path(setting, one.text) in witnesses]
    if not implied:
        return
    first = implied[0].text or ""
    witness = witnesses[_path(setting, first)]
    reason = f"is implied by `{witness}`" if witness else "always passes"
    others = "".join(f", and `'{one.text}'` too" for one in implied[1:2] if len(implied) == 2)
    others = others or (f", and {len(implied) - 1} more like it" if len(implied) > 2 else "")
    yield Finding(
        implied[0],
        f"`'{first}'` {reason}. Drop it{others}, or name something more specific",
        fix=Fix.unsafe("Drop the implied folders", lambda: _removal(setting, dirs, implied)),
    )


def _removal(setting: Setting, dirs: Value, implied: list[Value]) -> list[Edit]:
    source = setting.section.easyconfig.source
    if not dirs.is_literal or not all(dirs.span.contains(one.span) for one in dirs.items):
        return []
    if source.comments_in(dirs.span):
        return []
    kept = [one for one in dirs.items if one not in implied]
    if not kept or "\n" not in dirs.code:
        return dirs.replace(f"[{', '.join(one.code for one in kept)}]")
    # Each goes with the gap to the next entry; those at the end, with the gap to the last one that stays.
    last = dirs.items.index(kept[-1])
    pairs = zip(dirs.items[:last], dirs.items[1:])
    edits = [Edit(Span(one.span.start, following.span.start)) for one, following in pairs if one in implied]
    return [*edits, Edit(Span(kept[-1].span.end, dirs.items[-1].span.end))]
