"""Which revision of the software a download is: by the numbers in its name, by a commit, or as a clone."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.addresses import split_url
from ecreview.model.easyconfig.sections import Section

_COMMIT = r"(?:^|/(?:archive|blob|commit|get|raw|tarball|tree)/)([0-9a-f]{7,40})(?=$|/|\.(?:tar|tgz|zip))"


class Commit:
    """A commit that a source is pinned to."""

    def __init__(self, value: Value, digits: str) -> None:
        self.value = value
        """The file name, address or `commit` that holds it."""
        self.hash = digits
        """With as many digits as are written."""


def commit_in(text: str) -> str | None:
    """The commit hash that a download is named after, or a URL leads to. Dates and words are none."""
    for found in re.findall(_COMMIT, text):
        if len(found) == 40 or not (found.isdigit() or found.isalpha() or re.fullmatch(r"\d{8}[a-f]", found)):
            return str(found)
    return None


def differ_in_numbers(first: str, second: str) -> bool:
    """Whether two file names look like those of different versions."""
    one, other = (re.findall(r"\d+", name.removesuffix(".bz2").removesuffix(".7z")) for name in (first, second))
    return one != other


def commit_among(values: Iterable[Value | None]) -> Commit | None:
    for value in values:
        if value is not None and (digits := commit_in(value.text or "")):
            return Commit(value, digits)
    return None


class Clone:
    """A `git_config`: how EasyBuild clones a repository, which it then packs as an archive."""

    def __init__(self, section: Section, value: Value, filename: str | None) -> None:
        self._section, self._filename = section, filename
        self.value = value
        """The dict."""

    def has(self, *keys: str) -> bool:
        """Whether one of these is set to something true, or to something unknown."""
        return any(value is not None and value.plain for value in map(self.value.get, keys))

    @property
    def revision(self) -> str | None:
        """The tag or the commit."""
        return self._section.resolved(self.value.get("tag") or self.value.get("commit"))

    @property
    def is_reproducible(self) -> bool:
        """Whether each clone gives the same archive, so that a checksum can hold for it."""
        return not self.has("keep_git_dir") and (self._filename or "").endswith((".tar.xz", ".txz", ".tar"))

    @property
    def archive_url(self) -> str | None:
        """Where GitHub or GitLab serves the same files. None for other hosts, and if the clone holds more."""
        url, name = (self._section.resolved(self.value.get(key)) for key in ("url", "repo_name"))
        holds_more = self.has("recursive", "recurse_submodules", "extra_config_params", "keep_git_dir")
        if holds_more or not (url and name and self.revision):
            return None
        parts, project = split_url(url), f"{url.rstrip('/')}/{name}"
        if parts.scheme != "https" or not parts.path:
            return None
        if parts.netloc.startswith("gitlab."):
            return f"{project}/-/archive/{self.revision}/{name}-{self.revision}.tar.gz"
        return f"{project}/archive/{self.revision}.tar.gz" if parts.netloc == "github.com" else None
