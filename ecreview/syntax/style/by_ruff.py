"""One run of ruff over many files, whatever the user's settings say."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from typing import Any

from ruff import find_ruff_bin

from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span
from ecreview.syntax.style.fault import StyleFault


def run_ruff(sources: Sequence[SourceFile], select: Iterable[str], builtins: Iterable[str]) -> list[list[StyleFault]]:
    """The faults of each file. `# noqa` is left to the caller, because ruff reads it in its own way."""
    with tempfile.TemporaryDirectory(prefix="ecreview-") as folder:
        # The files may not be on disk, or not as they are now.
        names = [f"f{number}.py" for number in range(len(sources))]
        for name, source in zip(names, sources):
            with open(os.path.join(folder, name), "wb") as copy:
                copy.write(source.text.encode())
        command = [
            *(find_ruff_bin(), "check", "--isolated", "--no-cache", "--preview", "--ignore-noqa", "--exit-zero"),
            *("--output-format=json", f"--select={','.join(select)}"),
            *("--config", f"builtins = {json.dumps(sorted(builtins))}", *names),
        ]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
        # A large run has its own workers already.
        environment["RAYON_NUM_THREADS"] = "1"
        run = subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    if run.returncode:
        raise RuntimeError(f"ruff failed: {run.stderr.decode(errors='replace').strip()}")
    numbers = {name: number for number, name in enumerate(names)}
    found: list[list[StyleFault]] = [[] for _ in sources]
    for entry in json.loads(run.stdout):
        number = numbers[os.path.basename(entry["filename"])]
        found[number].append(_fault(sources[number], entry))
    return found


def _fault(source: SourceFile, entry: dict[str, Any]) -> StyleFault:
    def span_of(part: dict[str, Any]) -> Span:
        return Span(*(source.offset(part[key]["row"], part[key]["column"]) for key in ("location", "end_location")))

    fix = entry["fix"] or {}
    edits = [Edit(span_of(edit), edit["content"]) for edit in fix.get("edits", ())]
    if any(comment.text.strip() not in text for span, text in edits for comment in source.comments_in(span)):
        edits = []
    code, title = entry["code"] or "", fix.get("message") or "Mend the style"
    is_safe = fix.get("applicability") == "safe" and code != "F632"  # `==` may be true where `is` was not
    return StyleFault(span_of(entry), code, entry["message"], title, edits, is_safe)
