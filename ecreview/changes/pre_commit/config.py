"""The running hook's entry in `.pre-commit-config.yaml`."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import yaml

from ecreview import UserError

_FLAG = "--pre-commit"
# What tells the manifest's hooks apart.
_ENTRIES = {"ecreview": _FLAG, "ecreview-fix": f"--fix {_FLAG}"}


class HookConfig(NamedTuple):
    whole: Mapping[str, Any]
    entries: Sequence[Mapping[str, Any]]
    """Several if they differ in nothing that the hook is told; none if it cannot be found."""

    @property
    def passes_file_names(self) -> bool:
        return all(entry.get("pass_filenames", True) for entry in self.entries)

    def takes(self, name: str) -> bool:
        """Whether `files` and `exclude` let a file through, by its name from the top."""
        return _lets_through(self.whole, name) and any(_lets_through(entry, name) for entry in self.entries or [{}])


def _lets_through(table: Mapping[str, Any], name: str) -> bool:
    return bool(re.search(table.get("files", ""), name)) and not re.search(table.get("exclude", "^$"), name)


def read_hook_config(path: str, arguments: Sequence[str]) -> HookConfig:
    """`arguments` are those that the hook was started with."""
    try:
        with open(path, "rb") as stream:
            whole = yaml.safe_load(stream)
        matching = list(_matching(whole, list(arguments)))
        longest = max((length for length, _ in matching), default=0)
        config = HookConfig(whole, [entry for length, entry in matching if length == longest])
        config.takes("")
    except FileNotFoundError:  # as under `pre-commit try-repo`
        return HookConfig({}, [])
    except (yaml.YAMLError, re.error, AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise UserError(f"{path} is not valid. `pre-commit validate-config` says why.") from None
    return config


def _matching(whole: Mapping[str, Any], arguments: list[str]) -> Iterator[tuple[int, Mapping[str, Any]]]:
    """The entries whose command this may be, each with the number of words that it accounts for."""
    for entry in (entry for repository in whole["repos"] for entry in repository["hooks"]):
        words = [*shlex.split(entry.get("entry") or _ENTRIES.get(entry["id"], "")), *entry.get("args", ())]
        words = words[words.index("check") + 1 :] if "check" in words else words
        if _FLAG in words and any(arguments[start : start + len(words)] == words for start in range(len(arguments))):
            yield len(words), entry
