from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Clone, Download, Finding, Severity, Value, nearest, rule, table

_KEYS = table("downloads")["git_config_keys"]


@rule(Severity.HINT, mentions=["git_config"])
def git_config(download: Download) -> Iterator[Finding]:
    """A source is cloned although an archive would do, is packed with no stable checksum, or cannot be cloned.

    GitHub and GitLab serve an archive of every tag and commit, which is quicker and needs no git. A clone is right when
    the build needs submodules or the `.git` folder, when it is itself a submodule, or when a comment gives a reason.

    EasyBuild 5 packs a clone reproducibly only as `.tar.xz` or `.tar`: a `.tar.gz` gets a new checksum each time. With
    `keep_git_dir` no form is reproducible, so any name is fine and the checksum must be `None`.

    A `git_config` that EasyBuild refuses is an error: it needs `url`, `repo_name`, and either `tag` or `commit`, and
    takes no unknown keys.

    Bad:
        sources = [{
            'filename': SOURCE_TAR_GZ,
            'git_config': {'url': 'https://github.com/example', 'repo_name': 'demo', 'tag': 'v%(version)s'},
        }]
    Good:
        source_urls = ['https://github.com/example/demo/archive']
        sources = ['v%(version)s.tar.gz']
    """
    clone, name = download.clone, download.name or ""
    if clone is None or _refusal(download, clone):
        return
    if clone.has("keep_git_dir"):
        if any(digest.text for digest in download.digests):
            message = "With `keep_git_dir` every clone has another checksum. Drop it, or make the checksum `None`"
            yield Finding(_key(clone.value, "keep_git_dir"), message)
    # A further clone unpacks into a folder of a known name, as a submodule must.
    elif clone.archive_url and download.index == 0 and not _has_reason(download):
        message = f"This clone has no submodules and no `.git`, so it is simpler to download `{clone.archive_url}`"
        yield Finding(_key(download.value, "git_config"), message)
    elif not clone.is_reproducible and (ending := re.search(r"\.(tar\.\w+|t[gb]z2?)$", name)):
        message = f"A clone packed as `{ending[0]}` has no stable checksum. Name it `{name[: ending.start()]}.tar.xz`"
        yield Finding(download.name_value, f"{message}, and renew the checksum")


@git_config.also(Severity.ERROR, site=True, mentions=["git_config"])
def refused_git_config(download: Download) -> Iterator[Finding]:
    if (clone := download.clone) and (refusal := _refusal(download, clone)):
        yield refusal


def _refusal(download: Download, clone: Clone) -> Finding | None:
    for key, _ in clone.value.entries:
        if key.text is not None and key.text not in _KEYS:
            advice = f"Write `{similar}`" if (similar := nearest(key.text, _KEYS)) else "Remove it"
            return Finding(key, f"`git_config` has no key `{key.text}`. {advice}")
    place = _key(download.value, "git_config")
    if absent := [name for name in ("url", "repo_name") if not clone.has(name)]:
        return Finding(place, f"EasyBuild cannot clone without `{absent[0]}`. Add it to `git_config`")
    if not clone.has("tag", "commit"):
        return Finding(place, "EasyBuild cannot clone without a revision. Add `tag` or `commit` to `git_config`")
    if all((value := clone.value.get(name)) and value.text for name in ("tag", "commit")):
        return Finding(_key(clone.value, "commit"), "EasyBuild takes either `tag` or `commit`. Remove one of them")
    return None


def _key(mapping: Value, name: str) -> Value:
    return next(key for key, _ in mapping.entries if key.text == name)


def _has_reason(download: Download) -> bool:
    section = download.section
    if section.get("download_instructions") or section.easyconfig.get("download_instructions"):
        return True  # the repository is private
    place = section.settings.get("sources") or section.settings.get("data_sources") or download
    comments = section.easyconfig.source.comments_about(place.span)
    return any(re.search(r"(?i)\bgit\b|clon|tarball|archive|lfs|private", comment.text) for comment in comments)
