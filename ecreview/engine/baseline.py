"""A baseline: the findings that a site has accepted for now. docs/sites.md describes the format."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection, Sequence
from typing import Any

from ecreview import UserError
from ecreview.engine.acceptance import as_text
from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.targets import Target
from ecreview.storage.files import write_atomically

VERSION = 1


class Baseline:
    """Paths in the file are relative to its folder."""

    def __init__(self, path: str) -> None:
        self.path = os.path.abspath(path)
        self._shown = os.path.relpath(path)

    def _key(self, target: Target) -> str:
        return os.path.relpath(target.path, os.path.dirname(self.path)).replace(os.sep, "/")

    def _read(self) -> dict[str, list[dict[str, Any]]]:
        try:
            with open(self.path, encoding="utf-8-sig") as stream:
                content = json.load(stream)
        except FileNotFoundError:
            raise UserError(f"The baseline {self._shown} does not exist. Create it with --update-baseline.") from None
        except (OSError, ValueError) as error:
            raise UserError(f"The baseline {self._shown} cannot be read as JSON: {error}") from None
        version = content.get("version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise UserError(f"The baseline {self._shown} has format {version}, which needs a newer ecreview.")
        files = content.get("files") if version == VERSION else None
        if not isinstance(files, dict) or not all(map(_is_list_of_findings, files.values())):
            raise UserError(f"{self._shown} is not a baseline as ecreview writes it. Restore it, or name another file.")
        return files

    def applied(self, targets: Sequence[Target]) -> list[Target]:
        """The targets, with the findings that are accepted in them."""
        files = self._read()
        accepted = [frozenset(map(as_text, files.get(self._key(target), ()))) for target in targets]
        return [target._replace(accepted=own) for target, own in zip(targets, accepted)]

    def update(self, targets: Sequence[Target], diagnostics: Sequence[Diagnostic], rules: Collection[str]) -> None:
        """Replace the entries of these targets and rules, and keep the others for as long as their files exist."""
        folder = os.path.dirname(self.path)
        keys = {target.shown: self._key(target) for target in targets}
        checked = set(keys.values())
        old = self._read() if os.path.exists(self.path) else {}
        files = {
            key: kept
            for key, findings in old.items()
            if (kept := [one for one in findings if key not in checked or one.get("rule") not in rules])
            and os.path.exists(os.path.join(folder, key))
        }
        for one in sorted(diagnostics, key=lambda one: (one.rule, one.anchor)):
            finding = {"rule": one.rule, "fingerprint": one.anchor, "message": one.message}
            files.setdefault(keys[one.path], []).append(finding)
        # A line for each finding keeps diffs and merges small.
        blocks = [
            f"  {json.dumps(key)}: [\n" + ",\n".join(f"    {json.dumps(one)}" for one in files[key]) + "\n  ]"
            for key in sorted(files)
        ]
        text = f'{{"version": {VERSION}, "files": {{\n' + ",\n".join(blocks) + "\n}}\n"
        try:
            write_atomically(os.path.realpath(self.path), text.encode(), 0o644, durable=True)
        except OSError as error:
            raise UserError(f"The baseline {self._shown} cannot be written: {error.strerror}.") from None


def _is_list_of_findings(findings: object) -> bool:
    return isinstance(findings, list) and all(
        isinstance(one, dict) and re.fullmatch(r"\w+-\d+", str(one.get("fingerprint"))) for one in findings
    )
