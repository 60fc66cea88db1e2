"""The answer of `ecreview find`, as text and as JSON. Other tools are written against the latter: only add fields."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence

from ecreview.engine.spelling import listed
from ecreview.report.terminal import defused, defused_json, printable, styled, width
from ecreview.repository.places import EVERYWHERE, Place
from ecreview.repository.survey import Offer, Survey, is_own_name

_HEADINGS = ("Package", "Provided as", "Toolchain", "Used by", "Under `dependencies`")
_COUNT_COLUMN = _HEADINGS.index("Used by")
_MOST_BRIEF_ROWS = 5
_MOST_PLACES = 6


def as_json(survey: Survey, similar: Sequence[str]) -> str:
    providers = [_fields(place, offer) for place, offers in survey.offers for offer in offers]
    elsewhere = [one.label for one in survey.elsewhere]
    return defused_json(
        {"version": 1, "name": survey.name, "providers": providers, "elsewhere": elsewhere, "similar": list(similar)}
    )


def _fields(place: Place, offer: Offer) -> dict[str, object]:
    provider, entry = offer.provider, offer.provider.entry
    return {
        "in": place.label,
        "name": provider.name,
        "version": provider.version,
        "kind": provider.kind,
        "language": provider.language,
        "import_names": list(provider.import_names),
        "easyconfig": entry.file_name,
        "path": entry.path,
        "toolchain": entry.toolchain._asdict(),
        "dependency": _code(offer),
        "used_by": len(offer.users),
    }


def as_text(survey: Survey, similar: Sequence[str], place: Place | None, *, is_brief: bool, colour: bool) -> str:
    """`place` is the one that was asked for."""
    if survey.offers:
        lines = [*_meaning(survey), *_table(survey, is_brief, colour), *_outlook(survey, similar, place)]
    else:
        lines = [printable(one) for one in _absence(survey, similar, place)]
    return defused("".join(f"{line}\n" for line in lines))


def _meaning(survey: Survey) -> Iterator[str]:
    found = [offer.provider for _, offers in survey.offers for offer in offers]
    others = {one.name.lower(): one.name for one in reversed(found) if not is_own_name(one, survey.name)}
    if names := [others[key] for key in dict.fromkeys(one.name.lower() for one in found) if key in others]:
        verb = "is also" if any(is_own_name(one, survey.name) for one in found) else "is"
        yield from (printable(f"`{survey.name}` {verb} the import name of {listed(names)}."), "")


def _table(survey: Survey, is_brief: bool, colour: bool) -> Iterator[str]:
    groups = [(place, offers, [*map(_row, _chosen(offers) if is_brief else offers)]) for place, offers in survey.offers]
    widths = [max(map(width, column)) for column in zip(_HEADINGS, *(row for _, _, rows in groups for row in rows))]

    def line(cells: Sequence[str]) -> str:
        gaps = [" " * (room - width(cell)) for cell, room in zip(cells, widths)]
        padded = [gap + cell if at == _COUNT_COLUMN else cell + gap for at, (cell, gap) in enumerate(zip(cells, gaps))]
        return f"  {'  '.join(padded)}".rstrip()

    yield styled(line(_HEADINGS), "dim", colour)
    for place, offers, rows in groups:
        yield styled(printable(place.label), "bold", colour)
        yield from map(line, rows)
        if len(rows) < len(offers):
            more = f"  and {len(offers) - len(rows)} more: --in {shlex.quote(place.label)}"
            yield styled(printable(more), "dim", colour)


def _chosen(offers: Sequence[Offer]) -> Sequence[Offer]:
    """The first few, and the best of each other language."""
    best = {one.provider.language: index for index, one in reversed(list(enumerate(offers)))}
    return [one for index, one in enumerate(offers) if index < _MOST_BRIEF_ROWS or index in best.values()]


def _row(offer: Offer) -> list[str]:
    provider = offer.provider
    role = provider.kind if provider.kind == "module" else f"{provider.kind} of {provider.entry.name}"
    return [
        printable(cell)
        for cell in (
            f"{provider.name} {provider.version or ''}".rstrip(),
            f"{role} ({provider.language})" if provider.language else role,
            str(provider.entry.toolchain),
            str(len(offer.users)),
            _code(offer),
        )
    ]


def _code(offer: Offer) -> str:
    name, version, suffix, pin, _ = offer.requirement
    fields = [repr(name), repr(version), *([repr(suffix)] if suffix or pin else []), *(["SYSTEM"] if pin else [])]
    return f"({', '.join(fields)})"


def _outlook(survey: Survey, similar: Sequence[str], place: Place | None) -> list[str]:
    lines = []
    if survey.elsewhere and place is None:
        lines.append(f"Also in {_places(survey)}: choose with --in, or see --in {EVERYWHERE}.")
    if similar:
        lines.append(f"Software with a similar name: {listed(similar)}.")
    return ["", *map(printable, lines)] if lines else []


def _absence(survey: Survey, similar: Sequence[str], place: Place | None) -> Iterator[str]:
    yield f"Nothing provides `{survey.name}`{f' in {place.label}' if place else ''}."
    if survey.elsewhere:
        command = shlex.join(["ecreview", "find", survey.name, "--in", survey.elsewhere[0].label])
        yield f"It is in {_places(survey)}. See: {command}"
    if similar:
        yield f"Did you mean {listed([f'`{one}`' for one in similar], 'or')}?"


def _places(survey: Survey) -> str:
    labels = [one.label for one in survey.elsewhere]
    rest = len(labels) - _MOST_PLACES
    return listed([*labels[:_MOST_PLACES], f"{rest} more"] if rest > 1 else labels)
