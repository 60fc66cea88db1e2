"""The part of malformed-url about files that PyPI, CRAN, Bioconductor, CPAN and crates.io cannot have."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Download,
    Easyconfig,
    Extension,
    Finding,
    Fix,
    Severity,
    addresses_in,
    downloads_of,
)
from ecreview_checks.sources.malformed_url import malformed_url

_RANGE = r"^[<>=~^!]|[*,]|^latest$"
_REQUIREMENT = r"([\w.-]+) ?(?:\[(.+)\]|[<>=~!].*)"
_SIGNS = frozenset("<>=~^!*,[")
_FULL_VERSION = r"\d+\.\d+\.\d+([-+].+)?"
_R_REGISTRY = r"(r-project|bioconductor)\.org/(.+/)?src/contrib/"
_R_NAME = r"[A-Za-z][A-Za-z\d.]*"
_OTHER_SIGN = re.compile(r"[^A-Za-z\d.]")
_CPAN_AUTHOR = r"(.+cpan\.org/(?:CPAN/)?authors/id/)([A-Z][A-Z\d-]+)/?"


@malformed_url.also(Severity.WARNING, site=True, mentions=["exts_list", "crates"])
def requirement_for_release(easyconfig: Easyconfig) -> Iterator[Finding]:
    for extension in easyconfig.extensions:
        if finding := _requirement(extension):
            yield finding
    for crate in easyconfig.items("crates"):
        version = crate.items[1].text if len(crate.items) == 2 else None
        if version and "%(" not in version and not re.fullmatch(_FULL_VERSION, version):
            message = f"crates.io has no version `{version}` of `{crate.items[0].text}`"
            yield Finding(crate.items[1], f"{message}. Write the exact one from `Cargo.lock`, with all three numbers")


def _requirement(extension: Extension) -> Finding | None:
    name, version, place = extension.name or "", extension.version or "", extension.version_value
    if _SIGNS.isdisjoint(name + version) and not version.startswith("latest"):
        return None
    if place and re.search(_RANGE, version) and _is_asked_for(extension, version):
        message = f"EasyBuild does not pick a release for `{version}`: it puts that into the file's name"
        return Finding(place, f"{message}. Write one exact version of `{name}`")
    if (match := re.fullmatch(_REQUIREMENT, name)) and _is_asked_for(extension, name):
        extras = f", with `'use_pip_extras': '{match[2]}'`" if match[2] else ""
        return Finding(extension.name_value, f"No download is named after `{name}`. Write `{match[1]}`{extras}")
    return None


def _is_asked_for(extension: Extension, text: str) -> bool:
    """A vendor may well offer a file that is called `latest`, but no registry does."""
    urls = [url for download in downloads_of(extension)[:1] for url in download.own_urls[:1]]
    return any(text in url and (text != "latest" or re.search(r"pypi|cran|cpan", url)) for url in urls)


@malformed_url.also(Severity.WARNING, site=True, mentions=["CRAN", "src/contrib", "cpan"])
def name_against_custom(easyconfig: Easyconfig) -> Iterator[Finding]:
    for download in _one_of_each_form(easyconfig):
        if finding := _r_package(download) or _perl_module(download):
            yield finding
    for _, value, url in addresses_in(easyconfig):
        if match := re.fullmatch(_CPAN_AUTHOR, url):
            mended = f"{match[1]}{match[2][0]}/{match[2][:2]}/{match[2]}"
            fix = Fix.unsafe("Mend the address", value.origin.replace_with_string(mended))
            yield Finding(value, f"CPAN sorts its authors by their first letters. Write `{mended}`", fix=fix)


def _one_of_each_form(easyconfig: Easyconfig) -> list[Download]:
    """Of the many extensions that get their downloads in one way, the first stands for all."""
    forms: dict[object, Extension] = {}
    for one in easyconfig.extensions:
        sign = _OTHER_SIGN.search(one.name or "")
        forms.setdefault((sign and sign[0], *map(one.get, ("sources", "source_tmpl", "source_urls"))), one)
    downloads = (download for section in (easyconfig, *forms.values()) for download in downloads_of(section))
    return [one for one in downloads if one.kind == "source" and one.remote_name and "%(" not in one.remote_name]


def _r_package(download: Download) -> Finding | None:
    section, remote = download.section, download.remote_name or ""
    if re.fullmatch(rf"(.+/)?{_R_NAME}_.+\.tar\.gz", remote) and "/" not in (section.name or ""):
        return None
    if not download.own_urls or not all(re.search(_R_REGISTRY, url) for url in download.own_urls):
        return None
    name, version = section.name or "", section.version or ""
    if isinstance(section, Extension) and name in remote and not re.fullmatch(_R_NAME, name):
        message = f"`{name}` cannot be the name of an R package, which has only letters, digits and dots"
        advice = "give it the `source_urls` of its repository" if "/" in name else "no prefix such as `r-`"
        return Finding(section.name_value, f"{message}. Write the name that `library` takes, and {advice}")
    message = f"EasyBuild asks for `{remote}`, but R's packages are named as in `{name}_{version}.tar.gz`"
    template = "'%(name)s_%(version)s.tar.gz'"
    if isinstance(section, Extension) and download.value is section.name_value:
        return Finding(section, f"{message}. Add `'source_tmpl': {template}` to `exts_default_options`")
    place = download.value.get("download_filename") or download.name_value
    if remote != f"{name}-{version}.tar.gz" or not re.fullmatch(_R_NAME, name):
        return Finding(place, f"`{remote}` cannot be an R package's file. Those are named `<package>_<version>.tar.gz`")
    fix = Fix.unsafe("Write `_`", place.replace_with_string(template.strip("'")))
    return Finding(place, f"{message}. Write `{template}`", fix=fix)


def _perl_module(download: Download) -> Finding | None:
    section, remote = download.section, download.remote_name or ""
    if "::" not in remote or not download.own_urls or not all("cpan" in url for url in download.own_urls):
        return None
    template = f"{(section.name or '').replace('::', '-')}-%(version)s.tar.gz"
    message = f"EasyBuild asks for `{remote}`, and no file at CPAN has `::` in its name"
    place = section.span if download.is_inherited else download.name_value.span
    return Finding(place, f"{message}. Name that of its distribution, such as `'source_tmpl': '{template}'`")
