"""When a generation may use two variants of a package, as `check_dep_vars` in upstream's test suite has it."""

from __future__ import annotations

from collections.abc import Sequence

from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.dependency import Requirement
from ecreview.repository.exceptions import rows_of
from ecreview.repository.lookup import Lookup
from ecreview.repository.patterns import matches
from ecreview.storage.memory import remembered

FACTS = table("second_versions")
_PYTHON_PAIRS = ({"-Python-2.", ""}, {"-Python-2.", "-Python-3."})


def is_free(variant: Requirement) -> bool:
    """Outside the rule, whoever uses it."""
    if "-CUDA-" in variant.versionsuffix and variant.versionsuffix.partition("-CUDA-")[2][:1].isdigit():
        return True
    return variant.name == "R" and variant.versionsuffix.startswith("-Python-2")


class Allowances:
    def __init__(self, repository: Lookup) -> None:
        self._wrapped = rows_of(repository, "wrapped_by_short_version")
        self._two_beside_three = rows_of(repository, "two_beside_three")
        self._named_in_suffix = rows_of(repository, "named_in_suffix")
        self._with_int64 = rows_of(repository, "with_int64")
        self._companions = _by_package(rows_of(repository, "file_prefixes_with_own_version"))
        self._sides = _by_package(rows_of(repository, "side_suffixes"))
        self._permits = _by_package(rows_of(repository, "permitted_versions"))
        self.excusable = {*self._companions, *self._named_in_suffix, *self._with_int64, *self._permits}
        self._users: dict[tuple[str, str], list[str]] = {}

    def may_coexist(self, one: Requirement, other: Requirement) -> bool:
        if one == other or is_free(one) or is_free(other) or self._side(one) != self._side(other):
            return True
        short, full = sorted([one.version, other.version], key=len)
        if one.name in self._wrapped and full.startswith(f"{short}."):
            return True
        if one.name in self._two_beside_three:
            return {one.version[:2], other.version[:2]} == {"2.", "3."}
        # Before Python 3.8.6 the variant for Python 3 had a suffix too.
        return {variant.versionsuffix[: len("-Python-2.")] for variant in (one, other)} in _PYTHON_PAIRS

    def _side(self, variant: Requirement) -> str | None:
        suffix, sides = variant.versionsuffix, (side for (side,) in self._sides.get(variant.name, ()))
        return next(
            (side for side in sides if side == suffix or (side[-1:] == "*" and suffix.startswith(side[:-1]))), None
        )

    def is_excused(self, variant: Requirement, file_name: str) -> bool:
        """Whether this file may use the variant, whichever the others use."""
        name, version, suffix = variant[:3]
        if name not in self.excusable:
            return False
        if any(file_name.startswith(one.replace("{version}", version)) for (one,) in self._companions.get(name, ())):
            return True
        if name in self._named_in_suffix:
            shown = ".".join(version.split(".")[:2]) if name == "Java" else version
            if f"-{'CUDA' if name == 'CUDAcore' else name}-{shown}" in file_name:
                return True
        if name in self._with_int64 and "-int64" in suffix and "-int64" in file_name:
            return True
        return any(matches(one, file_name, anywhere=True) for one in self._permitted_users(variant))

    def _permitted_users(self, variant: Requirement) -> Sequence[str]:
        name, text = variant.name, f"{variant.version}; versionsuffix: {variant.versionsuffix}"
        if (name, text) not in self._users:
            self._users[name, text] = [user for version, user in self._permits.get(name, ()) if matches(version, text)]
        return self._users[name, text]


def _by_package(rows: Sequence[Sequence[str]]) -> dict[str, list[Sequence[str]]]:
    found: dict[str, list[Sequence[str]]] = {}
    for package, *rest in rows:
        found.setdefault(package, []).append(rest)
    return found


@remembered
def allowances_of(repository: Lookup) -> Allowances:
    return Allowances(repository)
