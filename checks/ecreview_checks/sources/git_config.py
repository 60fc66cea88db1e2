from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Section, Severity, Source, Value, nearest, rule
from ecreview_checks.sources._files import sources_of

# From get_source_tarball_from_git in EasyBuild's filetools.
_KEYS = (
    *("url", "repo_name", "tag", "commit", "recursive", "recurse_submodules"),
    *("keep_git_dir", "clone_into", "extra_config_params"),
)
_REPRODUCIBLE_ENDINGS = (".tar.xz", ".txz", ".tar")


@rule(Severity.HINT)
def git_config(easyconfig: Easyconfig) -> Iterator[Finding]:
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
    for section, source, config in _clones(easyconfig):
        if _refusal(config):
            continue
        if _is_on(config, "keep_git_dir"):
            if source.checksum and any(digest.text for digest in source.checksum.digests):
                message = "With `keep_git_dir` every clone has another checksum. Drop it, or make the checksum `None`"
                yield Finding(_key(config, "keep_git_dir"), message)
            continue
        name = source.filename
        if archive := _archive(section, source, config):
            message = f"This clone has no submodules and no `.git`, so it is simpler to download `{archive}`"
            yield Finding(_key(source.value, "git_config"), message)
        elif (
            name and not name.endswith(_REPRODUCIBLE_ENDINGS) and (ending := re.search(r"\.(tar\.\w+|t[gb]z2?)$", name))
        ):
            message = (
                f"A clone packed as `{ending[0]}` has no stable checksum. Name it `{name[: ending.start()]}.tar.xz`"
            )
            yield Finding(source.filename_value or source, f"{message}, and renew the checksum")


@git_config.also(Severity.ERROR, site=True)
def refused_git_config(easyconfig: Easyconfig) -> Iterator[Finding]:
    for _, source, config in _clones(easyconfig):
        if refusal := _refusal(config):
            yield Finding(refusal[0] or _key(source.value, "git_config"), refusal[1])


def _clones(easyconfig: Easyconfig) -> Iterator[tuple[Section, Source, Value]]:
    seen = set()
    for section, source in sources_of(easyconfig) if "git_config" in easyconfig.source.text else ():
        config = source.git_config
        if config is not None and config.type is dict and config.node not in seen:
            seen.add(config.node)
            yield section, source, config


def _key(mapping: Value, name: str) -> Value:
    return next(key for key, _ in mapping.entries if key.text == name)


def _is_on(config: Value, name: str) -> bool:
    """Also true if it is unknown."""
    value = config.get(name)
    return value is not None and bool(value.plain)


def _refusal(config: Value) -> tuple[Value | None, str] | None:
    for key, _ in config.entries:
        if key.text is not None and key.text not in _KEYS:
            similar = nearest(key.text, _KEYS)
            return key, f"`git_config` has no key `{key.text}`. " + (f"Write `{similar}`" if similar else "Remove it")
    for name in ("url", "repo_name"):
        if not _is_on(config, name):
            return None, f"EasyBuild cannot clone without `{name}`. Add it to `git_config`"
    if not _is_on(config, "tag") and not _is_on(config, "commit"):
        return None, "EasyBuild cannot clone without a revision. Add `tag` or `commit` to `git_config`"
    if all((value := config.get(name)) and value.text for name in ("tag", "commit")):
        return _key(config, "commit"), "EasyBuild takes either `tag` or `commit`. Remove one of them"
    return None


def _archive(section: Section, source: Source, config: Value) -> str | None:
    """The address of an archive that holds the same files."""
    if any(_is_on(config, name) for name in ("recursive", "recurse_submodules", "extra_config_params")):
        return None
    if source is not section.sources[0]:  # a clone unpacks into a folder of a known name, as a submodule must
        return None
    url, repository = section.resolved(config.get("url")), section.resolved(config.get("repo_name"))
    revision = section.resolved(config.get("tag") or config.get("commit"))
    if not (url and repository and revision) or _has_reason(section, source):
        return None
    project = f"{url.rstrip('/')}/{repository}"
    if url.startswith("https://github.com/"):
        return f"{project}/archive/{revision}.tar.gz"
    if re.match(r"https://gitlab\.[^/]+/", url):
        return f"{project}/-/archive/{revision}/{repository}-{revision}.tar.gz"
    return None


def _has_reason(section: Section, source: Source) -> bool:
    setting, file = section.settings.get(source.parameter), section.easyconfig.source
    if section.get("download_instructions") or section.easyconfig.get("download_instructions"):
        return True  # the repository is private
    comments = file.comments_about(setting.span if setting else source.span)
    return any(re.search(r"(?i)\bgit\b|clon|tarball|archive|lfs|private", comment.text) for comment in comments)
