"""mistimed-access, for options that are a list of builds until the ready step."""

from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import ITERATED_OPTIONS, Finding, PythonFile, Repository, Severity
from ecreview_checks.hooks.mistimed_access import mistimed_access


@mistimed_access.also(Severity.WARNING, site=True, mentions=["_hook"])
def text_added_to_builds(file: PythonFile, repository: Repository) -> Iterator[Finding]:
    hooks = file.knowledge.hooks
    early = set(hooks[: hooks.index("post_ready_hook")])
    for access in file.accesses:
        name, routes = access.name or "", access.reached_from
        if name not in ITERATED_OPTIONS or access.kind not in ("add", "update") or not (routes and routes <= early):
            continue
        # Code that has looked at the value may have tested its type.
        if access.value is None or file.placed_text(access.value) is None or file.has_read_before(access):
            continue
        entries = [one for software in file.software_at(access.node) for one in repository.named(software)]
        met = (repository.load(one) for one in reversed(entries) if file.may_run_for(access.node, one.version))
        if listing := next((one for one in met if one and one.items(name)), None):
            yield Finding(
                access.span,
                f"In {listing.file_name}, `{name}` is a list with an item for each build, and this does not add to "
                f"those. Add the text in `pre_prepare_hook`, which runs for each build",
            )
