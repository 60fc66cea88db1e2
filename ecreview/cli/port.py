"""`ecreview port`."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from ecreview import UserError
from ecreview.cli.console import ProgressBar, emit, say, say_lines, wants_colour
from ecreview.cli.find import tree_here
from ecreview.cli.scope import Needed
from ecreview.cli.sources import sourcing_for
from ecreview.engine.discovery import discover_rules
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.targets import Target, require_path
from ecreview.engine.workers import default_jobs
from ecreview.engine.workspace import Workspace
from ecreview.knowledge.loading import load_knowledge
from ecreview.porting.draft import CannotPort
from ecreview.porting.placing import is_installed
from ecreview.porting.request import Request, plan_for
from ecreview.report import port as port_report
from ecreview.report.report import Report, top_of
from ecreview.repository.trees import Trees
from ecreview.storage.cache import Cache
from ecreview.storage.creating import create_all
from ecreview.storage.files import Files
from ecreview.storage.paths import absolute
from ecreview.syntax.source import SourceFile


class Options(NamedTuple):
    """Those of the command. None leaves the choice to the settings."""

    inputs: tuple[str, ...]
    to: str | None
    version: str | None
    recursive: bool
    output_dir: str | None
    diff: bool
    format: str
    profile: str | None
    needed: tuple[str, ...]
    repo: str | None
    robot_paths: tuple[str, ...] | None
    source_path: tuple[str, ...] | None
    fetch: bool
    allowed_hosts: tuple[str, ...]
    config: str | None
    no_cache: bool


def run(options: Options) -> int:
    request = _request(options)
    cache = Cache(None) if options.no_cache else Cache.of_user()
    rules = discover_rules(cache)
    overrides = {
        name: value
        for name in ("profile", "robot_paths", "source_path")
        if (value := getattr(options, name)) is not None
    }
    settings = SettingsFinder(rules, overrides, options.config)
    home = _home(request.inputs, settings)
    assumptions = Needed(options.needed, options.repo).assumptions(absolute(top_of(os.path.dirname(home.path))), None)
    files = Files()
    if assumptions:
        from ecreview.changes.assumed import files_under

        files = files_under([home._replace(path="")], assumptions)
    knowledge = load_knowledge(cache, say)
    sourcing = sourcing_for(cache, options.source_path, options.allowed_hosts, fetch=options.fetch)
    workspace = Workspace(
        rules, knowledge, cache, files, default_jobs(), ProgressBar(), keeps_answers=True, sourcing=sourcing
    )
    for note in (*settings.notes, *(one.told(lambda text: f"`{text}`") for one in assumptions)):
        say(note)
    try:
        plan = plan_for(request, workspace, home, ProgressBar())
    except CannotPort as error:
        raise UserError(f"{error} Nothing is written.") from None
    targets = {one.target.shown: one.target for one in plan.files}
    outcome = workspace.check(list(targets.values()))
    if not options.diff:
        create_all(plan.contents)

    def read(shown: str) -> SourceFile:
        return workspace.read(targets[shown])

    findings = Report(
        outcome.diagnostics,
        outcome.file_count,
        rules,
        read,
        colour=wants_colour(),
        fixed_by=f"ecreview check {'--fetch ' * options.fetch}",
        sources=outcome.sources,
    )
    if options.format == "json":
        emit(port_report.as_json(plan, findings, is_written=not options.diff))
    elif options.diff:
        emit(port_report.as_diff(plan, is_terminal=sys.stdout.isatty(), colour=wants_colour()))
        say_lines(port_report.as_text(plan, findings._replace(colour=False), is_written=False).splitlines())
    else:
        emit(port_report.as_text(plan, findings, is_written=True))
    for note in (
        *sourcing.notes,
        *outcome.notes,
        *(f"{one.path}: {one.message}" for one in outcome.failures),
        *files.notes,
    ):
        say(note)
    if options.diff and (top := port_report.top_of_patch(plan)) != os.getcwd():
        say(f"Apply the patch in {top}.")
    if not plan.files:
        say("Nothing is written.")
        return 2
    is_faulty = any(targets[one.path].settings.fails_on(one.severity) for one in outcome.diagnostics)
    return int(plan.leaves_work or is_faulty or bool(outcome.failures))


def _request(options: Options) -> Request:
    inputs = list(dict.fromkeys(one if os.path.lexists(one) else one.strip() for one in options.inputs))
    version = options.version and options.version.strip()
    if not inputs or not all(inputs):
        raise UserError("Name what to port: an easyconfig, some software or an easystack.")
    if options.to is None and version is None:
        raise UserError("Say where to: --to GENERATION, --to NAME/VERSION or --version VERSION.")
    if version is not None and not re.fullmatch(r"\w[\w.+~-]{0,99}", version, re.ASCII):
        raise UserError(f"--version takes letters, digits and `._+~-`, and `{version}` is not such a version.")
    if version is not None and inputs[1:]:
        raise UserError("--version is for one easyconfig at a time.")
    if options.repo and not options.needed:
        raise UserError("--repo needs a pull request: add --with N.")
    if options.output_dir == "":
        raise UserError("--output-dir is empty. Name a folder; `.` is the current one.")
    for path in options.robot_paths or ():
        require_path(path)
    return Request(inputs, options.to, version, options.recursive, options.output_dir)


def _home(inputs: Sequence[str], settings: SettingsFinder) -> Target:
    """The tree of the first easyconfig that is named by its path, or else that of the current folder."""
    paths = (absolute(one) for one in inputs if one.endswith(".eb") and os.path.isfile(one))
    if path := next((one for one in paths if not is_installed(one)), None):
        folder, tree = Trees().placed(os.path.dirname(path))
    else:
        folder, tree = os.getcwd(), tree_here()
    return Target(os.path.join(folder, ""), "", settings.of(folder), tree)
