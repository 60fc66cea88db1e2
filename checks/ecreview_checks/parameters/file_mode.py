from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Severity, rule

_EXECUTABLE = 0o111
_NEEDED = 0o644


@rule(Severity.ERROR, when_touched=True)
def file_mode(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The file is executable, or not readable by all and writable by its owner.

    Upstream's CI rejects either. Git records only whether the owner may execute a file, so the other bits never reach
    that CI and are a hint: they matter where others use the folder itself.

    The fix is safe, and only takes the right to execute away: 700 becomes 600. Whether others may read the file is
    yours to decide.

    Bad:
        $ chmod 755 demo-1.0-GCC-13.3.0.eb
    Good:
        $ chmod 644 demo-1.0-GCC-13.3.0.eb
    """
    mode = easyconfig.source.mode
    if mode & 0o100:
        yield _finding(easyconfig, "The file is executable", mode & ~_EXECUTABLE)


@file_mode.also(Severity.HINT)
def _other_bits(easyconfig: Easyconfig) -> Iterator[Finding]:
    mode = easyconfig.source.mode
    if not mode & 0o100 and mode & (_EXECUTABLE | _NEEDED) != _NEEDED:
        yield _finding(easyconfig, f"The file has mode {mode & 0o777:o}", (mode | _NEEDED) & ~_EXECUTABLE)


def _finding(easyconfig: Easyconfig, fault: str, mode: int) -> Finding:
    mode &= 0o777
    is_wider = mode & ~easyconfig.source.mode
    fix = None if is_wider else Fix.safe(f"Set the mode to {mode:o}", mode=mode)
    return Finding(easyconfig.source.line_span(1), f"{fault}. Run `chmod {mode:o}` on it", fix=fix)
