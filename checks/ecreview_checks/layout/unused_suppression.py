from collections.abc import Iterator

from ecreview.api import Finding, Fix, IdleSuppression, Severity, rule


@rule(Severity.WARNING, site=True)
def unused_suppression(suppression: IdleSuppression) -> Iterator[Finding]:
    """A suppression comment is malformed, names no known rule, or suppresses nothing.

    It would hide the next real finding in that place. One for a rule that did not run is left alone.
    The fix is safe.

    Bad:
        dependencies = [('zlib', '1.3.1')]  # ecreview: ignore[hardcoded-toolchian]
    Good:
        dependencies = [('zlib', '1.3.1', '', SYSTEM)]  # ecreview: ignore[hardcoded-toolchain]
    """
    if suppression.name is None:
        yield Finding(suppression, "Write this as `# ecreview: ignore[RULE]` or `# ecreview: ignore-file[RULE]`")
    elif suppression.mistake:
        yield Finding(suppression, suppression.mistake)
    else:
        yield Finding(
            suppression,
            f"`{suppression.name}` finds nothing here, so it need not be suppressed",
            fix=Fix.safe("Remove the suppression", suppression.removal),
            site=False,
        )
