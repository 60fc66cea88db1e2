"""The commands and their options.

Every run and every completion imports this, so a command imports the module that does its work only when it is called.
That module's `run` returns the exit code.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ecreview.cli import values
from ecreview.cli.usage import Group
from ecreview.engine.settings import FAILING_LEVELS, PROFILES

F = TypeVar("F", bound=Callable[..., Any])

# Each is a module in `ecreview.report`, imported only when asked for.
FORMATS = ("text", "concise", "json", "github", "github-review", "sarif", "gitlab")


def _print_version(context: click.Context, _: click.Parameter, is_given: bool) -> None:
    if is_given and not context.resilient_parsing:
        from ecreview.cli.version import version_text

        click.echo(version_text())
        context.exit()


def _source_options(command: F) -> F:
    options = (
        values.folders_option("--source-path", help="Read the sources that lie here; '' for none."),
        click.option("--fetch", is_flag=True, help="Download the sources that are missing, and read them."),
        click.option(
            "--allow-host",
            "allowed_hosts",
            metavar="HOST",
            type=values.host,
            multiple=True,
            help="With --fetch: a local or private host, or a proxy, to use; may be repeated.",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.group(
    cls=Group,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    epilog="`ecreview COMMAND --help` lists a command's options.",
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version, and which EasyBuild is in use.",
)
def ecreview() -> None:
    """Lint, review and fix EasyBuild's easyconfigs, without executing them."""


@ecreview.command(
    epilog="Exits 1 if an error or a warning is left (see --fail-on), 2 on wrong usage or if ecreview failed, else 0."
)
@click.argument("paths", nargs=-1, shell_complete=values.complete_file)
@click.option("--fix", is_flag=True, help="Apply the safe fixes.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff: also those that change what is built.")
@click.option("--diff", is_flag=True, help="Print what --fix would change, and change nothing.")
@click.option(
    "--profile",
    metavar="NAME",
    type=click.Choice(PROFILES),
    help="site: what breaks a build; upstream; strict: taste too.",
)
@values.rules_option("--select", help="Run only these rules or families.")
@values.rules_option("--extend-select", help="Run these too.")
@values.rules_option("--ignore", help="Do not run these.")
@click.option("--format", metavar="NAME", type=click.Choice(FORMATS), default="text", help=f"{', '.join(FORMATS)}.")
@click.option("--statistics", is_flag=True, help="Count the findings by rule, and do not list them.")
@click.option(
    "--fail-on",
    metavar="LEVEL",
    type=click.Choice(FAILING_LEVELS),
    help="The mildest finding that exits 1: error, warning (default), hint or never.",
)
@click.option("--base", metavar="REF", help="Only what the work tree has changed since it left REF.")
@click.option("--staged", is_flag=True, help="Only what is staged, as the next commit will have it.")
@click.option("--pre-commit", is_flag=True, help="Review what pre-commit is run for; the paths are from it.")
@click.option("--pr", metavar="N|URL", help="Only what this pull request changes; it is not checked out.")
@click.option("--repo", metavar="OWNER/NAME", help="With --pr N: the repository on GitHub.")
@click.option("--post", is_flag=True, help="With --pr: submit the findings as a review.")
@click.option("--apply-labels", is_flag=True, help="With --pr: give the pull request upstream's labels.")
@click.option("--with", "needed", metavar="REF|PR", multiple=True, help="Assume this other change; may be repeated.")
@values.folders_option("--robot-paths", help="More folders in which to find dependencies.")
@_source_options
@values.file_option("--baseline", type=values.absolute_path, help="Leave out the findings that this file accepts.")
@click.option("--update-baseline", is_flag=True, help="Accept the present findings, by writing them to the baseline.")
@values.file_option("--config", help="Take the settings from this file.")
@click.option("--force-exclude", is_flag=True, help="Apply the exclude setting to files that are named, too.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@click.option("-j", "--jobs", metavar="N", type=values.count, help="Processes for a large run.")
def check(**options: Any) -> int:
    """Review files or folders; by default the current folder.

    It reads easyconfigs, patches, hook files, easyblocks and easystacks.
    """
    from ecreview.cli.check import Options, run

    return run(Options(**options))


@ecreview.command(epilog="Exits 0 if nothing is left to do by hand, 1 if something is, and 2 if nothing is written.")
@click.argument("inputs", metavar="FILE|NAME|EASYSTACK...", nargs=-1, shell_complete=values.complete_file)
@click.option(
    "--to",
    metavar="GENERATION",
    shell_complete=values.complete_destination,
    help="Such as 2025b, where each toolchain has its counterpart; or a toolchain, such as GCC/14.3.0.",
)
@click.option("--version", metavar="V", help="The software's new version. Without --to, the toolchain stays.")
@click.option("--recursive", is_flag=True, help="Port the missing dependencies too.")
@click.option(
    "--output-dir",
    metavar="DIR",
    type=values.absolute_path,
    shell_complete=click.Path(file_okay=False).shell_complete,
    help="Write here, and not into the repository.",
)
@click.option("--diff", is_flag=True, help="Print a patch that git can apply, and write nothing.")
@click.option("--format", metavar="NAME", type=click.Choice(("text", "json")), default="text", help="text, json.")
@click.option("--profile", metavar="NAME", type=click.Choice(PROFILES), help="site leaves out what only upstream asks.")
@click.option("--with", "needed", metavar="REF|PR", multiple=True, help="Assume this other change; may be repeated.")
@click.option("--repo", metavar="OWNER/NAME", help="With --with N: the repository on GitHub.")
@values.folders_option("--robot-paths", help="More folders in which to find easyconfigs.")
@_source_options
@values.file_option("--config", help="Take the settings from this file.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
def port(**options: Any) -> int:
    """Write the easyconfig for another toolchain or version.

    It starts from a file, or from the nearest easyconfig of the software that is named. No file is overwritten.
    """
    from ecreview.cli.port import Options, run

    return run(Options(**options))


@ecreview.command(epilog="Exits 1 if nothing provides the name there, 2 on wrong usage, else 0.")
@click.argument("name")
@click.option(
    "--in",
    "place",
    metavar="GENERATION",
    shell_complete=values.complete_place,
    help="Such as 2025b; or a toolchain, system or all. By default the newest generations that have the name.",
)
@click.option("--format", metavar="NAME", type=click.Choice(("text", "json")), default="text", help="text, json.")
@values.folders_option("--robot-paths", help="More folders in which to find easyconfigs.")
@values.file_option("--config", help="Take the settings from this file.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
def find(**options: Any) -> int:
    """Say what provides a name, as a module or inside a bundle.

    The name may be in any letter case, or the one under which a package is imported, such as sklearn.
    """
    from ecreview.cli.find import Options, run

    return run(Options(**options))


@ecreview.command(
    epilog="An editor starts it. It needs the extra `lsp`; docs/editors.md has the lines for each editor."
)
@click.option("--profile", metavar="NAME", type=click.Choice(PROFILES), help="site, upstream or strict.")
@values.file_option("--config", help="Take the settings from this file.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors add it
def server(profile: str | None, config: str | None, no_cache: bool) -> int:
    """Run the language server, on standard input and output."""
    from ecreview.cli.server import run

    return run(profile, config, no_cache=no_cache)


@ecreview.command()
@click.argument("name", metavar="[ID]", required=False, shell_complete=values.complete_rule)
def rules(name: str | None) -> int:
    """List the rules, or a family's, or print one rule's page."""
    from ecreview.cli.rules import run

    return run(name)


@ecreview.command(
    epilog='Templates are left in. What cannot be known without running the file is {"$unknown": true}.',
)
@click.argument("paths", metavar="FILES...", nargs=-1, shell_complete=values.complete_file)
def show(paths: tuple[str, ...]) -> int:
    """Print what each easyconfig evaluates to, as one line of JSON."""
    from ecreview.cli.show import run

    return run(paths)
