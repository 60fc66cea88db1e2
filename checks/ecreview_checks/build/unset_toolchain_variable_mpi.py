"""The part of unset-toolchain-variable about settings that this build's MPI library does not read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, Easyconfig, Finding, Fix, Repository, Severity, Word
from ecreview_checks.build.unset_toolchain_variable import unset_toolchain_variable

_PREFIXES = {"OpenMPI": ("OMPI_MCA_", "PRTE_MCA_"), "impi": ("I_MPI_",)}
_ANY_PREFIX = tuple(prefix for prefixes in _PREFIXES.values() for prefix in prefixes)
# Open MPI's manual, "Converting mapping parameters".
_BEFORE_5, _SINCE_5 = "OMPI_MCA_rmaps_base_oversubscribe", "PRTE_MCA_rmaps_default_mapping_policy"


@unset_toolchain_variable.also(Severity.HINT, notable=True, mentions=_ANY_PREFIX)
def for_another_mpi(command: Command, easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    words = [word for call in command.calls for word in call.assignments if word.startswith(_ANY_PREFIX)]
    libraries = [one for one in repository.build_modules(easyconfig) if one.name in _PREFIXES] if words else []
    if len(libraries) != 1:
        return
    mpi, text = libraries[0], easyconfig.source.text
    if not any(prefix in text for prefix in _PREFIXES[mpi.name]):
        message = f"`{words[0].key}` is for another MPI library, and {mpi.name} ignores it"
        yield Finding(words[0], f"{message}. Remove it, or set its counterpart, `{_PREFIXES[mpi.name][0]}...`")
    elif mpi.name == "OpenMPI" and not re.match(r"[1-4]\.", mpi.version) and _SINCE_5 not in text:
        yield from (_renamed(command, word, mpi.version) for word in words if _allows_oversubscribing(word))


def _allows_oversubscribing(word: Word) -> bool:
    return word.key == _BEFORE_5 and word.argument.lower() in ("1", "true", "yes")


def _renamed(command: Command, word: Word, version: str) -> Finding:
    setting = f"{_SINCE_5}=:oversubscribe"
    fix = Fix.unsafe(f"Write `{setting}`", command.placed.replace(word.start, word.end, setting))
    return Finding(word, f"OpenMPI {version} no longer reads `{word.key}`. Write `{setting}`", fix=fix)
