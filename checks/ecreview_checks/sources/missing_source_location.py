from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Comment, Easyconfig, Finding, Repository, Severity, Span, downloads_of, nearest, rule, table
from ecreview_checks.sources._checksums import reaching

_CI = table("source_tests")
_FETCHING = ("sources", "data_sources", "patches", "crates", "exts_list", "components")
_WITHOUT_DEFAULT_ADDRESS = table("downloads")["packages_without_default_address"]
_NEEDS_LOGIN = rf"\w/({'|'.join(table('downloads')['folders_behind_a_login'])})(/|$)"
_BY_HAND = (
    r"(?i)manual(ly)? download|download(ed)? (\w+ ){0,3}manually|(must|needs? to|has to) be downloaded"
    r"|(requires?|needs?|after|behind) (an? )?(free )?(registration|log-?in|account)"
    r"|registration (is )?(required|needed)"
    r"|(register|log ?in|sign up) (\S+ ){0,4}(to|and) (download|get|obtain)|no (longer )?direct(ly)? download"
)
_SIGNS_OF_BY_HAND = ("download", "reg", "log", "account", " up ")
"""Each match has one of these, and they are far quicker to look for."""
_IN_CASE = r"(?i)\b(may|might|if|suggested|recommended)\b"


@rule(Severity.ERROR, when_touched=True)
def missing_source_location(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """Nothing says where the sources come from.

    Upstream's CI wants `source_urls`, a `git_config`, `crates`, `channels` or `download_instructions`, unless the
    easyblock has no sources or, like PythonPackage, a default address. It does not look into `exts_default_options` or
    `default_component_specs`.

    For a download behind a login or a licence, write `download_instructions`: EasyBuild shows them when it cannot find
    the file, whereas nobody sees a comment. In a file that passes the CI, such a comment or an address behind a login
    is a hint. It is a warning if there are `source_urls`, but nothing to fetch from them; or if a package of Perl, R
    or Ruby has none in a bundle where others do.

    Bad:
        # Log in to download the sources.
        sources = [SOURCE_TAR_GZ]
    Good:
        sources = [SOURCE_TAR_GZ]
        download_instructions = 'Log in at https://example.org/demo and download the sources.'
    """
    if _passes_ci(easyconfig, repository):
        return
    if nearest("source_urls", easyconfig.settings.keys() - easyconfig.knowledge.parameters.keys(), 0.85):
        return  # misspelt, which unknown-parameter reports
    name = easyconfig.sources[0].filename if easyconfig.sources else None
    if defaults := next((one for one in easyconfig.find("source_urls") if one.section is not easyconfig), None):
        message = "Upstream's CI does not see `source_urls` among the defaults. Set them at the top level as well"
        yield Finding(defaults.name_span, message)
    elif name and "://" in name:
        message = f"Upstream's CI does not see the address in `{name}`. Move all but the file name to `source_urls`"
        yield Finding(easyconfig.sources[0], message, yields_to="malformed-url")
    else:
        setting = easyconfig.settings.get("sources") or easyconfig.settings.get("data_sources")
        subject = f"`{name}` comes" if name else "the sources come"
        advice = "Add `source_urls`, or `download_instructions` if it takes a manual download"
        if not any(map(easyconfig.get, _FETCHING)):
            advice = "Add `sources` and `source_urls`, or use `Bundle` for a bare module"
        elif _manual_download_comment(easyconfig):
            advice = "Turn the comment on downloading into `download_instructions`, which EasyBuild shows to the user"
        # `source_urls` go above the sources, and `download_instructions` below their checksums.
        last = easyconfig.settings.get("checksums") or setting
        place = reaching(easyconfig, setting.name_span, last.span) if setting and last else easyconfig
        yield Finding(place, f"Nothing says where {subject} from. {advice}")


@missing_source_location.also(Severity.WARNING, site=True, mentions=["exts_list"])
def extension_from_nowhere(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    if any(map(easyconfig.get, ("source_urls", "download_instructions"))) or not _passes_ci(easyconfig, repository):
        return
    for extension in easyconfig.extensions:
        if extension.get("source_urls") or extension.get("download_instructions") or not extension.is_complete:
            continue
        easyblock = extension.easyblock
        if easyblock is None or easyblock.name not in _WITHOUT_DEFAULT_ADDRESS:
            continue
        own = {one.filename for section in (easyconfig, *easyconfig.components) for one in downloads_of(section)}
        for source in (one for one in downloads_of(extension) if one.kind == "source" and one.filename not in own):
            if source.urls and not source.own_urls and not repository.local_file(source):
                message = f"Nothing says where `{source.filename}` comes from"
                yield Finding(extension, f"{message}. Give `{extension.name}` its `source_urls`")


@missing_source_location.also(Severity.WARNING, mentions=["source_urls"])
def nothing_to_fetch(easyconfig: Easyconfig) -> Iterator[Finding]:
    setting, easyblock = easyconfig.settings.get("source_urls"), easyconfig.easyblock
    if not (setting and setting.value.items and easyblock and easyblock.is_generic and easyconfig.is_complete):
        return
    if not any(map(easyconfig.get, _FETCHING)) and not nearest(
        "sources", easyconfig.settings.keys() - {"source_urls"}, 0.8
    ):
        message = "There are `source_urls` but no `sources`, so EasyBuild downloads nothing"
        yield Finding(setting.name_span, f"{message}. List the file's name in `sources`, and keep only its folder here")


@missing_source_location.also(Severity.HINT, notable=True)
def instructions_in_comment(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    if not easyconfig.sources or easyconfig.get("download_instructions") or not _passes_ci(easyconfig, repository):
        return
    # A clone needs no hands, and nor does a form that the address fills in.
    if any(source.git_config or "?" in (source.remote_name or "") for source in easyconfig.sources):
        return
    urls = easyconfig.get("source_urls")
    if comment := _manual_download_comment(easyconfig):
        yield Finding(comment, "Only a comment tells how to get the sources. Put it in `download_instructions`")
    elif urls and urls.items and all(re.search(_NEEDS_LOGIN, url.text or "") for url in urls.items):
        yield Finding(urls, f"`{urls.items[0].text}` needs a login. Say how to get in with `download_instructions`")


def _passes_ci(easyconfig: Easyconfig, repository: Repository) -> bool:
    """Also true if that cannot be known. The test goes by the easyblock's name, and not by its ancestry."""
    easyblock = easyconfig.easyblock
    if easyblock is None or not easyconfig.is_complete:
        return True
    for name in _CI["locating_parameters"]:
        if value.plain if (value := easyconfig.get(name)) else easyblock.options.get(name):
            return True
    if any(one.value.type is None or one.git_config or one.value.get("source_urls") for one in easyconfig.sources):
        return True
    lists = [easyconfig.get(name) for name in ("exts_list", "components")]
    if any(one and one.type is None for one in lists) or repository.exempts(
        "software_without_sources", easyconfig.name
    ):
        return True
    if repository.exempts("easyblocks_without_sources", easyblock.name):
        return True
    parts = (*easyconfig.extensions, *easyconfig.components)
    return any("source_urls" in part.settings or not part.is_complete for part in parts)


def _manual_download_comment(easyconfig: Easyconfig) -> Comment | None:
    """Above the last setting about sources: later comments are about something else, such as a database."""
    comment = next((one for one in easyconfig.source.comments if _is_about_manual_download(one.text)), None)
    if comment is None:
        return None
    settings = [easyconfig.settings.get(name) for name in ("source_urls", "sources", "data_sources", "checksums")]
    above = easyconfig.source.whole_lines(Span(0, max((one.span.end for one in settings if one), default=0)))
    return comment if comment.span.start < above.end else None


def _is_about_manual_download(text: str) -> bool:
    may_be = any(map(text.lower().__contains__, _SIGNS_OF_BY_HAND))
    return may_be and bool(re.search(_BY_HAND, text)) and not re.search(_IN_CASE, text)
