"""Settings that nothing in an easyconfig uses."""

from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import (
    Download,
    Easyconfig,
    Finding,
    Repository,
    constant_for,
    downloads_of,
    has_precedents,
    toolchain_use,
)

from ._wording import removal

_FOR_PARTS = {
    "exts_list": ("exts_classmap", "exts_default_options", "exts_defaultclass"),
    "components": ("default_component_specs", "default_easyblock"),
}


def idle_settings(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    if easyconfig.easyblock is None or not easyconfig.easyblock.is_generic or not easyconfig.is_complete:
        return
    for name, reason in _idle(easyconfig, repository):
        setting = easyconfig.settings[name]
        if not (setting.value.is_empty or easyconfig.is_read(name)):
            message = f"`{name}` has no effect, as {reason}. Remove it"
            fix = removal(setting, is_safe=False)
            # What is carried along from version to version is merged without a word.
            yield Finding(setting, message, fix=fix, notable=not has_precedents(easyconfig, repository))
    if easyconfig.plain("toolchainopts") == {"pic": True} and easyconfig.easyblock.name.startswith("Python"):
        used = toolchain_use(easyconfig, repository)
        if used is not None and "compiler" not in used:
            message = "Python packages compile their modules with `-fPIC` anyway. Remove `pic`"
            yield Finding(easyconfig.settings["toolchainopts"], message, notable=False)


def _idle(easyconfig: Easyconfig, repository: Repository) -> Iterator[tuple[str, str]]:
    settings = easyconfig.settings
    for parts, names in _FOR_PARTS.items():
        if not settings.keys().isdisjoint(names) and parts not in easyconfig.source.text:
            yield from ((name, f"there is no `{parts}`") for name in names if name in settings)
    # Extensions, components and patches fall back on the top level's addresses.
    if "source_urls" in settings and len(easyconfig.sections) == 1 and "git_config" in easyconfig.source.text:
        downloads = downloads_of(easyconfig)
        if downloads and all(_needs_no_address(one, repository) for one in downloads):
            yield "source_urls", "the sources are cloned with `git_config`"
    for name in ("github_account", "bitbucket_account"):
        if name not in settings or _is_in_a_string(easyconfig, f"%({name})"):
            continue
        is_known = all(one.value.is_known for one in settings.values())
        if is_known and not (name == "github_account" and _has_constant(easyconfig, repository)):
            yield name, f"no address has `%({name})s` in it"


def _is_in_a_string(easyconfig: Easyconfig, template: str) -> bool:
    if any(template in (url.text or "") for url in easyconfig.items("source_urls")):  # where it mostly is
        return True
    return any(template in text for _, _, text in easyconfig.strings)


def _has_constant(easyconfig: Easyconfig, repository: Repository) -> bool:
    """Whether source-constant asks for an address that uses `github_account`."""
    unlisted, texts = repository.unlisted_constants(easyconfig.source.path), easyconfig.knowledge.constants
    constants = (constant_for(one, url, unlisted) for one in easyconfig.find("source_urls") for url in one.value.items)
    return any(one and "%(github_account)s" in str(texts[one.name]) for one in constants)


def _needs_no_address(download: Download, repository: Repository) -> bool:
    return download.is_clone or (download.kind == "patch" and repository.local_file(download) is not None)
