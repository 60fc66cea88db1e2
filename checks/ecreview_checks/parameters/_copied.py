"""Texts that fitted the file that an easyconfig was copied from, and do not fit this one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Easyconfig,
    Finding,
    Repository,
    has_precedents,
    namesakes,
)

from ._wording import letters

_ADDRESSES = ("docurls", "homepage")
_SHOWN_TO_USERS = (*_ADDRESSES, "description", "modloadmsg", "whatis")
_VERSION = r"(?<![\d.])\d+(?:\.\d+)+(?!\.?\d)"
_INNER_DOT = r"\.\d(?<=\d\.\d)"
_SUBJECT = re.compile(r"\s*(?:The )?([\w+-]{3,})")


def other_versions(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """In what users read. Elsewhere an old number may well be that of a library or a folder."""
    for name in _SHOWN_TO_USERS:
        value = easyconfig.get(name)
        for string, text in value.strings() if value else ():
            if not re.search(_INNER_DOT, text):
                continue
            own = [f"{one.version}." for one in easyconfig.sections]
            own += [f"{one.version}." for one in easyconfig.all_dependencies]
            numbers = [one for one in re.findall(_VERSION, text) if not any(it.startswith(f"{one}.") for it in own)]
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
    name, text = easyconfig.name or "", easyconfig.text("description") or ""
    if name.lower() in text.lower():
        return
    text = " ".join(text.split())
    subject = _SUBJECT.match(text)
    if subject is None or letters(subject[1]) in letters(name) or letters(name) in letters(text):
        return
    for entry in repository.named(subject[1])[-1:]:
        other = repository.load(entry)
        if other and " ".join((other.text("description") or "").split()) == text:
            message = f"This is the description of {entry.name}. Write that of {name}"
            is_new = not has_precedents(easyconfig, repository)
            yield Finding(easyconfig.settings["description"].value, message, notable=is_new)


def copied_homepage(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """Of new software only, since this looks at all names."""
    name, homepage = letters(easyconfig.name or ""), easyconfig.text("homepage") or ""
    if "." not in homepage or name in letters(homepage) or has_precedents(easyconfig, repository):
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
