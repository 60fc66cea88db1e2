from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Clone, Download, Finding, Fix, Severity, Value, nearest, rule, split_url, table
from ecreview_checks.sources._checksums import reaching

_KEYS = table("downloads")["git_config_keys"]


@rule(Severity.HINT, notable=True, mentions=["git_config"])
def git_config(download: Download) -> Iterator[Finding]:
    """A source is cloned although an archive would do, is packed with no stable checksum, or cannot be cloned.

    GitHub and GitLab serve an archive of every tag and commit, which is quicker and needs no git. A clone is right when
    the build needs submodules or the `.git` folder, when it is itself a submodule, or when a comment gives a reason.

    EasyBuild 5 packs a clone reproducibly only as `.tar.xz` or `.tar`: a `.tar.gz` gets a new checksum each time. With
    `keep_git_dir` no form is reproducible, so any name is fine and the checksum must be `None`.

    A `git_config` that EasyBuild refuses is an error: it needs `url`, `repo_name`, and either `tag` or `commit`, and
    takes no unknown keys. It joins `url` and `repo_name` and appends `.git`, so `url` ends with the account.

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
    easyconfig, checksum = download.section.easyconfig, download.checksum.span if download.checksum else None
    if clone.has("keep_git_dir"):
        if any(digest.text for digest in download.digests):
            message = "With `keep_git_dir` every clone has another checksum. Drop it, or make the checksum `None`"
            yield Finding(reaching(easyconfig, _key(clone.value, "keep_git_dir").span, checksum), message)
    # A further clone unpacks into a folder of a known name, as a submodule must.
    elif clone.archive_url and download.index == 0 and not _has_reason(download):
        message = f"This clone has no submodules and no `.git`, so it is simpler to download `{clone.archive_url}`"
        yield Finding(_key(download.value, "git_config"), message)
    elif not clone.is_reproducible and (ending := re.search(r"\.(tar\.\w+|t[gb]z2?)$", name)):
        message = f"A clone packed as `{ending[0]}` has no stable checksum. Name it `{name[: ending.start()]}.tar.xz`"
        yield Finding(reaching(easyconfig, download.name_value.span, checksum), f"{message}, and renew the checksum")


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
    return _wrong_address(download, clone)


def _wrong_address(download: Download, clone: Clone) -> Finding | None:
    values = [clone.value.get(key) for key in ("url", "repo_name")]
    url, name = map(download.section.resolved, values)
    if not (values[0] and values[1] and url and name):
        return None
    fault, parts = f"EasyBuild would clone `{url}/{name}.git`", split_url(url)
    account, _, last = url.rstrip("/").rpartition("/")
    if name.endswith(".git"):
        fix = Fix.unsafe("Drop `.git`", values[1].replace_with_string(name.removesuffix(".git")))
        return Finding(values[1], f"{fault}. Drop `.git` from `repo_name`", fix=fix)
    # Only GitLab has groups within groups, which are often named after their main project.
    if last.endswith(".git") or (parts.netloc == "github.com" and parts.path.strip("/").count("/") == 1):
        edits = values[0].replace_with_string(account) if last.removesuffix(".git").lower() == name.lower() else []
        return Finding(
            values[0], f"{fault}. End `url` with the account: `{account}`", fix=Fix.unsafe("Shorten it", edits)
        )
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
