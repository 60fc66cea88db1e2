"""What fitted the file that an easyconfig was copied from, and does not fit this one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Download,
    Easyconfig,
    Finding,
    Repository,
    constant_for,
    downloads_of,
    namesakes,
    precedents,
    toolchain_use,
)

from ._wording import letters, removal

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
            # What is carried along from version to version is merged without a word.
            yield Finding(setting, message, fix=fix, notable=not precedents(easyconfig, repository))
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
        is_used = any(f"%({name})" in text for _, _, text in easyconfig.strings)
        if is_known and not is_used and not (name == "github_account" and _has_constant(easyconfig, repository)):
            yield name, f"no address has `%({name})s` in it"


def _has_constant(easyconfig: Easyconfig, repository: Repository) -> bool:
    """Whether source-constant asks for an address that uses `github_account`."""
    unlisted, texts = repository.unlisted_constants(easyconfig.source.path), easyconfig.knowledge.constants
    constants = (constant_for(one, url, unlisted) for one in easyconfig.find("source_urls") for url in one.value.items)
    return any(one and "%(github_account)s" in str(texts[one.name]) for one in constants)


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
    if subject is None or letters(name) in letters(text) or letters(subject[1]) in letters(name):
        return
    for entry in repository.named(subject[1])[-1:]:
        other = repository.load(entry)
        if other and " ".join((other.text("description") or "").split()) == text:
            message = f"This is the description of {entry.name}. Write that of {name}"
            is_new = not precedents(easyconfig, repository)
            yield Finding(easyconfig.settings["description"].value, message, notable=is_new)


def copied_homepage(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """Of new software only, since this looks at all names."""
    name, homepage = letters(easyconfig.name or ""), easyconfig.text("homepage") or ""
    if name in letters(homepage) or precedents(easyconfig, repository):
        return
    parts = {letters(one.name or "") for one in easyconfig.sections}
    for other in namesakes(easyconfig, repository):
        if letters(other) in name or letters(other) in parts:
            continue
        for loaded in filter(None, map(repository.load, repository.named(other)[-1:])):
            description = easyconfig.text("description") or ""
            # Its own description may tell that it is a part of that project.
            is_part = other.lower() in description.lower() and description != loaded.text("description")
            if loaded.text("homepage") == homepage and not is_part:
                advice = f"Write that of {easyconfig.name}, or use the name `{other}` if it is the same software"
                yield Finding(easyconfig.settings["homepage"].value, f"This is the homepage of {other}. {advice}")
                return
