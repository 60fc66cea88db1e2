"""Assignments and items of a list or dict that stand in comments."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ecreview.syntax.parsing import parse_snippet
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span

_LONGEST_STATEMENT = 60
_START = r"""(?:([a-z_]\w*)(?:\[['"]\w+['"]\])? *\+?= *\S|\(['"].*,|\{?['"][^'"]+['"] *[:,])"""


class CommentedCode(NamedTuple):
    """Comment lines in a row that would parse without their `#`."""

    span: Span
    """From the first `#` to the end of the last line."""
    lines: Sequence[str]
    """Without their `#` and indentation."""
    is_item: bool
    """It starts with an item of a list or dict, and not with an assignment."""
    remark: str
    """All in the same paragraph of comments that is not code."""


def commented_code(source: SourceFile, is_variable: Callable[[str], bool]) -> Iterator[CommentedCode]:
    """The code in a file's comments. `word = ...` counts only if `is_variable` accepts the word."""
    if not re.search(rf"#[# \t]*{_START}", source.text):
        return
    numbered = enumerate(comment for comment in source.comments if comment.is_alone)
    for _, group in groupby(numbered, lambda pair: pair[1].line - pair[0]):
        paragraph = [comment for _, comment in group]
        texts = [comment.text.lstrip("#").strip() for comment in paragraph]
        if not any(map(re.compile(_START).match, texts)):
            continue
        is_code: list[bool] = []
        while (done := len(is_code)) < len(texts):
            is_code += [True] * _length_of_code(texts[done : done + _LONGEST_STATEMENT], is_variable) or [False]
        prose = [text for text, code in zip(texts, is_code) if not code]
        asides = [text.partition(" #")[2] for text, code in zip(texts, is_code) if code]
        remark = " ".join(filter(None, prose + asides))
        for code, run in groupby(range(len(texts)), is_code.__getitem__):
            if code:
                indexes = list(run)
                first, last = indexes[0], indexes[-1]
                span = Span(paragraph[first].span.start, paragraph[last].span.end)
                yield CommentedCode(span, texts[first : last + 1], not re.match(r"\w", texts[first]), remark)


def _length_of_code(texts: Sequence[str], is_variable: Callable[[str], bool]) -> int:
    """How many of the lines make up an assignment or an item: 0 if the first starts none."""
    start = re.match(_START, texts[0])
    if start is None or (start[1] and not is_variable(start[1])):
        return 0
    depth = 0
    for count, text in enumerate(texts, 1):
        depth += sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
        if depth <= 0 and not text.endswith(("\\", ":")):
            code = "\n".join(texts[:count])
            return count if parse_snippet(code if start[1] else f"{{{code}\n}}") else 0
    return 0
