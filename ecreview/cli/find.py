"""`ecreview find`."""

from __future__ import annotations

import os
from typing import NamedTuple

from ecreview import UserError
from ecreview.cli.console import emit, say, wants_colour
from ecreview.engine.discovery import discover_rules
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.spelling import did_you_mean
from ecreview.engine.targets import require_path
from ecreview.engine.workspace import Workspace
from ecreview.knowledge.loading import load_knowledge
from ecreview.report.survey import as_json, as_text
from ecreview.repository.near_names import near_names
from ecreview.repository.places import EVERYWHERE, Place, place_named, place_names
from ecreview.repository.repository import Repository
from ecreview.repository.survey import survey_of_all, survey_of_newest, survey_of_place
from ecreview.repository.trees import Tree, Trees
from ecreview.storage.cache import Cache


class Options(NamedTuple):
    """Those of the command. None leaves the choice to the settings."""

    name: str
    place: str | None
    format: str
    robot_paths: tuple[str, ...] | None
    config: str | None
    no_cache: bool


def run(options: Options) -> int:
    name = options.name.strip()
    if not name:
        raise UserError("The name is empty. Give that of some software or package, such as HDF5 or sklearn.")
    cache = Cache(None) if options.no_cache else Cache.of_user()
    repository = repository_here(cache, options.robot_paths, options.config)
    place = _place(repository, options.place)
    if place is None:
        survey = (survey_of_newest if options.place is None else survey_of_all)(repository, name)
    else:
        survey = survey_of_place(repository, name, place)
    if found := repository.search(name):
        provided = {one.entry.name for one in found}
        similar = [one for one in repository.names_like(name) if one not in provided]
    else:
        similar = near_names(repository, name)
    repository._catalogue.index.save()
    if options.format == "json":
        emit(as_json(survey, similar))
    else:
        emit(as_text(survey, similar, place, is_brief=options.place is None, colour=wants_colour()))
    for note in repository._catalogue.files.notes:
        say(note)
    return 0 if survey.offers else 1


def repository_here(cache: Cache, robot_paths: tuple[str, ...] | None, config: str | None) -> Repository:
    """The one that `check` has for the files in the current folder."""
    for path in filter(None, robot_paths or ()):
        require_path(path)
    rules, folder = discover_rules(cache), os.getcwd()
    finder = SettingsFinder(rules, {} if robot_paths is None else {"robot_paths": robot_paths}, config)
    settings = finder.of(folder)
    for note in finder.notes:
        say(note)
    return Workspace(rules, load_knowledge(cache, say), cache).repository(tree_here(), settings)


def tree_here() -> Tree:
    """A folder outside any repository is searched as a whole, unless it is as large as a home folder or those above."""
    folder = os.getcwd()
    is_vast = os.path.join(os.path.realpath(os.path.expanduser("~")), "").startswith(os.path.join(folder, ""))
    return Trees(() if is_vast else [folder]).of(folder)


def _place(repository: Repository, text: str | None) -> Place | None:
    if text is None or text.lower() == EVERYWHERE:
        return None
    if place := place_named(repository, text):
        return place
    choices = ", ".join(place_names(repository, with_toolchains=False))
    advice = did_you_mean(text, place_names(repository))
    raise UserError(f"There is no generation or toolchain `{text}`.{advice} --in takes {choices}, or NAME/VERSION.")
