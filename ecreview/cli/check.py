"""`ecreview check`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

from ecreview.cli.adoption import apply_baselines, is_flooded, write_baselines
from ecreview.cli.console import ProgressBar, say, wants_colour
from ecreview.cli.fixes import print_diff, write_fixes
from ecreview.cli.output import FORMATS, FORMATS_WITH_EDITS, print_report
from ecreview.cli.scope import Scope, scope_of_base, scope_of_paths, scope_of_pull_request
from ecreview.engine.discovery import discover_rules
from ecreview.engine.finding import Severity
from ecreview.engine.run import Run
from ecreview.engine.settings import PROFILES, SettingsFinder
from ecreview.engine.targets import require_path
from ecreview.engine.workers import default_jobs
from ecreview.knowledge.loading import load_knowledge
from ecreview.report.report import Report
from ecreview.storage.cache import Cache

_MOST_REPEATED_PATHS = 20


def _names(context: click.Context, option: click.Parameter, values: Sequence[str]) -> tuple[str, ...] | None:
    names = tuple(name for value in values for name in value.replace(",", " ").split())
    if values and not names:
        raise click.BadParameter("name at least one rule or family")
    return names or None


def _folders(context: click.Context, option: click.Parameter, value: str | None) -> tuple[str, ...] | None:
    if value is None:
        return None
    paths = [os.path.expanduser(path) for path in value.split(os.pathsep) if path]
    for path in paths:
        require_path(path)
    return tuple(map(os.path.abspath, paths))


def _file(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    return value and os.path.abspath(os.path.expanduser(value))


@click.command()
@click.argument("paths", nargs=-1)
@click.option("--fix", is_flag=True, help="Apply the safe fixes.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff: also those that change what is built.")
@click.option("--diff", is_flag=True, help="Print what --fix would change, and change nothing.")
@click.option("--profile", type=click.Choice(PROFILES), help="site: only what breaks a build. strict: hints too.")
@click.option("--select", metavar="IDS", multiple=True, callback=_names, help="Run only these rules or families.")
@click.option("--extend-select", metavar="IDS", multiple=True, callback=_names, help="Run these too.")
@click.option("--ignore", metavar="IDS", multiple=True, callback=_names, help="Do not run these.")
@click.option("--format", "output_format", type=click.Choice(FORMATS), default="text", help="Default: text.")
@click.option("--statistics", is_flag=True, help="Count the findings by rule, and do not list them.")
@click.option("--base", metavar="REF", help="Only what the work tree has changed since it left REF.")
@click.option("--pr", metavar="N|URL", help="Only what this pull request changes. It is not checked out.")
@click.option("--repo", metavar="OWNER/NAME", help="With --pr N: the repository on GitHub.")
@click.option("--post", is_flag=True, help="With --pr: submit the findings as a review.")
@click.option("--robot-paths", metavar="A:B", callback=_folders, help="More folders in which to find dependencies.")
@click.option("--baseline", metavar="FILE", callback=_file, help="Leave out the findings that this file accepts.")
@click.option("--update-baseline", is_flag=True, help="Accept the present findings, by writing them to the baseline.")
@click.option("--config", metavar="FILE", help="Take the settings from this file.")
@click.option("--force-exclude", is_flag=True, help="Apply the exclude setting to files that are named, too.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@click.option("--jobs", "-j", metavar="N", type=click.IntRange(min=1), help="Processes for a large run.")
def check(
    paths: tuple[str, ...],
    fix: bool,
    unsafe_fixes: bool,
    diff: bool,
    output_format: str,
    statistics: bool,
    base: str | None,
    pr: str | None,
    repo: str | None,
    post: bool,
    update_baseline: bool,
    config: str | None,
    force_exclude: bool,
    no_cache: bool,
    jobs: int | None,
    **overrides: Any,
) -> int:
    """Review files or folders; by default the current folder.

    Exits 0 if no error or warning is left, 1 if some are, and 2 on wrong usage or if ecreview itself failed.
    """
    _refuse_contradictions(click.get_current_context().params)
    cache = Cache(None) if no_cache else Cache.of_user()
    rules = discover_rules(cache)
    settings = SettingsFinder(rules, {key: value for key, value in overrides.items() if value is not None}, config)
    run = Run(rules, load_knowledge(cache, say), cache, jobs=jobs or default_jobs(), progress=ProgressBar())
    if pr is not None:
        scope = scope_of_pull_request(run, settings, paths, pr, repo, post=post, has_config=config is not None)
    elif base is not None:
        scope = scope_of_base(run, settings, paths, base)
    else:
        scope = scope_of_paths(run, settings, paths, force_exclude=force_exclude)

    # A costly fix may turn out to have no edits. A change has few findings, and all ways to review it must agree.
    for note in settings.notes:
        say(note)
    if update_baseline:
        return write_baselines(scope)
    apply_baselines(scope)
    outcome, fixed_count = scope.check(with_edits=scope.change is not None or output_format in FORMATS_WITH_EDITS), 0
    if diff:
        outcome = print_diff(scope, outcome, unsafe=unsafe_fixes)
    elif fix:
        outcome, fixed_count = write_fixes(scope, outcome, unsafe=unsafe_fixes)
    report = Report(
        outcome.diagnostics, outcome.file_count, rules, scope.read, fixed_count, wants_colour(), scope.change
    )
    report = report._replace(
        suggests_site=is_flooded(scope, outcome),
        mends=scope.mends,
        arguments=list(_arguments_to_repeat(scope, report, paths, overrides)),
    )
    if not diff:
        print_report(report, "statistics" if statistics else output_format)
    for failure in sorted(set(outcome.failures)):
        say(f"{failure.path}: {failure.message}")
    if scope.post is not None:
        say(scope.post(report))
    if outcome.failures or (scope.change is not None and not scope.change.is_complete):
        return 2
    return int(any(one.severity is not Severity.HINT for one in outcome.diagnostics))


def _refuse_contradictions(given: Mapping[str, Any]) -> None:
    for name in ("diff", "statistics"):
        if given[name] and given["output_format"] not in ("text", "concise"):
            raise click.UsageError(f"--{name} prints text: leave out --format {given['output_format']}.")
    for name in ("fix", "diff", "base", "pr"):
        if given["update_baseline"] and given[name]:
            raise click.UsageError(f"--update-baseline records whole files as they are: leave out --{name}.")
    if given["pr"] is None:
        for name in ("repo", "post"):
            if given[name]:
                raise click.UsageError(f"--{name} needs a pull request: add --pr N.")
    elif given["base"] is not None:
        raise click.UsageError("A pull request has its own base: give --pr or --base, not both.")
    elif given["fix"] and not given["diff"]:
        raise click.UsageError("--pr writes no file. Use --diff, or check the pull request out and use --base --fix.")
    elif given["diff"] and given["post"]:
        raise click.UsageError("--diff makes no review: leave out --diff or --post.")


def _arguments_to_repeat(
    scope: Scope, report: Report, paths: Sequence[str], overrides: Mapping[str, Any]
) -> Iterator[str]:
    """For the command that a review tells its reader to run. Folders of this machine would mean nothing there."""
    if scope.change is not None:
        yield from ("--base", scope.change.base[:10])
    if overrides["profile"]:
        yield from ("--profile", overrides["profile"])
    for name in ("select", "extend_select", "ignore"):
        if overrides[name]:
            yield from (f"--{name.replace('_', '-')}", ",".join(overrides[name]))
    if len(paths) <= _MOST_REPEATED_PATHS:
        yield from map(report.from_top, paths)
