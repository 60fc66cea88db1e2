from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, rule

from ._house_layout import survey


@rule(Severity.ERROR, when_touched=True)
def code_style(easyconfigs: list[Easyconfig]) -> Iterator[tuple[Easyconfig, Finding]]:
    """The code breaks a rule of pycodestyle or pyflakes that upstream's CI enforces.

    These are the findings of `eb --check-style` and of upstream's flake8 job, with their codes: spacing, indentation,
    the form of comments, bad escapes, unused imports and so on. `# noqa` counts where it counts for those tools.
    Your own settings for them, or for ruff, do not.

    Other rules report long lines (line-too-long), blanks at the end of a line (trailing-whitespace), undefined names
    (undefined-name), repeated dict keys (overwritten-value) and `%` formats that raise an error (broken-template).

    Fixes that change only the layout are safe. The others are as safe as ruff says.

    Bad:
        dependencies = [
          ('zlib','1.3.1'), #for the reader
        ]
    Good:
        dependencies = [
            ('zlib', '1.3.1'),  # for the reader
        ]
    """
    surveys = [(easyconfig, survey(easyconfig.source.text)) for easyconfig in easyconfigs]
    doubtful = [(easyconfig, found) for easyconfig, found in surveys if found.unusual or found.needs_pyflakes]
    if doubtful:
        from ._style_findings import style_findings

        yield from style_findings(doubtful)
