from collections.abc import Iterator

from ecreview.api import SYSTEM, Easyconfig, Finding, Fix, Severity, Value, rule


@rule(Severity.ERROR, site=True, when_touched=True)
def dummy_toolchain(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The system toolchain is written as `dummy`, as `True` or spelled out, and not as `SYSTEM`.

    EasyBuild 5 refuses `dummy`. The other two still work, so the site profile accepts them. Upstream's CI rejects them
    as the pin of a dependency; where it lets them pass, as for the file's own toolchain, they are a warning, since
    maintainers ask for the constant. The fix is safe.

    Bad:
        toolchain = {'name': 'dummy', 'version': 'dummy'}
    Good:
        toolchain = SYSTEM
    """
    pins = [(one.toolchain, one.toolchain_value) for one in easyconfig.all_dependencies if one.toolchain]
    own = easyconfig.get("toolchain")
    for toolchain, value in [(easyconfig.toolchain, own), *pins]:
        if toolchain is not None and toolchain.is_system and value is not None and value.origin.is_literal:
            # Upstream's CI compares each pin with what EasyBuild writes back, which under SYSTEM is no pin at all.
            is_compared = value is not own and easyconfig.toolchain != SYSTEM
            yield _finding(easyconfig, value.origin, is_rejected=is_compared and value.plain != SYSTEM._asdict())


def _finding(easyconfig: Easyconfig, value: Value, *, is_rejected: bool) -> Finding:
    is_dummy = any("dummy" in text for _, text in value.strings())
    if is_dummy:
        message = "EasyBuild 5 has no `dummy` toolchain. Write `SYSTEM`"
    else:
        message = f"Write `SYSTEM` for the system toolchain, not `{' '.join(value.code.split())}`"

    is_replaceable = not easyconfig.source.comments_in(value.span) and value.get("hidden") is None
    fix = Fix.safe("Write `SYSTEM`", value.replace("SYSTEM")) if is_replaceable else None
    severity = Severity.ERROR if is_dummy or is_rejected else Severity.WARNING
    return Finding(value, message, fix=fix, severity=severity, site=is_dummy)
