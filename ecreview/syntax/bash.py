"""Shell text as offsets, read from tree-sitter's tree unless the text is plain."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ecreview.syntax import plain_shell
from ecreview.syntax.span import Span

if TYPE_CHECKING:
    from tree_sitter import Node

# Recovering from errors takes quadratic time, and the scanner aborts the process if here-documents fill its buffer.
_LONGEST_TEXT = 20_000
_HEREDOC_BUFFER = 900
LONGEST_RETRIED = 2_500
"""Longer text that does not parse gets one more try, not one for each way to complete it."""
_HEREDOC = r"""(?s)(?<!<)<<(?!<)-?\s*((?:"[^"\n]*|'[^'\n]*|\\.|\S)*)"""
# Each is replaced by as many underscores: a template; what is not ASCII, so that bytes count as characters; and the `$`
# of a plain variable, since the grammar cuts a word such as `a$B/c$D-e` in two.
_MASKED = re.compile(r"(\\[\\$]|\$\$)|%\(\w+\)s|[^\x01-\x7f]|\$(?=[A-Za-z_]|%\(\w+\)s)")
_VARIABLE = re.compile(r"\\[\\$]|\$\$|\$((?:[A-Za-z_]|%\(\w+\)s)(?:[A-Za-z0-9_]|%\(\w+\)s)*)")
_SPECIAL = r"\\[\\$]|\$\$|\$([@*#?0-9])|\$\{([@*#?0-9])(?:\}|(?=\W))"
_EXPANSION = r"\$\{[#!]?((?:\w|%\(\w+\)s)+)(:?[-=+?]|.?)"
_CLOSERS = {'"': '"', "'": "'", "`": "`", ")": "$(", ')"': "$("}

_CALLS = {"command", "declaration_command", "unset_command", "test_command", "variable_assignments"}
_QUOTED = {"string", "raw_string", "ansi_c_string"}
_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_WORDS = {
    *(*_QUOTED, *_SUBSTITUTIONS, "word", "number", "concatenation", "translated_string", "expansion", "regex"),
    *("simple_expansion", "arithmetic_expansion", "brace_expression", "variable_assignment", "extglob_pattern"),
}
_BLOCKS = {
    *("subshell", "compound_statement", "if_statement", "case_statement", "for_statement", "c_style_for_statement"),
    *("while_statement", "negated_command"),
}
_NOTED = {*_QUOTED, *_SUBSTITUTIONS, *_BLOCKS, "comment", "heredoc_redirect", "expansion"}
# Within a command, these and what they hold tell nothing more.
_PLAIN = {"word", "string_content", '"', "variable_name", "="}
_OPERATORS = {"&&", "||", ";", "|", "|&", "&"}


class SimpleCommand:
    def __init__(self, is_nested: bool) -> None:
        self.words: list[Span] = []
        self.redirections: list[tuple[Span, Span]] = []
        self.is_nested = is_nested


class Parsed:
    """All spans are offsets into the text."""

    def __init__(self, text: str) -> None:
        self.commands: list[SimpleCommand] = []
        self.other_words: list[Span] = []
        self.operators: list[Span] = []
        self.quoted: list[Span] = []
        self.substitutions: list[Span] = []
        self.blocks: list[Span] = []
        self.comments: list[Span] = []
        self.heredocs: dict[int, Span] = {}
        """The body of each here-document, by the start of its `<<`."""
        self.variables: list[tuple[Span, Span, str]] = []
        """The whole, the name, and the operator that follows the name within braces."""
        self.quoted_variables: list[tuple[Span, Span, str]] = []
        """The same, for those in single quotes."""
        self.unclosed: int | None = None
        self.is_valid = False
        self._text = text
        self._inert: list[Span] = []
        marks = re.findall(_HEREDOC, text) if "<<" in text and len(text) <= _LONGEST_TEXT else ()
        if len(text) <= _LONGEST_TEXT and sum(len(mark) + 8 for mark in marks) <= _HEREDOC_BUFFER:
            masked = _masked(text)
            if plain_shell.PLAIN.fullmatch(masked):
                self._read_plain(masked)
            else:
                self._read(self._parse(masked))
            if "$" in text:
                self._read_plain_variables()

    def _read_plain(self, masked: str) -> None:
        self.is_valid = True
        self.commands.append(SimpleCommand(False))
        for token in plain_shell.TOKEN.finditer(masked):
            if token[1]:
                self.operators.append(Span(*token.span()))
                self.commands.append(SimpleCommand(False))
            else:
                self.commands[-1].words.append(Span(*token.span()))
        for quoted in plain_shell.QUOTED.finditer(masked):
            self._note_quoted(Span(*quoted.span()), is_inert=quoted[0][0] == "'")

    def _parse(self, masked: str) -> Node:
        from ecreview.syntax.bash_grammar import tree_of

        root = tree_of(masked)
        self.is_valid = not root.has_error
        if self.is_valid:
            return root
        closers = [closer for closer, opener in _CLOSERS.items() if opener in masked]
        odd = [closer for closer in closers if closer == _CLOSERS[closer] and masked.count(closer) % 2]
        for closer in closers if len(masked) <= LONGEST_RETRIED else odd[:1]:
            closed = tree_of(masked + closer)
            if (not closed.has_error or closer in odd) and (opened := _reaching_past(closed, len(masked))):
                self.unclosed = opened.start_byte
                return closed
        return root

    def _read(self, root: Node) -> None:
        """Without recursion: each `&&` nests the tree once more."""
        by_end: dict[int, SimpleCommand] = {}
        pending: list[tuple[Node, bool, bool, bool]] = [(root, False, False, False)]
        while pending:
            node, is_nested, is_taken, is_between_commands = pending.pop()
            kind = node.type
            if kind in _CALLS or (kind == "variable_assignment" and not is_taken):
                command = by_end[node.end_byte] = SimpleCommand(is_nested)
                command.words = [_span(node)] if kind == "variable_assignment" else _joined(_words_of(node))
                self.commands.append(command)
                is_taken = True
            elif kind in ("file_redirect", "herestring_redirect", "heredoc_redirect"):
                self._redirect(node, by_end, is_nested, is_in_command=is_taken)
                is_taken = kind != "heredoc_redirect" or is_taken
            elif kind in _WORDS and not is_taken:
                self.other_words.append(_span(node))
                is_taken = True
            elif kind in _OPERATORS and is_between_commands:
                self.operators.append(_span(node))
            if kind in _NOTED:
                self._note(node, _span(node))
            if kind in _SUBSTITUTIONS:
                is_nested, is_taken = True, False
            holds_operators = not is_taken and not kind.endswith("_expression")
            for child in reversed(node.children):
                if not (is_taken and child.type in _PLAIN):
                    pending.append((child, is_nested, is_taken, holds_operators))
        self.commands = [command for command in self.commands if command.words or command.redirections]

    def _note(self, node: Node, span: Span) -> None:
        kind = node.type
        if kind in _QUOTED:
            self._note_quoted(span, is_inert=kind != "string")
        elif kind in _SUBSTITUTIONS:
            self.substitutions.append(span)
        elif kind in _BLOCKS:
            self.blocks.append(span)
        elif kind == "comment":
            self.comments.append(span)
            self._inert.append(span)
        elif kind == "heredoc_redirect":
            parts = {child.type: _span(child) for child in node.children}
            if body := parts.get("heredoc_body"):
                self.heredocs[span.start] = body
                is_quoted = re.search(r"""['"\\]""", self._text[slice(*parts.get("heredoc_start", (0, 0)))])
                self._inert += [body] if is_quoted else []
        elif kind == "expansion" and (match := re.compile(_EXPANSION).match(self._text, *span)):
            self.variables.append((span, Span(*match.span(1)), match[2].strip("}")))

    def _note_quoted(self, span: Span, *, is_inert: bool) -> None:
        self.quoted.append(span)
        if is_inert:
            self._inert.append(span)
            if "$" in self._text:
                self._read_quoted_variables(span)

    def _redirect(self, node: Node, by_end: dict[int, SimpleCommand], is_nested: bool, is_in_command: bool) -> None:
        """The grammar hangs it on the whole list before it, and gives it the arguments that follow its target."""
        before = node.start_byte
        while before and self._text[before - 1 : before] in " \t\\\n":
            before -= 1
        command = by_end.get(before) or (self.commands[-1] if is_in_command and self.commands else None)
        if command is None:
            command = SimpleCommand(is_nested)
            self.commands.append(command)
        by_end[node.end_byte] = command
        children = node.children
        count = next((index for index, child in enumerate(children) if not child.is_named), 0) + 1
        words = _joined([_span(one) for one in children[count:] if one.type in _WORDS or one.type == "heredoc_start"])
        if children and words:
            command.redirections.append((Span(node.start_byte, children[count - 1].end_byte), words[0]))
            command.words += words[1:]
            by_end[words[-1].end] = command

    def _read_quoted_variables(self, quoted: Span) -> None:
        plain = [(*one.span(), one.span(1), "") for one in _VARIABLE.finditer(self._text, *quoted) if one[1]]
        expansions = re.compile(_EXPANSION).finditer(self._text, *quoted)
        braced = [(*one.span(), one.span(1), one[2].strip("}")) for one in expansions]
        self.quoted_variables += [
            (Span(start, end), Span(*name), rest) for start, end, name, rest in sorted(plain + braced)
        ]

    def special_variables(self) -> list[tuple[Span, Span, str]]:
        """`$@`, `$1` and their kin, in the form of `variables`."""
        inert = self._inert_offsets()
        matches = (one for one in re.finditer(_SPECIAL, self._text) if one.lastindex and one.start() not in inert)
        return [(Span(*one.span()), Span(*one.span(one.lastindex or 0)), "") for one in matches]

    def _inert_offsets(self) -> set[int]:
        return {offset for span in self._inert for offset in range(*span)}

    def _read_plain_variables(self) -> None:
        inert = self._inert_offsets()
        for match in _VARIABLE.finditer(self._text):
            if match[1] and match.start() not in inert:
                self.variables.append((Span(*match.span()), Span(*match.span(1)), ""))
        self.variables.sort()


def _masked(text: str) -> str:
    if "$" not in text and "%(" not in text and "\0" not in text and text.isascii():
        return text
    return _MASKED.sub(lambda match: match[1] or "_" * len(match[0]), text)


def _span(node: Node) -> Span:
    return Span(node.start_byte, node.end_byte)


def _words_of(call: Node) -> list[Span]:
    words, pending = [], call.children[::-1]
    while pending:
        node = pending.pop()
        kind = node.type
        if kind == "word" or kind == "command_name":
            words.append(Span(node.start_byte, node.end_byte))
        elif kind == "ERROR" or (kind.endswith("_expression") and kind not in _WORDS):
            pending += reversed(node.children)
        elif not kind.endswith(("_redirect", "comment")) and kind not in _OPERATORS:
            words.append(_span(node))
    return words


def _joined(spans: list[Span]) -> list[Span]:
    """What touches is one word."""
    words: list[Span] = []
    for span in spans:
        if words and words[-1].end == span.start:
            words[-1] = Span(words[-1].start, span.end)
        elif span.start < span.end:
            words.append(span)
    return words


def _reaching_past(root: Node, end: int) -> Node | None:
    """The outermost quoted string or substitution that the added closer ends."""
    node = root
    while node.children and (node := node.children[-1]).end_byte > end:
        if node.type in _QUOTED or node.type in _SUBSTITUTIONS:
            return None if node.has_error or node.start_byte >= end else node
    return None
