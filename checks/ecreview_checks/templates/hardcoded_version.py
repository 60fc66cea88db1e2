from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from ecreview.api import (
    Easyconfig,
    Finding,
    Phrase,
    Repository,
    Setting,
    Severity,
    code_after,
    constant_for,
    feeds_only,
    has_own_templates,
    phrase_of,
    remembered,
    rule,
    template_for,
)

from ._downloads import DOWNLOADS, names_and_urls
from ._folding import Occurrence, folded, is_quotable

_PARAMETERS = re.compile(
    r"sources|data_sources|source_tmpl|source_urls|start_dir|files_to_copy|sanity_check_(paths|commands)"
    r"|modextra(paths|vars)|(?!toolchain)\w*opts|\w*cmds?|runtest"
    r"|download_instructions|docurls|mod(lua|tcl)footer|modloadmsg"
)
# Bundles have hundreds of extensions, so only these are searched in them.
_OF_PARTS = (*DOWNLOADS, "start_dir", "sanity_check_paths", "sanity_check_commands", "postinstallcmds")
# Beside one, a new template might be read as escaped.
_STRAY_PERCENT = r"%(?!\(\w+\)s)"


@rule(Severity.WARNING, notable=True)
def hardcoded_version(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A version is spelled out or formatted in by hand, where a template would follow it.

    The next update, or `--try-software-version`, changes `version` and leaves the copy behind: the new module is then
    built from the old source, or checks for the wrong file. So write `%(version)s` in sources, URLs, paths and
    commands, and `%(pyver)s`, `%(javaver)s`, `%(perlver)s` or `%(rver)s` in `versionsuffix`.

    It is a warning in the top level's downloads and in the suffix. Elsewhere it is a hint, as it is where the extension
    that is the software itself repeats the number in place of `version`.

    These are mere taste: `'...' % version` or an f-string where the template does the same, a URL with a folder for
    `%(version_major_minor)s`, `python3.12` for `python%(pyshortver)s`, `cuda12` in a download for `cuda%(cudamajver)s`,
    and a dependency's suffix that repeats the version of Python or its kin.

    Patch names and checksum keys keep their literal version. So do options that extensions or components inherit,
    since there the template would mean their version.

    The fix is safe, and is offered only where the string goes into nothing but that parameter.

    Bad:
        version = '2.3.1'
        source_urls = ['https://example.org/download/v2.3.1']
    Good:
        version = '2.3.1'
        source_urls = ['https://example.org/download/v%(version)s']
    """
    version = easyconfig.version
    settings = list(easyconfig.settings.values()) if version and easyconfig.source.text.count(version) > 1 else []
    settings += [one for one in easyconfig.find(*_OF_PARTS) if one.section is not easyconfig]
    found = [one for setting in settings if _PARAMETERS.fullmatch(setting.name) for one in _own_version(setting)]
    return folded(easyconfig.source, found, "Use the template")


@hardcoded_version.also(Severity.HINT)
def _less_plainly(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    found: list[Occurrence] = []
    python = easyconfig.templates.get("pyshortver", "")
    cuda = easyconfig.templates.get("cudamajver")
    has_python = "." in python and f"lib/python{python}" in easyconfig.source.text
    is_version_read = bool(re.search(r"version\b(?!\)s| =|['\"])", easyconfig.source.text))
    for setting in easyconfig.find(*filter(_PARAMETERS.fullmatch, easyconfig.all_settings)):
        found += _formatted_by_hand(setting, repository) if is_version_read else ()
        series = setting.section.templates.get("version_major_minor") if setting.name == "source_urls" else None
        if series and series != setting.section.version and has_own_templates(setting):
            found += _spelled_out(setting, "version_major_minor", series, r"(?<=[/v-])", r"(?=/|$)")
        if cuda and setting.name in DOWNLOADS:
            found += _spelled_out(setting, "cudamajver", cuda, r"(?<=[-_/]cuda)", r"(?!\.?\d)")
        if has_python and setting.name not in DOWNLOADS:
            found += _spelled_out(setting, "pyshortver", python, r"(?<=lib/python)", r"(?=/|$)")
    return folded(easyconfig.source, found, "Use the template")


def _own_version(setting: Setting) -> Iterator[Occurrence]:
    version, easyconfig = setting.section.version, setting.section.easyconfig
    if not version or not any(version in text for _, text in setting.value.strings()) or not has_own_templates(setting):
        return
    # A short version may well be a coincidence, such as the `1.0` of `libusb-1.0.so`, unless it names a download.
    is_telling = len(version) >= 5 and any(map(str.isdigit, version))
    if setting.name in DOWNLOADS:
        is_own = is_telling or bool(re.search(r"\d\.\d|\d{4}", version))
    else:
        is_asked_for = "." in version and setting.name == "sanity_check_commands" and "--version" in setting.value.code
        is_own = (is_telling or is_asked_for) and version not in _dependency_versions(easyconfig)
    severity = None if setting.name in DOWNLOADS and setting.section is easyconfig else Severity.HINT
    before, behind = r"(?<![\d.A-UW-Za-uw-z])", r"(?![\dA-Za-z]|\.\d)"
    for occurrence in _spelled_out(setting, "version", version, before, behind) if is_own else ():
        yield occurrence._replace(severity=severity)


@remembered
def _dependency_versions(easyconfig: Easyconfig) -> Collection[str | None]:
    return {one.version for one in easyconfig.all_dependencies}


def _phrases(setting: Setting, wanted: str, pattern: str = "") -> Iterator[tuple[Phrase, bool]]:
    """Each phrase that is joined into a string that has the text and the pattern, and whether that has a stray `%`."""
    for value, text in setting.value.strings():
        if wanted in text and ".patch" not in text and re.search(pattern, text):
            has_stray = bool(re.search(_STRAY_PERCENT, text))
            yield from ((phrase, has_stray) for piece in value.pieces() if (phrase := phrase_of(piece.origin)))


def _spelled_out(setting: Setting, name: str, version: str, before: str, behind: str) -> Iterator[Occurrence]:
    template, pattern = f"%({name})s", before + re.escape(version) + behind
    message = f"`{setting.spelling}` spells out the version {version}, which an update will leave behind"
    for phrase, has_stray in _phrases(setting, version, pattern):
        value = phrase.value
        # A helper that holds only the version is another version that happens to be equal, or is `version` itself.
        is_helper = value.text == version and not setting.span.contains(value.span)
        if not is_helper and phrase.has(pattern):
            is_fixable = feeds_only(setting, value) and not has_stray
            edits = phrase.with_text(pattern, template) if is_fixable else []
            places = list(filter(value.span.contains, value.find(version)))
            yield Occurrence(places[0] if len(places) == 1 else value.span, f"{message}. Write `{template}`", edits)


def _formatted_by_hand(setting: Setting, repository: Repository) -> Iterator[Occurrence]:
    section, easyconfig = setting.section, setting.section.easyconfig
    if not section.version or section.version != easyconfig.version or not has_own_templates(setting):
        return
    downloads = names_and_urls(setting) if setting.name in DOWNLOADS else ()
    unlisted = repository.unlisted_constants(easyconfig.source.path)
    constants = {one.origin.node for one in downloads if constant_for(setting, one, unlisted)}
    for phrase, has_stray in _phrases(setting, section.version):
        value = phrase.value
        if value.node in constants or "version" not in phrase.fields or has_stray:
            continue
        templates = {code: template_for(section, code) or "" for code in phrase.fields}
        edits = phrase.with_templates(templates) if all(templates.values()) else []
        is_fixable = feeds_only(setting, value)
        if edits and (is_fixable or setting.span.contains(value.span)):
            code = code_after(easyconfig.source, value.span, edits)
            advice = f"Write `{code}`" if is_quotable(code) else "Write `%(version)s`"
            message = f"`{setting.spelling}` has the version formatted in by hand. {advice}"
            yield Occurrence(value.span, message, edits if is_fixable else [])
