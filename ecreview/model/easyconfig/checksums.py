"""What upstream's CI asks of checksums. It looks at each section alone, where `eb` joins a bundle's lists."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.downloads import Download, downloads_of
from ecreview.model.easyconfig.sections import Easyconfig, Extension, Section
from ecreview.model.easyconfig.sources import ALGORITHMS, Checksum, as_list

_SHA256 = re.compile(r"[0-9a-f]{64}")
_CHANGES_FILES = frozenset(("sources", "nosource", "patches", "postinstallpatches"))


def is_sha256(text: str | None) -> bool:
    """Whether it is 64 hexadecimal digits in lower case, which is how EasyBuild must have them."""
    return text is not None and _SHA256.fullmatch(text) is not None


def is_deprecated(easyconfig: Easyconfig) -> bool:
    return bool(easyconfig.plain("deprecated"))


def counted_files(section: Section) -> Sequence[Download] | None:
    """Those that need an entry in its `checksums`, in order. None if a list is unknown or of the wrong type.

    Unlike `eb`, the CI counts `data_sources` beside `sources`, and keeps no place for an extension's absent source.
    """
    if not _lists_are_known(section):
        return None
    files = downloads_of(section)
    fetched = sum(download.kind == "source" for download in files)
    if not fetched or not (section.get("data_sources") or len(section.items("sources")) > fetched):
        return files
    others = [Download(section, "source", one.value, index) for index, one in enumerate(section.sources)][fetched:]
    return [*files[:fetched], *others, *files[fetched:]]


def _lists_are_known(section: Section) -> bool:
    for name in ("checksums", "patches", "postinstallpatches", "crates", "sources", "data_sources"):
        value = section.get(name)
        if value and value.type not in ((list, tuple, str, dict) if name.endswith("sources") else (list, tuple)):
            return False
    switches = (section.easyconfig.get("dummy_package"), section.get("nosource"))
    if not section.is_complete or not all(switch.is_known for switch in switches if switch):
        return False
    if isinstance(section, Extension):
        return section.version_value is not None
    if section is section.easyconfig and section.items("crates"):
        return section.easyblock is not None and section.easyblock.is_a("Cargo")
    return True


def doubtful_extensions(easyconfig: Easyconfig) -> Sequence[Extension]:
    """Nearly all the thousand extensions of a bundle have one source and one SHA256, and need no closer look."""
    template = _shared_template(easyconfig)
    return [one for one in easyconfig.extensions if template is None or not _is_plainly_right(one, template)]


def _shared_template(easyconfig: Easyconfig) -> str | None:
    """The name of the one file of each extension that says nothing else. None if it is not that simple."""
    defaults = easyconfig.extension_defaults.settings if easyconfig.extension_defaults else {}
    if "dummy_package" in easyconfig.settings or _CHANGES_FILES.intersection(defaults) - {"sources"}:
        return None
    if "sources" in defaults:
        names = as_list(defaults["sources"].value)
        return names[0].text if len(names) == 1 else None
    if "source_tmpl" not in defaults or (easyconfig.easyblock and easyconfig.easyblock.is_a("JuliaBundle")):
        return "%(name)s-%(version)s.tar.gz"
    return defaults["source_tmpl"].value.text


def _is_plainly_right(extension: Extension, template: str) -> bool:
    settings, checksums = extension.settings, extension.items("checksums")
    if len(checksums) != 1 or not _CHANGES_FILES.isdisjoint(settings):
        return False
    digest: Value | None = checksums[0]
    if len(checksums[0].entries) == 1 and "source_tmpl" not in settings:
        name = template.replace("%(name)s", extension.name or "").replace("%(version)s", extension.version or "")
        digest = checksums[0].get(name)
    return digest is not None and is_sha256(digest.text)


def source_digests(easyconfig: Easyconfig) -> Iterator[tuple[Section, int, Value, str]]:
    """Each string in the entries for sources, with the entry's position. Crates and patches follow those."""
    for section in (easyconfig, *easyconfig.components, *easyconfig.extensions):
        entries = section.items("checksums") if section.version else ()
        for index, entry in enumerate(entries[: len(section.items("sources")) or 1] if entries[1:] else entries):
            for value, text in entry.strings():
                yield section, index, value, text


def refused_part(checksum: Checksum) -> tuple[Value, str | None] | None:
    """The CI takes one SHA256, `('sha256', ...)`, None or a tuple of alternatives, as they are or in a dict."""
    entry = checksum.value
    for value in [value for _, value in entry.entries] if entry.type is dict else [entry]:
        members = value.items if value.type is tuple else [value]
        if len(members) == 2 and members[0].text in ALGORITHMS:
            if members[0].text != "sha256":
                return value, members[0].text
            members = members[1:]
        for member in members:
            if member.plain is not None and not is_sha256(member.text):
                return member, "md5" if re.fullmatch(r"[0-9a-f]{32}", member.text or "") else None
    return None
