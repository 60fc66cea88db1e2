from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Section, Severity, Span, rule
from ecreview_checks.sources._commits import Pin, pins

_EXPLANATION = r"(?i)sub-?(module|project)|commit|\bhash|revision|\bsha\b|\bpin|\btags?\b|releases|3rd|third|https?://"


@rule(Severity.HINT)
def unexplained_commit(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Several extra sources are pinned to commits, and no comment says where the hashes come from.

    An archive from GitHub leaves out submodules, so easyconfigs download each at the commit that the release refers to.
    Whoever updates the easyconfig has to find all those hashes again, and needs to know where to look.

    A comment that speaks of submodules, commits or revisions, or gives a link, is enough: above or inside `sources`, or
    at a helper that holds one of the hashes.

    Bad:
        sources = [
            SOURCE_TAR_GZ,
            {'download_filename': '4e1f07c.tar.gz', 'filename': 'parser-4e1f07c.tar.gz'},
            {'download_filename': 'b93d5a2.tar.gz', 'filename': 'solver-b93d5a2.tar.gz'},
        ]
    Good:
        # The commits are those that `git submodule status` gives at the release's tag.
        sources = [
            SOURCE_TAR_GZ,
            {'download_filename': '4e1f07c.tar.gz', 'filename': 'parser-4e1f07c.tar.gz'},
            {'download_filename': 'b93d5a2.tar.gz', 'filename': 'solver-b93d5a2.tar.gz'},
        ]
    """
    for setting in easyconfig.find("sources"):
        section = setting.section
        pinned = (
            [pin for pin in pins(section) if pin.source is not section.sources[0]] if setting.value.items[2:] else []
        )
        if len({pin.commit for pin in pinned}) > 1 and not _is_explained(section, pinned):
            message = (
                f"{len(pinned)} of these sources are pinned to commits, such as `{pinned[0].commit[:12]}`. "
                "Say in a comment where the hashes come from, so that the next update can find the new ones"
            )
            yield Finding(setting.name_span, message)


def _is_explained(section: Section, pinned: list[Pin]) -> bool:
    """By a comment anywhere from the first hash or address to the end of `sources`."""
    source, sources = section.easyconfig.source, section.settings["sources"]
    spans = [sources.span, *(literal.span for pin in pinned for literal in pin.value.literals())]
    spans += [section.settings["source_urls"].span] if "source_urls" in section.settings else []
    comments = source.comments_about(Span(min(spans).start, max(span.end for span in spans)))
    return any(re.search(_EXPLANATION, comment.text) for comment in comments)
