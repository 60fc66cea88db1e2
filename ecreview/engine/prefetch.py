"""`--fetch` as a step before the check, which itself never uses the network."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from ecreview.archives.fetching.wish import Wish
from ecreview.engine.subjects import subjects_of
from ecreview.engine.targets import Target
from ecreview.engine.workspace import Workspace
from ecreview.evaluation.budget import LimitExceeded
from ecreview.model.easyconfig.sections import Easyconfig


def fetch_for(workspace: Workspace, wanted: Sequence[Target], checked: Sequence[Target]) -> None:
    """Get what the `wanted` easyconfigs lack, in a run of the files `checked`."""
    if fetcher := workspace.sourcing.fetcher:
        fetcher.fetch(_wishes(workspace, [one for one in wanted if one.path.endswith(".eb")], checked))


def _wishes(workspace: Workspace, wanted: Sequence[Target], checked: Sequence[Target]) -> Iterator[Wish]:
    for group in workspace.groups(wanted):
        checker = workspace.checker(group[0], checked)
        for target in group:
            with contextlib.suppress(OSError, LimitExceeded):  # the check reports these
                first = subjects_of(workspace.read(target), checker.repository.knowledge)[0]
                if checker.archives and isinstance(first, Easyconfig):
                    yield from checker.archives._wishes(first)
