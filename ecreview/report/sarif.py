"""SARIF 2.1.0, with the fields that GitHub's code scanning requires beyond the schema."""

from __future__ import annotations

import gzip
import os
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import quote

from ecreview import __version__
from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.finding import Severity
from ecreview.engine.rule import Rule
from ecreview.report.line_hashes import line_hashes
from ecreview.report.report import Report, gravity, top_of
from ecreview.report.terminal import defused_json
from ecreview.syntax.source import SourceFile

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# GitHub refuses a run with more of either.
MOST_RESULTS = 25_000
MOST_GZIPPED_BYTES = 10_000_000
_LONGEST_DESCRIPTION = 1024
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.HINT: "note"}


class _File(NamedTuple):
    uri: str
    source: SourceFile
    line_hashes: Sequence[str]


def render(report: Report) -> str:
    most = MOST_RESULTS
    while True:
        log = _log(report, most)
        if len(log) <= MOST_GZIPPED_BYTES or len(gzip.compress(log.encode(), 1)) <= MOST_GZIPPED_BYTES:
            return log
        most = min(most, len(report.diagnostics)) // 2


def _log(report: Report, most: int) -> str:
    kept = report.diagnostics
    if len(kept) > most:
        kept = sorted(sorted(kept, key=gravity)[:most], key=lambda one: one[:3])
    ids = sorted({one.rule for one in kept})
    results = []
    for path, diagnostics in groupby(kept, key=lambda one: one.path):
        source = report.read(path)
        file = _File(_uri(report, path), source, line_hashes(source.content))
        results += [_result(one, ids.index(one.rule), file) for one in diagnostics]
    run: dict[str, Any] = {
        "tool": {
            "driver": {"name": "ecreview", "version": __version__, "rules": [_rule(report.rules[one]) for one in ids]}
        },
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    if left_out := len(report.diagnostics) - len(kept):
        note = {"level": "warning", "message": {"text": f"The {left_out:,} mildest findings are left out."}}
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [note]}]
    return defused_json({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _uri(report: Report, path: str) -> str:
    """Code scanning cannot show a link's lines, so a link within the repository stands for its file."""
    name = report.from_top(path)
    if report.change is None and os.path.islink(path):
        top = top_of(os.path.realpath(os.path.dirname(path)))
        real = os.path.relpath(os.path.realpath(path), top)
        name = name if real.startswith(os.pardir + os.sep) else real
    return quote(os.fsencode(name))


def _rule(rule: Rule) -> dict[str, Any]:
    summary = rule.summary or rule.id  # a plug-in may lack a docstring
    reason = " ".join(rule.explanation.partition("\n\n")[0].split())
    examples = [f"{'Bad' if one.is_bad else 'Good'}:\n\n```\n{one.code}```" for one in rule.examples]
    page = _doubled("\n\n".join(filter(None, [summary, rule.explanation, *examples])))
    return {
        "id": rule.id,
        "shortDescription": {"text": _description(summary)},
        "fullDescription": {"text": _description(f"{summary} {reason}".strip())},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": _LEVELS[rule.severities[0]]},
        "properties": {"tags": [rule.family]},
    }


def _result(diagnostic: Diagnostic, rule_index: int, file: _File) -> dict[str, Any]:
    artifact, source = {"uri": file.uri}, file.source
    region = _region((diagnostic.line, diagnostic.column), (diagnostic.end_line, diagnostic.end_column))
    line_hash = file.line_hashes[min(diagnostic.line, len(file.line_hashes)) - 1]  # it may have been saved anew
    result = {
        "ruleId": diagnostic.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[diagnostic.severity],
        "message": {"text": _plain(diagnostic.message) or diagnostic.rule},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        "partialFingerprints": {
            "primaryLocationLineHash": line_hash,
            "ecreviewFinding/v1": diagnostic.fingerprint,
        },
    }
    fix = diagnostic.fix
    # A byte-order mark lies before the first column, where no region can reach.
    if fix and fix.edits and fix.edits[0].span.start >= 0:
        newline = "\r\n" if b"\r\n" in source.content else "\n"
        replacements = [
            {
                "deletedRegion": _region(source.position(span.start), source.position(span.end)),
                "insertedContent": {"text": text.replace("\n", newline)},
            }
            for span, text in fix.edits
        ]
        result["fixes"] = [
            {
                "description": {"text": _plain(fix.title) or diagnostic.rule},
                "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
                "properties": {"safety": "safe" if fix.is_safe else "unsafe"},
            }
        ]
    return result


def _plain(text: str) -> str:
    """In a SARIF message, `[text](target)` is a link."""
    return _doubled(text).replace("](", "] (")


def _doubled(text: str) -> str:
    """In all of SARIF's message strings, `{0}` is a placeholder."""
    return text.replace("{", "{{").replace("}", "}}")


def _description(text: str) -> str:
    """Cut short, but not between a brace and its double."""
    cut = _plain(text)[:_LONGEST_DESCRIPTION]
    return cut[:-1] if (cut.count("{") + cut.count("}")) % 2 else cut


def _region(start: tuple[int, int], end: tuple[int, int]) -> dict[str, int]:
    return {"startLine": start[0], "startColumn": start[1], "endLine": end[0], "endColumn": end[1]}
