"""What upstream asks of a new file today, and did not of the old one: the rules' own fixes, a chosen few."""

from __future__ import annotations

from collections import Counter
from functools import cache

from ecreview.engine.checker import Checker
from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.finding import Severity
from ecreview.engine.fixing import fix_files
from ecreview.engine.targets import Target
from ecreview.knowledge.tables import table
from ecreview.porting.draft import Draft

_ERRORS, _IN_A_CHECKOUT, _IF_NEW = map(
    table("porting").__getitem__, ("mended_errors", "mended_in_a_checkout", "mended_if_new")
)


def meet_demands(draft: Draft, target: Target, usual: Checker) -> None:
    """Only rules that the settings run count, so a site's profile spares it upstream's."""
    running, repository = usual.selection.profiles, usual.repository
    # What looks like a slip to upstream may be read by a site's hooks or scripts.
    errors = [*_ERRORS, *(_IN_A_CHECKOUT if repository.is_upstream else ())]
    chosen = tuple(one for one in running if one in errors or one in _IF_NEW)
    settings = target.settings._replace(
        select=chosen, extend_select=(), profile="strict" if target.settings.profile != "site" else "site"
    )
    checker = usual.selecting(settings)

    @cache
    def old_rules() -> set[str]:
        source = draft.original.source
        return {one.rule for one in checker.check([(target._replace(path=source.path), source)])[0].diagnostics}

    def takes(finding: Diagnostic) -> bool:
        if finding.severity is Severity.ERROR and finding.rule in errors:
            return True
        return finding.rule in _IF_NEW and finding.rule not in old_rules()

    for change in fix_files(checker, [(target, draft.easyconfig.source)], unsafe=True, takes=takes).changes:
        draft.take(change.after.content, target.path)
        for (title, rule), count in Counter((one.fix.title, one.rule) for one in change.mended if one.fix).items():
            times = f", {count} times" if count > 1 else ""
            draft.explain(f"Fixed as `{rule}` asks{times}: {title}.")
