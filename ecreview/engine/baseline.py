"""A baseline: the findings that a site has accepted for now. docs/sites.md describes the format."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any

from ecreview import UserError
from ecreview.engine.acceptance import as_text
from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.rule import Rule
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.stale_entries import StaleEntry, could_match
from ecreview.engine.targets import Target
from ecreview.storage.files import Blob, Files
from ecreview.storage.git import is_submodule
from ecreview.storage.paths import absolute, ancestors
from ecreview.syntax.lazy import lazy

VERSION = 1

Entries = dict[str, list[dict[str, Any]]]


class Baseline:
    """Paths in the file are relative to its folder."""

    def __init__(self, path: str, files: Files | None = None) -> None:
        self.path = absolute(path)
        self._shown = os.path.relpath(self.path)
        self._files = files or Files()
        self._folder = os.path.dirname(self.path)
        self._real_folder = cache(os.path.realpath)

    def _key(self, target: Target, entries: Entries) -> str:
        """The baseline or the file may have been reached through a link."""
        key = os.path.relpath(target.path, self._folder)
        if key in entries:
            return key
        folder, name = os.path.split(target.path)
        real = os.path.relpath(os.path.join(self._real_folder(folder), name), self._real_folder(self._folder))
        return real if real in entries or not real.startswith(os.pardir + os.sep) else key

    def _read(self) -> Blob | None:
        try:
            return self._files.read(self.path, sys.maxsize)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise UserError(f"The baseline {self._shown} cannot be read: {error.strerror}.") from None

    def _entries(self, stored: Blob) -> Entries:
        try:
            content = json.loads(stored.content.decode("utf-8-sig"))
        except RecursionError:
            raise UserError(f"The baseline {self._shown} cannot be read as JSON: it is nested too deeply.") from None
        except ValueError as error:
            raise UserError(f"The baseline {self._shown} cannot be read as JSON: {error}") from None
        version = content.get("version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise UserError(f"The baseline {self._shown} has format {version}, which needs a newer ecreview.")
        files = content.get("files") if version == VERSION else None
        if not isinstance(files, dict) or not all(_is_path(key) and _is_list_of_findings(files[key]) for key in files):
            raise UserError(f"{self._shown} is not a baseline as ecreview writes it. Restore it, or name another file.")
        return files

    @lazy
    def _stored(self) -> Entries:
        stored = self._read()
        if stored is None:
            raise UserError(f"The baseline {self._shown} does not exist. Create it with --update-baseline.")
        return self._entries(stored)

    def applied(self, targets: Sequence[Target]) -> list[Target]:
        """The targets, with the findings that are accepted in them."""
        files = self._stored
        accepted = [frozenset(map(as_text, files.get(self._key(target, files), ()))) for target in targets]
        return [target._replace(accepted=own) for target, own in zip(targets, accepted)]

    def entries_of_gone_files(
        self, settings: Settings, rules: Mapping[str, Rule], among: Collection[str] | None = None
    ) -> list[StaleEntry]:
        """Those that a run with these settings speaks for. `among` are the real paths to ask about, if not all."""
        folder = self._folder if among is None else self._real_folder(self._folder)
        paths = {absolute(os.path.join(folder, key)): entries for key, entries in self._stored.items()}
        gone = [path for path in paths if (among is None or path in among) and self._is_gone(path)]
        selection = Selection(rules, settings)
        return [
            StaleEntry(os.path.relpath(path), entry["rule"])
            for path in gone
            for entry in paths[path]
            if could_match(entry.get("rule", ""), path, settings, selection)
        ]

    def update(
        self, targets: Sequence[Target], diagnostics: Sequence[Diagnostic], rules: Mapping[str, Collection[str]]
    ) -> None:
        """Replace the entries for these rules, by the targets' shown paths. Others stay unless their files are gone."""
        from ecreview.storage.rewriting import LeftAlone, create, rewrite

        stored = self._read()
        old = self._entries(stored) if stored else {}
        keys = {target.shown: self._key(target, old) for target in targets}
        checked = {key: rules[shown] for shown, key in keys.items()}
        renewed = {(keys[one.path], one.rule, one.anchor) for one in diagnostics}

        def stays(key: str, entry: dict[str, Any]) -> bool:
            rule = entry.get("rule")
            return rule not in checked.get(key, ()) and (key, rule, entry["fingerprint"]) not in renewed

        files = {
            key: kept
            for key, findings in old.items()
            if (kept := [one for one in findings if stays(key, one)])
            and not self._is_gone(absolute(os.path.join(self._folder, key)))
        }
        # Once each, though a file may have been reached by two paths.
        for _, one in sorted({(one.rule, one.anchor, keys[one.path]): one for one in diagnostics}.items()):
            finding = {"rule": one.rule, "fingerprint": one.anchor, "about": one.about, "message": one.message}
            files.setdefault(keys[one.path], []).append(finding)
        # A line for each finding keeps diffs and merges small.
        blocks = [
            f"  {json.dumps(key)}: [\n" + ",\n".join(f"    {json.dumps(one)}" for one in files[key]) + "\n  ]"
            for key in sorted(files)
        ]
        content = (f'{{"version": {VERSION}, "files": {{\n' + ",\n".join(blocks) + "\n}}\n").encode()
        try:
            if stored is None:
                create(self.path, content)
            elif os.path.exists(self.path):
                rewrite(self.path, stored, stored._replace(content=content))
            else:
                raise LeftAlone("it is not checked out")
        except LeftAlone as reason:
            raise UserError(f"The baseline {self._shown} is left as it is: {reason}.") from None

    def _is_gone(self, path: str) -> bool:
        """Not merely out of sight: not checked out, in a closed folder, or behind a link that leads nowhere."""
        checkout = self._files.sparse.of(os.path.dirname(path))
        if self._files.exists(path) or (checkout and checkout.refusal):
            return False
        nearest = next(filter(os.path.lexists, ancestors(path)))
        try:
            is_empty = not os.listdir(nearest)
        except OSError as error:
            return isinstance(error, NotADirectoryError)
        return os.access(nearest, os.X_OK) and not (is_empty and is_submodule(nearest))


def _is_path(text: str) -> bool:
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeError:
        return False


def _is_list_of_findings(findings: object) -> bool:
    return isinstance(findings, list) and all(map(_is_finding, findings))


def _is_finding(entry: object) -> bool:
    if not isinstance(entry, dict) or not isinstance(about := entry.get("about", []), list):
        return False
    texts = [entry.get("fingerprint"), entry.get("rule", ""), entry.get("message", ""), *about]
    return all(isinstance(text, str) for text in texts) and bool(re.fullmatch(r"\w+-\d+", entry["fingerprint"]))
