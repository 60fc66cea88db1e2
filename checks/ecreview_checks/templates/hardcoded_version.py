from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cache

from ecreview.api import Easyconfig, Finding, Fix, Setting, Severity, Value, rule

from ._constants import constant_for
from ._folding import Occurrence, after, folded, is_quotable
from ._phrases import Field, Part, is_phrase, read_phrase
from ._places import DOWNLOADS, downloads_of, feeds_only, has_own_version, has_stray_percent, is_inherited

_PARAMETERS = (
    r"sources|data_sources|source_tmpl|source_urls|start_dir|files_to_copy|sanity_check_(paths|commands)"
    r"|modextra(paths|vars)|(?!toolchain)\w*opts|\w*cmds?|runtest"
)
# Bundles have hundreds of extensions, so only these are searched in them.
_OF_PARTS = (*DOWNLOADS, "start_dir", "sanity_check_paths", "sanity_check_commands", "postinstallcmds")
_FIELD_TEMPLATES = {"name": "name", "name.lower()": "namelower", "version": "version"}


@rule(Severity.WARNING)
def hardcoded_version(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A version is spelled out or formatted in by hand, where a template would follow it.

    The next update, or `--try-software-version`, changes `version` and leaves the copy behind: the new module is then
    built from the old source, or checks for the wrong file. So write `%(version)s` in sources, URLs, paths and
    commands, and `%(pyver)s`, `%(javaver)s`, `%(perlver)s` or `%(rver)s` in `versionsuffix`.

    These are hints: `'...' % version` or an f-string where the template does the same, a URL with a folder for
    `%(version_major_minor)s`, and a path with `python3.12` for `python%(pyshortver)s`.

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
    yield from _in_versionsuffix(easyconfig)
    version = easyconfig.version
    settings = list(easyconfig.settings.values()) if version and easyconfig.source.text.count(version) > 1 else []
    if "exts_list" in easyconfig.settings or "components" in easyconfig.settings:
        settings += [one for one in easyconfig.find(*_OF_PARTS) if one.section is not easyconfig]
    found = [one for setting in settings for one in _own_version(setting)]
    if found:
        yield from folded(easyconfig.source, found, "Use the template")


@hardcoded_version.also(Severity.HINT)
def _less_plainly(easyconfig: Easyconfig) -> Iterator[Finding]:
    found: list[Occurrence] = []
    python = easyconfig.templates.get("pyshortver")
    if f"lib/python{python}" not in easyconfig.source.text:
        python = None
    is_version_read = bool(re.search(r"version\b(?!\)s| =|['\"])", easyconfig.source.text))
    for name, settings in easyconfig.all_settings.items():
        for setting in settings if _takes_templates(name) else ():
            found += _formatted_by_hand(setting) if is_version_read else ()
            series = setting.section.templates.get("version_major_minor") if name == "source_urls" else None
            if series and series != setting.section.version and _follows_own_version(setting):
                found += _spelled_out(setting, "version_major_minor", series, r"(?<=[/v-])", r"(?=/|$)")
            if python and "." in python and name not in DOWNLOADS:
                found += _spelled_out(setting, "pyshortver", python, r"(?<=lib/python)", r"(?=/|$)")
    yield from folded(easyconfig.source, found, "Use the template")


@cache
def _takes_templates(parameter: str) -> bool:
    return bool(re.fullmatch(_PARAMETERS, parameter))


def _follows_own_version(setting: Setting) -> bool:
    return has_own_version(setting.section) and not is_inherited(setting)


def _own_version(setting: Setting) -> Iterator[Occurrence]:
    version = setting.section.version
    if not version or not _takes_templates(setting.name):
        return
    if not any(version in text for _, text in setting.value.strings()) or not _follows_own_version(setting):
        return
    dependencies = setting.section.easyconfig.all_dependencies
    before = r"(?<![\d.])(?<![A-UW-Za-uw-z])"
    # A short version may well be a coincidence, such as the `1.0` of `libusb-1.0.so`, unless it names a download.
    if len(version) < 5 or not re.search(r"\d", version):
        if setting.name not in DOWNLOADS or not re.search(r"\d\.\d|\d{4}", version):
            return
    elif setting.name not in DOWNLOADS and any(one.version == version for one in dependencies):
        return
    yield from _spelled_out(setting, "version", version, before, r"(?![\dA-Za-z]|\.\d)")


def _phrases(setting: Setting, wanted: str = "") -> Iterator[tuple[Value, str]]:
    """Each phrase that is joined into one of the setting's strings, with that whole string."""
    for value, text in setting.value.strings():
        if wanted in text and ".patch" not in text:
            yield from ((piece.origin, text) for piece in value.pieces() if is_phrase(piece.origin))


def _spelled_out(setting: Setting, name: str, version: str, before: str, behind: str) -> Iterator[Occurrence]:
    source, template = setting.section.easyconfig.source, f"%({name})s"
    pattern = before + re.escape(version) + behind

    def change(part: Part) -> list[Part]:
        return [re.sub(pattern, template, part) if isinstance(part, str) else part]

    for value, text in _phrases(setting, version):
        # A helper that holds only the version is another version that happens to be equal, or is `version` itself.
        if value.text == version and not setting.span.contains(value.span):
            continue
        phrase = read_phrase(source, value)
        if phrase is None or not re.search(pattern, text):
            continue
        if all([part] == change(part) for token in phrase.tokens for part in token.parts):
            continue
        is_fixable = feeds_only(setting, value) and not has_stray_percent(text)
        places = [span for span in value.find(version) if value.span.contains(span)]
        yield Occurrence(
            places[0] if len(places) == 1 else value.span,
            f"`{setting.spelling}` spells out the version {version}, which an update will leave behind. "
            f"Write `{template}`",
            phrase.rewrite(change) if is_fixable else [],
        )


def _formatted_by_hand(setting: Setting) -> Iterator[Occurrence]:
    section, easyconfig = setting.section, setting.section.easyconfig
    source, version = easyconfig.source, section.version
    if not version or version != easyconfig.version or not _follows_own_version(setting):
        return

    def change(part: Part) -> list[Part]:
        return [f"%({_FIELD_TEMPLATES[part.code]})s" if isinstance(part, Field) else part]

    downloads = downloads_of(setting) if setting.name in DOWNLOADS else ()
    constants = {one.origin.node for one in downloads if constant_for(setting, one)}
    for value, text in _phrases(setting, version):
        phrase = None if value.is_literal or value.node in constants else read_phrase(source, value)
        if phrase is None or "version" not in phrase.fields or not set(phrase.fields) <= set(_FIELD_TEMPLATES):
            continue
        if has_stray_percent(text) or not (edits := phrase.rewrite(change)):
            continue
        is_fixable = feeds_only(setting, value)
        if not (is_fixable or setting.span.contains(value.span)):
            continue
        if not _fields_match_templates(setting, phrase.fields):
            continue
        code = after(source, value.span, edits)
        advice = f"`{code}`" if is_quotable(code) else "`%(version)s`"
        message = f"`{setting.spelling}` has the version formatted in by hand. Write {advice}"
        yield Occurrence(value.span, message, edits if is_fixable else [])


def _fields_match_templates(setting: Setting, fields: list[str]) -> bool:
    """In an extension, `name` is still the bundle's; and a loop may bind either name anew."""
    easyconfig = setting.section.easyconfig
    names = {field.partition(".")[0] for field in fields}
    return not re.search(r"\bfor [\w, (]*\b(name|version)\b", easyconfig.source.text) and all(
        len(assignments := easyconfig.assignments_to(name)) == 1
        and assignments[0].value.text == setting.section.templates.get(name)
        for name in names
    )


def _in_versionsuffix(easyconfig: Easyconfig) -> Iterator[Finding]:
    setting = easyconfig.settings.get("versionsuffix")
    if setting is None or not (text := setting.value.text):
        return
    for dependency in easyconfig.all_dependencies:
        prefix = easyconfig.knowledge.template_prefixes.get((dependency.name or "").lower())
        # CUDA in the suffix is for cuda-versionsuffix to judge.
        if prefix in (None, "cuda") or not dependency.version or dependency.version not in text:
            continue
        if easyconfig.templates.get(f"{prefix}ver") != dependency.version:
            continue
        template = f"%({prefix}ver)s"
        written = re.escape(f"-{dependency.name}-{dependency.version}")
        better = re.sub(rf"{written}(?=-|$)", f"-{dependency.name}-{template}", text)
        if better == text:
            continue
        is_single = len(setting.assignments) == 1 and not easyconfig.source.comments_in(setting.value.span)
        edits = setting.value.replace(easyconfig.source.quote(better)) if is_single else []
        yield Finding(
            setting.value,
            f"`versionsuffix` repeats the version of {dependency.name}, {dependency.version}. Write `'{better}'`",
            fix=(Fix.safe if _only_dependencies_read(setting) else Fix.unsafe)("Use the template", edits),
        )
        return


def _only_dependencies_read(suffix: Setting) -> bool:
    """They fill in templates too. Other code might take the string apart."""
    easyconfig = suffix.section.easyconfig
    statement = suffix.assignments[0].statement
    suffixes = [one.versionsuffix_value for one in easyconfig.all_dependencies]
    readers = {one.span for one in suffixes if one is not None}
    is_plain = isinstance(statement, ast.Assign) and len(statement.targets) == 1
    return is_plain and set(easyconfig.occurrences(suffix.spelling)) <= {suffix.name_span, *readers}
