from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Severity, rule
from ecreview_checks.build._commas import missing_commas
from ecreview_checks.build._fragments import brief, insertion, inside


@rule(Severity.ERROR, site=True)
def missing_comma(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Two items of a list have no comma between them, so Python joins them into one string.

    The result is a path that does not exist, an option that nothing knows, or two commands of which one never runs.
    In a sanity check the mistake can go unseen for years.

    A long item that is split over lines is fine: the rule is silent if the item has parentheses of its own, or if the
    split falls at a blank, a slash or a shell operator, inside quotes, or inside an address.

    The fix adds the comma. It is unsafe, since the list changes.

    Bad:
        sanity_check_commands = [
            'demo --help'
            'demo-convert --help',
        ]
    Good:
        sanity_check_commands = [
            'demo --help',
            'demo-convert --input %(installdir)s/share/example.dat '
            '--output example.out',
        ]
    """
    source = easyconfig.source
    for left, right, is_prose, affects_build in missing_commas(easyconfig):
        first = f"`{brief(left.text, keep_end=True)}`" if left.text.strip() else "the empty string"
        second = f"`{brief(right.text)}`" if right.text.strip() else "the empty string"
        if is_prose and right.text[:1].islower():
            advice = "Add a space, or else the comma"
            fix = Fix.unsafe("Add a space", insertion(source, inside(source, left.span).end, " "))
        else:
            advice = "Add the comma"
            fix = Fix.unsafe(advice, insertion(source, left.span.end, ","))
        message = f"No comma follows {first}, so it and {second} become one item. {advice}"
        yield Finding(left, message, fix=fix, site=affects_build)
