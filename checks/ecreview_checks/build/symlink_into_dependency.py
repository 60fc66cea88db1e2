from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Setting, Severity, Span, rule
from ecreview_checks.build._symlinks import links_into_dependencies


@rule(Severity.HINT)
def symlink_into_dependency(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A command links from this installation into another, and no comment says why.

    Loading the other package's module normally makes its files available. A link ties the two installations together
    by path, and dangles when the other is moved or removed. Some software does look only in its own folder: then a
    comment spares the next reader the question. Links in the build directory are fine.

    It also applies to the commands that a hook or an easyblock puts in a parameter.

    Bad:
        postinstallcmds = ['ln -s $EBROOTSAMTOOLS/bin/samtools %(installdir)s/bin/samtools']
    Good:
        # the pipeline calls samtools by a path relative to itself
        postinstallcmds = ['ln -s $EBROOTSAMTOOLS/bin/samtools %(installdir)s/bin/samtools']
    """
    if "ln -" not in easyconfig.source.text:
        return
    reported: set[Setting] = set()
    for setting, value, text in easyconfig.commands:
        for link in links_into_dependencies(text):
            if setting in reported or link.root == _own_root(easyconfig):
                continue
            span = next(iter(value.find(link.target)), None) or value.locate(link.root)
            if not _is_explained(setting, span):
                reported.add(setting)  # one comment can explain all the links of a parameter
                yield Finding(span, link.message)


def _own_root(easyconfig: Easyconfig) -> str:
    return "EBROOT" + (easyconfig.name or "").upper().replace("-", "MIN").replace("+", "PLUS").replace(".", "")


def _is_explained(setting: Setting, link: Span) -> bool:
    """By a comment on the link's line, or anywhere from above the parameter's name down to it."""
    start = min(setting.name_span.start, link.start)
    return bool(setting.section.easyconfig.source.comments_about(Span(start, link.end)))
