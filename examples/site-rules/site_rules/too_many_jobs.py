from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Severity, rule

CORES = 16


@rule(Severity.WARNING, site=True)
def too_many_jobs(easyconfig: Easyconfig) -> Iterator[Finding]:
    """`maxparallel` is above what our build nodes have.

    Such a limit never takes effect here. The fix is unsafe.

    Bad:
        maxparallel = 64
    Good:
        maxparallel = 16
    """
    for setting in easyconfig.find("maxparallel"):
        if setting.value.type is int and setting.value.plain > CORES:
            yield Finding(
                setting.value,
                f"Our build nodes have {CORES} cores, not {setting.value.plain}",
                fix=Fix.unsafe(f"Write {CORES}", setting.value.replace(str(CORES))),
            )
