"""From what the rules have yielded for a file to what is reported."""

from __future__ import annotations

from ecreview.engine.checked import Checked
from ecreview.engine.finding import Finding, Severity
from ecreview.engine.identity import Identities
from ecreview.engine.remedies import NoRemedy, remedy_for
from ecreview.engine.rule import Check
from ecreview.engine.selection import Selection, is_in_profile
from ecreview.repository.flake8_settings import writes_unlisted_constant
from ecreview.repository.repository import Repository
from ecreview.syntax.span import Span

_SEVERITIES = list(Severity)


def diagnose(file: Checked, selection: Selection, repository: Repository, *, with_edits: bool) -> None:
    ignored = selection.ids(file.target.settings.ignored_in(file.target.path))
    wanted = []
    for check, finding, holds_everywhere in _merged(file):
        severity = max(check.severity, finding.severity or check.severity, key=_SEVERITIES.index)
        profile = selection.profiles[check.rule.id]
        site, notable = check.site and finding.site, check.notable and finding.notable
        if check.rule.id not in ignored and is_in_profile(profile, severity, site, notable):
            wanted.append((check, finding, severity, holds_everywhere, file.source.line_of(finding.span.start)))
    reported = {(check.rule.id, line) for check, *_, line in wanted}
    foremost = {(check.rule.id, line) for check, finding, *_, line in wanted if finding.yields_to != check.rule.id}
    identities = Identities(file.target, file.source, file.subjects)
    for check, finding, severity, holds_everywhere, line in wanted:
        if (finding.yields_to, line) in (foremost if finding.yields_to == check.rule.id else reported):
            continue
        fingerprint, anchor, is_known = identities.of(check.rule.id, finding)
        if is_known:
            continue
        remedy, obstacle = None, ""
        try:
            remedy = finding.fix and remedy_for(file.source, finding.fix, with_edits=with_edits)
        except NoRemedy as reason:
            obstacle = str(reason)
        except Exception as error:
            file.crashed(f"the fix of rule {check.rule.id}", error, check.module)
        if remedy and remedy.edits and writes_unlisted_constant(repository, file.source, remedy.edits):
            remedy, obstacle = None, "it writes a constant that the checkout's flake8 settings do not list"
        if remedy is not None and not holds_everywhere:
            remedy = remedy._replace(is_safe=False)
        bare, about = file.diagnostic(check, finding, severity, fingerprint), identities.about(finding)
        is_taste = severity is Severity.HINT and not (check.notable and finding.notable)
        file.diagnostics.append(
            bare._replace(fix=remedy, anchor=anchor, about=about, obstacle=obstacle, is_taste=is_taste)
        )
    file.unused_entries = identities.unused_entries


def _merged(file: Checked) -> list[tuple[Check, Finding, bool]]:
    """In order of place, each once, with whether it holds on every architecture."""
    first: dict[tuple[Span, str], object] = {}
    messages: dict[tuple[Span, str, str], set[int]] = {}
    kept = []
    for check, finding, subject in file.found:
        place = (finding.span, check.rule.id)
        key = (*place, finding.message)
        if first.setdefault(place, subject) is subject and key not in messages:
            kept.append((key, check, finding))
        messages.setdefault(key, set()).add(id(subject))
    variants = {id(subject) for subject in file.subjects}
    return [
        (check, finding, not variants & messages[key] or variants <= messages[key])
        for key, check, finding in sorted(kept, key=lambda one: one[0])
    ]
