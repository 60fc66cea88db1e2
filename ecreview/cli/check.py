"""`ecreview check`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ecreview import UserError
from ecreview.cli.adoption import apply_baselines, is_flooded, write_baselines
from ecreview.cli.console import ProgressBar, say, wants_colour
from ecreview.cli.output import FORMATS_WITH_EDITS, FORMATS_WITH_SUMMARY, print_report
from ecreview.cli.scope import (
    Needed,
    Scope,
    scope_of_base,
    scope_of_paths,
    scope_of_pre_commit,
    scope_of_pull_request,
    scope_of_staged,
)
from ecreview.cli.sources import idle_rules, sourcing_for
from ecreview.engine.discovery import discover_rules
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.targets import require_path
from ecreview.engine.workers import default_jobs
from ecreview.engine.workspace import Workspace
from ecreview.knowledge.loading import load_knowledge
from ecreview.report.report import Report
from ecreview.storage.cache import Cache

_MOST_REPEATED_PATHS = 20
_SETTINGS = ("profile", "select", "extend_select", "ignore", "robot_paths", "source_path", "baseline", "fail_on")


class Options(NamedTuple):
    """Those of the command. None leaves the choice to the settings."""

    paths: tuple[str, ...]
    fix: bool
    unsafe_fixes: bool
    diff: bool
    profile: str | None
    select: tuple[str, ...] | None
    extend_select: tuple[str, ...] | None
    ignore: tuple[str, ...] | None
    format: str
    statistics: bool
    fail_on: str | None
    base: str | None
    staged: bool
    pre_commit: bool
    pr: str | None
    repo: str | None
    post: bool
    apply_labels: bool
    needed: tuple[str, ...]
    robot_paths: tuple[str, ...] | None
    source_path: tuple[str, ...] | None
    fetch: bool
    allowed_hosts: tuple[str, ...]
    baseline: str | None
    update_baseline: bool
    config: str | None
    force_exclude: bool
    no_cache: bool
    jobs: int | None


def run(options: Options) -> int:
    _refuse_contradictions(options)
    for path in options.robot_paths or ():
        require_path(path)
    overrides = {name: value for name, value in options._asdict().items() if name in _SETTINGS and value is not None}
    cache = Cache(None) if options.no_cache else Cache.of_user()
    rules = discover_rules(cache)
    settings = SettingsFinder(rules, overrides, options.config)
    sourcing = sourcing_for(cache, options.source_path, options.allowed_hosts, fetch=options.fetch)
    knowledge, jobs = load_knowledge(cache, say), options.jobs or default_jobs()
    workspace = Workspace(rules, knowledge, cache, jobs=jobs, progress=ProgressBar(), sourcing=sourcing)
    scope = _scope(options, workspace, settings)
    if options.unsafe_fixes and not (options.fix or options.diff):
        say("--unsafe-fixes changes nothing alone: add --fix, or --diff to see the fixes.")
    for note in scope.notes:
        say(note)
    for assumption in scope.assumptions:
        say(assumption.told(lambda text: f"`{text}`"))
    if options.fetch:
        scope.fetch()
    for note in (*sourcing.notes, *idle_rules((*(options.select or ()), *(options.extend_select or ())), scope)):
        say(note)
    if options.update_baseline:
        return write_baselines(scope)
    if scope.change is None:
        apply_baselines(scope)
    # A costly fix may turn out to have no edits. A change has few findings, and all ways to review it must agree.
    outcome, fixed_count = scope.check(with_edits=scope.change is not None or options.format in FORMATS_WITH_EDITS), 0
    if options.diff:
        from ecreview.cli.fixes import print_diff

        outcome = print_diff(scope, outcome, unsafe=options.unsafe_fixes)
    elif options.fix:
        from ecreview.cli.fixes import write_fixes

        outcome, fixed_count = write_fixes(scope, outcome, unsafe=options.unsafe_fixes)
    for note in outcome.notes:
        say(note)
    report = Report(
        outcome.diagnostics, outcome.file_count, rules, scope.read, fixed_count, wants_colour(), scope.change
    )
    report = report._replace(
        suggests_site=is_flooded(scope, outcome),
        mends=scope.mends,
        arguments=list(_arguments_to_repeat(scope, report, options, overrides)),
        assumptions=scope.assumptions,
        sources=outcome.sources,
    )
    if options.post or options.format in ("github", "github-review"):
        from ecreview.report.home import find_home

        report = report._replace(home=find_home(cache))
    if scope.comparison and scope.change and _shows_summary(options):
        report = report._replace(summary=scope.comparison.summary(scope.change))
    if not options.diff:
        print_report(report, "statistics" if options.statistics else options.format)
    for failure in sorted(set(outcome.failures)):
        say(f"{failure.path}: {failure.message}")
    for note in scope.workspace.files.notes:
        say(note)
    for path in scope.left_unfixed if options.fix or options.diff else ():
        say(f"{path} is not fixed: it has edits that are not in the commit, and a fix could break those.")
    if options.staged and fixed_count:
        say("The fixes are not staged. Read them, stage them with `git add`, and commit again.")
    for submit in filter(None, (scope.post, scope.label)):
        say(submit(report))
    if outcome.failures or (scope.change is not None and not scope.change.is_complete):
        return 2
    is_faulty = any(map(scope.is_failed_by, outcome.diagnostics))
    return int(is_faulty or (options.staged and fixed_count > 0))


def _scope(options: Options, workspace: Workspace, settings: SettingsFinder) -> Scope:
    asked = (workspace, settings, options.paths, Needed(options.needed, options.repo))
    if options.pr is not None:
        return scope_of_pull_request(*asked, options.pr, post=options.post, label=options.apply_labels)
    if options.staged:
        return scope_of_staged(*asked)
    if options.pre_commit and not options.update_baseline:
        return scope_of_pre_commit(*asked, options.base)
    if options.base is not None:
        return scope_of_base(*asked, options.base)
    return scope_of_paths(*asked, force_exclude=options.force_exclude)


def _shows_summary(options: Options) -> bool:
    """pre-commit shows a hook's text only when it fails, and then the findings are what matters."""
    if options.post or options.apply_labels:
        return True
    if options.diff or options.statistics:
        return False
    return options.format in FORMATS_WITH_SUMMARY and not (options.pre_commit and options.format == "text")


def _refuse_contradictions(options: Options) -> None:
    for name in ("diff", "statistics"):
        if getattr(options, name) and options.format not in ("text", "concise"):
            raise UserError(f"--{name} prints text: leave out --format {options.format}.")
    for name in ("fix", "diff", "base", "staged", "pr"):
        if options.update_baseline and getattr(options, name):
            raise UserError(f"--update-baseline records whole files as they are: leave out --{name}.")
    for name in ("base", "pr", "pre_commit"):
        if options.staged and getattr(options, name):
            raise UserError(f"--staged and --{name.replace('_', '-')} each say what to review: leave one out.")
    if options.pr is None:
        for name in ("post", "apply_labels") if options.needed else ("repo", "post", "apply_labels"):
            if getattr(options, name):
                raise UserError(f"--{name.replace('_', '-')} needs a pull request: add --pr N.")
    elif options.base is not None:
        raise UserError("A pull request has its own base: give --pr or --base, not both.")
    elif options.fix and not options.diff:
        raise UserError("--pr writes no file. Use --diff, or check the pull request out and use --base --fix.")
    elif options.diff and options.post:
        raise UserError("--diff makes no review: leave out --diff or --post.")


def _arguments_to_repeat(scope: Scope, report: Report, options: Options, overrides: Mapping[str, Any]) -> Iterator[str]:
    """For the command that a review tells its reader to run. Folders of this machine would mean nothing there."""
    if scope.change is not None:
        yield from ("--base", scope.change.base[:10])
    for assumption in scope.assumptions:
        yield from ("--with", assumption.address or assumption.name) if assumption.files else ()
    if "profile" in overrides:
        yield from ("--profile", overrides["profile"])
    for name in ("select", "extend_select", "ignore"):
        if name in overrides:
            yield from (f"--{name.replace('_', '-')}", ",".join(overrides[name]))
    if options.fetch:
        yield "--fetch"
    if len(options.paths) <= _MOST_REPEATED_PATHS:
        yield from map(report.from_top, options.paths)
