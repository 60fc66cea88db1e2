"""`ecreview check`."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from ecreview.cli.console import ProgressBar, emit, say, wants_colour
from ecreview.engine.diagnostic import Failure
from ecreview.engine.discovery import discover_rules
from ecreview.engine.finding import Severity
from ecreview.engine.fixing import Change, is_fixable, write_change
from ecreview.engine.run import Outcome, Run
from ecreview.engine.settings import PROFILES, SettingsFinder
from ecreview.engine.targets import Target, find_targets, require_path
from ecreview.engine.workers import default_jobs
from ecreview.knowledge.loading import load_knowledge
from ecreview.report.report import Report, counted
from ecreview.storage.cache import Cache

# Each is a module in `ecreview.report`, imported only when asked for.
FORMATS = ("text", "concise", "json")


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
@click.option("--robot-paths", metavar="A:B", callback=_folders, help="More folders in which to find dependencies.")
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
    config: str | None,
    force_exclude: bool,
    no_cache: bool,
    jobs: int | None,
    **overrides: Any,
) -> int:
    """Review files or folders; by default the current folder.

    Exits 0 if no error or warning is left, 1 if some are, and 2 on wrong usage or if ecreview itself failed.
    """
    if (diff or statistics) and output_format not in ("text", "concise"):
        raise click.UsageError(f"--{'diff' if diff else 'statistics'} prints text: leave out --format {output_format}.")
    rules = discover_rules()
    settings = SettingsFinder(rules, {key: value for key, value in overrides.items() if value is not None}, config)
    targets = find_targets(paths, settings, force_exclude=force_exclude)
    if not targets and not force_exclude:
        say("There is no easyconfig to check here. Their names end in .eb.")
    cache = Cache(None) if no_cache else Cache.of_user()
    run = Run(rules, load_knowledge(cache, say), cache, jobs=jobs or default_jobs(), progress=ProgressBar())

    outcome, fixed_count = run.check(targets), 0
    if diff:
        outcome = _print_diff(run, targets, outcome, unsafe_fixes)
    else:
        if fix:
            outcome, fixed_count = _write_fixes(run, targets, outcome, unsafe_fixes)
        by_path = {target.shown: target for target in targets}
        report = Report(
            outcome.diagnostics, len(targets), rules, lambda path: run.read(by_path[path]), fixed_count, wants_colour()
        )
        module = "statistics" if statistics else output_format.replace("-", "_")
        emit(importlib.import_module(f"ecreview.report.{module}").render(report))
    for failure in sorted(set(outcome.failures)):
        say(f"{failure.path}: {failure.message}")
    return 2 if outcome.failures else int(any(one.severity is not Severity.HINT for one in outcome.diagnostics))


def _changes(run: Run, targets: Sequence[Target], outcome: Outcome, unsafe: bool) -> tuple[list[Change], list[Failure]]:
    return run.fix(targets, {one.path for one in outcome.diagnostics if is_fixable(one, unsafe=unsafe)}, unsafe=unsafe)


def _print_diff(run: Run, targets: Sequence[Target], outcome: Outcome, unsafe: bool) -> Outcome:
    from ecreview.report.diff import render_diff

    changes, failures = _changes(run, targets, outcome, unsafe)
    emit(render_diff(changes, is_terminal=sys.stdout.isatty(), colour=wants_colour()))
    fixes = counted(sum(change.count for change in changes), "finding")
    say(f"This would mend {fixes} in {counted(len(changes), 'file')}.")
    return outcome._replace(failures=outcome.failures + failures)


def _write_fixes(run: Run, targets: Sequence[Target], outcome: Outcome, unsafe: bool) -> tuple[Outcome, int]:
    if not any(is_fixable(one, unsafe=unsafe) for one in outcome.diagnostics):
        return outcome, 0
    changes, failures = _changes(run, targets, outcome, unsafe)
    fixed_count = 0
    for change in changes:
        if failure := write_change(change):
            failures.append(failure)
        else:
            fixed_count += change.count
    # Afresh, because one file's fix can change another's findings; with edits, so that only real fixes are offered.
    outcome = run.check(targets, with_edits=True)
    return outcome._replace(failures=outcome.failures + failures), fixed_count
