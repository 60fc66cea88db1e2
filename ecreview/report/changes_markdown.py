"""What a change means, as Markdown of a bounded size."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ecreview.report.changes import Block, Line, blocks_of, is_brief, other_files, routine_words
from ecreview.report.markdown import code, collapsed
from ecreview.report.report import Report, counted

# Lists are cut shorter and shorter until the whole fits. Only then are files left out.
_LIMITS = (100_000, 300, 100, 30, 10, 3)
_MOST_ITEMS_IN_VIEW = 12
_MOST_LOSSES_IN_VIEW = 50
_MOST_LINES_IN_VIEW = 4
_MOST_BLOCKS_IN_VIEW = 8


def summary_markdown(report: Report, room: int) -> str:
    """Empty if there is nothing to say."""
    files = report.summary.files if report.summary else ()
    blocks, others = blocks_of(files, code), other_files(files, code)
    labels = report.summary.holding_labels if report.summary else []
    closing = [f"Labels: {', '.join(map(code, labels))}"] if labels else []
    closing += [one.told(code) for one in report.assumptions]
    if not (blocks or others or closing):
        return ""
    for limit in _LIMITS:
        texts = [_block(block, limit) for block in blocks]
        ending = [*(_list(others, limit) if others else ()), *closing]
        left = room - sum(len(one) + 2 for one in ending) - 200
        if sum(len(one) + 2 for one in texts) <= left:
            break
    kept = []
    for text in texts:
        left -= len(text) + 2
        kept += [text] if left >= 0 else []
    if unlisted := sum(len(block.headings) for block in blocks[len(kept) :]):
        ending.insert(0, f"{counted(unlisted, 'more file')} would not fit here.")
    if len(kept) > _MOST_BLOCKS_IN_VIEW + 1:
        hidden = sum(len(block.headings) for block in blocks[_MOST_BLOCKS_IN_VIEW : len(kept)])
        kept[_MOST_BLOCKS_IN_VIEW:] = [
            collapsed(counted(hidden, "more file"), "\n\n".join(kept[_MOST_BLOCKS_IN_VIEW:]))
        ]
    return "\n\n".join(["### What changes", *kept, *ending])


def _block(block: Block, limit: int) -> str:
    first, *alike = block.headings
    heading = re.sub(r"^(`+) ?.*? ?\1(?!`)", r"**\g<0>**", first)
    bullets = list(_bullets(block.lines, limit))
    in_parts = [Line(f"in {line.title}", ("; ".join(_first(line.items, limit)),)) for line in block.in_parts]
    if len(in_parts) > _MOST_LINES_IN_VIEW:
        body = "\n".join(f"- {one}" for one in _first([_text(line, limit) for line in in_parts], limit))
        bullets.append(_bullet(collapsed(f"other changes in {len(in_parts):,} extensions or components", body)))
    else:
        bullets += _bullets(in_parts, limit)
    if block.routine:
        words = f"routine: {routine_words(block.routine)}"
        if is_brief(block.routine) and not bullets:
            return f"{heading}. Only {words}"
        body = "\n".join(f"- {_text(line, limit)}" for line in block.routine if line.items)
        if len(block.routine) == 1:  # the words say what they are
            body = ", ".join(_first(block.routine[0].items, limit))
        bullets.append(_bullet(words if is_brief(block.routine) else _folded(words, body)))
    bullets += _bullets([Line("all this also in", tuple(alike))] if alike else [], limit)
    return "\n".join([heading, *bullets])


def _list(lines: Sequence[Line], limit: int) -> list[str]:
    return [_shown(line, limit) for line in lines]


def _bullets(lines: Sequence[Line], limit: int) -> Iterator[str]:
    return (_bullet(_shown(line, limit)) for line in lines)


def _shown(line: Line, limit: int) -> str:
    if len(line.items) <= (_MOST_LOSSES_IN_VIEW if line.is_loss else _MOST_ITEMS_IN_VIEW):
        return _text(line, limit)
    title = line.title if line.title[0].isdigit() else f"{line.title} ({len(line.items):,})"
    return _folded(title, ", ".join(_first(line.items, limit)))


def _folded(title: str, body: str) -> str:
    """Within `<summary>`, GitHub reads Markdown only after a blank line, which would make it a paragraph."""
    return f"{title}\n\n{collapsed('Which', body)}" if "`" in title else collapsed(title, body)


def _bullet(text: str) -> str:
    return "- " + "\n".join(f"  {line}" if line else "" for line in text.split("\n")).lstrip()


def _text(line: Line, limit: int) -> str:
    return f"{line.title}: {', '.join(_first(line.items, limit))}" if line.items else line.title


def _first(items: Sequence[str], limit: int) -> list[str]:
    return [*items[:limit], *([f"and {len(items) - limit:,} more"] if len(items) > limit else [])]
