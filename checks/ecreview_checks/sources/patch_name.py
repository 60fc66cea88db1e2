from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ecreview.api import (
    Easyconfig,
    Entry,
    Finding,
    PatchFile,
    Repository,
    Section,
    Severity,
    patches_in,
    rule,
    version_key,
)
from ecreview_checks.sources._names import simplified

# Any software may be named, such as a bundled library, and any version: the one that the patch was made for.
_NAME_AND_VERSION = re.compile(r"[-_]v?\d")


@rule(Severity.HINT, mentions=["patch"])
def patch_name(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A new patch is not named `<name>-<version>_<what>.patch`.

    The name tells which software and version a patch was made for, and keeps the patches of a folder in order. The
    version may be an older one, and the name that of an extension, a component or bundled code.

    A patch that an easyconfig of another version or an older toolchain uses already keeps its name. The remark is made
    once in a run: where the patch is listed, or on the patch itself.

    Bad:
        patches = ['fix-makefile.patch']
    Good:
        patches = ['demo-1.0_fix-makefile.patch']
    """
    for patch in patches_in(easyconfig):
        name = patch.name or ""
        if not name.endswith(".patch") or "%(" in name or "/" in name or patch.alt_location:
            continue
        if (message := _complaint(name, patch.section)) and not _is_established(name, easyconfig, repository):
            yield Finding(patch.name_value, message, once=True)


@patch_name.also(Severity.HINT)
def name_of_patch_file(patch: PatchFile, repository: Repository) -> Iterator[Finding]:
    name, place = patch.source.name, patch.source.line_span(1)
    users = repository.patch_users(os.path.basename(os.path.dirname(patch.source.path))).get(name, ())
    if not users:
        if not _NAME_AND_VERSION.search(name):
            yield Finding(place, f"`{name}` has no version in its name. Name it `<name>-<version>_<what>.patch`")
        return
    easyconfig = repository.load(users[0])
    if easyconfig is None or any(_is_established(name, user, repository) for user in users):
        return
    section = next((one.section for one in patches_in(easyconfig) if one.name == name), None)
    if section and (message := _complaint(name, section)):
        yield Finding(place, message, once=True)


def _is_established(name: str, user: Easyconfig | Entry, repository: Repository) -> bool:
    """Variants for several toolchains of one generation often arrive together, so those prove nothing."""
    users, own = repository.patch_users(user.name or "").get(name, ()), user.toolchain
    ages = [version_key(entry.toolchain.version) for entry in users if own and entry.toolchain.name == own.name]
    is_older = own is not None and any(age < version_key(own.version) for age in ages)
    return is_older or any(entry.version != user.version for entry in users)


def _complaint(name: str, section: Section) -> str | None:
    stem = name.removesuffix(".patch")
    owners = [(one.name, one.version) for one in (section, section.easyconfig) if one.name and one.version]
    for software, version in owners:
        # Python packages are spelled with either.
        spelled = "[-_]".join(map(re.escape, re.split("[-_]", software)))
        if match := re.match(rf"{spelled}-(?:v?({re.escape(version)})|v?\d)", stem):
            is_bare = match[1] is not None and match.end() == len(stem)
            return f"`{name}` does not say what it changes. Name it `{stem}_<what>.patch`" if is_bare else None
    if not owners:
        return None

    software, version = next((one for one in owners if one[0].lower() in stem.lower()), owners[0])
    named = re.match(r"([A-Za-z][A-Za-z\d.+-]{0,60}?)-v?(\d+\.\d|[\da-f]{7,40}_)", stem)
    if named and not simplified(named[1]).endswith(simplified(software)):
        return None  # after bundled code

    rest = re.sub(re.escape(software), "", stem, count=1, flags=re.IGNORECASE)
    written = re.search(rf"(?<![^-_])v?({re.escape(version)}|\d+(?:\.\d+)+)(?![^-_])", rest)
    if written and (written[1] == version or written.start() <= 1):
        version, rest = written[1], rest[: written.start()] + rest[written.end() :]
        problem = f"does not start with `{software}-{version}`"
    else:
        problem = "does not say which version it was made for"
    what = re.sub(r"([-_])[-_]+", r"\1", rest).strip("-_.") or "<what>"
    return f"`{name}` {problem}. Name it `{software}-{version}_{what}.patch`"
