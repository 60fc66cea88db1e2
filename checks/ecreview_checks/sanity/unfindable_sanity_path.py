from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Easyconfig,
    Finding,
    Fix,
    InstalledPath,
    Section,
    Severity,
    Span,
    checked_paths,
    placed_text,
    root_variable,
    rule,
    table,
)

_TABLE = table("sanity_checks")
_AS_IT_IS = "is looked for exactly as written, so the check fails"
LIBRARY = r"lib[^/]+\.(so(\.\d+)*|a)"
_ORDINARY = re.compile(r"\w[\w./+-]*")
_FOLDER = re.compile(r"lib(64)?/(pkgconfig|cmake|python[^/]*/site-packages)|share/(man|doc)|libexec")


@rule(Severity.ERROR, site=True, notable=True, mentions=["sanity_check_paths"])
def unfindable_sanity_path(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The sanity check looks for a path that the installation will not have.

    Each path is joined to the installation folder as it is. So a pattern, a variable, braces or `~` are an error, and
    so is a folder such as `bin` under `files`, or a library or header under `dirs`. A path such as `/bin/demo` is a
    warning: it is looked for on the host. So is another Python's folder than that of the dependency.

    So is a path at which an easyblock that only copies puts nothing: one that `files_to_copy` cannot give, another
    name than a source's under `Binary`, or the archive's top folder under `Tarball`. The rule is silent on these if a
    command may add files.

    Likely slips are hints: any other absolute path, a library without the `lib/` that the others have, and a program
    that differs by a letter from one that a sanity command runs. The strict profile also reports a needless
    `%(installdir)s/`. All fixes are unsafe.

    Bad:
        sanity_check_paths = {'files': ['lib/libdemo*'], 'dirs': []}
    Bad:
        sanity_check_paths = {'files': ['/bin/demo'], 'dirs': []}
    Good:
        sanity_check_paths = {'files': ['bin/demo', 'lib/libdemo.a'], 'dirs': []}
    """
    for setting in easyconfig.find("sanity_check_paths"):
        section = setting.section
        found: dict[Span, Finding] = {}
        for entry in checked_paths(section):
            is_ordinary = _ORDINARY.fullmatch(entry.path)
            finding = None if is_ordinary else _unexpanded(section, entry) or _outside(section, entry)
            if not (finding or entry.is_alternative):
                finding = _wrong_kind(entry)
            if finding := finding or _needless_root(entry):
                found.setdefault(entry.value.span, finding)  # a comprehension gives many paths
        yield from found.values()


def rewriting(entry: InstalledPath, old: str, new: str) -> Fix | None:
    text, placed = entry.value.text or "", placed_text(entry.value)
    start = text.find(old)
    if start < 0 or len(entry.value.origin.pieces()) > 1 or entry.value.origin is not entry.value:
        return None
    edits = placed.replace(start, start + len(old), new)
    # A helper that is formatted into it has other uses.
    if not all(entry.value.span.start <= edit.span.start < entry.value.span.end for edit in edits):
        return None
    return Fix.unsafe(f"Write `{text.replace(old, new, 1)}`", edits)


def _unexpanded(section: Section, entry: InstalledPath) -> Finding | None:
    path, fix = entry.path, None
    root = re.escape(root_variable(section.easyconfig.name or ""))
    if own := path.startswith("$") and re.match(rf"\$\{{?(?:{root}|(?i:prefix|installdir|root))\}}?/", path):
        advice, fix = f"Write `'{path[own.end() :]}'`", rewriting(entry, own[0], "")
    elif re.search(r"\$[{(]|(^|[/._-])\$\w", path) or path.startswith("~"):
        advice = "Name the path within the installation, with templates such as `%(version)s` for what varies"
    elif re.search(r"[*?]|\[.+\]", path):
        advice = "Name the files one by one, in place of the pattern"
    elif re.search(r"\{[^{}]*(,|\.\.)[^{}]*\}|, |\s(bin|lib|lib64|include|share)/|^\s|\s$", path):
        advice = "Give each path a string of its own, with nothing else in it"
    else:
        return None
    if entry.is_alternative:
        return Finding(entry.value, f"`{path}` is not expanded, so it never matches. {advice}", severity=Severity.HINT)
    return Finding(entry.value, f"`{path}` {_AS_IT_IS}. {advice}", fix=fix)


def _outside(section: Section, entry: InstalledPath) -> Finding | None:
    path, easyblock = entry.path, section.easyconfig.easyblock
    # Modules that wrap software of the host look for it there.
    if easyblock is None or (easyblock.is_a("Bundle", "ModuleRC") and not _installs_parts(section.easyconfig)):
        return None
    if re.match(r"%\((builddir|start_dir)\)s", path) and not section.easyconfig.plain("buildininstalldir"):
        message = f"`{path}` is in the build folder, and proves nothing about the installation. Name an installed path"
        return Finding(entry.value, message, severity=Severity.WARNING)
    prefix = re.match(rf"(/usr(/local)?)?/(?=({'|'.join(_TABLE['standard_folders'])})(/|$))", path)
    if not path.startswith("/"):
        return None
    advice = f"Write `'{path[prefix.end() :]}'`" if prefix else "Write it relative to the installation folder"
    message = f"`{path}` is looked for on the host, not in the installation. {advice}"
    if prefix is None:  # may be a site's own folder for data
        return Finding(entry.value, message, severity=Severity.HINT)
    return Finding(entry.value, message, fix=rewriting(entry, prefix[0], ""), severity=Severity.WARNING)


def _installs_parts(easyconfig: Easyconfig) -> bool:
    return bool(easyconfig.components or easyconfig.extensions)


def _wrong_kind(entry: InstalledPath) -> Finding | None:
    path = entry.path
    if entry.key == "dirs" and re.fullmatch(rf"(.*/)?{LIBRARY}|.*\.(h|hpp|pc|jar)", path):
        return Finding(entry.value, f"`{path}` is a file, so the check for a folder fails. Move it to `files`")
    is_folder = entry.key == "files" and (path in _TABLE["standard_folders"] or _FOLDER.fullmatch(path))
    if is_folder and not (entry.value.text or "").endswith("/"):
        return Finding(entry.value, f"`{path}` is a folder, so the check for a file fails. Name a file in it")
    return None


def _needless_root(entry: InstalledPath) -> Finding | None:
    if not (entry.path and (entry.value.text or "").startswith("%(installdir)s/")):
        return None
    if "%(installdir)s/" not in entry.value.code:  # a helper needs it for its other uses
        return None
    message = "Sanity paths are taken from the installation folder anyway. Drop `%(installdir)s/`"
    return Finding(
        entry.value, message, fix=rewriting(entry, "%(installdir)s/", ""), severity=Severity.HINT, notable=False
    )
