from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ecreview.api import Comment, Easyconfig, Edit, Finding, Fix, Setting, Severity, Span, rule

_TOPICS = {
    "sources": r"\bsubmodules?\b|\b(download|fetch)\w* .*\b(tarball|archive|source)|^sources? (is|are|for|from)\b",
    "patches": r"^(th(is|e|ese) )?patch(es)? (is|are|to|for|from|fix|needed|required)",
    "builddependencies": r"^(\w+ )?build[ -]?(dependencies|deps)\b(?! ?[+=])",
    "dependencies": r"^((optional|required|run-?time) )?(dependencies|deps)( ?:|$| (are|for|from|taken)\b)",
}
# A comment on a command or on the extensions may well speak of downloads, patches or dependencies. On these it cannot.
_UNRELATED = ("options", "moduleclass", "sanity_check_paths", "toolchainopts", "modextravars", "homepage")


@rule(Severity.HINT, notable=True, mentions=["#"])
def misplaced_comment(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A comment about the sources, patches or dependencies sits on an unrelated parameter.

    That happens when a statement is inserted between a comment and its subject. The fix, which is unsafe, moves
    the comment.

    Bad:
        sources = [SOURCE_TAR_GZ, 'extras-1.0.tar.gz']

        # The submodules have no releases, so we download their commits.
        options = {'modulename': 'demo_core'}
    Good:
        # The submodules have no releases, so we download their commits.
        sources = [SOURCE_TAR_GZ, 'extras-1.0.tar.gz']

        options = {'modulename': 'demo_core'}
    """
    settings, all_comments = easyconfig.settings, easyconfig.source.comments
    if not all_comments or all_comments[-1].line < easyconfig.tree.body[0].lineno:  # only the file's header
        return
    for setting in (settings[name] for name in _UNRELATED if name in settings):
        comments = _comments_above(easyconfig, setting)
        if not comments:
            continue
        prose = " ".join(comment.text.lstrip("# ") for comment in comments)[:2000].lower()
        if not prose or re.search(rf"\b({setting.name}|sanity|check|import|module ?name)\b", prose):
            continue
        topic = next(
            (name for name, pattern in _TOPICS.items() if name in settings and re.search(pattern, prose)), None
        )
        if topic is not None:
            span = Span(comments[0].span.start, comments[-1].span.end)
            subject = settings[topic]
            is_movable = not any(one.is_nested for one in (*setting.assignments, *subject.assignments))
            fix = Fix.unsafe("Move the comment", partial(_move, easyconfig, setting, subject)) if is_movable else None
            message = f"This comment is about `{subject.spelling}`, but sits on `{setting.spelling}`. Move it there"
            yield Finding(span, message, fix=fix)


def _comments_above(easyconfig: Easyconfig, setting: Setting) -> list[Comment]:
    source, name = easyconfig.source, setting.name_span
    line = source.line_of(name.start)
    if "#" not in source.lines[line - 2] or line == easyconfig.tree.body[0].lineno:  # the latter has the file's header
        return []
    return [comment for comment in source.comments_about(name) if comment.span.start < name.start]


def _move(easyconfig: Easyconfig, owner: Setting, subject: Setting) -> list[Edit]:
    comments = easyconfig.block_at(owner.name_span).comments
    return [Edit(comments), Edit.insert(easyconfig.block_at(subject.name_span).span.start, easyconfig.source[comments])]
