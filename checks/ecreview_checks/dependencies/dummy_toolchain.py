from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Severity, Value, rule


@rule(Severity.ERROR, site=True)
def dummy_toolchain(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The system toolchain is written as `dummy`, as `True` or spelled out, and not as `SYSTEM`.

    EasyBuild 5 refuses `dummy`. The other two still work, so the site profile accepts them, but upstream's CI rejects
    `True` and maintainers ask for the constant. The fix is safe.

    Bad:
        toolchain = {'name': 'dummy', 'version': 'dummy'}
    Good:
        toolchain = SYSTEM
    """
    pins = [(one.toolchain, one.toolchain_value) for one in easyconfig.all_dependencies if one.toolchain]
    for toolchain, value in [(easyconfig.toolchain, easyconfig.get("toolchain")), *pins]:
        if toolchain is not None and toolchain.is_system and value is not None and value.origin.is_literal:
            yield _finding(easyconfig, value.origin)


def _finding(easyconfig: Easyconfig, value: Value) -> Finding:
    is_dummy = any("dummy" in text for _, text in value.strings())
    if is_dummy:
        message = "EasyBuild 5 has no `dummy` toolchain. Write `SYSTEM`"
    else:
        message = f"Write `SYSTEM` for the system toolchain, not `{' '.join(value.code.split())}`"

    is_replaceable = not easyconfig.source.comments_in(value.span) and value.get("hidden") is None
    fix = Fix.safe("Write `SYSTEM`", value.replace("SYSTEM")) if is_replaceable else None
    return Finding(value, message, fix=fix, site=is_dummy)
