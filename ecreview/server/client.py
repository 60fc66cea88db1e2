"""What the server tells the editor unasked: findings, errors and notes."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.finding import Severity
from ecreview.engine.rule import Rule
from ecreview.report.home import Home, find_home, local_page_of
from ecreview.report.terminal import printable
from ecreview.server.buffer import Buffer
from ecreview.server.document import Document
from ecreview.syntax.lazy import lazy

_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.HINT: types.DiagnosticSeverity.Hint,
}
_REMEMBERED_MESSAGES = 100


class Client:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._published: dict[str, tuple[Buffer, list[types.Diagnostic]]] = {}
        self._said: dict[str, None] = {}
        self._pages: dict[str, str] = {}

    def findings_of(self, document: Document) -> list[types.Diagnostic]:
        outcome = document.outcome
        for failure in outcome.failures:
            self.log_error(f"{failure.path}: {failure.message}")
        for note in outcome.notes:
            self.log_note(note)
        return [self.diagnostic(document, one) for one in outcome.diagnostics]

    def diagnostic(self, document: Document, finding: Diagnostic) -> types.Diagnostic:
        position = document.buffer.position
        return types.Diagnostic(
            types.Range(position(finding.line, finding.column), position(finding.end_line, finding.end_column)),
            message=printable(finding.message),
            severity=_SEVERITIES[finding.severity],
            code=finding.rule,
            code_description=types.CodeDescription(self._page_of(finding.rule, document.workspace.rules)),
            source="ecreview",
        )

    def _page_of(self, rule_id: str, rules: Mapping[str, Rule]) -> str:
        """Failing all else its module, since a rule's docstring is its page."""
        if rule_id not in self._pages:
            rule = rules[rule_id]
            module = Path(getattr(find_spec(rule.module), "origin", None) or "").absolute()
            page = (self._home and self._home.page_of(rule)) or local_page_of(rule)
            self._pages[rule_id] = page or f"{module.as_uri()}#{rule_id}"
        return self._pages[rule_id]

    @lazy
    def _home(self) -> Home | None:
        return find_home()

    def publish(self, buffer: Buffer, findings: list[types.Diagnostic]) -> None:
        """Once for each version, and again only if they differ."""
        if self._published.get(buffer.uri) != (buffer, findings):
            self._published[buffer.uri] = buffer, findings
            self._send(types.PublishDiagnosticsParams(buffer.uri, findings, buffer.version))

    def withdraw(self, uri: str) -> None:
        self._published.pop(uri, None)
        self._send(types.PublishDiagnosticsParams(uri, []))

    def _send(self, findings: types.PublishDiagnosticsParams) -> None:
        with contextlib.suppress(BrokenPipeError):  # the editor is gone, and the reading thread ends the server
            self._server.text_document_publish_diagnostics(findings)

    def complain(self, message: str) -> None:
        """Of something that the user can put right."""
        if self._is_new(message):
            text = printable(f"ecreview: {message}")
            self._server.window_show_message(types.ShowMessageParams(types.MessageType.Error, text))

    def log_note(self, message: str) -> None:
        self._log(types.MessageType.Info, message)

    def log_error(self, message: str) -> None:
        self._log(types.MessageType.Error, message)

    def _log(self, kind: types.MessageType, message: str) -> None:
        if self._is_new(message):
            text = "\n".join(map(printable, message.split("\n")))
            self._server.window_log_message(types.LogMessageParams(kind, text))

    def _is_new(self, message: str) -> bool:
        """Or it would be said at every keystroke."""
        if message in self._said:
            return False
        self._said = dict.fromkeys([*self._said, message][-_REMEMBERED_MESSAGES:])
        return True

    def forget_complaints(self) -> None:
        """A file was saved. If that did not mend the fault, the user should hear so."""
        self._said = {}
