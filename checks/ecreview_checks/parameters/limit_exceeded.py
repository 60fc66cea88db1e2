from collections.abc import Iterator

from ecreview.api import BrokenFile, Finding, Severity, rule


@rule(Severity.ERROR, site=True, when_touched=True)
def limit_exceeded(file: BrokenFile) -> Iterator[Finding]:
    """The file is too large, too deeply nested or too costly to evaluate, so it was not checked.

    The limits lie far above any real easyconfig. They keep a review of a stranger's file within seconds.

    Bad:
        description = 'a' * 10**12
    Good:
        description = 'a' * 10
    """
    if file.cause == "limit":
        yield Finding(file.span, f"This file was not checked: {file.reason}. Write it more simply")
