"""What fitted the file that an easyconfig was copied from, and does not fit this one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Download,
    Easyconfig,
    Finding,
    Repository,
    downloads_of,
    merged_siblings,
    namesakes,
    toolchain_use,
)

from ._wording import removal

_FOR_PARTS = {
    "exts_list": ("exts_classmap", "exts_default_options", "exts_defaultclass"),
    "components": ("default_component_specs", "default_easyblock"),
}
_ADDRESSES = ("docurls", "homepage")
_SHOWN_TO_USERS = (*_ADDRESSES, "description", "modloadmsg", "whatis")
_VERSION = re.compile(r"(?<![\d.])\d+(?:\.\d+)+(?!\.?\d)")
_SUBJECT = re.compile(r"\s*(?:The )?([\w+-]{3,})")


def idle_settings(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    if easyconfig.easyblock is None or not easyconfig.easyblock.is_generic or not easyconfig.is_complete:
        return
    for name, reason in _idle(easyconfig, repository):
        setting = easyconfig.settings[name]
        if not (setting.value.is_empty or easyconfig.is_read(name)):
            message = f"`{name}` has no effect, as {reason}. Remove it"
            fix = removal(setting, is_safe=False)
            yield Finding(setting, message, fix=fix, notable=_is_new(easyconfig, repository))
    if easyconfig.plain("toolchainopts") == {"pic": True} and easyconfig.easyblock.name.startswith("Python"):
        used = toolchain_use(easyconfig, repository)
        if used is not None and "compiler" not in used:
            message = "Nothing here shows compiled code, and Python's own extensions get `-fPIC` anyway. Remove `pic`"
            yield Finding(easyconfig.settings["toolchainopts"], message, notable=False)


def _idle(easyconfig: Easyconfig, repository: Repository) -> Iterator[tuple[str, str]]:
    settings = easyconfig.settings
    for parts, names in _FOR_PARTS.items():
        if parts not in easyconfig.source.text:
            yield from ((name, f"there is no `{parts}`") for name in names if name in settings)
    # Extensions, components and patches fall back on the top level's addresses.
    if "source_urls" in settings and len(easyconfig.sections) == 1 and "git_config" in easyconfig.source.text:
        downloads = downloads_of(easyconfig)
        if downloads and all(_needs_no_address(one, repository) for one in downloads):
            yield "source_urls", "the sources are cloned with `git_config`"
    for name in ("github_account", "bitbucket_account"):
        is_known = name in settings and all(one.value.is_known for one in settings.values())
        if is_known and not any(f"%({name})" in text for _, _, text in easyconfig.strings):
            yield name, f"no address has `%({name})s` in it"


def _needs_no_address(download: Download, repository: Repository) -> bool:
    return download.is_clone or (download.kind == "patch" and repository.local_file(download) is not None)


def other_versions(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """In what users read. Elsewhere an old number may well be that of a library or a folder."""
    own = [f"{one.version}." for one in easyconfig.sections]
    own += [f"{one.version}." for one in easyconfig.all_dependencies]
    for name in _SHOWN_TO_USERS:
        value = easyconfig.get(name)
        for string, text in value.strings() if value else ():
            numbers = [one for one in _VERSION.findall(text) if not any(it.startswith(f"{one}.") for it in own)]
            # Prose may tell of an older version. An address or the name with a number stands for this one.
            named = text.lower().replace(" v", " ").replace("-", " ")
            software = (easyconfig.name or "").lower().replace("-", " ")
            numbers = [one for one in numbers if name in _ADDRESSES or f"{software} {one}" in named]
            others = {one.version: one for one in repository.named(easyconfig.name or "")} if numbers else {}
            for number in [one for one in numbers if one in others][:1]:
                message = f"`{name}` has the version of {others[number].file_name}. Bring it up to date"
                yield Finding(string.locate(number), message)


def copied_description(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """It opens with the name of other software, whose description it is."""
    name, text = easyconfig.name or "", " ".join((easyconfig.text("description") or "").split())
    subject = _SUBJECT.match(text)
    if subject is None or _letters(name) in _letters(text) or _letters(subject[1]) in _letters(name):
        return
    for entry in repository.named(subject[1])[-1:]:
        other = repository.load(entry)
        if other and " ".join((other.text("description") or "").split()) == text:
            message = f"This is the description of {entry.name}. Write that of {name}"
            yield Finding(easyconfig.settings["description"].value, message, notable=_is_new(easyconfig, repository))


def copied_homepage(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """Of new software only, since this looks at all names."""
    name, homepage = _letters(easyconfig.name or ""), easyconfig.text("homepage") or ""
    if name in _letters(homepage) or not _is_new(easyconfig, repository):
        return
    parts = {_letters(one.name or "") for one in easyconfig.sections}
    for other in namesakes(easyconfig, repository):
        if _letters(other) in name or _letters(other) in parts:
            continue
        for loaded in filter(None, map(repository.load, repository.named(other)[-1:])):
            description = easyconfig.text("description") or ""
            # Its own description may tell that it is a part of that project.
            is_part = other.lower() in description.lower() and description != loaded.text("description")
            if loaded.text("homepage") == homepage and not is_part:
                advice = f"Write that of {easyconfig.name}, or use the name `{other}` if it is the same software"
                yield Finding(easyconfig.settings["homepage"].value, f"This is the homepage of {other}. {advice}")
                return


def _is_new(easyconfig: Easyconfig, repository: Repository) -> bool:
    """What is carried along from version to version is merged without a word."""
    return not merged_siblings(easyconfig, repository)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
