"""overwritten-options, for hooks and easyblocks."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import (
    ACCUMULATING_PARAMETERS,
    ITERATED_OPTIONS,
    Access,
    Entry,
    Finding,
    Fix,
    PythonFile,
    Repository,
    Severity,
    remembered,
)
from ecreview_checks.parameters._adding import addition, advice
from ecreview_checks.parameters.overwritten_options import overwritten_options


@overwritten_options.also(Severity.WARNING, site=True, notable=True)
def assigned_blindly(file: PythonFile, repository: Repository) -> Iterator[Finding]:
    last_uses = {(file.function_of(one.node), one.name): one.span for one in file.accesses if one.kind != "assign"}
    for access in file.accesses:
        if access.kind != "assign" or access.name not in ACCUMULATING_PARAMETERS or access.value is None:
            continue
        place = (file.function_of(access.node), access.name)
        if _is_empty(access.value) or file.has_read_before(access):
            continue
        # Code further down may count on the list of builds that is assigned here.
        is_list_needed = (
            access.name in ITERATED_OPTIONS
            and isinstance(access.value, (ast.List, ast.Tuple))
            and last_uses.get(place, access.span) > access.span
        )
        entries = _easyconfigs_met(file, access, repository)
        loser = next((one for one in entries or () if access.name in _set_in(repository, one)), None)
        is_latent = entries is not None and loser is None
        question = f"What if the easyconfig sets `{access.name}` already?"
        fault = f"{loser.file_name} sets `{access.name}`." if loser else question
        yield Finding(
            access.span,
            f"{fault} Assigning `{file.code(access.node)}` drops that value. {advice(file, access)}",
            fix=Fix.unsafe("Add to the easyconfig's value", [] if is_list_needed else addition(file, access)),
            # What goes into the module is the site's to decide. An option that a later easyconfig brings is needed.
            severity=Severity.HINT if is_latent and access.name.startswith("mod") else None,
            site=not is_latent,
        )


def _easyconfigs_met(file: PythonFile, access: Access, repository: Repository) -> list[Entry] | None:
    """Those of the software that the code is limited to. None if it may meet any, or an extension."""
    names = file.software_at(access.node)
    if not names or any("single_extension" in hook for hook in access.reached_from):
        return None
    spellings = [one for name in names for one in (name, *repository.other_spellings(name))]
    entries = [entry for name in spellings for entry in reversed(repository.named(name))]
    return [entry for entry in entries if file.may_run_for(access.node, entry.version)]


@remembered
def _set_in(repository: Repository, entry: Entry) -> set[str]:
    easyconfig = repository.load(entry)
    return {name for name, one in easyconfig.settings.items() if not one.value.is_empty} if easyconfig else set()


def _is_empty(value: ast.expr) -> bool:
    """Whoever clears a parameter means to."""
    if isinstance(value, ast.Constant):
        return not value.value
    return isinstance(value, (ast.List, ast.Tuple, ast.Dict)) and not any(
        isinstance(child, ast.expr) for child in ast.iter_child_nodes(value)
    )
