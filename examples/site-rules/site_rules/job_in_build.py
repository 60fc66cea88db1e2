from collections.abc import Iterator

from ecreview.api import Command, Finding, Severity, rule

SUBMITTERS = ("salloc", "sbatch")


@rule(Severity.ERROR, site=True, mentions=SUBMITTERS)
def job_in_build(command: Command) -> Iterator[Finding]:
    """A command submits a job, which our build nodes may not do.

    The build is a job already, so run the program itself.

    Bad:
        postinstallcmds = ['cd %(installdir)s && sbatch --wait make-index.sh']
    Good:
        postinstallcmds = ['cd %(installdir)s && sh make-index.sh']
    """
    for call in command.calls:
        if call.program in SUBMITTERS:
            yield Finding(call, f"Our build nodes may not run `{call.program}`. Run the job's commands directly")
