"""Kinds of values on the command line: how each is read, and how it is completed."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from ecreview.engine.discovery import discover_rules
from ecreview.report.terminal import printable
from ecreview.storage.cache import Cache
from ecreview.storage.paths import absolute

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


def count(text: str) -> int:
    if text.isdecimal() and int(text):
        return int(text)
    raise click.BadParameter("give a whole number, 1 or more")


def host(text: str) -> str:
    if re.fullmatch(r"[\w.:\[\]-]+", text.strip()):
        return text.strip()
    raise click.BadParameter("give one host's name or address, or HOST:PORT, without `http://` or a path")


def absolute_path(text: str) -> str:
    """An empty one stays empty, and so turns a setting off."""
    return text and absolute(os.path.expanduser(text))


def _folders(text: str) -> tuple[str, ...]:
    return tuple(absolute_path(path) for path in text.split(os.pathsep) if path)


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _rule_names(_context: click.Context, _option: click.Parameter, texts: Sequence[str]) -> tuple[str, ...] | None:
    if not all(map(_names, texts)):
        raise click.BadParameter("name at least one rule or family")
    return tuple(name for text in texts for name in _names(text)) or None


def complete_file(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    """Without the type `click.Path`, which refuses a whole run for one file that cannot be read."""
    return click.Path().shell_complete(context, parameter, typed)


def complete_place(context: click.Context, _option: click.Parameter, typed: str) -> list[CompletionItem]:
    """Generations first. Toolchains are many, so they wait for a first letter."""
    from click.shell_completion import CompletionItem

    from ecreview.cli.find import repository_here
    from ecreview.repository.places import place_names

    repository = repository_here(Cache.of_user(), context.params.get("robot_paths"), context.params.get("config"))
    return [CompletionItem(printable(name)) for name in place_names(repository, bool(typed)) if name.startswith(typed)]


def complete_destination(context: click.Context, option: click.Parameter, typed: str) -> list[CompletionItem]:
    from ecreview.repository.places import EVERYWHERE

    return [one for one in complete_place(context, option, typed) if one.value != EVERYWHERE]


def complete_rule(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    return _rules_after("", typed)


def _complete_rules(_context: click.Context, _option: click.Parameter, typed: str) -> list[CompletionItem]:
    last = re.split(r"[,\s]", typed)[-1]
    return _rules_after(typed.removesuffix(last), last)


def _rules_after(earlier: str, start: str) -> list[CompletionItem]:
    """The families and rules that begin with `start` and are not among the `earlier` ones, each appended to those."""
    from click.shell_completion import CompletionItem

    rules = discover_rules(Cache.of_user()).values()
    meanings = dict.fromkeys(sorted(rule.family for rule in rules), "A family of rules.")
    meanings.update((rule.id, rule.summary) for rule in rules)
    return [
        CompletionItem(earlier + name, help=printable(meaning))
        for name, meaning in meanings.items()
        if name.startswith(start) and name not in _names(earlier)
    ]


file_option = partial(click.option, metavar="FILE", shell_complete=complete_file)
folders_option = partial(
    click.option, metavar="A:B", type=_folders, shell_complete=click.Path(file_okay=False).shell_complete
)
rules_option = partial(click.option, metavar="IDS", multiple=True, callback=_rule_names, shell_complete=_complete_rules)
