"""Which checks run, and which of their findings count."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from ecreview.engine.finding import Severity
from ecreview.engine.rule import Check, Rule
from ecreview.engine.settings import Settings, rule_ids
from ecreview.engine.signature import PARTS, WHOLES


def is_in_profile(profile: str, severity: Severity, site: bool, notable: bool) -> bool:
    if severity is Severity.HINT:
        return profile == "strict" or (notable and profile == "upstream")
    return site or profile != "site"


def runs_under(profile: str, check: Check) -> bool:
    return is_in_profile(profile, check.severity, check.site, check.notable)


def narrowed(settings: Settings, wanted: Collection[str], rules: Mapping[str, Rule]) -> Settings:
    """With only the rules that it takes to tell the findings of the `wanted` ones. An idle suppression takes all."""
    if any(check.subject == "IdleSuppression" for name in wanted for check in rules[name].checks):
        return settings
    return settings._replace(ignore=tuple(sorted({*settings.ignore, *(name for name in rules if name not in wanted)})))


class Selection:
    def __init__(self, rules: Mapping[str, Rule], settings: Settings) -> None:
        self.rules = rules
        asked_for = self.ids((*(settings.select or ()), *settings.extend_select))
        ignored = self.ids(settings.ignore)
        self.profiles: dict[str, str] = {}
        """For each rule that runs, the profile that it runs under."""
        self.checks: dict[str, list[Check]] = {}
        """By the kind of file that they run on."""
        self.batch_checks: list[Check] = []
        for rule in rules.values():
            if rule.id in ignored or (settings.select is not None and rule.id not in asked_for):
                continue
            profile = settings.profile
            checks = [check for check in rule.checks if runs_under(profile, check)]
            # A rule that is asked for runs whole, if the profile has no error or warning of it.
            if rule.id in asked_for and all(check.severity is Severity.HINT for check in checks):
                profile, checks = "strict", rule.checks
            for check in checks:
                self.profiles[rule.id] = profile
                self.batch_checks += [check] if check.is_batch else []
                asked = [kind for kind in check.beside if kind in WHOLES]
                for kind in asked[:1] or PARTS.get(check.subject, [check.subject]):
                    self.checks.setdefault(kind, []).append(check)

    def ids(self, names: Sequence[str]) -> set[str]:
        return rule_ids(names, self.rules)

    def runs_whole(self, rule: Rule) -> bool:
        profile = self.profiles.get(rule.id)
        return profile is not None and not rule._needs_archives and all(runs_under(profile, one) for one in rule.checks)

    @property
    def reads_sources(self) -> bool:
        return any(
            name.startswith("Archives") for own in self.checks.values() for check in own for name in check.beside
        )
