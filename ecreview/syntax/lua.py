"""Lua, by the grammar in section 9 of its reference manual. Of values, only the text of strings is worked out."""

from __future__ import annotations

import re
from typing import NamedTuple

from ecreview.syntax.module_code import ROOT, FooterCall, FooterName, Malformed, Reading

_TOKEN = r"""(?sx) (?P<space>\s+)
    | (?P<long>(?:--)?\[(?P<level>=*)\[.*?\](?P=level)\])
    | (?P<unclosed>(?:--)?\[=*\[)
    | (?P<comment>--[^\n]*)
    | (?P<string>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')
    | (?P<number>0[xX](?:[pP][-+]?|[\da-fA-F.])*|\.?\d(?:[eE][-+]|[\da-fA-F.])*)
    | (?P<name>(?:%\(\w+\)s|\w)+)
    | (?P<sign>\.\.\.?|[<>=~]=|<<|>>|//|::|.)"""
_ESCAPES = "abfnrtuvxz0123456789\\'\"\n"
_ENDINGS = ("end", "else", "elseif", "until", "")
_UNARY = ("not", "-", "#", "~")
_BINARY = ("and", "or", "..", "<=", ">=", "==", "~=", "<<", ">>", "//", *"+-*/%^<>&|~")
_CONSTANTS = ("nil", "true", "false", "...")
_OPENINGS = ("break", "do", "for", "function", "goto", "if", "in", "local", "repeat", "return", "then", "while")
_KEYWORDS = (*_ENDINGS, *_OPENINGS, *_CONSTANTS, "and", "or", "not")


class _Token(NamedTuple):
    kind: str
    """`name`, `string` or `number`; for a keyword or a sign, the text itself."""
    text: str
    start: int
    end: int


class _Term(NamedTuple):
    text: str | None = None
    call: FooterCall | None = None


class LuaReading(Reading):
    def read(self) -> None:
        self._tokens, self._at = self._scan(), 0
        self.statements = self._block()
        self._expect("")

    def _scan(self) -> list[_Token]:
        tokens = []
        for match in re.finditer(_TOKEN, self.text):
            kind, text = match.lastgroup or "", match[0]
            if kind == "unclosed" or text in ("'", '"'):
                raise Malformed(f"`{text}` is never closed", match.start())
            for escape in re.finditer(r"(?s)\\(.)", text) if kind == "string" else ():
                if escape[1] not in _ESCAPES:
                    raise Malformed(f"`{escape[0]}` is no escape", match.start() + escape.start())
            if text.startswith("--"):
                self.has_comments = True
            elif kind != "space":
                kind = text if kind == "sign" or text in _KEYWORDS else "string" if kind == "long" else kind
                tokens.append(_Token(kind, text, *match.span()))
        end = len(self.text.rstrip())
        return [*tokens, _Token("", "", end, end), _Token("", "", end, end)]

    @property
    def _next(self) -> _Token:
        return self._tokens[self._at]

    def _take(self, *kinds: str) -> _Token | None:
        token = self._next
        if token.kind not in kinds:
            return None
        self._at += 1
        return token

    def _expect(self, kind: str) -> _Token:
        return self._take(kind) or self._fail("a name" if kind == "name" else kind and f"`{kind}`")

    def _fail(self, wanted: str) -> _Token:
        found = self._next.text.partition("\n")[0][:30]
        if not found:
            raise Malformed(f"{wanted} is missing at the end", self._next.start - 1)
        reason = f"{wanted} is expected before `{found}`" if wanted else f"`{found}` is out of place"
        raise Malformed(reason, self._next.start)

    def _block(self) -> list[FooterCall | None]:
        statements = []
        while self._next.kind not in _ENDINGS:
            if not self._take(";"):
                keyword = self._take(*_OPENINGS, "::")
                statements.append(self._compound(keyword) if keyword else self._simple())
        return statements

    def _closed_block(self, ending: str = "end") -> None:
        self._block()
        self._expect(ending)

    def _simple(self) -> FooterCall | None:
        if self._next.kind not in ("name", "("):
            self._fail("")
        first = self._next
        call = self._chain().call
        if call is None:
            if self._next.kind not in (",", "="):
                raise Malformed(f"`{first.text}` starts neither a call nor an assignment", first.start)
            self.defined.add(first.text)
            while self._take(","):
                self.defined.add(self._next.text)
                self._chain()
            self._expect("=")
            self._expressions()
        return call

    def _compound(self, keyword: _Token) -> FooterCall | None:
        kind = keyword.kind
        if kind == "if":
            self._branches()
        elif kind in ("while", "for"):
            if kind == "for":
                self._names()
                self._take("=") or self._expect("in")
            self._expressions()
            self._expect("do")
            self._closed_block()
        elif kind == "do":
            self._closed_block()
        elif kind == "repeat":
            self._closed_block("until")
            self._expression()
        elif kind == "function" or (kind == "local" and self._take("function")):
            self._names(".", ":")
            self._function()
        elif kind == "local":
            self._names()
            if self._take("="):
                self._expressions()
        elif kind == "return" and self._next.kind not in (*_ENDINGS, ";"):
            self._expressions()
        elif kind in ("goto", "::"):
            self._expect("name")
            self._take("::" if kind == "::" else ";")
        elif kind in ("in", "then"):
            raise Malformed(f"`{kind}` is out of place", keyword.start)
        return None

    def _branches(self) -> None:
        while True:
            self._expression()
            self._expect("then")
            self._block()
            if not self._take("elseif"):
                break
        if self._take("else"):
            self._block()
        self._expect("end")

    def _names(self, *separators: str) -> None:
        while True:
            self.defined.add((self._take("...") or self._expect("name")).text)
            if self._take("<"):  # `<const>`
                self._expect("name")
                self._expect(">")
            if not self._take(",", *separators):
                break

    def _function(self) -> None:
        self.defined.add("self")
        self._expect("(")
        if self._next.kind != ")":
            self._names()
        self._expect(")")
        self._closed_block()

    def _expressions(self) -> list[str | None]:
        texts = [self._expression()]
        while self._take(","):
            texts.append(self._expression())
        return texts

    def _expression(self) -> str | None:
        parts = [self._operand()]
        while operator := self._take(*_BINARY):
            parts += ["" if operator.kind == ".." else None, self._operand()]
        return _joined(parts, "")

    def _operand(self) -> str | None:
        if self._take(*_UNARY):
            self._operand()
        elif token := self._take("string", "number"):
            return self._literal(token)
        elif self._take("function"):
            self._function()
        elif self._take("{"):
            self._table()
        elif self._next.kind in ("name", "("):
            return self._chain().text
        elif not self._take(*_CONSTANTS):
            self._fail("a value")
        return None

    def _literal(self, token: _Token) -> str | None:
        for match in re.finditer(r"\$(?:(?:::)?env\(|\{)?([A-Z]\w+|root\b)[)}]?", token.text):
            self.unexpanded.append(FooterName(match[1], token.start + match.start(), token.start + match.end()))
        if token.kind == "number":
            return token.text
        return None if token.text[0] == "[" or re.search(r"[$\\]", token.text) else token.text[1:-1]

    def _table(self) -> None:
        while self._next.kind != "}":
            if self._take("["):
                self._expression()
                self._expect("]")
                self._expect("=")
            elif self._next.kind == "name" and self._tokens[self._at + 1].kind == "=":
                self._at += 2
            self._expression()
            if not self._take(",", ";"):
                break
        self._expect("}")

    def _chain(self) -> _Term:
        """A name or an expression in brackets, with the fields and calls behind it."""
        first, name = self._next, ""
        if self._take("("):
            term = _Term(self._expression())
            self._expect(")")
        else:
            name = self._expect("name").text
            term = _Term(ROOT if name == "root" else None)
            if self._next.kind not in ("(", "{", "string", "."):
                self.variables.append(FooterName(name, first.start, first.end))
        while token := self._take(".", ":", "[", "(", "{", "string"):
            if token.kind in (".", ":"):
                member = self._expect("name").text
                name, term = f"{name}.{member}" if name and token.kind == "." else "", _Term()
            elif token.kind == "[":
                self._expression()
                self._expect("]")
                name, term = "", _Term()
            else:
                name, term = "", self._call(name, first.start, token)
        return term

    def _call(self, name: str, start: int, opening: _Token) -> _Term:
        arguments = [self._literal(opening) if opening.kind == "string" else None]
        if opening.kind == "{":
            self._table()
        elif opening.kind == "(":
            arguments = [] if self._next.kind == ")" else self._expressions()
            self._expect(")")
        call = FooterCall(name, arguments, start, self._tokens[self._at - 1].end)
        if name:
            self.calls.append(call)
        if name == "os.getenv" and arguments and arguments[0]:
            if self._next.kind != "or":
                self.environment.append(FooterName(arguments[0], call.start, call.end))
            return _Term(f"${{{arguments[0]}}}", call)
        return _Term(_joined(arguments, "/") if name == "pathJoin" else None, call)


def _joined(parts: list[str | None], separator: str) -> str | None:
    return None if None in parts else separator.join(filter(None, parts))
