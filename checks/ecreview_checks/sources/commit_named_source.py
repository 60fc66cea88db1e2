from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Edit, Extension, Finding, Fix, Section, Severity, Source, Span, rule

_HASH_NAME = re.compile(r"(?=[0-9]*[a-f])(?=[a-f]*[0-9])([0-9a-f]{7,40})(\.(?:tar(?:\.\w+)?|tgz|tbz2|txz|zip))")
_MAYBE_HASH = r"""['"][0-9a-f]{7,40}['".]"""
_SHORT = 7


@rule(Severity.WARNING)
def commit_named_source(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A source is stored under a bare commit hash.

    Sources of all versions share a folder, where nobody can tell what such a file holds. Download it by its hash and
    store it under the project's name. A name of digits only is taken for a date.

    The fix is unsafe, since sites have to download the file again. It takes the project from the folder that the file
    is extracted to, or from its URL, and renames the checksum's key and comment too.

    Bad:
        sources = ['0a1b2c3d4e5f.tar.gz']
    Good:
        sources = [{
            'download_filename': '0a1b2c3d4e5f.tar.gz',
            'filename': 'demo-0a1b2c3.tar.gz',
        }]
    """
    # Naming the sources of a thousand extensions takes long, and most files hold no hash but their checksums.
    has_hash = len(easyconfig.sections) > 1 and re.search(_MAYBE_HASH, easyconfig.source.text)
    for section in easyconfig.sections if has_hash else (easyconfig,):
        if _has_usual_name(section):
            continue
        for source in section.sources:
            match = _HASH_NAME.fullmatch(source.filename or "")
            if match is None or source.filename_value is None:
                continue
            project = _project(section, source)
            name = f"{project}-{match[1][:_SHORT]}{match[2]}"
            yield Finding(
                source.filename_value,
                f"`{source.filename}` does not say what it holds. Download it with `download_filename`, "
                f"and store it with a `filename` such as `{name}`",
                fix=Fix.unsafe(
                    f"Store it as `{name}`", _renaming(section, source, name, _code(section, project, match))
                ),
            )


def _has_usual_name(section: Section) -> bool:
    """An extension whose one source starts with its own name."""
    if not isinstance(section, Extension) or section.get("sources") is not None:
        return False
    template = section.get("source_tmpl")
    return template is None or (template.text or "").startswith(("%(name)s-", "%(name)s_"))


def _project(section: Section, source: Source) -> str:
    command = section.resolved(source.value.get("extract_cmd")) or ""
    folder = re.search(r"(?:-C|--directory)[ =]*\S*/([\w.+-]+)/?(?:\s|$)", command)
    in_urls = {
        match[1] for url in source.urls if (match := re.search(r"/([\w.+-]+?)(?:/-)?/(?:archive|get|tarball)\b", url))
    }
    if len(in_urls) == 1 and (not folder or source.value.get("source_urls")):
        return in_urls.pop()
    if folder:
        # The folder may have a short name for the project: `clang` for clang-cindex.
        alike = sorted((name for name in in_urls if name.lower().startswith(folder[1].lower())), key=len)
        return alike[0] if alike else folder[1]
    return section.name or "source"


def _code(section: Section, project: str, match: re.Match[str]) -> str:
    """The new name, written so that it follows the commit when that is updated."""
    source, commit, ending = section.easyconfig.source, match[1], match[2]
    if section.version == commit[:_SHORT]:
        return source.quote(f"{project}-%(version)s{ending}")
    for helper, value in section.easyconfig.variables.items():
        if value.text == commit and helper != "version":
            cut = f"[:{_SHORT}]" if len(commit) > _SHORT else ""
            return "f" + source.quote(f"{project}-{{{helper}{cut}}}{ending}")
    return source.quote(f"{project}-{commit[:_SHORT]}{ending}")


def _renaming(section: Section, source: Source, name: str, code: str) -> list[Edit]:
    edits = _source_edits(section, source, code)
    text, checksums = section.easyconfig.source, section.get("checksums")
    if not edits or source.checksum is None or checksums is None:
        return edits
    for key in source.checksum.keys:
        if section.resolved(key) == source.filename:
            edits += key.replace(code)
    for comment in text.comments_about(checksums.span):
        if (start := text.text.find(source.filename or "", *comment.span)) >= 0:
            edits.append(Edit(Span(start, start + len(source.filename or "")), name))
    return edits


def _source_edits(section: Section, source: Source, code: str) -> list[Edit]:
    easyconfig, written, old = section.easyconfig, source.value.origin, source.filename_value
    text, quote = easyconfig.source, easyconfig.source.quote
    assert old is not None
    if written.type is dict:
        if not written.is_literal:
            return []
        if written.get("git_config") or written.get("download_filename"):
            return old.replace(code)
        index, key = next((index, key) for index, (key, _) in enumerate(written.entries) if key.text == "filename")
        return key.replace(quote("download_filename")) + written.insert(f"{quote('filename')}: {code}", index + 1)
    setting = section.settings.get(source.parameter)
    if setting is None:  # inherited, and so shared with others
        return []
    indent = text.indentation(old.span.start)
    entries = (("download_filename", old.code), ("filename", code))
    display = "{\n" + "".join(f"{indent}    {quote(key)}: {value},\n" for key, value in entries) + indent + "}"
    if isinstance(easyconfig.parent(old.node), (ast.List, ast.Tuple)):
        return old.replace(display)
    return (setting.rename("sources") if setting.name == "source_tmpl" else []) + old.replace(f"[{display}]")
