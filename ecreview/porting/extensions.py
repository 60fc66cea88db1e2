"""Dropping the extensions that a dependency has come to provide."""

from __future__ import annotations

from collections.abc import Sequence

from ecreview.model.easyconfig.edits import remove_extension
from ecreview.model.easyconfig.sections import Extension
from ecreview.model.versions import package_order
from ecreview.porting.draft import Draft
from ecreview.porting.tracing import follows
from ecreview.repository.entry import name_key, package_key
from ecreview.repository.packages import language_of
from ecreview.repository.providers import Provider
from ecreview.repository.repository import Repository


def drop_provided_extensions(draft: Draft, repository: Repository) -> None:
    """One that was provided before the port too is there on purpose."""
    if not draft.easyconfig.extensions:
        return
    before, after = (repository.closure(one, run_time_only=True) for one in (draft.original, draft.easyconfig))
    provided = {key for entry in after for key in entry._by_package}
    for extension in draft.easyconfig.extensions:
        name = extension.name or ""
        if package_key(name) not in provided or _is_wanted_as_it_is(extension):
            continue
        was, now = (_sufficient(repository.providers(name, one), extension) for one in (before, after))
        listed = draft.easyconfig.extensions
        if (
            now
            and not was
            and listed[1:]
            and draft.attempt(remove_extension(next(one for one in listed if one.name == name)))
        ):
            draft.explain(f"The extension {name} is dropped: {now.entry.name} now has {now.version}.")


def _is_wanted_as_it_is(extension: Extension) -> bool:
    easyconfig = extension.easyconfig
    is_the_software = name_key(extension.name or "") == name_key(easyconfig.name or "")
    if is_the_software or follows(extension.version_value, easyconfig.get("version"), "version"):
        return True
    # A comment mostly says why it must be this very version.
    return not extension.version or bool(extension.patches or easyconfig.source.comments_about(extension.value.span))


def _sufficient(providers: Sequence[Provider], extension: Extension) -> Provider | None:
    """One with that version or a later one."""
    language = language_of(extension)
    least = package_order(extension.version, language)
    fitting = (one for one in providers if language and one.language == language and one.version)
    return next((one for one in fitting if package_order(one.version, language) >= least), None)
