"""Code actions and formatting: the engine's fixes, as edits that the editor makes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from lsprotocol import types

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.remedies import applied
from ecreview.report.terminal import printable
from ecreview.server.client import Client
from ecreview.server.document import Document, is_editable
from ecreview.server.suppressing import suppress_here, suppress_in_file

_QUICK_FIX, _FIX_ALL = types.CodeActionKind.QuickFix.value, types.CodeActionKind.SourceFixAll.value
# For those who want only ours to run on save.
_OUR_FIX_ALL = f"{_FIX_ALL}.ecreview"
KINDS = [_QUICK_FIX, _FIX_ALL, _OUR_FIX_ALL]
_FORMATTING_FAMILY = "layout"
_MOST_FINDINGS = 50


def code_actions(
    params: types.CodeActionParams, client: Client, document: Document, *, is_versioned: bool
) -> list[types.CodeAction]:
    buffer, only = document.buffer, [getattr(kind, "value", kind) for kind in params.context.only or ()]

    def is_wanted(kind: str) -> bool:
        return not only or any(f"{kind}.".startswith(f"{one}.") for one in only)

    def action(title: str, kind: str, content: bytes, **details: Any) -> types.CodeAction | None:
        edits = buffer.edits_to(content)
        name = types.OptionalVersionedTextDocumentIdentifier(buffer.uri, buffer.version)
        versioned = types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(name, [*edits])])
        edit = versioned if is_versioned else types.WorkspaceEdit({buffer.uri: edits})
        return types.CodeAction(printable(title), kind, edit=edit, **details) if edits else None

    found = [
        action(title, _QUICK_FIX, content, diagnostics=[client.diagnostic(document, finding)], is_preferred=is_safe)
        for finding, title, content, is_safe in (_quick_fixes(document, params) if is_wanted(_QUICK_FIX) else ())
    ]
    # Some editors ask whenever the cursor moves.
    is_asked = bool(only) or params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    kind = next(filter(is_wanted, (_FIX_ALL, _OUR_FIX_ALL)), None)
    if kind and is_asked and any(one.fix and one.fix.is_safe for one in document.outcome.diagnostics):
        found.append(action("ecreview: apply all safe fixes", kind, document.fixed(document.target.settings)))
    return list(filter(None, found))


def _quick_fixes(document: Document, params: types.CodeActionParams) -> Iterator[tuple[Diagnostic, str, bytes, bool]]:
    """Each finding with a title, the text that results, and whether that is a safe fix. Suppressions come last."""
    findings, source = _on_lines(document.outcome.diagnostics, params), document.source
    for one in _on_lines(document.with_fixes, params) if any(one.fix for one in findings) else ():
        if one.fix and is_editable(one):
            title = f"{one.fix.title} ({one.rule})" if one.fix.is_safe else f"{one.fix.title} ({one.rule}, unsafe)"
            yield one, title, applied(source, [one])[1].content, one.fix.is_safe
    # Nothing suppresses that a file cannot be read, and a comment would change a patch.
    suppressible = [one for one in findings if one.anchor and not source.name.endswith((".patch", ".json"))]
    for one in {(one.rule, one.line): one for one in suppressible}.values():
        if after := suppress_here(source, document.workspace.rules[one.rule], source.offset(one.line, one.column)):
            yield one, f"Suppress {one.rule} here", after.content, False
    for one in {one.rule: one for one in suppressible}.values():
        yield one, f"Suppress {one.rule} in this file", suppress_in_file(source, one.rule).content, False


def _on_lines(findings: Sequence[Diagnostic], params: types.CodeActionParams) -> list[Diagnostic]:
    """Those at the cursor come first."""
    start, end = params.range.start, params.range.end
    near = [one for one in findings if one.line <= end.line + 1 and start.line + 1 <= one.end_line]
    cursor = start.line + 1, start.character + 1
    near.sort(key=lambda one: not (one.line, one.column) <= cursor <= (one.end_line, one.end_column))
    return near[:_MOST_FINDINGS]


def formatting(document: Document) -> list[types.TextEdit]:
    settings = document.target.settings._replace(select=(_FORMATTING_FAMILY,), extend_select=())
    return document.buffer.edits_to(document.fixed(settings))
