"""SARIF 2.1.0, with the fields that GitHub's code scanning requires beyond the schema."""

from __future__ import annotations

import json
import os
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from ecreview import __version__
from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.finding import Severity
from ecreview.engine.rule import Rule
from ecreview.report.report import Report, gravity
from ecreview.syntax.source import SourceFile

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# GitHub refuses a run with more.
MOST_RESULTS = 25_000
_LONGEST_DESCRIPTION = 1024
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.HINT: "note"}


def render(report: Report) -> str:
    kept = report.diagnostics
    if len(kept) > MOST_RESULTS:
        kept = sorted(sorted(kept, key=gravity)[:MOST_RESULTS], key=lambda one: one[:3])
    ids = sorted({one.rule for one in kept})
    read = lru_cache(maxsize=1)(report.read)
    run: dict[str, Any] = {
        "tool": {
            "driver": {"name": "ecreview", "version": __version__, "rules": [_rule(report.rules[one]) for one in ids]}
        },
        "columnKind": "unicodeCodePoints",
        "results": [_result(one, ids.index(one.rule), report.from_top(one.path), read(one.path)) for one in kept],
    }
    if left_out := len(report.diagnostics) - len(kept):
        note = {"level": "warning", "message": {"text": f"The {left_out:,} mildest findings are left out."}}
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [note]}]
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _rule(rule: Rule) -> dict[str, Any]:
    summary = rule.summary or rule.id  # a plug-in may lack a docstring
    reason = " ".join(rule.explanation.partition("\n\n")[0].split())
    examples = [f"{'Bad' if one.is_bad else 'Good'}:\n\n```\n{one.code}```" for one in rule.examples]
    page = "\n\n".join(filter(None, [summary, rule.explanation, *examples]))
    return {
        "id": rule.id,
        "shortDescription": {"text": summary[:_LONGEST_DESCRIPTION]},
        "fullDescription": {"text": f"{summary} {reason}".strip()[:_LONGEST_DESCRIPTION]},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": _LEVELS[rule.severities[0]]},
        "properties": {"tags": [rule.family]},
    }


def _result(diagnostic: Diagnostic, rule_index: int, path: str, source: SourceFile) -> dict[str, Any]:
    artifact = {"uri": quote(os.fsencode(path))}
    region = _region((diagnostic.line, diagnostic.column), (diagnostic.end_line, diagnostic.end_column))
    result = {
        "ruleId": diagnostic.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[diagnostic.severity],
        "message": {"text": _plain(diagnostic.message) or diagnostic.rule},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": diagnostic.fingerprint.replace("-", ":")},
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
                "description": {"text": _plain(fix.title)},
                "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
                "properties": {"safety": "safe" if fix.is_safe else "unsafe"},
            }
        ]
    return result


def _plain(text: str) -> str:
    """In a SARIF message, `[text](target)` is a link."""
    return text.replace("](", "] (")


def _region(start: tuple[int, int], end: tuple[int, int]) -> dict[str, int]:
    return {"startLine": start[0], "startColumn": start[1], "endLine": end[0], "endColumn": end[1]}
