"""Completion: each offer as the edit that writes it at the cursor."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from lsprotocol import types

from ecreview.report.terminal import printable
from ecreview.server.cursor import Cursor
from ecreview.server.document import Document
from ecreview.server.offers import Kind, Offer, Offers
from ecreview.syntax.span import Span

TRIGGERS = ["'", '"', "("]
_KINDS: dict[Kind, types.CompletionItemKind] = {
    "parameter": types.CompletionItemKind.Property,
    "class": types.CompletionItemKind.Class,
    "choice": types.CompletionItemKind.EnumMember,
    "template": types.CompletionItemKind.Variable,
    "constant": types.CompletionItemKind.Constant,
    "variable": types.CompletionItemKind.Variable,
    "software": types.CompletionItemKind.Module,
    "version": types.CompletionItemKind.Value,
}
_OPEN_TEMPLATE = re.compile(r"%\((\w*)\Z")
# A name from another file must not end the string, or become a template.
_PLAIN = re.compile(r"""[^'"\\%{}\x00-\x1f]+""")


def completions(position: types.Position, document: Document) -> types.CompletionList | None:
    if not document.target.path.endswith(".eb"):
        return None
    buffer, view = document.buffer, document.view
    cursor = Cursor(buffer.source.text, buffer.offset(position))
    section = view.section_at(view.near_in_model(cursor.offset)) if view else None
    offers = Offers(cursor, section if cursor.brackets or not section else section.easyconfig, document.repository)
    items: list[types.CompletionItem] = []

    def add(found: Iterable[Offer], start: int, replaced: str, write: Callable[[Offer], str]) -> None:
        """`replaced` is the pattern of what goes behind the cursor."""
        end = re.match(replaced, cursor.rest)
        place = buffer.range(Span(start, cursor.offset + (end.end() if end else 0)))
        for offer in (one for one in found if _PLAIN.fullmatch(one.text)):
            items.append(_item(offer, types.TextEdit(place, write(offer)), len(items)))

    if cursor.is_in_comment or cursor.follows_string:
        return None
    if cursor.quote and (template := _OPEN_TEMPLATE.search(cursor.typed)):
        add(offers.templates(), cursor.offset - len(template[1]), r"\w*\)s|\)", lambda one: f"{one.text})s")
    elif cursor.quote:
        rest = rf"[^'\"\s,:]*{cursor.quote}"
        add(offers.strings(), cursor.start, rest, lambda one: ", ".join([one.text + cursor.quote, *one.following]))
    elif cursor.starts_statement:
        add(offers.parameters(), cursor.start, r"\w*", lambda one: one.text)
    else:
        quote = buffer.source.quote
        start = cursor.start - len(re.split(r"[^\w.+-]", cursor.text[max(cursor.start - 100, 0) : cursor.start])[-1])
        add(offers.strings(), start, r"[\w.+-]*", lambda one: ", ".join([quote(one.text), *one.following]))
        add(offers.names(), cursor.start, r"\w*", lambda one: one.text)
    return types.CompletionList(is_incomplete=bool(cursor.typed) and cursor.parameter is not None, items=items)


def _item(offer: Offer, edit: types.TextEdit, rank: int) -> types.CompletionItem:
    return types.CompletionItem(
        ", ".join([offer.text, *offer.following]),
        kind=_KINDS[offer.kind],
        detail=printable(offer.detail) or None,
        documentation=printable(offer.help) or None,
        sort_text=f"{rank:05}",
        filter_text=offer.text,
        text_edit=edit,
    )
