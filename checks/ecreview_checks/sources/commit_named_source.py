from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

from ecreview.api import (
    CommandLine,
    Download,
    Easyconfig,
    Finding,
    Fix,
    Repository,
    Section,
    Severity,
    commands_of,
    precedents,
    remembered,
    rule,
    sources_in,
    split_url,
    store_as,
)

_HASH = r"(?=[0-9]{0,39}[a-f])(?=[a-f]{0,39}[0-9])[0-9a-f]{7,40}"
_HASH_NAME = re.compile(rf"({_HASH})(\.(?:tar(?:\.\w+)?|tgz|tbz2|txz|zip))")
_PROJECT = r"/([\w.+-]+?)(?:/-)?/(?:archive|get|tarball)\b"
_SHORT = 7
_MOST_URLS = 50


@rule(Severity.WARNING, notable=True)
def commit_named_source(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A source is stored under a bare commit hash.

    Sources of all versions share a folder, where nobody can tell what such a file holds. Download it by its hash and
    store it under the project's name. A name of digits only is taken for a date.

    It is a warning where the source shares the `source_urls` of several projects, so that not even the easyconfig says
    whose commit it is. Otherwise it is a hint, and only for the strict profile if the software's other easyconfigs
    store their sources so too.

    The fix is unsafe, since sites have to download the file again. It takes the project from the folder that the file
    is extracted to, or from its URL, and renames the checksum's key and comment too. There is none if a command
    or `checksums.json` has the old name.

    Bad:
        sources = ['0a1b2c3d4e5f.tar.gz']
    Good:
        sources = [{
            'download_filename': '0a1b2c3d4e5f.tar.gz',
            'filename': 'demo-0a1b2c3.tar.gz',
        }]
    """
    for download in sources_in(easyconfig):
        if (match := _HASH_NAME.fullmatch(download.name or "")) is None:
            continue
        project = _project(download)
        name, code = f"{project}-{match[1][:_SHORT]}{match[2]}", _code(download.section, project, match[1], match[2])
        # The old name would stay behind as a key of `checksums.json`, or in a command that uses the file.
        is_stored = download.checksum is None and bool(repository.digests_of(download))
        is_used = download.name in _named_in_commands(easyconfig)
        yield Finding(
            download.name_value,
            f"`{download.name}` does not say what it holds. Download it with `download_filename`, "
            f"and store it with a `filename` such as `{name}`",
            fix=None if is_stored or is_used else Fix.unsafe(f"Store it as `{name}`", store_as(download, name, code)),
            severity=None if len(_projects(download)) > 1 else Severity.HINT,
            notable=not _is_customary(easyconfig, repository),
        )


@remembered
def _is_customary(easyconfig: Easyconfig, repository: Repository) -> bool:
    return any(_HASH_NAME.fullmatch(name) for entry in precedents(easyconfig, repository) for name in entry.checksums)


@remembered
def _named_in_commands(easyconfig: Easyconfig) -> Collection[str]:
    return {match[0] for one in commands_of(easyconfig) for match in _HASH_NAME.finditer(easyconfig.fill(one.text))}


@remembered
def _helpers_by_text(easyconfig: Easyconfig) -> Mapping[str | None, str]:
    return {value.text: name for name, value in reversed([*easyconfig.variables.items()]) if name != "version"}


def _projects(download: Download) -> list[str]:
    matches = (re.search(_PROJECT, split_url(url).path) for url in download.written_urls[:_MOST_URLS])
    return sorted({str(match[1]) for match in matches if match})


def _project(download: Download) -> str:
    command = download.section.resolved(download.value.get("extract_cmd"))
    folder = _extraction_folder(command) if command else None
    projects = _projects(download)
    if len(projects) == 1 and (not folder or download.value.get("source_urls")):
        return projects[0]
    if folder:  # it may have a short name for the project: `clang` for clang-cindex
        return min((name for name in projects if name.lower().startswith(folder.lower())), key=len, default=folder)
    return download.section.name or "source"


def _extraction_folder(command: str) -> str | None:
    options = [word for call in CommandLine(command).calls for word in call.options(("-C", "--directory"))]
    paths = [word.argument or word[2:] for word in options if word.startswith(("-C", "--directory="))]
    return next((match[1] for path in paths if (match := re.search(r"/([\w.+-]+)/?$", path))), None)


def _code(section: Section, project: str, commit: str, ending: str) -> str:
    """The new name, written so that it follows the commit when that is updated."""
    quote = section.easyconfig.source.quote
    if section.version == commit[:_SHORT]:
        return quote(f"{project}-%(version)s{ending}")
    if helper := _helpers_by_text(section.easyconfig).get(commit):
        cut = f"[:{_SHORT}]" if len(commit) > _SHORT else ""
        return "f" + quote(f"{project}-{{{helper}{cut}}}{ending}")
    return quote(f"{project}-{commit[:_SHORT]}{ending}")
