from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator, Sequence

from ecreview.api import Comment, Easyconfig, Edit, Finding, Fix, Severity, SourceFile, Span, is_helper_name, rule

_LONGEST_STATEMENT = 60
_START = r"""(?:([a-z_]\w*)(?:\[['"]\w+['"]\])? *\+?= *\S|\(['"].*,|\{?['"][^'"]+['"] *[:,])"""
# A remark beside the code mostly says who may want it, unless it has words like these.
_DEAD = (
    r"(?i)\b(?:disabled|no longer|any ?more|not (?:needed|required|used|work)|doesn.t work|unused|obsolete|old"
    r"|removed|broken|for now|todo|fixme)\b"
)
_OFFER = r"(?i)un-?comment|example|\be\.g\b|\byou|optional|\bsite|\bif\b|\bto enable\b|\bby default\b"
# What only a site can fill in, or what stands for a choice between the system's package and EasyBuild's.
_FOR_SITES = (
    r"(?i)licen[cs]e|^key\b|^group\b|osdependencies|^cuda_compute_capabilities|accept_eula|/path/to|<\w+>|= ['\"]/"
)


@rule(Severity.HINT)
def commented_out_code(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A comment holds a setting, a dependency or a list item that was switched off.

    It leaves readers guessing whether it is still needed, and it is copied into every later version.

    Examples for sites are fine: licence settings, local paths, `osdependencies`, and any code with a remark beside it,
    unless that remark only says that it is disabled or no longer needed. A list item may stay with any remark.

    The fix deletes the comment, so it is unsafe.

    Bad:
        # patches = ['demo-0.9_fix-build.patch']
    Good:
        # Uncomment this to build without a network:
        # configopts = '--offline'
    """
    source = easyconfig.source
    if not re.search(rf"#[# \t]*{_START}", source.text):
        return
    for paragraph in _paragraphs(source):
        texts = [comment.text.lstrip("#").strip() for comment in paragraph]
        runs = _code_runs(easyconfig, texts)
        code_lines = {index for run in runs for index in run}
        remarks = [text for index, text in enumerate(texts) if text and index not in code_lines]
        remarks += [texts[index].partition(" #")[2] for index in code_lines if " #" in texts[index]]
        remark = " ".join(remarks)
        if not runs or (remark and (not re.search(_DEAD, remark) or re.search(_OFFER, remark))):
            continue
        for run in runs:
            is_item = not re.match(r"\w", texts[run[0]])
            if not (is_item and remarks) and not any(re.search(_FOR_SITES, texts[index]) for index in run):
                yield _finding(source, paragraph[run[0]], paragraph[run[-1]])


def _paragraphs(source: SourceFile) -> Iterator[list[Comment]]:
    """Comments on consecutive lines of their own."""
    paragraph: list[Comment] = []
    for comment in (one for one in source.comments if one.is_alone):
        if paragraph and comment.line != paragraph[-1].line + 1:
            yield paragraph
            paragraph = []
        paragraph.append(comment)
    yield paragraph


def _code_runs(easyconfig: Easyconfig, texts: Sequence[str]) -> list[range]:
    runs: list[range] = []
    index = 0
    while index < len(texts):
        count = _length_of_code(easyconfig, texts[index : index + _LONGEST_STATEMENT])
        if count and runs and runs[-1].stop == index:
            runs[-1] = range(runs[-1].start, index + count)
        elif count:
            runs.append(range(index, index + count))
        index += count or 1
    return runs


def _length_of_code(easyconfig: Easyconfig, texts: Sequence[str]) -> int:
    """How many of the lines make up a setting or an item: 0 if the first starts none."""
    start = re.match(_START, texts[0])
    if start is None or (start.group(1) and not _is_setting(easyconfig, start.group(1))):
        return 0
    depth = 0
    for count, text in enumerate(texts, 1):
        depth += sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
        if depth <= 0 and not text.endswith(("\\", ":")):
            code = "\n".join(texts[:count])
            return count if _parses(code if start.group(1) else f"{{{code}\n}}") else 0
    return 0


def _is_setting(easyconfig: Easyconfig, name: str) -> bool:
    knowledge, easyblock = easyconfig.knowledge, easyconfig.easyblock
    names = (knowledge.parameters, knowledge.parameter_aliases, knowledge.removed_parameters, easyconfig.variables)
    return is_helper_name(name) or any(name in known for known in (*names, easyblock.options if easyblock else ()))


def _parses(code: str) -> bool:
    # Python's parser can crash on a very long chain of operators.
    if sum(map(code.count, "+-*%.([{")) > 1000:
        return False
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(code)
    except (SyntaxError, RecursionError, MemoryError):
        return False
    return True


def _finding(source: SourceFile, first: Comment, last: Comment) -> Finding:
    span = Span(first.span.start, last.span.end)
    start, end = source.whole_lines(span)
    # A paragraph of its own goes with one of the blank lines around it.
    if start > 1 and source.text.startswith("\n\n", start - 2) and source.text[end : end + 1] in ("\n", ""):
        start -= 1
    code = first.text.lstrip("#").strip().replace("`", "'")
    shown = code if len(code) <= 50 and first is last else f"{code[:50].rstrip()} ..."
    message = f"`{shown}` is commented out. Remove it, or say when a site should switch it on"
    return Finding(span, message, fix=Fix.unsafe("Remove the comment", [Edit(Span(start, end))]))
